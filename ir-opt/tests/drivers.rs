//! The pass manager, the greedy driver and dialect conversion, through the public API.

mod support;

use std::sync::atomic::{AtomicUsize, Ordering};

use ir_opt::Ir;
use ir_opt::ir::{Attr, Diagnostic, Op, OpState, Pattern, PatternSet, Severity, Type};
use ir_opt::pass::passes::Canonicalize;
use ir_opt::pass::{
    Analysis, Conversion, ConversionTarget, GreedyOptions, Pass, PassContext, PassManager, PassOutcome, Pipeline,
    TypeConverter, rewrite_greedily,
};
use support::{lenient, parse_in};

struct Closure<F>(F);

impl<F: Fn(&mut Ir, Op, &mut PassContext) -> PassOutcome + Send + Sync> Pass for Closure<F> {
    fn name(&self) -> &str {
        "closure"
    }

    fn run(&self, ir: &mut Ir, op: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        Ok(self.0(ir, op, context))
    }
}

#[test]
fn the_pass_that_breaks_the_ir_is_named() {
    let breaker = || {
        Closure(|ir: &mut Ir, function: Op, _: &mut PassContext| {
            ir.erase_op(function.descendants(ir)[0]);
            PassOutcome::Changed
        })
    };
    let manager = || PassManager::new(Pipeline::new().nest(Pipeline::on("func.func").pass(breaker())));
    let program = || ir_opt::parse("func.func @f() { return }").unwrap();
    assert!(
        manager()
            .run(&mut program())
            .unwrap_err()
            .to_string()
            .contains("the pass `closure` left IR that does not verify")
    );
    let mut broken = program();
    manager().with_verifier(false).run(&mut broken).unwrap();
    assert!(ir_opt::print(&broken).starts_with("\"builtin.module\""));
}

#[test]
fn a_reported_error_stops_the_pipeline_whatever_follows_it() {
    let reporter = Closure(|_: &mut Ir, _: Op, context: &mut PassContext| {
        context.report(Diagnostic::error("wrong"));
        context.report(Diagnostic::new(Severity::Remark, "by the way"));
        PassOutcome::Unchanged
    });
    let error = PassManager::new(Pipeline::new().pass(reporter)).run(&mut ir_opt::parse("").unwrap()).unwrap_err();
    assert_eq!(error.to_string(), "error: wrong\nremark: by the way");
}

#[test]
fn one_canonicalizer_follows_the_patterns_of_each_context() {
    let erase = Pattern::new("erase", |rewriter, op: Op| {
        rewriter.erase(op);
        Some(())
    });
    let plain = lenient();
    let erasing = plain.clone().with_pattern(plain.op_name("demo.op"), erase);
    let manager = PassManager::new(Pipeline::new().pass(Canonicalize::default()));
    for (context, ops_left) in [(&plain, 1), (&erasing, 0), (&plain, 1)] {
        let mut ir = parse_in(context, "\"demo.op\"() : () -> ()").unwrap();
        manager.run(&mut ir).unwrap();
        assert_eq!(ir.root().children(&ir).count(), ops_left);
    }
}

#[test]
fn analyses_last_until_a_change() {
    static COMPUTED: AtomicUsize = AtomicUsize::new(0);
    struct Counted;
    impl Analysis for Counted {
        fn compute(_: &Ir, _: Op) -> Self {
            COMPUTED.fetch_add(1, Ordering::Relaxed);
            Counted
        }
    }
    let asking = |outcome| {
        Closure(move |ir: &mut Ir, op: Op, context: &mut PassContext| {
            context.analysis::<Counted>(ir, op);
            outcome
        })
    };
    let pipeline = Pipeline::new()
        .pass(asking(PassOutcome::Unchanged))
        .pass(asking(PassOutcome::Changed))
        .pass(asking(PassOutcome::Unchanged));
    PassManager::new(pipeline).run(&mut ir_opt::parse("").unwrap()).unwrap();
    assert_eq!(COMPUTED.load(Ordering::Relaxed), 2);
}

#[test]
fn patterns_that_never_converge_are_stopped_and_named() {
    let context = lenient();
    let ping = context.op_name("demo.ping");
    let pong = context.op_name("demo.pong");
    let mut patterns = PatternSet::default();
    for (from, name, to) in [(ping, "to-pong", pong), (pong, "to-ping", ping)] {
        patterns.add(from, name, move |rewriter, op: Op| {
            rewriter.replace_with(op, OpState::new(to, op.location(rewriter)));
            Some(())
        });
    }
    let mut ir = parse_in(&context, "\"demo.ping\"() : () -> ()").unwrap();
    let root = ir.root();
    let outcome = rewrite_greedily(&mut ir, root, &patterns, &GreedyOptions::default());
    assert_eq!(outcome.unconverged.unwrap(), ["the pattern `to-ping`", "the pattern `to-pong`"]);
}

