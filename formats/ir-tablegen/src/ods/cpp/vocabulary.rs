//! The operators, functions and methods that snippets may use. Each gives `None` for arguments that
//! it has no answer for; a method's first argument is its receiver.

use std::cmp::Ordering;

use ir_core::{ApInt, Attr, AttrKind, DYNAMIC, Ir, Name, Op, Signedness, Type, TypeKind};

use super::classes::{abbreviated_type, valid_shaped};
use super::numbers::Promoted::{U32, U64};
use super::numbers::{arithmetic, compare, shift_left, unary};
use super::{Builtin, Datum, decide};

/// Each with its precedence; higher binds tighter.
pub(super) const OPERATORS: [(&str, u8, Builtin); 15] = [
    ("|", 1, |_, operands| arithmetic(operands, |a, b| Some(a | b))),
    ("^", 2, |_, operands| arithmetic(operands, |a, b| Some(a ^ b))),
    ("&", 3, |_, operands| arithmetic(operands, |a, b| Some(a & b))),
    ("==", 4, equal),
    ("!=", 4, |ir, operands| Some((!equal(ir, operands)?.is_true()).into())),
    ("<", 5, |_, operands| is_ordered(operands, Ordering::is_lt).map(Datum::from)),
    ("<=", 5, |_, operands| is_ordered(operands, Ordering::is_le).map(Datum::from)),
    (">", 5, |_, operands| is_ordered(operands, Ordering::is_gt).map(Datum::from)),
    (">=", 5, |_, operands| is_ordered(operands, Ordering::is_ge).map(Datum::from)),
    ("<<", 6, |_, operands| shift_left(operands)),
    ("+", 7, |_, operands| arithmetic(operands, i128::checked_add)),
    ("-", 7, |_, operands| arithmetic(operands, i128::checked_sub)),
    ("*", 8, |_, operands| arithmetic(operands, |a, b| Some(a.wrapping_mul(b)))),
    ("/", 8, |_, operands| arithmetic(operands, i128::checked_div)),
    ("%", 8, |_, operands| arithmetic(operands, i128::checked_rem)),
];

fn equal(_: Option<&Ir>, operands: &[Datum]) -> Option<Datum> {
    let [left, right] = operands else { return None };
    left.equals(right).map(Datum::from)
}

fn is_ordered(operands: &[Datum], test: fn(Ordering) -> bool) -> Option<bool> {
    let [left, right] = operands else { return None };
    compare(left, right, test)
}

/// A copy of a list. With a number, a constructor would make that many items.
pub(super) fn elements_of(_: Option<&Ir>, arguments: &[Datum]) -> Option<Datum> {
    let [list] = arguments else { return None };
    list.elements().map(Datum::List)
}

pub(super) fn text_of(_: Option<&Ir>, arguments: &[Datum]) -> Option<Datum> {
    let [text] = arguments else { return None };
    text.as_text().map(Datum::Text)
}

/// A `TypeRange`, of types or of values.
pub(super) fn types_of(ir: Option<&Ir>, arguments: &[Datum]) -> Option<Datum> {
    let [subject] = arguments else { return None };
    let ty = |item: &Datum| item.as_type().or_else(|| Some(item.as_value()?.ty(ir?))).map(Datum::Type);
    let items = subject.elements().unwrap_or_else(|| [subject.clone()].into());
    items.iter().map(ty).collect::<Option<_>>().map(Datum::List)
}

/// `{a, b}`. Lists share their parts, so deeper ones could double in size with each lambda.
pub(super) fn list_of(_: Option<&Ir>, items: &[Datum]) -> Option<Datum> {
    let is_list = |item: &Datum| matches!(item, Datum::List(_));
    let has_lists = |item: &Datum| matches!(item, Datum::List(inner) if inner.iter().any(is_list));
    (!items.iter().any(has_lists)).then(|| Datum::List(items.into()))
}

pub(super) fn element_at(_: Option<&Ir>, arguments: &[Datum]) -> Option<Datum> {
    arguments.first()?.elements()?.get(position(arguments)?).cloned()
}

fn position(arguments: &[Datum]) -> Option<usize> {
    arguments.get(1)?.as_int()?.try_into().ok()
}

fn dropped(arguments: &[Datum]) -> Option<usize> {
    if arguments.len() == 1 { Some(1) } else { position(arguments) }
}

