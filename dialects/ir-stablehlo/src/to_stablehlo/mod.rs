//! `chlo-legalize-to-stablehlo`: each op of `chlo` as a formula of `stablehlo`.
//!
//! Functions of floats are computed in `f64` and rounded once, so one formula serves all types.

mod bits;
mod elementary;
mod error_function;
mod gamma;
mod series;
mod structured;

use ir_core::{Diagnostic, InsertPoint, Ir, Op, Rewriter, Type, Values};
use ir_pass::{Pass, PassContext, PassInfo, PassOutcome};
use series::Precision;

use crate::chlo::fold::as_element;
use crate::emit::{Builder, Emit, Term, Terms, single};

pub(crate) const INFO: PassInfo =
    PassInfo::new("chlo-legalize-to-stablehlo", "Spell out the ops of CHLO in StableHLO", |_, _| {
        Ok(Box::new(ToStablehlo))
    });

struct ToStablehlo;

impl Pass for ToStablehlo {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let ops: Vec<Op> = root.descendants(ir).into_iter().filter(|op| op.name(ir).dialect() == "chlo").collect();
        for &op in &ops {
            if let Some(reason) = obstacle(ir, op) {
                return Err(op.error(ir, format!("cannot be lowered: {reason}")));
            }
        }
        let builder = Builder::before(ir, root);
        for &op in &ops {
            builder.at(InsertPoint::Before(op), || builder.on_behalf_of(op, || replace(&builder, op)));
        }
        Ok((!ops.is_empty()).into())
    }
}

fn short_name(ir: &Ir, op: Op) -> &'static str {
    op.name(ir).as_str().trim_start_matches("chlo.")
}

fn obstacle(ir: &Ir, op: Op) -> Option<&'static str> {
    let name = short_name(ir, op);
    let needs_sizes = name.starts_with("broadcast_") || matches!(name, "top_k" | "ragged_dot" | "scan");
    let needs_floats = matches!(name, "bessel_i1e" | "broadcast_polygamma" | "broadcast_next_after");
    let is_number = |ty: Type| ty.is_float() || ty.is_integer() || ty.complex_part().is_some();
    let types = [&op.operand_types(ir)[..], &op.result_types(ir)[..]].concat();
    if !op.def(ir).is_registered() {
        Some("it is not known")
    } else if !types.iter().all(|ty| is_number(ty.element_or_self())) {
        Some("its elements must be plain numbers")
    } else if !types.iter().all(|ty| ty.rank().is_some()) {
        Some("its ranks must be known")
    } else if needs_sizes && !types.iter().all(|ty| ty.has_static_shape()) {
        Some("its shapes must be static")
    } else if needs_floats && !types[0].element_or_self().is_float() {
        Some("its elements must be floats")
    } else if name == "constant_like" && op.property(ir, "value").and_then(as_element).is_none() {
        Some("its value must be a plain number")
    } else {
        None
    }
}

fn replace(b: Emit<'_>, op: Op) {
    let name = b.read(|ir| short_name(ir, op));
    let operands: Terms<'_> = b.read(|ir| op.operands(ir).iter().map(|&operand| b.term(operand)).collect());
    let value = || b.property(op, "value");
    let new = match name {
        "constant" => single(b.constant(value())),
        "constant_like" => {
            let element = as_element(value()).expect("it has been checked");
            single(operands[0].filled_with_typed(element, b.results(op)[0].element()))
        }
        "top_k" => structured::top_k(operands[0], b.results(op)[0].shape()),
        "ragged_dot" => single(structured::ragged_dot(op, &operands)),
        "scan" => structured::scan(b, op, &operands),
        _ => single(match name.strip_prefix("broadcast_") {
            Some(name) => structured::broadcasting(op, name, &operands),
            None => elementwise(name, &operands).expect("each op of `chlo` has a formula"),
        }),
    };
    // A result may say more or less of its shape than the operands do.
    let fit = |(new, old): (Term<'_>, Term<'_>)| {
        if new.ty == old.ty { new.value } else { new.cast("stablehlo.convert", old.ty).value }
    };
    let values: Values = new.into_iter().zip(b.results(op)).map(fit).collect();
    b.edit(|ir| Rewriter::new(ir).replace(op, &values));
}

/// `None` if `chlo` has no such elementwise op.
fn elementwise<'b>(name: &str, operands: &[Term<'b>]) -> Option<Term<'b>> {
    let x = operands[0];
    let precision = Precision::of(x.element());
    let wide =
        |index: usize| operands[index].converted(if x.is_complex() { Type::complex(Type::F64) } else { Type::F64 });
    let result = match name {
        "conj" => x.conjugate(),
        "square" => x * x,
        "tan" => x.unary("stablehlo.tan"),
        "is_inf" => return Some(wide(0).abs().eq(f64::INFINITY)),
        "is_pos_inf" => return Some(wide(0).eq(f64::INFINITY)),
        "is_neg_inf" => return Some(wide(0).eq(f64::NEG_INFINITY)),
        "mulhi" => bits::high_product(x, operands[1]),
        "next_after" => bits::next_after(x, operands[1]),
        "asin" => elementary::asin(wide(0)),
        "acos" => elementary::acos(wide(0)),
        "atan" => elementary::atan(wide(0)),
        "asinh" => elementary::asinh(wide(0)),
        "acosh" => elementary::acosh(wide(0)),
        "atanh" => elementary::atanh(wide(0)),
        "sinh" => elementary::sinh(wide(0)),
        "cosh" => elementary::cosh(wide(0)),
        "_asin_acos_kernel" => elementary::asin_kernel(wide(0)),
        "erf" => error_function::erf(wide(0), precision),
        "erfc" => error_function::erfc(wide(0), precision),
        "erf_inv" => error_function::inverse(wide(0), precision),
        "bessel_i1e" => series::scaled_bessel(wide(0), precision),
        "lgamma" => gamma::log_gamma(wide(0)),
        "digamma" => gamma::digamma(wide(0)),
        "polygamma" => gamma::polygamma(wide(0), wide(1)),
        "zeta" => gamma::zeta(wide(0), wide(1)),
        _ => return None,
    };
    Some(result.converted(x.element()))
}
