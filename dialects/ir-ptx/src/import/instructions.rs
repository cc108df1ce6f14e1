//! Instructions and their operands.

use ir_core::{Attr, Diagnostic, Location, OpName, Severity};
use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::chumsky::primitive::empty;
use ir_parse::frontend::{
    Items, Rule as _, Session, TokenStream, after, any, at, dispatch, enclosed, expected, flag, many, nested, not_at,
    optional, peek, separated, spelled, token, when,
};

use super::body::{Declared, Instruction, Statement};
use super::{
    BRACES, Input, PARENS, Parsed, Reader, Rule, SQUARES, T, Token, at_name, constants, declarations, is_name, name,
};
use super::{rule, spend, statements, symbol, symbols, with_suggestion};
use crate::dialect::parts::Parts;
use crate::dialect::term::Term;
use crate::isa::{self, Flow, Opcode, words};
use crate::names::interned;
use crate::{DIALECT, lexer};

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

/// What is known of an instruction before its opcode.
#[derive(Clone, Copy)]
struct Start {
    location: Location,
    first_operand: u32,
    first_target: u32,
    guard: Option<Attr>,
}

impl Start {
    #[inline]
    fn finish(self, reader: &mut Reader<'_>, mnemonic: Mnemonic, arguments: &[Attr], extra_name: Option<Attr>) {
        let body = &mut reader.body;
        body.statements.push(Statement::Instruction(Instruction {
            name: mnemonic.name,
            flow: mnemonic.flow,
            location: self.location,
            parts: Parts { modifiers: mnemonic.modifiers, guard: self.guard, arguments }.attr(),
            extra_name,
            operands: self.first_operand..body.operands.len() as u32,
            targets: self.first_target..body.labels.references.len() as u32,
        }));
    }
}

/// label = name ":"
///
/// instruction = ("@" guard)? mnemonic operands
#[inline]
pub(super) fn instruction_or_label<'s>(location: Location) -> impl Rule<'s, ()> {
    let start = empty().build(move |reader: &mut Reader<'s>, ()| Start {
        location,
        first_operand: reader.body.operands.len() as u32,
        first_target: reader.body.labels.references.len() as u32,
        guard: None,
    });
    start.then(after(T::At, guard())).then(rule(scan_words)).then_with(move |((start, guard), (words, offset))| {
        dispatch! {
            T::Colon if guard.is_none() && !words.contains('.') => {
                any().ignore_then(statements::labelled(location, words, offset))
            },
            _ => mnemonic(words, offset).then_with(|mnemonic| operands(Start { guard, ..start }, mnemonic)),
        }
    })
}

/// guard = "!"? name
fn guard<'s>() -> impl Rule<'s, Attr> {
    flag(T::Bang)
        .then(named())
        .map(|(is_negated, predicate)| if is_negated { Term::Not(predicate).attr() } else { predicate })
}

/// A word with the dotted words that touch it, and where it starts.
#[inline]
fn scan_words<'s>(input: &mut Input<'s, '_>) -> Parsed<(&'s str, u32)> {
    let word = if input.at(T::Word) { input.upcoming() } else { return Err(input.expected("an instruction")) };
    let text = input.state().text();
    let end = word.end as usize + lexer::dot_words_length(&text.as_bytes()[word.end as usize..]);
    input.jump_to(end);
    Ok((&text[word.start as usize..end], word.start))
}

/// operands = (branch-operands | operand % ",") ";"
#[inline]
fn operands<'s>(start: Start, mnemonic: Mnemonic) -> impl Rule<'s, ()> {
    dispatch! {
        _ if mnemonic.flow == Flow::Branches => branch_operands()
            .then_ignore(token(T::Semicolon))
            .build(|reader, (arguments, table)| start.finish(reader, mnemonic, &arguments, table)),
        T::Semicolon => any().build(|reader, _| start.finish(reader, mnemonic, &[], mnemonic.unknown_opcode)),
        _ => separated(operand(mnemonic.takes_lists), T::Comma)
            .then_ignore(token(T::Semicolon))
            .build(|reader, arguments| start.finish(reader, mnemonic, &arguments, mnemonic.unknown_opcode)),
    }
}

