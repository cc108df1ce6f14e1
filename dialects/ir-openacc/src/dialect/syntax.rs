//! The custom syntax of the ops and of `#openacc.clause`.
//!
//! ```text
//! op        = language arguments? ("[" clause ("," clause)* "]")? "conditional"? "end"? attributes? region?
//! clause    = keyword arguments?
//! arguments = "(" argument ("," argument)* ")"
//! argument  = ((keyword | string) ":")? string (string | "[" subscript ("," subscript)* "]")*
//! subscript = string (":" string)*
//! ```

use ir_core::{Attr, Ir, Next, Op, OpParser, OpPrinter, OpState, ParseResult, RegionStyle};

use super::attrs::{self, CLAUSE};
use super::{ARGUMENTS, CLAUSES, CONDITIONAL, END, LANGUAGE};
use crate::directive::table::DirectiveRule;
use crate::directive::{Argument, Selector};

/// Each is written as its name.
const FLAGS: [&str; 2] = [CONDITIONAL, END];

pub(super) fn parse_op(parser: &mut OpParser<'_>, state: &mut OpState, rule: &DirectiveRule) -> ParseResult<()> {
    state.set(LANGUAGE, Attr::string(&parser.keyword()?));
    if parser.at("(") {
        state.set(ARGUMENTS, CLAUSE.attr(&attrs::parameters(rule.name, &parse_arguments(parser)?)));
    }
    let clause = |parser: &mut OpParser<'_>| Ok(CLAUSE.attr(&parse_clause(parser)?));
    let clauses = if parser.at("[") { parser.list("[", "]", clause)? } else { Default::default() };
    state.set(CLAUSES, Attr::array(&clauses));
    for flag in FLAGS.into_iter().filter(|flag| parser.eat(flag)) {
        state.set(flag, Attr::UNIT);
    }
    parser.attr_dict_with_keyword(state)?;
    if rule.has_region() {
        let region = parser.region(&[])?;
        if region.entry(parser.ir()).is_none() {
            parser.ir().append_block(region);
        }
        state.regions.push(region);
    }
    Ok(())
}

pub(super) fn print_op(printer: &mut OpPrinter<'_>, ir: &Ir, op: Op) {
    printer.text(" ").text(&op.property(ir, LANGUAGE).and_then(Attr::as_str).unwrap_or_default());
    if let Some((_, arguments)) = op.property(ir, ARGUMENTS).and_then(attrs::decode) {
        printer.text(" ").text(&arguments_text(&arguments));
    }
    if let Some(clauses @ [_, ..]) = op.property(ir, CLAUSES).and_then(Attr::as_array) {
        let texts = clauses.iter().filter_map(|&clause| CLAUSE.parameters_of(clause)).map(clause_text);
        printer.text(" [").text(&texts.collect::<Vec<_>>().join(", ")).text("]");
    }
    for flag in FLAGS.into_iter().filter(|flag| op.property(ir, flag).is_some()) {
        printer.text(" ").text(flag);
    }
    printer.attr_dict_with_keyword(op, &[LANGUAGE, CLAUSES, ARGUMENTS, CONDITIONAL, END]);
    for &region in op.regions(ir) {
        printer.text(" ").region(region, RegionStyle::FULL);
    }
}

pub(super) fn parse_clause(parser: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    let name = parser.keyword()?;
    Ok(attrs::parameters(&name, &if parser.at("(") { parse_arguments(parser)? } else { Vec::new() }))
}

pub(super) fn clause_text(parameters: &[Attr]) -> String {
    let (name, arguments) = attrs::decode_parameters(parameters).unwrap_or_default();
    format!("{name}{}", arguments_text(&arguments))
}

fn parse_arguments(parser: &mut OpParser<'_>) -> ParseResult<Vec<Argument>> {
    Ok(parser.list("(", ")", parse_argument)?.into_vec())
}

fn arguments_text(arguments: &[Argument]) -> String {
    if arguments.is_empty() { String::new() } else { format!("({})", joined(arguments, ", ", argument_text)) }
}

fn parse_argument(parser: &mut OpParser<'_>) -> ParseResult<Argument> {
    let is_keyword = parser.next() != Next::String;
    let text = if is_keyword { parser.keyword()?.to_string() } else { parse_string(parser)? };
    let mut argument = Argument { text, ..Argument::default() };
    if is_keyword || parser.at(":") {
        parser.expect(":")?;
        argument.label = std::mem::replace(&mut argument.text, parse_string(parser)?);
    }
    loop {
        argument.selectors.push(match parser.next() {
            Next::String => Selector::Member(parse_string(parser)?),
            _ if parser.at("[") => Selector::Subscripts(parser.list("[", "]", parse_subscript)?.into_vec()),
            _ => return Ok(argument),
        });
    }
}

fn argument_text(Argument { label, text, selectors, .. }: &Argument) -> String {
    let label = match label.as_str() {
        "" => String::new(),
        word if word.bytes().all(|byte| byte.is_ascii_lowercase()) => format!("{word}: "),
        operator => format!("{}: ", quoted(operator)),
    };
    let selector = |selector: &Selector| match selector {
        Selector::Member(member) => format!(" {}", quoted(member)),
        Selector::Subscripts(all) => format!("[{}]", joined(all, ", ", |parts| joined(parts, ":", |it| quoted(it)))),
    };
    label + &quoted(text) + &joined(selectors, "", selector)
}

fn parse_subscript(parser: &mut OpParser<'_>) -> ParseResult<Vec<String>> {
    let mut parts = vec![parse_string(parser)?];
    while parser.eat(":") {
        parts.push(parse_string(parser)?);
    }
    Ok(parts)
}

fn parse_string(parser: &mut OpParser<'_>) -> ParseResult<String> {
    let position = parser.position();
    let text = Attr::from(parser.string()?).as_str();
    text.map(String::from).ok_or_else(|| parser.error(position, "this string is not UTF-8"))
}

fn quoted(text: &str) -> String {
    Attr::string(text).to_string()
}

fn joined<T>(items: &[T], separator: &str, text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(separator)
}
