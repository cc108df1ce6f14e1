//! Writing an op by its compiled format.

use ir_core::constraints::AttrSyntax;
use ir_core::internal::methods::*;
use ir_core::internal::{AliasReach, Argument, Element, Format, PrinterBackend, TypeList, TypeSuffix};
use ir_core::{Attr, Ir, Item, Name, Op, OpDef, OpPrinter, Region, RegionStyle, Slot, Value, Writer};
use smallvec::SmallVec;

use crate::printer::Printer;

#[derive(Clone, Copy)]
struct Subject<'a> {
    ir: &'a Ir,
    op: Op,
    def: &'static OpDef,
    format: &'a Format,
}

pub(crate) fn write(printer: &mut Printer<'_>, op: Op, def: &'static OpDef, format: &Format) {
    Subject { ir: printer.ir, op, def, format }.elements(printer, &format.elements);
}

fn write_in(printer: &mut Printer<'_>, syntax: AttrSyntax, value: Attr) {
    let is_unnamed = match syntax {
        AttrSyntax::DialectType(def) => value.as_type().is_some_and(|ty| def.describes(ty)),
        _ => true,
    };
    let reach = if matches!(syntax, AttrSyntax::Any | AttrSyntax::Array) { printer.reach } else { AliasReach::Usual };
    // What may hold an alias is left for later, when the aliases are known.
    match syntax {
        AttrSyntax::Any if printer.streams(value) => printer.attr(value, TypeSuffix::Always),
        AttrSyntax::Typed(_) if printer.streams(value) => printer.attr(value, TypeSuffix::Never),
        _ if is_unnamed && !reach.covers(Item::Attr(value).summary()) => {
            let limits = printer.options.elements;
            Writer::standalone(printer.out(), limits, |writer| _ = writer.attr_in(syntax, value));
        }
        AttrSyntax::Typed(_) | AttrSyntax::String => printer.attr(value, TypeSuffix::Never),
        AttrSyntax::Dialect(_) => printer.attr(value, TypeSuffix::Stripped),
        _ => printer.attr(value, TypeSuffix::Always),
    }
}

/// Whether `terminator` is no more than what the parser makes when the text leaves it out.
fn is_bare(ir: &Ir, terminator: Op) -> bool {
    terminator.operands(ir).is_empty()
        && terminator.results(ir).is_empty()
        && terminator.regions(ir).is_empty()
        && terminator.successors(ir).is_empty()
        && terminator.attributes(ir).is_empty()
        && terminator.properties(ir).next().is_none()
}

