//! Packed numbers: `dense<...>` and `array<...>`.

use std::borrow::Cow;
use std::ops::Deref;
use std::sync::Arc;

use crate::intern::keep;
use crate::{ApFloat, ApInt, Attr, AttrKind, Payload, Shared, Signedness, Type};

/// The integer, float or complex elements of a statically shaped type, in row-major order.
///
/// Each number takes whole little-endian bytes, `i1` too. Elements that are all equal are stored
/// once, so a splat costs the same at any size.
///
/// ```
/// use ir_core::{Attr, Type};
///
/// let sevens = Attr::dense(Type::tensor(&[2], Type::I32), &[Attr::int(Type::I32, 7); 2]).unwrap();
/// let dense = sevens.as_dense().unwrap();
/// assert!(dense.is_splat());
/// assert_eq!(dense.element(1).as_i64(), Some(7));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dense<'a> {
    ty: Type,
    bytes: Payload<'a>,
}

/// The type of one number in an element: the element type, or a complex type's part.
fn number_type(element: Type) -> Type {
    element.complex_part().unwrap_or(element)
}

fn number_size(number: Type) -> Option<usize> {
    Some(number.storage_width()?.div_ceil(8).max(1) as usize)
}

/// The bits of each number in the stored form of some elements.
fn numbers_in(bytes: impl Deref<Target = [u8]>, element: Type) -> impl ExactSizeIterator<Item = ApInt> {
    let number = number_type(element);
    let width = number.storage_width().unwrap_or(0);
    let size = number_size(number).unwrap_or(1);
    (0..bytes.len() / size).map(move |index| ApInt::from_le_bytes(width, &bytes[index * size..][..size]))
}

fn number_attr(ty: Type, bits: ApInt) -> Attr {
    match ty.float_format() {
        Some(format) => Attr::float(ApFloat::from_int_bits(format, &bits)),
        None => Attr::integer(ty, bits),
    }
}

impl<'a> Dense<'a> {
    /// The bytes that one element of type `element` takes, if dense data can hold it.
    pub fn element_size(element: Type) -> Option<usize> {
        Some(number_size(number_type(element))? * if element.complex_part().is_some() { 2 } else { 1 })
    }

    /// Appends one number in the stored form.
    pub fn push_number(bytes: &mut Vec<u8>, bits: &ApInt) {
        if bits.width() == 0 { bytes.push(0) } else { bits.write_le_bytes(bytes) }
    }

    /// The shaped type.
    pub fn ty(self) -> Type {
        self.ty
    }

    /// The stored bytes: every element, or the one element of a splat.
    #[inline]
    pub fn bytes(self) -> Shared<'a> {
        self.bytes.read()
    }

    pub(super) fn payload(self) -> Payload<'a> {
        self.bytes
    }

    /// The number of elements that the type has.
    pub fn len(self) -> u64 {
        self.ty.element_count().map_or(u64::MAX, i64::unsigned_abs)
    }

    /// Whether the type has no elements.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The number of elements that are stored: 1 for a splat.
    pub fn stored_len(self) -> usize {
        self.bytes.len() / Dense::element_size(self.ty.element_or_self()).unwrap_or(1)
    }

    /// Whether one value stands for all elements.
    pub fn is_splat(self) -> bool {
        self.stored_len() == 1
    }

    /// The bits of each stored number. A complex element is two numbers.
    pub fn numbers(self) -> impl ExactSizeIterator<Item = ApInt> + 'a {
        numbers_in(self.bytes(), self.ty.element_or_self())
    }

    /// The element at a row-major position. A complex one is an array of its two parts.
    pub fn element(self, index: usize) -> Attr {
        let element = self.ty.element_or_self();
        let size = Dense::element_size(element).unwrap_or(1);
        let start = if self.is_splat() { 0 } else { index * size };
        let bytes = self.bytes();
        let mut numbers =
            numbers_in(&bytes[start..start + size], element).map(|bits| number_attr(number_type(element), bits));
        match (numbers.next(), numbers.next()) {
            (Some(real), Some(imaginary)) => Attr::array(&[real, imaginary]),
            (number, _) => number.expect("an element holds at least one number"),
        }
    }

    pub(super) fn keep(self) -> Dense<'static> {
        Dense { ty: self.ty, bytes: self.bytes.keep() }
    }
}

