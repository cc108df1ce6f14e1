//! The ops that are not instructions.

use ir_core::constraints::{
    ANY, ANY_ATTR, ARRAY_ATTR, AttrConstraint, FLAT_SYMBOL_REF, FUNCTION_TYPE_ATTR, I64_ARRAY, I64_ATTR, STRING_ATTR,
    SYMBOL_NAME, TYPE_ATTR, TypeConstraint, UNIT_ATTR,
};
use ir_core::interfaces::EffectKind;
use ir_core::{Arity, Attr, Ir, Op, OpDefBuilder, Traits, Value, builtin, ops};

use super::properties::declared_name;
use super::storage::{CALLEES, Scalar, Storage};
use super::verify::verify_references;
use super::{syntax, verify};
use crate::isa::words::LINKAGES;
use crate::lexer;
use crate::names::word_of;

fn is_name(attr: Attr) -> bool {
    word_of(attr).is_some_and(lexer::is_name)
}

/// No escape lets a string of PTX hold these.
pub(super) fn is_text(attr: Attr) -> bool {
    attr.as_str().is_some_and(|text| !text.contains(['"', '\n']))
}

fn is_list(attr: Attr, least: usize, test: fn(Attr) -> bool) -> bool {
    attr.as_array().is_some_and(|items| items.len() >= least && items.iter().all(|&item| test(item)))
}

fn has_sizes(attr: Attr, counts: std::ops::RangeInclusive<usize>) -> bool {
    attr.as_int_array().is_some_and(|sizes| counts.contains(&sizes.len()) && sizes.iter().all(|&size| size >= 0))
}

pub(super) const NAME: AttrConstraint = STRING_ATTR.such_that("a name that PTX allows", &is_name);
const SYMBOL: AttrConstraint = SYMBOL_NAME.such_that("a name that PTX allows", &is_name);
const NAMES: AttrConstraint = ARRAY_ATTR.such_that("names that PTX allows", &|attr| is_list(attr, 0, is_name));
const TARGETS: AttrConstraint = ARRAY_ATTR.such_that("one name or more", &|attr| is_list(attr, 1, is_name));
const TEXT: AttrConstraint = STRING_ATTR.such_that("a string without quotes or line breaks", &is_text);
const TEXTS: AttrConstraint =
    ARRAY_ATTR.such_that("strings without quotes or line breaks", &|attr| is_list(attr, 1, is_text));
const SECTION_NAME: AttrConstraint = STRING_ATTR.such_that("a name, perhaps with a dot", &|attr| {
    word_of(attr).is_some_and(|name| lexer::is_name(name) || lexer::is_dotted(name))
});
const FUNCTIONS: AttrConstraint =
    ARRAY_ATTR.such_that("one symbol or more", &|attr| is_list(attr, 1, |item| item.as_flat_symbol_ref().is_some()));
const LINKAGE: AttrConstraint = STRING_ATTR.such_that("`visible`, `extern`, `weak` or `common`", &|attr| {
    word_of(attr).is_some_and(|word| LINKAGES.contains(&word))
});
const STORAGE: AttrConstraint =
    TYPE_ATTR.such_that("a `!ptx.reg` or a `!ptx.var`", &|attr| attr.as_type().and_then(Storage::of).is_some());
const WIDTH: AttrConstraint =
    STRING_ATTR.such_that("a type of PTX", &|attr| word_of(attr).and_then(Scalar::named).is_some());
const SIZE: AttrConstraint =
    I64_ATTR.such_that("an `i64` that is not negative", &|attr| attr.as_i64().is_some_and(|size| size >= 0));
const SIZES: AttrConstraint =
    I64_ARRAY.such_that("numbers that are not negative", &|attr| has_sizes(attr, 0..=usize::MAX));
const VERSION: AttrConstraint = I64_ARRAY.such_that("a major and a minor version", &|attr| has_sizes(attr, 2..=2));
const POSITION: AttrConstraint = I64_ARRAY.such_that("a file, a line and a column", &|attr| has_sizes(attr, 2..=3));
const CALLEES_TYPE: TypeConstraint = TypeConstraint::new("`!ptx.callees`", &|ty| ty == CALLEES.ty(&[]));

