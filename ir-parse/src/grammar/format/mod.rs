//! Reading an op by its compiled format.

mod finish;

use ir_core::internal::methods::*;
use std::cell::RefCell;

use std::ops::Range;

use ir_core::constraints::AttrSyntax;
use ir_core::internal::{Argument, Clause, Element, Format, OptionalGroup, TypeList};
use ir_core::{Arity, Attr, Block, Directive, OpDef, OpParser, OpState, Operand, Region, Slot, Type};
use smallvec::{SmallVec, smallvec};

use super::backend::Backend;
use super::operations::{op_signature, operand, properties, successor};
use super::regions::region;
use super::types::{starts_type, ty};
use super::{Input, PARENS, Parsed, T};
use crate::frontend::{Items, TokenStream, list};

/// What the text gave for one operand or result group, as ranges of the reader's two lists.
#[derive(Clone, Default)]
struct Group {
    operands: Range<u32>,
    types: Range<u32>,
}

const INLINE_GROUPS: usize = 8;

struct Reader<'a> {
    def: &'static OpDef,
    op: &'a mut OpState,
    operands: SmallVec<[Operand; 8]>,
    types: SmallVec<[Type; 8]>,
    /// The operand groups, the result groups, and then `operands` and `results` as wholes.
    groups: SmallVec<[Group; INLINE_GROUPS]>,
    /// Each with the number of its group, since a format may spell them in any order.
    regions: SmallVec<[(usize, Region); 2]>,
    successors: SmallVec<[(usize, Block); 2]>,
}

pub(super) fn read(input: &mut Input<'_, '_>, def: &'static OpDef, format: &Format, op: &mut OpState) -> Parsed<()> {
    let count = def.operands().len() + def.results().len() + 2;
    let groups = if count <= INLINE_GROUPS {
        SmallVec::from_buf_and_len(Default::default(), count)
    } else {
        smallvec![Group::default(); count]
    };
    let (operands, types, regions, successors) = Default::default();
    let mut reader = Reader { def, op, operands, types, groups, regions, successors };
    reader.elements(input, &format.read_elements)?;
    reader.finish(input, format)
}

#[inline]
fn at_literal(input: &mut Input<'_, '_>, literal: &str) -> bool {
    let next = input.upcoming();
    match (&input.state().text.as_bytes()[next.range()], literal.as_bytes()) {
        ([found], [wanted]) => found == wanted,
        (found, wanted) => found == wanted,
    }
}

/// Reads as many items as `arity` allows, with commas; `starts` tells whether one comes next.
#[inline]
fn repeated<'s, 'p>(
    input: &mut Input<'s, 'p>,
    arity: Arity,
    starts: fn(T) -> bool,
    mut item: impl FnMut(&mut Input<'s, 'p>) -> Parsed<()>,
) -> Parsed<()> {
    if arity == Arity::One || starts(input.upcoming().kind) {
        item(input)?;
        while arity == Arity::Variadic && input.eat(T::Comma) {
            item(input)?;
        }
    }
    Ok(())
}

