//! `view-op-graph`

use std::fmt::Write;

use ir_core::{Block, Diagnostic, Ir, Op, Severity, Value};
use rustc_hash::FxHashMap;

use crate::{OptionInfo, OptionKind, Pass, PassContext, PassInfo, PassOutcome};

pub(super) const INFO: PassInfo =
    PassInfo::new("view-op-graph", "Show data and control flow as a Graphviz graph", |options, _| {
        Ok(Box::new(ViewOpGraph {
            longest_label: options.integer("max-label-len").try_into().unwrap_or(usize::MAX),
            attributes: options.flag("print-attrs"),
            control_flow: options.flag("print-control-flow-edges"),
            data_flow: options.flag("print-data-flow-edges"),
            result_types: options.flag("print-result-types"),
        }))
    })
    .with_options(&[
        OptionInfo::new("max-label-len", OptionKind::Integer, "40", "Cut each line of a label to this many characters"),
        OptionInfo::new("print-attrs", OptionKind::Bool, "true", "Show properties and attributes"),
        OptionInfo::new("print-control-flow-edges", OptionKind::Bool, "true", "Draw branches, dashed"),
        OptionInfo::new("print-data-flow-edges", OptionKind::Bool, "true", "Draw uses of values"),
        OptionInfo::new("print-result-types", OptionKind::Bool, "true", "Show the types of results"),
    ]);

/// Ops are boxes, and blocks and ops with regions are frames around them. The graph is reported with
/// [`Severity::Output`].
#[derive(Clone, Copy)]
struct ViewOpGraph {
    longest_label: usize,
    attributes: bool,
    control_flow: bool,
    data_flow: bool,
    result_types: bool,
}

impl Pass for ViewOpGraph {
    fn name(&self) -> &str {
        INFO.name()
    }

    fn run(&self, ir: &mut Ir, root: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let (text, values, blocks, ops) = Default::default();
        let mut graph = Graph { ir, style: *self, text, nodes: 0, values, blocks, ops };
        graph.line("digraph G {\nnode [shape=box, fontname=monospace, fontsize=10];\ngraph [fontname=monospace, fontsize=10, labeljust=l];");
        graph.op(root);
        graph.edges();
        context.report(Diagnostic::new(Severity::Output, graph.text + "}\n"));
        Ok(PassOutcome::Unchanged)
    }
}

struct Graph<'a> {
    ir: &'a Ir,
    style: ViewOpGraph,
    text: String,
    nodes: usize,
    /// The node of each value, block and op.
    values: FxHashMap<Value, usize>,
    blocks: FxHashMap<Block, usize>,
    ops: Vec<(Op, usize)>,
}

impl Graph<'_> {
    fn line(&mut self, line: impl std::fmt::Display) {
        // Writing to a `String` cannot fail.
        _ = writeln!(self.text, "{line}");
    }

    /// A quoted label in which no character has a meaning to Graphviz.
    fn label(&self, lines: &[String]) -> String {
        let mut label = String::from('"');
        for line in lines {
            for character in line.chars().take(self.style.longest_label) {
                match character {
                    '"' | '\\' => label.extend(['\\', character]),
                    '&' => label.push_str("&amp;"),
                    _ if character.is_control() => label.push(char::REPLACEMENT_CHARACTER),
                    _ => label.push(character),
                }
            }
            label.push_str(if line.chars().nth(self.style.longest_label).is_some() { "...\\l" } else { "\\l" });
        }
        label + "\""
    }

    fn node(&mut self, lines: &[String], look: &str) -> usize {
        self.nodes += 1;
        self.line(format!("n{} [label={}{look}];", self.nodes, self.label(lines)));
        self.nodes
    }

    fn op(&mut self, op: Op) {
        let ir = self.ir;
        let mut lines = vec![op.name(ir).to_string()];
        let entries = op.properties(ir).chain(op.attributes(ir).iter().copied());
        lines.extend(entries.filter(|_| self.style.attributes).map(|(name, value)| format!("{name} = {value}")));
        lines.extend(op.result_types(ir).iter().filter(|_| self.style.result_types).map(|ty| format!("-> {ty}")));
        let has_regions = !op.regions(ir).is_empty();
        if has_regions {
            self.line(format!("subgraph cluster_op{} {{\nlabel=\"\"; style=rounded; color=black;", self.nodes));
        }
        let node = self.node(&lines, if has_regions { ", style=filled, fillcolor=lightblue" } else { "" });
        self.values.extend(op.results(ir).iter().map(|&result| (result, node)));
        self.ops.push((op, node));
        for region in op.regions(ir) {
            for (number, block) in region.blocks(ir).enumerate() {
                self.block(block, number);
            }
        }
        if has_regions {
            self.line("}");
        }
    }

    fn block(&mut self, block: Block, number: usize) {
        let ir = self.ir;
        self.line(format!("subgraph cluster_block{} {{\nlabel=\"\"; style=solid; color=gray;", self.nodes));
        let head = self.node(&[format!("^bb{number}")], ", shape=plaintext");
        self.blocks.insert(block, head);
        for (index, &argument) in block.arguments(ir).iter().enumerate() {
            let node = self.node(&[format!("argument {index}: {}", argument.ty(ir))], ", style=rounded");
            self.values.insert(argument, node);
            self.line(format!("n{head} -> n{node} [style=invis];"));
        }
        for op in block.ops(ir) {
            self.op(op);
        }
        self.line("}");
    }

    fn edges(&mut self) {
        let ir = self.ir;
        let style = self.style;
        for (op, node) in std::mem::take(&mut self.ops) {
            for (index, operand) in op.operands(ir).iter().enumerate().filter(|_| style.data_flow) {
                let position =
                    if op.operands(ir).len() > 1 { format!(" [label={index}, fontsize=8]") } else { String::new() };
                if let Some(source) = self.values.get(operand).copied() {
                    self.line(format!("n{source} -> n{node}{position};"));
                }
            }
            for successor in op.successors(ir).iter().filter(|_| style.control_flow) {
                if let Some(head) = self.blocks.get(successor).copied() {
                    self.line(format!("n{node} -> n{head} [style=dashed, color=red];"));
                }
            }
        }
    }
}