/// mnemonic = words ("." word)*, since modifiers may stand apart
#[inline]
fn mnemonic<'s>(words: &'s str, start: u32) -> impl Rule<'s, Mnemonic> {
    let text = dispatch! {
        T::DotWord => many(at([T::DotWord]), spelled(T::DotWord).map(|(word, _)| word))
            .map(|apart| interned(&format!("{words}{}", apart.concat()))),
        _ => empty().to(words),
    };
    text.try_build(move |reader: &mut Reader<'s>, text: &'s str| match reader.caches.mnemonics.get(text) {
        Some(&known) => Ok(known),
        None => look_up(reader, text, start).inspect(|&found| _ = reader.caches.mnemonics.insert(text.into(), found)),
    })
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
/// Also gives the name of the `.branchtargets`.
fn branch_operands<'s>() -> impl Rule<'s, (Items<Attr>, Option<Attr>)> {
    dispatch! { |input|
        T::Word if at_label(input) => name().build(|reader, (label, start)| {
            reader.body.labels.refer(label, start);
            (Items::new(), None)
        }),
        T::Semicolon => expected("a label"),
        _ => operand(false).then_with(|first| dispatch! { |input|
            T::Comma if is_before_targets(input) => {
                any().ignore_then(targets()).map(|table| (Items::from_slice(&[first]), Some(table)))
            },
            T::Comma => any().ignore_then(operand(false)).map(|second| (Items::from_slice(&[first, second]), None)),
            _ => empty().map(|()| (Items::from_slice(&[first]), None)),
        }),
    }
}

fn at_label(input: &mut Input<'_, '_>) -> bool {
    let name = input.text_of(input.upcoming());
    input.second().kind != T::Comma && input.state().body.names.lookup(name).is_none()
}

fn is_before_targets(input: &mut Input<'_, '_>) -> bool {
    let second = input.second();
    let name = input.text_of(second);
    listed_labels(input.state(), name).is_some()
}

/// The labels of the `.branchtargets` that is called `name`.
fn listed_labels<'r>(reader: &'r Reader<'_>, name: &str) -> Option<&'r [(&'static str, u32)]> {
    let (declaration, _) = reader.body.names.lookup(name)?;
    match &reader.body.declarations[declaration as usize].kind {
        Declared::Targets(labels) => Some(labels),
        _ => None,
    }
}

/// targets = name, of a `.branchtargets`
fn targets<'s>() -> impl Rule<'s, Attr> {
    let refer = |reader: &mut Reader<'s>, table: Token| {
        let name = &reader.text()[table.range()];
        spend(reader, listed_labels(reader, name).unwrap_or_default().len(), table.start)?;
        let labels = listed_labels(reader, name).unwrap_or_default().to_vec();
        for (label, start) in labels {
            reader.body.labels.refer(label, start);
        }
        Ok(Attr::string(name))
    };
    peek().try_build(refer).then_ignore(any())
}

/// operand = group ("|" group)?
#[inline]
fn operand<'s>(takes_lists: bool) -> impl Rule<'s, Attr> {
    dispatch! { |input| by plain_register(input);
        Some((declaration, member)) => any().build(|reader, _| use_member(reader, declaration, member)),
        None => group(takes_lists)
            .then(after(T::Bar, group(false)))
            .map(|(first, second)| second.map_or(first, |second| Term::Pair(first, second).attr())),
    }
}

/// The declaration and its member, if the next name is a whole operand, as most are.
#[inline]
fn plain_register(input: &mut Input<'_, '_>) -> Option<(u32, u32)> {
    let token = input.upcoming();
    let reader = input.state();
    let text = reader.text();
    if token.kind != T::Word || !matches!(text.as_bytes().get(token.end as usize), Some(b',' | b';')) {
        return None;
    }
    reader.body.names.lookup(&text[token.range()]).filter(|&(declaration, _)| !lists_labels(reader, declaration))
}

