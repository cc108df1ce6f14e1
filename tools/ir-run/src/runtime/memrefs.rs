//! The functions that take buffers of any rank: MLIR's copy, printers and comparisons.

use half::{bf16, f16};

use super::printing::{general, print};
use super::with_run;
use crate::data::{for_each_offset, row_major_strides};

/// How a buffer of unknown rank is passed.
#[repr(C)]
#[derive(Clone, Copy)]
pub(super) struct Unranked {
    rank: i64,
    /// The allocation, the start, the offset, the sizes and the strides.
    descriptor: *const i64,
}

struct View<'a> {
    start: *mut u8,
    offset: i64,
    sizes: &'a [i64],
    strides: &'a [i64],
}

impl Unranked {
    fn view<'a>(self) -> View<'a> {
        let rank = self.rank as usize;
        // SAFETY: the program passes a descriptor of that rank, which outlives the call.
        let words = unsafe { std::slice::from_raw_parts(self.descriptor, 3 + 2 * rank) };
        View { start: words[1] as *mut u8, offset: words[2], sizes: &words[3..3 + rank], strides: &words[3 + rank..] }
    }
}

impl View<'_> {
    fn address(&self, offset: i64, size: usize) -> *mut u8 {
        self.start.wrapping_offset((self.offset + offset) as isize * size as isize)
    }

    fn get<T>(&self, offset: i64) -> T {
        // SAFETY: the offset is that of an element.
        unsafe { self.address(offset, size_of::<T>()).cast::<T>().read_unaligned() }
    }

    /// How many of its last dimensions lie without gaps.
    fn dense_dims(&self) -> usize {
        let dense = row_major_strides(self.sizes);
        (0..self.sizes.len()).rev().take_while(|&dim| self.sizes[dim] == 1 || self.strides[dim] == dense[dim]).count()
    }
}

pub(super) extern "C" fn copy(size: usize, source: &Unranked, target: &Unranked) {
    let source = source.view();
    let target = target.view();
    if source.sizes != target.sizes {
        return with_run(|run| run.fail(format!("this copies the shape {:?} into {:?}", source.sizes, target.sizes)));
    }
    let outer = source.sizes.len() - source.dense_dims().min(target.dense_dims());
    let row = source.sizes[outer..].iter().product::<i64>() as usize * size;
    let sizes = &source.sizes[..outer];
    let mut position = vec![0; outer];
    for_each_offset(sizes, &source.strides[..outer], |from| {
        let to = position.iter().zip(target.strides).map(|(index, stride)| index * stride).sum();
        // SAFETY: both are rows of elements.
        unsafe { target.address(to, size).copy_from(source.address(from, size), row) };
        for (index, &extent) in position.iter_mut().zip(sizes).rev() {
            *index += 1;
            if *index < extent {
                break;
            }
            *index = 0;
        }
    });
}

/// An element as C++ prints it.
pub(super) trait Shown: Copy {
    fn text(self) -> Vec<u8>;

    /// Whether `verifyMemRef` takes both for equal.
    fn is_close(self, other: Self) -> bool;
}

macro_rules! shown_integers {
    ($($ty:ty),*) => {$(
        impl Shown for $ty {
            fn text(self) -> Vec<u8> {
                // C++ takes a byte for a character.
                if size_of::<Self>() == 1 { vec![self as u8] } else { self.to_string().into() }
            }

            fn is_close(self, other: Self) -> bool {
                self == other
            }
        }
    )*};
}
shown_integers!(i8, i16, i32, i64, u64);

macro_rules! shown_floats {
    ($($ty:ty: $tolerance:literal),*) => {$(
        impl Shown for $ty {
            fn text(self) -> Vec<u8> {
                general(self.into())
            }

            fn is_close(self, other: Self) -> bool {
                let [one, other] = [self, other].map(f64::from);
                one.is_finite() && other.is_finite() && (one - other).abs() <= $tolerance * other.abs()
            }
        }
    )*};
}
shown_floats!(f16: 0.0, bf16: 0.0, f32: 1e-6, f64: 1e-12);

impl<T: Shown> Shown for [T; 2] {
    fn text(self) -> Vec<u8> {
        [b"(", &self[0].text()[..], b",", &self[1].text(), b")"].concat()
    }

    fn is_close(self, other: Self) -> bool {
        self[0].is_close(other[0]) && self[1].is_close(other[1])
    }
}

fn print_header(prefix: &str, view: &View<'_>) {
    // A strict run is compared with another, whose addresses differ.
    let start = if with_run(|run| run.is_strict) { std::ptr::null_mut() } else { view.start };
    let View { offset, sizes, strides, .. } = view;
    print(format!(
        "{prefix} base@ = {start:p} rank = {} offset = {offset} sizes = {sizes:?} strides = {strides:?}",
        sizes.len()
    ));
}

fn print_level<T: Shown>(view: &View<'_>, dim: usize, offset: i64) {
    let rank = view.sizes.len();
    if dim == rank {
        return print(view.get::<T>(offset).text());
    }
    print("[");
    for index in 0..view.sizes[dim] {
        if index > 0 {
            print(if dim + 1 < rank { ", \n" } else { ", " });
            print(" ".repeat(dim + 1));
        }
        print_level::<T>(view, dim + 1, offset + index * view.strides[dim]);
    }
    print("]");
}

fn print_view<T: Shown>(prefix: &str, view: &View<'_>) {
    print_header(prefix, view);
    let [open, close] = if view.sizes.is_empty() { ["[", "]"] } else { ["", ""] };
    print(format!(" data = \n{open}"));
    print_level::<T>(view, 0, 0);
    print(format!("{close}\n"));
}

pub(super) extern "C" fn print_unranked<T: Shown>(buffer: &Unranked) {
    print_view::<T>("Unranked Memref", &buffer.view());
}

pub(super) extern "C" fn print_parts<T: Shown>(rank: i64, descriptor: *const i64) {
    print_unranked::<T>(&Unranked { rank, descriptor });
}

pub(super) extern "C" fn print_ranked<T: Shown, const RANK: i64>(descriptor: *const i64) {
    print_view::<T>("Memref", &Unranked { rank: RANK, descriptor }.view());
}

pub(super) extern "C" fn print_shape(buffer: &Unranked) {
    print_header("Unranked Memref", &buffer.view());
    print("\n");
}

/// How many elements differ, or -1 if the layouts do.
pub(super) extern "C" fn verify<T: Shown>(actual: &Unranked, expected: &Unranked) -> i64 {
    let actual = actual.view();
    let expected = expected.view();
    if (actual.offset, actual.sizes, actual.strides) != (expected.offset, expected.sizes, expected.strides) {
        return -1;
    }
    let mut count = 0;
    for_each_offset(actual.sizes, actual.strides, |offset| {
        count += i64::from(!actual.get::<T>(offset).is_close(expected.get(offset)))
    });
    count
}

pub(super) extern "C" fn verify_parts<T: Shown>(rank: i64, actual: *const i64, expected: *const i64) -> i64 {
    verify::<T>(&Unranked { rank, descriptor: actual }, &Unranked { rank, descriptor: expected })
}
