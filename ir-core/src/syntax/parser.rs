//! Reading custom syntax.

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{AffineOperands, Argument, Next, Operand, Operands, ParserBackend, Position};
use crate::{
    AffineExpr, Attr, Block, Diagnostic, EnumDef, InsertPoint, Ir, Location, Name, OpName, OpState, ParametricDef,
    Region, Type, Types, Value, Values, counted,
};

/// Says that reading failed, and that the reason has been reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failed(());

impl Failed {
    /// For a parser that has recorded the error.
    #[inline]
    pub(crate) fn reported() -> Self {
        Failed(())
    }
}

/// What reading gives.
pub type ParseResult<T> = Result<T, Failed>;

/// The text of one op, type or attribute, as a syntax hook reads it. It never backtracks: look at
/// the next token with [`at`](Self::at) or [`next`](Self::next), then commit.
pub struct OpParser<'a>(&'a mut dyn ParserBackend);

/// Tokens and errors.
impl<'a> OpParser<'a> {
    pub(crate) fn new(backend: &'a mut dyn ParserBackend) -> Self {
        Self(backend)
    }

    /// The program so far, to build implicit regions in. An operand may still be a stand-in, of
    /// which only the type can be read.
    pub fn ir(&mut self) -> &mut Ir {
        self.0.ir()
    }

    /// The class of the next token.
    pub fn next(&self) -> Next {
        self.0.peek().0
    }

    /// Whether the next token is this keyword or punctuation.
    #[inline]
    pub fn at(&self, token: &str) -> bool {
        self.0.at(token)
    }

    /// Takes the next token if it is this keyword or punctuation.
    #[inline]
    pub fn eat(&mut self, token: &str) -> bool {
        self.0.eat(token)
    }

    /// Takes this keyword or punctuation.
    pub fn expect(&mut self, token: &str) -> ParseResult<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected_token(token)) }
    }

    #[cold]
    fn expected_token(&mut self, token: &str) -> Failed {
        self.expected(&format!("`{token}`"))
    }

    /// Takes any bare word.
    pub fn keyword(&mut self) -> ParseResult<SmolStr> {
        let (Next::Keyword, text) = self.0.peek() else { return Err(self.expected("a keyword")) };
        let word = SmolStr::new(text);
        self.0.advance();
        Ok(word)
    }

    /// Takes a token that MLIR does not have, such as `.2d`. `measure` gets the text from the next token
    /// on, and gives the length in bytes of the token that it starts with, or 0.
    pub fn eat_text(&mut self, measure: impl FnOnce(&str) -> usize) -> Option<SmolStr> {
        let rest = self.0.rest();
        let text = SmolStr::new(rest.get(..measure(rest)).filter(|text| !text.is_empty())?);
        self.0.skip_bytes(text.len());
        Some(text)
    }

    /// Where the next token starts.
    pub fn position(&self) -> Position {
        self.0.position()
    }

    /// Reports "expected `what`, found ..." at the next token.
    pub fn expected(&mut self, what: &str) -> Failed {
        self.0.expected(what)
    }

    /// Reports an error.
    pub fn error(&mut self, position: Position, message: impl Into<String>) -> Failed {
        let location = self.0.location(position);
        self.error_at(location, message)
    }

    /// Reports an error at a location, such as that of the op being read.
    pub fn error_at(&mut self, location: Location, message: impl Into<String>) -> Failed {
        self.0.report(Diagnostic::error(message).at(location))
    }

    /// `item ("," item)*`
    pub fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> ParseResult<T>) -> ParseResult<SmallVec<[T; 4]>> {
        let mut items = SmallVec::new();
        while items.is_empty() || self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `open (item ("," item)*)? close`
    pub fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl FnMut(&mut Self) -> ParseResult<T>,
    ) -> ParseResult<SmallVec<[T; 4]>> {
        self.expect(open)?;
        let items = if self.at(close) { SmallVec::new() } else { self.separated(item)? };
        self.expect(close).map(|()| items)
    }
}