pub(super) fn constant(name: &str) -> Option<Datum> {
    Some(match name {
        "true" | "false" => (name == "true").into(),
        "nullptr" | "nullopt" => Datum::Null,
        "kDynamic" => DYNAMIC.into(),
        _ => return None,
    })
}

fn count(ir: Option<&Ir>, subject: &Datum) -> Option<i64> {
    let count = match (subject, subject.as_attr().map(Attr::kind)) {
        (Datum::Region(region), _) => region.blocks(ir?).count(),
        (Datum::Text(text), _) => text.as_bytes().len(),
        (_, Some(AttrKind::String { bytes, .. })) => bytes.len(),
        (_, Some(AttrKind::DenseArray(array))) => array.numbers().len(),
        (_, Some(AttrKind::Dictionary(entries))) => entries.len(),
        (_, Some(AttrKind::Dense(dense))) => dense.len().try_into().ok()?,
        _ => subject.elements()?.len(),
    };
    count.try_into().ok()
}

/// The `size` of dense elements and arrays is signed, and that of all else a `size_t`.
fn size(ir: Option<&Ir>, subject: &Datum) -> Option<Datum> {
    let count = count(ir, subject)?;
    Some(match subject.as_attr().map(Attr::kind) {
        Some(AttrKind::Dense(_) | AttrKind::DenseArray(_)) => count.into(),
        _ => U64.of(count),
    })
}

fn compare_count(ir: Option<&Ir>, arguments: &[Datum], test: fn(Ordering) -> bool) -> Option<Datum> {
    Some(test(count(ir, arguments.first()?)?.cmp(&arguments.get(1)?.as_int()?)).into())
}

/// A type, or that of a value or attribute. A dialect's own type may be shaped in ways that only
/// its C++ knows, so it has no answer.
fn builtin_type(ir: Option<&Ir>, arguments: &[Datum]) -> Option<Type> {
    let subject = arguments.first()?;
    subject.as_type().or_else(|| subject.type_of(ir)?.as_type()).filter(|ty| !ty.is_opaque())
}

pub(super) fn function(name: &str) -> Option<Builtin> {
    Some(match name {
        "-" => |_, operands| match operands.first()? {
            Datum::Float(number) => Some(Datum::Float(-number)),
            other => unary(other, |number| -number),
        },
        "~" => |_, operands| unary(operands.first()?, |number| !number),
        "equal" | "equal_to" => equal,
        "is_contained" => |_, arguments| {
            let [list, wanted] = arguments else { return None };
            decide(true, list.elements()?.iter().map(|item| item.equals(wanted)))
        },
        "is_sorted" => |_, arguments| {
            let [list] = arguments else { return None };
            decide(false, list.elements()?.windows(2).map(|pair| is_ordered(pair, Ordering::is_le)))
        },
        "hasNItems" => |ir, arguments| compare_count(ir, arguments, Ordering::is_eq),
        "hasNItemsOrMore" => |ir, arguments| compare_count(ir, arguments, Ordering::is_ge),
        "hasNItemsOrLess" => |ir, arguments| compare_count(ir, arguments, Ordering::is_le),
        "APInt" => |_, arguments| {
            let width = u32::try_from(arguments.first()?.as_int()?).ok().filter(|width| (1..=64).contains(width))?;
            Some(Datum::Bits(ApInt::from_i64(width, arguments.get(1)?.as_int()?)))
        },
        "isDynamic" => |_, arguments| Some((arguments.first()?.as_int()? == DYNAMIC).into()),
        "getElementTypeOrSelf" => |ir, arguments| {
            let subject = arguments.first()?;
            let ty = subject.as_type().or_else(|| subject.type_of(ir)?.as_type())?;
            (!ty.has_unknown_shape()).then(|| ty.element_or_self().into())
        },
        "getI1SameShape" => |_, arguments| {
            let ty = arguments.first()?.as_type().filter(|ty| !ty.has_unknown_shape())?;
            Some(if ty.is_shaped() { ty.with_element(Type::I1) } else { Type::I1 }.into())
        },
        "getZeroAttr" => |_, arguments| Attr::zero(arguments.first()?.as_type()?).map(Datum::Attr),
        _ => return None,
    })
}

/// `name => |receiver| answer`, where `$receiver` says how to get the receiver from the arguments.
macro_rules! methods {
    ($name:ident, |$ir:ident, $arguments:ident| let $this:ident = $receiver:expr; $($($method:literal)|+ => $answer:expr,)*) => {
        match $name {
            $($($method)|+ => return Some(|#[allow(unused_variables, reason = "few need the IR")] $ir, $arguments| {
                let $this = $receiver;
                Some(Datum::from($answer))
            }),)*
            _ => {}
        }
    };
}

