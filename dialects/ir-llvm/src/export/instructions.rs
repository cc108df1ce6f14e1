//! One instruction for each op, with its flags and metadata.

use ir_core::{Attr, Ir, Op, OpView, Type, Value};

use super::functions::Body;
use super::locations::identity_of_function;
use super::metadata::Request;
use super::text::string;
use super::{Exported, not_lowered};
use crate::attrs::enums::{ATOMIC_BIN_OP, FAST_MATH, FLOAT_PREDICATE, INT_PREDICATE, ORDERING, case_name, number};
use crate::attrs::parameters::{field, integers, items, unsigned};
use crate::ops::intrinsics::Intrinsic;
use crate::ops::{
    AddrSpaceCast, Alloca, AtomicRmw, Bitcast, CmpXchg, FPExt, FPTrunc, GetElementPtr, Index, LandingPad, Load,
    ShuffleVector, Store, Switch, Trunc,
};
use crate::types;
use crate::types::constraints::LOADABLE;

/// The flags of `getelementptr`, each with a space before it.
pub(super) fn no_wrap_flags(ir: &Ir, address: GetElementPtr) -> &'static str {
    // `inbounds` implies `nusw`.
    const SPELLINGS: [&str; 8] =
        ["", " inbounds", " nusw", " inbounds", " nuw", " inbounds nuw", " nusw nuw", " inbounds nuw"];
    SPELLINGS[unsigned(address.noWrapFlags(ir)) as usize % 8]
}

/// Whether LLVM allows fast-math flags on a `select` or a call that gives `ty`.
fn takes_fast_math(ty: Type) -> bool {
    match (types::as_array(ty), types::struct_as_written(ty)) {
        (Some((element, _)), _) => takes_fast_math(element),
        (_, Some(structure)) => {
            let first = structure.members.first().filter(|&&first| types::is_float(types::scalar(first)));
            structure.name.is_none()
                && first.is_some_and(|first| structure.members.iter().all(|member| member == first))
        }
        _ => types::is_float(types::scalar(ty)),
    }
}

/// The results that the instruction for `op` has. `llvm.intr.coro.end` has one that LLVM 22 has dropped.
pub(super) fn results_of(ir: &Ir, op: Op) -> &[Value] {
    if op.name(ir).as_str() == "llvm.intr.coro.end" { &[] } else { op.results(ir) }
}

/// Whether `op` is a cast to the type that its operand has. It needs no instruction, and LLVM would refuse most.
pub(super) fn is_idle_cast(ir: &Ir, op: Op) -> bool {
    [Bitcast::NAME, AddrSpaceCast::NAME, Trunc::NAME, FPTrunc::NAME, FPExt::NAME].contains(&op.name(ir))
        && op.operand(ir, 0).ty(ir) == op.result_type(ir, 0)
}

/// Whether LLVM has the cast `opcode` between these types.
fn is_valid_cast(opcode: &str, from: Type, to: Type) -> bool {
    let width = |ty: Type| {
        let scalar = types::scalar(ty);
        scalar.width().or(types::is_float(scalar).then_some(128)).map(i64::from)
    };
    let size = |ty: Type| width(ty)?.checked_mul(ty.shape().map_or(1, |shape| shape[0]));
    let same_lanes = from.shape() == to.shape();
    from.is_scalable() == to.is_scalable()
        && match opcode {
            "trunc" | "fptrunc" => same_lanes && width(from) > width(to),
            "zext" | "sext" | "fpext" => same_lanes && width(from) < width(to),
            "bitcast" => size(from).zip(size(to)).is_none_or(|(from, to)| from == to),
            "addrspacecast" => same_lanes && from != to,
            _ => same_lanes,
        }
}

