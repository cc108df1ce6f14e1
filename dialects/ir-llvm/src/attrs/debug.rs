//! Debug information. A type or subprogram that contains itself has a `recId`, and inside it one with the same
//! `recId` and `isRecSelf` stands for the whole.

use ir_core::constraints::{ANY_ATTR, AttrConstraint, AttrSyntax, BOOL_ATTR, STRING_ATTR};
use ir_core::{Attr, EnumDef, Item, Next, OpParser, Parameter, ParametricDef, ParseResult, Spelling, Type, Writer};

use super::dwarf::{CONVENTION, ENCODING, LANGUAGE, OPCODE, TAG};
use super::enums::{int_case, int_case_or_zero, int_flags};
use super::parameters::{
    DISTINCT, U32, U64, ZERO_U32, ZERO_U64, flag, items, kind, list, one, optional, parse_unsigned, print_unsigned,
    record, text,
};

#[rustfmt::skip]
static FLAGS: EnumDef = EnumDef::new("llvm.di_flags", &[
    ("Zero", 0), ("Public", 3), ("Private", 1), ("Protected", 2), ("Bit0", 1), ("Bit1", 2), ("FwdDecl", 1 << 2),
    ("AppleBlock", 1 << 3), ("ReservedBit4", 1 << 4), ("Virtual", 1 << 5), ("Artificial", 1 << 6),
    ("Explicit", 1 << 7), ("Prototyped", 1 << 8), ("ObjcClassComplete", 1 << 9), ("ObjectPointer", 1 << 10),
    ("Vector", 1 << 11), ("StaticMember", 1 << 12), ("LValueReference", 1 << 13), ("RValueReference", 1 << 14),
    ("ExportSymbols", 1 << 15), ("SingleInheritance", 1 << 16), ("MultipleInheritance", 1 << 16),
    ("VirtualInheritance", 1 << 16), ("IntroducedVirtual", 1 << 18), ("BitField", 1 << 19), ("NoReturn", 1 << 20),
    ("TypePassByValue", 1 << 22), ("TypePassByReference", 1 << 23), ("EnumClass", 1 << 24), ("Thunk", 1 << 25),
    ("NonTrivial", 1 << 26), ("BigEndian", 1 << 27), ("LittleEndian", 1 << 28), ("AllCallsDescribed", 1 << 29),
]).flags("|").quoted();

#[rustfmt::skip]
static SUBPROGRAM_FLAGS: EnumDef = EnumDef::new("llvm.di_subprogram_flags", &[
    ("Virtual", 1), ("PureVirtual", 1 << 1), ("LocalToUnit", 1 << 2), ("Definition", 1 << 3), ("Optimized", 1 << 4),
    ("Pure", 1 << 5), ("Elemental", 1 << 6), ("Recursive", 1 << 7), ("MainSubprogram", 1 << 8), ("Deleted", 1 << 9),
    ("ObjCDirect", 1 << 11),
]).flags("|").quoted();

static EMISSION: EnumDef =
    EnumDef::new("llvm.di_emission", &[("None", 0), ("Full", 1), ("LineTablesOnly", 2), ("DebugDirectivesOnly", 3)]);
static NAME_TABLE: EnumDef =
    EnumDef::new("llvm.di_name_table", &[("Default", 0), ("GNU", 1), ("None", 2), ("Apple", 3)]);

fn is_one_of(attr: Attr, kinds: &[&ParametricDef]) -> bool {
    kinds.iter().any(|def| def.describes(attr))
}

pub(crate) fn is_local_scope(attr: Attr) -> bool {
    is_one_of(attr, &[&SUBPROGRAM, &LEXICAL_BLOCK, &LEXICAL_BLOCK_FILE])
}

fn is_scope(attr: Attr) -> bool {
    is_local_scope(attr)
        || is_one_of(attr, &[&FILE, &COMPILE_UNIT, &COMPOSITE_TYPE, &MODULE, &NAMESPACE, &COMMON_BLOCK])
}

