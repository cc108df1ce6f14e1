//! Instructions and their operands.

use ir_core::{Attr, Diagnostic, Location, OpName, Severity};
use ir_parse::frontend::{Session, TokenStream};
use smallvec::SmallVec;

use super::body::{Declared, Instruction, Statement};
use super::constants::{self, WARP_SIZE};
use super::{Input, Parsed, Reader, T, Token, declarations, name, spend, statements, symbol, symbols, with_suggestion};
use crate::dialect::parts::Parts;
use crate::dialect::term::Term;
use crate::isa::{self, Flow, Opcode, words};
use crate::names::interned;
use crate::{DIALECT, lexer};

type Terms = SmallVec<[Attr; 8]>;

/// What the text of an opcode and its modifiers stands for.
#[derive(Clone, Copy)]
pub(super) struct Mnemonic {
    name: OpName,
    flow: Flow,
    modifiers: Attr,
    unknown_opcode: Option<Attr>,
    /// Whether `(` starts a list rather than an expression.
    takes_lists: bool,
}

/// instruction = ("@" "!"? name)? word ("." word)* operand % "," ";"
#[inline]
pub(super) fn instruction_or_label(input: &mut Input<'_, '_>, location: Location) -> Parsed<()> {
    let body = &input.state().body;
    let (first_operand, first_target) = (body.operands.len() as u32, body.labels.references.len() as u32);
    let mut guard = None;
    if input.eat(T::At) {
        let (is_negated, predicate) = (input.eat(T::Bang), named(input)?);
        guard = Some(if is_negated { Term::Not(predicate).attr() } else { predicate });
    }
    let word = if input.at(T::Word) { input.upcoming() } else { return Err(input.expected("an instruction")) };
    let text = input.state().text();
    let end = word.end as usize + lexer::dot_words_length(&text.as_bytes()[word.end as usize..]);
    input.jump_to(end);
    if end == word.end as usize && guard.is_none() && input.eat(T::Colon) {
        return statements::labelled(input, location, &text[word.range()], word.start);
    }
    let mnemonic = mnemonic(input, &text[word.start as usize..end], word.start)?;
    let mut extra_name = mnemonic.unknown_opcode;
    let mut arguments = Terms::new();
    if mnemonic.flow == Flow::Branches {
        extra_name = branch_operands(input, &mut arguments)?;
    } else if !input.at(T::Semicolon) {
        while arguments.is_empty() || input.eat(T::Comma) {
            arguments.push(operand(input, mnemonic.takes_lists)?);
        }
    }
    input.expect(T::Semicolon)?;
    let parts = Parts { modifiers: mnemonic.modifiers, guard, arguments: &arguments }.attr();
    let body = &mut input.state().body;
    let (operands, targets) =
        (first_operand..body.operands.len() as u32, first_target..body.labels.references.len() as u32);
    let Mnemonic { name, flow, .. } = mnemonic;
    body.statements.push(Statement::Instruction(Instruction {
        name,
        flow,
        location,
        parts,
        extra_name,
        operands,
        targets,
    }));
    Ok(())
}

#[inline]
fn mnemonic<'s>(input: &mut Input<'s, '_>, mut text: &'s str, start: u32) -> Parsed<Mnemonic> {
    // Modifiers may stand apart.
    if input.at(T::DotWord) {
        let mut joined = text.to_string();
        while input.at(T::DotWord) {
            let token = input.bump();
            joined += input.text_of(token);
        }
        text = interned(&joined);
    }
    let reader = input.state();
    match reader.caches.mnemonics.get(text) {
        Some(&known) => Ok(known),
        None => look_up(reader, text, start).inspect(|&found| _ = reader.caches.mnemonics.insert(text.into(), found)),
    }
}

