//! The dialect's types, enums and attributes, and the constraints of the properties that hold them.

use ir_core::constraints::{AttrConstraint, AttrSyntax, BOOL_ATTR, I32_ATTR, I64_ATTR, STRING_ATTR, TYPE_ATTR};
use ir_core::{
    Arity, Attr, AttrKind, DYNAMIC, EnumDef, Next, OpParser, Parameter, ParametricDef, ParseResult, Spelling, Type,
    Verdict, Writer, counted, ensure,
};

use super::dimension_numbers::{CONV, DOT, GATHER, SCATTER};
use crate::shared::constants::i64_attr;
use crate::shared::constraints::{I64_ELEMENTS, TENSOR, any_attr, is_array_of, is_i64_elements};
use crate::shared::dims::{number, numbers};
use crate::shared::fields::{eat_key, expect_key};

pub(super) static TYPES: &[&ParametricDef] = &[&TOKEN_TYPE, &FUTURE_TYPE];

pub(super) static ENUMS: &[&EnumDef] = &[
    &COMPARISON_DIRECTION,
    &COMPARISON_TYPE,
    &PRECISION,
    &FFT_TYPE,
    &RNG_ALGORITHM,
    &RNG_DISTRIBUTION,
    &TRANSPOSE,
    &ACCURACY_MODE,
];

pub(super) static ATTRS: &[&ParametricDef] = &[
    &BOUNDS,
    &TYPE_EXTENSIONS,
    &DOT,
    &GATHER,
    &SCATTER,
    &CONV,
    &CHANNEL_HANDLE,
    &OUTPUT_OPERAND_ALIAS,
    &DOT_ALGORITHM,
    &RESULT_ACCURACY,
    &SUB_AXIS_INFO,
    &AXIS_REF,
    &MESH_AXIS,
    &MESH,
    &REPLICA_GROUP_MESH_AXES,
];

const fn one(name: &'static str, constraint: AttrConstraint) -> Parameter {
    Parameter::new(name, Arity::One, constraint)
}

pub(crate) const fn of_kind(summary: &'static str, def: &'static ParametricDef) -> AttrConstraint {
    AttrConstraint::new(summary, AttrSyntax::Dialect(def))
}

pub(crate) static TOKEN_TYPE: ParametricDef = ParametricDef::new("stablehlo.token");

pub(crate) static FUTURE_TYPE: ParametricDef = ParametricDef::new("stablehlo.future")
    .encoded()
    .format("`<` $types `>`", &[Parameter::new("types", Arity::Variadic, TYPE_ATTR)])
    .verify(&|values| {
        let members = values[0].as_array().unwrap_or_default();
        ensure!(!members.is_empty(), "it must hold a tensor");
        for member in members {
            ensure!(member.as_type().is_some_and(|ty| TENSOR.accepts(ty)), "`{member}` is no ranked tensor");
        }
        Ok(())
    });

pub(crate) const DIRECTIONS: &[(&str, u64)] = &[("EQ", 0), ("NE", 1), ("GE", 2), ("GT", 3), ("LE", 4), ("LT", 5)];
pub(crate) const ORDERS: &[(&str, u64)] =
    &[("NOTYPE", 0), ("FLOAT", 1), ("TOTALORDER", 2), ("SIGNED", 3), ("UNSIGNED", 4)];
pub(crate) const PRECISIONS: &[(&str, u64)] = &[("DEFAULT", 0), ("HIGH", 1), ("HIGHEST", 2)];

/// Declares each enum, and the constraint of a property that an op's syntax spells as the bare case.
macro_rules! enums {
    ($($def:ident $constraint:ident $name:literal $cases:expr;)*) => {$(
        pub(crate) static $def: EnumDef = EnumDef::new(concat!("stablehlo.", $name), $cases).unbracketed();

        pub(crate) const $constraint: AttrConstraint = {
            static BARE: Spelling = Spelling::new(
                &|p| p.next() == Next::Keyword,
                &|p| p.enum_attr(&$def),
                &|w, attr| _ = w.text(case_name(attr)),
            );
            let summary = concat!("a `#stablehlo<", $name, " ...>`");
            AttrConstraint::new(summary, AttrSyntax::Custom(&BARE)).such_that(summary, &|attr| is_case_of(attr, &$def))
        };
    )*};
}

