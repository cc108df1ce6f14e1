//! The offsets, sizes and strides that pick a part of a memref or tensor.

use super::mixed::StoredList;
use super::queries::measured;
use ir_core::{DYNAMIC, Diagnostic, Ir, Op, OpState, Type, Value, Verdict, bail, ensure};

use super::lists::Ints;
use super::mixed::{Mixed, MixedList, fold_mixed, static_half, verify_mixed, with_mixed};
use super::permutations::Mask;
use super::shapes::{extents, rank_reduction, shape_of};
use super::verify::{spell, verify_same_element};

/// The three lists in a format.
pub(crate) const SLICE_LISTS: &str = "`` custom<DynamicIndexList>($offsets, $static_offsets) \
    custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)";

/// The offsets, sizes and strides that pick a part of a memref or tensor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    /// Where it starts in each dimension.
    pub offsets: MixedList,
    /// How many elements it takes.
    pub sizes: MixedList,
    /// How far apart they are.
    pub strides: MixedList,
}

const LISTS: [StoredList; 3] = [
    StoredList { numbers: "static_offsets", values: "offsets" },
    StoredList { numbers: "static_sizes", values: "sizes" },
    StoredList { numbers: "static_strides", values: "strides" },
];

impl Slice {
    /// The lists of a `subview`, a `reinterpret_cast`, or an op of `tensor` that extracts or inserts a slice.
    pub fn of(ir: &Ir, op: Op) -> Slice {
        let [offsets, sizes, strides] = LISTS.map(|list| list.of(ir, op));
        Slice { offsets, sizes, strides }
    }

    /// The slice with these offsets and sizes, and strides of 1.
    pub fn dense(offsets: MixedList, sizes: MixedList) -> Slice {
        Slice { strides: MixedList::from_elem(Mixed::Static(1), sizes.len()), offsets, sizes }
    }

    /// Adds the lists to a new op that has its other operands.
    pub fn add_to(&self, state: OpState) -> OpState {
        let state = with_mixed(state, "static_offsets", &self.offsets);
        with_mixed(with_mixed(state, "static_sizes", &self.sizes), "static_strides", &self.strides)
    }

    /// The sizes as extents.
    pub fn shape(&self) -> Ints {
        static_half(&self.sizes)
    }

    /// Turns the constants of one list into numbers, apart from offsets and sizes that no op could
    /// have. Tells whether there were any.
    pub(crate) fn fold_constants(&mut self, ir: &Ir) -> bool {
        fold_mixed(ir, &mut self.offsets, |offset| offset >= 0)
            || fold_mixed(ir, &mut self.sizes, |size| size >= 0)
            || fold_mixed(ir, &mut self.strides, |_| true)
    }

    pub(crate) fn has_zero_offsets(&self, ir: &Ir) -> bool {
        self.offsets.iter().all(|offset| offset.constant(ir) == Some(0))
    }

    /// Whether each stride is the constant 1.
    pub fn has_unit_strides(&self, ir: &Ir) -> bool {
        self.strides.iter().all(|stride| stride.constant(ir) == Some(1))
    }

    /// Whether it is known to take everything of a value with this shape.
    pub(crate) fn covers(&self, ir: &Ir, shape: &[i64]) -> bool {
        let is_whole = |(size, &extent): (&Mixed, &i64)| extent != DYNAMIC && size.constant(ir) == Some(extent);
        self.has_zero_offsets(ir) && self.has_unit_strides(ir) && self.sizes.iter().zip(shape).all(is_whole)
    }

    /// Whether it lies within `whole`, whatever its values are.
    pub(crate) fn is_within(&self, ir: &Ir, whole: Value) -> bool {
        shape_of(ir, whole).iter().enumerate().all(|(dim, &extent)| {
            let is_whole_extent = || self.sizes[dim].value().and_then(|size| measured(ir, size)) == Some((whole, dim));
            match [&self.offsets, &self.sizes, &self.strides].map(|list| list[dim].constant(ir)) {
                [Some(0), None, Some(1)] => is_whole_extent(),
                [Some(first), Some(size @ 1..), Some(stride)] => {
                    let last = (size - 1).saturating_mul(stride).saturating_add(first);
                    (0..extent).contains(&first) && (0..extent).contains(&last)
                }
                _ => false,
            }
        })
    }

    /// The first dimension in which its numbers reach beyond `shape`.
    pub(crate) fn first_out_of_bounds(&self, shape: &[i64]) -> Option<usize> {
        let lists = self.offsets.iter().zip(&self.sizes).zip(&self.strides);
        lists.zip(shape).position(|(((&offset, &size), &stride), &extent)| {
            let Mixed::Static(offset) = offset else { return false };
            let last = match (size, stride) {
                (Mixed::Static(size), Mixed::Static(stride)) => (i128::from(size) - 1) * i128::from(stride),
                _ => 0,
            };
            extent != DYNAMIC && i128::from(offset) + last.max(0) >= i128::from(extent)
        })
    }

    /// Which dimensions a part with this shape leaves out. The last sizes of 1 go first.
    pub fn dropped_dims(&self, part: &[i64]) -> Mask {
        let mut rest = part.iter().rev().peekable();
        let is_dropped = |size: &Mixed| rest.next_if(|&&extent| *size != Mixed::Static(1) || extent == 1).is_none();
        let mut mask: Mask = self.sizes.iter().rev().map(is_dropped).collect();
        mask.reverse();
        mask
    }
}

/// Checks the lengths and signs of the lists, and gives them.
pub(crate) fn verify_lists(ir: &Ir, op: Op, offsets: usize, rank: usize) -> Result<Slice, Diagnostic> {
    for (list, (noun, length)) in LISTS.iter().zip([("offset", offsets), ("size", rank), ("stride", rank)]) {
        let (numbers, values) = list.halves(ir, op);
        verify_mixed(noun, length, numbers, values)?;
        if let Some(number) = numbers.iter().find(|&&number| number < 0 && number != DYNAMIC && noun != "stride") {
            bail!("has the negative {noun} {number}");
        }
    }
    Ok(Slice::of(ir, op))
}

/// Checks that `op` picks something of type `part` from within `whole`, leaving layouts aside.
pub(crate) fn verify_slice(ir: &Ir, op: Op, whole: Type, part: Type) -> Verdict {
    let shape = extents(whole);
    let slice = verify_lists(ir, op, shape.len(), shape.len())?;
    let sizes = slice.shape();
    ensure!(
        rank_reduction(&sizes, extents(part)).is_some(),
        "has the sizes {}, which are not the shape of `{part}`, even without some that are 1",
        spell(&sizes)
    );
    verify_same_element(whole, part)?;
    match slice.first_out_of_bounds(shape) {
        Some(dim) => bail!("reaches beyond dimension {dim} of `{whole}`"),
        None => Ok(()),
    }
}
