//! StableHLO in the library, and in what was stored before it was built in.

use ir_opt::hlo::stablehlo::ops::{Compare, Concatenate, Pad};
use ir_opt::ir::{Attr, InsertPoint, Location, Type};
use ir_opt::parser::{Source, parse_attr};
use ir_opt::{Ir, json};

use crate::support::{lenient, parse_in};
use crate::{assert_panics, find};

#[test]
fn builders_infer_results() {
    let text =
        "func.func @f(%a: tensor<?x3xf32, #stablehlo.bounds<4, ?>>, %b: tensor<2x3xf32>, %s: tensor<f32>) {\nreturn\n}";
    let mut ir = ir_opt::parse(text).unwrap();
    let end = InsertPoint::Before(find(&ir, "func.return"));
    let &[a, b, scalar] = end.block(&ir).arguments(&ir) else { panic!("it has three arguments") };
    let location = Location::UNKNOWN;
    let first = Attr::int(Type::I64, 0);
    let joined = ir.insert(end, Concatenate::build(&[a, b]).dimension(first).at(location));
    let ones = Attr::i64_array(&[1, 1]);
    let padded = Pad::build(b, scalar).edge_padding_low(ones).edge_padding_high(ones).interior_padding(ones);
    let padded = ir.insert(end, padded.at(location));
    let direction = parse_attr(ir.context(), "#stablehlo<comparison_direction LT>").unwrap();
    let compared = ir.insert(end, Compare::build(a, b).comparison_direction(direction).at(location));
    assert_eq!(
        [joined, padded, compared].map(|op| op.result_type(&ir, 0).to_string()),
        ["tensor<?x3xf32, #stablehlo.bounds<6, ?>>", "tensor<5x7xf32>", "tensor<2x3xi1>"]
    );
    ir.verify().unwrap();
    assert_panics("equal ranks", || ir.insert(end, Concatenate::build(&[b, scalar]).dimension(first).at(location)));
}

#[test]
fn json_from_before_the_dialects_were_known_opens_whole() {
    let without = ir_opt::dialects::context().with_unregistered_dialects(true);
    for text in [
        include_str!("../../../fixtures/stablehlo/syntax.out"),
        include_str!("../../../fixtures/chlo/syntax.out"),
        include_str!("../../../fixtures/sdy/syntax.out"),
    ] {
        let stored = json::print(&parse_in(&without, text).unwrap());
        let mut opened: Ir = json::parse(&lenient(), &Source::new("<json>", &stored)).unwrap();
        let printed = ir_opt::print(&opened);
        assert_eq!(ir_opt::print(&ir_opt::parse(&printed).unwrap()).trim_end(), text.trim_end());
        ir_opt::run_passes(&mut opened, "inline,stablehlo-aggressive-simplification,canonicalize,sccp,cse").unwrap();
    }
}
