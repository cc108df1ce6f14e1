//! The body of a function.

use ir_core::{Attr, Block, Ir, Name, Op, Region, Value, Verdict};
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{Extent, SignatureStyle, parameter_texts};
use super::naming::{Naming, Owner, Renaming};
use super::{Exporter, misplaced};
use crate::dialect::instruction::Instruction;
use crate::dialect::ops::{CallPrototype, CallTargets, End, Fallthrough, Label, Reg, Scope, Var};
use crate::dialect::properties::{declared_name, text_of};
use crate::dialect::spelling::Speller;
use crate::isa::Flow;
use crate::isa::words::{is_reserved, is_taken};
use crate::names::word_of;
use crate::number::Number;

/// Writes a function that has a body: again with other names, if some turn out to hide others.
pub(super) fn write_function(exporter: &mut Exporter<'_>, function: Op) -> Verdict {
    let ir = exporter.ir;
    let start = exporter.text.out.len();
    let mut renaming = Renaming::These(FxHashSet::default());
    for attempt in 1..=3 {
        let mut writer = Writer {
            exporter,
            ir,
            naming: Naming::new(renaming),
            labels: FxHashMap::default(),
            missing_names: FxHashSet::default(),
            named_labels: Vec::new(),
            written_labels: Vec::new(),
            values: &[],
            depth: 0,
            has_stray_value: false,
        };
        writer.function(function)?;
        if writer.naming.hiders.is_empty() {
            return writer.check_named_labels(function);
        }
        renaming = if attempt == 1 { Renaming::These(writer.naming.hiders) } else { Renaming::All };
        exporter.text.out.truncate(start);
    }
    Err(function.error(ir, "has names that hide each other in PTX"))
}

struct Writer<'e, 'a> {
    exporter: &'e mut Exporter<'a>,
    ir: &'a Ir,
    naming: Naming,
    labels: FxHashMap<Block, &'static str>,
    /// The names that debug information needs and that are not declared yet.
    missing_names: FxHashSet<&'static str>,
    /// The labels that operands name, and those that have been written.
    named_labels: Vec<&'static str>,
    written_labels: Vec<&'static str>,
    /// The operands of the instruction at hand that are yet to be written.
    values: &'a [Value],
    depth: usize,
    /// Whether an operand was met that nothing declares.
    has_stray_value: bool,
}

impl Speller for Writer<'_, '_> {
    const IS_PTX: bool = true;

    #[inline]
    fn text(&mut self, text: &str) {
        self.exporter.text.text(text);
    }

    #[inline]
    fn number(&mut self, number: Number) {
        self.exporter.text.number(number);
    }

    #[inline]
    fn value(&mut self) {
        let Some((value, name)) =
            self.values.split_off_first().and_then(|&value| Some((value, declared_name(self.ir, value)?)))
        else {
            self.has_stray_value = true;
            return;
        };
        let text = &mut self.exporter.text;
        let naming = &mut self.naming;
        let is_plain = naming.new_names.is_empty() && !naming.names.has_hidden();
        let start = text.out.len();
        let owner = (!is_plain).then(|| Owner::of(self.ir, value));
        text.text(owner.and_then(|owner| naming.new_names.get(&owner)).unwrap_or(&name.stem));
        if let Some(member) = name.member {
            text.int(member);
        }
        if naming.names.has_hidden() {
            naming.check_use(&text.out[start..], owner);
        }
    }

    fn symbol(&mut self, name: Name) {
        self.exporter.text.symbol(name);
        self.naming.check_use(&name.text(), None);
    }

    fn special(&mut self, name: &str) {
        let text = &mut self.exporter.text;
        let start = text.out.len();
        text.special(name);
        self.naming.check_use(&text.out[start..], None);
    }

    fn name(&mut self, name: &'static str) {
        self.named_labels.push(name);
        self.exporter.text.fixed_name(name);
    }

    fn local(&mut self, _: Name, name: &str) {
        self.exporter.text.fixed_name(name);
    }
}

