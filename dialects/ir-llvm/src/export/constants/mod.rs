//! Constants. LLVM IR has no instruction for one: it is spelled wherever it is used.

mod spelling;

use std::collections::BTreeMap;
use std::rc::Rc;

use ir_core::{ApFloat, ApInt, Attr, AttrKind, Dense, Ir, Op, Signedness, Traits, Type, bail, ensure};
use rustc_hash::FxHashMap;

use super::Exported;
use super::text::Text;
use crate::attrs::parameters::{field, unsigned};
use crate::attrs::{BLOCK_ADDRESS, POISON, UNDEF, ZERO};
use crate::ops::{self, DsoLocalEquivalent, NoneToken};
use crate::types;

/// The most elements that are spelled out for a constant that the input gives in short.
const MOST_ELEMENTS: u64 = 1 << 28;

/// A value whose type is known from where it stands.
#[derive(Clone)]
pub(super) enum Constant {
    Zero,
    Undef,
    Poison,
    Int(ApInt),
    Float(ApFloat),
    /// An address, or an expression that only the linker can work out.
    Spelled(Rc<str>),
    /// An aggregate or vector whose scalars are these numbers, from this one on.
    Numbers(Rc<Numbers>, u64),
    /// An aggregate or vector with some members replaced.
    Members(Rc<Constant>, Rc<BTreeMap<u64, Constant>>),
}

pub(super) struct Numbers {
    ty: Type,
    /// Little-endian. They repeat if there are too few, which is how a splat is stored.
    bytes: Vec<u8>,
    is_zero: bool,
}

impl Numbers {
    /// The parts of a complex `element` count as numbers of their own.
    fn constant(element: Type, bytes: Vec<u8>) -> Constant {
        let ty = element.complex_part().unwrap_or(element);
        let is_zero = bytes.iter().all(|&byte| byte == 0);
        Constant::Numbers(Rc::new(Self { ty, bytes, is_zero }), 0)
    }

    fn size(&self) -> usize {
        Dense::element_size(self.ty).unwrap_or(1).max(1)
    }

    fn bytes_at(&self, index: u64) -> &[u8] {
        let stored = (self.bytes.len() / self.size()).max(1);
        let start = (index % stored as u64) as usize * self.size();
        self.bytes.get(start..start + self.size()).unwrap_or_default()
    }

    fn get(&self, index: u64, wanted: Type) -> Exported<Constant> {
        number(self.ty, &ApInt::from_le_bytes(self.ty.storage_width().unwrap_or(0), self.bytes_at(index)), wanted)
    }
}

/// The number of type `ty` that has these bits, as a `wanted`.
fn number(ty: Type, bits: &ApInt, wanted: Type) -> Exported<Constant> {
    match (ty.float_format(), wanted.float_format(), wanted.width()) {
        (Some(from), Some(to), _) if from == to => Ok(Constant::Float(ApFloat::from_int_bits(from, bits))),
        // The floats that LLVM lacks travel as integers.
        (Some(_), None, Some(width)) if width == bits.width() => Ok(Constant::Int(bits.clone())),
        (None, None, Some(width)) => {
            let is_signed = bits.width() > 1 && ty.signedness() != Some(Signedness::Unsigned);
            Ok(Constant::Int(bits.resize(width, is_signed)))
        }
        _ => bail!("has a number of type `{ty}` where it needs `{wanted}`"),
    }
}

/// How many members an aggregate or vector has, and the type of each.
enum Layout {
    Sequence(Type, u64),
    Struct(types::Struct),
}

impl Layout {
    fn of(ty: Type) -> Option<Self> {
        match (types::as_array(ty), ty.shape()) {
            (Some((element, length)), _) => Some(Self::Sequence(element, length)),
            (_, Some(&[length])) => Some(Self::Sequence(ty.element()?, length as u64)),
            _ => types::struct_as_written(ty).map(Self::Struct),
        }
    }

    fn len(&self) -> u64 {
        match self {
            Self::Sequence(_, length) => *length,
            Self::Struct(structure) => structure.members.len() as u64,
        }
    }

    fn member(&self, index: u64) -> Type {
        match self {
            Self::Sequence(element, _) => *element,
            Self::Struct(structure) => structure.members[index as usize],
        }
    }
}

/// How many scalars a value of `ty` holds.
fn scalar_count(ty: Type) -> u64 {
    match Layout::of(ty) {
        Some(Layout::Sequence(element, length)) => length.saturating_mul(scalar_count(element)),
        Some(Layout::Struct(structure)) => structure.members.into_iter().map(scalar_count).fold(0, u64::saturating_add),
        None => 1,
    }
}