impl Reader<'_> {
    /// The place in `groups`, and how many types the text may give.
    #[inline]
    fn group_of(&self, list: TypeList) -> (usize, Arity) {
        let operands = self.def.operands();
        let results = self.def.results();
        match list {
            TypeList::Operand(group) => (group, operands[group].arity()),
            TypeList::Result(group) => (operands.len() + group, results[group].arity()),
            TypeList::AllOperands => (operands.len() + results.len(), Arity::Variadic),
            TypeList::AllResults => (operands.len() + results.len() + 1, Arity::Variadic),
        }
    }

    #[inline]
    fn types_of(&self, list: TypeList) -> &[Type] {
        let range = &self.groups[self.group_of(list).0].types;
        &self.types[range.start as usize..range.end as usize]
    }

    #[inline]
    fn operands_of(&self, list: TypeList) -> &[Operand] {
        let range = &self.groups[self.group_of(list).0].operands;
        &self.operands[range.start as usize..range.end as usize]
    }

    #[inline]
    fn set_types(&mut self, list: TypeList, types: &[Type]) {
        let start = self.types.len() as u32;
        let group = self.group_of(list).0;
        for &ty in types {
            self.types.push(ty);
        }
        self.groups[group].types = start..self.types.len() as u32;
    }

    fn set_operands(&mut self, list: TypeList, operands: &[Operand], inner_sizes: &[i64]) {
        let start = self.operands.len() as u32;
        let group = self.group_of(list).0;
        self.operands.extend_from_slice(operands);
        self.groups[group].operands = start..self.operands.len() as u32;
        if let Some(index) = self.def.operands().get(group).and_then(|spec| spec.inner_sizes()) {
            self.op.set_property_at(index, Some(Attr::int_array(Type::I32, inner_sizes)));
        }
    }

    fn elements(&mut self, input: &mut Input<'_, '_>, elements: &[Element]) -> Parsed<()> {
        for element in elements {
            match *element {
                Element::Space | Element::Newline | Element::Glue | Element::ForcedSpace | Element::Text(_) => {}
                Element::Literal(ref literal) if at_literal(input, literal) => input.skip(),
                Element::Literal(ref literal) => return Err(input.expected(&format!("`{literal}`"))),
                Element::Operand(group) if self.def.operands()[group].inner_sizes().is_some() => {
                    self.nested_operands(input, group)?
                }
                Element::Operand(group) => self.operand_list(input, TypeList::Operand(group))?,
                Element::AllOperands => self.operand_list(input, TypeList::AllOperands)?,
                Element::Types(list) => self.type_list(input, list)?,
                Element::UnnamedType(list, def) => {
                    self.set_types(list, &[OpParser::new(&mut Backend::new(input)).type_of_kind(def)?])
                }
                Element::FunctionalType(inputs, results) => {
                    let (input_types, result_types) = &*input.parse(op_signature())?;
                    self.set_types(inputs, input_types);
                    self.set_types(results, result_types);
                }
                Element::Property { index, qualified } => self.property(input, index, qualified)?,
                Element::Flag(index) => {
                    let start = input.upcoming().start;
                    self.set_property(input, start, index, Attr::UNIT)?
                }
                Element::AttrDict { keyword: false } if !input.at(T::LBrace) => {}
                Element::AttrDict { keyword: false } => OpParser::new(&mut Backend::new(input)).attr_dict(self.op)?,
                Element::AttrDict { keyword: true } => {
                    OpParser::new(&mut Backend::new(input)).attr_dict_with_keyword(self.op)?
                }
                Element::PropDict if input.at(T::Less) => input.parse(properties(&RefCell::new(self.op)))?,
                Element::PropDict => {}
                Element::Region(group) => self.region_list(input, group, self.def.regions()[group].arity())?,
                Element::AllRegions => self.region_list(input, 0, Arity::Variadic)?,
                Element::Successor(group) => self.successor_list(input, group, self.def.successors()[group].arity())?,
                Element::AllSuccessors => self.successor_list(input, 0, Arity::Variadic)?,
                Element::Optional(ref group) => self.optional_group(input, group)?,
                Element::Oilist(ref clauses) => self.oilist(input, clauses)?,
                Element::Custom { ref directive, ref arguments } => self.directive(input, directive, arguments)?,
            }
        }
        Ok(())
    }

    #[inline]
    fn operand_list(&mut self, input: &mut Input<'_, '_>, list: TypeList) -> Parsed<()> {
        let start = self.operands.len() as u32;
        let (group, arity) = self.group_of(list);
        repeated(
            input,
            arity,
            |kind| kind == T::PercentIdentifier,
            |input| input.parse(operand()).map(|found| self.operands.push(found)),
        )?;
        self.groups[group].operands = start..self.operands.len() as u32;
        Ok(())
    }

    /// `("(" operand % "," ")") % ","`
    fn nested_operands(&mut self, input: &mut Input<'_, '_>, group: usize) -> Parsed<()> {
        let mut lists: Vec<Items<Operand>> = Vec::new();
        repeated(
            input,
            Arity::Variadic,
            |kind| kind == T::LParen,
            |input| input.parse(list(PARENS, operand())).map(|inner| lists.push(inner)),
        )?;
        let sizes: Vec<i64> = lists.iter().map(|inner| inner.len() as i64).collect();
        self.set_operands(TypeList::Operand(group), &lists.into_iter().flatten().collect::<Vec<_>>(), &sizes);
        Ok(())
    }

    #[inline]
    fn type_list(&mut self, input: &mut Input<'_, '_>, target: TypeList) -> Parsed<()> {
        let start = self.types.len() as u32;
        let (group, arity) = self.group_of(target);
        if arity == Arity::Variadic && self.def.operands().get(group).is_some_and(|spec| spec.inner_sizes().is_some()) {
            repeated(
                input,
                arity,
                |kind| kind == T::LParen,
                |input| input.parse(list(PARENS, ty())).map(|inner| self.types.extend(inner)),
            )?;
        } else if arity == Arity::One {
            let position = input.upcoming().start;
            let found = input.parse(ty())?;
            let operands = self.def.operands();
            let results = self.def.results();
            let constraint = operands.get(group).unwrap_or_else(|| &results[group - operands.len()]).constraint();
            if constraint.refuses_on_sight(found) {
                let message = format!("expected {}, found `{found}`", constraint.summary());
                return Err(input.state().error(position, message));
            }
            self.types.push(found);
        } else {
            repeated(input, arity, starts_type, |input| input.parse(ty()).map(|found| self.types.push(found)))?;
        }
        self.groups[group].types = start..self.types.len() as u32;
        Ok(())
    }

    fn region_list(&mut self, input: &mut Input<'_, '_>, group: usize, arity: Arity) -> Parsed<()> {
        repeated(
            input,
            arity,
            |kind| kind == T::LBrace,
            |input| {
                let found = input.parse(region(&[]))?;
                self.regions.push((group, found));
                if let Some(terminator) = self.def.implicit_terminator() {
                    OpParser::new(&mut Backend::new(input)).ensure_terminator(found, terminator, self.op.location);
                } else if self.def.has(ir_core::Traits::SINGLE_BLOCK) && found.is_empty(&input.state().ir) {
                    input.state().ir.append_block(found);
                }
                Ok(())
            },
        )
    }

    fn successor_list(&mut self, input: &mut Input<'_, '_>, group: usize, arity: Arity) -> Parsed<()> {
        repeated(
            input,
            arity,
            |kind| kind == T::CaretIdentifier,
            |input| input.parse(successor()).map(|block| self.successors.push((group, block))),
        )
    }

    fn property(&mut self, input: &mut Input<'_, '_>, index: usize, qualified: bool) -> Parsed<()> {
        let syntax = self.syntax_of(index, qualified);
        let start = input.upcoming().start;
        let value = OpParser::new(&mut Backend::new(input)).attr_in(syntax)?;
        self.set_property(input, start, index, value)
    }

    /// Sets what the text at `start` gave. An `attr-dict` before it may have given the property too.
    #[inline]
    fn set_property(&mut self, input: &mut Input<'_, '_>, start: u32, index: usize, value: Attr) -> Parsed<()> {
        if self.op.property_at(index).is_some_and(|earlier| earlier != value) {
            let name = self.def.properties()[index].name();
            return Err(input
                .state()
                .error(start, format!("`{name}` is given twice: here, and in the op's attributes")));
        }
        self.op.set_property_at(index, Some(value));
        Ok(())
    }

    fn syntax_of(&self, index: usize, qualified: bool) -> AttrSyntax {
        let syntax = self.def.properties()[index].constraint().syntax();
        if qualified { syntax.qualified() } else { syntax }
    }

    #[inline]
    fn optional_group(&mut self, input: &mut Input<'_, '_>, group: &OptionalGroup) -> Parsed<()> {
        let first =
            group.present.iter().position(|element| !matches!(element, Element::Space | Element::Newline)).unwrap_or(0);
        let next = input.upcoming();
        let mut rest = &group.present[first..];
        let is_present = match rest.first() {
            Some(Element::Literal(literal)) => at_literal(input, literal),
            Some(&Element::Operand(group)) if self.def.operands()[group].inner_sizes().is_some() => {
                next.kind == T::LParen
            }
            Some(Element::Operand(_) | Element::AllOperands) => next.kind == T::PercentIdentifier,
            Some(&Element::Property { index, qualified }) => {
                OpParser::new(&mut Backend::new(input)).at_attr_in(self.syntax_of(index, qualified))
            }
            Some(Element::Region(_) | Element::AllRegions) => next.kind == T::LBrace,
            Some(Element::Successor(_) | Element::AllSuccessors) => next.kind == T::CaretIdentifier,
            Some(Element::Types(_) | Element::FunctionalType(..)) => starts_type(next.kind),
            _ => {
                let head;
                (head, rest) = rest.split_at(rest.len().min(1));
                self.elements(input, head)?;
                input.upcoming() != next
            }
        };
        match (is_present, group.absent.is_empty()) {
            (true, _) => self.elements(input, rest),
            (false, true) => Ok(()),
            (false, false) => self.elements(input, &group.absent),
        }
    }

    fn oilist(&mut self, input: &mut Input<'_, '_>, clauses: &[Clause]) -> Parsed<()> {
        let mut seen: SmallVec<[bool; 16]> = smallvec![false; clauses.len()];
        while let Some(number) = clauses.iter().position(|clause| at_literal(input, &clause.keyword)) {
            if std::mem::replace(&mut seen[number], true) {
                let start = input.upcoming().start;
                return Err(input.state().error(start, format!("`{}` may stand only once", clauses[number].keyword)));
            }
            self.elements(input, &clauses[number].elements)?;
        }
        Ok(())
    }

    fn directive(&mut self, input: &mut Input<'_, '_>, directive: &Directive, arguments: &[Argument]) -> Parsed<()> {
        let mut slots: Vec<Slot<Operand>> = arguments.iter().map(|argument| Slot::new(argument.kind)).collect();
        for (slot, argument) in slots.iter_mut().zip(arguments).filter(|entry| entry.1.is_reference) {
            match argument.element {
                Element::Operand(group) => slot.values = self.operands_of(TypeList::Operand(group)).into(),
                Element::Types(list) => slot.types = self.types_of(list).into(),
                Element::Property { index, .. } => slot.attr = self.op.property_at(index),
                Element::Region(group) => {
                    slot.regions.extend(self.regions.iter().filter(|entry| entry.0 == group).map(|entry| entry.1))
                }
                _ => {}
            }
        }
        let start = input.upcoming().start;
        directive.parse(&mut OpParser::new(&mut Backend::new(input)), &mut slots)?;
        for (slot, argument) in slots.iter().zip(arguments).filter(|entry| !entry.1.is_reference) {
            match argument.element {
                Element::Operand(group) => self.set_operands(TypeList::Operand(group), &slot.values, &slot.inner_sizes),
                Element::AllOperands => self.set_operands(TypeList::AllOperands, &slot.values, &[]),
                Element::Types(list) => self.set_types(list, &slot.types),
                Element::Property { index, .. } => {
                    if let Some(value) = slot.attr {
                        self.set_property(input, start, index, value)?;
                    }
                }
                Element::Region(group) => self.regions.extend(slot.regions.iter().map(|&region| (group, region))),
                Element::Successor(group) => {
                    self.successors.extend(slot.successors.iter().map(|&block| (group, block)))
                }
                Element::AttrDict { .. } | Element::PropDict => {
                    self.op.set_all(slot.attr.and_then(Attr::as_dictionary).unwrap_or_default())
                }
                _ => {}
            }
        }
        Ok(())
    }
}
