//! Ops, regions and blocks. `read/graph.rs` has the grammar.

use ir_core::internal::methods::*;
use ir_core::internal::{SideTable, map_runs_in_parallel};
use ir_core::{Attr, Block, Ir, Location, Op, Region, Traits, Value};
use rustc_hash::FxHashMap;

use super::survey::{Survey, Unit, is_position};
use super::{Buffer, Tables, Written};
use crate::format::{has, section, since};

struct GraphWriter<'a> {
    ir: &'a Ir,
    version: u64,
    survey: &'a Survey<'a>,
    tables: &'a Tables,
    /// The numbers of those in the unit at hand.
    positions: FxHashMap<Location, usize>,
    values: SideTable<Value, Option<u32>>,
    blocks: SideTable<Block, Option<u32>>,
    /// The regions of the functions, once they are written.
    bodies: FxHashMap<Op, Vec<u8>>,
}

/// Appends their section to `file`.
pub(super) fn write(file: &mut Vec<u8>, ir: &Ir, version: u64, survey: &Survey<'_>, tables: &Tables) -> Written {
    let root = ir.root();
    if !root.results(ir).is_empty() {
        return Err(root.error(ir, "has results, which the top-level op of bytecode cannot have"));
    }
    let new_writer = || {
        let (positions, values, blocks, bodies) = Default::default();
        GraphWriter { ir, version, survey, tables, positions, values, blocks, bodies }
    };
    let write_run = |(): &mut (), run: &[Unit]| {
        let mut writer = new_writer();
        run.iter().map(|function| writer.body(function)).collect::<Vec<_>>()
    };
    let bodies = map_runs_in_parallel(ir.threads_worth_using(), &survey.functions, || (), write_run);
    let mut writer = GraphWriter { bodies: bodies.into_iter().flatten().collect::<Written<_>>()?, ..new_writer() };
    writer.enter(&survey.outside);
    let open = file.begin_section(section::OPS, 1);
    file.flagged(1, false);
    writer.op(file, root, 0)?;
    file.end_section(open);
    Ok(())
}

impl GraphWriter<'_> {
    fn enter(&mut self, unit: &Unit) {
        self.positions = unit.positions.iter().copied().zip(unit.first_position..).collect();
    }

    fn body(&mut self, function: &Unit) -> Written<(Op, Vec<u8>)> {
        let mut out = Vec::new();
        self.enter(function);
        self.regions(&mut out, function.op, 0)?;
        Ok((function.op, out))
    }

    #[inline]
    fn location_number(&self, location: Location) -> usize {
        if is_position(location) { self.positions[&location] } else { self.tables.attrs.numbers[&Attr::from(location)] }
    }

    /// The values in the regions of `op` are numbered from `next_value`.
    fn op(&mut self, out: &mut Vec<u8>, op: Op, next_value: u32) -> Written {
        let ir = self.ir;
        let head = self.survey.heads.numbers(op);
        let parts = [
            (has::ATTRIBUTES, head.attributes.is_some()),
            (has::PROPERTIES, head.properties.is_some()),
            (has::RESULTS, !op.results(ir).is_empty()),
            (has::OPERANDS, !op.operands(ir).is_empty()),
            (has::SUCCESSORS, !op.successors(ir).is_empty()),
            (has::REGIONS, !op.regions(ir).is_empty()),
        ];
        let mask = parts.iter().filter(|part| part.1).fold(0, |mask, part| mask | part.0);
        out.count(head.name);
        out.push(mask);
        out.count(self.location_number(op.location(ir)));
        if let Some(number) = head.attributes {
            out.count(number);
        }
        if let Some(number) = head.properties {
            out.count(number);
        }
        if mask & has::RESULTS != 0 {
            out.count(op.results(ir).len());
            for result in op.results(ir) {
                out.count(self.tables.types.numbers[&result.ty(ir)]);
            }
        }
        if mask & has::OPERANDS != 0 {
            out.count(op.operands(ir).len());
            for &operand in op.operands(ir) {
                let number =
                    self.values.get(operand).ok_or_else(|| op.error(ir, "uses a value that is out of reach"))?;
                out.unsigned(number.into());
            }
        }
        if mask & has::SUCCESSORS != 0 {
            out.count(op.successors(ir).len());
            for &block in op.successors(ir) {
                out.unsigned(self.blocks.get(block).ok_or_else(|| op.error(ir, "branches out of its region"))?.into());
            }
        }
        if mask & has::REGIONS != 0 {
            match self.bodies.remove(&op) {
                Some(body) => out.extend_from_slice(&body),
                None => self.regions(out, op, next_value)?,
            }
        }
        Ok(())
    }

    fn regions(&mut self, out: &mut Vec<u8>, op: Op, next_value: u32) -> Written {
        let regions = op.regions(self.ir);
        let is_isolated = op.has(self.ir, Traits::ISOLATED);
        out.flagged(regions.len(), is_isolated);
        let mut own_section = (is_isolated && self.version >= since::REGION_SECTIONS).then(Vec::new);
        for &region in regions {
            self.region(own_section.as_mut().unwrap_or(out), region, if is_isolated { 0 } else { next_value })?;
        }
        if let Some(data) = own_section {
            out.section(section::OPS, &data);
        }
        Ok(())
    }

    fn region(&mut self, out: &mut Vec<u8>, region: Region, first_value: u32) -> Written {
        let ir = self.ir;
        out.count(region.blocks(ir).count());
        if region.is_empty(ir) {
            return Ok(());
        }
        let mut next_value = first_value;
        for (number, block) in (0..).zip(region.blocks(ir)) {
            self.blocks.set(block, Some(number));
            let results = block.ops(ir).inspect(|op| op.prefetch_following(ir)).flat_map(|op| op.results(ir));
            for &value in block.arguments(ir).iter().chain(results) {
                self.values.set(value, Some(next_value));
                next_value += 1;
            }
        }
        out.unsigned((next_value - first_value).into());
        for block in region.blocks(ir) {
            let arguments = block.arguments(ir);
            out.flagged(block.ops(ir).count(), !arguments.is_empty());
            if !arguments.is_empty() {
                self.arguments(out, arguments);
            }
            for op in block.ops(ir) {
                self.op(out, op, next_value)?;
            }
        }
        Ok(())
    }

    fn arguments(&self, out: &mut Vec<u8>, arguments: &[Value]) {
        let may_omit_locations = self.version >= since::OPTIONAL_ARGUMENT_LOCATIONS;
        out.count(arguments.len());
        for argument in arguments {
            let ty = self.tables.types.numbers[&argument.ty(self.ir)];
            let location = argument.location(self.ir);
            let has_location = !may_omit_locations || location != Location::UNKNOWN;
            if may_omit_locations {
                out.flagged(ty, has_location);
            } else {
                out.count(ty);
            }
            if has_location {
                out.count(self.location_number(location));
            }
        }
        if self.version >= since::USE_ORDERS {
            // No order of uses follows.
            out.push(0);
        }
    }
}