fn is_integer(ty: Type, signedness: Option<Signedness>, arguments: &[Datum]) -> Option<bool> {
    let width = arguments.get(1).map_or(Some(None), |width| width.as_int().map(Some))?;
    Some(
        ty.is_integer()
            && signedness.is_none_or(|wanted| ty.signedness() == Some(wanted))
            && width.is_none_or(|width| ty.width().map(i64::from) == Some(width)),
    )
}

/// `FloatType` is an interface, which a dialect's type may implement.
fn is_float(ty: Type) -> Option<bool> {
    (!ty.might_implement("FloatType")).then(|| ty.is_float())
}

fn with_element(ty: Type, arguments: &[Datum]) -> Option<Type> {
    let [_, Datum::Type(element)] = *arguments else { return None };
    valid_shaped(ty.is_shaped().then(|| ty.with_element(element))?)
}

fn is(ty: Type, stem: &str) -> bool {
    abbreviated_type(stem) == Some(ty)
}

/// What `getValue` gives.
fn contents(attr: Attr) -> Option<Datum> {
    Some(match attr.kind() {
        AttrKind::Integer { value, .. } => Datum::Bits(value.clone()),
        AttrKind::Float(number) if attr.ty()?.width()? <= 64 => Datum::Float(number.to_f64()),
        AttrKind::String { bytes, .. } => Datum::Text(Name::new(bytes.read())),
        AttrKind::SymbolRef { root, nested: [] } => Datum::Text(*root),
        AttrKind::Type(ty) => Datum::Type(*ty),
        AttrKind::Enum { value, .. } => Datum::Int(*value as i64),
        _ => Datum::List(Datum::Attr(attr).elements()?),
    })
}

fn as_op(subject: &Datum) -> Option<Op> {
    if let Datum::Op(op) = *subject { Some(op) } else { None }
}

/// How many arguments the known overloads of a method take, beside the receiver.
pub(super) fn most_arguments(method: &str) -> usize {
    const WITH_ONE: [&str; 12] = [
        "isInteger",
        "isSignlessInteger",
        "isSignedInteger",
        "isUnsignedInteger",
        "clone",
        "getDimSize",
        "isDynamicDim",
        "drop_front",
        "drop_back",
        "getOperand",
        "getResult",
        "eq",
    ];
    usize::from(WITH_ONE.contains(&method))
}

