//! The rewriter that conversion patterns get.

use std::ops::{Deref, DerefMut};

use ir_core::builtin::UnrealizedCast;
use ir_core::{Definition, InsertPoint, Op, OpState, OpView, Region, Rewriter, Type, Value, Values, counted};

use super::TypeConverter;

/// A [`Rewriter`] whose replacements may have other types than what they replace.
pub struct ConversionRewriter<'r, 'a> {
    pub(super) rewriter: &'r mut Rewriter<'a>,
    pub(super) types: &'r TypeConverter,
    pub(super) casts: &'r mut Vec<Op>,
}

impl<'a> Deref for ConversionRewriter<'_, 'a> {
    type Target = Rewriter<'a>;

    fn deref(&self) -> &Rewriter<'a> {
        self.rewriter
    }
}

impl DerefMut for ConversionRewriter<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.rewriter
    }
}

impl<'r> ConversionRewriter<'r, '_> {
    /// The conversion's type converter.
    pub fn types(&self) -> &'r TypeConverter {
        self.types
    }

    /// `value` as a `ty`, through a cast just after its definition if need be.
    pub(super) fn bridge(&mut self, value: Value, ty: Type) -> Value {
        if value.ty(self) == ty {
            return value;
        }
        let cast = value.producer::<UnrealizedCast>(self).filter(|cast| cast.results(self).len() == 1);
        let source = cast.and_then(|cast| <[Value; 1]>::try_from(cast.inputs(self)).ok());
        if let Some([source]) = source.filter(|[source]| source.ty(self) == ty) {
            return source;
        }
        let state = UnrealizedCast::at(value.location(self)).operand(value).result(ty);
        self.insert_cast(self.after_definition(value), state).result(self, 0)
    }

    pub(super) fn after_definition(&self, value: Value) -> InsertPoint {
        match value.definition(self) {
            Definition::Result(op, _) => InsertPoint::after(self, op),
            Definition::Argument(block, _) => InsertPoint::start(self, block),
        }
    }

    /// Makes a cast that the driver removes or materializes at the end.
    pub(super) fn insert_cast(&mut self, point: InsertPoint, state: OpState) -> Op {
        let cast = self.at(point, |rewriter| rewriter.insert(state));
        self.casts.push(cast);
        cast
    }

    /// `value` with its converted type. One whose type becomes none or several stays; see [`parts`](Self::parts).
    pub fn converted(&mut self, value: Value) -> Value {
        self.bridge(value, self.types.convert(value.ty(self)))
    }

    /// Replaces the results of `op` by `values`, of any types, and erases it.
    pub fn replace(&mut self, op: impl OpView, values: &[Value]) {
        let types = op.op().result_types(self);
        assert!(
            types.len() == values.len(),
            "`{}` needs one replacement per result: it has {}, but got {}",
            op.op().name(self),
            counted(types.len(), "result"),
            counted(values.len(), "value")
        );
        let bridged: Values = values.iter().zip(types).map(|(&value, ty)| self.bridge(value, ty)).collect();
        self.rewriter.replace(op, &bridged);
    }

    /// Makes an op at the insertion point, and replaces `op` by its results, of any types.
    pub fn replace_with(&mut self, op: impl OpView, state: OpState) -> Op {
        let state = state.in_place_of(self, op.op());
        let new = self.insert(state);
        let results: Values = new.results(self).into();
        self.replace(op, &results);
        new
    }

    /// Gives `value` its converted type, while its users go on seeing the old one.
    fn retype(&mut self, holder: Op, value: Value) {
        let old = value.ty(self);
        let new = self.types.convert(value.ty(self));
        if old != new {
            let uses: Vec<_> = value.uses(self).collect();
            self.modify(holder, |ir| ir.set_type(value, new));
            let bridged = self.bridge(value, old);
            for operand in uses {
                self.set_operand(operand.op(), operand.index(), bridged);
            }
        }
    }

    /// Converts the types of the arguments of all blocks in `region`.
    pub fn convert_region(&mut self, region: Region) {
        let Some(holder) = region.op(self) else { return };
        for block in region.blocks(self).collect::<Vec<_>>() {
            let arguments = Values::from_slice(block.arguments(self));
            if self.splits_any(&arguments) {
                self.split_arguments(holder, block);
                continue;
            }
            for argument in arguments {
                self.retype(holder, argument);
            }
        }
    }

    /// Keeps `op`, with `operands` and with all its types converted: those of its results, of its
    /// regions' arguments, and among its properties, such as a function's signature. This is the
    /// whole pattern for functions, calls, returns, branches and loops.
    ///
    /// Where a type becomes none or several, the [parts](Self::parts) take the place of the value, and each gets
    /// the attributes that it had as an argument or result of a function. It gives `None` unless such operands and
    /// results are in variadic groups. An op whose number of results changes is replaced by a new one.
    pub fn convert_in_place(&mut self, op: impl OpView, operands: &[Value]) -> Option<()> {
        let mut op = op.op();
        let types = self.types;
        if types.is_legal(self, op) || !self.has_room_for_parts(op) {
            return None;
        }
        let counts = self.properties_for_parts(op);
        let mut flat = Values::new();
        for (index, &operand) in operands.iter().enumerate() {
            if self.splits_any(op.operands(self).get(index..=index).unwrap_or_default()) {
                flat.extend(self.parts(operand));
            } else {
                flat.push(operand);
            }
        }
        let signatures: Vec<_> =
            op.properties(self).filter_map(|(name, value)| Some((name, types.convert(value.as_type()?)))).collect();
        self.modify(op, |ir| {
            ir.set_operands(op, &flat);
            for (index, value) in counts {
                ir.set_property_at(op, index, Some(value));
            }
            for (name, ty) in signatures {
                ir.set_attribute(op, &name.text(), ty);
            }
        });
        if self.splits_any(op.results(self)) {
            op = self.split_results(op);
        } else {
            for result in op.results(self).to_vec() {
                self.retype(op, result);
            }
        }
        for region in op.regions(self).to_vec() {
            self.convert_region(region);
        }
        Some(())
    }
}