ops! {
    pub(super) const OPS;

    /// `.version`
    pub(crate) Version = "ptx.version" properties(number: VERSION) => |op| op.format("$number attr-dict");

    /// `.target`
    pub(crate) Target = "ptx.target" properties(names: TARGETS) => |op| op.format("$names attr-dict");

    /// `.address_size`
    pub(crate) AddressSize = "ptx.address_size" properties(bits: SIZE) => |op| op.format("$bits attr-dict");

    /// `.pragma`
    pub(crate) Pragma = "ptx.pragma" properties(strings: TEXTS) => |op| op.format("$strings attr-dict");

    /// `.file`; the details are a time and a size.
    pub(crate) File = "ptx.file" properties(index: SIZE, path: TEXT, details[?]: SIZES)
        => |op| op.format("$index $path ($details^)? attr-dict");

    /// `.loc`
    pub(crate) Loc = "ptx.loc"
        properties(position: POSITION, function_name[?]: SECTION_NAME, name_offset[?]: SIZE, inlined_at[?]: POSITION)
        => |op| op.format(
            "$position (`function_name` $function_name^)? (`+` $name_offset^)? (`inlined_at` $inlined_at^)? attr-dict",
        );

    /// `.section`
    pub(crate) Section = "ptx.section" properties(name: SECTION_NAME) regions(body)
        => |op| op
            .traits(Traits::NO_TERMINATOR | Traits::SINGLE_BLOCK | Traits::NO_REGION_ARGUMENTS)
            .format("$name attr-dict-with-keyword $body");

    /// Numbers or addresses of one width in a section.
    pub(crate) Data = "ptx.data" properties(values: ARRAY_ATTR, width: WIDTH)
        => |op| op
            .parent(&[Section::NAME])
            .verify(verify::data)
            .verify_symbols(|ir, op: Data, tables| verify_references(ir, *op, Some(op.values(ir)), tables))
            .syntax(syntax::parse_data, syntax::print_data);

    /// A line of PTX 1's `@@DWARF`, with its fields: integers, strings and names.
    pub(crate) Dwarf = "ptx.dwarf" properties(fields: ARRAY_ATTR, directive: TEXT)
        => |op| op
            .verify(verify::dwarf)
            .verify_symbols(|ir, op: Dwarf, tables| verify_references(ir, *op, Some(op.fields(ir)), tables))
            .format("$directive $fields attr-dict");

    /// `.entry`: a kernel.
    pub(crate) Entry = "ptx.entry" => function;

    /// `.func`
    pub(crate) Func = "ptx.func" => function;

    /// A variable of the module.
    pub(crate) Global = "ptx.global"
        properties(
            sym_name: SYMBOL, r#type: STORAGE, sym_visibility[?]: STRING_ATTR, linkage[?]: LINKAGE,
            directives[?]: ARRAY_ATTR, initializer[?]: ANY_ATTR,
        )
        => |op| variable(op).traits(Traits::SYMBOL).syntax(syntax::parse_global, syntax::print_global);

    /// A declaration of a symbol ahead of its definition. It holds a string, so as not to keep the symbol alive.
    pub(crate) Forward = "ptx.forward" properties(name: NAME, linkage[?]: LINKAGE)
        => |op| op.parent(&[builtin::Module::NAME]).format("$name (`as` $linkage^)? attr-dict");

    /// `.alias`
    pub(crate) Alias = "ptx.alias" properties(alias: FLAT_SYMBOL_REF, aliasee: FLAT_SYMBOL_REF)
        => |op| op
            .verify_symbols(|ir, op: Alias, tables| {
                verify_references(ir, *op, Some(Attr::array(&[op.alias(ir), op.aliasee(ir)])), tables)
            })
            .format("$alias `=` $aliasee attr-dict");

    /// `.reg`: one register, or with a `count` a range, of which only the `members` are results.
    pub(crate) Reg = "ptx.reg" => |op| local(op).effect(EffectKind::Allocate, "values");

    /// A variable of a function in any other state space.
    pub(crate) Var = "ptx.var" => local;

    /// `.callprototype`
    pub(crate) CallPrototype = "ptx.callprototype"
        results(callees: CALLEES_TYPE)
        properties(name: NAME, function_type: FUNCTION_TYPE_ATTR, directives[?]: ARRAY_ATTR, variadic[?]: UNIT_ATTR)
        => |op| declaration(op).verify(verify::signature).syntax(syntax::parse_prototype, syntax::print_prototype);

    /// `.calltargets`
    pub(crate) CallTargets = "ptx.calltargets" results(callees: CALLEES_TYPE) properties(name: NAME, functions: FUNCTIONS)
        => |op| declaration(op)
            .verify_symbols(|ir, op: CallTargets, tables| verify_references(ir, *op, Some(op.functions(ir)), tables))
            .syntax(syntax::parse_call_targets, syntax::print_call_targets);

    /// A label. At the start of a block, it is the name by which branches go there.
    pub(crate) Label = "ptx.label" properties(name: NAME) => |op| op.format("$name attr-dict");

    /// `{ ... }`, where no branch leaves it.
    pub(crate) Scope = "ptx.scope" regions(body)
        => |op| op
            .traits(Traits::NO_REGION_ARGUMENTS)
            .parent(&[Entry::NAME, Func::NAME, Scope::NAME])
            .verify(|ir, op: Scope| verify::body(ir, op.body(ir)))
            .syntax(syntax::parse_scope, syntax::print_scope);

    /// Goes on with another block, which takes no instruction if that is the next.
    pub(crate) Fallthrough = "ptx.fallthrough" successors(next)
        => |op| op.traits(Traits::TERMINATOR | Traits::NO_EFFECTS).format("$next attr-dict");

    /// The `}` of a scope or a function.
    pub(crate) End = "ptx.end"
        => |op| op.traits(Traits::TERMINATOR).parent(&[Entry::NAME, Func::NAME, Scope::NAME]).format("attr-dict");
}

