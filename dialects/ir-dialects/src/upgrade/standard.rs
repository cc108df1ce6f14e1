//! The ops of `std` that have become several, by their types.

use ir_core::{
    AffineExpr, AffineMap, ApFloat, ApInt, Attr, AttrKind, DYNAMIC, Next, Op, OpParser, OpState, ParseResult, Rewriter,
    Rounding, Type, Values, Verdict, ensure,
};

use super::edit::{heir, leading_operands, needs, operands, query_name, rename, replace, result_type, take};
use super::syntax::parse_element;
use super::{LOST, OldOp, today};
use crate::affine::syntax::parse_inputs;
use crate::arith::attrs::ATOMIC_KIND;
use crate::arith::build::index;

pub(super) const OPS: &[OldOp] = &[
    OldOp { names: "constant", parse: parse_constant, translate: constant },
    OldOp { names: "dim", parse: parse_dim, translate: dim },
    OldOp { names: "rank", parse: parse_rank, translate: rank },
    OldOp { names: "splat vector.splat", parse: parse_splat, translate: splat },
    OldOp { names: "extract_element", parse: parse_element, translate: extract_element },
    OldOp { names: "affine_apply", parse: parse_apply, translate: apply },
];

/// The ops whose generic form has a kind of update by a number that means another today.
pub(super) const RENUMBERED: &[OldOp] = &[
    OldOp { names: "atomic_rmw memref.atomic_rmw", translate: atomic_update, ..LOST },
    OldOp { names: "affine.parallel", translate: parallel, ..LOST },
];

/// constant = attr-dict attribute (":" type)?
fn parse_constant(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    p.attr_dict(state)?;
    let value = p.attr()?;
    state.set("value", value);
    state.result_types.push(match value.ty() {
        Some(ty) if !p.at(":") => ty,
        _ => p.colon_type()?,
    });
    Ok(())
}

fn constant(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let ty = result_type(rw, op)?;
    let value = take(rw, op, "value").ok_or_else(|| needs("a `value`"))?;
    // A number without a type once took that of the result.
    let (name, value) = match (value.kind(), ty.float_format(), ty.storage_width()) {
        (AttrKind::SymbolRef { .. }, ..) => ("func.constant", value),
        (AttrKind::Array(_), ..) => ("complex.constant", value),
        (AttrKind::Float(number), Some(format), _) if value.ty() == Some(Type::F64) && ty != Type::F64 => {
            ("arith.constant", Attr::float(ApFloat::convert(number, format, Rounding::NearestEven).0))
        }
        (AttrKind::Integer { .. }, None, Some(width)) if value.ty() == Some(Type::I64) => {
            let number = value.as_i64().unwrap_or_default();
            let bits = ApInt::from_i64(width, number);
            let fits = bits.to_i64() == Some(number) || bits.to_u64().map(i128::from) == Some(number.into());
            ensure!(fits, "has the value {number}, which is out of range for `{ty}`");
            ("arith.constant", Attr::integer(ty, bits))
        }
        _ => ("arith.constant", value),
    };
    replace(rw, op, heir(rw, op, name).operands(op.operands(rw)).with("value", value))
}

/// dim = value "," (integer | value) attr-dict ":" type
fn parse_dim(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let source = p.operand()?;
    p.expect(",")?;
    let position = (p.next() == Next::Value).then(|| p.operand()).transpose()?;
    if position.is_none() {
        state.set("index", Attr::index(p.integer()?));
    }
    p.attr_dict(state)?;
    let ty = p.colon_type()?;
    state.operands.push(p.resolve(source, ty)?);
    state.operands.extend(p.resolve_each(position.as_slice(), Type::INDEX)?);
    state.result_types.push(Type::INDEX);
    Ok(())
}

fn dim(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let ([source], mut position) = leading_operands(rw, op)?;
    if position.is_empty() {
        let number = take(rw, op, "index").and_then(Attr::as_i64).ok_or_else(|| needs("an integer `index`"))?;
        position.push(rw.value(index(number, op.location(rw))));
    }
    replace(rw, op, heir(rw, op, &query_name(source.ty(rw), "dim")).operand(source).operands(&position))
}

/// rank = value attr-dict ":" type
fn parse_rank(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    super::syntax::parse_unary(p, state, |ty| (ty, Type::INDEX))
}

fn rank(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let [source] = operands(rw, op)?;
    rename(rw, op, &query_name(source.ty(rw), "rank"))
}

