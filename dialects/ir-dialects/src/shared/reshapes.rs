//! Simplifying chains of `expand_shape` and `collapse_shape`, on memrefs and on tensors.
//!
//! Both ops have their source as their first operand and their groups as their first property.

use std::ops::Range;

use ir_core::{DYNAMIC, Ir, Location, Op, OpDefBuilder, OpName, OpState, Rewriter, Type, Value};

use super::casts::Casts;
use super::edits::replace;
use super::mixed::{Mixed, MixedList, StoredList, count_dynamic, index_value, with_mixed};
use super::reassociation::{Groups, collapsed_shape, groups_attr, groups_of, groups_of_sizes};
use super::shapes::{extents, shape_of};
use super::strides::has_identity_layout;
use crate::arith::build::{BinaryOp, binary};

/// The two reshaping ops of a dialect, and its cast.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reshapes {
    pub(crate) expand: OpName,
    pub(crate) collapse: OpName,
    pub(crate) casts: Casts,
}

pub(crate) fn groups(ir: &Ir, reshape: Op) -> Groups {
    reshape.property(ir, "reassociation").map(groups_of).unwrap_or_default()
}

/// The sizes that an `expand_shape` states.
pub(crate) fn output_shape(ir: &Ir, expand: Op) -> MixedList {
    StoredList { numbers: "static_output_shape", values: "output_shape" }.of(ir, expand)
}

/// The op called `name` that gives the source of `outer`, unless a layout is involved.
fn producer(ir: &Ir, outer: Op, name: OpName) -> Option<Op> {
    let inner = outer.operand(ir, 0).op(ir).filter(|&inner| inner.name(ir) == name && inner != outer)?;
    let values = [inner.operand(ir, 0), outer.operand(ir, 0), outer.result(ir, 0)];
    values.iter().all(|value| has_identity_layout(value.ty(ir))).then_some(inner)
}

impl Reshapes {
    /// Gives `expand_shape` its format, and the patterns for chains. Dynamic sizes may not make up the extent that
    /// they split, so only a static one is speculatable.
    pub(crate) fn expand_op(self, op: OpDefBuilder) -> OpDefBuilder {
        let sizes = "`output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape)";
        op.format(&format!("$src $reassociation {sizes} attr-dict `:` type($src) `into` type($result)"))
            .speculatable_if(|ir, op: Op| op.result_type(ir, 0).has_static_shape())
            .pattern("merge-expansions", move |rw, op| self.merge(rw, op))
            .pattern("expand-of-collapse", move |rw, op| self.expand_of_collapse(rw, op))
    }

    /// The same for `collapse_shape`.
    pub(crate) fn collapse_op(self, op: OpDefBuilder) -> OpDefBuilder {
        op.format("$src $reassociation attr-dict `:` type($src) `into` type($result)")
            .pattern("merge-collapses", move |rw, op| self.merge(rw, op))
            .pattern("collapse-of-expand", move |rw, op| self.collapse_of_expand(rw, op))
    }

    pub(crate) fn expanded(
        self,
        source: Value,
        groups: &Groups,
        sizes: &[Mixed],
        ty: Type,
        location: Location,
    ) -> OpState {
        let state = OpState::new(self.expand, location).operand(source).with("reassociation", groups_attr(groups));
        with_mixed(state, "static_output_shape", sizes).result(ty)
    }

    fn collapsed(self, source: Value, groups: &Groups, ty: Type, location: Location) -> OpState {
        OpState::new(self.collapse, location).operand(source).with("reassociation", groups_attr(groups)).result(ty)
    }

    /// Replaces `outer` by one reshape of `source`, unless that would not verify.
    fn replace(self, rw: &mut Rewriter<'_>, outer: Op, source: Value, groups: &Groups) -> Option<()> {
        let ty = outer.result_type(rw, 0);
        let location = outer.location(rw);
        let from = shape_of(rw, source);
        let to = extents(ty);
        let state = if from.len() > to.len() || outer.name(rw) == self.collapse && from.len() == to.len() {
            relates(from, groups, to).then(|| self.collapsed(source, groups, ty, location))?
        } else {
            if !relates(to, groups, from) {
                return None;
            }
            let sizes = if outer.name(rw) == self.expand { output_shape(rw, outer) } else { merged_sizes(rw, outer)? };
            self.expanded(source, groups, &sizes, ty, location)
        };
        replace(rw, outer, state)
    }