/// The body's arguments are the parameters and then the return values, and `names` has a name for each.
fn function(op: OpDefBuilder) -> OpDefBuilder {
    op.property("sym_name", Arity::One, SYMBOL)
        .property("function_type", Arity::One, FUNCTION_TYPE_ATTR)
        .property("names", Arity::One, NAMES)
        .property("sym_visibility", Arity::Optional, STRING_ATTR)
        .property("linkage", Arity::Optional, LINKAGE)
        .property("directives", Arity::Optional, ARRAY_ATTR)
        .property("variadic", Arity::Optional, UNIT_ATTR)
        .region("body", Arity::One)
        .traits(Traits::SYMBOL | Traits::ISOLATED)
        .verify(verify::function)
        .syntax(syntax::parse_function, syntax::print_function)
        .name_arguments(|ir, op: Op, set| name_values(ir, op.region(ir, 0).arguments(ir), set))
}

fn variable(op: OpDefBuilder) -> OpDefBuilder {
    op.verify(verify::variable)
        .verify_symbols(|ir, op: Op, tables| verify_references(ir, op, op.property(ir, "initializer"), tables))
}

fn declaration(op: OpDefBuilder) -> OpDefBuilder {
    op.parent(&[Entry::NAME, Func::NAME, Scope::NAME])
        .verify(verify::declaration)
        .name_results(|ir, op: Op, set| name_values(ir, op.results(ir), set))
}

/// [`declared_name`] relies on the places of `name` and `members`.
fn local(op: OpDefBuilder) -> OpDefBuilder {
    let op = op
        .result("values", Arity::Variadic, ANY)
        .property("name", Arity::One, NAME)
        .property("members", Arity::Optional, SIZES)
        .property("count", Arity::Optional, SIZE)
        .property("type", Arity::One, STORAGE)
        .property("linkage", Arity::Optional, LINKAGE)
        .property("directives", Arity::Optional, ARRAY_ATTR)
        .property("initializer", Arity::Optional, ANY_ATTR);
    variable(declaration(op)).verify(verify::local).syntax(syntax::parse_local, syntax::print_local)
}

fn name_values(ir: &Ir, values: &[Value], set: ir_core::SetName<'_>) {
    let mut text = String::new();
    let mut digits = itoa::Buffer::new();
    for (value, name) in values.iter().filter_map(|&value| Some((value, declared_name(ir, value)?))) {
        text.clear();
        text.push_str(name.stem.trim_start_matches('%'));
        text.push_str(name.member.map_or("", |member| digits.format(member)));
        set(value, &text);
    }
}
