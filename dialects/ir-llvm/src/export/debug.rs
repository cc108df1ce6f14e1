//! Debug information. Each attribute becomes one of LLVM's specialized nodes, field by field.

use ir_core::constraints::AttrSyntax;
use ir_core::{Attr, Ir, Item, Op, Parameter, ParametricDef, Type, bail, ensure};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Exported;
use super::locations::Place;
use super::metadata::{Metadata, Node, text_of};
use super::text::string;
use crate::attrs::debug::{self, COMPILE_UNIT, EXPRESSION, NULL_TYPE};
use crate::attrs::parameters::{field, items, unsigned};
use crate::ops::Global;

/// How the attributes of one kind are written.
struct Kind {
    def: &'static ParametricDef,
    name: &'static str,
    /// The fields that LLVM requires, with what to write if the attribute leaves them out.
    required: &'static [(&'static str, &'static str)],
}

const fn kind(
    def: &'static ParametricDef,
    name: &'static str,
    required: &'static [(&'static str, &'static str)],
) -> Kind {
    Kind { def, name, required }
}

const NO_SCOPE: (&str, &str) = ("scope", "null");
const NO_TAG: (&str, &str) = ("tag", "0");

static KINDS: &[Kind] = &[
    kind(&debug::FILE, "DIFile", &[]),
    kind(&COMPILE_UNIT, "DICompileUnit", &[]),
    kind(&debug::SUBPROGRAM, "DISubprogram", &[("spFlags", "0")]),
    kind(&debug::LEXICAL_BLOCK, "DILexicalBlock", &[]),
    kind(&debug::LEXICAL_BLOCK_FILE, "DILexicalBlockFile", &[]),
    kind(&debug::MODULE, "DIModule", &[NO_SCOPE, ("name", "\"\"")]),
    kind(&debug::NAMESPACE, "DINamespace", &[NO_SCOPE]),
    kind(&debug::COMMON_BLOCK, "DICommonBlock", &[]),
    kind(&debug::BASIC_TYPE, "DIBasicType", &[]),
    kind(&debug::DERIVED_TYPE, "DIDerivedType", &[NO_TAG, ("baseType", "null")]),
    kind(&debug::COMPOSITE_TYPE, "DICompositeType", &[NO_TAG]),
    kind(&debug::STRING_TYPE, "DIStringType", &[]),
    kind(&debug::SUBROUTINE_TYPE, "DISubroutineType", &[("types", "!{}")]),
    kind(&debug::SUBRANGE, "DISubrange", &[]),
    kind(&debug::GENERIC_SUBRANGE, "DIGenericSubrange", &[]),
    kind(&debug::LOCAL_VARIABLE, "DILocalVariable", &[]),
    kind(&debug::GLOBAL_VARIABLE, "DIGlobalVariable", &[("isDefinition", "false")]),
    kind(&debug::GLOBAL_VARIABLE_EXPRESSION, "DIGlobalVariableExpression", &[("expr", "!DIExpression()")]),
    kind(&debug::LABEL_NODE, "DILabel", &[("name", "\"\""), ("file", "null"), ("line", "0")]),
    kind(&debug::IMPORTED_ENTITY, "DIImportedEntity", &[NO_TAG]),
];