/// The one form that equal elements are stored in. `None` if the length does not fit `ty`.
fn stored_form(ty: Type, bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
    let element = ty.element().filter(|_| ty.has_static_shape())?;
    let size = Dense::element_size(element)?;
    let whole = ty.element_count().and_then(|count| usize::try_from(count).ok()?.checked_mul(size));
    if bytes.len() != size && Some(bytes.len()) != whole {
        return None;
    }
    // Bits above the width carry nothing, and must not make equal values differ.
    let width = number_type(element).storage_width()?;
    let mut stored = Cow::Borrowed(bytes);
    if width % 8 != 0 || width == 0 {
        let mut masked = Vec::with_capacity(bytes.len());
        for bits in numbers_in(bytes, element) {
            Dense::push_number(&mut masked, &bits);
        }
        stored = masked.into();
    }
    let is_splat = stored.len() > size && stored[size..] == stored[..stored.len() - size];
    Some(if is_splat { stored[..size].to_vec().into() } else { stored })
}

impl Attr {
    /// Dense elements from their stored form (see [`Dense`]): all of them, or one for a splat.
    /// `None` if `ty` is not statically shaped, or the length does not fit it.
    pub fn dense_from_bytes(ty: Type, bytes: &[u8]) -> Option<Attr> {
        let stored = stored_form(ty, bytes)?;
        Some(Attr::new(AttrKind::Dense(Dense { ty, bytes: Payload::new(&stored) })))
    }

    /// The same, without a copy of the bytes if they are in the stored form already.
    pub(crate) fn dense_from_counted(ty: Type, bytes: Arc<Box<[u8]>>) -> Option<Attr> {
        let stored = stored_form(ty, &bytes)?;
        let payload = if std::ptr::eq(&*stored, &**bytes) { Payload::sharing(&bytes) } else { Payload::new(&stored) };
        Some(Attr::new(AttrKind::Dense(Dense { ty, bytes: payload })))
    }

    /// Dense elements from the bits of each number: all of them, or one element's for a splat.
    pub fn dense_from_numbers(ty: Type, numbers: impl IntoIterator<Item = ApInt>) -> Option<Attr> {
        let mut bytes = Vec::new();
        for bits in numbers {
            Dense::push_number(&mut bytes, &bits);
        }
        Attr::dense_from_bytes(ty, &bytes)
    }

    /// Dense elements from scalars: all of them, or one for a splat. A complex element is an array
    /// of its two parts. `None` if they do not fit `ty`.
    pub fn dense(ty: Type, elements: &[Attr]) -> Option<Attr> {
        let number = number_type(ty.element()?);
        let mut bytes = Vec::new();
        for part in elements.iter().flat_map(|element| element.as_array().unwrap_or(std::slice::from_ref(element))) {
            match part.kind() {
                _ if part.ty() != Some(number) => return None,
                AttrKind::Integer { value, .. } => Dense::push_number(&mut bytes, value),
                AttrKind::Float(value) => Dense::push_number(&mut bytes, &value.to_int_bits()),
                _ => return None,
            }
        }
        Attr::dense_from_bytes(ty, &bytes)
    }

    /// `array<element: ...>` from the bits of each number.
    pub fn dense_array(element: Type, numbers: &[ApInt]) -> Attr {
        let per_number = words_per_number(element);
        let signed = element.is_integer() && element != Type::I1 && element.signedness() != Some(Signedness::Unsigned);
        let mut bytes = Vec::with_capacity(numbers.len() * per_number * 8);
        for bits in numbers {
            bits.resize(per_number as u32 * 64, signed).write_le_bytes(&mut bytes);
        }
        let words: Vec<i64> = bytes.as_chunks().0.iter().map(|&word| i64::from_le_bytes(word)).collect();
        Attr::new(AttrKind::DenseArray(DenseArray::from_words(element, &words)))
    }
}

fn words_per_number(element: Type) -> usize {
    element.storage_width().unwrap_or(64).div_ceil(64).max(1) as usize
}

/// The numbers of an `array<...>`. Each takes whole 64-bit words, so that the usual arrays of
/// sizes and positions can be read as a slice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DenseArray<'a> {
    element: Type,
    words: &'a [i64],
}

impl<'a> DenseArray<'a> {
    pub(super) fn from_words(element: Type, words: &'a [i64]) -> Self {
        Self { element, words }
    }

    /// The type of each number.
    pub fn element(self) -> Type {
        self.element
    }

    /// The values, if they are integers of at most 64 bits. Those of `i1` are 0 and 1.
    #[inline]
    pub fn integers(self) -> Option<&'a [i64]> {
        (self.element.is_integer_or_index() && words_per_number(self.element) == 1).then_some(self.words)
    }

    /// The bits of each number.
    pub fn numbers(self) -> impl ExactSizeIterator<Item = ApInt> + 'a {
        let width = self.element.storage_width().unwrap_or(64);
        self.words.chunks_exact(words_per_number(self.element)).map(move |words| match *words {
            [word] => ApInt::from_i64(width, word),
            _ => ApInt::from_le_bytes(width, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>()),
        })
    }

    pub(super) fn keep(self) -> DenseArray<'static> {
        DenseArray { element: self.element, words: keep(self.words) }
    }
}
