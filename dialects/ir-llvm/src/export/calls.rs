//! Calls of functions, intrinsics and assembly.

use ir_core::{Attr, Name, Op, Type, Value};

use super::attributes::{write_argument_attrs, write_convention, write_function_attrs};
use super::constants::Constant;
use super::functions::Body;
use super::instructions::results_of;
use super::metadata::Request;
use super::text::{mangle, name_in, string};
use crate::attrs::enums::{FP_EXCEPTIONS, ROUNDING, TAIL_CALL, case_name, number};
use crate::attrs::parameters::{items, unsigned};
use crate::ops::intrinsics::{Assume, Intrinsic, MaskedGather, MaskedLoad, MaskedScatter, MaskedStore, Overload};
use crate::ops::{CallIntrinsic, InlineAsm};
use crate::syntax::calls::bundles;
use crate::syntax::dictionary_at;
use crate::types;

/// What a call passes.
enum Argument {
    Value(Value),
    Constant(Constant, Type),
    /// A string of metadata.
    Mode(String),
    /// A list with this alias scope.
    Scope(Attr),
}

/// Arguments, each with its attributes.
type Arguments = Vec<(Argument, &'static [(Name, Attr)])>;

impl Body<'_> {
    fn result_of(&self, op: Op) -> Option<Type> {
        results_of(self.ir, op).first().map(|result| result.ty(self.ir))
    }

    fn type_of(&self, argument: &Argument) -> Type {
        match argument {
            Argument::Value(value) => value.ty(self.ir),
            Argument::Constant(_, ty) => *ty,
            Argument::Mode(_) | Argument::Scope(_) => types::METADATA.ty(&[]),
        }
    }

    fn with_attributes(&self, op: Op, values: &[Value]) -> Arguments {
        let attributes = op.property(self.ir, "arg_attrs");
        values
            .iter()
            .enumerate()
            .map(|(index, &value)| (Argument::Value(value), dictionary_at(attributes, index)))
            .collect()
    }

    /// Writes all that comes before the type.
    fn call_head(&mut self, op: Op, opcode: &str, tail_kind: Option<Attr>) {
        if let Some(kind) = tail_kind.filter(|&kind| number(kind) != Some(0)) {
            self.put(case_name(&TAIL_CALL, kind)).put(" ");
        }
        self.put(opcode).flags(op).put(" ");
        write_convention(op.property(self.ir, "CConv"), self.text);
        write_argument_attrs(dictionary_at(op.property(self.ir, "res_attrs"), 0), self.text);
    }

    /// Writes all that comes after the callee, but for the bundles.
    fn argument_list(&mut self, op: Op, arguments: &Arguments) {
        self.put("(");
        for (index, (argument, attributes)) in arguments.iter().enumerate() {
            let ty = self.type_of(argument);
            write_argument_attrs(attributes, self.text.comma(index).ty(ty).put(" "));
            match argument {
                Argument::Value(value) => _ = self.value(*value),
                Argument::Constant(constant, ty) => _ = self.text.constant(constant, *ty),
                Argument::Mode(mode) => _ = self.put("!\"").put(mode).put("\""),
                Argument::Scope(scope) => _ = self.text.node(op, Request::List(Attr::array(&[*scope]))),
            }
        }
        self.put(")");
    }

    fn bundles(&mut self, op: Op) {
        let mut has_any = false;
        for (tag, values) in bundles(self.ir, op) {
            self.put(if has_any { ", " } else { " [ " }).put(&string(tag)).put("(").typed_list(values).put(")");
            has_any = true;
        }
        if has_any {
            self.put(" ]");
        }
    }

    /// Writes `llvm.call` or `llvm.invoke`.
    pub fn function_call(&mut self, op: Op, opcode: &str) {
        let ir = self.ir;
        let callee = op.property(ir, "callee");
        let (pointer, values) = op.operand_group(ir, 0).split_at(usize::from(callee.is_none()));
        self.call_head(op, opcode, op.property(ir, "TailCallKind"));
        if let Some(space @ 1..) = pointer.first().and_then(|pointer| types::address_space(pointer.ty(ir))) {
            self.text.put("addrspace(").show(space).put(") ");
        }
        let ty = op.property(ir, "var_callee_type").and_then(Attr::as_type).or(self.result_of(op));
        self.text.result_type(ty).put(" ");
        match callee {
            Some(callee) => _ = self.text.symbol(callee),
            None => _ = self.value(pointer[0]),
        }
        self.argument_list(op, &self.with_attributes(op, values));
        write_function_attrs(ir, op, false, self.text);
        self.bundles(op);
        if !op.successors(ir).is_empty() {
            self.put(" to ").target(op, 0).put(" unwind ").target(op, 1);
        }
    }

    pub fn assembly(&mut self, assembly: InlineAsm) {
        let ir = self.ir;
        self.call_head(*assembly, "call", Some(assembly.tail_call_kind(ir)));
        let result = self.result_of(*assembly);
        self.text.result_type(result).put(" asm ").flag(assembly.has_side_effects(ir), "sideeffect ");
        self.text.flag(assembly.is_align_stack(ir), "alignstack ");
        self.text.flag(assembly.asm_dialect(ir).filter(|&dialect| unsigned(dialect) == 1), "inteldialect ");
        self.put(&string(assembly.asm_string(ir))).put(", ").put(&string(assembly.constraints(ir)));
        let mut arguments = self.with_attributes(*assembly, assembly.arguments(ir));
        for (argument, given) in arguments.iter_mut().zip(items(assembly.operand_attrs(ir))) {
            if let Some(pointee) = given.get("elementtype") {
                argument.1 = only_entry("llvm.elementtype", pointee);
            }
        }
        self.argument_list(*assembly, &arguments);
    }

    pub fn named_intrinsic_call(&mut self, call: CallIntrinsic) {
        let arguments = self.with_attributes(*call, call.arguments(self.ir));
        // Only LLVM knows whether it is variadic, or which types its name lacks. It declares one that is just called.
        self.call_of(*call, name_in(call.intrin(self.ir)), &arguments);
        self.bundles(*call);
    }

    fn call_of(&mut self, op: Op, name: Name, arguments: &Arguments) {
        let result = self.result_of(op);
        self.call_head(op, "call", None);
        self.text.result_type(result).put(" ").name("@", name);
        self.argument_list(op, arguments);
    }

    pub fn intrinsic_call(&mut self, op: Op, intrinsic: &Intrinsic) {
        let arguments = self.intrinsic_arguments(op, intrinsic);
        let inputs: Vec<Type> = arguments.iter().map(|argument| self.type_of(&argument.0)).collect();
        let result = self.result_of(op);
        let mut name = match &op.name(self.ir).as_str()["llvm.intr.".len()..] {
            stem @ ("vastart" | "vaend" | "vacopy") => format!("llvm.va_{}", &stem[2..]),
            stem => format!("llvm.{stem}"),
        };
        for overload in intrinsic.overloads {
            let ty = match *overload {
                Overload::Result => result,
                Overload::Member(index) => result.and_then(|result| types::member_at(result, &[index as i64])),
                Overload::Argument(index) => inputs.get(index).copied(),
            };
            let Some(ty) = ty else { return self.text.refuse("must give a struct of two members".into()) };
            name.push('.');
            mangle(ty, &mut name);
        }
        let name = Name::new(name);
        self.call_of(op, name, &arguments);
        if op.is::<Assume>(self.ir)
            && bundles(self.ir, op).next().is_some()
            && op.operand(self.ir, 0).constant(self.ir) != Some(Attr::bool(true))
        {
            // LLVM takes bundles only with the condition `true`.
            self.put("\n  call void @llvm.assume(i1 true)");
        }
        if op.property(self.ir, "fpExceptionBehavior").is_some() {
            self.put(" strictfp");
        }
        self.bundles(op);
        let declaration = self
            .text
            .aside(|text| _ = text.result_type(result).put(" ").name("@", name).put("(").types(&inputs).put(")"));
        self.text.intrinsics.insert((name, declaration));
    }

    fn intrinsic_arguments(&mut self, op: Op, intrinsic: &Intrinsic) -> Arguments {
        let ir = self.ir;
        let name = op.name(ir);
        let values = if name == Assume::NAME { &op.operands(ir)[..1] } else { op.operands(ir) };
        let mut arguments: Vec<Argument> = values.iter().map(|&value| Argument::Value(value)).collect();
        for &(place, property) in intrinsic.immediates {
            let Some((value, ty)) = op.property(ir, property).and_then(|value| Some((value, value.ty()?))) else {
                continue;
            };
            match Constant::of_attr(ir, value, ty, self.text) {
                Ok(constant) => arguments.insert(place, Argument::Constant(constant, ty)),
                Err(error) => self.text.refuse(error.message().into()),
            }
        }
        if let Some(mode) = op.property(ir, "roundingmode") {
            arguments.push(Argument::Mode(format!("round.{}", case_name(&ROUNDING, mode))));
        }
        if let Some(mode) = op.property(ir, "fpExceptionBehavior") {
            arguments.push(Argument::Mode(format!("fpexcept.{}", case_name(&FP_EXCEPTIONS, mode))));
        }
        arguments.extend(op.property(ir, "scope").map(Argument::Scope));
        let is_masked_read = name == MaskedLoad::NAME || name == MaskedGather::NAME;
        if is_masked_read && arguments.len() == 2 {
            arguments.push(Argument::Constant(Constant::Poison, op.result_type(ir, 0)));
        }
        let attributes = op.property(ir, "arg_attrs");
        let mut arguments: Arguments = arguments
            .into_iter()
            .enumerate()
            .map(|(index, argument)| (argument, dictionary_at(attributes, index)))
            .collect();
        if let Some(alignment) = op.property(ir, "alignment") {
            let is_masked_write = name == MaskedStore::NAME || name == MaskedScatter::NAME;
            arguments[usize::from(is_masked_write)].1 = only_entry("llvm.align", alignment);
        }
        arguments
    }
}

fn only_entry(name: &str, value: Attr) -> &'static [(Name, Attr)] {
    Attr::dictionary(&[(Name::new(name), value)]).as_dictionary().unwrap_or_default()
}
