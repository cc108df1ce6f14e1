//! Copying an op from one program into another, with the resources that it mentions.

use rustc_hash::FxHashSet;

use super::clone::Copier;
use super::{InsertPoint, Ir, Mapping, Op};
use crate::item::Holds;
use crate::text::is_bare_identifier;
use crate::{Attr, AttrKind, Diagnostic, Item, Name, Resource, ResourceSection};

impl Ir {
    /// Puts a copy of `op`, which belongs to `source`, at `point`, and adds what it defines to `mapping`. The
    /// resources that it mentions come along; the symbols that it refers to do not.
    ///
    /// ```
    /// use ir_core::{Context, InsertPoint, Ir, Mapping};
    ///
    /// let library = Ir::new(&Context::new());
    /// let mut program = Ir::new(&Context::new());
    /// let end = InsertPoint::End(program.body());
    /// let copy = program.import_op(&library, library.root(), end, &mut Mapping::default())?;
    /// assert_eq!(copy.parent(&program), Some(program.root()));
    /// # Ok::<(), ir_core::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    /// If this program has other data under the key of such a resource. Nothing is changed then.
    ///
    /// # Panics
    /// If `op` uses a value or block from outside itself, and `mapping` has none of this program for it. In a pass
    /// that runs on several functions at once, also if a resource has to be added.
    pub fn import_op(
        &mut self,
        source: &Ir,
        op: Op,
        point: InsertPoint,
        mapping: &mut Mapping,
    ) -> Result<Op, Diagnostic> {
        let mut ops = op.descendants(source);
        ops.insert(0, op);
        self.check_is_mapped(source, &ops, mapping);
        let mut missing = Vec::new();
        for (group, key) in Mentions::of(source, &ops).resources(source) {
            match (source.dialect_resource(group, key), self.dialect_resource(group, key)) {
                (Some(resource), None) => missing.push((group, key, resource)),
                (theirs, ours) if theirs == ours => {}
                _ => {
                    let problem = format!("cannot be copied: its resource `{key}` stands for other data in the target");
                    return Err(op.error(source, problem));
                }
            }
        }
        for (group, key, resource) in missing {
            self.resources_mut().group_mut(ResourceSection::Dialect, group).insert(key, resource.clone());
        }
        Ok(Copier::new(self, Some(source), mapping).op(op, point))
    }

    fn dialect_resource(&self, group: Name, key: Name) -> Option<&Resource> {
        self.resources().group(ResourceSection::Dialect, group)?.get(key)
    }

    /// Checks that `mapping` covers what `ops` use but do not define.
    fn check_is_mapped(&self, source: &Ir, ops: &[Op], mapping: &Mapping) {
        let copied: FxHashSet<Op> = ops.iter().copied().collect();
        let is_copied = |op: Option<Op>| op.is_some_and(|op| copied.contains(&op));
        let refuse = |user: Op, noun: &str, index: usize| {
            let name = user.name(source);
            panic!(
                "{noun} #{index} of a `{name}` lies outside the imported op, so the mapping must have one of the target for it"
            )
        };
        for &user in ops {
            for (index, &operand) in user.operands(source).iter().enumerate() {
                let holder = operand.op(source).or_else(|| operand.block(source)?.parent(source));
                if !is_copied(holder) && !mapping.value(operand).is_live(self) {
                    refuse(user, "operand", index);
                }
            }
            for (index, &successor) in user.successors(source).iter().enumerate() {
                if !is_copied(successor.parent(source)) && !mapping.block(successor).is_live(self) {
                    refuse(user, "successor", index);
                }
            }
        }
    }
}

/// What some ops say that may be the key of a resource.
#[derive(Default)]
struct Mentions {
    seen: FxHashSet<Item>,
    dense_keys: Vec<Name>,
    /// The words of all text in an unknown syntax.
    words: FxHashSet<String>,
}

impl Mentions {
    fn of(ir: &Ir, ops: &[Op]) -> Self {
        let mut mentions = Self::default();
        for &op in ops {
            let properties = (0..op.def(ir).properties().len().max(1)).filter_map(|index| op.property_at(ir, index));
            for attr in properties.chain(op.attributes(ir).iter().map(|entry| entry.1)) {
                mentions.search(attr.into());
            }
            for value in op.results(ir).iter().chain(op.blocks(ir).flat_map(|block| block.arguments(ir))) {
                mentions.search(value.ty(ir).into());
                mentions.search_location(value.location(ir));
            }
            mentions.search_location(op.location(ir));
        }
        mentions
    }

    fn search_location(&mut self, location: crate::Location) {
        // Only a location with parts can hold metadata, and making an attribute of any other would intern it.
        if location.summary().depth > 0 {
            self.search(Attr::from(location).into());
        }
    }

    fn search(&mut self, item: Item) {
        let mut pending = vec![item];
        while let Some(item) = pending.pop() {
            let summary = item.summary();
            if !(summary.notable || summary.holds.contains(Holds::OPAQUE)) || !self.seen.insert(item) {
                continue;
            }
            if let Item::Attr(attr) = item
                && let AttrKind::DenseResource { key, .. } = *attr.kind()
            {
                self.dense_keys.push(key);
            }
            if let Some(text) = item.unknown_text() {
                let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_$.".contains(c));
                self.words.extend(words.map(String::from));
            }
            item.for_each_child(&mut |child| pending.push(child));
        }
    }

    /// The group and key of each resource. Unknown text might refer to any that it has the name of, and to any whose
    /// name needs quotes.
    fn resources(&self, ir: &Ir) -> Vec<(Name, Name)> {
        let builtin = Name::new("builtin");
        let mut found: Vec<(Name, Name)> = self.dense_keys.iter().map(|&key| (builtin, key)).collect();
        if self.words.is_empty() {
            return found;
        }
        for (group, entries) in ir.resources().groups(ResourceSection::Dialect).filter(|entry| entry.0 != builtin) {
            for (key, _) in entries.iter() {
                let text = key.text();
                if self.words.contains(&*text) || !is_bare_identifier(text.as_bytes()) {
                    found.push((group, key));
                }
            }
        }
        found
    }
}