impl Writer<'_, '_> {
    fn declare(&mut self, name: &'static str, count: Option<u32>, owner: Owner) -> &'static str {
        let may_hide_special = match owner {
            Owner::Op(op) => op.is::<Reg>(self.ir),
            Owner::Parameter(_) => true,
            Owner::Nobody => false,
        };
        let is_allowed = if may_hide_special { !is_reserved(name) } else { !is_taken(name) };
        let name = self.naming.declare(name, count, owner, is_allowed, &self.exporter.symbols);
        if !self.missing_names.is_empty() {
            self.missing_names.remove(name);
        }
        name
    }

    /// Deep scopes are not indented further, or the text would grow with the square of their number.
    #[inline]
    fn indent(&self) -> &'static str {
        const TABS: &str = "\t\t\t\t\t\t\t\t";
        &TABS[..self.depth.min(TABS.len())]
    }

    fn function(&mut self, function: Op) -> Verdict {
        let ir = self.ir;
        let region = function.region(self.ir, 0);
        let needed = function.symbol_name(ir).and_then(|name| self.exporter.debug_names.get(&name)).cloned();
        self.missing_names.extend(needed.iter().flatten());
        let parameters = parameter_texts(ir, function).into_iter().zip(region.arguments(ir));
        let names: Vec<&str> =
            parameters.map(|(name, &value)| self.declare(name, None, Owner::Parameter(value))).collect();
        self.exporter.function_head(function, &names, text_of(ir, function, "linkage"), Extent::Whole);
        self.text("\n{\n");
        self.region(region)?;
        // Passes erase code that cannot run, and with it labels such as that of the function's end.
        for name in needed.into_iter().flatten() {
            if self.missing_names.remove(name) {
                self.label(name);
            }
        }
        self.text("}\n");
        Ok(())
    }

    /// Such a label is no successor, so a pass may have taken its block for unreachable.
    fn check_named_labels(&self, function: Op) -> Verdict {
        if self.named_labels.is_empty() {
            return Ok(());
        }
        let written: FxHashSet<&str> = self.written_labels.iter().copied().collect();
        match self.named_labels.iter().find(|name| !written.contains(*name)) {
            Some(name) => {
                Err(function.error(self.ir, format!("has an operand that names the label `{name}`, but not the label")))
            }
            None => Ok(()),
        }
    }

    fn label(&mut self, name: &'static str) {
        self.written_labels.push(name);
        self.exporter.text.out.extend([name, ":\n"]);
    }

    fn leading_label(&self, block: Block) -> Option<Label> {
        block.first_op(self.ir)?.cast(self.ir).filter(|_| !block.is_entry(self.ir))
    }

