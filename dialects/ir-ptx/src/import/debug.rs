//! Debug information: `.file`, `.loc`, `.section` and `@@DWARF`.

use ir_core::{Attr, InsertPoint, Location, Name, OpState, Walk};
use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::{
    Rule as _, Session, TokenStream, after, any, at, closer, dispatch, expected, many, not_at, optional, peek, token,
};
use rustc_hash::FxHashMap;

use super::{
    Input, Parsed, Rule, State, T, constants, declarations, here, int, name, rule, string, symbol, upcoming_directive,
};
use crate::dialect::ops::{Data, Dwarf, File, Label, Loc, Section, Var};
use crate::dialect::properties::{declared_name, is_function, text_of};
use crate::dialect::storage::Scalar;
use crate::dialect::term::{self, Term};
use crate::number::Number;
use crate::strings::{is_dwarf_directive, is_dwarf_word, read_quoted};

/// file = index path ("," size)*
pub(super) fn file<'s>(location: Location) -> impl Rule<'s, OpState> {
    let details = many(at([T::Comma]), any().ignore_then(constants::size()));
    constants::size().then(path()).then(details).map(move |((index, path), details)| {
        let details = (!details.is_empty()).then(|| Attr::i64_array(&details));
        File::at(location).with("index", int(index)).with("path", path).with_optional("details", details)
    })
}

/// path = string string?, since LLVM may give the folder apart
fn path<'s>() -> impl Rule<'s, Attr> {
    string().then(optional(T::String, string())).map(|(first, second)| {
        let Some(second) = second else { return first };
        match (first.as_bytes(), second.as_bytes()) {
            (Some(folder), Some(file)) if !file.starts_with(b"/") => Attr::string([&*folder, &*file].join(&b'/')),
            _ => second,
        }
    })
}

/// position = file line column?
pub(super) fn position<'s>() -> impl Rule<'s, Attr> {
    let size = constants::size;
    size().then(size()).then(optional(T::Number, size())).map(|((file, line), column)| match column {
        Some(column) => Attr::i64_array(&[file, line, column]),
        None => Attr::i64_array(&[file, line]),
    })
}

enum Detail<'s> {
    InlinedAt(Attr),
    /// Its name, and an offset from that.
    Function(&'s str, Option<i64>),
}

/// loc = ("," detail)*, after its own position
pub(super) fn loc<'s>(location: Location, position: Attr) -> impl Rule<'s, OpState> {
    many(at([T::Comma]), any().ignore_then(detail())).map(move |details| {
        details.into_iter().fold(Loc::at(location).with("position", position), |state, detail| match detail {
            Detail::InlinedAt(position) => state.with("inlined_at", position),
            Detail::Function(name, None) => state.with("function_name", Attr::string(name)),
            Detail::Function(name, Some(offset)) => {
                state.with("function_name", Attr::string(name)).with("name_offset", int(offset))
            }
        })
    })
}

/// detail = "inlined_at" position | "function_name" name ("+" size)?
fn detail<'s>() -> impl Rule<'s, Detail<'s>> {
    name().then_with(|(word, start)| {
        dispatch! { |input| by word;
            "inlined_at" => position().map(Detail::InlinedAt),
            "function_name" => section_name()
                .then(after(T::Plus, constants::size()))
                .map(|(name, offset)| Detail::Function(name, offset)),
            _ => rule(|input| Err(input.state().error(start, "expected `function_name` or `inlined_at`"))),
        }
    })
}

/// A name, or words with dots such as `.nv.info`.
fn section_name<'s>() -> impl Rule<'s, &'s str> {
    dispatch! {
        T::DotWord => rule(scan_dot_words),
        _ => name().map(|(name, _)| name),
    }
}

fn scan_dot_words<'s>(input: &mut Input<'s, '_>) -> Parsed<&'s str> {
    let start = input.upcoming().start as usize;
    let text = &input.state().text()[start..];
    let length = crate::lexer::dot_words_length(text.as_bytes());
    input.jump_to(start + length);
    Ok(&text[..length])
}

/// label = name ":"
pub(super) fn label<'s>(location: Location) -> impl Rule<'s, OpState> {
    name().then_ignore(token(T::Colon)).map(move |(name, _)| Label::at(location).with("name", Attr::string(name)))
}

/// section = ".section" name "{" entry* "}"
pub(super) fn section<'s>(location: Location) -> impl Rule<'s, ()> {
    let head = any().ignore_then(section_name()).then(token(T::LBrace)).build(move |reader, (name, opener)| {
        let state = &mut **reader;
        let section = state.append(Section::at(location).with("name", Attr::string(name)));
        (opener, InsertPoint::End(state.ir.append_block(section.region(state.ir, 0))))
    });
    head.then_with(|(opener, end)| {
        let entries = many(not_at([T::RBrace, T::End]), here().then_with(move |location| entry(location, end)));
        entries.then(closer(T::RBrace, opener)).ignored()
    })
}

/// entry = label | data
fn entry<'s>(location: Location, end: InsertPoint) -> impl Rule<'s, ()> {
    dispatch! { |input| by (upcoming_directive(input), input.second().kind);
        _ if input.at(T::Word) => label(location).build(|reader, label| _ = reader.ir.insert(end, label)),
        (Some(width), first) if Scalar::named(width).is_some() => data(location, end, width, first == T::Number),
        _ => expected("a label, or a type such as `.b8`"),
    }
}

