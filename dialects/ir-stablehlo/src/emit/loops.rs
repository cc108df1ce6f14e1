//! Tensors, loops and branches of the standard dialects.

use ir_core::{AffineExpr, AffineMap, Attr, Type, Types, Values};
use ir_dialects::linalg::iterator_type;
use ir_dialects::linalg::ops::Generic;
use ir_dialects::tensor::ops::Empty;

use super::{Builder, Term, Terms, types_of};
use crate::shared::constants::i64_attr;

/// The body of a loop: it gets an index and the values so far, and gives the next ones.
type Step<'a, 'b> = &'a mut dyn FnMut(&[Term<'b>], &[Term<'b>]) -> Terms<'b>;

impl<'b> Term<'b> {
    /// The element of this tensor at `index`.
    pub fn at(self, index: &[Term<'b>]) -> Self {
        self.builder.op("tensor.extract", &[&[self], index].concat(), self.element())
    }

    /// This tensor with `element` at `index`.
    pub fn with(self, index: &[Term<'b>], element: Term<'b>) -> Self {
        self.builder.op("tensor.insert", &[&[element, self], index].concat(), self.ty)
    }
}

impl<'b> Builder<'b> {
    pub fn empty(&'b self, shape: &[i64], element: Type) -> Term<'b> {
        self.make(Empty::build(&[]).result(Type::tensor(shape, element)).at(self.location()))
    }

    /// A `linalg.generic` that updates `outputs`. Each tensor comes with the loop that runs along each of its
    /// dimensions. `body` gets the index of all loops, and an element of each input and output.
    pub fn generic(
        &'b self,
        loops: usize,
        (outputs, kept): (&[Term<'b>], &[usize]),
        inputs: &[(Term<'b>, &[usize])],
        body: Step<'_, 'b>,
    ) -> Terms<'b> {
        let map = |dims: &[usize]| {
            let results: Vec<AffineExpr> = dims.iter().map(|&dim| AffineExpr::dim(dim as u32)).collect();
            Attr::from(AffineMap::new(loops as u32, 0, &results))
        };
        let maps: Vec<Attr> =
            inputs.iter().map(|input| map(input.1)).chain(outputs.iter().map(|_| map(kept))).collect();
        let iterators: Vec<Attr> = (0..loops).map(|dim| iterator_type(!kept.contains(&dim))).collect();
        let input_values: Values = inputs.iter().map(|input| input.0.value).collect();
        let output_values: Values = outputs.iter().map(|output| output.value).collect();
        let op = self.insert(
            Generic::build(&input_values, &output_values)
                .tensors(&types_of(outputs))
                .indexing_maps(Attr::array(&maps))
                .iterator_types(Attr::array(&iterators))
                .at(self.location()),
        );
        let elements: Types =
            inputs.iter().map(|input| &input.0).chain(outputs).map(|tensor| tensor.element()).collect();
        self.fill(op, 0, &elements, &mut |arguments| {
            let position =
                |dim| self.make(self.state("linalg.index", &[]).with("dim", i64_attr(dim)).result(Type::INDEX));
            let index: Terms<'b> = (0..loops as i64).map(position).collect();
            self.state("linalg.yield", &body(&index, arguments))
        });
        self.results(op)
    }

    /// Tensors of `shape` and `elements` that `body` gives the elements of. For rank 0 they are those scalars.
    pub fn generate_all(
        &'b self,
        shape: &[i64],
        elements: &[Type],
        body: &mut dyn FnMut(&[Term<'b>]) -> Terms<'b>,
    ) -> Terms<'b> {
        if shape.is_empty() {
            return body(&[]);
        }
        let outputs: Terms<'b> = elements.iter().map(|&element| self.empty(shape, element)).collect();
        if shape.contains(&0) {
            return outputs;
        }
        let all: Vec<usize> = (0..shape.len()).collect();
        self.generic(shape.len(), (&outputs, &all), &[], &mut |index, _| body(index))
    }

    /// One such, always as a tensor.
    pub fn generate(&'b self, shape: &[i64], element: Type, body: &mut dyn FnMut(&[Term<'b>]) -> Term<'b>) -> Term<'b> {
        self.as_tensor(self.generate_all(shape, &[element], &mut |index| Terms::from_slice(&[body(index)]))[0])
    }

    /// A tensor of rank 0 for a scalar, and any tensor as it is.
    pub fn as_tensor(&'b self, term: Term<'b>) -> Term<'b> {
        if term.ty.is_shaped() { term } else { self.op("tensor.from_elements", &[term], Type::tensor(&[], term.ty)) }
    }

    /// Runs `body` for each position from `start` up to `end`.
    pub fn count(&'b self, start: Term<'b>, end: Term<'b>, initial: &[Term<'b>], body: Step<'_, 'b>) -> Terms<'b> {
        let types = types_of(initial);
        let op = self.insert(self.state("scf.for", &[&[start, end, self.index(1)], initial].concat()).results(&types));
        self.fill(op, 0, &[&[Type::INDEX], &types[..]].concat(), &mut |arguments| {
            self.state("scf.yield", &body(&arguments[..1], &arguments[1..]))
        });
        self.results(op)
    }

    /// Runs `body` for each index of `shape`, in row-major order.
    pub fn fold(&'b self, shape: &[i64], initial: &[Term<'b>], body: Step<'_, 'b>) -> Terms<'b> {
        if shape.contains(&0) {
            return initial.into();
        }
        self.fold_from(&[], shape, initial, body)
    }

    fn fold_from(&'b self, outer: &[Term<'b>], shape: &[i64], initial: &[Term<'b>], body: Step<'_, 'b>) -> Terms<'b> {
        match *shape {
            [] => body(outer, initial),
            [1, ref rest @ ..] => self.fold_from(&[outer, &[self.index(0)]].concat(), rest, initial, body),
            [size, ref rest @ ..] => self.count(self.index(0), self.index(size), initial, &mut |position, carried| {
                self.fold_from(&[outer, position].concat(), rest, carried, body)
            }),
        }
    }

    /// What `branch` makes for `true` if `condition` holds, and else what it makes for `false`.
    pub fn choose(
        &'b self,
        condition: Term<'b>,
        types: &[Type],
        branch: &mut dyn FnMut(bool) -> Terms<'b>,
    ) -> Terms<'b> {
        let op = self.insert(self.state("scf.if", &[condition]).results(types));
        for (region, holds) in [true, false].into_iter().enumerate() {
            self.fill(op, region, &[], &mut |_| self.state("scf.yield", &branch(holds)));
        }
        self.results(op)
    }
}
