//! StableHLO's `check.expect_*` custom calls become calls of the runtime.

use ir_opt::Diagnostic;
use ir_opt::dialects::{arith, func, tensor};
use ir_opt::ir::{Attr, InsertPoint, Op, Rewriter, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::declare;
use crate::data::element_size;
use crate::runtime::{EXPECT, Expectation};

/// The tolerances of StableHLO's own interpreter.
const MOST_FLOATS_APART: u64 = 3;
const LARGEST_DIFFERENCE: f64 = 1e-3;

fn expectation(rw: &Rewriter<'_>, op: Op) -> Option<Expectation> {
    if op.name(rw).as_str() != "stablehlo.custom_call" {
        return None;
    }
    let element = op.operands(rw).first()?.ty(rw).element()?;
    match &*op.property(rw, "call_target_name")?.as_str()? {
        "check.expect_eq" => Some(Expectation::Equal(element)),
        "check.expect_close" => Some(Expectation::Close(element, 0, MOST_FLOATS_APART)),
        "check.expect_almost_eq" => Some(Expectation::Almost(element, LARGEST_DIFFERENCE)),
        _ => None,
    }
}

pub(super) fn replace_all(rw: &mut Rewriter<'_>) -> Result<Vec<Expectation>, Diagnostic> {
    let mut expectations = Vec::new();
    let mut functions: FxHashMap<Type, String> = FxHashMap::default();
    for op in rw.root().descendants(rw) {
        let Some(expectation) = expectation(rw, op) else { continue };
        let element = op.operand(rw, 0).ty(rw).element_or_self();
        let is_fit =
            matches!(op.operand_types(rw)[..], [_, other] if other.element() == Some(element)) && op.is_unused(rw);
        if !is_fit || element_size(element).is_none() {
            return Err(op.error(rw, "must compare two tensors of numbers of one type, and give nothing that is used"));
        }
        let any_shape = Type::new(TypeKind::Tensor { shape: None, element, encoding: None });
        let name = functions.entry(element).or_insert_with(|| {
            let name = format!("{EXPECT}.{element}");
            let function = declare(rw, &name, &[Type::INDEX, any_shape, any_shape]);
            let only_read = Attr::dictionary(&[("bufferization.access".into(), Attr::string("read"))]);
            rw.set_attribute(function, "arg_attrs", Attr::array(&[Attr::dictionary(&[]), only_read, only_read]));
            name
        });
        let location = op.location(rw);
        rw.set_insert_point(InsertPoint::Before(op));
        let number = rw.value(arith::build::index(expectations.len() as i64, location));
        let [actual, expected] =
            [0, 1].map(|index| rw.value(tensor::ops::Cast::build(op.operand(rw, index)).dest(any_shape).at(location)));
        rw.insert(func::build::call(name, &[number, actual, expected], &[], location));
        rw.erase(op);
        expectations.push(expectation);
    }
    Ok(expectations)
}
