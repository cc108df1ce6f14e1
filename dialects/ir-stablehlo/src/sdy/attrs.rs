//! Meshes, axes and shardings as attributes. Inside each other they are written without their names.

use ir_core::constraints::{AttrConstraint, AttrSyntax, I32_ATTR};
use ir_core::{Attr, EnumDef, OpParser, ParametricDef, ParseResult, Type, Verdict, Writer, ensure};
use rustc_hash::FxHashSet;

use super::{edge_attrs, rule_attrs};
use crate::shared::constants::i64_attr;
use crate::shared::dims::{number, numbers};
use crate::shared::fields::{expect_key, print_numbers};
use crate::stablehlo::attrs::of_kind;

pub(super) static ATTRS: &[&ParametricDef] = &[
    &SHARDING_PER_VALUE,
    &SHARDING,
    &MESH,
    &MESH_AXIS,
    &SUB_AXIS_INFO,
    &AXIS_REF,
    &AXIS_REF_LIST,
    &AXIS_REF_LISTS,
    &DIMENSION_SHARDING,
    &MANUAL_AXES,
    &ALL_TO_ALL_PARAM,
    &ALL_TO_ALL_PARAMS,
    &rule_attrs::RULE,
    &rule_attrs::TENSOR_MAPPING,
    &rule_attrs::DIM_MAPPING,
    &edge_attrs::PROPAGATION_EDGES,
    &edge_attrs::STEP,
    &edge_attrs::AXIS_EDGES,
    &edge_attrs::VALUE_REF,
];

/// The most axes that a mesh may have. No more than 63 can be larger than 1.
const MOST_AXES: usize = 1024;

pub(super) type Parsed = ParseResult<Vec<Attr>>;

/// The parameters of an attribute of this dialect.
pub(super) fn parts(attr: Attr) -> &'static [Attr] {
    ir_core::Item::Attr(attr).as_parametric().map_or(&[], |(_, parameters)| parameters)
}

pub(super) fn items(array: Attr) -> &'static [Attr] {
    array.as_array().unwrap_or_default()
}

/// One attribute of the kind `def`, without its name or in full.
pub(super) fn parse_inner(p: &mut OpParser<'_>, def: &'static ParametricDef) -> ParseResult<Attr> {
    let position = p.position();
    let attr = p.attr_in(AttrSyntax::Dialect(def))?;
    if def.describes(attr) { Ok(attr) } else { Err(p.error(position, format!("expected a `#{}`", def.name()))) }
}

pub(super) fn print_inner<'w, 'a>(w: &'w mut Writer<'a>, attr: Attr) -> &'w mut Writer<'a> {
    match ir_core::Item::Attr(attr).as_parametric() {
        Some((def, _)) => w.attr_in(AttrSyntax::Dialect(def), attr),
        None => w.attr_without_type(attr),
    }
}

/// `open (item % ",")? close`, where each is of the kind `def`.
pub(super) fn parse_list(p: &mut OpParser<'_>, [open, close]: [&str; 2], def: &'static ParametricDef) -> Parsed {
    Ok(p.list(open, close, |p| parse_inner(p, def))?.into_vec())
}

pub(super) fn print_list(w: &mut Writer<'_>, [open, close]: [&str; 2], list: &[Attr]) {
    w.text(open).list(list, |w, &item| print_inner(w, item)).text(close);
}

pub(super) const SQUARES: [&str; 2] = ["[", "]"];
pub(super) const BRACES: [&str; 2] = ["{", "}"];

/// `"x"=2`
pub(crate) static MESH_AXIS: ParametricDef = ParametricDef::new("sdy.mesh_axis")
    .encoded()
    .syntax(
        &|p| {
            let name = p.string()?;
            p.expect("=")?;
            Ok(vec![name.into(), i64_attr(p.integer()?)])
        },
        &|w, values| _ = w.attr_without_type(values[0]).text("=").int(number(values[1])),
    )
    .verify(&|values| {
        ensure!(number(values[1]) > 0, "the axis {} needs a positive size", values[0]);
        Ok(())
    });

/// `<["x"=2], device_ids=[1, 0]>`. Its parameters are the axes and the ids, which are empty if they count up.
pub(crate) static MESH: ParametricDef =
    ParametricDef::new("sdy.mesh").encoded().syntax(&parse_mesh, &print_mesh).verify(&check_mesh);

fn parse_mesh(p: &mut OpParser<'_>) -> Parsed {
    p.expect("<")?;
    let axes = parse_list(p, SQUARES, &MESH_AXIS)?;
    let mut ids = Attr::i64_array(&[]);
    if p.eat(",") {
        expect_key(p, "device_ids")?;
        ids = p.dense_array(Type::I64)?;
    }
    p.expect(">")?;
    let counts_up = !axes.is_empty() && numbers(ids).iter().copied().eq(0..device_count(&axes));
    Ok(vec![Attr::array(&axes), if counts_up { Attr::i64_array(&[]) } else { ids }])
}

