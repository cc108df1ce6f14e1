//! Buffers on the heap, on the stack and in globals.

use ir_core::{
    AffineExpr, AffineKind, AffineMap, AffineOp, Attr, DYNAMIC, InsertPoint, Ir, Op, Type, Value, Visibility,
};
use ir_dialects::memref::ops;
use ir_dialects::shapes::has_identity_layout;
use ir_lower::for_llvm::is_contiguous;

use super::descriptor::Descriptor;
use crate::attrs::Linkage;
use crate::lower::body::Lowerer;
use crate::lower::types::{TypeMap, address_space, strided};
use crate::lower::{Outcome, Refusal};
use crate::ops::intrinsics::SMax;
use crate::ops::{AddressOf, Alloca, And, Global, IntToPtr, Return, Sub, Undef};
use crate::types::{array, pointer};

/// What `malloc` is taken to give, and the least that `aligned_alloc` is asked for.
const MALLOC_ALIGNMENT: i64 = 16;

/// The layout of a new buffer.
struct Layout {
    offset: Value,
    sizes: Vec<Value>,
    strides: Vec<Value>,
    /// How many elements it spans, gaps included.
    count: Value,
}

/// What a sum of products comes to if dimension `unit` is 1, and the others are 0.
fn evaluate(l: &mut Lowerer<'_>, expr: AffineExpr, unit: Option<u32>, symbols: &[Value]) -> Option<Value> {
    Some(match expr.kind() {
        AffineKind::Dim(dim) => l.index((Some(dim) == unit).into()),
        AffineKind::Symbol(symbol) => *symbols.get(symbol as usize)?,
        AffineKind::Constant(number) => l.index(number),
        AffineKind::Binary(op, lhs, rhs) => {
            let lhs = evaluate(l, lhs, unit, symbols)?;
            let rhs = evaluate(l, rhs, unit, symbols)?;
            match op {
                AffineOp::Add => l.add(lhs, rhs),
                AffineOp::Mul => l.mul(lhs, rhs),
                _ => return None,
            }
        }
    })
}

/// The offset and then the strides of a layout that is a linear map: its value at the origin, and how much that grows
/// with one step in each dimension.
fn numbers_of_map(l: &mut Lowerer<'_>, map: AffineMap, symbols: &[Value]) -> Option<Vec<Value>> {
    let position = map.simplify().results()[0];
    let offset = evaluate(l, position, None, symbols)?;
    let minus_one = l.index(-1);
    let back = l.mul(offset, minus_one);
    let mut numbers = vec![offset];
    for dim in 0..map.num_dims() {
        let further = evaluate(l, position, Some(dim), symbols)?;
        numbers.push(l.add(further, back));
    }
    Some(numbers)
}

impl Layout {
    fn of(l: &mut Lowerer<'_>, op: Op) -> Result<Self, Refusal> {
        let ty = op.result_type(l, 0);
        let dynamic = l.operand_values(op, "sizes");
        let sizes = l.sizes(ty, &dynamic);
        if has_identity_layout(ty) {
            return Ok(Self { offset: l.index(0), strides: l.dense_strides(&sizes), count: l.product(&sizes), sizes });
        }
        let layout = strided(ty)?;
        let numbers: Vec<i64> = [layout.offset].into_iter().chain(layout.strides).collect();
        if numbers.iter().any(|&number| number < 0 && number != DYNAMIC) {
            return Err("its layout has a negative offset or stride".into());
        }
        let symbols = l.operand_values(op, "symbols");
        let mut strides = match ty.layout().and_then(Attr::as_affine_map) {
            Some(map) => numbers_of_map(l, map, &symbols),
            // The symbols stand for the offset and then the strides.
            None => {
                let mut symbols = symbols.into_iter();
                numbers
                    .iter()
                    .map(|&number| if number == DYNAMIC { symbols.next() } else { Some(l.index(number)) })
                    .collect()
            }
        }
        .ok_or("its layout divides its symbols")?;
        let offset = strides.remove(0);
        let one = l.index(1);
        let minus_one = l.index(-1);
        let mut count = l.add(offset, one);
        for (&size, &stride) in sizes.iter().zip(&strides) {
            let last = l.add(size, minus_one);
            let reach = l.mul(last, stride);
            count = l.add(count, reach);
        }
        // With an empty dimension, that may be negative.
        let zero = l.index(0);
        let count = match count.constant_int(l) {
            Some(count) => l.index(count.max(0)),
            None => l.compute(SMax::NAME, &[count, zero]),
        };
        Ok(Self { offset, sizes, strides, count })
    }

