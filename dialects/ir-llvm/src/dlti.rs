//! The `dlti` dialect: attributes that describe the target, above all the layout of its data.

use ir_core::constraints::{ANY_ATTR, BOOL_ATTR, STRING_ATTR};
use ir_core::{
    Arity, Attr, Dialect, Ir, Name, Next, Op, OpParser, Parameter, ParametricDef, ParseResult, Type, Verdict, Writer,
    bail, ensure,
};
use rustc_hash::FxHashSet;

use crate::attrs::parameters::{U64, items, kind, one, unsigned};
use crate::types;

/// The `dlti` dialect.
pub static DIALECT: Dialect = Dialect::new("dlti", &[])
    .with_attrs(&[&ENTRY, &LAYOUT, &MAP, &SYSTEM, &DEVICE, &FUNCTION_POINTER_ALIGNMENT])
    .with_attribute_check(check_attribute)
    .open();

static ENTRY: ParametricDef = ParametricDef::new("dlti.dl_entry").format(
    "`<` $key `,` $value `>`",
    &[
        one(
            "key",
            ANY_ATTR.such_that("a type or a string", &|key| key.as_type().is_some() || STRING_ATTR.accepts(key)),
        ),
        one("value", ANY_ATTR),
    ],
);

pub(crate) static FUNCTION_POINTER_ALIGNMENT: ParametricDef = ParametricDef::new("dlti.function_pointer_alignment")
    .format(
        "`<` $alignment `,` `function_dependent` `=` $function_dependent `>`",
        &[one("alignment", U64), one("function_dependent", BOOL_ATTR)],
    );

static LAYOUT: ParametricDef = table("dlti.dl_spec").verify(&|table| check_keys(table[0], true));
static MAP: ParametricDef = table("dlti.map").verify(&|table| check_keys(table[0], true));
static DEVICE: ParametricDef = table("dlti.target_device_spec").verify(&|table| check_keys(table[0], false));
static SYSTEM: ParametricDef = table("dlti.target_system_spec").verify(&|table| {
    for (name, device) in pairs(table[0]) {
        ensure!(DEVICE.describes(device), "the device {name} must be a `#dlti.target_device_spec`");
    }
    check_keys(table[0], false)
});

const fn table(name: &'static str) -> ParametricDef {
    const ENTRIES: &[Parameter] = &[Parameter::new("entries", Arity::Variadic, kind("a `#dlti.dl_entry`", &ENTRY))];
    ParametricDef::new(name).format("params", ENTRIES).syntax(&parse_table, &print_table)
}

fn pairs(entries: Attr) -> impl Iterator<Item = (Attr, Attr)> {
    items(Some(entries)).iter().filter_map(|&entry| ENTRY.parameters_of(entry)).map(|pair| (pair[0], pair[1]))
}

/// The keys and values of the `dlti.dl_spec` of `op`.
pub(crate) fn layout_of(ir: &Ir, op: Op) -> impl Iterator<Item = (Attr, Attr)> {
    let layout = op.attribute(ir, "dlti.dl_spec").and_then(|layout| LAYOUT.parameters_of(layout));
    layout.into_iter().flat_map(|table| pairs(table[0]))
}

/// table = "<" (entry ("," entry)*)? ">"
/// entry = (type | string) "=" attribute | attribute
fn parse_table(p: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    let entries = p.list("<", ">", |p| {
        let key: Attr = match p.next() {
            Next::Hash => return p.attr(),
            Next::String => p.string()?.into(),
            _ if p.at_type() => p.ty()?.into(),
            _ => return Err(p.expected("a type or a string as a key")),
        };
        p.expect("=")?;
        Ok(ENTRY.attr(&[key, p.attr()?]))
    })?;
    Ok(vec![Attr::array(&entries)])
}

fn print_table(w: &mut Writer<'_>, table: &[Attr]) {
    w.text("<").list(pairs(table[0]), |w, (key, value)| w.attr(key).text(" = ").attr(value)).text(">");
}

fn check_keys(entries: Attr, allows_types: bool) -> Verdict {
    let mut seen = FxHashSet::default();
    for (key, _) in pairs(entries) {
        ensure!(allows_types || key.as_type().is_none(), "the key `{key}` must be a string");
        ensure!(key != Attr::string(""), "a key cannot be empty");
        ensure!(seen.insert(key), "it has the key `{key}` twice");
    }
    Ok(())
}

fn check_attribute(ir: &Ir, op: Op, name: Name, value: Attr) -> Verdict {
    let Some(wanted) = [&LAYOUT, &MAP, &SYSTEM].into_iter().find(|def| name == def.name()) else {
        ensure!(ir.context().allows_unregistered_dialects(), "`dlti` does not define");
        return Ok(());
    };
    ensure!(wanted.describes(value), "must be a `#{}`", wanted.name());
    if *wanted == LAYOUT && op.is::<ir_core::builtin::Module>(ir) {
        for (key, value) in layout_of(ir, op) {
            match (key.as_type(), key.as_str()) {
                (Some(ty), _) => check_type_entry(ty, value)?,
                (_, Some(key)) => check_named_entry(ir, &key, value)?,
                _ => {}
            }
        }
    }
    Ok(())
}

/// The sizes or alignments in bits that an entry gives for a type.
pub(crate) fn bit_counts(value: Attr) -> Option<Vec<u64>> {
    let dense = value.as_dense().filter(|dense| dense.ty().element() == Some(Type::I64) && dense.len() <= 4)?;
    Some((0..dense.len() as usize).map(|index| unsigned(dense.element(index))).collect())
}

fn check_type_entry(ty: Type, value: Attr) -> Verdict {
    let counts = bit_counts(value).unwrap_or_default();
    let alignments = if ty.is_index() {
        ensure!(value.as_int().is_some(), "must give the width of `index` as an integer");
        return Ok(());
    } else if types::is_pointer(ty) {
        ensure!(
            matches!(counts.len(), 3 | 4),
            "must give `{ty}` three or four `i64`: size, alignments and index width"
        );
        &counts[1..3]
    } else if ty.is_integer() || ty.is_float() || types::is_struct(ty) {
        ensure!(matches!(counts.len(), 1 | 2), "must give `{ty}` one or two alignments, as dense `i64` elements");
        &counts[..]
    } else if ty.is_dialect_type() || ty.is_opaque() {
        return Ok(());
    } else {
        bail!("cannot give a layout for `{ty}`")
    };
    ensure!(alignments.is_sorted(), "prefers a smaller alignment for `{ty}` than it requires");
    Ok(())
}

fn check_named_entry(ir: &Ir, key: &str, value: Attr) -> Verdict {
    let Some(name) = key.strip_prefix("dlti.") else { return Ok(()) };
    match name {
        "endianness" => {
            let is_valid = matches!(value.as_str().as_deref(), Some("big" | "little"));
            ensure!(is_valid, "must give \"big\" or \"little\" for `{key}`");
        }
        "mangling_mode"
        | "default_memory_space"
        | "alloca_memory_space"
        | "program_memory_space"
        | "global_memory_space"
        | "stack_alignment"
        | "function_pointer_alignment"
        | "legal_int_widths" => {}
        _ => ensure!(ir.context().allows_unregistered_dialects(), "has the unknown key `{key}`"),
    }
    Ok(())
}
