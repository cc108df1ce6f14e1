//! `#ptx.parts`: all that an instruction says besides its opcode and its values. It is one attribute
//! because an op with a single property needs no allocation of its own.

use ir_core::{Attr, OpParser, ParametricDef, ParseResult, Writer};
use smallvec::SmallVec;

use super::term;

/// `#ptx.parts<modifiers = ["u32"], arguments = [#ptx.value, 1], guard = #ptx.value>`
///
/// The parameters are the modifiers, the guard or else `unit`, and then each argument.
pub(super) static PARTS: ParametricDef = ParametricDef::new("ptx.parts").encoded().syntax(&parse, &print);

#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    /// An array of words.
    pub modifiers: Attr,
    pub guard: Option<Attr>,
    /// A term for each operand of the text.
    pub arguments: &'a [Attr],
}

impl<'a> Parts<'a> {
    #[inline]
    pub fn of(attr: Attr) -> Option<Self> {
        Self::decode(PARTS.parameters_of(attr)?)
    }

    #[inline]
    fn decode(parameters: &'a [Attr]) -> Option<Self> {
        let (&[modifiers, guard], arguments) = parameters.split_first_chunk()?;
        Some(Self { modifiers, guard: (guard != Attr::UNIT).then_some(guard), arguments })
    }

    #[inline]
    fn encode(self) -> SmallVec<[Attr; 8]> {
        let mut parameters = SmallVec::new();
        parameters.push(self.modifiers);
        parameters.push(self.guard.unwrap_or(Attr::UNIT));
        for &argument in self.arguments {
            parameters.push(argument);
        }
        parameters
    }

    #[inline]
    pub fn attr(self) -> Attr {
        PARTS.attr(&self.encode())
    }
}

fn parse(parser: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    let mut list = |tokens: [&str; 3]| {
        tokens.into_iter().try_for_each(|token| parser.expect(token))?;
        parser.list("[", "]", OpParser::attr)
    };
    let modifiers = list(["<", "modifiers", "="])?;
    let arguments = list([",", "arguments", "="])?;
    let mut guard = None;
    if parser.eat(",") {
        ["guard", "="].into_iter().try_for_each(|token| parser.expect(token))?;
        guard = Some(parser.attr()?);
    }
    parser.expect(">")?;
    Ok(Parts { modifiers: Attr::array(&modifiers), guard, arguments: &arguments }.encode().into_vec())
}

fn print(writer: &mut Writer<'_>, parameters: &[Attr]) {
    let Some(Parts { modifiers, guard, arguments }) = Parts::decode(parameters) else { return };
    writer
        .text("<modifiers = ")
        .attr(modifiers)
        .text(", arguments = [")
        .list(arguments, term::print_parameter)
        .text("]");
    if let Some(guard) = guard {
        writer.text(", guard = ").attr(guard);
    }
    writer.text(">");
}
