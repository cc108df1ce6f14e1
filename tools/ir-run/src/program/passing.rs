//! From arrays to the words that an entry takes, and back from those that it gives.
#![allow(unsafe_code, reason = "it reads the buffers that compiled code gives")]

use ir_opt::Diagnostic;
use ir_opt::ir::{ApInt, DYNAMIC, Type, counted};

use super::Entry;
use crate::Array;
use crate::data::{are_alike, element_size, for_each_offset, parts_of, row_major_strides, width_of};
use crate::link::Memory;
use crate::runtime::{self};

fn is_buffer(ty: Type) -> bool {
    ty.is_tensor() || ty.is_memref()
}

/// How many words a value of type `ty` is passed in.
pub(super) fn word_count(ty: Type) -> usize {
    let (part, count) = parts_of(ty.element_or_self());
    match ty.rank() {
        Some(rank) if is_buffer(ty) => 3 + 2 * rank,
        _ => width_of(part).unwrap_or(0).div_ceil(64) as usize * count * ty.element_count().unwrap_or(1) as usize,
    }
}

/// The offset, the sizes and the strides of a buffer, as its descriptor has them.
type BufferLayout = Vec<i64>;

/// A layout that a buffer of type `ty` may have with the extents in `shape`, and how many elements that spans.
fn layout_for(ty: Type, shape: &[i64]) -> (BufferLayout, i64) {
    let dense = row_major_strides(shape);
    let stated = ir_opt::dialects::shapes::Strided::of(ty).filter(|_| ty.layout().is_some());
    let Some(stated) = stated else { return ([&[0], shape, &dense].concat(), shape.iter().product()) };
    let reach = |(&size, &stride): (&i64, &i64)| {
        if stride == DYNAMIC { 0 } else { (size - 1).max(0).saturating_mul(stride.abs()) }
    };
    let mut span = shape.iter().zip(&stated.strides).map(reach).fold(1, i64::saturating_add);
    let offset = if stated.offset == DYNAMIC {
        span * i64::from(stated.strides.iter().any(|&stride| stride < 0 && stride != DYNAMIC))
    } else {
        stated.offset
    };
    let mut strides = stated.strides.to_vec();
    for (stride, &size) in strides.iter_mut().zip(shape).rev().filter(|(stride, _)| **stride == DYNAMIC) {
        *stride = span;
        span = span.saturating_mul(size.max(1));
    }
    ([&[offset], shape, &strides].concat(), span.saturating_add(offset))
}

/// Adds the words for `arguments`. It gives those that had to be copied into another layout.
pub(super) fn pass_arguments(
    entry: &Entry,
    arguments: &mut [Array],
    words: &mut Vec<u64>,
) -> Result<Vec<(usize, Memory, BufferLayout)>, Diagnostic> {
    if arguments.len() != entry.inputs.len() {
        return Err(entry.error(format!(
            "takes {}, but got {}",
            counted(entry.inputs.len(), "argument"),
            arguments.len()
        )));
    }
    let mut spread = Vec::new();
    for (index, (array, &ty)) in arguments.iter_mut().zip(&entry.inputs).enumerate() {
        if !are_alike(array.element, ty.element_or_self())
            || !ir_opt::ir::compatible_shapes(&array.shape, ty.shape().unwrap_or_default())
        {
            return Err(entry.error(format!("takes a `{ty}` as argument #{index}, but got a `{}`", array.ty())));
        }
        if !is_buffer(ty) {
            for number in array.numbers() {
                words.extend(
                    (0..number.width())
                        .step_by(64)
                        .map(|start| number.lshr(start).resize(64, false).to_u64().unwrap_or(0)),
                );
            }
            continue;
        }
        let (layout, span) = layout_for(ty, &array.shape);
        let mut address = array.bytes.as_mut_ptr() as usize;
        words.extend([0, 0].into_iter().chain(layout.iter().map(|&number| number as u64)));
        let first = words.len() - layout.len() - 2;
        if ty.layout().is_some() {
            let size = element_size(array.element).unwrap_or(0);
            let too_large = || entry.error(format!("takes a `{ty}`, for whose layout there is no memory"));
            let mut memory = Memory::new((span as u64).saturating_mul(size as u64), 16).ok_or_else(too_large)?;
            let mut elements = array.bytes.chunks(size);
            let mut is_inside = true;
            for_each_offset(&array.shape, &layout[1 + array.shape.len()..], |offset| {
                let place = memory.bytes().chunks_mut(size).nth((layout[0] + offset) as usize);
                is_inside &=
                    place.zip(elements.next()).map(|(place, element)| place.copy_from_slice(element)).is_some();
            });
            if !is_inside {
                return Err(too_large());
            }
            address = memory.address;
            spread.push((index, memory, layout));
        }
        words[first..first + 2].fill(address as u64);
    }
    Ok(spread)
}

pub(super) fn read_buffer(element: Type, start: u64, layout: &[i64]) -> Array {
    let (shape, strides) = layout[1..].split_at(layout.len() / 2);
    let size = element_size(element).unwrap_or(0);
    let is_dense = row_major_strides(shape) == strides && !shape.contains(&0);
    let (outer, row) = if is_dense { (&[][..], shape.iter().product::<i64>() as usize * size) } else { (shape, size) };
    let mut bytes = Vec::new();
    for_each_offset(outer, strides, |offset| {
        let address = (start as *const u8).wrapping_offset((layout[0] + offset) as isize * size as isize);
        // SAFETY: the program says that its buffer has these elements.
        bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(address, row) });
    });
    Array { element, shape: shape.into(), bytes }
}

pub(super) fn take_result(ty: Type, words: &[u64]) -> Array {
    let element = ty.element_or_self();
    if is_buffer(ty) {
        let layout: BufferLayout = words[2..].iter().map(|&word| word as i64).collect();
        let array = read_buffer(element, words[1], &layout);
        if ty.is_tensor() {
            runtime::free(words[0] as *mut _);
        }
        return array;
    }
    let width = width_of(parts_of(element).0).unwrap_or(1);
    let number = |words: &[u64]| {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        ApInt::from_le_bytes(width, &bytes[..width.div_ceil(8) as usize])
    };
    Array::from_numbers(element, ty.shape().unwrap_or_default(), words.chunks(width.div_ceil(64) as usize).map(number))
}
