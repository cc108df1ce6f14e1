//! The values of constants, with the types that LLVM has.

use ir_core::{Attr, AttrKind, Op, Type};
use ir_dialects::{complex, ub};

use super::body::Lowerer;
use super::types::{TypeMap, is_stored_as_integer};
use super::{Outcome, Refusal};
use crate::ops::{Constant, Poison};

fn unsupported(value: Attr) -> Refusal {
    let ty = value.ty().unwrap_or(Type::NONE);
    format!("its value of type `{ty}` is neither a number nor dense elements").into()
}

impl TypeMap {
    /// A number, or the pair of a complex one.
    pub fn scalar(&mut self, value: Attr) -> Result<Attr, Refusal> {
        Ok(match value.kind() {
            AttrKind::Integer { ty, value } => {
                let ty = self.convert(*ty)?;
                Attr::integer(ty, value.resize(ty.width().unwrap_or(value.width()), true))
            }
            AttrKind::Float(number) if value.ty().is_some_and(is_stored_as_integer) => {
                Attr::integer(Type::integer(number.format().width()), number.to_int_bits())
            }
            AttrKind::Float(_) => value,
            AttrKind::Array(parts) => {
                Attr::array(&parts.iter().map(|&part| self.scalar(part)).collect::<Result<Vec<_>, _>>()?)
            }
            _ => return Err(unsupported(value)),
        })
    }

    /// The elements of a vector or a tensor. One of rank 0 gets rank 1.
    pub fn elements(&mut self, value: Attr) -> Result<Attr, Refusal> {
        let old = value.ty().filter(|_| value.is_elements()).ok_or_else(|| unsupported(value))?;
        let element = old.element_or_self();
        let number = self.convert(element.complex_part().unwrap_or(element))?;
        let mut ty = old.with_element(if element.complex_part().is_some() { Type::complex(number) } else { number });
        if ty.rank() == Some(0) {
            ty = ty.with_shape(&[1]);
        }
        match (value.kind(), number.width()) {
            _ if ty == old => Ok(value),
            (AttrKind::Dense(dense), Some(width)) => {
                Attr::dense_from_numbers(ty, dense.numbers().map(|bits| bits.resize(width, true)))
                    .ok_or_else(|| unsupported(value))
            }
            (&AttrKind::DenseResource { key, .. }, width) if width == element.storage_width() => {
                Ok(Attr::new(AttrKind::DenseResource { ty, key }))
            }
            _ => Err(unsupported(value)),
        }
    }
}

impl Lowerer<'_> {
    pub fn scalar_attr(&mut self, value: Attr) -> Option<Attr> {
        self.types.scalar(value).ok()
    }
}

/// `arith.constant` and its kin become `llvm.mlir.constant`, where they stand.
pub(super) fn constant(l: &mut Lowerer<'_>, op: Op) -> Outcome {
    let value = op.property(l, "value").ok_or("it has no value")?;
    let is_vector = op.result_type(l, 0).is_vector();
    let value = if is_vector { l.types.elements(value)? } else { l.types.scalar(value)? };
    let ty = l.type_of(op.result(l, 0));
    let state = l.with_attributes_of(Constant::build().res(ty).value(value).at(l.location), op);
    // Its rows may be all that is used.
    let has_used_rows = crate::types::as_array(ty).is_some() && !op.is_unused(l);
    let new = if has_used_rows { l.auxiliary(state) } else { l.emit(state) };
    l.give(op, new)
}

pub(super) fn complex_constant(l: &mut Lowerer<'_>, op: complex::ops::Constant) -> Outcome {
    let parts = l.types.scalar(op.value(l.ir))?.as_array().unwrap_or_default();
    let parts = parts.iter().map(|&part| l.constant(part)).collect();
    l.define_parts(op.complex(l), parts);
    Ok(())
}

pub(super) fn poison(l: &mut Lowerer<'_>, op: ub::ops::Poison) -> Outcome {
    let ty = l.type_of(op.result(l));
    let state = Poison::at(l.location).result(ty);
    let new = if op.is_unused(l) { l.emit(state) } else { l.auxiliary(state) };
    l.give(*op, new)
}