/// What LLVM calls the field for a parameter, or `None` if it has none.
fn field_name(def: &ParametricDef, parameter: &'static str) -> Option<&'static str> {
    Some(match parameter {
        "id" | "recId" | "isRecSelf" => return None,
        "name" if *def == debug::FILE => "filename",
        "sourceLanguage" => "language",
        "compileUnit" => "unit",
        "subprogramFlags" => "spFlags",
        "decl" => "declaration",
        "sizeInBits" => "size",
        "alignInBits" => "align",
        "offsetInBits" => "offset",
        "stringLengthExp" => "stringLengthExpression",
        "stringLocationExp" => "stringLocationExpression",
        "callingConvention" => "cc",
        "isLocalToUnit" => "isLocal",
        "isDefined" => "isDefinition",
        same => same,
    })
}

/// Whether the node has an identity of its own, and is not merged with one that has the same fields.
fn is_distinct(attr: Attr) -> bool {
    const DEFINITION: u64 = 1 << 3;
    let tag = field(attr, "tag").and_then(Attr::as_str).unwrap_or_default();
    let is_record = matches!(
        &*tag,
        "DW_TAG_class_type" | "DW_TAG_enumeration_type" | "DW_TAG_structure_type" | "DW_TAG_union_type"
    );
    [&COMPILE_UNIT, &debug::LEXICAL_BLOCK, &debug::LEXICAL_BLOCK_FILE, &debug::GLOBAL_VARIABLE]
        .iter()
        .any(|def| def.describes(attr))
        || debug::COMPOSITE_TYPE.describes(attr) && is_record
        || field(attr, "subprogramFlags").is_some_and(|flags| unsigned(flags) & DEFINITION != 0)
}

#[derive(Default)]
pub(super) struct DebugInfo {
    units: Vec<Node>,
    /// The global variables of each compile unit, by its `id`.
    globals: FxHashMap<Attr, Vec<Attr>>,
    /// The `id` and `recId` of each node that has been started. Other mentions of one may differ in their fields.
    started: FxHashSet<Attr>,
    /// The `recId` of each reference to a node around it.
    mentioned: FxHashSet<Attr>,
    places: FxHashMap<Place, Node>,
}

impl DebugInfo {
    pub fn new(ir: &Ir, ops: &[Op]) -> Self {
        let mut info = Self::default();
        for &expression in
            ops.iter().filter_map(|op| op.cast::<Global>(ir)).flat_map(|global| items(global.dbg_exprs(ir)))
        {
            let outer = |&scope: &Attr| field(scope, "compileUnit").or_else(|| field(scope, "scope"));
            let unit =
                std::iter::successors(field(expression, "var"), outer).find(|&scope| COMPILE_UNIT.describes(scope));
            if let Some(id) = unit.and_then(|unit| field(unit, "id")) {
                info.globals.entry(id).or_default().push(expression);
            }
        }
        info
    }

    /// The compile units, once all nodes are written.
    pub fn units(&self) -> Exported<Vec<Node>> {
        ensure!(
            self.mentioned.is_subset(&self.started),
            "has debug information with an `isRecSelf` that nothing defines"
        );
        Ok(self.units.clone())
    }
}

impl Metadata<'_> {
    pub fn place(&mut self, place: &Place) -> Exported<Node> {
        if let Some(&node) = self.debug.places.get(place) {
            return Ok(node);
        }
        let Place { line, column, scope, inlined_at } = place;
        let scope = self.debug_node(*scope)?;
        let inlined_at = match inlined_at {
            Some(call) => format!(", inlinedAt: {}", self.place(call)?),
            None => String::new(),
        };
        let node = self.reserve();
        self.define(node, format!("!DILocation(line: {line}, column: {column}, scope: {scope}{inlined_at})"));
        self.debug.places.insert(place.clone(), node);
        Ok(node)
    }

    /// The text that refers to the node for `attr`.
    pub fn debug_node(&mut self, attr: Attr) -> Exported<String> {
        if NULL_TYPE.describes(attr) {
            return Ok("null".into());
        }
        if EXPRESSION.describes(attr) {
            return Ok(expression(attr));
        }
        if let Some(&[name, value]) = debug::ANNOTATION.parameters_of(attr) {
            return Ok(self.tuple(&[text_of(name), text_of(value)]).to_string());
        }
        let identity = field(attr, "recId").or_else(|| field(attr, "id")).unwrap_or(attr);
        let node = match self.by_attr.get(&identity) {
            Some(&node) => node,
            None => self.reserve(),
        };
        self.by_attr.insert(identity, node);
        if field(attr, "isRecSelf").is_some() {
            self.debug.mentioned.insert(identity);
        } else if self.debug.started.insert(identity) {
            if COMPILE_UNIT.describes(attr) {
                self.debug.units.push(node);
            }
            let text = self.specialized(attr)?;
            self.define(node, text);
        }
        Ok(node.to_string())
    }

    fn specialized(&mut self, attr: Attr) -> Exported<String> {
        let found = Item::Attr(attr).as_parametric();
        let found = found.and_then(|(def, values)| Some((KINDS.iter().find(|kind| kind.def == def)?, values)));
        let Some((kind, values)) = found else { bail!("has `{attr}` in its debug information, which LLVM lacks") };
        let mut fields = Vec::new();
        for (parameter, &value) in kind.def.parameters().iter().zip(values) {
            let Some(name) = field_name(kind.def, parameter.name()) else { continue };
            if Some(value) != parameter.omitted() {
                fields.push(format!("{name}: {}", self.debug_value(parameter, value)?));
            } else if let Some((_, default)) = kind.required.iter().find(|required| required.0 == name) {
                fields.push(format!("{name}: {default}"));
            }
        }
        if let Some(globals) = field(attr, "id").and_then(|id| self.debug.globals.remove(&id)) {
            fields.push(format!("globals: {}", self.debug_list(&globals)?));
        }
        Ok(format!("{}!{}({})", if is_distinct(attr) { "distinct " } else { "" }, kind.name, fields.join(", ")))
    }

    fn debug_list(&mut self, attrs: &[Attr]) -> Exported<Node> {
        let nodes: Vec<String> = attrs.iter().map(|&attr| self.debug_node(attr)).collect::<Exported<_>>()?;
        Ok(self.tuple(&nodes))
    }

    fn debug_value(&mut self, parameter: &Parameter, value: Attr) -> Exported<String> {
        if let Some(list) = value.as_array() {
            return Ok(self.debug_list(list)?.to_string());
        }
        Ok(match parameter.constraint().syntax() {
            AttrSyntax::String => string(value),
            AttrSyntax::Typed(_) => (unsigned(value) != 0).to_string(),
            // A constant of DWARF, by name.
            AttrSyntax::Custom(_) if let Some(name) = value.as_str() => name.into(),
            // LLVM takes the number of each flag and case.
            AttrSyntax::Custom(_) | AttrSyntax::IntEnum(..) => unsigned(value).to_string(),
            _ => match value.as_i64() {
                Some(bound) => bound.to_string(),
                None => self.debug_node(value)?,
            },
        })
    }
}

