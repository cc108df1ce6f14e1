//! Variables, their initializers, and the signatures of functions.

use ir_core::{Attr, OpState, Type};
use ir_parse::frontend::{TokenStream, list, rule, separated};

use super::{Input, PARENS, Parsed, Reader, T, constants, eat_directive, int, name, symbols};
use super::{string, upcoming_directive};
use crate::dialect::storage::{Pointee, Scalar, Space, Storage, UNSIZED};
use crate::dialect::term::{self, Term};
use crate::isa::words::{self, DIRECTIVES, TYPES};

/// One declared name, or one range.
#[derive(Clone, Copy)]
pub(super) struct Variable<'s> {
    pub name: &'s str,
    pub start: u32,
    pub ty: Type,
    pub count: Option<u32>,
    directives: Option<Attr>,
    initializer: Option<Attr>,
}

impl Variable<'_> {
    /// Sets the properties that the variables of modules and of functions have in common.
    pub fn describe(&self, state: OpState, linkage: Option<&str>) -> OpState {
        state
            .with("type", self.ty)
            .with_optional("linkage", linkage.map(Attr::string))
            .with_optional("directives", self.directives)
            .with_optional("initializer", self.initializer)
    }
}

/// The space of `.const[2]`, and its bank.
fn space_named(word: &str) -> Option<(Space, Option<i64>)> {
    let (space, bank) = word.split_once('[').unwrap_or((word, ""));
    Some((Space::named(space)?, bank.trim_end_matches(']').parse().ok()))
}

pub(super) fn at_variables(input: &mut Input<'_, '_>) -> bool {
    upcoming_directive(input).is_some_and(|word| matches!(word, "align" | "attribute") || space_named(word).is_some())
}

/// qualifiers = (space | align | attributes | vector | type)* (".ptr" space? align?)?
fn qualifiers(input: &mut Input<'_, '_>) -> Parsed<(Storage<'static>, Option<Attr>)> {
    let (mut space, mut scalar, mut align, mut lanes, mut directives) = (None, None, None, None, Vec::new());
    let mut pointee: Option<Pointee> = None;
    let start = input.upcoming().start;
    while let Some(word) = upcoming_directive(input) {
        let token = input.bump();
        match (word, &mut pointee) {
            ("align", Some(pointee)) => pointee.align = Some(constants::size(input)?),
            ("align", None) => align = align.max(Some(constants::size(input)?)),
            ("ptr", None) => pointee = Some(Pointee::default()),
            ("attribute", _) => attributes(input, &mut directives)?,
            (_, Some(pointee)) if pointee.space.is_none() && Space::named(word).is_some() => {
                pointee.space = Space::named(word);
            }
            _ if space.is_none() && space_named(word).is_some() => space = space_named(word),
            _ if scalar.is_none() && Scalar::named(word).is_some() => scalar = Scalar::named(word),
            _ if lanes.is_none() && words::lanes(word).is_some() => lanes = words::lanes(word),
            _ if scalar.is_some() => {
                return Err(input.state().error(token.start, format!("`.{word}` cannot stand here")));
            }
            _ => {
                let error = input.state().draft(token.start, format!("unknown type `.{word}`"));
                let error = words::suggest_dotted(error, word, TYPES.iter().map(|entry| entry.0));
                return Err(input.state().report(error));
            }
        }
    }
    let (space, bank) =
        space.ok_or_else(|| input.state().error(start, "this needs a state space, such as `.param`"))?;
    let scalar = scalar.ok_or_else(|| input.expected("a type, such as `.b32`"))?;
    let storage = Storage { bank, align, pointee, lanes: lanes.unwrap_or(1), ..Storage::new(space, scalar) };
    Ok((storage, (!directives.is_empty()).then(|| Attr::array(&directives))))
}

