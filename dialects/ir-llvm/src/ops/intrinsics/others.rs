//! The intrinsics for hints, debugging, strict floats, coroutines and variable arguments.

use ir_core::constraints::{
    ANY, AttrConstraint, AttrSyntax, BOOL_ATTR, I1, I32, I32_ATTR, I64_ATTR, SIGNLESS_INTEGER, TypeConstraint,
};
use ir_core::{Arity, Attr, OpDefBuilder, Traits, Type};

use super::memory::POINTER_FORMAT;
use super::{calls, computing, plain_ops, taking};
use crate::attrs::debug::{EXPRESSION, EXPRESSION_ATTR, LABEL_NODE, LOCAL_VARIABLE};
use crate::attrs::enums::{FP_EXCEPTIONS, ROUNDING, int_case};
use crate::attrs::hints::ALIAS_SCOPE;
use crate::attrs::parameters::kind;
use crate::interfaces::environment_effects;
use crate::types::constraints::{INTEGERS, LLVM, POINTER, POINTERS, TOKEN_TYPE, VECTOR};
use crate::types::pointer;

const PTR: (&str, TypeConstraint) = ("ptr", POINTER);
const HANDLE: (&str, TypeConstraint) = ("handle", POINTER);
const TYPED_OPERANDS: &str = "operands attr-dict `:` functional-type(operands, results)";
const BARE_RESULT: &str = "attr-dict `:` type($res)";

fn default_pointer() -> TypeConstraint {
    TypeConstraint::exactly("`!llvm.ptr`", pointer(0))
}

/// An operation on floats that minds exceptions, and if it rounds, the rounding mode.
fn constrained(op: OpDefBuilder, rounds: bool) -> OpDefBuilder {
    let mut op = computing(op, &[("input", LLVM)]);
    if rounds {
        op = op.property("roundingmode", Arity::One, int_case("a rounding mode", &ROUNDING));
    }
    let mode = if rounds { "$roundingmode" } else { "" };
    calls!(op, [Result, Argument(0)])
        .property("fpExceptionBehavior", Arity::One, int_case("a way to treat exceptions", &FP_EXCEPTIONS))
        .effects(environment_effects)
        .format(&format!("$input {mode} $fpExceptionBehavior attr-dict `:` type($input) `to` type($res)"))
}

fn debug_record(op: OpDefBuilder, value: TypeConstraint) -> OpDefBuilder {
    taking(op, &[("value", value)])
        .property("varInfo", Arity::One, kind("an `#llvm.di_local_variable`", &LOCAL_VARIABLE))
        .property("locationExpr", Arity::One, EXPRESSION_ATTR.with_default(&|| EXPRESSION.attr(&[Attr::array(&[])])))
        .format("qualified($varInfo) (qualified($locationExpr)^)? `=` $value `:` type($value) attr-dict")
}

/// Adds a text about the first operand, and the place where it stands in the source.
fn annotation(op: OpDefBuilder, subject: TypeConstraint) -> OpDefBuilder {
    let op = taking(op, &[("subject", subject), ("text", POINTER), ("file", POINTER), ("line", I32)]);
    calls!(op, [Argument(0), Argument(1)]).same_type(&["text", "file"])
}

fn pointer_annotation(op: OpDefBuilder) -> OpDefBuilder {
    taking(annotation(op, POINTER), &[("arguments", POINTER)]).same_type(&["text", "arguments"])
}

fn giving_subject(op: OpDefBuilder) -> OpDefBuilder {
    computing(op, &[]).same_type(&["subject", "res"])
}

fn invariant_group(op: OpDefBuilder) -> OpDefBuilder {
    calls!(computing(op, &[PTR]), [Result]).same_type(&["ptr", "res"]).format(POINTER_FORMAT)
}

fn expectation(op: OpDefBuilder) -> OpDefBuilder {
    computing(op, &[("value", SIGNLESS_INTEGER), ("expected", SIGNLESS_INTEGER)])
        .traits(Traits::PURE)
        .same_type(&["value", "expected", "res"])
}

fn matrix_access(op: OpDefBuilder) -> OpDefBuilder {
    taking(op, &[PTR, ("stride", SIGNLESS_INTEGER)])
        .property("isVolatile", Arity::One, BOOL_ATTR)
        .property("rows", Arity::One, I32_ATTR)
        .property("columns", Arity::One, I32_ATTR)
}

