//! The numbered nodes of metadata: alias information, loop annotations and the module's flags.

use std::fmt;

use ir_core::{Attr, Ir, Name, Op, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Exported;
use super::constants::Constant;
use super::debug::DebugInfo;
use super::locations::{Place, place_of};
use super::text::{Text, identifier, name_in, put, string};
use crate::attrs::enums::case_name;
use crate::attrs::module_flags::{CALL_GRAPH_EDGE, FLAG, PROFILE_FORMAT, PROFILE_SUMMARY};
use crate::attrs::parameters::{field, items, unsigned};
use crate::attrs::{hints, loops};
use crate::ops::{LinkerOptions, ModuleFlags};

/// A node that some text refers to.
pub(super) enum Request {
    /// One with these operands.
    Tuple(String),
    /// One that lists the nodes for an array of hints.
    List(Attr),
    /// The same, but a single hint stands for itself.
    OneOrList(Attr),
    /// An `#llvm.loop_annotation`, in a function with this subprogram.
    Loop(Attr, Option<Attr>),
    /// An attribute of debug information.
    Debug(Attr),
    Place(Place),
}

/// The number of a node.
#[derive(Clone, Copy)]
pub(super) struct Node(usize);

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "!{}", self.0)
    }
}

pub(super) struct Metadata<'a> {
    pub ir: &'a Ir,
    pub debug: DebugInfo,
    /// The text of each node. It is empty while the node is only reserved.
    definitions: Vec<String>,
    by_text: FxHashMap<String, Node>,
    pub by_attr: FxHashMap<Attr, Node>,
}

/// How an option of a loop becomes a node.
#[derive(Clone, Copy)]
enum LoopOption {
    /// Just the name, if the option is true.
    IfTrue,
    /// The name and the truth value.
    Bool,
    /// The name and the opposite value.
    Negated,
    /// The name with `.disable` or `.enable`.
    Switch,
    /// The name and an `i32`.
    Count,
    /// The name and the node of another annotation.
    Followup,
}

/// Each row has the part of `#llvm.loop_annotation`, the option in it, and the name after `llvm.`.
#[rustfmt::skip]
const LOOP_OPTIONS: &[(&str, &str, &str, LoopOption)] = {
    use LoopOption::*;
    &[
        ("", "disableNonforced", "loop.disable_nonforced", IfTrue),
        ("", "mustProgress", "loop.mustprogress", IfTrue),
        ("", "isVectorized", "loop.isvectorized", Count),
        ("vectorize", "disable", "loop.vectorize.enable", Negated),
        ("vectorize", "predicateEnable", "loop.vectorize.predicate.enable", Bool),
        ("vectorize", "scalableEnable", "loop.vectorize.scalable.enable", Bool),
        ("vectorize", "width", "loop.vectorize.width", Count),
        ("vectorize", "followupVectorized", "loop.vectorize.followup_vectorized", Followup),
        ("vectorize", "followupEpilogue", "loop.vectorize.followup_epilogue", Followup),
        ("vectorize", "followupAll", "loop.vectorize.followup_all", Followup),
        ("interleave", "count", "loop.interleave.count", Count),
        ("unroll", "disable", "loop.unroll", Switch),
        ("unroll", "count", "loop.unroll.count", Count),
        ("unroll", "runtimeDisable", "loop.unroll.runtime.disable", Bool),
        ("unroll", "full", "loop.unroll.full", IfTrue),
        ("unroll", "followupUnrolled", "loop.unroll.followup_unrolled", Followup),
        ("unroll", "followupRemainder", "loop.unroll.followup_remainder", Followup),
        ("unroll", "followupAll", "loop.unroll.followup_all", Followup),
        ("unrollAndJam", "disable", "loop.unroll_and_jam", Switch),
        ("unrollAndJam", "count", "loop.unroll_and_jam.count", Count),
        ("unrollAndJam", "followupOuter", "loop.unroll_and_jam.followup_outer", Followup),
        ("unrollAndJam", "followupInner", "loop.unroll_and_jam.followup_inner", Followup),
        ("unrollAndJam", "followupRemainderOuter", "loop.unroll_and_jam.followup_remainder_outer", Followup),
        ("unrollAndJam", "followupRemainderInner", "loop.unroll_and_jam.followup_remainder_inner", Followup),
        ("unrollAndJam", "followupAll", "loop.unroll_and_jam.followup_all", Followup),
        ("licm", "disable", "licm.disable", IfTrue),
        ("licm", "versioningDisable", "loop.licm_versioning.disable", IfTrue),
        ("distribute", "disable", "loop.distribute.enable", Negated),
        ("distribute", "followupCoincident", "loop.distribute.followup_coincident", Followup),
        ("distribute", "followupSequential", "loop.distribute.followup_sequential", Followup),
        ("distribute", "followupFallback", "loop.distribute.followup_fallback", Followup),
        ("distribute", "followupAll", "loop.distribute.followup_all", Followup),
        ("pipeline", "disable", "loop.pipeline.disable", Bool),
        ("pipeline", "initiationinterval", "loop.pipeline.initiationinterval", Count),
        ("peeled", "count", "loop.peeled.count", Count),
        ("unswitch", "partialDisable", "loop.unswitch.partial.disable", IfTrue),
    ]
};