    /// `reshape %x` to the type of `%x`, and `expand(collapse %x)` or `collapse(expand %x)` to that type, become
    /// `%x`.
    /// Equal types must mean equal extents: the number of elements has to determine each `?`, in the whole or in
    /// each group.
    pub(crate) fn unchanged(self, ir: &Ir, op: Op) -> Option<Value> {
        let source = op.operand(ir, 0);
        let ty = op.result_type(ir, 0);
        if source.ty(ir) == ty {
            return Some(source);
        }
        let inverse = if op.name(ir) == self.expand { self.collapse } else { self.expand };
        let inner = source.op(ir).filter(|inner| inner.name(ir) == inverse && inner.operand(ir, 0).ty(ir) == ty)?;

        let restores = is_determined(extents(ty))
            || op.property(ir, "reassociation") == inner.property(ir, "reassociation")
                && (inverse == self.expand
                    || groups(ir, op).into_iter().all(|group| is_determined(&extents(ty)[group])));
        restores.then(|| inner.operand(ir, 0))
    }

    /// `expand(expand %x)` becomes one `expand %x`, and likewise for `collapse`. Each keeps the row-major order, so
    /// only a layout could tell the difference.
    fn merge(self, rw: &mut Rewriter<'_>, outer: Op) -> Option<()> {
        let inner = producer(rw, outer, outer.name(rw))?;
        let (coarse, fine) = if outer.name(rw) == self.expand { (inner, outer) } else { (outer, inner) };
        let fine = groups(rw, fine);
        let merged = groups(rw, coarse).into_iter().map(|group| fine[group.start].start..fine[group.end - 1].end);
        self.replace(rw, outer, inner.operand(rw, 0), &merged.collect())
    }

    /// `collapse(expand %x)` becomes one reshape or a cast of `%x`, if the groups of one lie within those of the
    /// other. The groups alone then tell the extents.
    fn collapse_of_expand(self, rw: &mut Rewriter<'_>, collapse: Op) -> Option<()> {
        let expand = producer(rw, collapse, self.expand)?;
        let mut coarse = groups(rw, collapse);
        let mut fine = groups(rw, expand);
        if coarse.len() == fine.len() {
            // Only the spelling of the layout, or the encoding, can differ.
            let source = expand.operand(rw, 0);
            let is_undone = coarse == fine && source.ty(rw) != collapse.result_type(rw, 0);
            return is_undone.then(|| self.casts.replace(rw, collapse, source))?;
        } else if coarse.len() > fine.len() {
            std::mem::swap(&mut coarse, &mut fine);
        }
        let mut rest = fine.iter();
        let sizes = coarse.iter().map(|group| Some(rest.position(|part| part.end == group.end)? + 1));
        self.replace(rw, collapse, expand.operand(rw, 0), &groups_of_sizes(sizes.collect::<Option<Vec<_>>>()?))
    }

    /// `expand(collapse %x)` becomes one reshape of `%x`, if the extents show how. In each group, the product must
    /// determine the `?` of one side.
    fn expand_of_collapse(self, rw: &mut Rewriter<'_>, expand: Op) -> Option<()> {
        let collapse = producer(rw, expand, self.collapse)?;
        let source = collapse.operand(rw, 0);
        let mut sides =
            [(shape_of(rw, source), groups(rw, collapse)), (extents(expand.result_type(rw, 0)), groups(rw, expand))];
        sides.sort_by_key(|side| side.0.len());
        let [(narrow, narrow_groups), (wide, wide_groups)] = sides;
        if narrow.len() == wide.len() {
            return None;
        }
        let mut sizes = if wide_groups.is_empty() { group_sizes(wide, narrow)? } else { Vec::new() };
        for (wide_group, narrow_group) in wide_groups.into_iter().zip(narrow_groups) {
            let wide = &wide[wide_group];
            let narrow = &narrow[narrow_group];
            if !is_determined(wide) && !is_determined(narrow) {
                return None;
            }
            sizes.extend(if wide == narrow { vec![1; wide.len()] } else { group_sizes(wide, narrow)? });
        }
        self.replace(rw, expand, source, &groups_of_sizes(sizes))
    }
}