#[test]
fn canonicalize_warns_at_its_limit() {
    let mut ir =
        ir_opt::parse("func.func @f(%a: i32) -> i32 { %0 = arith.xori %a, %a : i32\n return %0 : i32 }").unwrap();
    let warnings = ir_opt::run_passes(&mut ir, "canonicalize{max-iterations=1}").unwrap();
    assert!(warnings[0].message().ends_with("still applied: the fold of `arith.xori`"), "{warnings:?}");
}

/// Turns `!toy.number` into `i64`, and the ops of `toy` into those of `arith`.
fn lowering(types: TypeConverter) -> Conversion {
    let name = |name| lenient().op_name(name);
    let types = types.rule(|_, ty| ty.is_opaque().then_some(Type::I64));
    let is_converted = |types: TypeConverter| move |ir: &Ir, op: Op| types.is_legal(ir, op);
    let target = ConversionTarget::default()
        .legal_dialects(&["arith"])
        .illegal_dialects(&["toy"])
        .dialect_legal_if("func", is_converted(types.clone()))
        .dialect_legal_if("cf", is_converted(types.clone()));
    let conversion = Conversion::new(target)
        .with_types(types)
        .pattern(name("toy.double"), "double-to-add", move |rewriter, op: Op, operands| {
            let ty = op.result_type(rewriter, 0);
            let add =
                OpState::new(name("toy.add"), op.location(rewriter)).operands(&[op.operand(rewriter, 0); 2]).result(ty);
            operands
                .first()
                .filter(|_| op.attribute(rewriter, "stubborn").is_none())
                .map(|_| _ = rewriter.replace_with(op, add))
        })
        .pattern(name("toy.add"), "add-to-arith", move |rewriter, op: Op, operands| {
            let add = OpState::new(name("arith.addi"), op.location(rewriter)).operands(operands);
            rewriter.replace_with(op, add);
            Some(())
        });
    ["func.func", "func.call", "func.return", "cf.br"].into_iter().fold(conversion, |conversion, op| {
        conversion
            .pattern(name(op), "convert-types", |rewriter, op: Op, operands| rewriter.convert_in_place(op, operands))
    })
}

fn convert(conversion: &Conversion, body: &str, is_full: bool) -> Result<String, String> {
    let text = format!("!n = !toy.number\nfunc.func @f(%x: !n) -> !n {{\n{body}\n}}");
    let mut ir = parse_in(&lenient(), &text).unwrap();
    let root = ir.root();
    if is_full { conversion.apply_full(&mut ir, root) } else { conversion.apply_partial(&mut ir, root) }
        .map_err(|error| error.to_string())?;
    ir.verify().unwrap();
    Ok(ir_opt::print(&ir).lines().map(str::trim).collect::<Vec<_>>().join("\n"))
}

#[test]
fn a_conversion_changes_signatures_blocks_and_ops() {
    let body = "%0 = \"toy.double\"(%x) : (!n) -> !n\ncf.br ^next(%0 : !n)\n^next(%y: !n):\n%1 = call @f(%y) : (!n) -> !n\nreturn %1 : !n";
    assert_eq!(
        convert(&lowering(TypeConverter::default()), body, true).unwrap(),
        "module {\nfunc.func @f(%arg0: i64) -> i64 {\n%0 = arith.addi %arg0, %arg0 : i64\ncf.br ^bb1(%0 : i64)\n\
         ^bb1(%1: i64):  // pred: ^bb0\n%2 = call @f(%1) : (i64) -> i64\nreturn %2 : i64\n}\n}"
    );
}

#[test]
fn a_partial_conversion_bridges_what_stays() {
    let body = "%0 = \"other.op\"(%x) : (!n) -> !n\nreturn %0 : !n";
    let plain = lowering(TypeConverter::default());
    assert_eq!(convert(&plain, body, false).unwrap().matches("unrealized_conversion_cast").count(), 2);
    assert_eq!(
        convert(&plain, body, true).unwrap_err(),
        "test.mlir:3:6: error: `other.op` stays illegal: no pattern converts it"
    );
    let materializing = lowering(TypeConverter::default().materialization(|rewriter, value, ty, location| {
        let bridge = OpState::new(rewriter.context().op_name("other.bridge"), location)
            .with("boxes", Attr::bool(ty.is_opaque()));
        Some(rewriter.value(bridge.operand(value).result(ty)))
    }));
    let text = convert(&materializing, body, false).unwrap();
    assert!(
        text.contains("(%arg0) {boxes = true}")
            && text.contains("(%1) {boxes = false}")
            && !text.contains("unrealized"),
        "{text}"
    );
}

#[test]
fn a_failed_conversion_says_which_patterns_refused() {
    let error = convert(
        &lowering(TypeConverter::default()),
        "%0 = \"toy.double\"(%x) {stubborn} : (!n) -> !n\nreturn %0 : !n",
        false,
    )
    .unwrap_err();
    assert!(error.ends_with("`toy.double` stays illegal: none of its patterns applied (`double-to-add`)"), "{error}");
}