fn is_type(attr: Attr) -> bool {
    is_one_of(attr, &[&NULL_TYPE, &BASIC_TYPE, &DERIVED_TYPE, &COMPOSITE_TYPE, &STRING_TYPE, &SUBROUTINE_TYPE])
}

fn is_node(attr: Attr) -> bool {
    Item::Attr(attr).as_parametric().is_some_and(|(def, _)| def.name().starts_with("llvm.di_"))
        && !is_one_of(attr, &[&EXPRESSION, &OPERATION, &GLOBAL_VARIABLE_EXPRESSION])
}

const SCOPE: AttrConstraint = ANY_ATTR.such_that("a scope of debug information", &is_scope);
const TYPE: AttrConstraint = ANY_ATTR.such_that("a type of debug information", &is_type);
const NODE: AttrConstraint = ANY_ATTR.such_that("a node of debug information", &is_node);
const VARIABLE: AttrConstraint = ANY_ATTR
    .such_that("a variable of debug information", &|attr| is_one_of(attr, &[&LOCAL_VARIABLE, &GLOBAL_VARIABLE]));
const FILE_ATTR: AttrConstraint = kind("an `#llvm.di_file`", &FILE);
const GLOBAL_VARIABLE_ATTR: AttrConstraint = kind("an `#llvm.di_global_variable`", &GLOBAL_VARIABLE);
pub(crate) const EXPRESSION_ATTR: AttrConstraint = kind("an `#llvm.di_expression`", &EXPRESSION);

/// nodes = attribute ("," attribute)*
///
/// MLIR 22 has no brackets around this list, although other parameters may follow it.
static BARE_LIST: Spelling = Spelling::new(
    &|p| p.next() == Next::Hash,
    &|p| {
        let comma_before_node =
            |rest: &str| usize::from(rest.strip_prefix(',').is_some_and(|rest| rest.trim_start().starts_with('#')));
        if p.at("[") {
            return p.attr();
        }
        let mut nodes = vec![p.attr()?];
        while p.eat_text(comma_before_node).is_some() {
            nodes.push(p.attr()?);
        }
        Ok(Attr::array(&nodes))
    },
    &|w, nodes| _ = w.list(items(Some(nodes)), |w, &node| w.attr(node)),
);
const RETAINED_NODES: AttrConstraint = AttrConstraint::new("", AttrSyntax::Custom(&BARE_LIST))
    .such_that("nodes of debug information", &|nodes| {
        nodes.as_array().is_some_and(|all| all.iter().all(|&node| is_node(node)))
    })
    .with_default(&|| Attr::array(&[]));

const IN_FILE: Parameter = optional("file", FILE_ATTR);
const LINE: Parameter = one("line", ZERO_U32);
const OPTIONAL_TAG: Parameter = optional("tag", TAG);
const SIZE: Parameter = one("sizeInBits", ZERO_U64);
const ALIGNMENT: Parameter = one("alignInBits", ZERO_U32);
const FLAG_SET: Parameter = one("flags", int_flags("flags of debug information", &FLAGS));

pub(crate) static FILE: ParametricDef = ParametricDef::new("llvm.di_file")
    .format("`<` $name `in` $directory `>`", &[one("name", STRING_ATTR), one("directory", STRING_ATTR)])
    .alias("di_file");

pub(crate) static NULL_TYPE: ParametricDef = ParametricDef::new("llvm.di_null_type").alias("di_null_type");

/// Each row gives an attribute `#llvm.name<key = value, ...>` that is printed under the alias `#name`.
macro_rules! nodes {
    ($($def:ident = $name:literal [$($parameter:expr),* $(,)?];)*) => {$(
        pub(crate) static $def: ParametricDef = record(concat!("llvm.", $name), &[$($parameter),*]).alias($name);
    )*};
}

