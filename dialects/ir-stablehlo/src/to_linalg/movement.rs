//! Constants, and the ops that only move elements.

use ir_core::{Attr, AttrKind, Ir, Op, Type, Verdict, ensure};
use ir_dialects::tensor::ops::{CollapseShape, ExpandShape};

use super::convert::{from_index, signless, to_index};
use super::{Node, single};
use crate::emit::{Term, Terms};
use crate::shared::constants::i64_attr;
use crate::shared::dims::{Numbers, larger_dims};

pub(super) fn is_splat(ir: &Ir, constant: Op) -> bool {
    constant.property(ir, "value").and_then(Attr::as_dense).is_some_and(|dense| dense.is_splat())
}

fn signless_elements(value: Attr) -> Option<Attr> {
    let ty = value.ty()?.with_element(signless(value.ty()?.element()?));
    match *value.kind() {
        AttrKind::Dense(dense) => Attr::dense_from_bytes(ty, &dense.bytes()),
        AttrKind::DenseResource { key, .. } => Some(Attr::new(AttrKind::DenseResource { ty, key })),
        _ => None,
    }
}

pub(super) fn check_constant(ir: &Ir, op: Op) -> Verdict {
    let is_dense = |value: Attr| matches!(value.kind(), AttrKind::Dense(_) | AttrKind::DenseResource { .. });
    ensure!(op.property(ir, "value").is_some_and(is_dense), "its elements are not dense");
    Ok(())
}

pub(super) fn constant<'b>(node: &Node<'b>) -> Terms<'b> {
    let value = signless_elements(node.property("value")).expect("the elements have been checked");
    single(node.b().make(ir_dialects::arith::build::constant(value, node.b().location())))
}

pub(super) fn splat<'b>(node: &Node<'b>, _: &[Term<'b>]) -> Term<'b> {
    let dense = signless_elements(node.property("value")).and_then(Attr::as_dense).expect("it is a splat");
    let b = node.b();
    match dense.element(0).as_array() {
        Some(&[real, imaginary]) => b.constant(real).with_imaginary(b.constant(imaginary)),
        _ => b.constant(dense.element(0)),
    }
}

pub(super) fn iota<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    from_index(index[node.dim("iota_dimension")], node.result_element())
}

pub(super) fn dimension_size<'b>(node: &Node<'b>, _: &[Term<'b>]) -> Term<'b> {
    node.b().constant(Attr::int(Type::I32, node.shape(0)[node.dim("dimension")]))
}

pub(super) fn broadcast<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    node.at(0, &index[index.len() - node.shape(0).len()..])
}

pub(super) fn broadcast_in_dim<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    let position = |(&size, &dim): (&i64, &i64)| if size == 1 { node.b().index(0) } else { index[dim as usize] };
    let from: Terms<'b> = node.shape(0).iter().zip(node.numbers("broadcast_dimensions")).map(position).collect();
    node.at(0, &from)
}

pub(super) fn transpose<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    let mut from = Terms::from_slice(index);
    for (&dim, &position) in node.numbers("permutation").iter().zip(index) {
        from[dim as usize] = position;
    }
    node.at(0, &from)
}

pub(super) fn reverse<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    let mut from = Terms::from_slice(index);
    for dim in node.numbers("dimensions").iter().map(|&dim| dim as usize) {
        from[dim] = node.b().index(node.shape(0)[dim] - 1) - index[dim];
    }
    node.at(0, &from)
}

/// `position * factor + offset`, without the steps that do nothing.
pub(super) fn scaled(position: Term<'_>, factor: i64, offset: i64) -> Term<'_> {
    let product = if factor == 1 { position } else { position * factor };
    if offset == 0 { product } else { product + offset }
}

pub(super) fn slice<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    let starts = node.numbers("start_indices");
    let strides = node.numbers("strides");
    node.at(0, &(0..index.len()).map(|dim| scaled(index[dim], strides[dim], starts[dim])).collect::<Terms<'b>>())
}

/// What would lie outside the operand is undefined, and is clamped.
pub(super) fn real_dynamic_slice<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    let position = |dim: usize| {
        let [start, stride] =
            [1, 3].map(|list| to_index(node.at(list, &[node.b().index(dim as i64)]), node.element(list)));
        (start + index[dim] * stride).min(node.shape(0)[dim] - 1).max(0)
    };
    node.at(0, &(0..index.len()).map(position).collect::<Terms<'b>>())
}

/// Whether a reshape only adds and drops dimensions of size 1.
pub(super) fn keeps_larger_dims(ir: &Ir, reshape: Op) -> bool {
    let larger = |ty: Type| ty.shape().unwrap_or_default().iter().filter(|&&size| size != 1);
    larger(reshape.operand(ir, 0).ty(ir)).eq(larger(reshape.result_type(ir, 0)))
}

pub(super) fn squeeze<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    let mut from = Terms::from_elem(node.b().index(0), node.shape(0).len());
    for (dim, target) in larger_dims(node.shape(0)).zip(larger_dims(node.result_shape())) {
        from[dim] = index[target];
    }
    node.at(0, &from)
}

pub(super) fn reshape<'b>(node: &Node<'b>) -> Terms<'b> {
    single(reshaped(node.tensor(0), node.result_shape()))
}

