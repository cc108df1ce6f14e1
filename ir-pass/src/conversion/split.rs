//! Values whose type becomes none or several: their *parts* stand for them in converted code.

use ir_core::builtin::UnrealizedCast;
use ir_core::interfaces::{Call, Callable};
use ir_core::internal::methods::*;
use ir_core::{
    Arity, Attr, Block, InsertPoint, Location, Op, OpDef, OpState, OpView, Type, Types, Value, ValueSpec, Values,
    counted,
};

use super::ConversionRewriter;

impl ConversionRewriter<'_, '_> {
    /// The values that stand for `value`: one for each type that its own becomes.
    pub fn parts(&mut self, value: Value) -> Values {
        let wanted = self.types.convert_to_many(value.ty(self));
        match wanted[..] {
            [] => return Values::new(),
            [only] => return Values::from_slice(&[self.bridge(value, only)]),
            _ => {}
        }
        if let Some(cast) = value.producer::<UnrealizedCast>(self)
            && cast.results(self).len() == 1
            && cast.operand_types(self) == wanted
        {
            return cast.operands(self).into();
        }
        let state = UnrealizedCast::at(value.location(self)).operand(value).results(&wanted);
        self.insert_cast(self.after_definition(value), state).results(self).into()
    }

    /// Replaces each result of `op` by a list of values, and erases it. They must all be defined before the insertion
    /// point, and that must come before the uses of the results.
    pub fn replace_with_parts(&mut self, op: impl OpView, lists: &[&[Value]]) {
        let op = op.op();
        let types = op.result_types(self);
        assert!(
            types.len() == lists.len(),
            "`{}` needs one list of replacements per result: it has {}, but got {}",
            op.name(self),
            counted(types.len(), "result"),
            counted(lists.len(), "list")
        );
        let location = op.location(self);
        let wholes: Values =
            lists.iter().zip(types).map(|(parts, ty)| self.whole(parts, ty, self.insert_point(), location)).collect();
        self.rewriter.replace(op, &wholes);
    }

    /// A `ty` that stands for `parts`.
    fn whole(&mut self, parts: &[Value], ty: Type, point: InsertPoint, location: Location) -> Value {
        match *parts {
            [only] => self.bridge(only, ty),
            _ => self.insert_cast(point, UnrealizedCast::at(location).operands(parts).result(ty)).result(self, 0),
        }
    }

    fn part_count(&self, ty: Type) -> usize {
        self.types.convert_to_many(ty).len()
    }

    fn total_parts(&self, values: &[Value]) -> i64 {
        values.iter().map(|value| self.part_count(value.ty(self)) as i64).sum()
    }

    pub(super) fn splits_any(&self, values: &[Value]) -> bool {
        self.types.can_split() && values.iter().any(|value| self.part_count(value.ty(self)) != 1)
    }

    /// Gives `block` the parts of each argument in its place.
    pub(super) fn split_arguments(&mut self, holder: Op, block: Block) {
        let old = Values::from_slice(block.arguments(self));
        let start = InsertPoint::start(self, block);
        for &argument in &old {
            let ty = argument.ty(self);
            let location = argument.location(self);
            let types = self.types.convert_to_many(ty);
            let parts: Values = types.into_iter().map(|part| self.add_argument(block, part, location)).collect();
            if !argument.is_unused(self) {
                let whole = self.whole(&parts, ty, start, location);
                self.replace_uses(argument, whole);
            }
        }
        self.modify(holder, |ir| ir.erase_arguments(block, |position| position < old.len()));
    }

    /// Whether `op` has room for the parts of its operands and results. A group that is not variadic has none, nor
    /// has the text of a carried op, or a property that holds one type.
    pub(super) fn has_room_for_parts(&self, op: Op) -> bool {
        if !self.types.can_split() {
            return true;
        }
        let def = op.def(self);
        let fits = |spec: &ValueSpec, values: &[Value]| spec.arity() == Arity::Variadic || !self.splits_any(values);
        let mut arguments = op.blocks(self).map(|block| block.arguments(self));
        let splits = self.splits_any(op.operands(self))
            || self.splits_any(op.results(self))
            || arguments.any(|arguments| self.splits_any(arguments));
        !(splits && op.is_carried(self))
            && def.operands().iter().enumerate().all(|(group, spec)| fits(spec, op.operand_group(self, group)))
            && def.results().iter().enumerate().all(|(group, spec)| fits(spec, op.result_group(self, group)))
            && op.properties(self).filter_map(|(_, value)| value.as_type()).all(|ty| self.part_count(ty) == 1)
    }