nodes! {
    COMPILE_UNIT = "di_compile_unit" [
        one("id", DISTINCT), one("sourceLanguage", LANGUAGE), one("file", FILE_ATTR), text("producer"),
        one("isOptimized", BOOL_ATTR), one("emissionKind", int_case("a kind of emission", &EMISSION)),
        one("nameTableKind", int_case_or_zero("a kind of name table", &NAME_TABLE)), text("splitDebugFilename"),
    ];
    SUBPROGRAM = "di_subprogram" [
        optional("recId", DISTINCT), flag("isRecSelf"), optional("id", DISTINCT),
        optional("compileUnit", kind("an `#llvm.di_compile_unit`", &COMPILE_UNIT)), optional("scope", SCOPE),
        text("name"), text("linkageName"), IN_FILE, LINE, one("scopeLine", ZERO_U32),
        one("subprogramFlags", int_flags("flags of a subprogram", &SUBPROGRAM_FLAGS)),
        optional("type", kind("an `#llvm.di_subroutine_type`", &SUBROUTINE_TYPE)),
        one("retainedNodes", RETAINED_NODES), list("annotations", NODE),
    ];
    LEXICAL_BLOCK = "di_lexical_block" [one("scope", SCOPE), IN_FILE, LINE, one("column", ZERO_U32)];
    LEXICAL_BLOCK_FILE = "di_lexical_block_file" [one("scope", SCOPE), IN_FILE, one("discriminator", U32)];
    MODULE = "di_module" [
        IN_FILE, optional("scope", SCOPE), text("name"), text("configMacros"), text("includePath"), text("apinotes"),
        LINE, flag("isDecl"),
    ];
    NAMESPACE = "di_namespace" [text("name"), optional("scope", SCOPE), one("exportSymbols", BOOL_ATTR)];
    COMMON_BLOCK = "di_common_block" [
        one("scope", SCOPE), optional("decl", GLOBAL_VARIABLE_ATTR), one("name", STRING_ATTR), IN_FILE, LINE,
    ];
    BASIC_TYPE = "di_basic_type" [OPTIONAL_TAG, one("name", STRING_ATTR), SIZE, optional("encoding", ENCODING)];
    DERIVED_TYPE = "di_derived_type" [
        OPTIONAL_TAG, text("name"), optional("baseType", TYPE), SIZE, ALIGNMENT, one("offsetInBits", ZERO_U64),
        optional("dwarfAddressSpace", U32), optional("extraData", NODE),
    ];
    COMPOSITE_TYPE = "di_composite_type" [
        optional("recId", DISTINCT), flag("isRecSelf"), OPTIONAL_TAG, text("name"), IN_FILE, LINE,
        optional("scope", SCOPE), optional("baseType", TYPE), FLAG_SET, SIZE, one("alignInBits", ZERO_U64),
        optional("dataLocation", EXPRESSION_ATTR), optional("rank", EXPRESSION_ATTR),
        optional("allocated", EXPRESSION_ATTR), optional("associated", EXPRESSION_ATTR), list("elements", NODE),
    ];
    STRING_TYPE = "di_string_type" [
        OPTIONAL_TAG, one("name", STRING_ATTR), SIZE, ALIGNMENT, optional("stringLength", VARIABLE),
        optional("stringLengthExp", EXPRESSION_ATTR), optional("stringLocationExp", EXPRESSION_ATTR),
        optional("encoding", ENCODING),
    ];
    SUBROUTINE_TYPE = "di_subroutine_type" [optional("callingConvention", CONVENTION), list("types", TYPE)];
    LOCAL_VARIABLE = "di_local_variable" [
        one("scope", SCOPE), text("name"), IN_FILE, LINE, one("arg", ZERO_U32), ALIGNMENT, optional("type", TYPE),
        FLAG_SET,
    ];
    GLOBAL_VARIABLE = "di_global_variable" [
        optional("scope", SCOPE), text("name"), text("linkageName"), one("file", FILE_ATTR), one("line", U32),
        one("type", TYPE), flag("isLocalToUnit"), flag("isDefined"), ALIGNMENT,
    ];
    GLOBAL_VARIABLE_EXPRESSION = "di_global_variable_expression" [
        one("var", GLOBAL_VARIABLE_ATTR), optional("expr", EXPRESSION_ATTR),
    ];
    LABEL_NODE = "di_label" [one("scope", SCOPE), text("name"), IN_FILE, LINE];
    IMPORTED_ENTITY = "di_imported_entity" [
        OPTIONAL_TAG, one("scope", SCOPE), one("entity", NODE), IN_FILE, LINE, text("name"), list("elements", NODE),
    ];
}