    fn declare_label(&mut self, label: Label) -> &'static str {
        self.declare(word_of(label.name(self.ir)).unwrap_or_default(), None, Owner::Op(*label))
    }

    /// Whether control comes to `block` in another way than from the end of the block before.
    fn needs_label(&self, block: Block) -> bool {
        let ir = self.ir;
        block.uses(ir).any(|edge| {
            let is_target =
                Instruction::of(ir, edge.op()).is_some_and(|branch| edge.index() < branch.successors(ir).0.len());
            is_target || edge.op().block(ir).and_then(|from| from.next(ir)) != Some(block)
        })
    }

    fn region(&mut self, region: Region) -> Verdict {
        let ir = self.ir;
        let outer = self.naming.names.open_scope();
        self.depth += 1;
        for block in region.blocks(ir).skip(1) {
            let label = match self.leading_label(block) {
                Some(label) => self.declare_label(label),
                None if self.needs_label(block) => self.declare(Naming::LABEL, None, Owner::Nobody),
                None => continue,
            };
            self.labels.insert(block, label);
        }
        let ends_early =
            |block: Block| block.next(ir).is_some() && block.last_op(ir).is_some_and(|op| op.is::<End>(ir));
        let end_label = region.blocks(ir).any(ends_early).then(|| self.declare(Naming::LABEL, None, Owner::Nobody));
        for block in region.blocks(ir) {
            if let Some(label) = self.labels.get(&block).copied() {
                self.label(label);
            }
            block.ops(ir).skip(self.leading_label(block).iter().len()).try_for_each(|op| self.op(op))?;
            if let Some(label) = end_label.filter(|_| ends_early(block)) {
                self.jump(label);
            }
        }
        if let Some(label) = end_label {
            self.label(label);
        }
        self.depth -= 1;
        self.naming.names.close_scope(outer);
        Ok(())
    }

    fn jump(&mut self, label: &str) {
        let indent = self.indent();
        self.exporter.text.out.extend([indent, "bra ", label, ";\n"]);
    }

    fn label_of(&self, block: Block) -> &'static str {
        self.labels.get(&block).copied().unwrap_or_default()
    }

    /// Lets control go from the end of the block of `op` to `next`.
    fn go_on(&mut self, op: Op, next: Block) {
        if op.block(self.ir).and_then(|block| block.next(self.ir)) != Some(next) {
            self.jump(self.label_of(next));
        }
    }

    fn op(&mut self, op: Op) -> Verdict {
        let ir = self.ir;
        let indent = self.indent();
        if let Some(instruction) = Instruction::of(ir, op) {
            self.instruction(instruction);
            self.exporter.text.check_names(ir, op)?;
            if self.has_stray_value {
                return Err(op.error(ir, "uses a value that is no register and no variable of PTX"));
            }
        } else if self.exporter.directive(op, indent)? || op.is::<End>(ir) {
        } else if let Some(label) = op.cast::<Label>(ir) {
            let name = self.declare_label(label);
            self.label(name);
        } else if let Some(fallthrough) = op.cast::<Fallthrough>(ir) {
            self.go_on(op, fallthrough.next(ir));
        } else if let Some(scope) = op.cast::<Scope>(ir) {
            self.exporter.text.out.extend([indent, "{\n"]);
            self.region(scope.body(ir))?;
            self.exporter.text.out.extend([indent, "}\n"]);
        } else {
            self.text(indent);
            self.declaration(op)?;
        }
        Ok(())
    }

    fn declaration(&mut self, op: Op) -> Verdict {
        let ir = self.ir;
        let is_variable = op.is::<Reg>(ir) || op.is::<Var>(ir);
        if !is_variable && !op.is::<CallPrototype>(ir) && !op.is::<CallTargets>(ir) {
            return Err(misplaced(ir, op));
        }
        let count = op.property(ir, "count").and_then(Attr::as_i64).map(|count| count as u32);
        let name = self.declare(text_of(ir, op, "name").unwrap_or_default(), count, Owner::Op(op));
        let text = &mut self.exporter.text;
        if is_variable {
            let range = count.map(|count| format!("{name}<{count}>"));
            text.variable(ir, op, range.as_deref().unwrap_or(name), text_of(ir, op, "linkage"), Extent::Whole);
        } else if let Some(targets) = op.cast::<CallTargets>(ir) {
            self.text(name);
            self.between(": .calltargets ", targets.functions(ir).as_array().unwrap_or_default(), ";\n");
        } else {
            text.out.extend([name, ": .callprototype "]);
            text.signature(ir, op, "_ ", None, SignatureStyle { extent: Extent::Whole, allows_empty_list: true });
            text.text(";\n");
        }
        Ok(())
    }

    #[inline]
    fn instruction(&mut self, instruction: Instruction) {
        let ir = self.ir;
        let Instruction { op, opcode } = instruction;
        let arguments = instruction.arguments(ir);
        let (targets, next) = instruction.successors(ir);
        let target = match opcode.flow {
            Flow::Branches if arguments.is_empty() => targets.first().map(|&target| self.label_of(target)),
            Flow::Branches => self.branch_targets(instruction),
            _ => None,
        };
        self.values = op.operands(ir);
        self.text(self.indent());
        if let Some(guard) = instruction.guard(ir) {
            self.between("@", &[guard], " ");
        }
        let out = &mut self.exporter.text.out;
        out.push_str(if opcode.is_known() { opcode.name } else { instruction.extra_name(ir).unwrap_or_default() });
        for modifier in instruction.modifiers(ir) {
            out.push('.');
            out.push_str(modifier);
        }
        if !arguments.is_empty() {
            self.between(" ", arguments, if target.is_some() { "," } else { "" });
        }
        self.exporter.text.out.extend(target.into_iter().flat_map(|target| [" ", target]));
        self.text(";\n");
        if let Some(next) = next {
            self.go_on(op, next);
        }
    }

    /// Declares the list of an indirect branch's targets, if it takes one, and gives the list's name.
    fn branch_targets(&mut self, branch: Instruction) -> Option<&'static str> {
        let name = branch.extra_name(self.ir).or((branch.opcode.name != "bra").then_some("$targets"))?;
        let indent = self.indent();
        let name = self.declare(name, None, Owner::Op(branch.op));
        let labels: Vec<&str> = branch.successors(self.ir).0.iter().map(|&target| self.label_of(target)).collect();
        self.exporter.text.out.extend([indent, name, ": .branchtargets ", &labels.join(", "), ";\n"]);
        Some(name)
    }
}
