//! Writing formulas and loops as Rust expressions, for the lowerings.
//!
//! A [`Term`] is a value with its builder. Arithmetic on it makes the op of `stablehlo` if it is a tensor, and of
//! `arith`, `math` or `complex` if it is a scalar.

mod loops;
mod term;

use std::cell::{Cell, RefCell};

use ir_core::{ApFloat, Attr, Block, InsertPoint, Ir, Location, Op, OpState, Type, Value};
pub(crate) use term::{Term, Terms};

pub(crate) struct Builder<'b> {
    ir: RefCell<&'b mut Ir>,
    point: Cell<InsertPoint>,
    location: Cell<Location>,
}

/// How a builder is passed: its terms live as long as it does.
pub(crate) type Emit<'b> = &'b Builder<'b>;

impl<'b> Builder<'b> {
    /// One that puts ops before `op`.
    pub fn before(ir: &'b mut Ir, op: Op) -> Self {
        Self { location: Cell::new(op.location(ir)), point: Cell::new(InsertPoint::Before(op)), ir: RefCell::new(ir) }
    }

    pub fn read<R>(&self, look: impl FnOnce(&Ir) -> R) -> R {
        look(&self.ir.borrow())
    }

    pub fn edit<R>(&self, change: impl FnOnce(&mut Ir) -> R) -> R {
        change(&mut self.ir.borrow_mut())
    }

    /// A property that `op` must have.
    pub fn property(&self, op: Op, name: &str) -> Attr {
        self.read(|ir| op.property(ir, name)).expect("the verifier has seen this property")
    }

    pub fn location(&self) -> Location {
        self.location.get()
    }

    /// Runs `build` with the location of `op` for what it makes.
    pub fn on_behalf_of<R>(&self, op: Op, build: impl FnOnce() -> R) -> R {
        let outer = self.location.replace(self.read(|ir| op.location(ir)));
        let built = build();
        self.location.set(outer);
        built
    }

    pub fn at<R>(&self, point: InsertPoint, build: impl FnOnce() -> R) -> R {
        let outer = self.point.replace(point);
        let built = build();
        self.point.set(outer);
        built
    }

    pub fn point(&self) -> InsertPoint {
        self.point.get()
    }

    /// Starts describing the op called `name`.
    pub fn state(&self, name: &str, operands: &[Term<'_>]) -> OpState {
        let mut state = OpState::new(self.read(|ir| ir.context().op_name(name)), self.location());
        state.operands.extend(operands.iter().map(|operand| operand.value));
        state
    }

    pub fn insert(&self, state: OpState) -> Op {
        self.edit(|ir| ir.insert(self.point(), state))
    }

    pub fn term(&'b self, value: Value) -> Term<'b> {
        Term { builder: self, value, ty: self.read(|ir| value.ty(ir)) }
    }

    pub fn results(&'b self, op: Op) -> Terms<'b> {
        self.read(|ir| op.results(ir).iter().map(|&result| self.term(result)).collect())
    }

    /// Inserts an op of one result.
    pub fn make(&'b self, state: OpState) -> Term<'b> {
        let op = self.insert(state);
        self.term(self.read(|ir| op.result(ir, 0)))
    }

    pub fn op(&'b self, name: &str, operands: &[Term<'b>], ty: Type) -> Term<'b> {
        self.make(self.state(name, operands).result(ty))
    }

    /// Gives region number `region` of `op` a block, whose last op `body` describes.
    pub fn fill(&'b self, op: Op, region: usize, types: &[Type], body: &mut dyn FnMut(&[Term<'b>]) -> OpState) {
        let block: Block = self.edit(|ir| ir.append_block(op.region(ir, region)));
        let argument = |&ty: &Type| self.term(self.edit(|ir| ir.add_argument(block, ty, self.location())));
        let arguments: Terms<'b> = types.iter().map(argument).collect();
        self.at(InsertPoint::End(block), || self.insert(body(&arguments)));
    }

    /// A scalar constant, or for a tensor one of `stablehlo`.
    pub fn constant(&'b self, value: Attr) -> Term<'b> {
        let ty = value.ty().expect("a constant has a type");
        let name = if ty.is_tensor() { "stablehlo.constant" } else { "arith.constant" };
        self.make(self.state(name, &[]).with("value", value).result(ty))
    }

    pub fn index(&'b self, value: i64) -> Term<'b> {
        self.constant(Attr::index(value))
    }

    pub fn bool(&'b self, value: bool) -> Term<'b> {
        self.constant(Attr::bool(value))
    }

    /// The real number `value` as a scalar of any type.
    pub fn number(&'b self, ty: Type, value: f64) -> Term<'b> {
        match ty.complex_part() {
            Some(part) => self.number(part, value).with_imaginary(self.number(part, 0.0)),
            None => self.constant(element_attr(ty, value)),
        }
    }
}

/// The real number `value` as an element of the type `element`.
pub(crate) fn element_attr(element: Type, value: f64) -> Attr {
    match (element.float_format(), element.complex_part()) {
        (Some(format), _) => Attr::float(ApFloat::from_f64(format, value)),
        (_, Some(part)) => Attr::array(&[element_attr(part, value), element_attr(part, 0.0)]),
        _ => Attr::int(element, value as i64),
    }
}

pub(crate) fn single(term: Term<'_>) -> Terms<'_> {
    Terms::from_slice(&[term])
}

pub(crate) fn types_of(terms: &[Term<'_>]) -> ir_core::Types {
    terms.iter().map(|term| term.ty).collect()
}