    fn define(self, l: &mut Lowerer<'_>, op: Op, pointers: [Value; 2]) -> Outcome {
        l.define_parts(op.result(l, 0), Descriptor::parts(pointers, self.offset, &self.sizes, &self.strides));
        Ok(())
    }
}

/// The alignment that C expects of vectors, where `malloc` may give less.
fn vector_alignment(l: &mut Lowerer<'_>, element: Type) -> Option<i64> {
    let length = *element.shape().filter(|_| element.is_vector())?.last()?;
    let bits = u64::from(l.ty(element.element_or_self()).width()?) * length as u64;
    Some(bits.div_ceil(8).next_power_of_two().min(1 << 32) as i64).filter(|&bytes| bytes > MALLOC_ALIGNMENT)
}

impl Lowerer<'_> {
    fn call_allocator(&mut self, name: &str, arguments: &[Value], result: Option<Type>) -> Op {
        if !self.options.uses_generic_allocator {
            return self.call_runtime(name, arguments, result);
        }
        let own = if name == "malloc" { "alloc" } else { name };
        self.call_runtime(&format!("_mlir_memref_to_llvm_{own}"), arguments, result)
    }

    /// How far `number` is from the next multiple of `alignment`, a power of two.
    fn padding(&mut self, number: Value, alignment: i64) -> Value {
        if let Some(number) = number.constant_int(self) {
            return self.index(number.wrapping_neg() & (alignment - 1));
        }
        let zero = self.index(0);
        let low_bits = self.index(alignment - 1);
        let negated = self.compute(Sub::NAME, &[zero, number]);
        self.compute(And::NAME, &[negated, low_bits])
    }
}

fn stated_alignment(l: &Lowerer<'_>, op: Op) -> Result<Option<i64>, Refusal> {
    match op.property(l, "alignment").and_then(Attr::as_i64) {
        None | Some(0) => Ok(None),
        Some(bytes) if (bytes as u64).is_power_of_two() && bytes <= 1 << 32 => Ok(Some(bytes)),
        Some(bytes) => Err(format!("its alignment {bytes} is not a power of two up to 2^32").into()),
    }
}

/// With `malloc`, an aligned buffer starts within a larger allocation.
pub(super) fn on_heap(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    let ty = op.result_type(l, 0);
    let alignment = stated_alignment(l, op)?.or_else(|| vector_alignment(l, ty.element_or_self()));
    let layout = Layout::of(l, op)?;
    let element = l.ty(ty.element_or_self());
    let size = l.size_of(element, layout.count);
    // Whoever gets a bare pointer has no other to free.
    let must_start_aligned = alignment.is_some() && l.module.passes_bare_pointers;
    let pointers = if l.options.uses_aligned_alloc || must_start_aligned {
        // C wants a size that is a multiple of the alignment.
        let alignment = alignment.unwrap_or(0).max(MALLOC_ALIGNMENT);
        let padding = l.padding(size, alignment);
        let arguments = [l.index(alignment), l.add(size, padding)];
        [l.call_allocator("aligned_alloc", &arguments, Some(pointer(0))).result(l, 0); 2]
    } else {
        let slack = l.index(alignment.unwrap_or(0));
        let size = l.add(size, slack);
        let allocated = l.call_allocator("malloc", &[size], Some(pointer(0))).result(l, 0);
        let aligned = alignment.map_or(allocated, |alignment| {
            let address = l.address_as_index(allocated);
            let padding = l.padding(address, alignment);
            l.step(allocated, Type::I8, padding)
        });
        [allocated, aligned]
    };
    let space = address_space(ty)?;
    let pointers = pointers.map(|address| l.in_space(address, space));
    layout.define(l, op, pointers)
}