pub(super) fn method(name: &str) -> Option<Builtin> {
    methods! { name, |ir, arguments| let ty = arguments.first()?.as_type()?;
        "isIndex" => ty.is_index(),
        "isInteger" => is_integer(ty, None, arguments)?,
        "isSignlessInteger" => is_integer(ty, Some(Signedness::Signless), arguments)?,
        "isSignless" => ty.signedness()? == Signedness::Signless,
        "isSignedInteger" => is_integer(ty, Some(Signedness::Signed), arguments)?,
        "isSigned" => ty.signedness()? == Signedness::Signed,
        "isUnsignedInteger" => is_integer(ty, Some(Signedness::Unsigned), arguments)?,
        "isUnsigned" => ty.signedness()? == Signedness::Unsigned,
        "isIntOrIndex" => ty.is_integer_or_index(),
        "isIntOrFloat" => ty.is_integer() || is_float(ty)?,
        "isIntOrIndexOrFloat" => ty.is_integer_or_index() || is_float(ty)?,
        "isSignlessIntOrIndex" => ty.is_signless_integer() || ty.is_index(),
        "isSignlessIntOrFloat" => ty.is_signless_integer() || is_float(ty)?,
        "isSignlessIntOrIndexOrFloat" => ty.is_signless_integer() || ty.is_index() || is_float(ty)?,
        "isF16" => is(ty, "F16"),
        "isBF16" => is(ty, "BF16"),
        "isTF32" => is(ty, "TF32"),
        "isF32" => ty == Type::F32,
        "isF64" => ty == Type::F64,
        "isF80" => is(ty, "F80"),
        "isF128" => is(ty, "F128"),
        "getWidth" | "getIntOrFloatBitWidth" => U32.of(ty.width()?),
        "getElementType" => ty.element().or(ty.complex_part())?,
        "getElementTypeBitWidth" => U32.of(ty.element()?.width()?),
        "clone" => with_element(ty, arguments)?,
        "getInputs" => Datum::list(ty.as_function()?.0.iter().copied()),
    }
    methods! { name, |ir, arguments| let ty = builtin_type(ir, arguments).filter(|ty| ty.is_shaped())?;
        "hasRank" => ty.rank().is_some(),
        "getRank" => ty.rank()? as i64,
        "hasStaticShape" => ty.has_static_shape(),
        "getShape" => Datum::list(ty.shape()?.iter().copied()),
        "getDimSize" => *ty.shape()?.get(position(arguments)?)?,
        "isDynamicDim" => *ty.shape()?.get(position(arguments)?)? == DYNAMIC,
        "getNumDynamicDims" => U64.of(ty.shape()?.iter().filter(|&&extent| extent == DYNAMIC).count() as u64),
        "getNumElements" => ty.element_count()?,
        "isScalable" => ty.is_scalable(),
        "allDimsScalable" => ty.scalable_dims().iter().all(|&is_scalable| is_scalable),
        "getScalableDims" => Datum::list(ty.scalable_dims().iter().copied()),
        // Whether an affine map amounts to strides is left unknown.
        "isStrided" => ty.layout().is_none_or(|layout| matches!(layout.kind(), AttrKind::Strided { .. })).then_some(true)?,
    }
    methods! { name, |ir, arguments| let attr = arguments.first()?.as_attr()?;
        "getValue" | "asArrayRef" | "strref" | "getValueAsDouble" => contents(attr)?,
        "getInt" | "getSInt" => attr.as_int()?.to_i64()?,
        "getUInt" => U64.of(attr.as_int()?.to_u64()?),
        "isSplat" => attr.as_dense()?.is_splat(),
    }
    methods! { name, |ir, arguments| let bits = arguments.first()?.as_bits()?;
        "getZExtValue" => U64.of(bits.to_u64()?),
        "getSExtValue" => bits.to_i64()?,
        "isZero" => bits.is_zero(),
        "isOne" => bits.is_one(),
        "isAllOnes" => bits.is_all_ones(),
        "isNegative" => bits.is_negative(),
        "isNonNegative" => !bits.is_negative(),
        "isStrictlyPositive" => !bits.is_negative() && !bits.is_zero(),
        "isPowerOf2" => bits.is_power_of_two(),
    }
    methods! { name, |ir, arguments| let items = arguments.first()?.elements()?;
        "front" => items.first()?.clone(),
        "back" => items.last()?.clone(),
        "drop_front" => Datum::List(items.get(dropped(arguments)?..)?.into()),
        "drop_back" => Datum::List(items[..items.len().checked_sub(dropped(arguments)?)?].into()),
    }
    methods! { name, |ir, arguments| let value = arguments.first()?.as_value()?;
        "use_empty" => value.is_unused(ir?),
        "hasOneUse" => value.has_one_use(ir?),
        "getDefiningOp" => value.op(ir?).map_or(Datum::Null, Datum::Op),
    }
    methods! { name, |ir, arguments| let op = as_op(arguments.first()?)?;
        "getNumOperands" => U32.of(op.operands(ir?).len() as u64),
        "getNumResults" => U32.of(op.results(ir?).len() as u64),
        "getOperand" => *op.operands(ir?).get(position(arguments)?)?,
        "getResult" => *op.results(ir?).get(position(arguments)?)?,
        "getOperands" => Datum::list(op.operands(ir?).iter().copied()),
        "getOperandTypes" => Datum::list(op.operand_types(ir?)),
        "getResultTypes" => Datum::list(op.result_types(ir?)),
        "getParentOp" => op.parent(ir?).map_or(Datum::Null, Datum::Op),
    }
    methods! { name, |ir, arguments| let subject = arguments.first()?;
        "getType" => subject.type_of(ir)?,
        "getTypes" => match subject.as_type().map(Type::kind) {
            Some(TypeKind::Tuple(members)) => Datum::list(members.iter().copied()),
            _ => subject.type_of(ir)?,
        },
        "getResults" => match subject.as_type() {
            Some(ty) => Datum::list(ty.as_function()?.1.iter().copied()),
            None => Datum::list(as_op(subject)?.results(ir?).iter().copied()),
        },
        "size" => size(ir, subject)?,
        "empty" => count(ir, subject)? == 0,
        "eq" => subject.equals(arguments.get(1)?)?,
    }
    None
}
