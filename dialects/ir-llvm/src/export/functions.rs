//! Functions: their heads, the numbers of their values and blocks, and the phis that block arguments become.

use ir_core::interfaces::Branch;
use ir_core::{Attr, Block, Ir, Location, Op, Region, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attributes::{write_argument_attrs, write_convention, write_function_attrs};
use super::constants::{Constant, is_constant, tag_label};
use super::globals::{unnamed_addr, write_linkage, write_placement};
use super::instructions::{is_idle_cast, results_of};
use super::locations::{self, Place};
use super::metadata::Request;
use super::text::{Text, string};
use super::{Exported, Module};
use crate::attrs::parameters::{field, integers, unsigned};
use crate::ops::{BlockTag, Func, IndirectBr};
use crate::syntax::dictionary_at;

/// How a value or block is spelled.
#[derive(Clone)]
enum Spelling {
    Number(u32),
    Text(Box<str>),
}

/// A way into a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Edge {
    branch: Op,
    successor: usize,
}

/// Writes the body of one function.
pub(super) struct Body<'a> {
    pub ir: &'a Ir,
    pub text: &'a mut Text,
    /// The `#llvm.di_subprogram` of the function.
    pub subprogram: Option<Attr>,
    values: FxHashMap<Value, Spelling>,
    labels: FxHashMap<Block, Spelling>,
    /// A phi has one value for each block before it. So of several edges between two blocks, all but the first go
    /// through a block of their own, which has this number.
    detours: FxHashMap<Edge, u32>,
    /// Where among the operands of its branch each edge has its values.
    passed: FxHashMap<Edge, usize>,
}

pub(super) fn write(module: &Module<'_>, function: Func, text: &mut Text) -> Exported {
    let ir = module.ir;
    let region = function.body(ir);
    let subprogram = locations::subprogram_in(function.location(ir));
    check_for_gpu_attributes(ir, function)?;
    text.put("\n");
    write_head(ir, function, subprogram, text);
    text.check(ir, *function)?;
    if !region.is_empty(ir) {
        let mut body = Body {
            ir,
            text,
            subprogram,
            values: FxHashMap::default(),
            labels: FxHashMap::default(),
            detours: FxHashMap::default(),
            passed: FxHashMap::default(),
        };
        body.number(region)?;
        body.write(region)?;
    }
    text.put("\n");
    Ok(())
}

/// These make a function a kernel, or change how it is called. Without them it would be another function.
fn check_for_gpu_attributes(ir: &Ir, function: Func) -> Exported {
    const PREFIXES: [&str; 2] = ["nvvm.", "rocdl."];
    let arguments = 0..function.signature(ir).inputs.len();
    let of_arguments = arguments.flat_map(|index| dictionary_at(function.arg_attrs(ir), index));
    let mut names = function.attributes(ir).iter().chain(of_arguments).map(|entry| entry.0);
    match names.find(|name| PREFIXES.iter().any(|prefix| name.as_bytes().starts_with(prefix.as_bytes()))) {
        Some(name) => Err(function
            .error(ir, format!("has the attribute `{name}`, whose dialect has no export as LLVM IR"))
            .with_help("a kernel can say so by its calling convention, such as `ptx_kernelcc`")),
        None => Ok(()),
    }
}

fn write_head(ir: &Ir, function: Func, subprogram: Option<Attr>, text: &mut Text) {
    let has_body = !function.body(ir).is_empty(ir);
    let signature = function.signature(ir);
    text.put(if has_body { "define" } else { "declare" });
    if !has_body {
        write_attachments(ir, function, subprogram, text);
    }
    write_linkage(ir, *function, text.put(" "));
    write_convention(Some(function.CConv(ir)), text);
    write_argument_attrs(dictionary_at(function.res_attrs(ir), 0), text);
    text.result_type(signature.result).put(" ").symbol(function.sym_name(ir)).put("(");
    for (index, &ty) in signature.inputs.iter().enumerate() {
        write_argument_attrs(dictionary_at(function.arg_attrs(ir), index), text.comma(index).ty(ty).put(" "));
        if has_body {
            text.put("%").show(index);
        } else {
            text.out.pop();
        }
    }
    if signature.is_variadic {
        text.comma(signature.inputs.len()).put("...");
    }
    text.put(")");
    if let Some(word) = unnamed_addr(ir, *function) {
        text.put(" ").put(word);
    }
    write_function_attrs(ir, *function, has_body, text);
    write_placement(ir, *function, " ", text);
    if let Some(collector) = function.garbageCollector(ir) {
        text.put(" gc ").put(&string(collector));
    }
    if has_body {
        if let Some(personality) = function.personality(ir) {
            text.put(" personality ptr ").symbol(personality);
        }
        if let Some(count) = function.property(ir, "function_entry_count") {
            let node = format!("!\"function_entry_count\", i64 {}", unsigned(count));
            text.put(" !prof ").node(*function, Request::Tuple(node));
        }
        write_attachments(ir, function, subprogram, text);
    }
}