/// Types and attributes.
impl OpParser<'_> {
    /// Whether a type starts here.
    pub fn at_type(&self) -> bool {
        self.0.starts_type()
    }

    /// A type.
    pub fn ty(&mut self) -> ParseResult<Type> {
        self.0.ty()
    }

    /// `":" type`
    pub fn colon_type(&mut self) -> ParseResult<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// One type or more, with commas.
    pub fn types(&mut self) -> ParseResult<Types> {
        self.separated(Self::ty)
    }

    /// `("->" (type | "(" types? ")"))?`
    pub fn optional_arrow_types(&mut self) -> ParseResult<Types> {
        if !self.eat("->") {
            return Ok(Types::new());
        }
        if self.at("(") { self.list("(", ")", Self::ty) } else { Ok(Types::from_slice(&[self.ty()?])) }
    }

    /// A function type's inputs and results.
    pub fn function_type(&mut self) -> ParseResult<(&'static [Type], &'static [Type])> {
        let position = self.position();
        let ty = self.ty()?;
        ty.as_function().ok_or_else(|| self.error(position, format!("expected a function type, found `{ty}`")))
    }

    /// Whether an attribute starts here.
    pub fn at_attr(&self) -> bool {
        self.0.starts_attr()
    }

    /// An attribute.
    pub fn attr(&mut self) -> ParseResult<Attr> {
        self.0.attr(None)
    }

    /// An attribute whose `: type` is left out.
    pub fn attr_of_type(&mut self, ty: Type) -> ParseResult<Attr> {
        self.0.attr(Some(ty))
    }

    /// A signed 64-bit integer.
    pub fn integer(&mut self) -> ParseResult<i64> {
        self.0.integer()
    }

    /// A string literal.
    pub fn string(&mut self) -> ParseResult<Name> {
        self.0.string()
    }

    /// `@name`
    pub fn symbol_name(&mut self) -> ParseResult<Name> {
        self.0.symbol_name()
    }

    /// `[1, 2]`, as an `array<element>`.
    pub fn dense_array(&mut self, element: Type) -> ParseResult<Attr> {
        self.0.dense_array_body(element)
    }

    /// The name of a case, bare or quoted, or of each flag.
    pub fn enum_value(&mut self, def: &EnumDef) -> ParseResult<u64> {
        let mut value = 0;
        loop {
            let Some(bits) = self.peek_enum(def) else {
                let names: Vec<String> = def.cases().iter().map(|case| format!("`{}`", case.0)).collect();
                return Err(self.expected(&format!("one of {}", names.join(", "))));
            };
            self.0.advance();
            value |= bits;
            if !def.separator_token().is_some_and(|separator| self.eat(separator)) {
                return Ok(value);
            }
        }
    }

    /// The case or the flags that the next token names.
    pub(super) fn peek_enum(&self, def: &EnumDef) -> Option<u64> {
        let text = self.0.peek().1.trim_matches('"');
        let value_of = |name| def.value_of(name).or_else(|| def.value_of(self.0.renamed_case(def.name(), name)?));
        let flags = |separator| text.split(separator).try_fold(0, |all, name| Some(all | value_of(name.trim())?));
        value_of(text).or_else(|| flags(def.separator_token()?))
    }

    pub(super) fn unnamed_type(&mut self, def: &'static ParametricDef) -> ParseResult<Type> {
        self.0.unnamed_type(def)
    }

    pub(super) fn unnamed_attr(&mut self, def: &'static ParametricDef) -> ParseResult<Attr> {
        self.0.unnamed_attr(def)
    }

    /// An enum attribute: `<case>`, or in full.
    pub fn enum_attr(&mut self, def: &'static EnumDef) -> ParseResult<Attr> {
        if self.next() == Next::Hash {
            return self.attr();
        }
        if !def.is_bracketed() {
            return Ok(Attr::enumeration(def, self.enum_value(def)?));
        }
        self.expect("<")?;
        let value = self.enum_value(def)?;
        self.expect(">").map(|()| Attr::enumeration(def, value))
    }

    /// `{...}` if it is there.
    pub fn optional_dictionary(&mut self) -> ParseResult<Option<Attr>> {
        self.at("{").then(|| self.attr()).transpose()
    }

    /// `{...}` if it is there, into the op's properties and attributes.
    pub fn attr_dict(&mut self, state: &mut OpState) -> ParseResult<()> {
        let position = self.position();
        let entries = self.optional_dictionary()?.and_then(Attr::as_dictionary).unwrap_or_default();
        if let Some((name, _)) = entries.iter().find(|(name, _)| state.has_own(*name)) {
            return Err(self.error(position, format!("`{name}` is given twice: here, and in the op's own syntax")));
        }
        state.set_all(entries);
        Ok(())
    }

    /// `attributes {...}` if it is there, into the op's properties and attributes.
    pub fn attr_dict_with_keyword(&mut self, state: &mut OpState) -> ParseResult<()> {
        match self.eat("attributes") {
            true if self.at("{") => self.attr_dict(state),
            true => Err(self.expected("`{`")),
            false => Ok(()),
        }
    }

    /// An affine expression over values, such as `%i + symbol(%n)`.
    pub fn affine_expr(&mut self, operands: &mut AffineOperands) -> ParseResult<AffineExpr> {
        self.0.affine_expr(operands)
    }

    /// `loc(...)` if it is there.
    pub fn optional_location(&mut self) -> ParseResult<Option<Location>> {
        self.0.trailing_location()
    }
}

