//! The module's named metadata: its flags, and the options for the linker.

use ir_core::{Attr, Name, Op};
use rustc_hash::FxHashSet;

use super::{Metadata, Node, text_of};
use crate::attrs::enums::case_name;
use crate::attrs::module_flags::{CALL_GRAPH_EDGE, FLAG, PROFILE_FORMAT, PROFILE_SUMMARY};
use crate::attrs::parameters::{field, items, unsigned};
use crate::export::Exported;
use crate::export::constants::Constant;
use crate::export::text::{Text, identifier, name_in, put};
use crate::ops::{LinkerOptions, ModuleFlags};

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
