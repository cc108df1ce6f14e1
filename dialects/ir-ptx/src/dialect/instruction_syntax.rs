//! The custom syntax of instructions.
//!
//! ```text
//! instruction = opcode? modifiers? (terms | "()")? ("to"? targets)? ("if" term ("else" block)?)? attributes?
//! ```
//!
//! `()` stands for no operands where there might be some, since MLIR does not end an op with its line.

use std::cell::RefCell;

use ir_core::{Attr, Ir, Next, OpParser, OpPrinter, OpState, ParseResult};
use rustc_hash::FxHashMap;

use super::instruction::{EXTRA_NAME, Instruction, PARTS};
use super::parts::Parts;
use super::spelling::Speller;
use super::term::Term;
use super::term_syntax::{TermParser, TermPrinter};
use crate::isa::{Flow, Opcode};
use crate::lexer;

/// The array of words for a text such as `.global.f32`.
fn modifiers_named(text: &str) -> Attr {
    thread_local!(static KNOWN: RefCell<FxHashMap<Box<str>, Attr>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        known.get(text).copied().unwrap_or_else(|| {
            let words: Vec<Attr> = text.split('.').skip(1).map(Attr::string).collect();
            *known.entry(text.into()).or_insert(Attr::array(&words))
        })
    })
}

pub(super) fn parse(parser: &mut OpParser<'_>, state: &mut OpState, opcode: &Opcode) -> ParseResult<()> {
    if !opcode.is_known() {
        state.set_property_at(EXTRA_NAME, Some(parser.string()?.into()));
    }
    let modifiers = parser.eat_text(|rest| lexer::dot_words_length(rest.as_bytes())).unwrap_or_default();

    let mut terms = TermParser::default();
    let mut arguments = Default::default();
    if opcode.flow == Flow::Branches && parser.next() == Next::Block {
        state.successors.push(parser.successor()?);
    } else if opcode.may_have_operands() {
        arguments = parser.separated(|parser| terms.term(parser))?;
        if opcode.flow == Flow::Branches {
            parser.expect("to")?;
            state.successors = parser.list("[", "]", OpParser::successor)?;
        }
    }
    let is_empty = matches!(arguments[..], [only] if Term::of(only) == Some(Term::List(&[])));
    let mut parts = Parts {
        modifiers: modifiers_named(&modifiers),
        guard: None,
        arguments: if is_empty { &[] } else { &arguments },
    };

    let mut guard = TermParser::default();
    if parser.eat("if") {
        parts.guard = Some(guard.term(parser)?);
        if opcode.flow != Flow::Continues {
            parser.expect("else")?;
            state.successors.push(parser.successor()?);
        }
    }
    state.set_property_at(PARTS, Some(parts.attr()));
    state.operands.extend_from_slice(&guard.values);
    state.operands.extend_from_slice(&terms.values);
    parser.attr_dict_with_keyword(state)
}

pub(super) fn print(printer: &mut OpPrinter<'_>, ir: &Ir, instruction: Instruction) {
    let Instruction { op, opcode } = instruction;
    if let Some(name) = (!opcode.is_known()).then(|| instruction.extra_name(ir)).flatten() {
        printer.text(" ").string(name.as_bytes());
    }
    for (index, modifier) in instruction.modifiers(ir).enumerate() {
        printer.text(if index == 0 { " ." } else { "." }).text(modifier);
    }
    let (guards, values) = instruction.values(ir);
    let (targets, next) = instruction.successors(ir);
    match (instruction.arguments(ir), targets) {
        ([], &[target]) => _ = printer.text(" ").successor(target),
        ([], _) => _ = printer.text(if opcode.may_have_operands() { " ()" } else { "" }),
        (arguments, _) => {
            TermPrinter { printer, values }.between(" ", arguments, "");
            if opcode.flow == Flow::Branches {
                printer.text(" to [").list(targets, |printer, &target| printer.successor(target)).text("]");
            }
        }
    }
    if let Some(guard) = instruction.guard(ir) {
        TermPrinter { printer, values: guards }.between(" if ", &[guard], "");
    }
    if let Some(next) = next {
        printer.text(" else ").successor(next);
    }
    if opcode.flow == Flow::Branches || !op.attributes(ir).is_empty() {
        printer.attr_dict_with_keyword(op, if opcode.is_known() { &["parts"] } else { &["parts", "opcode"] });
    }
}
