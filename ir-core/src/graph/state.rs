//! The description of an op that is yet to be made.

use smallvec::SmallVec;

use super::{Block, Ir, Op, Region, Value, Values};
use crate::{Attr, Item, Location, Name, OpName, Type, Types};

/// The parts of a new op. Fill it in, then hand it to [`Ir::insert`] or a rewriter.
///
/// What can be worked out may be left out: result types that the definition infers, default
/// properties, segment sizes and empty regions.
///
/// ```
/// # use ir_core::*;
/// # let context = Context::new().with_unregistered_dialects(true);
/// # let mut ir = Ir::new(&context);
/// # let state = |name: &str| OpState::new(context.op_name(name), Location::UNKNOWN);
/// # let end = InsertPoint::End(ir.body());
/// let state = OpState::new(context.op_name("demo.zero"), Location::UNKNOWN).result(Type::F32).with("exact", Attr::UNIT);
/// let op = ir.insert(end, state);
/// assert_eq!(op.result_type(&ir, 0), Type::F32);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OpState {
    /// Which op it is.
    pub name: OpName,
    /// Where it comes from.
    pub location: Location,
    /// All operands.
    pub operands: Values,
    /// The result types.
    pub result_types: Types,
    /// Regions that no op holds yet.
    pub regions: SmallVec<[Region; 4]>,
    /// The blocks that it may branch to.
    pub successors: SmallVec<[Block; 4]>,
    pub(super) properties: SmallVec<[Option<Attr>; 4]>,
    pub(super) attributes: Vec<(Name, Attr)>,
    pub(super) group_sizes: SmallVec<[u32; 4]>,
    /// How many empty regions to add once the op's zone is known.
    pub(super) missing_regions: u8,
    /// Whether it was made like another op. Under a new name it may then hold properties that nobody set on purpose.
    pub(super) is_copy: bool,
}

impl OpState {
    /// An op with no parts yet.
    #[inline]
    pub fn new(name: OpName, location: Location) -> Self {
        Self {
            name,
            location,
            operands: SmallVec::new(),
            result_types: SmallVec::new(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
            properties: SmallVec::new(),
            attributes: Vec::new(),
            group_sizes: SmallVec::new(),
            missing_regions: 0,
            is_copy: false,
        }
    }

    /// An op like `op` in everything but its regions.
    pub fn like(ir: &Ir, op: Op) -> Self {
        let mut state = Self::new(op.name(ir), op.location(ir));
        state.is_copy = true;
        state.operands.extend_from_slice(op.operands(ir));
        state.result_types = op.result_types(ir);
        state.successors.extend_from_slice(op.successors(ir));
        state.properties.push(op.property_at(ir, 0));
        state.properties.extend_from_slice(op.extra(ir).map_or(&[], |extra| &extra.properties));
        state.attributes.extend_from_slice(op.attributes(ir));
        state
    }

    /// Adds the definition's next operand group.
    #[inline]
    pub fn add_operands(&mut self, values: &[Value]) {
        self.operands.extend_from_slice(values);
        self.group_sizes.push(values.len() as u32);
    }

    /// Sets the definition's property number `index`.
    #[inline]
    pub fn set_property_at(&mut self, index: usize, value: Option<Attr>) {
        while self.properties.len() <= index {
            self.properties.push(None);
        }
        self.properties[index] = value;
    }

    /// The definition's property number `index`, if it is set.
    #[inline]
    pub fn property_at(&self, index: usize) -> Option<Attr> {
        *self.properties.get(index)?
    }

    /// Sets the property called `name`, or an attribute if the definition has no such property.
    pub fn set(&mut self, name: &str, value: impl Into<Attr>) {
        match self.name.def().property_index(name) {
            Some(index) => self.set_property_at(index, Some(value.into())),
            None => self.attributes.push((Name::new(name), value.into())),
        }
    }

    /// Does [`set`](Self::set) for each entry.
    pub fn set_all(&mut self, entries: &[(Name, Attr)]) {
        let properties = self.name.def().properties();
        for &(name, value) in entries {
            match properties.iter().position(|spec| spec.key() == name) {
                Some(index) => self.set_property_at(index, Some(value)),
                None => self.attributes.push((name, value)),
            }
        }
    }

    /// Whether the property called `name` is set.
    pub(crate) fn has_own(&self, name: Name) -> bool {
        self.name
            .def()
            .properties()
            .iter()
            .zip(&self.properties)
            .any(|(spec, value)| spec.key() == name && value.is_some())
    }

    /// Whether its result types, properties and attributes all pass `test`.
    pub(crate) fn all_items(&self, test: impl Fn(Item) -> bool) -> bool {
        self.result_types.iter().all(|&ty| test(ty.into()))
            && self.properties.iter().flatten().all(|&property| test(property.into()))
            && self.attributes.iter().all(|&(_, attribute)| test(attribute.into()))
    }

    /// The property or attribute called `name`, if it is set.
    pub fn get(&self, name: &str) -> Option<Attr> {
        match self.name.def().property_index(name) {
            Some(index) => self.property_at(index),
            None => self.attributes.iter().rfind(|entry| entry.0 == name).map(|entry| entry.1),
        }
    }
}

/// The same, for chaining.
impl OpState {
    /// Adds an operand group of one value.
    #[inline]
    pub fn operand(self, value: Value) -> Self {
        self.operands(&[value])
    }

    /// Adds an operand group. Only an op with `operandSegmentSizes` cares where groups end.
    #[inline]
    pub fn operands(mut self, values: &[Value]) -> Self {
        self.add_operands(values);
        self
    }

    /// Adds a result.
    #[inline]
    pub fn result(self, ty: Type) -> Self {
        self.results(&[ty])
    }

    /// Adds results.
    #[inline]
    pub fn results(mut self, types: &[Type]) -> Self {
        self.result_types.extend_from_slice(types);
        self
    }

    /// Sets a property or attribute.
    pub fn with(mut self, name: &str, value: impl Into<Attr>) -> Self {
        self.set(name, value);
        self
    }

    /// Sets a property or attribute, if there is a value.
    pub fn with_optional(self, name: &str, value: Option<Attr>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    /// Sets several properties or attributes.
    pub fn with_all(mut self, entries: &[(Name, Attr)]) -> Self {
        self.set_all(entries);
        self
    }

    /// Adds a region that no op holds yet.
    pub fn region(mut self, region: Region) -> Self {
        self.regions.push(region);
        self
    }

    /// Adds a successor.
    pub fn successor(mut self, block: Block) -> Self {
        self.successors.push(block);
        self
    }
}