/// The same elements in `shape`, by way of a vector.
pub(super) fn reshaped<'b>(mut tensor: Term<'b>, shape: &[i64]) -> Term<'b> {
    let b = tensor.builder;
    let count: i64 = if shape.contains(&0) { 0 } else { shape.iter().product() };
    let element = tensor.element();
    match count {
        _ if tensor.shape() == shape => return tensor,
        0 => return b.empty(shape, element),
        1 => {
            return b.generate(shape, element, &mut |_| tensor.at(&Terms::from_elem(b.index(0), tensor.shape().len())));
        }
        _ => {}
    }
    let one_group = |rank: usize| Attr::array(&[Attr::array(&(0..rank as i64).map(i64_attr).collect::<Vec<_>>())]);
    if tensor.shape().len() > 1 {
        let collapse = CollapseShape::build(tensor.value).reassociation(one_group(tensor.shape().len()));
        tensor = b.make(collapse.result(Type::tensor(&[count], element)).at(b.location()));
    }
    if shape.len() > 1 {
        let expand = ExpandShape::build(tensor.value, &[]).reassociation(one_group(shape.len()));
        tensor = b.make(
            expand.static_output_shape(Attr::i64_array(shape)).result(Type::tensor(shape, element)).at(b.location()),
        );
    }
    tensor
}

/// The operands from number `first` on, each clamped so that a box of `sizes` fits into the first.
fn starts<'b>(node: &Node<'b>, first: usize, sizes: &[i64]) -> Terms<'b> {
    let start = |dim: usize| match node.shape(0)[dim] - sizes[dim] {
        0 => node.b().index(0),
        room => to_index(node.at(first + dim, &[]), node.element(first + dim)).min(room).max(0),
    };
    (0..sizes.len()).map(start).collect()
}

fn moved<'b>(index: &[Term<'b>], starts: &[Term<'b>]) -> Terms<'b> {
    index.iter().zip(starts).map(|(&position, &start)| position + start).collect()
}

pub(super) fn dynamic_slice<'b>(node: &Node<'b>) -> Terms<'b> {
    let starts = starts(node, 1, node.result_shape());
    node.generate(&mut |index| single(node.at(0, &moved(index, &starts))))
}

/// Writes each element of operand number `operand` into `whole`, at the index that `place` makes of its own.
fn write_into<'b>(
    node: &Node<'b>,
    operand: usize,
    whole: Term<'b>,
    place: &dyn Fn(&[Term<'b>]) -> Terms<'b>,
) -> Term<'b> {
    node.b().fold(node.shape(operand), &[whole], &mut |index, whole| {
        single(whole[0].with(&place(index), node.at(operand, index)))
    })[0]
}

pub(super) fn dynamic_update_slice<'b>(node: &Node<'b>) -> Terms<'b> {
    let starts = starts(node, 2, node.shape(1));
    // The update is computed first. It may read the operand, which could otherwise not be changed in place.
    let update = node.tensor(1);
    node.b().fold(node.shape(1), &[node.tensor(0)], &mut |index, whole| {
        single(whole[0].with(&moved(index, &starts), update.at(index)))
    })
}

pub(super) fn concatenate<'b>(node: &Node<'b>) -> Terms<'b> {
    let dim = node.dim("dimension");
    let mut whole = node.b().empty(node.result_shape(), signless(node.result_element()));
    let mut start = 0;
    for operand in 0..node.operands.len() {
        whole = write_into(node, operand, whole, &|index| {
            let mut place = Terms::from_slice(index);
            place[dim] = scaled(index[dim], 1, start);
            place
        });
        start += node.shape(operand)[dim];
    }
    single(whole)
}

/// How one tensor lies in a padded one.
pub(super) struct Padding {
    pub shape: Numbers,
    pub lows: Numbers,
    /// The distance between two neighbours.
    pub steps: Numbers,
    /// Whether anything follows the last element of each dimension.
    pub has_tail: Vec<bool>,
}

impl Padding {
    /// The index in the tensor for `index` in the padded one, and whether there is one, unless that is sure.
    pub fn locate<'b>(&self, index: &[Term<'b>]) -> (Terms<'b>, Option<Term<'b>>) {
        let mut tests = Terms::new();
        let mut from = Terms::new();
        for (dim, &position) in index.iter().enumerate() {
            let step = self.steps[dim];
            let distance = scaled(position, 1, self.lows[dim].wrapping_neg());
            if self.lows[dim] > 0 || self.has_tail[dim] {
                // A negative distance is a large one without its sign.
                tests.push(distance.compare("LE", (self.shape[dim] - 1).wrapping_mul(step), false));
            }
            if step > 1 {
                tests.push((distance % step).eq(0));
            }
            from.push(if step > 1 { distance / step } else { distance });
        }
        (from, tests.into_iter().reduce(|all, test| all & test))
    }

    /// The elements at `index` of padded tensors, which `read` gives where they have one, and else are `fill`.
    pub fn elements<'b>(
        &self,
        index: &[Term<'b>],
        fill: &[Term<'b>],
        read: &dyn Fn(&[Term<'b>]) -> Terms<'b>,
    ) -> Terms<'b> {
        if self.shape.contains(&0) {
            return fill.into();
        }
        match self.locate(index) {
            (from, None) => read(&from),
            (from, Some(is_inside)) => {
                let branch = &mut |is_inside| if is_inside { read(&from) } else { fill.into() };
                is_inside.builder.choose(is_inside, &crate::emit::types_of(fill), branch)
            }
        }
    }
}

pub(super) fn pad<'b>(node: &Node<'b>, index: &[Term<'b>]) -> Term<'b> {
    let padding = Padding {
        shape: node.shape(0).into(),
        lows: node.numbers("edge_padding_low").into(),
        steps: node.numbers("interior_padding").iter().map(|gap| gap.saturating_add(1)).collect(),
        has_tail: node.numbers("edge_padding_high").iter().map(|&high| high > 0).collect(),
    };
    padding.elements(index, &[node.at(1, &[])], &|from| single(node.at(0, from)))[0]
}