impl Body<'_> {
    pub fn instruction(&mut self, op: Op) -> Exported {
        let ir = self.ir;
        let opcode = op.name(ir).as_str().strip_prefix("llvm.").filter(|_| op.def(ir).is_registered());
        let opcode = opcode.ok_or_else(|| not_lowered(ir, op))?;
        match opcode {
            "blocktag" => return Ok(()),
            "intr.dbg.value" | "intr.dbg.declare" | "intr.dbg.label" => {
                self.debug_record(op, &opcode["intr.dbg.".len()..]);
                return Ok(());
            }
            _ => {}
        }
        self.put("  ");
        if let [result] = *results_of(ir, op) {
            self.value(result).put(" = ");
        }
        self.operation(op, opcode)?;
        self.debug_location(op, op.location(ir)).attachments(op);
        self.put("\n");
        Ok(())
    }

    fn operation(&mut self, op: Op, opcode: &str) -> Exported {
        let ir = self.ir;
        let operands = op.operands(ir);
        match opcode {
            "add" | "sub" | "mul" | "udiv" | "sdiv" | "urem" | "srem" | "and" | "or" | "xor" | "shl" | "lshr"
            | "ashr" | "fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "icmp" | "fcmp" => {
                self.put(opcode).flags(op).put(" ").typed(operands[0]).put(", ").value(operands[1]);
            }
            "fneg" | "freeze" | "select" | "extractelement" | "insertelement" | "resume" => {
                self.put(opcode).flags(op).put(" ").typed_list(operands);
            }
            "trunc" | "zext" | "sext" | "fptrunc" | "fpext" | "fptoui" | "fptosi" | "uitofp" | "sitofp"
            | "ptrtoint" | "inttoptr" | "bitcast" | "addrspacecast" => self.cast(op, opcode),
            "extractvalue" | "insertvalue" => {
                let position = integers(op.property(ir, "position"));
                if position.is_empty() {
                    self.text.refuse("needs a position that is not empty".into());
                }
                self.put(opcode).put(" ").typed_list(operands);
                for index in position {
                    self.text.put(", ").show(index);
                }
            }
            "shufflevector" => self.shuffle(ShuffleVector::wrap(op)),
            "getelementptr" => self.address(GetElementPtr::wrap(op)),
            "alloca" => self.alloca(Alloca::wrap(op)),
            "load" => {
                let load = Load::wrap(op);
                self.put("load").access_kind(load.ordering(ir), load.volatile_(ir));
                self.text.ty(load.res(ir).ty(ir)).put(", ");
                self.typed(load.addr(ir)).ordering(op, &[load.ordering(ir)]);
            }
            "store" => {
                let store = Store::wrap(op);
                self.put("store").access_kind(store.ordering(ir), store.volatile_(ir));
                self.typed_list(operands).ordering(op, &[store.ordering(ir)]);
            }
            "atomicrmw" => {
                let update = AtomicRmw::wrap(op);
                self.text.put("atomicrmw ").flag(update.volatile_(ir), "volatile ");
                self.put(case_name(&ATOMIC_BIN_OP, update.bin_op(ir)).trim_start_matches('_')).put(" ");
                self.typed_list(operands).ordering(op, &[update.ordering(ir)]);
            }
            "cmpxchg" => {
                let exchange = CmpXchg::wrap(op);
                self.text.put("cmpxchg ").flag(exchange.weak(ir), "weak ").flag(exchange.volatile_(ir), "volatile ");
                self.typed_list(operands).ordering(op, &[exchange.success_ordering(ir), exchange.failure_ordering(ir)]);
            }
            "fence" => self.put("fence").ordering(op, op.property(ir, "ordering").as_slice()),
            "va_arg" => _ = self.put("va_arg ").typed(operands[0]).put(", ").text.ty(op.result_type(ir, 0)),
            "return" if operands.is_empty() => _ = self.put("ret void"),
            "return" => _ = self.put("ret ").typed(operands[0]),
            "unreachable" => _ = self.put("unreachable"),
            "br" => _ = self.put("br ").target(op, 0),
            "cond_br" => _ = self.put("br ").typed(operands[0]).put(", ").target(op, 0).put(", ").target(op, 1),
            "switch" => self.switch(Switch::wrap(op)),
            "indirectbr" => {
                self.put("indirectbr ").typed(operands[0]).put(", [");
                for successor in 0..op.successors(ir).len() {
                    self.text.comma(successor);
                    self.target(op, successor);
                }
                self.put("]");
            }
            "landingpad" => self.landing_pad(LandingPad::wrap(op)),
            "call" | "invoke" => self.function_call(op, opcode),
            "call_intrinsic" => self.named_intrinsic_call(OpView::wrap(op)),
            "inline_asm" => self.assembly(OpView::wrap(op)),
            _ => self.intrinsic_call(op, op.interface::<Intrinsic>(ir).ok_or_else(|| not_lowered(ir, op))?),
        }
        Ok(())
    }

    /// Writes the flags of `op`, and then its predicate, each with a space before it.
    pub fn flags(&mut self, op: Op) -> &mut Self {
        let ir = self.ir;
        let mut predicate = None;
        for (name, value) in op.properties(ir) {
            match name.as_bytes() {
                b"overflowFlags" => _ = self.put(["", " nsw", " nuw", " nuw nsw"][unsigned(value) as usize % 4]),
                b"isExact" => _ = self.put(" exact"),
                b"isDisjoint" => _ = self.put(" disjoint"),
                b"nonNeg" => _ = self.put(" nneg"),
                b"predicate" => predicate = Some(value),
                b"fastmathFlags" => self.fast_math(op, number(value).unwrap_or_default()),
                _ => {}
            }
        }
        if let Some(predicate) = predicate {
            let names = if op.is::<crate::ops::ICmp>(ir) { &INT_PREDICATE } else { &FLOAT_PREDICATE };
            self.put(" ").put(case_name(names, predicate).trim_start_matches('_'));
        }
        self
    }

    fn fast_math(&mut self, op: Op, mut flags: u64) {
        let ir = self.ir;
        let gives_floats = || op.results(ir).first().is_some_and(|result| takes_fast_math(result.ty(ir)));
        if flags == 0 || !op.is::<crate::ops::FCmp>(ir) && !gives_floats() {
            return;
        }
        for &(name, bits) in FAST_MATH.cases().iter().filter(|case| case.1 != 0) {
            if flags & bits == bits {
                self.put(" ").put(name);
                flags &= !bits;
            }
        }
    }

    fn cast(&mut self, op: Op, opcode: &str) {
        let input = op.operand(self.ir, 0);
        let from = input.ty(self.ir);
        let to = op.result_type(self.ir, 0);
        if is_valid_cast(opcode, from, to) {
            self.put(opcode).flags(op).put(" ");
        } else {
            self.text.refuse(format!("cannot turn `{from}` into `{to}` in LLVM"));
        }
        self.typed(input).put(" to ").text.ty(to);
    }

    fn shuffle(&mut self, shuffle: ShuffleVector) {
        let ir = self.ir;
        let ty = shuffle.res(ir).ty(ir);
        let lanes = shuffle.v1(ir).ty(ir).shape().map_or(0, |shape| shape[0]);
        self.put("shufflevector ").typed_list(shuffle.operands(ir)).put(", ");
        self.text.ty(ty.with_element(Type::I32));
        let mask = integers(shuffle.mask(ir));
        if mask.iter().all(|&lane| lane == 0) {
            self.put(" zeroinitializer");
            return;
        }
        self.put(" <");
        for (index, &lane) in mask.iter().enumerate() {
            match lane {
                -1 => _ = self.text.comma(index).put("i32 poison"),
                0.. if lane / 2 < lanes => _ = self.text.comma(index).put("i32 ").show(lane),
                _ => self.text.refuse(format!("has {lane} in its mask, but its vectors have no such element")),
            }
        }
        self.put(">");
    }

    fn address(&mut self, address: GetElementPtr) {
        let ir = self.ir;
        let mut ty = self.sized(address.elem_type(ir));
        self.text.put("getelementptr").put(no_wrap_flags(ir, address)).put(" ").result_type(ty).put(", ");
        self.typed(address.base(ir));
        for (position, index) in address.indices(ir).enumerate() {
            match index {
                Index::Constant(constant) => _ = self.text.put(", i32 ").show(constant),
                Index::Dynamic(value) => _ = self.put(", ").typed(value),
            }
            if position > 0 {
                ty = ty.and_then(|outer| index.step_into(outer));
            }
        }
        if ty.is_none() {
            self.text.refuse("has more indices than its type has levels".into());
        }
    }

    fn alloca(&mut self, alloca: Alloca) {
        let ir = self.ir;
        let element = self.sized(alloca.elem_type(ir));
        self.text.put("alloca ").flag(alloca.inalloca(ir), "inalloca ").result_type(element);
        self.put(", ").typed(alloca.count(ir)).text.alignment(", ", alloca.alignment(ir));
        if let Some(space @ 1..) = types::address_space(alloca.res(ir).ty(ir)) {
            self.text.put(", addrspace(").show(space).put(")");
        }
    }

    /// The type in `property`, which LLVM needs the size of.
    fn sized(&mut self, property: Attr) -> Option<Type> {
        let ty = property.as_type()?;
        if types::is_llvm_kind(ty) && !LOADABLE.accepts(ty) {
            self.text.refuse(format!("needs the size of `{ty}`, which has none"));
        }
        Some(ty)
    }

    fn access_kind(&mut self, ordering: Attr, volatile: Option<Attr>) {
        self.put(if unsigned(ordering) != 0 { " atomic " } else { " " }).text.flag(volatile, "volatile ");
    }

    /// Writes the scope, the orderings and the alignment of an access.
    fn ordering(&mut self, op: Op, orderings: &[Attr]) {
        if let Some(scope) = op.property(self.ir, "syncscope") {
            self.put(" syncscope(").put(&string(scope)).put(")");
        }
        for &ordering in orderings.iter().filter(|&&ordering| unsigned(ordering) != 0) {
            self.put(" ").put(case_name(&ORDERING, ordering));
        }
        self.text.alignment(", ", op.property(self.ir, "alignment"));
    }

    fn switch(&mut self, switch: Switch) {
        let ir = self.ir;
        let flag = switch.flag(ir);
        self.put("switch ").typed(flag).put(", ").target(*switch, 0).put(" [\n");
        let mut seen = rustc_hash::FxHashSet::default();
        for (case, value) in switch.values(ir).enumerate() {
            let mut digits = String::new();
            value.write_decimal(true, &mut digits);
            self.text.put("    ").ty(flag.ty(ir)).put(" ").put(&digits).put(", ");
            self.target(*switch, case + 1).put("\n");
            if !seen.insert(value) {
                self.text.refuse(format!("has the case {digits} twice"));
            }
        }
        self.put("  ]");
    }

    fn landing_pad(&mut self, pad: LandingPad) {
        let ir = self.ir;
        self.text.put("landingpad ").ty(pad.res(ir).ty(ir)).flag(pad.cleanup(ir), " cleanup");
        for &clause in pad.clauses(ir) {
            self.put(if types::as_array(clause.ty(ir)).is_some() { " filter " } else { " catch " }).typed(clause);
        }
    }

    /// A record without a place in the source would not be valid, and tells a debugger nothing.
    fn debug_record(&mut self, op: Op, kind: &str) {
        let ir = self.ir;
        let Some(place) = self.place(op.location(ir)) else { return };
        // LLVM drops all debug information if a record is about another function than its place.
        let subject = op.property(ir, "varInfo").or_else(|| op.property(ir, "label"));
        if subject.and_then(|subject| field(subject, "scope")).and_then(identity_of_function)
            != identity_of_function(place.scope)
        {
            return;
        }
        self.put("    #dbg_").put(kind).put("(");
        for &value in op.operands(ir) {
            self.typed(value).put(", ");
        }
        for part in ["varInfo", "locationExpr", "label"].into_iter().filter_map(|name| op.property(ir, name)) {
            self.text.node(op, Request::Debug(part)).put(", ");
        }
        self.text.node(op, Request::Place(place)).put(")\n");
    }

    fn attachments(&mut self, op: Op) {
        let tuple = |text: &str| Request::Tuple(text.into());
        for (name, value) in op.properties(self.ir).chain(op.attributes(self.ir).iter().copied()) {
            let (kind, request) = match name.as_bytes() {
                _ if value.as_array().is_some_and(<[Attr]>::is_empty) => continue,
                b"nontemporal" => ("nontemporal", tuple("i32 1")),
                b"invariant" => ("invariant.load", tuple("")),
                b"invariantGroup" => ("invariant.group", tuple("")),
                b"alias_scopes" => ("alias.scope", Request::List(value)),
                b"noalias_scopes" => ("noalias", Request::List(value)),
                b"access_groups" => ("llvm.access.group", Request::OneOrList(value)),
                b"llvm.mmra" => ("mmra", Request::OneOrList(value)),
                // LLVM takes one tag. Saying nothing is always right.
                b"tbaa" if items(Some(value)).len() == 1 => ("tbaa", Request::OneOrList(value)),
                b"loop_annotation" => ("llvm.loop", Request::Loop(value, self.subprogram)),
                b"branch_weights" => {
                    let weights: String = integers(value).iter().map(|weight| format!(", i32 {weight}")).collect();
                    ("prof", Request::Tuple(format!("!\"branch_weights\"{weights}")))
                }
                b"dereferenceable" => {
                    let kind =
                        if field(value, "mayBeNull").is_some() { "dereferenceable_or_null" } else { "dereferenceable" };
                    (kind, Request::Tuple(format!("i64 {}", field(value, "bytes").map_or(0, unsigned))))
                }
                _ => continue,
            };
            // Any op may carry an attribute with one of these names, but then it means nothing.
            if name == "llvm.mmra" || op.property(self.ir, &name.text()).is_some() {
                self.text.put(", !").put(kind).put(" ").node(op, request);
            }
        }
    }
}
