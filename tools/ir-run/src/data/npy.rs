//! NumPy's `.npy` files.

use ir_opt::Diagnostic;
use ir_opt::ir::{FloatFormat, Signedness, Type};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::{Array, element_size, for_each_offset, parts_of, unsigned, width_of};

/// NumPy itself refuses a longer one, as its parser might take very long.
const LONGEST_HEADER: usize = 10_000;

fn float(bytes: u64) -> Option<Type> {
    [Type::float(FloatFormat::F16), Type::F32, Type::F64].into_iter().find(|ty| ty.width() == Some(bytes as u32 * 8))
}

/// Whether the numbers in the header can be multiplied, which the library does unchecked.
fn has_product(file: &[u8]) -> bool {
    let header = file.get(10..).unwrap_or_default().split(|&byte| byte == b'\n').next().unwrap_or_default();
    let numbers =
        header.split(|byte| !byte.is_ascii_digit()).filter_map(|digits| str::from_utf8(digits).ok()?.parse().ok());
    numbers.filter(|&number| number > 0).try_fold(1u64, u64::checked_mul).is_some()
}

impl Array {
    /// Reads a `.npy` file, in C or Fortran order and either byte order. NumPy stores types that it lacks, such as `bf16`,
    /// as plain bytes; they are taken for elements of type `expected` if they have that size.
    ///
    /// # Errors
    /// If it is damaged, or does not hold numbers.
    pub fn from_npy(file: &[u8], expected: Type) -> Result<Self, Diagnostic> {
        let refuse = |reason: String| Diagnostic::error(format!("this is no `.npy` file of numbers: {reason}"));
        let mut rest = &file[..file.len().min(LONGEST_HEADER)];
        if !has_product(rest) {
            return Err(refuse("its shape has too many elements".into()));
        }
        let length = rest.len();
        let header = NpyHeader::from_reader(&mut rest).map_err(|error| refuse(error.to_string()))?;
        let data = &file[length - rest.len()..];
        let unknown = || refuse(format!("its elements are {}", header.dtype().descr()));
        let DType::Plain(kind) = header.dtype() else { return Err(unknown()) };
        let size = kind.size_field();
        let element = match kind.type_char() {
            _ if !(1..=16).contains(&size) => None,
            TypeChar::Bool => Some(Type::I1),
            TypeChar::Int => Some(Type::integer(size as u32 * 8)),
            TypeChar::Uint => Some(unsigned(size as u32 * 8)),
            TypeChar::Float => float(size),
            TypeChar::Complex => float(size / 2).map(Type::complex),
            TypeChar::RawData => Some(expected).filter(|&ty| element_size(ty) == Some(size as usize)),
            _ => None,
        };
        let element = element.ok_or_else(unknown)?;
        let size = size as usize;
        let shape: Vec<i64> = header.shape().iter().map(|&extent| extent.try_into().unwrap_or(i64::MAX)).collect();
        let wanted = shape.iter().try_fold(size, |product, &extent| product.checked_mul(extent as usize));
        let Some(data) = wanted.and_then(|wanted| data.get(..wanted)) else {
            return Err(refuse(format!("it is cut off, with {} bytes for the shape {shape:?}", data.len())));
        };

        let mut bytes = Vec::with_capacity(data.len());
        if header.order() == Order::Fortran && !data.is_empty() {
            let strides: Vec<i64> = (0..shape.len()).map(|dim| shape[..dim].iter().product()).collect();
            for_each_offset(&shape, &strides, |offset| {
                bytes.extend_from_slice(&data[offset as usize * size..][..size])
            });
        } else {
            bytes.extend_from_slice(data);
        }
        if kind.endianness() == Endianness::Big {
            for number in bytes.chunks_mut(size / parts_of(element).1) {
                number.reverse();
            }
        }
        if element == Type::I1 {
            for byte in &mut bytes {
                *byte = u8::from(*byte != 0);
            }
        }
        Ok(Self { element, shape, bytes })
    }

    /// The bytes of a `.npy` file. Elements of a type that NumPy lacks are stored as plain bytes.
    pub fn to_npy(&self) -> Vec<u8> {
        let size = element_size(self.element).expect("an array holds numbers");
        let (part, count) = parts_of(self.element);
        let is_whole = matches!(width_of(part), Some(8 | 16 | 32 | 64));
        let kind = match count {
            1 if part == Type::I1 => "|b",
            1 if is_whole && part.signedness() == Some(Signedness::Unsigned) => "<u",
            1 if is_whole && part.is_integer_or_index() => "<i",
            1 if float(size as u64) == Some(part) => "<f",
            2 if part == Type::F32 || part == Type::F64 => "<c",
            _ => "|V",
        };
        let extents: String = self.shape.iter().map(|extent| format!("{extent}, ")).collect();
        let header = format!("{{'descr': '{kind}{size}', 'fortran_order': False, 'shape': ({extents})}}");
        // With the ten bytes before it and a line end, it must fill a multiple of 64.
        let length = (header.len() + 11).next_multiple_of(64) - 10;
        let padded = format!("{header:width$}\n", width = length - 1);
        [b"\x93NUMPY\x01\x00", &(length as u16).to_le_bytes()[..], padded.as_bytes(), &self.bytes].concat()
    }
}