pub(crate) static ANNOTATION: ParametricDef =
    record("llvm.di_annotation", &[one("name", STRING_ATTR), one("value", STRING_ATTR)]);

pub(crate) static SUBRANGE: ParametricDef = record(
    "llvm.di_subrange",
    &[
        optional("count", ANY_ATTR),
        optional("lowerBound", ANY_ATTR),
        optional("upperBound", ANY_ATTR),
        optional("stride", ANY_ATTR),
    ],
);

pub(crate) static GENERIC_SUBRANGE: ParametricDef = record(
    "llvm.di_generic_subrange",
    &[
        optional("count", ANY_ATTR),
        one("lowerBound", ANY_ATTR),
        optional("upperBound", ANY_ATTR),
        one("stride", ANY_ATTR),
    ],
);

pub(crate) static EXPRESSION: ParametricDef = ParametricDef::new("llvm.di_expression")
    .format("`<` (`[` $operations^ `]`)? `>`", &[list("operations", OPERATION_ATTR)]);

pub(crate) static OPERATION: ParametricDef = ParametricDef::new("llvm.di_expression_elem")
    .format(
        "params",
        &[
            one("opcode", OPCODE),
            list(
                "arguments",
                ANY_ATTR.such_that("a number or an encoding", &|attr| U64.accepts(attr) || ENCODING.accepts(attr)),
            ),
        ],
    )
    .syntax(&parse_operation, &|w, parameters| print_operation(w.text(" "), parameters));

static BARE_OPERATION: Spelling =
    Spelling::new(&|p| p.next() == Next::Keyword, &|p| Ok(OPERATION.attr(&parse_operation(p)?)), &|w, operation| {
        print_operation(w, OPERATION.parameters_of(operation).unwrap_or_default())
    });
const OPERATION_ATTR: AttrConstraint = AttrConstraint::new("", AttrSyntax::Custom(&BARE_OPERATION))
    .such_that("an operation of DWARF", &|attr| OPERATION.describes(attr));

/// operation = opcode ("(" argument ("," argument)* ")")?
fn parse_operation(p: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    let parse_name = |p: &mut OpParser<'_>, constraint: AttrConstraint| match p.next() {
        Next::Keyword => p.attr_in(constraint.syntax()),
        _ => Err(p.expected(constraint.summary())),
    };
    let opcode = parse_name(p, OPCODE)?;
    let takes_encoding = opcode.as_str().as_deref() == Some("DW_OP_LLVM_convert");
    let argument = |p: &mut OpParser<'_>| match p.next() {
        Next::Keyword if takes_encoding => parse_name(p, ENCODING),
        _ => parse_unsigned(p, Type::I64),
    };
    let arguments = if p.at("(") { p.list("(", ")", argument)?.to_vec() } else { Vec::new() };
    Ok(vec![opcode, Attr::array(&arguments)])
}

fn print_operation(w: &mut Writer<'_>, parameters: &[Attr]) {
    let name: AttrSyntax = OPCODE.syntax();
    w.attr_in(name, parameters[0]);
    let arguments = items(Some(parameters[1]));
    if !arguments.is_empty() {
        w.text("(").list(arguments, |w, &argument| match argument.as_int() {
            Some(_) => print_unsigned(w, argument),
            None => w.attr_in(name, argument),
        });
        w.text(")");
    }
}