/// attributes = "(" ("." word ("(" integer % "," ")")?) % "," ")"
fn attributes(input: &mut Input<'_, '_>, directives: &mut Vec<Attr>) -> Parsed<()> {
    let attribute = rule(|input| {
        let known = upcoming_directive(input).and_then(words::directive).filter(|known| known.is_attribute);
        let known = known.ok_or_else(|| input.expected("`.managed` or `.unified`"))?;
        input.skip();
        let argument = rule(|input| constants::integer(input).map(int));
        let arguments = if input.at(T::LParen) { input.parse(list(PARENS, argument))? } else { Default::default() };
        Ok(term::directive(known.name, &arguments))
    });
    directives.extend(input.parse(list(PARENS, attribute))?);
    Ok(())
}

/// declarator = name ("<" count ">")? ("[" extent? "]")*
fn declarator<'s>(
    input: &mut Input<'s, '_>,
    (storage, directives): (Storage<'_>, Option<Attr>),
) -> Parsed<Variable<'s>> {
    let ((name, start), mut count, mut extents) = (name(input)?, None, Vec::new());
    if input.at(T::Less) {
        count = Some(range_count(input)?);
    }
    while input.at(T::LSquare) {
        let opener = input.bump();
        let extent = if input.at(T::RSquare) { UNSIZED } else { extent(input)? };
        input.close(T::RSquare, opener)?;
        extents.push(extent);
    }
    Ok(Variable {
        name,
        start,
        ty: Storage { extents: &extents, ..storage }.ty(),
        count,
        directives,
        initializer: None,
    })
}

fn extent(input: &mut Input<'_, '_>) -> Parsed<i64> {
    let (start, extent) = (input.upcoming().start, constants::integer(input)?);
    if extent < 0 { Err(input.state().error(start, "the size of an array cannot be negative")) } else { Ok(extent) }
}

/// "<" count ">"
pub(super) fn range_count(input: &mut Input<'_, '_>) -> Parsed<u32> {
    let (opener, count) = (input.bump(), constants::size(input)?);
    input.close(T::Greater, opener)?;
    count.try_into().map_err(|_| input.state().error(opener.end, format!("a range has at most {} names", u32::MAX)))
}

/// variables = qualifiers (declarator ("=" initializer)?) % "," ";"
pub(super) fn variables<'s>(
    input: &mut Input<'s, '_>,
    declare: impl Fn(&mut Reader<'s>, Variable<'s>) -> Parsed<()>,
) -> Parsed<()> {
    let qualifiers = qualifiers(input)?;
    loop {
        let variable = declarator(input, qualifiers)?;
        let initializer = input.eat(T::Equal).then(|| initializer(input)).transpose()?;
        declare(input.state(), Variable { initializer, ..variable })?;
        if !input.eat(T::Comma) {
            return input.expect(T::Semicolon).map(drop);
        }
    }
}

/// initializer = "{" initializer % "," "}" | name "=" (name | expression) | mask "(" initializer ")"
///             | (name | "generic" "(" initializer ")") offset? | expression
fn initializer(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let token = input.upcoming();
    if token.kind == T::LBrace {
        let items = list([T::LBrace, T::Comma, T::RBrace], rule(initializer));
        return Reader::nested(input, 1, |input| Ok(Attr::array(&input.parse(items)?)));
    }
    if token.kind != T::Word || input.text_of(token) == constants::WARP_SIZE.0 {
        let number = constants::expression(input)?;
        return match number.as_integer().filter(|_| input.at(T::LParen)) {
            Some(mask) => Ok(Term::Mask(mask, parenthesized(input)?).attr()),
            None => Ok(input.state().number(number)),
        };
    }
    let (word, start) = name(input)?;
    let base = if input.eat(T::Equal) {
        let value =
            if input.at(T::Word) { Term::Name(name(input)?.0) } else { Term::Number(constants::expression(input)?) };
        return Ok(Term::Field(word, value.attr()).attr());
    } else if word == "generic" && input.at(T::LParen) {
        Term::Generic(parenthesized(input)?).attr()
    } else if input.state().body.names.lookup(word).is_some() {
        Term::Name(word).attr()
    } else {
        symbols::refer_to(input.state(), word, start)
    };
    with_offset(input, base)
}

fn parenthesized(input: &mut Input<'_, '_>) -> Parsed<Attr> {
    let opener = input.bump();
    let inner = Reader::nested(input, 2, initializer)?;
    input.close(T::RParen, opener).map(|_| inner)
}

