//! The verifier has quick ways for plain ops. They must agree with the full check.

use ir_opt::ir::builtin::UnrealizedCast;
use ir_opt::ir::constraints::{ANY, I32_ATTR, INTEGER_LIKE};
use ir_opt::ir::{
    Arity, Attr, InsertPoint, Location, Op, OpDefBuilder, OpName, OpState, Rewriter, Traits, Type, Values,
};
use ir_opt::{Context, Ir};

use crate::support::{Random, program};

/// The verdict on a module with one `name` op. `seed` picks its parts.
fn verdict(name: OpName, seed: u64) -> Result<(), String> {
    let mut random = Random(seed);
    let types = [Type::I32, Type::I32, Type::I32, Type::I32, Type::I64, Type::F32];
    let mut ir = Ir::new(&Context::new());
    let mut rw = Rewriter::at_end(&mut ir);
    let mut state = OpState::new(name, Location::UNKNOWN);
    for _ in 0..*random.pick(&[1, 2, 2, 2, 2, 3]) {
        state = state.operand(rw.value(UnrealizedCast::at(Location::UNKNOWN).result(*random.pick(&types))));
    }
    for _ in name.def().results() {
        state = state.result(*random.pick(&types));
    }
    let six = Some(Attr::int(Type::I32, 6));
    rw.insert(state.with_optional("level", *random.pick(&[six, six, six, None, Some(Attr::UNIT)])));
    rw.insert(UnrealizedCast::at(Location::UNKNOWN).result(Type::I32));
    ir.verify().map_err(|error| error.to_string())
}

#[test]
fn no_trait_is_skipped() {
    let shapes: [fn(OpDefBuilder) -> OpDefBuilder; _] = [
        |op| op.operand("a", Arity::One, INTEGER_LIKE).operand("b", Arity::One, ANY).result("c", Arity::One, ANY),
        |op| {
            op.operand("a", Arity::One, ANY)
                .operand("b", Arity::One, ANY)
                .result("c", Arity::One, ANY)
                .same_type(&["b", "c"])
        },
        |op| op.operand("all", Arity::Variadic, INTEGER_LIKE),
    ];
    let mut verdicts = Vec::new();
    for traits in Traits::all().iter().chain([Traits::empty()]) {
        for shape in shapes {
            let describe = |op| shape(op).property("level", Arity::One, I32_ATTR).traits(traits);
            let quick = OpName::define("demo.op", describe).unwrap();
            // No quick way runs a hook of this kind.
            let full = OpName::define("demo.op", |op| describe(op).verify_regions(|_, _: Op| Ok(()))).unwrap();
            for seed in 0..12 {
                let wanted = verdict(full, seed);
                assert_eq!(verdict(quick, seed), wanted, "{traits:?}, seed {seed}");
                verdicts.push(wanted);
            }
        }
    }
    assert!(verdicts.iter().any(Result::is_ok) && verdicts.iter().any(Result::is_err));
}

#[test]
fn both_ways_agree_on_mutated_ops() {
    let original = ir_opt::parse(&program(1, 30)).unwrap();
    let mut random = Random(3);
    let mut faults = 0;
    for _ in 0..300 {
        let mut ir = original.clone();
        let mut ops = ir.root().descendants(&ir);
        ops.retain(|op| op.name(&ir).dialect() == "arith");
        let op = *random.pick(&ops);
        let other = *random.pick(&ops);
        match random.below(5) {
            0 => ir.set_type(op.result(&ir, 0), *random.pick(&[Type::I1, Type::I64, Type::F32, Type::INDEX])),
            1 => ir.set_operands(op, &Values::from_slice(other.operands(&ir))),
            2 if !op.def(&ir).properties().is_empty() => ir.set_property_at(op, 0, other.property_at(&ir, 0)),
            3 => ir.move_op(op, InsertPoint::End(other.block(&ir).unwrap())),
            _ => ir.replace_uses(op.result(&ir, 0), other.result(&ir, 0)),
        }
        let quick = ir.verify().map_err(|error| error.to_string());
        // An op with an attribute is checked in full.
        for op in ops {
            ir.set_attribute(op, "demo.mark", Attr::UNIT);
        }
        assert_eq!(quick, ir.verify().map_err(|error| error.to_string()));
        faults += usize::from(quick.is_err());
    }
    assert!((30..290).contains(&faults), "{faults}");
}