    /// The properties of `op` that count its values or describe them one by one, as they must be for the parts.
    pub(super) fn properties_for_parts(&self, op: Op) -> Vec<(usize, Attr)> {
        if !self.types.can_split() {
            return Vec::new();
        }
        let def = op.def(self);
        let sizes = |sizes: Vec<i64>| Attr::int_array(Type::I32, &sizes);
        let mut properties = Vec::new();
        if let Some(index) = def.operand_segments() {
            let groups = (0..def.operands().len()).map(|group| self.total_parts(op.operand_group(self, group)));
            properties.push((index, sizes(groups.collect())));
        }
        if let Some(index) = def.result_segments() {
            let groups = (0..def.results().len()).map(|group| self.total_parts(op.result_group(self, group)));
            properties.push((index, sizes(groups.collect())));
        }
        for (group, spec) in def.operands().iter().enumerate() {
            if let Some(index) = spec.inner_sizes()
                && let Some(lengths) = op.property_at(self, index).and_then(Attr::as_int_array)
            {
                let mut rest = op.operand_group(self, group);
                let mut lists = Vec::new();
                for &length in lengths {
                    lists.push(self.total_parts(rest.split_off(..length as usize).unwrap_or_default()));
                }
                properties.push((index, sizes(lists)));
            }
        }
        if let Some((inputs, results)) = self.signature_of(op) {
            properties.extend(self.repeated_for_parts(op, def, "arg_attrs", &inputs));
            properties.extend(self.repeated_for_parts(op, def, "res_attrs", &results));
        }
        properties
    }

    /// The types that a function or a call takes and gives.
    fn signature_of(&self, op: Op) -> Option<(Types, Types)> {
        if let Some(call) = op.interface::<dyn Call>(self) {
            return Some((self.types_of(&op.operands(self)[call.arguments(self, op)]), op.result_types(self)));
        }
        let (inputs, results) = op.interface::<dyn Callable>(self)?.signature(self, op).as_function()?;
        Some((inputs.into(), results.into()))
    }

    /// The property `name`, which has an entry for each of `types`, with that entry for each part.
    fn repeated_for_parts(&self, op: Op, def: &OpDef, name: &str, types: &[Type]) -> Option<(usize, Attr)> {
        let index = def.property_index(name)?;
        let entries = op.property_at(self, index)?.as_array()?.iter().zip(types);
        let repeated: Vec<Attr> =
            entries.flat_map(|(&entry, &ty)| std::iter::repeat_n(entry, self.part_count(ty))).collect();
        Some((index, Attr::array(&repeated)))
    }

    /// Replaces `op` by one like it that has the parts of its results, and gives that.
    pub(super) fn split_results(&mut self, op: Op) -> Op {
        let types = op.result_types(self);
        let mut state = OpState::like(self, op);
        state.result_types = self.types.convert_all(&types);
        let point = InsertPoint::Before(op);
        let new = self.modify(op, |ir| {
            state.regions = (0..op.regions(ir).len()).map(|_| ir.create_region()).collect();
            ir.insert_exact(point, &mut state)
        });
        // This tells the driver of the new op.
        self.move_op(new, point);
        for index in 0..op.regions(self).len() {
            let from = op.region(self, index);
            let to = new.region(self, index);
            self.move_blocks(from, to, None);
        }
        let results = Values::from_slice(new.results(self));
        let mut rest = &results[..];
        let lists: Vec<&[Value]> = types.iter().filter_map(|&ty| rest.split_off(..self.part_count(ty))).collect();
        self.set_insert_point(point);
        self.replace_with_parts(op, &lists);
        new
    }
}