pub(super) fn is_constant(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::CONSTANT) && op.name(ir).dialect() == "llvm" || op.is::<NoneToken>(ir)
}

impl Constant {
    /// The value of an op that [is a constant](is_constant).
    pub fn of_op(ir: &Ir, op: Op, text: &mut Text) -> Exported<Self> {
        let ty = op.result_type(ir, 0);
        let name = op.name(ir);
        let value = op.properties(ir).next().map(|property| property.1);
        Ok(match value {
            Some(function) if name == DsoLocalEquivalent::NAME => {
                Self::spelled(text, |text| _ = text.put("dso_local_equivalent ").symbol(function))
            }
            Some(value) => Self::of_attr(ir, value, ty, text).map_err(|error| op.error(ir, error.message()))?,
            None if name == ops::Undef::NAME => Self::Undef,
            None if name == ops::Poison::NAME => Self::Poison,
            None if name == NoneToken::NAME => Self::Spelled("none".into()),
            None => Self::Zero,
        })
    }

    pub fn spelled(text: &mut Text, write: impl FnOnce(&mut Text)) -> Self {
        Self::Spelled(text.aside(write).into())
    }

    pub fn of_attr(ir: &Ir, attr: Attr, ty: Type, text: &mut Text) -> Exported<Self> {
        if attr.is_elements() {
            return Self::of_elements(ir, attr, ty);
        }
        Ok(match *attr.kind() {
            AttrKind::Integer { ty: own, ref value } => number(own, value, ty)?,
            AttrKind::Float(value) => number(Type::float(value.format()), &value.to_int_bits(), ty)?,
            AttrKind::SymbolRef { .. } => Self::spelled(text, |text| _ = text.symbol(attr)),
            AttrKind::String { .. } => {
                let bytes = attr.as_bytes().as_deref().unwrap_or_default().to_vec();
                let fits = types::as_array(ty) == Some((Type::I8, bytes.len() as u64));
                ensure!(fits, "has a string where it needs `{ty}`");
                Numbers::constant(Type::I8, bytes)
            }
            AttrKind::Array(items) => {
                let Some(layout) = Layout::of(ty).filter(|layout| layout.len() == items.len() as u64) else {
                    bail!("has a list of {} values where it needs `{ty}`", items.len())
                };
                let member = |(index, &item)| Ok((index, Self::of_attr(ir, item, layout.member(index), text)?));
                Self::Members(Rc::new(Self::Poison), Rc::new((0..).zip(items).map(member).collect::<Exported<_>>()?))
            }
            _ if ZERO.describes(attr) => Self::Zero,
            _ if UNDEF.describes(attr) => Self::Undef,
            _ if POISON.describes(attr) => Self::Poison,
            _ => match BLOCK_ADDRESS.parameters_of(attr) {
                Some(&[function, tag]) => Self::spelled(text, |text| {
                    text.put("blockaddress(").symbol(function).put(", %").show(tag_label(tag)).put(")");
                }),
                _ => bail!("has the value `{attr}`, which LLVM IR cannot express"),
            },
        })
    }

    fn of_elements(ir: &Ir, attr: Attr, ty: Type) -> Exported<Self> {
        let shaped = attr.ty().unwrap_or(Type::NONE);
        let element = shaped.element_or_self();
        let Some(size) = Dense::element_size(element) else {
            bail!("has elements of `{element}`, which are no numbers")
        };
        let count =
            shaped.shape().unwrap_or_default().iter().fold(1, |all: u64, &extent| all.saturating_mul(extent as u64));
        let scalars = count.saturating_mul(if element.complex_part().is_some() { 2 } else { 1 });
        ensure!(scalars == scalar_count(ty), "has the elements of a `{shaped}`, which do not fill `{ty}`");
        let bytes = match *attr.kind() {
            AttrKind::Dense(dense) => dense.bytes().to_vec(),
            AttrKind::DenseResource { key, .. } => {
                let Some(bytes) = ir.resources().dense_bytes(key) else {
                    bail!("needs the resource `{key}`, which is missing")
                };
                let fits = Some(bytes.len() as u64) == count.checked_mul(size as u64);
                ensure!(fits, "needs the resource `{key}` to hold a `{shaped}`, but that has {} bytes", bytes.len());
                bytes.to_vec()
            }
            AttrKind::Sparse { indices, values, .. } => {
                ensure!(count <= MOST_ELEMENTS, "has a sparse value of more than {MOST_ELEMENTS} elements");
                scatter(shaped, indices, values, size, count as usize)
            }
            _ => bail!("has elements that LLVM IR cannot express"),
        };
        Ok(Numbers::constant(element, bytes))
    }