/// Finds the longest opcode that `text` starts with.
#[cold]
fn look_up(reader: &mut Reader<'_>, text: &str, start: u32) -> Parsed<Mnemonic> {
    const MOST_WORDS: usize = 6;
    if !text.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return Err(reader.error(start, format!("expected an instruction, found `{text}`")));
    }
    let ends: Vec<usize> = text.match_indices('.').map(|dot| dot.0).chain([text.len()]).take(MOST_WORDS).collect();
    let modifiers = |end: usize| text[end..].split('.').skip(1);
    let is_newer = reader.version.is_some_and(|version| version > isa::VERSION);
    let known = ends.iter().rev().find_map(|&end| {
        let name = DIALECT.op(&format!("ptx.{}", &text[..end]))?;
        Some((name, name.def().interface::<Opcode>().filter(|opcode| opcode.is_known())?, end))
    });
    let known = known.filter(|&(_, opcode, end)| match opcode.flow {
        _ if opcode.is_family => modifiers(end).next().is_some_and(|word| opcode.has_modifier(word)),
        Flow::Continues if is_newer => opcode.forms(&modifiers(end).collect::<Vec<_>>()).is_ok(),
        _ => true,
    });
    let (name, opcode, end) = known.unwrap_or_else(|| {
        let warning = format!("unknown instruction `{text}`; it is kept, and taken to have every effect");
        let warning = Diagnostic::new(Severity::Warning, warning).at(reader.locate(start));
        reader.report(ir_core::did_you_mean(
            warning,
            &text[..ends[0]],
            isa::opcodes().iter().map(|opcode| opcode.name),
        ));
        (DIALECT.op("ptx.unknown").expect("the dialect has it"), &isa::UNKNOWN, ends[0])
    });
    Ok(Mnemonic {
        name,
        flow: opcode.flow,
        modifiers: Attr::array(&modifiers(end).map(Attr::string).collect::<Vec<_>>()),
        unknown_opcode: (!opcode.is_known()).then(|| Attr::string(&text[..end])),
        takes_lists: opcode.name == "call" || !opcode.is_known(),
    })
}

/// branch-operands = label | operand ("," (targets | operand))?
///
/// Gives the name of the `.branchtargets`.
fn branch_operands<'s>(input: &mut Input<'s, '_>, arguments: &mut Terms) -> Parsed<Option<Attr>> {
    let first = input.upcoming();
    let is_alone = first.kind == T::Word && input.second().kind != T::Comma;
    let text = input.text_of(first);
    if is_alone && input.state().body.names.lookup(text).is_none() {
        input.skip();
        input.state().body.labels.refer(text, first.start);
        return Ok(None);
    }
    if first.kind == T::Semicolon {
        return Err(input.expected("a label"));
    }
    arguments.push(operand(input, false)?);
    if !input.eat(T::Comma) {
        return Ok(None);
    }
    let table = input.upcoming();
    let (text, reader) = (input.text_of(table), input.state());
    let declared = reader.body.names.lookup(text).map(|found| &reader.body.declarations[found.0 as usize].kind);
    let Some(Declared::Targets(targets)) = declared else {
        arguments.push(operand(input, false)?);
        return Ok(None);
    };
    let count = targets.len();
    spend(reader, count, table.start)?;
    let body = &mut reader.body;
    if let Some(Declared::Targets(targets)) =
        body.names.lookup(text).map(|found| &body.declarations[found.0 as usize].kind)
    {
        targets.iter().for_each(|&(name, start)| body.labels.refer(name, start));
    }
    input.skip();
    Ok(Some(Attr::string(text)))
}

/// operand = group ("|" group)?
#[inline]
fn operand(input: &mut Input<'_, '_>, takes_lists: bool) -> Parsed<Attr> {
    if let Some(value) = plain_register(input) {
        return Ok(value);
    }
    let first = group(input, takes_lists)?;
    Ok(if input.eat(T::Bar) { Term::Pair(first, group(input, false)?).attr() } else { first })
}

/// Takes a declared name that is a whole operand, as most are.
#[inline]
fn plain_register(input: &mut Input<'_, '_>) -> Option<Attr> {
    let (token, reader) = (input.upcoming(), input.state());
    let text = reader.text();
    if token.kind != T::Word || !matches!(text.as_bytes().get(token.end as usize), Some(b',' | b';')) {
        return None;
    }
    let (declaration, member) = reader.body.names.lookup(&text[token.range()])?;
    if let Declared::Targets(_) = reader.body.declarations[declaration as usize].kind {
        return None;
    }
    reader.body.use_member(declaration, member);
    let value = reader.caches.value;
    input.skip();
    Some(value)
}

/// group = "{" group % "," "}" | "[" group % "," "]" selector? | "(" group % "," ")" | scalar
#[inline]
fn group(input: &mut Input<'_, '_>, takes_lists: bool) -> Parsed<Attr> {
    match input.upcoming().kind {
        T::LBrace => Ok(Term::Vector(&items(input, T::RBrace)?).attr()),
        T::LSquare => {
            let address = Term::Address(&items(input, T::RSquare)?).attr();
            Ok(selected(input, address))
        }
        T::LParen if takes_lists => Ok(Term::List(&items(input, T::RParen)?).attr()),
        _ => scalar(input),
    }
}

