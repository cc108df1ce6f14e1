//! The values that go into a program and come out of it.

mod npy;

use std::fmt;

use ir_opt::Diagnostic;
use ir_opt::ir::{ApFloat, ApInt, Attr, Signedness, Type, TypeKind};

/// A Rust type that an [`Array`] can hold.
pub trait Element: Copy + private::Bytes {}

mod private {
    pub trait Bytes {
        fn ty() -> super::Type;
        fn write(self, bytes: &mut Vec<u8>);
        fn read(bytes: &[u8]) -> Self;
    }
}

fn unsigned(width: u32) -> Type {
    Type::new(TypeKind::Integer { width, signedness: Signedness::Unsigned })
}

macro_rules! elements {
    ($($rust:ty = $ty:expr,)*) => {$(
        impl Element for $rust {}

        impl private::Bytes for $rust {
            fn ty() -> Type {
                $ty
            }

            fn write(self, bytes: &mut Vec<u8>) {
                bytes.extend(self.to_le_bytes());
            }

            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(bytes.try_into().expect("the caller cuts the bytes to size"))
            }
        }
    )*};
}

elements! {
    i8 = Type::I8, i16 = Type::integer(16), i32 = Type::I32, i64 = Type::I64,
    u8 = unsigned(8), u16 = unsigned(16), u32 = unsigned(32), u64 = unsigned(64),
    f32 = Type::F32, f64 = Type::F64,
}

impl Element for bool {}

impl private::Bytes for bool {
    fn ty() -> Type {
        Type::I1
    }

    fn write(self, bytes: &mut Vec<u8>) {
        bytes.push(self.into());
    }

    fn read(bytes: &[u8]) -> Self {
        bytes[0] & 1 != 0
    }
}

/// The type of each number in an element, and how many there are: two in a complex one.
pub(crate) fn parts_of(element: Type) -> (Type, usize) {
    element.complex_part().map_or((element, 1), |part| (part, 2))
}

/// The bits of a number of type `ty`.
pub(crate) fn width_of(ty: Type) -> Option<u32> {
    if ty.is_index() { Some(64) } else { ty.width().filter(|&width| width > 0 && (ty.is_integer() || ty.is_float())) }
}

/// The bytes that a number of so many bits takes in memory.
pub(crate) fn number_size(width: u32) -> usize {
    let bytes = width.div_ceil(8) as usize;
    if bytes <= 16 { bytes.next_power_of_two() } else { bytes.next_multiple_of(16) }
}

pub(crate) fn element_size(element: Type) -> Option<usize> {
    let (part, count) = parts_of(element);
    Some(number_size(width_of(part)?) * count)
}

/// Whether the same bits mean an element of both types. An integer's sign is only a way to look at it.
pub(crate) fn are_alike(one: Type, other: Type) -> bool {
    one == other || one.is_integer_or_index() && other.is_integer_or_index() && width_of(one) == width_of(other)
}

/// An argument or a result: elements in row-major order, with a shape. A number has the shape `[]`. It displays as an MLIR
/// literal.
///
/// ```
/// let matrix = ir_run::Array::new(&[2, 2], &[1i32, 2, 3, 4]);
/// assert_eq!(matrix.to_string(), "dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>");
/// assert_eq!(ir_run::Array::scalar(0.5f64).to_vec(), Some(vec![0.5f64]));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    pub(crate) element: Type,
    pub(crate) shape: Vec<i64>,
    /// As a buffer of the program holds them.
    pub(crate) bytes: Vec<u8>,
}

impl Array {
    /// # Panics
    /// If `shape` does not have as many elements as are given.
    pub fn new<T: Element>(shape: &[usize], elements: &[T]) -> Self {
        assert_eq!(shape.iter().product::<usize>(), elements.len(), "an array needs one element for each position");
        let mut bytes = Vec::with_capacity(size_of_val(elements));
        for element in elements {
            element.write(&mut bytes);
        }
        Self { element: T::ty(), shape: shape.iter().map(|&extent| extent as i64).collect(), bytes }
    }

    /// One number.
    pub fn scalar<T: Element>(number: T) -> Self {
        Self::new(&[], &[number])
    }

    /// Reads a literal such as `3`, `-0.5` or `dense<[1, 2]> : tensor<2xi32>`, for an argument of type `ty`.
    ///
    /// # Errors
    /// If it is none, or does not fit the type.
    pub fn parse(text: &str, ty: Type) -> Result<Self, Diagnostic> {
        let element = ty.element_or_self();
        let float = element.float_format().zip(text.parse::<f64>().ok());
        let read = |text: &str| ir_opt::parser::parse_attr(&ir_opt::Context::new(), text).ok();
        let attr = match (float, text) {
            (Some((format, number)), _) if !number.is_finite() => Some(Attr::float(ApFloat::from_f64(format, number))),
            (Some((format, number)), _) => {
                let digits = text.trim_start_matches(['+', '-']);
                Some(Attr::float(ApFloat::parse_decimal(format, digits, number.is_sign_negative())))
            }
            (None, "true" | "false") => read(text),
            _ if text.contains(':') => read(text),
            _ if element.complex_part().is_some() => read(&format!("dense<{text}> : tensor<{element}>")),
            _ => read(&format!("{text} : {element}")),
        };
        attr.and_then(Self::from_attr).ok_or_else(|| Diagnostic::error(format!("`{text}` is no value of type `{ty}`")))
    }