/// splat = value attr-dict ":" type
fn parse_splat(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    super::syntax::parse_unary(p, state, |ty| (ty.element_or_self(), ty))
}

fn splat(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    rename(rw, op, if result_type(rw, op)?.is_vector() { "vector.broadcast" } else { "tensor.splat" })
}

fn extract_element(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let ([source], indices) = leading_operands(rw, op)?;
    if !source.ty(rw).is_vector() {
        return rename(rw, op, "tensor.extract");
    }
    let position = Attr::i64_array(&vec![DYNAMIC; indices.len()]);
    replace(rw, op, heir(rw, op, "vector.extract").operands(op.operands(rw)).with("static_position", position))
}

/// apply = map inputs attr-dict
fn parse_apply(p: &mut OpParser<'_>, state: &mut OpState) -> ParseResult<()> {
    let position = p.position();
    let attr = p.attr()?;
    let map = attr.as_affine_map().ok_or_else(|| p.error(position, format!("expected a map, found `{attr}`")))?;
    state.set("map", attr);
    state.operands = parse_inputs(p, Some((map.num_dims(), map.num_symbols())))?;
    state.result_types.resize(map.results().len(), Type::INDEX);
    p.attr_dict(state)
}

/// One `affine.apply` per result. Where there are several, each takes only the inputs that it uses.
fn apply(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let map = op.attribute(rw, "map").and_then(Attr::as_affine_map).ok_or_else(|| needs("an affine `map`"))?;
    if map.results().len() == 1 {
        return rename(rw, op, "affine.apply");
    }
    ensure!(map.num_inputs() as usize == op.operands(rw).len(), "needs an operand for each input of its map");
    ensure!(
        op.result_types(rw)[..] == vec![Type::INDEX; map.results().len()],
        "needs an `index` for each result of its map"
    );
    ensure!(op.regions(rw).is_empty() && op.successors(rw).is_empty(), "cannot have regions or successors");
    let single = |&result: &AffineExpr| {
        let mut dims = Vec::new();
        let mut symbols = Vec::new();
        result.walk(&mut |part| {
            dims.extend(part.as_dim());
            symbols.extend(part.as_symbol());
        });
        for used in [&mut dims, &mut symbols] {
            used.sort_unstable();
            used.dedup();
        }
        let place = |used: &[u32], position| used.partition_point(|&other| other < position) as u32;
        let result = result.substitute(&|part| {
            let dim = part.as_dim().map(|dim| AffineExpr::dim(place(&dims, dim)));
            dim.or_else(|| Some(AffineExpr::symbol(place(&symbols, part.as_symbol()?))))
        });
        let positions = dims.iter().copied().chain(symbols.iter().map(|symbol| symbol + map.num_dims()));
        let inputs: Values = positions.map(|position| op.operand(rw, position as usize)).collect();
        let state = OpState::new(today("affine.apply"), op.location(rw)).with_all(op.attributes(rw));
        let map = AffineMap::new(dims.len() as u32, symbols.len() as u32, &[result]);
        rw.value(state.operands(&inputs).result(Type::INDEX).with("map", map))
    };
    let values: Values = map.results().iter().map(single).collect();
    rw.replace(op, &values);
    Ok(())
}

/// Today's number for a kind of update.
fn renumbered(kind: Attr) -> Option<Attr> {
    const KINDS: [&str; 13] = [
        "addf", "addi", "assign", "maximumf", "maxs", "maxu", "minimumf", "mins", "minu", "mulf", "muli", "ori", "andi",
    ];
    let name = KINDS.get(usize::try_from(kind.as_i64()?).ok()?)?;
    Some(Attr::int(Type::I64, ATOMIC_KIND.value_of(name)? as i64))
}

fn atomic_update(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let kind = op.attribute(rw, "kind").and_then(renumbered).ok_or_else(|| needs("a `kind` from 0 to 12"))?;
    rw.set_attribute(op, "kind", kind);
    rename(rw, op, "memref.atomic_rmw")
}

fn parallel(rw: &mut Rewriter<'_>, op: Op) -> Verdict {
    let kinds = op.attribute(rw, "reductions").and_then(Attr::as_array);
    let kinds: Option<Vec<Attr>> = kinds.and_then(|kinds| kinds.iter().copied().map(renumbered).collect());
    rw.set_attribute(op, "reductions", Attr::array(&kinds.ok_or_else(|| needs("`reductions` from 0 to 12"))?));
    rename(rw, op, "affine.parallel")
}