impl<'a> Subject<'a> {
    #[inline]
    fn values(&self, list: TypeList) -> &'a [Value] {
        list.values(self.ir, self.op)
    }

    #[inline]
    fn inner_sizes(&self, list: TypeList) -> Option<&'static [i64]> {
        let TypeList::Operand(group) = list else { return None };
        self.op.property_at(self.ir, self.def.operands()[group].inner_sizes()?)?.as_int_array()
    }

    /// A property that is set to something other than its default.
    #[inline]
    fn given(&self, index: usize) -> Option<Attr> {
        self.op.property_at(self.ir, index).filter(|&value| Some(value) != self.def.properties()[index].default())
    }

    #[inline]
    fn is_present(&self, element: &Element) -> bool {
        element.is_present(self.ir, self.op, self.def)
    }

    fn elements(&self, printer: &mut Printer<'_>, elements: &[Element]) {
        let ir = self.ir;
        let op = self.op;
        for element in elements {
            match *element {
                Element::Space => printer.out().push(' '),
                Element::Literal(ref literal) => _ = printer.text(literal),
                Element::Newline => printer.newline(),
                Element::Glue | Element::ForcedSpace | Element::Flag(_) | Element::Text(_) => {}
                Element::Operand(group) => {
                    self.value_list(printer, TypeList::Operand(group), |printer, value| printer.value(value))
                }
                Element::AllOperands => _ = printer.list(op.operands(ir), Printer::value),
                Element::Types(list) => self.value_list(printer, list, |printer, value| printer.ty(value.ty(ir))),
                Element::UnnamedType(list, def) => self.value_list(printer, list, |printer, value| {
                    write_in(printer, AttrSyntax::DialectType(def), value.ty(ir).into())
                }),
                Element::FunctionalType(inputs, results) => {
                    printer.signature(self.values(inputs), self.values(results))
                }
                Element::Property { index, qualified } => self.property(printer, index, qualified),
                Element::AttrDict { keyword } => {
                    let entries = self.attr_dict();
                    if !entries.is_empty() {
                        printer.text(if keyword { " attributes {" } else { " {" }).entries(&entries).text("}");
                    }
                }
                Element::PropDict => {
                    let entries: SmallVec<[_; 4]> = self.unspelled_properties().collect();
                    if !entries.is_empty() {
                        printer.text(" <{").entries(&entries).text("}>");
                    }
                }
                Element::Region(group) => self.regions(printer, op.region_group(ir, group)),
                Element::AllRegions => self.regions(printer, op.regions(ir)),
                Element::Successor(group) => _ = printer.list(op.successor_group(ir, group), Printer::successor),
                Element::AllSuccessors => _ = printer.list(op.successors(ir), Printer::successor),
                Element::Optional(ref group) => {
                    let half = if self.is_present(&group.anchor) != group.is_inverted {
                        &group.present
                    } else {
                        &group.absent
                    };
                    if !half.is_empty() {
                        self.elements(printer, half);
                    }
                }
                Element::Oilist(ref clauses) => {
                    for clause in
                        clauses.iter().filter(|clause| clause.elements.iter().any(|element| self.is_present(element)))
                    {
                        self.elements(printer, &clause.elements);
                    }
                }
                Element::Custom { ref directive, ref arguments } => {
                    let slots: Vec<Slot<Value>> = arguments.iter().map(|argument| self.slot(argument)).collect();
                    directive.print(&mut OpPrinter::new(printer, ir), ir, &slots);
                }
            }
        }
    }

    #[inline]
    fn value_list(&self, printer: &mut Printer<'_>, list: TypeList, write: impl Fn(&mut Printer<'_>, Value)) {
        let mut values = self.values(list);
        match self.inner_sizes(list) {
            None => printer.list(values, |printer, value| write(printer, value)),
            Some(sizes) => printer.list(sizes, |printer, size| {
                let inner;
                (inner, values) = values.split_at(size as usize);
                printer.text("(").list(inner, |printer, value| write(printer, value)).text(")");
            }),
        };
    }

    fn property(&self, printer: &mut Printer<'_>, index: usize, qualified: bool) {
        let spec = &self.def.properties()[index];
        let Some(value) = self.op.property_at(self.ir, index).or(spec.default()) else { return };
        let syntax = spec.constraint().syntax();
        write_in(printer, if qualified { syntax.qualified() } else { syntax }, value);
    }

    #[inline]
    fn unspelled_properties(&self) -> impl Iterator<Item = (Name, Attr)> {
        let unspelled = self.def.sorted_properties().filter(|&(index, _)| !self.format.spelled_properties[index]);
        unspelled.filter_map(|(index, spec)| Some((spec.key(), self.given(index)?)))
    }

    #[inline]
    fn attr_dict(&self) -> SmallVec<[(Name, Attr); 4]> {
        let mut entries = SmallVec::new();
        if !self.format.has_prop_dict {
            for entry in self.unspelled_properties() {
                entries.push(entry);
            }
        }
        if let attributes @ [_, ..] = self.op.attributes(self.ir) {
            entries.extend_from_slice(attributes);
            entries.sort_by_key(|entry: &(Name, Attr)| entry.0);
        }
        entries
    }

    fn regions(&self, printer: &mut Printer<'_>, regions: &[Region]) {
        let ir = self.ir;
        printer.list(regions, |printer, region| {
            let is_implied = self.def.implicit_terminator().is_some()
                && region.entry(ir).and_then(|entry| entry.last_op(ir)).is_some_and(|last| is_bare(ir, last));
            printer.region(region, RegionStyle::FULL.with_terminator(!is_implied));
        });
    }

    fn slot(&self, argument: &Argument) -> Slot<Value> {
        let ir = self.ir;
        let op = self.op;
        let mut slot = Slot::new(argument.kind);
        match argument.element {
            Element::Operand(group) => {
                slot.values = op.operand_group(ir, group).into();
                slot.inner_sizes = self.inner_sizes(TypeList::Operand(group)).unwrap_or_default().into();
            }
            Element::AllOperands => slot.values = op.operands(ir).into(),
            Element::Types(list) => slot.types = ir.types_of(self.values(list)),
            Element::Property { index, .. } => slot.attr = op.property_at(ir, index),
            Element::Region(group) => slot.regions = op.region_group(ir, group).into(),
            Element::Successor(group) => slot.successors = op.successor_group(ir, group).into(),
            Element::AttrDict { .. } => slot.attr = Some(Attr::dictionary(&self.attr_dict())),
            Element::PropDict => slot.attr = Some(Attr::dictionary(&self.unspelled_properties().collect::<Vec<_>>())),
            _ => {}
        }
        slot
    }
}