/// data = type datum % ","
///
/// A run of lines of one `width` that start with numbers becomes one op.
fn data<'s>(location: Location, end: InsertPoint, width: &'s str, starts_run: bool) -> impl Rule<'s, ()> {
    let goes_on = move |input: &mut Input<'s, '_>| {
        input.at(T::Comma) || starts_run && upcoming_directive(input) == Some(width) && input.second().kind == T::Number
    };
    let first = any().ignore_then(datum()).map(move |value| (vec![value], !starts_run));
    let next = any().ignore_then(peek()).then(datum());
    let values = first.fold_while(goes_on, next, |_, (mut values, may_have_names), (first, value)| {
        values.push(value);
        Ok((values, may_have_names || first.kind != T::Number))
    });
    values.build(move |reader, (values, may_have_names)| {
        let data = Data::at(location).with("width", Attr::string(width)).with("values", Attr::array(&values));
        let data = reader.ir.insert(end, data);
        if may_have_names {
            reader.named_data.push((data, "values"));
        }
    })
}

/// datum = name ("-" name | offset)? | expression
#[inline]
fn datum<'s>() -> impl Rule<'s, Attr> {
    let name = || section_name().map(|name| Term::Name(name).attr());
    let subtracts_name = |input: &mut Input<'s, '_>| matches!(input.second().kind, T::Word | T::DotWord);
    dispatch! {
        T::Word | T::DotWord => name().then_with(|base| dispatch! { |input|
            T::Minus if subtracts_name(input) => {
                any().ignore_then(name()).map(|other| Term::Difference(base, other).attr())
            },
            _ => declarations::with_offset(base),
        }),
        _ => constants::number(),
    }
}

/// Ties the names in sections to the symbols and the functions that they belong to, so that passes
/// keep what debug information needs.
pub(super) fn resolve_names(state: &mut State<'_>) {
    let mut owners: FxHashMap<&str, Option<Name>> = FxHashMap::default();
    for &(op, property) in &state.named_data {
        term::walk(op.property(state.ir, property).unwrap_or(Attr::UNIT), &mut |term| match term {
            Term::Name(name) if !name.starts_with('.') => _ = owners.insert(name, None),
            _ => {}
        });
    }
    let ir = &*state.ir;
    for function in state.module.ops(ir).filter(|&op| !owners.is_empty() && is_function(ir, op)).collect::<Vec<_>>() {
        let mut claim = |name: Option<&str>| {
            if let Some(owner @ None) = name.and_then(|name| owners.get_mut(name)) {
                *owner = function.symbol_name(ir);
            }
        };
        for &parameter in function.region(ir, 0).arguments(ir) {
            claim(declared_name(ir, parameter).map(|name| name.stem));
        }
        function.walk(ir, &mut |op| {
            if op.is::<Label>(ir) || op.is::<Var>(ir) {
                claim(text_of(ir, op, "name"));
            }
            Walk::Enter
        });
    }
    for (op, property) in std::mem::take(&mut state.named_data) {
        let Some(values) = op.property(state.ir, property) else { continue };
        let values = term::replace(values, &mut |term| match term {
            Term::Name(name) if state.symbols.contains_key(name) => Some(symbol(name)),
            Term::Name(name) => Some(Term::Local((*owners.get(name)?)?, name).attr()),
            _ => None,
        });
        state.ir.set_attribute(op, property, values);
    }
}

/// dwarf = "@@DWARF" directive field % ",", up to the end of the line
///
/// It is a line for another assembler, so a field that is no integer and no string is taken for a name.
pub(super) fn dwarf(input: &mut Input<'_, '_>, location: Location) -> Parsed<OpState> {
    let keyword = input.upcoming().start;
    let start = input.upcoming().end as usize;
    let line = without_comment(input.state().text()[start..].split(['\n', '\r']).next().unwrap_or_default());
    input.jump_to(start + line.len());
    let line = line.trim();
    let (directive, rest) = line.split_at(line.find([' ', '\t', '"']).unwrap_or(line.len()));
    let mut is_quoted = false;
    let fields = rest.split(|next| {
        is_quoted ^= next == '"';
        next == ',' && !is_quoted
    });
    let field = |text: &str| match (Number::parse(text), text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')))
    {
        (Ok(number), _) if number.as_integer().is_some() => Ok(number.to_attr()),
        (_, Some(string)) if !string.contains('"') => Ok(Attr::string(read_quoted(string))),
        _ if is_dwarf_word(text) => Ok(Term::Name(text).attr()),
        _ => Err(format!("`{text}` is no number, string or name, so it cannot be a field of `@@DWARF`")),
    };
    let fields: Result<Vec<Attr>, String> = fields.filter(|_| !rest.is_empty()).map(str::trim).map(field).collect();
    match fields {
        _ if !is_dwarf_directive(directive) => {
            Err(input.state().error(keyword, "expected a directive such as `.byte` after `@@DWARF`"))
        }
        Ok(fields) => {
            Ok(Dwarf::at(location).with("directive", Attr::string(directive)).with("fields", Attr::array(&fields)))
        }
        Err(problem) => Err(input.state().error(keyword, problem)),
    }
}

/// `line` up to a comment that is in no string.
fn without_comment(line: &str) -> &str {
    let mut is_quoted = false;
    let end = line.char_indices().find(|&(index, character)| {
        is_quoted ^= character == '"';
        !is_quoted && (line[index..].starts_with("//") || line[index..].starts_with("/*"))
    });
    end.map_or(line, |(index, _)| &line[..index])
}
