//! The old ops and syntax of `linalg`.

use ir_core::{AffineMap, Attr, DYNAMIC, Era, Op, OpParser, OpState, ParseResult, Rewriter, Verdict, ensure};

use super::age::{Age, is_at_most};
use super::edit::{Checked, heir, needs, operands, replace, take};
use super::{NO_EQUIVALENT, OldOp};
use crate::linalg::attrs::{BINARY, CAST, CAST_UNSIGNED, Function, ITERATOR, UNARY};
use crate::linalg::body::Body;
use crate::linalg::formula::Formula;
use crate::linalg::structured::{Indexing, MEMOIZED_MAPS, indexed_shape, maps_attr, payload_type};
use crate::linalg::syntax::{add_body, parse_operands};
use crate::shared::shapes::extents;

/// Named products that are gone: each becomes the op `$target`, with the maps of a [`Formula`].
macro_rules! products {
    ($($name:literal => $target:literal, $formula:literal;)*) => {
        pub(super) const OPS: &[OldOp] = &[
            OldOp {
                names: "linalg.elemwise_unary linalg.elemwise_binary",
                parse: parse_elementwise,
                translate: elementwise,
            },
            OldOp {
                names: "linalg.conv_1d_ncw",
                parse: parse_product,
                translate: |rw, op| renamed(rw, op, "linalg.conv_1d_ncw_fcw"),
            },
            OldOp {
                names: "linalg.conv_2d_nhwc",
                parse: parse_product,
                translate: |rw, op| renamed(rw, op, "linalg.conv_2d_nhwc_fhwc"),
            },
            OldOp {
                names: "linalg.conv_3d_ncdhw",
                parse: parse_product,
                translate: |rw, op| renamed(rw, op, "linalg.conv_3d_ncdhw_fcdhw"),
            },
            $(OldOp {
                names: $name,
                parse: parse_product,
                translate: |rw, op| product(rw, op, $target, Formula($formula)),
            },)*
        ];
    };
}

products! {
    "linalg.matmul_unsigned" => "linalg.matmul", "mnk: mk kn mn";
    "linalg.matmul_transpose_a" => "linalg.matmul", "mnk: km kn mn";
    "linalg.matmul_transpose_b" => "linalg.matmul", "mnk: mk nk mn";
    "linalg.batch_matmul_transpose_a" => "linalg.batch_matmul", "bmnk: bkm bkn bmn";
    "linalg.batch_matmul_transpose_b" => "linalg.batch_matmul", "bmnk: bmk bnk bmn";
    "linalg.matmul_column_major" => "linalg.generic", "nmk: km nk nm";
    "linalg.conv_1d_nwc" => "linalg.generic", "nwfWc: nwc fWc nwf";
    "linalg.conv_3d_ndhwc" => "linalg.generic", "ndhwfDHWc: ndhwc fDHWc ndhwf";
    "linalg.conv_1d_input_ncw_filter_wcf" => "linalg.generic", "nfwWc: ncw Wcf nfw";
    "linalg.conv_2d_input_nchw_filter_hwcf" => "linalg.generic", "nfhwHWc: nchw HWcf nfhw";
    "linalg.conv_3d_input_ncdhw_filter_dhwcf" => "linalg.generic", "nfdhwDHWc: ncdhw DHWcf nfdhw";
}

/// `("->" types)?`, after which the op gets its `body`.
fn parse_results(p: &mut OpParser<'_>, state: &mut OpState, body: Body) -> ParseResult<()> {
    state.result_types = p.optional_arrow_types()?;
    add_body(p, state, body)
}

/// call-style = "(" value "," value ")" attr-dict ":" type "," type ("->" type)?
pub(super) fn parse_call_style(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let operands = p.list("(", ")", OpParser::operand)?;
    p.attr_dict(state)?;
    p.expect(":")?;
    let types = p.types()?;
    for value in p.resolve_all(position, &operands, &types)? {
        state.add_operands(&[value]);
    }
    parse_results(p, state, Body::Convert)
}

fn unsigned_cast(name: &str) -> Option<Attr> {
    name.ends_with("unsigned").then(|| Attr::enumeration(&CAST, CAST_UNSIGNED))
}