/// The counts in an `#llvm.profile_summary`, and their keys in LLVM IR.
const PROFILE_COUNTS: &[(&str, &str)] = &[
    ("total_count", "TotalCount"),
    ("max_count", "MaxCount"),
    ("max_internal_count", "MaxInternalCount"),
    ("max_function_count", "MaxFunctionCount"),
    ("num_counts", "NumCounts"),
    ("num_functions", "NumFunctions"),
    ("is_partial_profile", "IsPartialProfile"),
];

/// A string of metadata.
pub(super) fn text_of(attr: Attr) -> String {
    format!("!{}", string(attr))
}

/// Nodes.
impl<'a> Metadata<'a> {
    /// `globals` has at least all global variables.
    pub fn new(ir: &'a Ir, globals: &[Op]) -> Self {
        let debug = DebugInfo::new(ir, globals);
        Self { ir, debug, definitions: Vec::new(), by_text: FxHashMap::default(), by_attr: FxHashMap::default() }
    }

    pub fn reserve(&mut self) -> Node {
        self.definitions.push(String::new());
        Node(self.definitions.len() - 1)
    }

    pub fn define(&mut self, node: Node, text: String) {
        self.definitions[node.0] = text;
    }

    /// The one node that has this text.
    pub fn unique(&mut self, text: String) -> Node {
        let next = Node(self.definitions.len());
        *self.by_text.entry(text).or_insert_with_key(|text| {
            self.definitions.push(text.clone());
            next
        })
    }

    pub fn tuple(&mut self, operands: &[String]) -> Node {
        self.unique(format!("!{{{}}}", operands.join(", ")))
    }

    /// A new node whose first operand is itself, which keeps it apart from all others.
    fn self_referring(&mut self, others: &[String]) -> Node {
        let node = self.reserve();
        let others: String = others.iter().map(|other| format!(", {other}")).collect();
        self.define(node, format!("distinct !{{{node}{others}}}"));
        node
    }

    /// The text that refers to the node.
    pub fn resolve(&mut self, request: &Request) -> Exported<String> {
        let node = match request {
            Request::Tuple(operands) => self.tuple(std::slice::from_ref(operands)),
            Request::OneOrList(hints) if let None | Some(&[_]) = hints.as_array() => {
                self.hint(items(Some(*hints)).first().copied().unwrap_or(*hints))?
            }
            Request::List(hints) | Request::OneOrList(hints) => {
                let nodes = self.hints(items(Some(*hints)))?;
                self.tuple(&nodes)
            }
            Request::Loop(annotation, subprogram) => self.loop_annotation(*annotation, *subprogram)?,
            Request::Debug(attr) => return self.debug_node(*attr),
            Request::Place(place) => self.place(place)?,
        };
        Ok(node.to_string())
    }
}