fn print_mesh(w: &mut Writer<'_>, values: &[Attr]) {
    print_list(w.text("<"), SQUARES, items(values[0]));
    if let ids @ [_, ..] = numbers(values[1]) {
        print_numbers(w.text(", device_ids="), ids);
    }
    w.text(">");
}

fn device_count(axes: &[Attr]) -> i64 {
    axes.iter().fold(1, |count, &axis| number(parts(axis)[1]).saturating_mul(count))
}

fn check_mesh(values: &[Attr]) -> Verdict {
    let axes = items(values[0]);
    ensure!(axes.len() <= MOST_AXES, "it has more than {MOST_AXES} axes");
    let mut names = FxHashSet::default();
    for &axis in axes {
        ensure!(names.insert(parts(axis)[0]), "it has the axis {} twice", parts(axis)[0]);
    }
    let count = device_count(axes);
    let mut ids = numbers(values[1]).to_vec();
    ids.sort_unstable();
    match ids[..] {
        [] => {}
        [first, ..] if first < 0 => ir_core::bail!("it has the negative device id {first}"),
        [_] if axes.is_empty() => {}
        _ => ensure!(ids.into_iter().eq(0..count), "`device_ids` must have each id from 0 to {} once", count - 1),
    }
    Ok(())
}

/// `(2)4`: the product of the sizes of the sub-axes before this one, and its own size.
pub(crate) static SUB_AXIS_INFO: ParametricDef =
    ParametricDef::new("sdy.sub_axis_info").encoded().syntax(&parse_sub_axis, &print_sub_axis);

pub(crate) fn parse_sub_axis(p: &mut OpParser<'_>) -> Parsed {
    p.expect("(")?;
    let before = p.integer()?;
    p.expect(")")?;
    Ok(vec![i64_attr(before), i64_attr(p.integer()?)])
}

pub(crate) fn print_sub_axis(w: &mut Writer<'_>, values: &[Attr]) {
    w.text("(").int(number(values[0])).text(")").int(number(values[1]));
}

/// `"x"` or `"x":(2)4`. Its parameters are the name and, for a sub-axis, those two numbers.
pub(crate) static AXIS_REF: ParametricDef = ParametricDef::new("sdy.axis_ref").encoded().syntax(
    &|p| {
        let mut values = vec![p.string()?.into()];
        if p.eat(":") {
            values.extend(parse_sub_axis(p)?);
        }
        Ok(values)
    },
    &|w, values| {
        w.attr_without_type(values[0]);
        if values.len() > 1 {
            print_sub_axis(w.text(":"), &values[1..]);
        }
    },
);

/// `{"x", "y"}`
pub(crate) static AXIS_REF_LIST: ParametricDef = ParametricDef::new("sdy.axis_ref_list")
    .encoded()
    .syntax(&|p| parse_list(p, BRACES, &AXIS_REF), &|w, axes| print_list(w, BRACES, axes));

/// `[{"x"}, {}]`
pub(crate) static AXIS_REF_LISTS: ParametricDef = ParametricDef::new("sdy.list_of_axis_ref_lists")
    .encoded()
    .syntax(&|p| parse_list(p, SQUARES, &AXIS_REF_LIST), &|w, lists| print_list(w, SQUARES, lists));

/// `{"x", "y"}`
pub(crate) static MANUAL_AXES: ParametricDef = ParametricDef::new("sdy.manual_axes")
    .encoded()
    .syntax(&|p| Ok(p.list("{", "}", |p| p.string().map(Attr::from))?.into_vec()), &|w, names| {
        print_list(w, BRACES, names)
    });

/// `{"x", ?}p1`. Its parameters are the axes, whether more may be added, and the priority if there is one.
pub(crate) static DIMENSION_SHARDING: ParametricDef =
    ParametricDef::new("sdy.dimension_sharding").encoded().syntax(&parse_dimension, &print_dimension);

fn parse_dimension(p: &mut OpParser<'_>) -> Parsed {
    p.expect("{")?;
    let mut axes = Vec::new();
    let mut is_open = false;
    while !is_open && !p.at("}") {
        if !axes.is_empty() {
            p.expect(",")?;
        }
        is_open = p.eat("?");
        if !is_open {
            axes.push(parse_inner(p, &AXIS_REF)?);
        }
    }
    p.expect("}")?;
    let mut values = vec![Attr::array(&axes), Attr::bool(is_open)];
    if p.next() == ir_core::Next::Keyword {
        let position = p.position();
        let word = p.keyword()?;
        let priority = word.strip_prefix('p').and_then(plain_number);
        values.push(i64_attr(
            priority.ok_or_else(|| p.error(position, format!("expected a priority such as `p1`, found `{word}`")))?,
        ));
    }
    Ok(values)
}

/// A number of digits alone, without a leading zero.
pub(super) fn plain_number(digits: &str) -> Option<i64> {
    digits.parse().ok().filter(|value: &i64| value.to_string() == digits)
}

fn print_dimension(w: &mut Writer<'_>, values: &[Attr]) {
    let axes = items(values[0]);
    let closer = match (values[1] == Attr::bool(true), axes.is_empty()) {
        (true, true) => "?}",
        (true, false) => ", ?}",
        (false, _) => "}",
    };
    print_list(w, ["{", closer], axes);
    if let Some(&priority) = values.get(2) {
        w.text("p").int(number(priority));
    }
}