    /// Member number `index` of this value of type `ty`.
    pub fn member(&self, ty: Type, index: u64) -> Option<Self> {
        let layout = Layout::of(ty).filter(|layout| index < layout.len())?;
        self.member_in(&layout, index)
    }

    fn member_in(&self, layout: &Layout, index: u64) -> Option<Self> {
        match self {
            Self::Zero | Self::Undef | Self::Poison => Some(self.clone()),
            Self::Members(base, replaced) => replaced.get(&index).cloned().or_else(|| base.member_in(layout, index)),
            Self::Numbers(numbers, start) => {
                let before = match layout {
                    Layout::Sequence(element, _) => index * scalar_count(*element),
                    Layout::Struct(structure) => {
                        structure.members[..index as usize].iter().map(|&ty| scalar_count(ty)).sum()
                    }
                };
                Some(Self::Numbers(numbers.clone(), start + before))
            }
            Self::Int(_) | Self::Float(_) | Self::Spelled(_) => None,
        }
    }

    /// The same with one member replaced. That takes no copy if nothing else shares this value.
    pub fn with_member(self, index: u64, member: Self) -> Self {
        match self {
            Self::Members(base, mut replaced) => {
                Rc::make_mut(&mut replaced).insert(index, member);
                Self::Members(base, replaced)
            }
            base => Self::Members(Rc::new(base), Rc::new(BTreeMap::from([(index, member)]))),
        }
    }

    /// Checks that spelling it ends in time, although its parts may be shared to any degree.
    fn check_size(&self, ty: Type) -> Exported {
        let size = self.size(ty, &mut FxHashMap::default());
        ensure!(size <= MOST_ELEMENTS, "has a value that would take more than {MOST_ELEMENTS} elements to spell");
        Ok(())
    }

    /// How many elements its text has, apart from those that the input spells out too.
    fn size(&self, ty: Type, known: &mut FxHashMap<*const BTreeMap<u64, Self>, u64>) -> u64 {
        match (self, Layout::of(ty)) {
            (Self::Numbers(numbers, _), _) if !numbers.is_zero => {
                scalar_count(ty).saturating_sub(numbers.bytes.len() as u64).max(1)
            }
            (Self::Members(base, replaced), Some(layout)) => {
                if let Some(&size) = known.get(&Rc::as_ptr(replaced)) {
                    return size;
                }
                let mut size = layout.len().saturating_add(base.size(ty, known));
                for (&index, member) in replaced.iter() {
                    size = size.saturating_add(member.size(layout.member(index), known));
                }
                known.insert(Rc::as_ptr(replaced), size);
                size
            }
            _ => 1,
        }
    }

    /// The same, as an `Int` or a `Float` if it is a known number.
    pub fn as_scalar(&self, ty: Type) -> Exported<Self> {
        match self {
            Self::Numbers(numbers, index) if Layout::of(ty).is_none() => numbers.get(*index, ty),
            Self::Zero if let Some(width) = ty.width() => number(ty, &ApInt::zero(width), ty),
            _ => Ok(self.clone()),
        }
    }
}

/// The bytes of all elements of a sparse value.
fn scatter(shaped: Type, indices: Attr, values: Attr, size: usize, count: usize) -> Vec<u8> {
    let mut bytes = vec![0; count * size];
    let (Some(indices), Some(values)) = (indices.as_dense(), values.as_dense()) else { return bytes };
    let shape = shaped.shape().unwrap_or_default();
    let stored = values.bytes();
    // The first entry for a place counts.
    for entry in (0..values.len().min(MOST_ELEMENTS) as usize).rev() {
        let coordinate = |dimension: usize| unsigned(indices.element(entry * shape.len() + dimension)) as usize;
        let place = shape
            .iter()
            .enumerate()
            .fold(0, |place, (dimension, &extent)| place * extent as usize + coordinate(dimension));
        let from = if values.is_splat() { 0 } else { entry * size };
        if let Some(target) = bytes.get_mut(place * size..(place + 1) * size) {
            target.copy_from_slice(&stored[from..from + size]);
        }
    }
    bytes
}

/// The label of the block that has an `#llvm.blocktag`. A number would not do: LLVM forgets those after the function.
pub(super) fn tag_label(tag: Attr) -> String {
    format!("tag{}", field(tag, "id").map_or(0, unsigned))
}