/// Alias information and loops.
impl Metadata<'_> {
    fn hints(&mut self, hints: &[Attr]) -> Exported<Vec<String>> {
        hints.iter().map(|&hint| Ok(self.hint(hint)?.to_string())).collect()
    }

    fn hint(&mut self, hint: Attr) -> Exported<Node> {
        if let Some(&node) = self.by_attr.get(&hint) {
            return Ok(node);
        }
        let name = field(hint, "id").filter(|id| id.as_bytes().is_some()).map(text_of);
        let offset = |attr| format!("i64 {}", field(attr, "offset").and_then(Attr::as_i64).unwrap_or_default());
        let node = if hints::ACCESS_GROUP.describes(hint) {
            let node = self.reserve();
            self.define(node, "distinct !{}".into());
            node
        } else if [&hints::ALIAS_SCOPE, &hints::ALIAS_SCOPE_DOMAIN, &hints::TBAA_ROOT]
            .iter()
            .any(|def| def.describes(hint))
        {
            let mut operands = self.hints(field(hint, "domain").as_slice())?;
            operands.extend(field(hint, "description").map(text_of));
            match name {
                Some(name) => self.tuple(&[&[name], &operands[..]].concat()),
                None => self.self_referring(&operands),
            }
        } else if hints::TBAA_TYPE.describes(hint) {
            let mut operands = Vec::from_iter(name);
            for &member in items(field(hint, "members")) {
                operands.extend(self.hints(field(member, "type").as_slice())?);
                operands.push(offset(member));
            }
            self.tuple(&operands)
        } else if let Some(parameters) = hints::TBAA_TAG.parameters_of(hint) {
            let mut operands = self.hints(&parameters[..2])?;
            operands.push(offset(hint));
            operands.extend(field(hint, "constant").map(|_| "i64 1".into()));
            self.tuple(&operands)
        } else if let Some(&[prefix, suffix]) = hints::MMRA_TAG.parameters_of(hint) {
            self.tuple(&[text_of(prefix), text_of(suffix)])
        } else {
            bail!("has the hint `{hint}`, which LLVM IR cannot express")
        };
        self.by_attr.insert(hint, node);
        Ok(node)
    }

    fn loop_annotation(&mut self, annotation: Attr, subprogram: Option<Attr>) -> Exported<Node> {
        if let Some(&node) = self.by_attr.get(&annotation) {
            return Ok(node);
        }
        debug_assert!(loops::ANNOTATION.describes(annotation));
        let mut operands = Vec::new();
        for location in ["startLoc", "endLoc"].into_iter().filter_map(|name| field(annotation, name)?.as_location()) {
            if let Some(place) = place_of(location, subprogram) {
                operands.push(self.place(&place)?.to_string());
            }
        }
        for &(part, option, name, kind) in LOOP_OPTIONS {
            let holder = if part.is_empty() { Some(annotation) } else { field(annotation, part) };
            let Some(value) = holder.and_then(|holder| field(holder, option)) else { continue };
            let is_true = value.as_bool() == Some(true);
            let text = match kind {
                LoopOption::IfTrue if is_true => format!("!\"llvm.{name}\""),
                LoopOption::IfTrue => continue,
                LoopOption::Bool => format!("!\"llvm.{name}\", i1 {is_true}"),
                LoopOption::Negated => format!("!\"llvm.{name}\", i1 {}", !is_true),
                LoopOption::Switch => format!("!\"llvm.{name}.{}\"", if is_true { "disable" } else { "enable" }),
                LoopOption::Count => format!("!\"llvm.{name}\", i32 {}", unsigned(value) as u32),
                LoopOption::Followup => format!("!\"llvm.{name}\", {}", self.loop_annotation(value, subprogram)?),
            };
            operands.push(self.tuple(&[text]).to_string());
        }
        if let Some(groups) = field(annotation, "parallelAccesses") {
            let groups = self.hints(items(Some(groups)))?.join(", ");
            operands.push(self.tuple(&[format!("!\"llvm.loop.parallel_accesses\", {groups}")]).to_string());
        }
        let node = self.self_referring(&operands);
        self.by_attr.insert(annotation, node);
        Ok(node)
    }
}