/// offset = ("+" | "-") expression
#[inline]
pub(super) fn with_offset(input: &mut Input<'_, '_>, base: Attr) -> Parsed<Attr> {
    if input.eat(T::Plus) || input.at(T::Minus) {
        Ok(Term::Offset(base, constants::integer(input)?).attr())
    } else {
        Ok(base)
    }
}

/// What stands between `.func` and the body.
pub(super) struct Signature<'s> {
    pub name: &'s str,
    pub start: u32,
    /// The parameters and then the return values.
    pub variables: Vec<Variable<'s>>,
    parameters: usize,
    is_variadic: bool,
    directives: Vec<Attr>,
}

impl Signature<'_> {
    /// Sets the properties that functions and prototypes have in common.
    pub fn describe(&self, state: OpState) -> OpState {
        let types: Vec<Type> = self.variables.iter().map(|variable| variable.ty).collect();
        state
            .with("function_type", Type::function(&types[..self.parameters], &types[self.parameters..]))
            .with_optional("variadic", self.is_variadic.then_some(Attr::UNIT))
            .with_optional("directives", (!self.directives.is_empty()).then(|| Attr::array(&self.directives)))
    }
}

/// signature = (".attribute" attributes)? parameters? name parameters? tuning*
pub(super) fn signature<'s>(input: &mut Input<'s, '_>) -> Parsed<Signature<'s>> {
    let mut directives = Vec::new();
    if eat_directive(input, "attribute") {
        attributes(input, &mut directives)?;
    }
    let ((mut returns, _), (name, start)) = (parameters(input)?, name(input)?);
    let (mut variables, is_variadic) = parameters(input)?;
    while let Some(directive) = tuning(input)? {
        directives.push(directive);
    }
    let parameters = variables.len();
    variables.append(&mut returns);
    Ok(Signature { name, start, variables, parameters, is_variadic, directives })
}

/// parameters = "(" (qualifiers declarator) % "," ","? "..."? ")"
fn parameters<'s>(input: &mut Input<'s, '_>) -> Parsed<(Vec<Variable<'s>>, bool)> {
    let mut variables = Vec::new();
    if !input.at(T::LParen) {
        return Ok((variables, false));
    }
    let opener = input.bump();
    while if variables.is_empty() { !input.at(T::RParen) } else { input.eat(T::Comma) } && !input.at(T::Ellipsis) {
        if !input.at(T::DotWord) {
            return Err(input.expected("a parameter"));
        }
        let qualifiers = qualifiers(input)?;
        let variable = declarator(input, qualifiers)?;
        if variable.count.is_some() || variable.directives.is_some() {
            return Err(input.state().error(variable.start, "a parameter cannot be a range or have attributes"));
        }
        variables.push(variable);
    }
    let is_variadic = input.eat(T::Ellipsis);
    input.close(T::RParen, opener).map(|_| (variables, is_variadic))
}

/// tuning = "." word (integer | string) % ",", and a ";" after a pragma
fn tuning(input: &mut Input<'_, '_>) -> Parsed<Option<Attr>> {
    let (start, Some(word)) = (input.upcoming().start, upcoming_directive(input)) else { return Ok(None) };
    let Some(known) = words::directive(word).filter(|known| !known.is_attribute) else {
        // A prototype needs no `;`, so this may be the next declaration.
        if !matches!(input.second().kind, T::Number | T::LBrace) || matches!(word, "file" | "loc" | "align") {
            return Ok(None);
        }
        let error = input.state().draft(start, format!("unknown directive `.{word}`"));
        let error = words::suggest_dotted(error, word, DIRECTIVES.iter().map(|known| known.name));
        return Err(input.state().report(error));
    };
    input.skip();
    let argument = rule(|input| if input.at(T::String) { string(input) } else { constants::size(input).map(int) });
    let arguments =
        if *known.counts.end() > 0 { input.parse(separated(argument, T::Comma))? } else { Default::default() };
    if word == "pragma" {
        input.expect(T::Semicolon)?;
    }
    Ok(Some(term::directive(word, &arguments)))
}
