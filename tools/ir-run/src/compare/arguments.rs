//! Arguments to try, and simpler ones.

use ir_opt::ir::{ApFloat, ApInt, DYNAMIC, Type};

use crate::Array;
use crate::data::{parts_of, width_of};

/// The most elements that an argument may have.
const MOST_ELEMENTS: i64 = 1 << 20;

/// SplitMix64.
pub(super) struct Random(pub u64);

impl Random {
    fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, limit: u64) -> u64 {
        self.word() % limit
    }

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u64) as usize].clone()
    }
}

/// What kind of numbers a trial has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Flavour {
    /// From 0 up to this. Most programs take these for indices and sizes without a fault.
    Below(u64),
    Small,
    Edges,
    Any,
}

fn whole(ty: Type, number: i64) -> ApInt {
    match ty.float_format() {
        Some(format) => ApFloat::from_f64(format, number as f64).to_int_bits(),
        None => ApInt::from_i64(width_of(ty).unwrap_or(1), number),
    }
}

fn number(random: &mut Random, ty: Type, flavour: Flavour) -> ApInt {
    let width = width_of(ty).unwrap_or(1);
    match (flavour, ty.float_format()) {
        (Flavour::Below(limit), None) => whole(ty, random.below(limit) as i64),
        (Flavour::Small, None) => whole(ty, random.below(21) as i64 - 10),
        (Flavour::Below(_) | Flavour::Small, Some(format)) => {
            ApFloat::from_f64(format, (random.below(65) as f64 - 32.) / 4.).to_int_bits()
        }
        (Flavour::Edges, None) => {
            let near = whole(ty, random.below(3) as i64 - 1);
            let power = ApInt::one(width).shl(random.below(width.into()) as u32);
            &random.pick(&[ApInt::zero(width), ApInt::signed_min(width), whole(ty, width.into()), power]) + &near
        }
        (Flavour::Edges, Some(format)) => {
            let special = [0., 1., 0.5, f64::INFINITY, f64::NAN].map(|number| ApFloat::from_f64(format, number));
            let magnitude = random
                .pick(&[&special[..], &[ApFloat::largest(format, false), ApFloat::from_bits(format, 1)]].concat());
            if random.below(2) == 0 && format.has_sign() { -magnitude } else { magnitude }.to_int_bits()
        }
        (Flavour::Any, _) => {
            let bytes: Vec<u8> = (0..width.div_ceil(8)).map(|_| random.word() as u8).collect();
            ApInt::from_le_bytes(width, &bytes)
        }
    }
}

/// The arguments of trial number `trial`. `None` if they would be too large.
pub(super) fn for_trial(types: &[Type], trial: u64) -> Option<Vec<Array>> {
    let mut random = Random(trial);
    // Programs mostly need their extents to agree, so most trials have only one, which the program may also state.
    let stated: Vec<i64> = types
        .iter()
        .filter_map(|ty| ty.shape())
        .flatten()
        .copied()
        .filter(|extent| (0..=64).contains(extent))
        .collect();
    let usual = random.pick(&[&[0, 1, 2, 3, 4, 5, 8, 16][..], &stated].concat());
    let most_dynamic =
        types.iter().filter_map(|ty| ty.shape()).map(|shape| shape.iter().filter(|&&extent| extent == DYNAMIC).count());
    let usual = if most_dynamic.max() > Some(2) { usual.min(4) } else { usual };
    let has_one_extent = random.below(4) != 0;
    let flavours =
        [Flavour::Below(2), Flavour::Below(usual.max(1) as u64 + 1), Flavour::Small, Flavour::Edges, Flavour::Any];
    let for_indices = random.pick(&flavours[..if trial % 4 == 3 { 5 } else { 2 }]);
    let mut arrays = Vec::new();
    for &ty in types {
        let extent = |&extent: &i64| match extent {
            DYNAMIC if has_one_extent => usual,
            DYNAMIC => random.pick(&[usual, 1, 2, 3, 4, 7]),
            stated => stated,
        };
        let shape: Vec<i64> = ty.shape().unwrap_or_default().iter().map(extent).collect();
        let count = shape
            .iter()
            .try_fold(1i64, |product, &extent| product.checked_mul(extent))
            .filter(|&count| count <= MOST_ELEMENTS)?;
        let element = ty.element_or_self();
        let (part, parts) = parts_of(element);
        let flavour =
            if element.is_index() { for_indices } else { random.pick(&flavours[..if trial % 2 == 1 { 5 } else { 3 }]) };
        arrays.push(Array::from_numbers(
            element,
            &shape,
            (0..count as usize * parts).map(|_| number(&mut random, part, flavour)),
        ));
    }
    Some(arrays)
}

/// Arguments like `arrays` that are each a step simpler: with shorter extents, or with numbers nearer to 0.
pub(super) fn simpler(types: &[Type], arrays: &[Array]) -> Vec<Vec<Array>> {
    /// Beyond so many numbers, an array is only simplified as a whole.
    const MOST_SINGLY: usize = 16;
    let mut all = Vec::new();
    let dynamic = |index: usize, dim: usize| types[index].shape().is_some_and(|shape| shape[dim] == DYNAMIC);
    let mut extents: Vec<i64> =
        arrays.iter().flat_map(|array| array.shape.clone()).filter(|&extent| extent > 0).collect();
    extents.sort_unstable();
    extents.dedup();
    for extent in extents {
        let shorten = |(index, array): (usize, &Array)| {
            let shape: Vec<i64> = array
                .shape
                .iter()
                .enumerate()
                .map(|(dim, &own)| own - i64::from(own == extent && dynamic(index, dim)))
                .collect();
            let count = shape.iter().product::<i64>() as usize * parts_of(array.element).1;
            Array::from_numbers(array.element, &shape, array.numbers().take(count))
        };
        all.push(arrays.iter().enumerate().map(shorten).collect());
    }
    for (index, array) in arrays.iter().enumerate() {
        let part = parts_of(array.element).0;
        let numbers: Vec<ApInt> = array.numbers().collect();
        let mut add = |numbers: Vec<ApInt>| {
            let mut changed = arrays.to_vec();
            changed[index] = Array::from_numbers(array.element, &array.shape, numbers);
            all.push(changed);
        };
        add(vec![whole(part, 0); numbers.len()]);
        for (position, own) in numbers.iter().enumerate().take(MOST_SINGLY).filter(|(_, own)| !own.is_zero()) {
            let step = whole(part, if own.is_negative() { -1 } else { 1 });
            let nearer = if part.is_float() {
                vec![step]
            } else {
                vec![step.clone(), own.ashr(u32::from(own.width() > 1)), own - &step]
            };
            for number in [vec![whole(part, 0)], nearer].concat() {
                add([&numbers[..position], &[number], &numbers[position + 1..]].concat());
            }
        }
    }
    all.retain(|changed| changed != arrays);
    all
}