enums! {
    COMPARISON_DIRECTION DIRECTION_ATTR "comparison_direction" DIRECTIONS;
    COMPARISON_TYPE ORDER_ATTR "comparison_type" ORDERS;
    PRECISION PRECISION_ATTR "precision" PRECISIONS;
    FFT_TYPE FFT_TYPE_ATTR "fft_type" &[("FFT", 0), ("IFFT", 1), ("RFFT", 2), ("IRFFT", 3)];
    RNG_ALGORITHM RNG_ALGORITHM_ATTR "rng_algorithm" &[("DEFAULT", 0), ("THREE_FRY", 1), ("PHILOX", 2)];
    RNG_DISTRIBUTION RNG_DISTRIBUTION_ATTR "rng_distribution" &[("UNIFORM", 1), ("NORMAL", 2)];
    TRANSPOSE TRANSPOSE_ATTR "transpose" &[("TRANSPOSE_INVALID", 0), ("NO_TRANSPOSE", 1), ("TRANSPOSE", 2), ("ADJOINT", 3)];
}

pub(crate) static ACCURACY_MODE: EnumDef =
    EnumDef::new("stablehlo.result_accuracy_mode", &[("DEFAULT", 0), ("HIGHEST", 1), ("TOLERANCE", 2)]);

pub(crate) fn is_case_of(attr: Attr, wanted: &EnumDef) -> bool {
    matches!(attr.kind(), AttrKind::Enum { def, .. } if *def == wanted)
}

/// The case of an enum attribute, as it is written.
pub(crate) fn case_name(attr: Attr) -> &'static str {
    match *attr.kind() {
        AttrKind::Enum { def, value } => def.name_of(value).unwrap_or_default(),
        _ => "",
    }
}

/// The attribute for the case of `def` that is written `name`.
pub(crate) fn case(def: &'static EnumDef, name: &str) -> Attr {
    Attr::enumeration(def, def.value_of(name).expect("the enum has this case"))
}

pub(crate) const PRECISION_CONFIG: AttrConstraint =
    any_attr("an array of precisions", &|attr| is_array_of(attr, |item| PRECISION_ATTR.accepts(item)));

/// The most that each dynamic extent of a tensor can be.
pub(crate) static BOUNDS: ParametricDef = ParametricDef::new("stablehlo.bounds")
    .encoded()
    .syntax(&|p| parse_bounds(p, "<", ">"), &|w, values| {
        w.text("<").list(numbers(values[0]), |w, &bound| w.extent(bound)).text(">");
    })
    .verify_encoding(&check_bounds);

/// The former spelling of bounds.
pub(crate) static TYPE_EXTENSIONS: ParametricDef = ParametricDef::new("stablehlo.type_extensions")
    .encoded()
    .syntax(&parse_type_extensions, &|_, _| {})
    .same_as(&BOUNDS);

fn parse_bounds(p: &mut OpParser<'_>, open: &str, close: &str) -> ParseResult<Vec<Attr>> {
    let bounds = p.list(open, close, |p| if p.eat("?") { Ok(DYNAMIC) } else { p.integer() })?;
    Ok(vec![Attr::i64_array(&bounds)])
}

fn parse_type_extensions(p: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    expect_key(p, "bounds")?;
    let bounds = parse_bounds(p, "[", "]")?;
    p.expect(">").map(|()| bounds)
}

fn check_bounds(values: &[Attr], shape: &[i64]) -> Verdict {
    let bounds = numbers(values[0]);
    ensure!(bounds.len() == shape.len(), "it has {}, for rank {}", counted(bounds.len(), "bound"), shape.len());
    for (dim, (&bound, &size)) in bounds.iter().zip(shape).enumerate() {
        ensure!(bound == DYNAMIC || size == DYNAMIC, "dimension {dim} is static, so its bound must be `?`");
        ensure!(bound == DYNAMIC || bound >= 0, "the bound of dimension {dim} is negative");
    }
    Ok(())
}

pub(crate) static CHANNEL_HANDLE: ParametricDef = ParametricDef::new("stablehlo.channel_handle")
    .encoded()
    .format("`<` struct(params) `>`", &[one("handle", I64_ATTR), one("type", I64_ATTR)]);

pub(crate) const CHANNEL: AttrConstraint = of_kind("a `#stablehlo.channel_handle`", &CHANNEL_HANDLE);

const INDEX_LIST: AttrConstraint = ir_core::constraints::I64_ARRAY;

pub(crate) static OUTPUT_OPERAND_ALIAS: ParametricDef =
    ParametricDef::new("stablehlo.output_operand_alias").encoded().format(
        "`<` struct(params) `>`",
        &[
            one("output_tuple_indices", INDEX_LIST),
            one("operand_index", I64_ATTR),
            one("operand_tuple_indices", INDEX_LIST),
        ],
    );

pub(crate) const ALIASES: AttrConstraint =
    any_attr("an array of aliases", &|attr| is_array_of(attr, |item| OUTPUT_OPERAND_ALIAS.describes(item)))
        .with_default(&|| Attr::array(&[]));

