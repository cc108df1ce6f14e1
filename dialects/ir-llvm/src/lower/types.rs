//! What each type becomes.

use ir_core::{Attr, DYNAMIC, FloatFormat, Ir, Op, Type, TypeKind, Types};
use ir_dialects::shapes::Strided;
use ir_lower::for_llvm::MOST_LANES;
use rustc_hash::FxHashMap;

use super::Refusal;
use crate::attrs::ADDRESS_SPACE;
use crate::dlti::layout_of;
use crate::types::{array, as_array, as_struct, is_compatible, pointer, structure};

pub(super) struct TypeMap {
    /// What `index` becomes.
    pub index: Type,
    known: FxHashMap<Type, Type>,
}

fn lacking(ty: Type) -> Refusal {
    format!("LLVM has no type for `{ty}`").into()
}

/// The address space of the pointers in a memref.
pub(super) fn address_space(memref: Type) -> Result<u32, Refusal> {
    let Some(space) = memref.memory_space() else { return Ok(0) };
    let number = space.as_i64().or_else(|| ADDRESS_SPACE.parameters_of(space)?.first()?.as_i64());
    let number = number.and_then(|number| u32::try_from(number).ok()).filter(|&number| number < 1 << 24);
    number.ok_or_else(|| format!("the memory space of `{memref}` is not the number of an address space").into())
}

pub(super) fn strided(memref: Type) -> Result<Strided, Refusal> {
    Strided::of(memref).ok_or_else(|| format!("the layout of `{memref}` cannot be put as strides").into())
}

pub(super) fn is_unranked(ty: Type) -> bool {
    ty.is_memref() && ty.rank().is_none()
}

/// Whether it is a float that LLVM sees only as its bits.
pub(super) fn is_stored_as_integer(ty: Type) -> bool {
    ty.float_format().is_some_and(|format| format.width() < 16 || format == FloatFormat::TF32)
}

/// The members of an aggregate that are none themselves, in order, each with its position.
pub(super) fn leaves(aggregate: Type) -> Vec<(Vec<i64>, Type)> {
    let mut leaves = Vec::new();
    let mut pending = vec![(Vec::new(), aggregate)];
    while let Some((position, ty)) = pending.pop() {
        let members = match (as_array(ty), as_struct(ty)) {
            (Some((element, length)), _) => Types::from_elem(element, length as usize),
            (_, Some(structure)) => structure.members,
            _ => {
                leaves.push((position, ty));
                continue;
            }
        };
        let inner = members.into_iter().enumerate().map(|(index, ty)| ([&position[..], &[index as i64]].concat(), ty));
        pending.extend(inner.rev());
    }
    leaves
}

impl TypeMap {
    /// Arrays nest as deeply as the rank of a vector or a global, and other code recurses through them.
    pub const HIGHEST_RANK: usize = 64;

    pub fn new(index_width: u32) -> Self {
        Self { index: Type::integer(index_width), known: FxHashMap::default() }
    }

    pub fn convert(&mut self, ty: Type) -> Result<Type, Refusal> {
        if ty.is_signless_integer() {
            return Ok(ty);
        }
        if let Some(&known) = self.known.get(&ty) {
            return Ok(known);
        }
        let converted = self.work_out(ty)?;
        self.known.insert(ty, converted);
        Ok(converted)
    }

    fn work_out(&mut self, ty: Type) -> Result<Type, Refusal> {
        Ok(match *ty.kind() {
            TypeKind::Index => self.index,
            TypeKind::Integer { width, .. } => Type::integer(width),
            TypeKind::Float(format) if is_stored_as_integer(ty) => Type::integer(format.width()),
            TypeKind::Float(_) => ty,
            TypeKind::Complex(part) => structure(&[self.convert(part)?; 2]),
            TypeKind::Function { .. } => pointer(0),
            TypeKind::Vector { .. } => self.vector(ty)?,
            TypeKind::MemRef { shape, element, .. } => {
                self.convert(element)?;
                let data = pointer(address_space(ty)?);
                let Some(shape) = shape else { return Ok(structure(&[self.index, pointer(0)])) };
                strided(ty)?;
                let list = array(self.index, shape.len() as u64);
                structure(&[data, data, self.index, list, list][..if shape.is_empty() { 3 } else { 5 }])
            }
            _ if is_compatible(ty) => ty,
            _ => return Err(lacking(ty)),
        })
    }

    /// Nested arrays of rows.
    fn vector(&mut self, ty: Type) -> Result<Type, Refusal> {
        let element = self.convert(ty.element_or_self())?;
        let (&length, leading) = ty.shape().and_then(<[i64]>::split_last).unwrap_or((&1, &[]));
        let scalable = ty.scalable_dims();
        if scalable.iter().take(leading.len()).any(|&is_scalable| is_scalable) {
            return Err(format!("LLVM lets only the last dimension of `{ty}` be scalable").into());
        }
        let rows = leading.iter().try_fold(1i64, |rows, &extent| rows.checked_mul(extent));
        if rows.is_none_or(|rows| rows > MOST_LANES)
            || length > i64::from(i32::MAX)
            || leading.len() >= Self::HIGHEST_RANK
        {
            return Err(format!("`{ty}` is too large").into());
        }
        let row = Type::new(TypeKind::Vector { shape: &[length], scalable: &[ty.is_scalable()], element });
        if !is_compatible(row) {
            return Err(lacking(ty));
        }
        Ok(leading.iter().rev().fold(row, |inner, &extent| array(inner, extent as u64)))
    }

    /// The one pointer that stands for a memref under the bare convention, or else the converted type.
    fn bare(&mut self, ty: Type) -> Result<Type, Refusal> {
        let converted = self.convert(ty)?;
        if !ty.is_memref() {
            return Ok(converted);
        }
        let is_static = |layout: Strided| layout.offset != DYNAMIC && !layout.strides.contains(&DYNAMIC);
        let is_known = ty.layout().is_none() || Strided::of(ty).is_some_and(is_static);
        if !ty.has_static_shape() || !is_known {
            return Err(format!("a bare pointer cannot stand for `{ty}`, whose shape or layout is not static").into());
        }
        Ok(pointer(address_space(ty)?))
    }

    /// The parameters that an argument is passed as. A memref is passed field by field.
    pub fn parameters(&mut self, ty: Type, is_bare: bool) -> Result<Types, Refusal> {
        if is_bare || !ty.is_memref() {
            return Ok(Types::from_slice(&[self.bare(ty)?]));
        }
        Ok(leaves(self.convert(ty)?).into_iter().map(|leaf| leaf.1).collect())
    }

    /// The one type that results are returned as, if there are any. Several are a struct.
    pub fn packed(&mut self, results: &[Type], is_bare: bool) -> Result<Option<Type>, Refusal> {
        let convert = |&ty: &Type| if is_bare { self.bare(ty) } else { self.convert(ty) };
        Ok(match &results.iter().map(convert).collect::<Result<Types, Refusal>>()?[..] {
            [] => None,
            &[only] => Some(only),
            several => Some(structure(several)),
        })
    }

    pub fn index_attr(&self, number: i64) -> Attr {
        Attr::int(self.index, number)
    }
}

/// The width that the nearest data layout around `op` gives `index`, if it is one that the lowering can use.
pub(super) fn index_width(ir: &Ir, op: Op) -> Option<u32> {
    let mut entries = [op].into_iter().chain(op.ancestors(ir)).flat_map(|holder| layout_of(ir, holder));
    let (_, width) = entries.find(|(key, _)| key.as_type() == Some(Type::INDEX))?;
    u32::try_from(width.as_i64()?).ok().filter(|width| (8..=128).contains(width))
}
