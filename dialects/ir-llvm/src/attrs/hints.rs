//! What a program tells LLVM about memory, values and the target.

use ir_core::constraints::{ANY_ATTR, ARRAY_ATTR, AttrConstraint, AttrSyntax, I64_ATTR, STRING_ATTR, TYPE_ATTR};
use ir_core::{Attr, EnumDef, Next, OpParser, ParametricDef, ParseResult, Spelling, Type, Verdict, Writer, ensure};

use super::enums::int_case;
use super::parameters::{DISTINCT, INTEGER, U64, flag, is_list_of, items, kind, list, one, optional, record, text};

pub(crate) static ACCESS_GROUP: ParametricDef =
    record("llvm.access_group", &[one("id", DISTINCT)]).alias("access_group");

pub(crate) static ALIAS_SCOPE_DOMAIN: ParametricDef =
    record("llvm.alias_scope_domain", &[one("id", ANY_ATTR), text("description")]).alias("alias_scope_domain");

pub(crate) static ALIAS_SCOPE: ParametricDef = record(
    "llvm.alias_scope",
    &[
        one(
            "id",
            ANY_ATTR
                .such_that("a string or a `distinct` attribute", &|id| STRING_ATTR.accepts(id) || DISTINCT.accepts(id)),
        ),
        one("domain", kind("an `#llvm.alias_scope_domain`", &ALIAS_SCOPE_DOMAIN)),
        text("description"),
    ],
)
.alias("alias_scope");

pub(crate) static TBAA_ROOT: ParametricDef =
    ParametricDef::new("llvm.tbaa_root").format("(`<` struct(params)^ `>`)?", &[text("id")]).alias("tbaa_root");

const TBAA_NODE: AttrConstraint = ANY_ATTR.such_that("an `#llvm.tbaa_root` or an `#llvm.tbaa_type_desc`", &|node| {
    TBAA_ROOT.describes(node) || TBAA_TYPE.describes(node)
});

pub(crate) static TBAA_MEMBER: ParametricDef =
    ParametricDef::new("llvm.tbaa_member").format("`<` params `>`", &[one("type", TBAA_NODE), one("offset", I64_ATTR)]);

/// members = "{" (member ("," member)*)? "}"
static MEMBERS: Spelling = Spelling::new(
    &|p| p.at("{"),
    &|p| Ok(Attr::array(&p.list("{", "}", |p| p.attr_in(AttrSyntax::Dialect(&TBAA_MEMBER)))?)),
    &|w, members| {
        w.text("{").list(items(Some(members)), |w, &member| w.attr_in(AttrSyntax::Dialect(&TBAA_MEMBER), member));
        w.text("}");
    },
);

pub(crate) static TBAA_TYPE: ParametricDef = record(
    "llvm.tbaa_type_desc",
    &[
        one("id", STRING_ATTR),
        one(
            "members",
            AttrConstraint::new("", AttrSyntax::Custom(&MEMBERS))
                .such_that("a list of `#llvm.tbaa_member`", &|members| is_list_of(members, &TBAA_MEMBER)),
        ),
    ],
)
.alias("tbaa_type_desc");

pub(crate) static TBAA_TAG: ParametricDef = record(
    "llvm.tbaa_tag",
    &[
        one("base_type", kind("an `#llvm.tbaa_type_desc`", &TBAA_TYPE)),
        one("access_type", kind("an `#llvm.tbaa_type_desc`", &TBAA_TYPE)),
        one("offset", I64_ATTR),
        flag("constant"),
    ],
)
.alias("tbaa_tag");

pub(crate) const ACCESS_GROUPS: AttrConstraint =
    ARRAY_ATTR.such_that("an array of `#llvm.access_group`", &|attr| is_list_of(attr, &ACCESS_GROUP));
pub(crate) const ALIAS_SCOPES: AttrConstraint =
    ARRAY_ATTR.such_that("an array of `#llvm.alias_scope`", &|attr| is_list_of(attr, &ALIAS_SCOPE));
pub(crate) const TBAA_TAGS: AttrConstraint =
    ARRAY_ATTR.such_that("an array of `#llvm.tbaa_tag`", &|attr| is_list_of(attr, &TBAA_TAG));

pub(crate) static MMRA_TAG: ParametricDef = ParametricDef::new("llvm.mmra_tag")
    .format("`<` $prefix `` `:` `` $suffix `>`", &[one("prefix", STRING_ATTR), one("suffix", STRING_ATTR)])
    .alias("mmra_tag");