/// The lists of axes after the dimensions of a sharding.
pub(super) const EXTRA_LISTS: [&str; 2] = ["replicated", "unreduced"];

/// `<@mesh, [{"x"}, {}], replicated={"y"}, unreduced={"z"}>`, with those four parameters.
pub(crate) static SHARDING: ParametricDef =
    ParametricDef::new("sdy.sharding").encoded().syntax(&parse_sharding, &print_sharding);

fn parse_sharding(p: &mut OpParser<'_>) -> Parsed {
    p.expect("<")?;
    let mesh = if p.eat("mesh") { parse_inner(p, &MESH)? } else { Attr::symbol_ref(p.symbol_name()?) };
    p.expect(",")?;
    let dims = Attr::array(&parse_list(p, SQUARES, &DIMENSION_SHARDING)?);
    let mut lists = [None; 2];
    while p.eat(",") {
        let Some(index) = (0..2).find(|&index| lists[index].is_none() && p.eat(EXTRA_LISTS[index])) else {
            return Err(p.expected("`replicated` or `unreduced`, each at most once"));
        };
        p.expect("=")?;
        lists[index] = Some(Attr::array(&parse_list(p, BRACES, &AXIS_REF)?));
    }
    p.expect(">")?;
    let [replicated, unreduced] = lists.map(|list| list.unwrap_or_else(|| Attr::array(&[])));
    Ok(vec![mesh, dims, replicated, unreduced])
}

fn print_sharding(w: &mut Writer<'_>, values: &[Attr]) {
    print_inner(w.text(if MESH.describes(values[0]) { "<mesh" } else { "<" }), values[0]);
    print_list(w.text(", "), SQUARES, items(values[1]));
    for (name, &list) in EXTRA_LISTS.into_iter().zip(&values[2..]) {
        if !items(list).is_empty() {
            print_list(w.text(", ").text(name).text("="), BRACES, items(list));
        }
    }
    w.text(">");
}

/// `<[<@mesh, [{}]>, <@mesh, []>]>`
pub(crate) static SHARDING_PER_VALUE: ParametricDef = ParametricDef::new("sdy.sharding_per_value").encoded().syntax(
    &|p| {
        p.expect("<")?;
        let shardings = parse_list(p, SQUARES, &SHARDING)?;
        p.expect(">").map(|()| shardings)
    },
    &|w, shardings| print_list(w, ["<[", "]>"], shardings),
);

/// `{"x"}: 0->1`. Its parameters are the list of axes, and the dimensions that they leave and join.
pub(crate) static ALL_TO_ALL_PARAM: ParametricDef = ParametricDef::new("sdy.all_to_all_param").encoded().syntax(
    &|p| {
        let axes = parse_inner(p, &AXIS_REF_LIST)?;
        p.expect(":")?;
        let source = p.integer()?;
        p.expect("->")?;
        Ok(vec![axes, i64_attr(source), i64_attr(p.integer()?)])
    },
    &|w, values| _ = print_inner(w, values[0]).text(": ").int(number(values[1])).text("->").int(number(values[2])),
);

pub(crate) static ALL_TO_ALL_PARAMS: ParametricDef = ParametricDef::new("sdy.all_to_all_param_list")
    .encoded()
    .syntax(&|p| parse_list(p, SQUARES, &ALL_TO_ALL_PARAM), &|w, moves| print_list(w, SQUARES, moves));

static DIRECTION: EnumDef =
    EnumDef::new("sdy.propagation_direction", &[("NONE", 0), ("FORWARD", 1), ("BACKWARD", 2), ("BOTH", 3)]);

pub(super) const DIRECTION_ATTR: AttrConstraint = AttrConstraint::new("", AttrSyntax::IntEnum(&DIRECTION, Type::I32))
    .such_that("`NONE`, `FORWARD` or `BACKWARD`", &|attr| {
        I32_ATTR.accepts(attr) && Some(number(attr) as u64) != DIRECTION.value_of("BOTH")
    });
pub(super) const MESH_ATTR: AttrConstraint = of_kind("a `#sdy.mesh`", &MESH);
pub(super) const SHARDING_ATTR: AttrConstraint = of_kind("a `#sdy.sharding`", &SHARDING);
pub(super) const SHARDINGS_ATTR: AttrConstraint = of_kind("a `#sdy.sharding_per_value`", &SHARDING_PER_VALUE);
pub(super) const AXES_ATTR: AttrConstraint = of_kind("a list of axes", &AXIS_REF_LIST);
pub(super) const AXES_PER_DIM_ATTR: AttrConstraint = of_kind("a list of lists of axes", &AXIS_REF_LISTS);
pub(super) const MANUAL_AXES_ATTR: AttrConstraint = of_kind("a list of names of axes", &MANUAL_AXES);
pub(super) const MOVES_ATTR: AttrConstraint = of_kind("a list of axes with two dimensions each", &ALL_TO_ALL_PARAMS);