/// LLVM takes one fragment, at the end. Of two, the first is a part of the second, so their offsets add up.
fn merge_fragments(inner: Attr, outer: Attr) -> Attr {
    let (Some(opcode), &[offset, size], &[outer_offset, _]) =
        (field(inner, "opcode"), items(field(inner, "arguments")), items(field(outer, "arguments")))
    else {
        return inner;
    };
    let offset = Attr::int(Type::I64, unsigned(offset).wrapping_add(unsigned(outer_offset)) as i64);
    debug::OPERATION.attr(&[opcode, Attr::array(&[offset, size])])
}

fn expression(attr: Attr) -> String {
    let is_fragment = |operation: &Attr| field(*operation, "opcode") == Some(Attr::string("DW_OP_LLVM_fragment"));
    let (fragments, mut operations): (Vec<Attr>, Vec<Attr>) =
        items(field(attr, "operations")).iter().copied().partition(is_fragment);
    operations.extend(fragments.into_iter().reduce(merge_fragments));
    let mut words = Vec::new();
    for operation in operations {
        for &word in field(operation, "opcode").iter().chain(items(field(operation, "arguments"))) {
            words.push(word.as_str().map_or_else(|| unsigned(word).to_string(), String::from));
        }
    }
    format!("!DIExpression({})", words.join(", "))
}
