//! Writing a constant.

use ir_core::{ApFloat, FloatFormat, Rounding, Type, bail, ensure};

use super::{Constant, Layout};
use crate::export::Exported;
use crate::export::text::{Text, put, quoted};
use crate::types;

impl Text {
    /// `type value`
    pub fn typed_constant(&mut self, constant: &Constant, ty: Type) -> &mut Self {
        self.ty(ty).put(" ").constant(constant, ty)
    }

    pub fn constant(&mut self, constant: &Constant, ty: Type) -> &mut Self {
        match constant.check_size(ty) {
            Ok(()) => _ = self.part(constant, ty),
            Err(error) => self.refuse(error.message().into()),
        }
        self
    }

    /// Writes a constant whose size has been checked.
    fn part(&mut self, constant: &Constant, ty: Type) -> &mut Self {
        match constant {
            Constant::Zero if types::is_pointer(ty) => self.put("null"),
            Constant::Zero => self.put("zeroinitializer"),
            Constant::Undef => self.put("undef"),
            Constant::Poison => self.put("poison"),
            Constant::Spelled(text) => self.put(text),
            Constant::Int(value) if value.width() == 1 => self.put(if value.is_zero() { "false" } else { "true" }),
            Constant::Int(value) => {
                value.write_decimal(true, &mut self.out);
                self
            }
            Constant::Float(value) => self.float(*value),
            Constant::Numbers(..) | Constant::Members(..) => {
                let written = match Layout::of(ty) {
                    Some(layout) => self.aggregate(constant, ty, &layout),
                    None => constant.as_scalar(ty).map(|scalar| _ = self.part(&scalar, ty)),
                };
                if let Err(error) = written {
                    self.refuse(error.message().into());
                }
                self
            }
        }
    }

    fn aggregate(&mut self, constant: &Constant, ty: Type, layout: &Layout) -> Exported {
        if let Constant::Numbers(numbers, start) = constant {
            if numbers.is_zero {
                self.put("zeroinitializer");
                return Ok(());
            }
            if ty.is_vector() && numbers.bytes.len() == numbers.size() {
                let element = layout.member(0);
                self.put("splat (").typed_constant(&numbers.get(0, element)?, element).put(")");
                return Ok(());
            }
            if types::as_array(ty) == Some((Type::I8, layout.len())) && numbers.ty == Type::I8 {
                let bytes: Vec<u8> = (0..layout.len()).map(|index| numbers.bytes_at(start + index)[0]).collect();
                self.put("c").show(quoted(&bytes));
                return Ok(());
            }
        }
        ensure!(!ty.is_scalable(), "has a scalable vector whose elements differ, which LLVM IR cannot express");
        let (open, close) = match layout {
            Layout::Struct(structure) if structure.is_packed => ("<{ ", " }>"),
            Layout::Struct(_) => ("{ ", " }"),
            Layout::Sequence(..) if ty.is_vector() => ("<", ">"),
            Layout::Sequence(..) => ("[", "]"),
        };
        self.put(open);
        for index in 0..layout.len() {
            let Some(member) = constant.member_in(layout, index) else {
                bail!("has a value that LLVM cannot take apart")
            };
            let member_type = layout.member(index);
            self.put(if index > 0 { ", " } else { "" }).ty(member_type).put(" ").part(&member, member_type);
        }
        self.put(close);
        Ok(())
    }

    fn float(&mut self, value: ApFloat) -> &mut Self {
        let bits = value.bits();
        match value.format() {
            FloatFormat::F16 => put!(self.out, "0xH{bits:04X}"),
            FloatFormat::BF16 => put!(self.out, "0xR{bits:04X}"),
            FloatFormat::F80 => put!(self.out, "0xK{bits:020X}"),
            FloatFormat::F128 => put!(self.out, "0xL{:016X}{:016X}", bits as u64, bits >> 64),
            // A `float` is spelled as the `double` of the same value. Converting would make a signaling NaN quiet.
            FloatFormat::F32 if value.is_nan() => {
                put!(self.out, "0x{:016X}", bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29);
            }
            _ => {
                let double =
                    if value.is_nan() { value } else { value.convert(FloatFormat::F64, Rounding::NearestEven).0 };
                // LLVM refuses a decimal that is not exact. Small multiples of a power of two always are.
                let number = double.to_f64();
                if number.abs() < 1e9 && (number * 64.0).fract() == 0.0 {
                    put!(self.out, "{number:?}");
                } else {
                    put!(self.out, "0x{:016X}", double.bits());
                }
            }
        }
        self
    }
}