/// Values, blocks and regions.
impl OpParser<'_> {
    /// `%name`
    pub fn operand(&mut self) -> ParseResult<Operand> {
        self.0.operand()
    }

    /// Any number of operands, with commas.
    pub fn operands(&mut self) -> ParseResult<Operands> {
        if self.next() == Next::Value { self.separated(Self::operand) } else { Ok(Operands::new()) }
    }

    /// The value that `operand` names, which must have type `ty`.
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> ParseResult<Value> {
        self.0.resolve(operand, ty)
    }

    /// The value that `operand` names, which must be defined earlier in the text. In return, the syntax
    /// need not give its type.
    pub fn resolve_defined(&mut self, operand: Operand) -> ParseResult<Value> {
        self.0.resolve_defined(operand)
    }

    /// The values of operands that all have type `ty`.
    pub fn resolve_each(&mut self, operands: &[Operand], ty: Type) -> ParseResult<Values> {
        operands.iter().map(|&operand| self.resolve(operand, ty)).collect()
    }

    /// The values of operands with one type each; a wrong count is reported at `position`.
    pub fn resolve_all(&mut self, position: Position, operands: &[Operand], types: &[Type]) -> ParseResult<Values> {
        if operands.len() != types.len() {
            let operands = counted(operands.len(), "operand");
            let types = counted(types.len(), "type");
            return Err(self.error(position, format!("found {operands} but {types}")));
        }
        operands.iter().zip(types).map(|(&operand, &ty)| self.resolve(operand, ty)).collect()
    }

    /// `(operands ":" types)?`, resolved.
    pub fn typed_operands(&mut self) -> ParseResult<Values> {
        let position = self.position();
        let operands = self.operands()?;
        if operands.is_empty() {
            return Ok(Values::new());
        }
        self.expect(":")?;
        let types = self.types()?;
        self.resolve_all(position, &operands, &types)
    }

    /// `%name loc?`: a region argument whose type comes from elsewhere, and may be changed later.
    pub fn argument_of_type(&mut self, ty: Type) -> ParseResult<Argument> {
        let argument = self.operand()?.typed(ty);
        self.with_location(argument)
    }

    /// `%name ":" type dictionary? loc?`
    pub fn argument(&mut self) -> ParseResult<Argument> {
        let name = self.operand()?;
        let ty = self.colon_type()?;
        let attributes = self.optional_dictionary()?;
        self.with_location(Argument { name, ty, attributes, location: None })
    }

    fn with_location(&mut self, argument: Argument) -> ParseResult<Argument> {
        Ok(Argument { location: self.optional_location()?, ..argument })
    }

    /// `^name`
    pub fn successor(&mut self) -> ParseResult<Block> {
        self.0.successor()
    }

    /// `{ ... }`, whose first block takes `arguments`. `{}` with no arguments has no block.
    pub fn region(&mut self, arguments: &[Argument]) -> ParseResult<Region> {
        self.0.region(arguments)
    }

    /// Gives `region` a block if it has none, and ends its last block with a bare `terminator` unless
    /// a terminator is there.
    pub fn ensure_terminator(&mut self, region: Region, terminator: OpName, location: Location) {
        let ir = self.ir();
        let block = region.last_block(ir).unwrap_or_else(|| ir.append_block(region));
        if !block
            .last_op(ir)
            .is_some_and(|last| last.has(ir, crate::Traits::TERMINATOR) || last.is_called(ir, terminator))
        {
            let op = ir.insert(InsertPoint::End(block), OpState::new(terminator, location));
            for index in 0..op.regions(ir).len() {
                ir.append_block(op.region(ir, index));
            }
        }
    }
}