/// Whether the product of these extents tells each of them. Two `?` may be split in another way, and beside a 0
/// one may be anything.
fn is_determined(extents: &[i64]) -> bool {
    count_dynamic(extents) + usize::from(extents.contains(&0)) < 2
}

fn relates(wide: &[i64], groups: &[Range<usize>], narrow: &[i64]) -> bool {
    groups.last().is_none_or(|last| last.end == wide.len()) && *collapsed_shape(wide, groups) == *narrow
}

/// The sizes of the result of `collapse`, from those that the expansion before it states.
fn merged_sizes(rw: &mut Rewriter<'_>, collapse: Op) -> Option<MixedList> {
    let sizes = output_shape(rw, collapse.operand(rw, 0).op(rw)?);
    let location = collapse.location(rw);
    let groups = groups(rw, collapse);
    let constant_factor = |group: &Range<usize>| {
        sizes[group.clone()]
            .iter()
            .filter_map(|size| size.constant(rw))
            .try_fold(1, i64::checked_mul)
            .filter(|&n| n >= 0)
    };
    let factors: Vec<i64> = groups.iter().map(constant_factor).collect::<Option<_>>()?;
    let product = |(group, factor): (Range<usize>, i64)| {
        let unknown: MixedList = sizes[group].iter().copied().filter(|size| size.constant(rw).is_none()).collect();
        let all = unknown.into_iter().chain((factor != 1).then_some(Mixed::Static(factor)));
        let multiply = |left, right| {
            let [left, right] = [left, right].map(|entry| index_value(rw, entry, location));
            Mixed::Dynamic(rw.value(binary(BinaryOp::MulI, left, right, location)))
        };
        all.reduce(multiply).unwrap_or(Mixed::Static(1))
    };
    Some(groups.into_iter().zip(factors).map(product).collect())
}

/// How many extents of `wide` merge into each of `narrow`, if only those of 1 leave room for doubt.
fn group_sizes(wide: &[i64], narrow: &[i64]) -> Option<Vec<usize>> {
    if narrow.is_empty() || wide.len() <= narrow.len() {
        return (narrow.is_empty() && wide.iter().all(|&extent| extent == 1 || extent == DYNAMIC)).then(Vec::new);
    }
    let reversed = |shape: &[i64]| shape.iter().rev().copied().collect::<Vec<_>>();
    let forward = earliest_groups(wide, narrow)?;
    let backward = earliest_groups(&reversed(wide), &reversed(narrow))?;
    let agree = groups_of_sizes(forward.iter().copied())
        .iter()
        .zip(groups_of_sizes(backward.into_iter().rev()))
        .all(|(one, other)| wide[one.end.min(other.end)..one.end.max(other.end)].iter().all(|&extent| extent == 1));
    agree.then_some(forward)
}

/// The sizes of groups that each end as early as they can. A dynamic extent takes what lies between
/// it and the match of the next.
fn earliest_groups(wide: &[i64], narrow: &[i64]) -> Option<Vec<usize>> {
    let mut sizes = Vec::new();
    let mut cursor = 0;
    for (index, &extent) in narrow.iter().enumerate() {
        let rest = &wide[cursor..];
        let found = match extent {
            DYNAMIC => 0..rest.iter().position(|&extent| extent == DYNAMIC)? + 1,
            _ => first_run_with_product(rest, extent)?,
        };
        if found.start > 0 {
            *sizes.last_mut().filter(|_| narrow[index - 1] == DYNAMIC)? += found.start;
        }
        sizes.push(found.len());
        cursor += found.end;
    }
    let takes_rest = narrow.last() == Some(&DYNAMIC) || wide[cursor..].iter().all(|&extent| extent == 1);
    *sizes.last_mut().filter(|_| takes_rest)? += wide.len() - cursor;
    Some(sizes)
}

fn first_run_with_product(extents: &[i64], wanted: i64) -> Option<Range<usize>> {
    let mut start = 0;
    let mut product = 1i64;
    for (index, &extent) in extents.iter().enumerate() {
        if extent == DYNAMIC {
            (start, product) = (index + 1, 1);
            continue;
        }
        product = product.checked_mul(extent)?;
        while product > wanted && start < index {
            product /= extents[start];
            start += 1;
        }
        if product == wanted {
            return Some(start..index + 1);
        }
    }
    None
}