/// product = attr-dict "ins" "(" typed-values ")" "outs" "(" typed-values ")" ("->" types)?
fn parse_product(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_operands(p, state)?;
    if let Some(cast) = unsigned_cast(state.name.as_str()) {
        state.set("cast", cast);
    }
    parse_results(p, state, Body::Accumulate)
}

/// The same, with the function in `fun`.
fn parse_elementwise(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    parse_operands(p, state)?;
    let (functions, default) =
        if state.name.as_str().ends_with("unary") { (&UNARY, Function::Exp) } else { (&BINARY, Function::Add) };
    let function = state.get("fun").map_or(Some(default), |fun| Function::among(functions, fun));
    let function =
        function.ok_or_else(|| p.error_at(state.location, format!("`fun` must be a `#{}`", functions.name())))?;
    let function = for_output(p, state, function);
    parse_results(p, state, Body::ApplyConverted(function))
}

/// On floats, the unsigned extremes were the same as the signed ones.
fn for_output(p: &mut OpParser<'_>, state: &OpState, function: Function) -> Function {
    let is_float = state.operands.last().is_some_and(|output| payload_type(output.ty(p.ir())).is_float());
    match function {
        Function::MaxUnsigned if is_float => Function::Max,
        Function::MinUnsigned if is_float => Function::Min,
        _ => function,
    }
}

/// An unsigned pooling, whose output could be of floats. It gets the body that it had.
pub(super) fn parse_unsigned_pooling(p: &mut OpParser<'_>, state: &mut OpState, function: Function) -> ParseResult<()> {
    parse_operands(p, state)?;
    state.set("cast", Attr::enumeration(&CAST, CAST_UNSIGNED));
    let function = for_output(p, state, function);
    parse_results(p, state, Body::Pool(function))
}

/// Replaces `op` by a `target` with these maps, and the same body.
pub(super) fn with_maps(rw: &mut Rewriter<'_>, op: Op, target: &str, maps: &[AffineMap]) -> Verdict {
    ensure!(maps.len() == op.operands(rw).len(), "needs {} operands", maps.len());
    let (&written, _) = maps.split_last().ok_or_else(|| needs("an output"))?;
    let is_generic = target == "linalg.generic";
    // A body says what `fun` and `cast` did.
    for implied in ["operand_segment_sizes", MEMOIZED_MAPS].iter().chain(["fun", "cast"].iter().filter(|_| is_generic))
    {
        take(rw, op, implied);
    }
    let (inputs, output) = op.operands(rw).split_at(maps.len() - 1);
    let mut state = heir(rw, op, target).operands(inputs).operands(output).with("indexing_maps", maps_attr(maps));
    if is_generic {
        let mut is_reduced = vec![true; written.num_dims() as usize];
        for dim in written.results().iter().filter_map(|result| result.as_dim()) {
            is_reduced[dim as usize] = false;
        }
        let kinds: Vec<Attr> = is_reduced.into_iter().map(|is| Attr::enumeration(&ITERATOR, is.into())).collect();
        state.set("iterator_types", Attr::array(&kinds));
    }
    replace(rw, op, state.with_optional("cast", unsigned_cast(op.name(rw).as_str())))
}

/// The convolutions that took no steps. `strides` and `dilations` meant nothing to them.
const WITHOUT_STEPS: [&str; 5] =
    ["linalg.conv_1d_ncw", "linalg.conv_1d_nwc", "linalg.conv_2d_nhwc", "linalg.conv_3d_ncdhw", "linalg.conv_3d_ndhwc"];

/// Takes the `strides` and `dilations` of a convolution.
fn take_steps(rw: &mut Rewriter<'_>, op: Op) -> [Option<Attr>; 2] {
    let has_steps = !WITHOUT_STEPS.contains(&op.name(rw).as_str());
    ["strides", "dilations"].map(|name| take(rw, op, name).filter(|_| has_steps))
}

/// Replaces a convolution by the `target` that has the same operands and steps.
fn renamed(rw: &mut Rewriter<'_>, op: Op, target: &str) -> Verdict {
    let [input, filter, output] = operands(rw, op)?;
    let [strides, dilations] = take_steps(rw, op);
    take(rw, op, "operand_segment_sizes");
    let mut state = heir(rw, op, target).operands(&[input, filter]).operand(output);
    if let Some(Indexing::Formula(formula)) = state.name.def().interface() {
        state.set(MEMOIZED_MAPS, maps_attr(&formula.maps(strides, dilations)));
    }
    replace(rw, op, state.with_optional("strides", strides).with_optional("dilations", dilations))
}

