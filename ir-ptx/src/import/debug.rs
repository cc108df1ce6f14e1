//! Debug information: `.file`, `.loc`, `.section` and `@@DWARF`.

use ir_core::{Attr, InsertPoint, Location, Name, OpState, Walk};
use ir_parse::frontend::{Session, TokenStream};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Input, Parsed, State, T, constants, declarations, int, name, string, symbol, upcoming_directive};
use crate::dialect::ops::{Data, Dwarf, File, Label, Loc, Section, Var};
use crate::dialect::properties::{declared_name, is_function, text_of};
use crate::dialect::storage::Scalar;
use crate::dialect::term::{self, Term};
use crate::number::Number;
use crate::strings::{is_dwarf_directive, is_dwarf_word, read_quoted};

/// file = index string ("," integer)*
pub(super) fn file(input: &mut Input<'_, '_>, location: Location) -> Parsed<OpState> {
    let (index, mut path, mut details) = (constants::size(input)?, string(input)?, Vec::new());
    // LLVM may give the folder apart.
    if input.at(T::String) {
        let parts = [path, string(input)?].map(|part| part.as_bytes().unwrap_or_default());
        path = Attr::string(if parts[1].starts_with(b"/") { parts[1].to_vec() } else { parts.join(&b'/') });
    }
    while input.eat(T::Comma) {
        details.push(constants::size(input)?);
    }
    let details = (!details.is_empty()).then(|| Attr::i64_array(&details));
    Ok(File::at(location).with("index", int(index)).with("path", path).with_optional("details", details))
}

/// position = file line column?
pub(super) fn position(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let mut numbers = SmallVec::<[i64; 3]>::new();
    while numbers.len() < 2 || numbers.len() == 2 && input.at(T::Number) {
        numbers.push(constants::size(input)?);
    }
    Ok(Attr::i64_array(&numbers))
}

/// loc = position ("," "function_name" name ("+" offset)? | "," "inlined_at" position)*
pub(super) fn loc(input: &mut Input<'_, '_>, location: Location, own_position: Attr) -> Parsed<OpState> {
    let mut state = Loc::at(location).with("position", own_position);
    while input.eat(T::Comma) {
        match name(input)? {
            ("inlined_at", _) => state.set("inlined_at", position(input)?),
            ("function_name", _) => {
                state.set("function_name", Attr::string(section_name(input)?));
                if input.eat(T::Plus) {
                    state.set("name_offset", int(constants::size(input)?));
                }
            }
            (_, start) => return Err(input.state().error(start, "expected `function_name` or `inlined_at`")),
        }
    }
    Ok(state)
}

/// A name, or words with dots such as `.nv.info`.
fn section_name<'s>(input: &mut Input<'s, '_>) -> Parsed<&'s str> {
    if !input.at(T::DotWord) {
        return Ok(name(input)?.0);
    }
    let start = input.upcoming().start as usize;
    let text = &input.state().text()[start..];
    let length = crate::lexer::dot_words_length(text.as_bytes());
    input.jump_to(start + length);
    Ok(&text[..length])
}

/// label = name ":"
pub(super) fn label(input: &mut Input<'_, '_>, state: OpState) -> Parsed<OpState> {
    let (name, _) = name(input)?;
    input.expect(T::Colon).map(|_| state.with("name", Attr::string(name)))
}

/// section = ".section" name "{" (label | type datum % ",")* "}"
///
/// A run of plain numbers of one width becomes one op.
pub(super) fn section(input: &mut Input<'_, '_>, location: Location) -> Parsed<()> {
    input.skip();
    let (name, opener) = (section_name(input)?, input.expect(T::LBrace)?);
    let reader = &mut **input.state();
    let section = reader.append(Section::at(location).with("name", Attr::string(name)));
    let end = InsertPoint::End(reader.ir.append_block(section.region(reader.ir, 0)));
    let mut values = Vec::new();
    while !input.at(T::RBrace) && !input.at(T::End) {
        let start = input.upcoming().start;
        let location = input.state().locate(start);
        if input.at(T::Word) {
            let state = label(input, Label::at(location))?;
            input.state().ir.insert(end, state);
            continue;
        }
        let width = upcoming_directive(input).filter(|word| Scalar::named(word).is_some());
        let width = width.ok_or_else(|| input.expected("a label, or a type such as `.b8`"))?;
        let has_names = input.second().kind != T::Number;
        let mut may_have_names = has_names;
        while values.is_empty() || input.at(T::Comma) || !has_names && continues_run(input, width) {
            input.skip();
            may_have_names |= !input.at(T::Number);
            values.push(datum(input)?);
        }
        let data = Data::at(location).with("width", Attr::string(width)).with("values", Attr::array(&values));
        let reader = &mut **input.state();
        let data = reader.ir.insert(end, data);
        reader.named_data.extend(may_have_names.then_some((data, "values")));
        values.clear();
    }
    input.close(T::RBrace, opener).map(drop)
}

#[inline]
fn continues_run(input: &mut Input<'_, '_>, width: &str) -> bool {
    upcoming_directive(input) == Some(width) && input.second().kind == T::Number
}

/// datum = expression | name (offset | "-" name)?
#[inline]
fn datum(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    if !input.at(T::Word) && !input.at(T::DotWord) {
        let number = constants::expression(input)?;
        return Ok(input.state().number(number));
    }
    let base = Term::Name(section_name(input)?).attr();
    if input.at(T::Minus) && matches!(input.second().kind, T::Word | T::DotWord) {
        input.skip();
        return Ok(Term::Difference(base, Term::Name(section_name(input)?).attr()).attr());
    }
    declarations::with_offset(input, base)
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