#[inline]
fn lists_labels(reader: &Reader<'_>, declaration: u32) -> bool {
    matches!(reader.body.declarations[declaration as usize].kind, Declared::Targets(_))
}

/// Adds an operand, and gives its term.
#[inline]
fn use_member(reader: &mut Reader<'_>, declaration: u32, member: u32) -> Attr {
    reader.body.use_member(declaration, member);
    reader.caches.value
}

/// group = "{" group % "," "}" | "[" group % "," "]" selector? | "(" group % "," ")" | scalar
#[inline]
fn group<'s>(takes_lists: bool) -> impl Rule<'s, Attr> {
    dispatch! {
        T::LBrace => enclosed(BRACES, nested(2, groups())).map(|lanes| Term::Vector(&lanes).attr()),
        T::LSquare => enclosed(SQUARES, nested(2, groups()))
            .map(|parts| Term::Address(&parts).attr())
            .then_with(selected),
        T::LParen if takes_lists => enclosed(PARENS, nested(2, when(not_at([T::RParen]), groups())))
            .map(|items| Term::List(&items.unwrap_or_default()).attr()),
        _ => scalar(),
    }
}

/// `group ("," group)*`
fn groups<'s>() -> impl Rule<'s, Items<Attr>> {
    separated(group(false), T::Comma)
}

/// scalar = postfix offset? | ("!" | "-") postfix | expression
#[inline]
fn scalar<'s>() -> impl Rule<'s, Attr> {
    let is_before_name = |input: &mut Input<'s, '_>| {
        let second = input.second();
        is_name(input, second)
    };
    dispatch! { |input|
        _ if at_name(input) => postfix().then_with(declarations::with_offset),
        T::Bang if is_before_name(input) => any().ignore_then(postfix()).map(|inner| Term::Not(inner).attr()),
        T::Minus if is_before_name(input) => any().ignore_then(postfix()).map(|inner| Term::Minus(inner).attr()),
        T::Number | T::Minus | T::Plus | T::Bang | T::Tilde | T::LParen | T::Word => constants::number(),
        _ => expected("an operand"),
    }
}

/// postfix = named ("[" scalar "]" | selector?)
#[inline]
fn postfix<'s>() -> impl Rule<'s, Attr> {
    named().then_with(|base| {
        dispatch! {
            T::LSquare => enclosed(SQUARES, nested(2, scalar())).map(|index| Term::Element(base, index).attr()),
            _ => selected(base),
        }
    })
}

/// selector = "." word
#[inline]
fn selected<'s>(base: Attr) -> impl Rule<'s, Attr> {
    dispatch! { |input|
        // A directive on the next line is no selector, but follows a lost `;`.
        T::DotWord if !starts_line(input) => spelled(T::DotWord).map(|(word, _)| Term::Select(base, &word[1..]).attr()),
        _ => empty().to(base),
    }
}

fn starts_line(input: &mut Input<'_, '_>) -> bool {
    let start = input.upcoming().start as usize;
    input.state().text()[..start].trim_end_matches([' ', '\t']).ends_with('\n')
}

/// named = name ("<" member ">")?
#[inline]
fn named<'s>() -> impl Rule<'s, Attr> {
    name().then(optional(T::Less, declarations::range_count())).try_build(|reader, ((name, start), member)| {
        let found = match member {
            Some(member) => reader.body.names.lookup_member(name, member).map(|declaration| (declaration, member)),
            None => reader.body.names.lookup(name),
        };
        match found {
            Some((declaration, _)) if lists_labels(reader, declaration) => {
                Err(reader.error(start, format!("`{name}` lists labels, so only a branch can use it")))
            }
            Some((declaration, member)) => Ok(use_member(reader, declaration, member)),
            None => Ok(outside_name(reader, name, start)),
        }
    })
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