fn items(input: &mut Input<'_, '_>, close: T) -> Parsed<Terms> {
    let (opener, mut items) = (input.bump(), Terms::new());
    Reader::nested(input, 2, |input| {
        while if items.is_empty() { close != T::RParen || !input.at(close) } else { input.eat(T::Comma) } {
            items.push(group(input, false)?);
        }
        Ok(())
    })?;
    input.close(close, opener).map(|_| items)
}

fn is_name(input: &mut Input<'_, '_>, token: Token) -> bool {
    token.kind == T::Word && input.text_of(token) != WARP_SIZE.0
}

/// scalar = postfix offset? | ("!" | "-") postfix | expression
#[inline]
fn scalar(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let token = input.upcoming();
    if is_name(input, token) {
        let base = postfix(input)?;
        return declarations::with_offset(input, base);
    }
    if matches!(token.kind, T::Bang | T::Minus)
        && let next = input.second()
        && is_name(input, next)
    {
        input.skip();
        let inner = postfix(input)?;
        return Ok(if token.kind == T::Bang { Term::Not(inner) } else { Term::Minus(inner) }.attr());
    }
    if !matches!(token.kind, T::Number | T::Minus | T::Plus | T::Bang | T::Tilde | T::LParen | T::Word) {
        return Err(input.expected("an operand"));
    }
    let number = constants::expression(input)?;
    Ok(input.state().number(number))
}

/// postfix = name (selector | "[" scalar "]")?
#[inline]
fn postfix(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let base = named(input)?;
    if !input.at(T::LSquare) {
        return Ok(selected(input, base));
    }
    let opener = input.bump();
    let index = Reader::nested(input, 2, scalar)?;
    input.close(T::RSquare, opener).map(|_| Term::Element(base, index).attr())
}

#[inline]
fn selected(input: &mut Input<'_, '_>, base: Attr) -> Attr {
    let token = input.upcoming();
    // A directive on the next line is no selector, but follows a lost `;`.
    if token.kind != T::DotWord
        || input.state().text()[..token.start as usize].trim_end_matches([' ', '\t']).ends_with('\n')
    {
        return base;
    }
    input.skip();
    Term::Select(base, &input.text_of(token)[1..]).attr()
}

/// name ("<" member ">")?
#[inline]
fn named(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let (name, start) = name(input)?;
    let found = if input.at(T::Less) {
        let member = declarations::range_count(input)?;
        input.state().body.names.lookup_member(name, member).map(|declaration| (declaration, member))
    } else {
        input.state().body.names.lookup(name)
    };
    let reader = input.state();
    match found {
        Some((declaration, _))
            if matches!(reader.body.declarations[declaration as usize].kind, Declared::Targets(_)) =>
        {
            Err(reader.error(start, format!("`{name}` lists labels, so only a branch can use it")))
        }
        Some((declaration, member)) => {
            reader.body.use_member(declaration, member);
            Ok(reader.caches.value)
        }
        None => Ok(outside_name(reader, name, start)),
    }
}

/// The term for a name that the function does not declare.
fn outside_name<'s>(reader: &mut Reader<'s>, name: &'s str, start: u32) -> Attr {
    match name.strip_prefix('%') {
        _ if name == "_" => Term::Sink.attr(),
        _ if reader.is_symbol(name, start) => symbol(name),
        Some(special) if words::is_special_register(special) => {
            let specials = &mut reader.caches.specials;
            specials
                .get(special)
                .copied()
                .unwrap_or_else(|| *specials.entry(special.into()).or_insert(Term::Special(special).attr()))
        }
        None if reader.body.names.short_range(name).is_none() => symbols::refer_to(reader, name, start),
        _ if reader.has_skipped || reader.has_given_up() => reader.caches.value,
        _ => {
            let error = reader.draft(start, format!("undeclared register `{name}`"));
            let error = match reader.body.names.short_range(name) {
                Some((stem, count @ 1..)) => {
                    error.with_help(format!("`{stem}<{count}>` ends with `{stem}{}`", count - 1))
                }
                _ => with_suggestion(error, name, reader.body.names.singles()),
            };
            reader.report(error);
            reader.caches.value
        }
    }
}
