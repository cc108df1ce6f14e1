//! The grammar, as syntax hooks reach it through [`OpParser`](ir_core::OpParser).

use ir_core::internal::methods::*;
use ir_core::{
    AffineExpr, AffineOperands, Argument, Attr, Block, Diagnostic, Failed, Ir, Location, Name, Next, Operand,
    ParametricDef, ParseResult, Position, Region, Type, Value,
};
use ir_core::{Upgrader, internal::ParserBackend};

use super::{Input, T, affine, attrs, dialect_items, elements, locations, numbers, operations, regions, types};
use crate::frontend::TokenStream;

pub(super) struct Backend<'a, 's: 'p, 'p> {
    input: &'a mut Input<'s, 'p>,
    text: &'s str,
    upgrader: Option<&'static dyn Upgrader>,
}

impl<'a, 's, 'p> Backend<'a, 's, 'p> {
    #[inline]
    pub fn new(input: &'a mut Input<'s, 'p>) -> Self {
        let state = input.state();
        Self { text: state.text, upgrader: state.shared.upgrade.and_then(|upgrade| upgrade.ops), input }
    }
}

macro_rules! productions {
    ($($method:ident($($argument:ident: $argument_type:ty),*) -> $output:ty = $production:path;)*) => {$(
        fn $method(&mut self, $($argument: $argument_type),*) -> ParseResult<$output> {
            Ok(self.input.parse($production($($argument),*))?)
        }
    )*};
}

impl ParserBackend for Backend<'_, '_, '_> {
    productions! {
        ty() -> Type = types::ty;
        attr(known: Option<Type>) -> Attr = attrs::attr_of_type;
        unnamed_type(def: &'static ParametricDef) -> Type = dialect_items::unnamed_type;
        unnamed_attr(def: &'static ParametricDef) -> Attr = dialect_items::unnamed_attr;
        integer() -> i64 = numbers::signed;
        string() -> Name = attrs::string;
        symbol_name() -> Name = attrs::symbol_name;
        dense_array_body(element: Type) -> Attr = elements::dense_array_body;
        affine_expr(operands: &mut AffineOperands) -> AffineExpr = affine::expr_of_values;
        trailing_location() -> Option<Location> = locations::trailing_location;
        operand() -> Operand = operations::operand;
        successor() -> Block = operations::successor;
        region(arguments: &[Argument]) -> Region = regions::region;
    }

    fn ir(&mut self) -> &mut Ir {
        let state = self.input.state();
        state.trace.has_looked_around = true;
        &mut state.ir
    }

    fn peek(&self) -> (Next, &str) {
        let token = self.input.upcoming();
        let class = match token.kind {
            T::PercentIdentifier => Next::Value,
            T::CaretIdentifier => Next::Block,
            T::AtIdentifier => Next::Symbol,
            T::HashIdentifier => Next::Hash,
            T::ExclamationIdentifier => Next::Exclamation,
            T::Integer => Next::Integer,
            T::FloatLiteral => Next::Float,
            T::String => Next::String,
            kind if kind.is_word() => Next::Keyword,
            _ => Next::Other,
        };
        (class, &self.text[token.range()])
    }

    #[inline]
    fn at(&self, text: &str) -> bool {
        let next = self.input.upcoming().range();
        // Most questions get a no, and most tokens are one byte; neither needs `memcmp`.
        next.len() == text.len() && self.text.as_bytes()[next].iter().zip(text.bytes()).all(|(&own, byte)| own == byte)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.at(text);
        if is_next {
            self.input.skip();
        }
        is_next
    }

    fn advance(&mut self) {
        self.input.skip();
    }

    fn rest(&mut self) -> &str {
        self.input.state().trace.has_looked_around = true;
        &self.text[self.input.upcoming().start as usize..]
    }

    fn skip_bytes(&mut self, length: usize) {
        self.input.jump_to(self.input.upcoming().start as usize + length);
    }

    fn position(&self) -> Position {
        Position::at(self.input.upcoming().start)
    }

    fn location(&mut self, position: Position) -> Location {
        self.input.state().locate(position.offset())
    }

    fn report(&mut self, diagnostic: Diagnostic) -> Failed {
        self.input.state().report(diagnostic).into()
    }

    fn expected(&mut self, what: &str) -> Failed {
        self.input.expected(what).into()
    }

    fn renamed_case(&self, enumeration: &str, case: &str) -> Option<&'static str> {
        self.upgrader?.renamed_case(enumeration, case)
    }

    fn starts_type(&self) -> bool {
        types::starts_type(self.input.upcoming().kind)
    }

    fn starts_attr(&self) -> bool {
        attrs::starts_attr(self.input.upcoming().kind)
    }

    fn resolve_defined(&mut self, operand: Operand) -> ParseResult<Value> {
        Ok(self.input.state().resolve_defined(operand)?)
    }

    fn resolve(&mut self, operand: Operand, ty: Type) -> ParseResult<Value> {
        Ok(self.input.state().resolve(operand, ty)?)
    }
}