pub(crate) const COMPUTATIONS: AttrConstraint =
    any_attr("an array of symbols", &|attr| is_array_of(attr, |item| item.as_flat_symbol_ref().is_some()))
        .with_default(&|| Attr::array(&[]));

pub(crate) const LAYOUTS: AttrConstraint = any_attr("an array of dense `index` vectors", &|attr| {
    let is_layout = |ty: Type| ty.rank() == Some(1) && ty.element() == Some(Type::INDEX);
    is_array_of(attr, |item| item.as_dense().is_some_and(|dense| is_layout(dense.ty())))
});

pub(crate) const BACKEND_CONFIG: AttrConstraint =
    any_attr("a string or a dictionary", &|attr| STRING_ATTR.accepts(attr) || attr.as_dictionary().is_some());

pub(crate) const API_VERSION: AttrConstraint = I32_ATTR
    .such_that("an `i32` from 0 to 4", &|version| (0..=4).contains(&number(version)))
    .with_default(&|| Attr::int(Type::I32, 1));

pub(crate) const CONFIG: AttrConstraint = STRING_ATTR.with_default(&|| Attr::string(""));

pub(crate) static DOT_ALGORITHM: ParametricDef = ParametricDef::new("stablehlo.dot_algorithm")
    .encoded()
    .format(
        "`<` struct(params) `>`",
        &[
            one("lhs_precision_type", TYPE_ATTR),
            one("rhs_precision_type", TYPE_ATTR),
            one("accumulation_type", TYPE_ATTR),
            one("lhs_component_count", I64_ATTR),
            one("rhs_component_count", I64_ATTR),
            one("num_primitive_operations", I64_ATTR),
            one("allow_imprecise_accumulation", BOOL_ATTR),
        ],
    )
    .verify(&check_algorithm);

/// The algorithms that hardware has, apart from those on floats of 8 bits: the type of both operands, that of the sum,
/// and each number of primitive products.
const ALGORITHMS: &[(&str, &str, &[i64])] = &[
    ("f16", "f16", &[1]),
    ("f16", "f32", &[1]),
    ("bf16", "bf16", &[1]),
    ("bf16", "f32", &[1, 3, 6, 9]),
    ("tf32", "f32", &[1, 3]),
    ("f32", "f32", &[1]),
    ("f64", "f64", &[1]),
];

fn check_algorithm(values: &[Attr]) -> Verdict {
    let &[lhs, rhs, sum, lhs_parts, rhs_parts, products, is_imprecise] = values else { return Ok(()) };
    let [lhs_parts, rhs_parts, products] = [lhs_parts, rhs_parts, products].map(number);
    ensure!(lhs_parts > 0 && rhs_parts > 0 && products > 0, "its counts must be positive");
    let format = |attr: Attr| attr.as_type().and_then(Type::float_format);
    let name = |attr: Attr| format(attr).map_or("", |format| format.name());
    let is_small = |attr: Attr| format(attr).is_some_and(|format| format.width() == 8);
    let is_listed = |&(operand, wanted_sum, counts): &(&str, &str, &[i64])| {
        lhs == rhs && (operand, wanted_sum) == (name(lhs), name(sum)) && counts.contains(&products)
    };
    let is_known = is_small(lhs) && is_small(rhs) && name(sum) == "f32" && products == 1
        || is_imprecise == Attr::bool(false) && ALGORITHMS.iter().any(is_listed);
    ensure!(is_known && lhs_parts == 1 && rhs_parts == 1, "no hardware is known to have this algorithm");
    Ok(())
}

/// Its parameters are `atol`, `rtol`, `ulps` and `mode`.
pub(crate) static RESULT_ACCURACY: ParametricDef = ParametricDef::new("stablehlo.result_accuracy")
    .encoded()
    .syntax(&parse_accuracy, &print_accuracy)
    .verify(&check_accuracy);

pub(crate) const ACCURACY: AttrConstraint =
    of_kind("a `#stablehlo.result_accuracy`", &RESULT_ACCURACY).with_default(&|| {
        let zero = zero_of(Type::F64);
        RESULT_ACCURACY.attr(&[zero, zero, i64_attr(0), case(&ACCURACY_MODE, "DEFAULT")])
    });

const TOLERANCES: [(&str, Type); 3] = [("atol", Type::F64), ("rtol", Type::F64), ("ulps", Type::I64)];

fn zero_of(ty: Type) -> Attr {
    Attr::zero(ty).expect("a number has a zero")
}

/// accuracy = "<" (tolerance "=" number ",")* "mode" "=" attribute ">"
fn parse_accuracy(p: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    let mut values = Vec::new();
    for (name, ty) in TOLERANCES {
        if eat_key(p, name)? {
            values.push(p.attr_of_type(ty)?);
            p.expect(",")?;
        } else {
            values.push(zero_of(ty));
        }
    }
    expect_key(p, "mode")?;
    values.push(p.attr()?);
    p.expect(">").map(|()| values)
}