/// The module's own metadata.
impl Metadata<'_> {
    /// Writes the named metadata, and then all nodes. `ops` has the module's flags and options.
    pub fn finish(mut self, ops: &[Op], out: &mut String) -> Exported {
        let ir = self.ir;
        let root = ir.root();
        let mut named = vec![("llvm.dbg.cu", self.debug.units().map_err(|error| root.error(ir, error.message()))?)];
        for (attribute, name) in [
            ("llvm.ident", "llvm.ident"),
            ("llvm.commandline", "llvm.commandline"),
            ("llvm.dependent_libraries", "llvm.dependent-libraries"),
        ] {
            let given = root.attribute(ir, attribute);
            let strings = given
                .and_then(Attr::as_array)
                .unwrap_or(given.as_slice())
                .iter()
                .filter(|text| text.as_bytes().is_some());
            named.push((name, strings.map(|&text| self.tuple(&[text_of(text)])).collect()));
        }
        let options = ops.iter().filter_map(|op| op.cast::<LinkerOptions>(ir)).map(|op| {
            self.tuple(&items(Some(op.options(ir))).iter().map(|&option| text_of(option)).collect::<Vec<_>>())
        });
        named.push(("llvm.linker.options", options.collect()));
        named.push(("llvm.module.flags", self.module_flags(ops)));
        out.push('\n');
        for (name, nodes) in named.into_iter().filter(|(_, nodes)| !nodes.is_empty()) {
            put!(out, "!{name} = !{{{}}}\n", nodes.iter().map(Node::to_string).collect::<Vec<_>>().join(", "));
        }
        out.push('\n');
        for (number, text) in self.definitions.iter().enumerate() {
            put!(out, "!{number} = {text}\n");
        }
        Ok(())
    }

    fn module_flags(&mut self, ops: &[Op]) -> Vec<Node> {
        const VERSION_KEY: &str = "!\"Debug Info Version\"";
        let ir = self.ir;
        let flags = ops.iter().filter_map(|op| op.cast::<ModuleFlags>(ir)).flat_map(|op| items(Some(op.flags(ir))));
        let mut rows: Vec<[String; 3]> = Vec::new();
        for parameters in flags.filter_map(|&flag| FLAG.parameters_of(flag)) {
            rows.push([
                format!("i32 {}", unsigned(parameters[0])),
                text_of(parameters[1]),
                self.flag_value(parameters[2]),
            ]);
        }
        // Without it LLVM drops all debug information.
        if rows.iter().all(|row| row[1] != VERSION_KEY) {
            rows.push(["i32 2", VERSION_KEY, "i32 3"].map(String::from));
        }
        let triple = ir.root().attribute(ir, "llvm.target_triple").and_then(Attr::as_str).unwrap_or_default();
        if triple.contains("windows-msvc") && rows.iter().all(|row| row[1] != "!\"CodeView\"") {
            rows.push(["i32 2", "!\"CodeView\"", "i32 1"].map(String::from));
        }
        rows.iter().map(|row| self.tuple(row)).collect()
    }

    fn flag_value(&mut self, value: Attr) -> String {
        let count = |attr, name| field(attr, name).map_or(0, unsigned);
        if let Some(edges) = value.as_array() {
            let ir = self.ir;
            // A function may have been erased since the profile was taken.
            let present: FxHashSet<Name> = ir.root().children(ir).filter_map(|op| op.symbol_name(ir)).collect();
            let function = |edge, key| match field(edge, key).map(name_in).filter(|name| present.contains(name)) {
                Some(name) => format!("ptr @{}", identifier(name)),
                None => "null".into(),
            };
            let edges = edges.iter().copied().filter(|&edge| CALL_GRAPH_EDGE.describes(edge)).map(|edge| {
                self.tuple(&[function(edge, "from"), function(edge, "to"), format!("i64 {}", count(edge, "count"))])
                    .to_string()
            });
            let text = format!("distinct !{{{}}}", edges.collect::<Vec<_>>().join(", "));
            let node = self.reserve();
            self.define(node, text);
            node.to_string()
        } else if PROFILE_SUMMARY.describes(value) {
            self.profile_summary(value).to_string()
        } else if value.as_int().is_some() {
            format!("i32 {}", value.as_i64().unwrap_or_default() as i32)
        } else {
            text_of(value)
        }
    }

    fn profile_summary(&mut self, summary: Attr) -> Node {
        let format = field(summary, "format").map_or("", |format| case_name(&PROFILE_FORMAT, format));
        let mut rows = vec![format!("!\"ProfileFormat\", !\"{format}\"")];
        for (name, key) in PROFILE_COUNTS {
            rows.extend(field(summary, name).map(|count| format!("!\"{key}\", i64 {}", unsigned(count))));
        }
        if let Some(ratio) = field(summary, "partial_profile_ratio").and_then(Attr::as_float) {
            let ratio = Text::default().aside(|text| _ = text.constant(&Constant::Float(ratio), ir_core::Type::F64));
            rows.push(format!("!\"PartialProfileRatio\", double {ratio}"));
        }
        let details = items(field(summary, "detailed_summary")).iter().map(|&detail| {
            let counts = ["cut_off", "min_count", "num_counts"]
                .map(|name| format!("i64 {}", field(detail, name).map_or(0, unsigned)));
            self.tuple(&counts).to_string()
        });
        let details: Vec<String> = details.collect();
        rows.push(format!("!\"DetailedSummary\", {}", self.tuple(&details)));
        let rows: Vec<String> = rows.into_iter().map(|row| self.tuple(&[row]).to_string()).collect();
        self.tuple(&rows)
    }
}