pub(super) fn on_stack(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    // A loop does not free such a buffer after each trip.
    if op.is_unused(l) && !op.operands(l).is_empty() {
        return Ok(());
    }
    let ty = op.result_type(l, 0);
    let alignment = stated_alignment(l, op)?.map(|bytes| Attr::int(Type::I64, bytes));
    let layout = Layout::of(l, op)?;
    let element = l.ty(ty.element_or_self());
    let state = Alloca::build(layout.count).res(pointer(address_space(ty)?)).elem_type(element).alignment(alignment);
    let address = l.emit(state.at(l.location));
    layout.define(l, op, [address; 2])
}

pub(super) fn free(l: &mut Lowerer<'_>, op: ops::Dealloc) -> Outcome {
    let [allocated, _] = l.pointers(op.memref(l));
    let allocated = l.in_space(allocated, 0);
    l.call_allocator("free", &[allocated], None);
    Ok(())
}

/// Nothing may free a global. As in `mlir-opt`, the pointer to free is one that shows in a debugger.
pub(super) fn get_global(l: &mut Lowerer<'_>, op: ops::GetGlobal) -> Outcome {
    let global = op.name(l).as_flat_symbol_ref().and_then(|name| l.module.symbol(l, *op, name));
    global.filter(|global| global.is::<Global>(l)).ok_or("its global has not been lowered")?;
    let ty = op.memref(l).ty(l);
    let data = pointer(address_space(ty)?);
    let aligned = l.emit(AddressOf::build().res(data).global_name(op.name(l)).at(l.location));
    let marker = l.index(0xdead_beef);
    let allocated = l.auxiliary(IntToPtr::build(marker).res(data).at(l.location));
    let parts = l.static_descriptor(ty, allocated, aligned);
    l.define_parts(op.memref(l), parts);
    Ok(())
}

/// `memref.global` becomes a global of nested arrays. A public one without a value is defined elsewhere.
pub(in crate::lower) fn lower_global(ir: &mut Ir, old: ops::Global, types: &mut TypeMap) -> Outcome {
    let memref = old.property(ir, "type").and_then(Attr::as_type).ok_or("it has no type")?;
    types.convert(memref)?;
    let shape = memref.shape().filter(|shape| shape.len() <= TypeMap::HIGHEST_RANK).ok_or("its rank is too high")?;
    if !is_contiguous(memref) || strided(memref)?.offset != 0 {
        return Err("its layout has gaps or an offset".into());
    }
    let element = types.convert(memref.element_or_self())?;
    let ty = shape.iter().rev().fold(element, |inner, &extent| array(inner, extent as u64));
    let initial = old.initial_value(ir);
    let value = match initial.filter(|value| value.is_elements() && !shape.contains(&0)) {
        Some(value) if shape.is_empty() && value.as_dense().is_some() => {
            value.as_dense().map(|dense| types.scalar(dense.element(0))).transpose()?
        }
        value => value.map(|value| types.elements(value)).transpose()?,
    };
    // The elements of rank 0 that are not dense come as one of rank 1.
    let ty = if shape.is_empty() && value.is_some_and(Attr::is_elements) { array(ty, 1) } else { ty };
    let is_private = old.visibility(ir) != Visibility::Public;
    let location = old.location(ir);
    let state = Global::build()
        .sym_name(old.sym_name(ir))
        .global_type(ty)
        .linkage(if is_private { Linkage::Private } else { Linkage::External })
        .constant(old.constant(ir))
        .value(value)
        .alignment(old.alignment(ir))
        .addr_space(Attr::int(Type::I32, address_space(memref)?.into()));
    let new = ir.insert(InsertPoint::Before(*old), state.at(location));
    if value.is_none() && (initial.is_some() || is_private) {
        let end = InsertPoint::End(ir.append_block(new.region(ir, 0)));
        let anything = ir.insert(end, Undef::at(location).result(ty)).result(ir, 0);
        ir.insert(end, Return::build(Some(anything)).at(location));
    }
    ir.erase_op(*old);
    Ok(())
}