    fn from_attr(attr: Attr) -> Option<Self> {
        let ty = attr.ty()?;
        let element = ty.element_or_self();
        element_size(element)?;
        let numbers: Vec<ApInt> = match attr.as_dense() {
            Some(dense) => {
                let stored: Vec<ApInt> = dense.numbers().collect();
                let count = usize::try_from(dense.len()).ok().filter(|&count| count <= 1 << 28)?;
                stored.iter().cycle().take(count * parts_of(element).1).cloned().collect()
            }
            None => vec![attr.as_int().cloned().or_else(|| Some(attr.as_float()?.to_int_bits()))?],
        };
        Some(Self::from_numbers(element, ty.shape().unwrap_or_default(), numbers))
    }

    pub(crate) fn from_numbers(element: Type, shape: &[i64], numbers: impl IntoIterator<Item = ApInt>) -> Self {
        let mut bytes = Vec::new();
        for number in numbers {
            let end = bytes.len() + number_size(number.width());
            ir_opt::ir::Dense::push_number(&mut bytes, &number);
            bytes.resize(end, 0);
        }
        Self { element, shape: shape.into(), bytes }
    }

    /// The bits of each number. A complex element has two.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = ApInt> {
        let width = width_of(parts_of(self.element).0).expect("an array holds numbers");
        self.bytes
            .chunks(number_size(width))
            .map(move |bytes| ApInt::from_le_bytes(width, &bytes[..width.div_ceil(8) as usize]))
    }

    /// The type of its elements.
    pub fn element_type(&self) -> Type {
        self.element
    }

    /// Its extents.
    pub fn shape(&self) -> &[i64] {
        &self.shape
    }

    /// Its elements, if they are of type `T`. Integers need only have its width.
    pub fn to_vec<T: Element>(&self) -> Option<Vec<T>> {
        are_alike(T::ty(), self.element).then(|| self.bytes.chunks(size_of::<T>()).map(T::read).collect())
    }

    /// The type that it has as a tensor, or as a number.
    pub(crate) fn ty(&self) -> Type {
        if self.shape.is_empty() { self.element } else { Type::tensor(&self.shape, self.element) }
    }

    /// The element at a position in row-major order.
    pub(crate) fn at(&self, index: usize) -> Array {
        let size = element_size(self.element).expect("an array holds numbers");
        Self { element: self.element, shape: Vec::new(), bytes: self.bytes[index * size..][..size].into() }
    }

    /// The literal of an array with one element, without its type.
    fn bare(&self) -> String {
        let text = self.as_attr().to_string();
        let inner = text.strip_prefix("dense<").and_then(|rest| rest.rsplit_once("> : "));
        inner.map_or(&text[..], |(inner, _)| inner).into()
    }

    fn as_attr(&self) -> Attr {
        Attr::dense_from_numbers(Type::tensor(&self.shape, self.element), self.numbers())
            .expect("it has all its numbers")
    }
}

impl fmt::Display for Array {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// Up to so many elements, an attribute is printed in decimal.
        const MOST_IN_DECIMAL: i64 = 100;
        let count: i64 = self.shape.iter().product();
        if self.shape.is_empty() && self.element == Type::I1 {
            return out.write_str(&self.bare());
        } else if self.shape.is_empty() && self.element.complex_part().is_none() {
            return write!(out, "{} : {}", self.bare(), self.element);
        } else if count <= MOST_IN_DECIMAL {
            return write!(out, "{}", self.as_attr());
        }
        // How many elements each level of brackets holds.
        let spans: Vec<i64> = (0..self.shape.len()).map(|dim| self.shape[dim..].iter().product()).collect();
        let brackets = |index: i64| spans.iter().filter(|&&span| index % span == 0).count();
        out.write_str("dense<")?;
        for index in 0..count {
            let separator = if index > 0 { ", " } else { "" };
            let element = self.at(index as usize).bare();
            write!(out, "{separator}{}{element}{}", "[".repeat(brackets(index)), "]".repeat(brackets(index + 1)))?;
        }
        write!(out, "> : {}", self.ty())
    }
}

/// Calls `visit` with the offset of each element, in row-major order.
pub(crate) fn for_each_offset(sizes: &[i64], strides: &[i64], mut visit: impl FnMut(i64)) {
    if sizes.iter().any(|&size| size <= 0) {
        return;
    }
    let mut position = vec![0; sizes.len()];
    let mut offset = 0;
    loop {
        visit(offset);
        let Some(dim) = (0..sizes.len()).rev().find(|&dim| position[dim] + 1 < sizes[dim]) else { return };
        for inner in dim + 1..sizes.len() {
            offset -= std::mem::take(&mut position[inner]) * strides[inner];
        }
        position[dim] += 1;
        offset += strides[dim];
    }
}

pub(crate) fn row_major_strides(shape: &[i64]) -> Vec<i64> {
    (0..shape.len())
        .map(|dim| shape[dim + 1..].iter().fold(1, |product: i64, &extent| product.saturating_mul(extent)))
        .collect()
}