pub(crate) static DEREFERENCEABLE: ParametricDef =
    record("llvm.dereferenceable", &[one("bytes", U64), flag("mayBeNull")]);
pub(crate) const DEREFERENCEABLE_ATTR: AttrConstraint = kind("an `#llvm.dereferenceable`", &DEREFERENCEABLE);

pub(crate) static ACCESS: EnumDef =
    EnumDef::new("llvm.access", &[("none", 0), ("read", 1), ("write", 2), ("readwrite", 3)]);
const ACCESS_ATTR: AttrConstraint = int_case("a kind of access", &ACCESS);

pub(crate) static MEMORY_EFFECTS: ParametricDef = record(
    "llvm.memory_effects",
    &[
        one("other", ACCESS_ATTR),
        one("argMem", ACCESS_ATTR),
        one("inaccessibleMem", ACCESS_ATTR),
        one("errnoMem", ACCESS_ATTR),
        one("targetMem0", ACCESS_ATTR),
        one("targetMem1", ACCESS_ATTR),
    ],
);
pub(crate) const MEMORY_EFFECTS_ATTR: AttrConstraint = kind("an `#llvm.memory_effects`", &MEMORY_EFFECTS);

pub(crate) static CONSTANT_RANGE: ParametricDef = ParametricDef::new("llvm.constant_range")
    .format("params", &[one("lower", INTEGER), one("upper", INTEGER)])
    .syntax(&parse_range, &print_range)
    .verify(&|bounds| {
        ensure!(bounds[0].ty() == bounds[1].ty(), "its bounds must have one type");
        Ok(())
    });

/// range = "<" type "," integer "," integer ">"
fn parse_range(p: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    let position = p.position();
    let ty = p.ty()?;
    let Some(width) = ty.width().filter(|_| ty.is_integer()) else {
        return Err(p.error(position, format!("a range needs an integer type, not `{ty}`")));
    };
    let mut bounds = Vec::new();
    for _ in 0..2 {
        p.expect(",")?;
        if p.next() != Next::Integer && !p.at("-") {
            return Err(p.expected("an integer"));
        }
        bounds.push(p.attr_of_type(Type::integer(width))?);
    }
    p.expect(">")?;
    Ok(bounds)
}

fn print_range(w: &mut Writer<'_>, bounds: &[Attr]) {
    w.text("<").ty(bounds[0].ty().unwrap_or(Type::NONE));
    for bound in bounds.iter().filter_map(|bound| bound.as_int()) {
        let mut digits = String::new();
        bound.write_decimal(true, &mut digits);
        w.text(", ").text(&digits);
    }
    w.text(">");
}

pub(crate) static VSCALE_RANGE: ParametricDef =
    record("llvm.vscale_range", &[one("minRange", INTEGER), one("maxRange", INTEGER)]);

pub(crate) static VEC_TYPE_HINT: ParametricDef =
    record("llvm.vec_type_hint", &[one("hint", TYPE_ATTR), flag("is_signed")]);

pub(crate) static TARGET_FEATURES: ParametricDef = ParametricDef::new("llvm.target_features")
    .format("`<` `[` (`]`) : ($features^ `]`)? `>`", &[list("features", STRING_ATTR)])
    .verify(&check_features);
pub(crate) const TARGET_FEATURES_ATTR: AttrConstraint = kind("an `#llvm.target_features`", &TARGET_FEATURES);

fn check_features(parameters: &[Attr]) -> Verdict {
    for &feature in items(Some(parameters[0])) {
        let is_feature = |name: &[u8]| matches!(name, [b'+' | b'-', ..]) && !name.contains(&b',');
        let is_valid = feature.as_bytes().is_some_and(|name| is_feature(&name));
        ensure!(is_valid, "the feature {feature} must start with `+` or `-`, and have no comma");
    }
    Ok(())
}

pub(crate) static TARGET: ParametricDef = record(
    "llvm.target",
    &[one("triple", STRING_ATTR), one("chip", STRING_ATTR), optional("features", TARGET_FEATURES_ATTR)],
);

pub(crate) static WORKGROUP_ATTRIBUTION: ParametricDef = ParametricDef::new("llvm.mlir.workgroup_attribution")
    .format("`<` $count `,` $element `>`", &[one("count", INTEGER), one("element", TYPE_ATTR)]);

pub(crate) static DEPENDENT_LIBRARIES: ParametricDef =
    ParametricDef::new("llvm.dependent_libraries").format("`<` $names `>`", &[list("names", STRING_ATTR)]);