fn write_attachments(ir: &Ir, function: Func, subprogram: Option<Attr>, text: &mut Text) {
    if let Some(subprogram) = subprogram {
        text.put(" !dbg ").node(*function, Request::Debug(subprogram));
    }
    if let Some(hint) = function.property(ir, "vec_type_hint") {
        let ty = text.aside(|text| _ = text.result_type(field(hint, "hint").and_then(Attr::as_type)));
        let is_signed = field(hint, "is_signed").map_or(0, unsigned);
        text.put(" !vec_type_hint ").node(*function, Request::Tuple(format!("{ty} undef, i32 {is_signed}")));
    }
    for name in ["work_group_size_hint", "reqd_work_group_size", "intel_reqd_sub_group_size"] {
        let Some(sizes) = function.property(ir, name) else { continue };
        let sizes: Vec<String> =
            integers(sizes).iter().chain(&sizes.as_i64()).map(|size| format!("i32 {size}")).collect();
        text.put(" !").put(name).put(" ").node(*function, Request::Tuple(sizes.join(", ")));
    }
}

impl Body<'_> {
    /// Spells every value and block ahead of time, as a use may come before its definition in the text.
    fn number(&mut self, region: Region) -> Exported {
        let ir = self.ir;
        let mut idle_casts = Vec::new();
        let mut numbers = 0..;
        let mut next = || numbers.next().unwrap_or(u32::MAX);
        for &argument in region.arguments(ir) {
            self.values.insert(argument, Spelling::Number(next()));
        }
        for block in region.blocks(ir) {
            let mut tags = block.ops(ir).filter_map(|op| op.cast::<BlockTag>(ir));
            let label = tags.next().map(|tag| Spelling::Text(format!("%{}", tag_label(tag.tag(ir))).into()));
            if let Some(second) = tags.next() {
                return Err(second.error(ir, "is the second in its block, but a block has one name in LLVM IR"));
            }
            self.labels.insert(block, label.unwrap_or_else(|| Spelling::Number(next())));
            if !block.is_entry(ir) {
                self.values.extend(block.arguments(ir).iter().map(|&argument| (argument, Spelling::Number(next()))));
            }
            for op in block.ops(ir) {
                let results = results_of(ir, op);
                if results.is_empty() && !op.is_unused(ir) {
                    return Err(op.error(ir, "has no result in LLVM IR, so that cannot be used"));
                }
                for &result in results {
                    if is_idle_cast(ir, op) {
                        idle_casts.push(op);
                    } else if !is_constant(ir, op) {
                        self.values.insert(result, Spelling::Number(next()));
                    } else if !result.is_unused(ir) {
                        let constant = Constant::of_op(ir, op, self.text)?;
                        let spelled = self.text.aside(|text| _ = text.constant(&constant, result.ty(ir)));
                        self.text.check(ir, op)?;
                        self.values.insert(result, Spelling::Text(spelled.into()));
                    }
                }
            }
        }
        for cast in idle_casts {
            self.spell_as_source(cast)?;
        }
        for branch in region.blocks(ir).filter_map(|block| block.last_op(ir)) {
            self.plan_edges(branch, &mut next)?;
        }
        Ok(())
    }

    /// Spells the result of an [idle cast](is_idle_cast), and of those before it, like the value that they pass on.
    fn spell_as_source(&mut self, cast: Op) -> Exported {
        let ir = self.ir;
        let mut chain = FxHashSet::default();
        let mut source = cast.result(ir, 0);
        while let Some(producer) = source.op(ir).filter(|_| !self.values.contains_key(&source)) {
            if !chain.insert(source) {
                return Err(cast.error(ir, "casts its own result"));
            }
            source = producer.operand(ir, 0);
        }
        let spelling = self.values[&source].clone();
        self.values.extend(chain.into_iter().map(|value| (value, spelling.clone())));
        Ok(())
    }

    fn plan_edges(&mut self, branch: Op, next: &mut impl FnMut() -> u32) -> Exported {
        let ir = self.ir;
        let targets = branch.successors(ir);
        if targets.iter().all(|target| target.arguments(ir).is_empty()) {
            return Ok(());
        }
        let interface = branch.interface::<dyn Branch>(ir).ok_or_else(|| super::not_lowered(ir, branch))?;
        let mut seen = FxHashSet::default();
        for (successor, (&target, range)) in targets.iter().zip(interface.operand_ranges(ir, branch)).enumerate() {
            let edge = Edge { branch, successor };
            self.passed.insert(edge, range.start);
            if !range.is_empty() && !seen.insert(target) {
                if branch.is::<IndirectBr>(ir) {
                    return Err(branch.error(ir, "lists a block with arguments twice"));
                }
                self.detours.insert(edge, next());
            }
        }
        Ok(())
    }

    fn write(&mut self, region: Region) -> Exported {
        let ir = self.ir;
        self.text.put(" {\n");
        for block in region.blocks(ir) {
            if !block.is_entry(ir) || matches!(self.labels[&block], Spelling::Text(_)) {
                let start = self.text.put("\n").out.len();
                self.block(block).put(":\n").text.out.remove(start);
            }
            if !block.is_entry(ir) {
                self.phis(block);
            }
            for op in block.ops(ir).filter(|&op| !is_constant(ir, op) && !is_idle_cast(ir, op)) {
                self.instruction(op)?;
                self.text.check(ir, op)?;
            }
        }
        let mut detours: Vec<(u32, Edge)> = self.detours.iter().map(|(&edge, &number)| (number, edge)).collect();
        detours.sort_by_key(|detour| detour.0);
        for (number, Edge { branch, successor }) in detours {
            self.text.put("\n").show(number).put(":\n  br label ");
            self.block(branch.successors(ir)[successor]).debug_location(branch, branch.location(ir)).put("\n");
        }
        self.text.put("}");
        Ok(())
    }

    fn phis(&mut self, block: Block) {
        let ir = self.ir;
        let Some(owner) = block.first_op(ir).filter(|_| !block.arguments(ir).is_empty()) else { return };
        let mut edges: Vec<Edge> =
            block.uses(ir).map(|edge| Edge { branch: edge.op(), successor: edge.index() }).collect();
        // The detours come first, the last one foremost, as in `mlir-translate`.
        edges.sort_by_key(|edge| std::cmp::Reverse(self.detours.get(edge).copied()));
        for (position, &argument) in block.arguments(ir).iter().enumerate() {
            self.put("  ").value(argument).put(" = phi ").text.ty(argument.ty(ir)).put(" ");
            for (index, edge) in edges.iter().enumerate() {
                self.text.comma(index).put("[ ");
                self.value(edge.branch.operand(ir, self.passed[edge] + position)).put(", ");
                match (self.detours.get(edge), edge.branch.block(ir)) {
                    (Some(&detour), _) => _ = self.text.put("%").show(detour),
                    (None, Some(source)) => _ = self.block(source),
                    (None, None) => unreachable!("a branch is in a block"),
                }
                self.put(" ]");
            }
            self.debug_location(owner, argument.location(ir)).put("\n");
        }
    }

    pub fn put(&mut self, text: &str) -> &mut Self {
        self.text.put(text);
        self
    }

    pub fn value(&mut self, value: Value) -> &mut Self {
        spell(&self.values[&value], self.text);
        self
    }

    /// `type value`
    pub fn typed(&mut self, value: Value) -> &mut Self {
        self.text.ty(value.ty(self.ir)).put(" ");
        self.value(value)
    }

    pub fn typed_list(&mut self, values: &[Value]) -> &mut Self {
        for (index, &value) in values.iter().enumerate() {
            self.text.comma(index);
            self.typed(value);
        }
        self
    }

    fn block(&mut self, block: Block) -> &mut Self {
        spell(&self.labels[&block], self.text);
        self
    }

    /// `label %block`, for a successor of `branch`.
    pub fn target(&mut self, branch: Op, successor: usize) -> &mut Self {
        self.put("label ");
        match self.detours.get(&Edge { branch, successor }) {
            Some(&detour) => _ = self.text.put("%").show(detour),
            None => _ = self.block(branch.successors(self.ir)[successor]),
        }
        self
    }

    pub fn place(&self, location: Location) -> Option<Place> {
        locations::place_of(location, self.subprogram)
    }

    pub fn debug_location(&mut self, op: Op, location: Location) -> &mut Self {
        if let Some(place) = self.place(location) {
            self.text.put(", !dbg ").node(op, Request::Place(place));
        }
        self
    }
}

fn spell(spelling: &Spelling, text: &mut Text) {
    match spelling {
        Spelling::Number(number) => text.put("%").put(itoa::Buffer::new().format(*number)),
        Spelling::Text(spelled) => text.put(spelled),
    };
}
