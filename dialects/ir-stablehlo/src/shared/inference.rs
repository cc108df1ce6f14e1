//! Rules that check an op and give its result types. One rule serves the verifier, and builders that leave the
//! results out. It may therefore get operands and properties of any kind and number.

use ir_core::{
    Attr, Diagnostic, Ir, Op, OpDefBuilder, OpState, Region, Type, Types, Value, Verdict, bail, counted, ensure,
};
use smallvec::SmallVec;

use super::regions::{Signature, ends_in_carried_op};
use super::tensor::{Tensor, shapes_fit, types_fit};

pub(crate) type Inferred = Result<Types, Diagnostic>;
pub(crate) type Rule = fn(&Parts<'_>) -> Inferred;
pub(crate) type Tensors = SmallVec<[Tensor; 2]>;

/// All of an op but its results.
pub(crate) struct Parts<'a> {
    pub ir: &'a Ir,
    pub operands: &'a [Value],
    pub regions: &'a [Region],
    source: Source<'a>,
}

enum Source<'a> {
    Op(Op),
    Draft(&'a OpState),
}

impl<'a> Parts<'a> {
    pub fn of(ir: &'a Ir, op: Op) -> Self {
        Self { ir, operands: op.operands(ir), regions: op.regions(ir), source: Source::Op(op) }
    }

    pub fn optional(&self, name: &str) -> Option<Attr> {
        match self.source {
            Source::Op(op) => op.property(self.ir, name),
            Source::Draft(state) => state.get(name),
        }
    }

    /// The property `name`, as `read` takes it.
    pub fn property<T>(&self, name: &str, read: impl FnOnce(Attr) -> Option<T>) -> Result<T, Diagnostic> {
        self.optional(name).and_then(read).ok_or_else(|| Diagnostic::error(format!("needs a valid `{name}`")))
    }

    pub fn numbers(&self, name: &str) -> Result<&'static [i64], Diagnostic> {
        self.property(name, Attr::as_int_array)
    }

    pub fn number(&self, name: &str) -> Result<i64, Diagnostic> {
        self.property(name, Attr::as_i64)
    }

    /// The position in `tensor` that the property `name` holds.
    pub fn dim(&self, name: &str, tensor: Tensor) -> Result<usize, Diagnostic> {
        tensor.dim(name, self.number(name)?)
    }

    pub fn types(&self) -> Types {
        self.ir.types_of(self.operands)
    }

    /// The types of the first operands.
    pub fn leading_types<const N: usize>(&self) -> Result<[Type; N], Diagnostic> {
        match self.operands.first_chunk::<N>() {
            Some(values) => Ok(values.map(|value| value.ty(self.ir))),
            None => bail!("needs at least {}", counted(N, "operand")),
        }
    }

    /// The first operands, which messages call `roles`.
    pub fn tensors<const N: usize>(&self, roles: [&'static str; N]) -> Result<[Tensor; N], Diagnostic> {
        let types = self.leading_types::<N>()?;
        let mut tensors = [Tensor::of(roles[0], types[0])?; N];
        for index in 1..N {
            tensors[index] = Tensor::of(roles[index], types[index])?;
        }
        Ok(tensors)
    }

    /// A group of one operand or more.
    pub fn group(&self, role: &'static str, values: &[Value]) -> Result<Tensors, Diagnostic> {
        ensure!(!values.is_empty(), "needs {role}, but has none");
        values.iter().map(|value| Tensor::of(role, value.ty(self.ir))).collect()
    }

    /// What a region takes and gives, unless it is yet to be filled.
    pub fn signature(&self, region: usize) -> Option<Signature> {
        Signature::of(self.ir, *self.regions.get(region)?)
    }
}

pub(crate) fn one(ty: Type) -> Inferred {
    Ok(Types::from_slice(&[ty]))
}

/// Ways to attach a [`Rule`] to a definition.
pub(crate) trait Infer {
    /// The results must fit the types that it gives.
    fn inferred(self, rule: Rule) -> Self;
    /// The same, but they may have any element type.
    fn inferred_shape(self, rule: Rule) -> Self;
    /// Like `inferred`, once the regions are verified.
    fn inferred_with_regions(self, rule: Rule) -> Self;
}

impl Infer for OpDefBuilder {
    fn inferred(self, rule: Rule) -> Self {
        for_builders(self, rule).verify(move |ir, op| check_results(ir, op, rule, types_fit))
    }

    fn inferred_shape(self, rule: Rule) -> Self {
        for_builders(self, rule).verify(move |ir, op| check_results(ir, op, rule, shapes_fit))
    }

    fn inferred_with_regions(self, rule: Rule) -> Self {
        for_builders(self, rule).verify_regions(move |ir, op| {
            if ends_in_carried_op(ir, op) { Ok(()) } else { check_results(ir, op, rule, types_fit) }
        })
    }
}

fn for_builders(op: OpDefBuilder, rule: Rule) -> OpDefBuilder {
    op.infer_results(move |ir, state| {
        rule(&Parts { ir, operands: &state.operands, regions: &state.regions, source: Source::Draft(state) })
    })
}

fn check_results(ir: &Ir, op: Op, rule: Rule, fits: fn(Type, Type) -> bool) -> Verdict {
    let inferred = rule(&Parts::of(ir, op))?;
    let results = op.results(ir);
    ensure!(
        inferred.len() == results.len(),
        "gives {}, but is said to have {}",
        counted(inferred.len(), "result"),
        results.len()
    );
    for (index, (&wanted, result)) in inferred.iter().zip(results).enumerate() {
        let stated = result.ty(ir);
        if stated != wanted && !fits(wanted, stated) {
            let which = if results.len() == 1 { "its result".into() } else { format!("result #{index}") };
            bail!("gives `{wanted}`, but {which} is said to be `{stated}`");
        }
    }
    Ok(())
}