fn print_accuracy(w: &mut Writer<'_>, values: &[Attr]) {
    w.text("<");
    for ((name, ty), &value) in TOLERANCES.into_iter().zip(values) {
        if value != zero_of(ty) {
            w.text(name).text(" = ").attr_without_type(value).text(", ");
        }
    }
    w.text("mode = ").attr(values[TOLERANCES.len()]).text(">");
}

fn check_accuracy(values: &[Attr]) -> Verdict {
    let mut has_tolerance = false;
    for ((name, ty), value) in TOLERANCES.into_iter().zip(values) {
        ensure!(value.ty() == Some(ty), "`{name}` must be an `{ty}`");
        let value = value.as_float().map_or_else(|| number(*value) as f64, |float| float.to_f64());
        ensure!(value >= 0.0, "`{name}` must not be negative");
        has_tolerance |= value > 0.0;
    }
    let mode = values[TOLERANCES.len()];
    ensure!(is_case_of(mode, &ACCURACY_MODE), "`mode` must be a `#stablehlo.result_accuracy_mode`");
    ensure!(
        has_tolerance == (case_name(mode) == "TOLERANCE"),
        "the mode `TOLERANCE`, and no other, needs `atol`, `rtol` or `ulps` above zero"
    );
    Ok(())
}

pub(crate) static SUB_AXIS_INFO: ParametricDef = ParametricDef::new("stablehlo.sub_axis_info")
    .encoded()
    .syntax(&crate::sdy::attrs::parse_sub_axis, &crate::sdy::attrs::print_sub_axis);

static SUB_AXIS: Spelling =
    Spelling::new(&|p| p.at("("), &|p| p.attr_in(AttrSyntax::Dialect(&SUB_AXIS_INFO)), &|w, attr| {
        _ = w.attr_in(AttrSyntax::Dialect(&SUB_AXIS_INFO), attr)
    });

pub(crate) static AXIS_REF: ParametricDef = ParametricDef::new("stablehlo.axis_ref").encoded().format(
    "`<` struct(params) `>`",
    &[
        one("name", STRING_ATTR),
        Parameter::new(
            "sub_axis_info",
            Arity::Optional,
            AttrConstraint::new("a sub-axis", AttrSyntax::Custom(&SUB_AXIS)),
        ),
    ],
);

pub(crate) static MESH_AXIS: ParametricDef = ParametricDef::new("stablehlo.mesh_axis")
    .encoded()
    .format("`<` struct(params) `>`", &[one("name", STRING_ATTR), one("size", I64_ATTR)]);

pub(crate) static MESH: ParametricDef = ParametricDef::new("stablehlo.mesh").encoded().format(
    "`<` `axes` `` `=` `` `[` $axes `]` (`,` `device_ids` `` `=` `` $device_ids^)? `>`",
    &[
        Parameter::new("axes", Arity::Variadic, of_kind("a `#stablehlo.mesh_axis`", &MESH_AXIS)),
        Parameter::new("device_ids", Arity::Optional, I64_ELEMENTS),
    ],
);

pub(crate) static REPLICA_GROUP_MESH_AXES: ParametricDef = ParametricDef::new("stablehlo.replica_group_mesh_axes")
    .encoded()
    .format(
        "`<` struct(params) `>`",
        &[
            one(
                "mesh",
                any_attr("a symbol or a mesh", &|attr| attr.as_flat_symbol_ref().is_some() || MESH.describes(attr)),
            ),
            one("axes", any_attr("an array of axes", &|attr| is_array_of(attr, |item| AXIS_REF.describes(item)))),
        ],
    )
    .verify(&|_| Ok(()));

pub(crate) const REPLICA_GROUPS: AttrConstraint = any_attr("dense elements of `i64`, or axes of a mesh", &|attr| {
    is_i64_elements(attr) || REPLICA_GROUP_MESH_AXES.describes(attr)
});

pub(crate) const DOT_DIMS: AttrConstraint = of_kind("a `#stablehlo.dot`", &DOT);
pub(crate) const CONV_DIMS: AttrConstraint = of_kind("a `#stablehlo.conv`", &CONV);
pub(crate) const GATHER_DIMS: AttrConstraint = of_kind("a `#stablehlo.gather`", &GATHER);
pub(crate) const SCATTER_DIMS: AttrConstraint = of_kind("a `#stablehlo.scatter`", &SCATTER);
pub(crate) const ALGORITHM: AttrConstraint = of_kind("a `#stablehlo.dot_algorithm`", &DOT_ALGORITHM);