/// Whether the filter of a `conv_2d_ngchw_fgchw` has its groups first, as it once had despite that name.
fn has_groups_first(rw: &Rewriter<'_>, op: Op, age: Age) -> Checked<bool> {
    let [_, filter, output] = operands(rw, op)?;
    let (&[first, second, ..], &[_, groups, filters, ..]) = (extents(filter.ty(rw)), extents(output.ty(rw))) else {
        return Ok(false);
    };
    let agree = |one: i64, other: i64| one == other || one == DYNAMIC || other == DYNAMIC;
    let fits_old = agree(first, groups) && agree(second, filters);
    let fits_new = agree(first, filters) && agree(second, groups);
    match is_at_most(age, 17, "had the groups of its filter first") {
        Err(_) if fits_old != fits_new || [first, second] == [1, 1] => Ok(!fits_new),
        by_age => by_age,
    }
}

fn product(rw: &mut Rewriter<'_>, op: Op, target: &str, formula: Formula) -> Verdict {
    let [strides, dilations] = take_steps(rw, op);
    let are_steps = [strides, dilations].into_iter().flatten().all(|steps| formula.takes_steps(steps));
    ensure!(are_steps, "needs one `i64` per dimension of its window in `strides` and `dilations`");
    with_maps(rw, op, target, &formula.maps(strides, dilations))
}

/// An input of rank 0 serves every element.
fn elementwise(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let ranks: Vec<u32> = op.operand_types(rw).into_iter().map(|ty| indexed_shape(ty).len() as u32).collect();
    let loops = ranks.last().copied().unwrap_or(0);
    let map = |&rank: &u32| if rank == 0 { AffineMap::new(loops, 0, &[]) } else { AffineMap::identity(loops) };
    with_maps(rw, op, "linalg.generic", &ranks.iter().map(map).collect::<Vec<_>>())
}

pub(super) fn update(rw: &mut Rewriter<'_>, op: Op, age: Age) -> Verdict {
    let era = age.era;
    match op.name(rw).as_str() {
        "linalg.conv_2d_ngchw_fgchw" if has_groups_first(rw, op, age)? => {
            return renamed(rw, op, "linalg.conv_2d_ngchw_gfchw");
        }
        "linalg.copy" if era <= Era::Standard => {
            for name in ["inputPermutation", "outputPermutation"] {
                let is_plain =
                    take(rw, op, name).is_none_or(|map| map.as_affine_map().is_some_and(AffineMap::is_identity));
                ensure!(is_plain, "with an `{name}` {NO_EQUIVALENT}");
            }
        }
        // Its body did not see the output.
        "linalg.map" => {
            let body = op.regions(rw).first().and_then(|region| region.entry(rw));
            if let Some((body, &output)) = body.zip(op.operands(rw).last())
                && body.arguments(rw).len() + 1 == op.operands(rw).len()
            {
                rw.add_argument(body, payload_type(output.ty(rw)), op.location(rw));
            }
        }
        _ => {}
    }
    if era < Era::Current {
        refresh_maps(rw, op);
    }
    Ok(())
}

/// The maps that a named op keeps at hand follow from its name, and were once spelled otherwise.
fn refresh_maps(rw: &mut Rewriter<'_>, op: Op) {
    match op.interface(rw) {
        Some(Indexing::Formula(formula)) if op.attribute(rw, MEMOIZED_MAPS).is_some() => {
            let maps = formula.maps(op.property(rw, "strides"), op.property(rw, "dilations"));
            rw.set_attribute(op, MEMOIZED_MAPS, maps_attr(&maps));
        }
        Some(Indexing::GivenOr(formula)) if op.property(rw, "indexing_maps").is_none() => {
            take(rw, op, MEMOIZED_MAPS);
            rw.set_attribute(op, "indexing_maps", maps_attr(&formula.maps(None, None)));
        }
        Some(Indexing::Identity) => _ = take(rw, op, MEMOIZED_MAPS),
        _ => {}
    }
}