/// A step of a coroutine that has a result, and spells all its types.
fn coroutine(op: OpDefBuilder, operands: &[(&'static str, TypeConstraint)]) -> OpDefBuilder {
    calls!(computing(op, operands), []).format(TYPED_OPERANDS)
}

plain_ops! {
    "expect" => |op| calls!(expectation(op), [Result]).format("$value `,` $expected attr-dict `:` type($value)");
    "expect.with.probability" => |op| calls!(expectation(op), [Result], 2: "prob")
        .property("prob", Arity::One, AttrConstraint::new("an `f64`", AttrSyntax::Typed(Type::F64)))
        .format("$value `,` $expected `,` $prob attr-dict `:` type($value)");
    "is.constant" => |op| calls!(taking(op, &[("value", LLVM)]), [Argument(0)])
        .result("res", Arity::One, I1)
        .traits(Traits::PURE);
    "ssa.copy" => |op| calls!(computing(op, &[("value", ANY)]), [Result])
        .traits(Traits::PURE)
        .same_type(&["value", "res"])
        .format("$value attr-dict `:` type($value)");
    "annotation" => |op| giving_subject(annotation(op, SIGNLESS_INTEGER));
    "ptr.annotation" => |op| giving_subject(pointer_annotation(op));
    "var.annotation" => pointer_annotation;

    "ptrmask" => |op| calls!(computing(op, &[("ptr", POINTERS), ("mask", INTEGERS)]), [Result, Argument(1)])
        .traits(Traits::PURE)
        .same_type(&["ptr", "res"])
        .format(TYPED_OPERANDS);
    "threadlocal.address" => |op| calls!(computing(op, &[PTR]), [Argument(0)]).traits(Traits::PURE);
    "invariant.start" => |op| calls!(taking(op, &[PTR]), [Argument(1)], 0: "size")
        .result("res", Arity::One, default_pointer())
        .property("size", Arity::One, I64_ATTR)
        .format("$size `,` $ptr attr-dict `:` type($ptr)");
    "invariant.end" => |op| calls!(taking(op, &[("start", default_pointer()), PTR]), [Argument(2)], 1: "size")
        .property("size", Arity::One, I64_ATTR)
        .format("$start `,` $size `,` $ptr attr-dict `:` type($ptr)");
    "launder.invariant.group" => invariant_group;
    "strip.invariant.group" => invariant_group;
    "experimental.noalias.scope.decl" => |op| calls!(op, [])
        .property("scope", Arity::One, kind("an `#llvm.alias_scope`", &ALIAS_SCOPE))
        .format("$scope attr-dict");

    "matrix.column.major.load" => |op| {
        calls!(matrix_access(op), [Result, Argument(1)], 2: "isVolatile", 3: "rows", 4: "columns")
            .result("res", Arity::One, VECTOR)
            .format(
                "$ptr `,` `<` `stride` `=` $stride `>` attr-dict \
                 `:` type($res) `from` type($ptr) `stride` type($stride)",
            )
    };
    "matrix.column.major.store" => |op| {
        let op = matrix_access(taking(op, &[("matrix", VECTOR)]));
        calls!(op, [Argument(0), Argument(2)], 3: "isVolatile", 4: "rows", 5: "columns").format(
            "$matrix `,` $ptr `,` `<` `stride` `=` $stride `>` attr-dict \
             `:` type($matrix) `to` type($ptr) `stride` type($stride)",
        )
    };

    "dbg.declare" => |op| debug_record(op, POINTER);
    "dbg.value" => |op| debug_record(op, LLVM);
    "dbg.label" => |op| op
        .property("label", Arity::One, kind("an `#llvm.di_label`", &LABEL_NODE))
        .format("$label attr-dict");
    "debugtrap" => |op| calls!(op, []).format("attr-dict");
    "ubsantrap" => |op| calls!(op, [], 0: "failureKind")
        .property("failureKind", Arity::One, AttrConstraint::new("an `i8` integer", AttrSyntax::Typed(Type::I8)))
        .format("prop-dict attr-dict");

    "experimental.constrained.fpext" => |op| constrained(op, false);
    "experimental.constrained.fptrunc" => |op| constrained(op, true);
    "experimental.constrained.sitofp" => |op| constrained(op, true);
    "experimental.constrained.uitofp" => |op| constrained(op, true);

    "coro.id" => |op| coroutine(op, &[("align", I32), ("promise", POINTER), ("function", POINTER), ("parts", POINTER)]);
    "coro.begin" => |op| coroutine(op, &[("id", TOKEN_TYPE), ("memory", POINTER)]);
    "coro.save" => |op| coroutine(op, &[HANDLE]);
    "coro.end" => |op| coroutine(op, &[HANDLE, ("unwind", I1), ("returned", TOKEN_TYPE)]);
    "coro.free" => |op| coroutine(op, &[("id", TOKEN_TYPE), HANDLE]);
    "coro.promise" => |op| coroutine(op, &[HANDLE, ("align", I32), ("from", I1)]);
    "coro.size" => |op| calls!(computing(op, &[]), [Result]).format(BARE_RESULT);
    "coro.align" => |op| calls!(computing(op, &[]), [Result]).format(BARE_RESULT);
    "coro.resume" => |op| calls!(taking(op, &[PTR]), []).format(POINTER_FORMAT);
    "coro.suspend" => |op| {
        let token = TypeConstraint::exactly("`!llvm.token`", crate::types::TOKEN.ty(&[]));
        calls!(computing(op, &[("save", token), ("final", I1)]), []).format("$save `,` $final attr-dict `:` type($res)")
    };

    "eh.typeid.for" => |op| calls!(computing(op, &[PTR]), [Argument(0)]).format(TYPED_OPERANDS);
    "vastart" => |op| calls!(taking(op, &[PTR]), [Argument(0)]).format(POINTER_FORMAT);
    "vaend" => |op| calls!(taking(op, &[PTR]), [Argument(0)]).format(POINTER_FORMAT);
    "vacopy" => |op| calls!(taking(op, &[("to", POINTER), ("from", POINTER)]), [Argument(0)])
        .format("$from `to` $to attr-dict `:` type(operands)");
}
