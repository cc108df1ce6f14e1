//! The few operations that [`OpParser`](super::OpParser) and [`OpPrinter`](super::OpPrinter) are built on.

use super::{AffineOperands, Argument, Failed, Next, Operand, ParseResult, Position, RegionStyle};
use crate::text::TypeSuffix;
use crate::{AffineExpr, Attr, Block, Diagnostic, Ir, Location, Name, Op, ParametricDef, Region, Type, Value};

pub trait ParserBackend {
    fn ir(&mut self) -> &mut Ir;
    /// The class and text of the next token.
    fn peek(&self) -> (Next, &str);
    /// Whether the next token is `text`.
    fn at(&self, text: &str) -> bool;
    /// Takes the next token if it is `text`.
    fn eat(&mut self, text: &str) -> bool;
    fn advance(&mut self);
    /// The text from the next token on.
    fn rest(&mut self) -> &str;
    fn skip_bytes(&mut self, length: usize);
    fn position(&self) -> Position;
    fn location(&mut self, position: Position) -> Location;
    fn report(&mut self, diagnostic: Diagnostic) -> Failed;
    fn expected(&mut self, what: &str) -> Failed;
    fn starts_type(&self) -> bool;
    fn starts_attr(&self) -> bool;
    fn ty(&mut self) -> ParseResult<Type>;
    fn attr(&mut self, ty: Option<Type>) -> ParseResult<Attr>;
    /// What follows `!dialect.name`.
    fn unnamed_type(&mut self, def: &'static ParametricDef) -> ParseResult<Type>;
    /// What follows `#dialect.name`.
    fn unnamed_attr(&mut self, def: &'static ParametricDef) -> ParseResult<Attr>;
    fn integer(&mut self) -> ParseResult<i64>;
    fn string(&mut self) -> ParseResult<Name>;
    fn symbol_name(&mut self) -> ParseResult<Name>;
    fn dense_array_body(&mut self, element: Type) -> ParseResult<Attr>;
    fn affine_expr(&mut self, operands: &mut AffineOperands) -> ParseResult<AffineExpr>;
    fn trailing_location(&mut self) -> ParseResult<Option<Location>>;
    fn operand(&mut self) -> ParseResult<Operand>;
    fn resolve(&mut self, operand: Operand, ty: Type) -> ParseResult<Value>;
    fn resolve_defined(&mut self, operand: Operand) -> ParseResult<Value>;
    fn successor(&mut self) -> ParseResult<Block>;
    fn region(&mut self, arguments: &[Argument]) -> ParseResult<Region>;
    /// Today's name for a case that `enumeration` has lost, if old text is being read.
    fn renamed_case(&self, _enumeration: &str, _case: &str) -> Option<&'static str> {
        None
    }
}

pub trait PrinterBackend {
    fn out(&mut self) -> &mut String;
    fn value(&mut self, value: Value);
    fn ty(&mut self, ty: Type);
    fn attr(&mut self, attr: Attr, suffix: TypeSuffix);
    fn successor(&mut self, block: Block);
    fn region(&mut self, region: Region, style: RegionStyle);
    fn op_without_results(&mut self, op: Op);
    fn argument_attributes(&mut self, dictionary: Attr);
    fn argument_location(&mut self, argument: Value);
    fn newline(&mut self);
    fn indent(&mut self, levels: isize);
}
