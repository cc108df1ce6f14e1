//! Whether the text that a format writes for an op reads back as that op. If not, the printer uses
//! the generic form.
//!
//! One walk answers for an op and for all ops of a definition, so most formats cost nothing per op.

use smallvec::SmallVec;

use super::{Clause, Element, Format, OptionalGroup, TypeList};
use crate::constraints::AttrSyntax;
use crate::def::{Derivation, Part};
use crate::{Arity, Ir, Op, OpDef, Region, Traits, Type};

/// What the text of an element starts with, as far as a reader tells elements apart by it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start<'a> {
    Literal(&'a str),
    Operand,
    Property(usize),
    Type,
    Region,
    Successor,
}

/// A part of an op. The types of a group come and go with its values.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Subject {
    Values(TypeList),
    Property(usize),
    Regions(usize),
    Successors(usize),
}

fn subject(element: &Element) -> Option<Subject> {
    Some(match *element {
        Element::Operand(group) => Subject::Values(TypeList::Operand(group)),
        Element::AllOperands => Subject::Values(TypeList::AllOperands),
        Element::Types(list) | Element::UnnamedType(list, _) => Subject::Values(list),
        Element::Property { index, .. } | Element::Flag(index) => Subject::Property(index),
        Element::Region(group) => Subject::Regions(group),
        Element::Successor(group) => Subject::Successors(group),
        _ => return None,
    })
}

/// Whether attributes in these two syntaxes may start with the same kind of token.
fn may_start_alike(one: AttrSyntax, other: AttrSyntax) -> bool {
    use AttrSyntax::*;
    match (one, other) {
        (IntEnum(one, _), IntEnum(other, _)) | (Enum(one), Enum(other)) => one == other,
        (IntEnum(..), _) | (_, IntEnum(..)) => false,
        (Any, _) | (_, Any) => true,
        (SymbolName | SymbolRef, SymbolName | SymbolRef) | (Array | DenseArray(_), Array | DenseArray(_)) => true,
        _ => std::mem::discriminant(&one) == std::mem::discriminant(&other),
    }
}

fn first_visible(elements: &[Element]) -> Option<&Element> {
    elements.iter().find(|element| !matches!(element, Element::Space | Element::Newline))
}

/// For which valid ops a format's text reads back.
pub(super) enum Fit {
    Always,
    /// At least for those that have in these elements nothing that the text would lose.
    IfContentsAreKept(Vec<Element>),
    Depends,
}

#[derive(Clone)]
struct Walk<'a> {
    def: &'a OpDef,
    /// Without one, the walk is about every op of `def`.
    op: Option<(&'a Ir, Op)>,
    /// Whether it takes for granted that the contents of properties and regions are kept.
    trusts_contents: bool,
    /// Whether each anchor around is present.
    anchors: SmallVec<[(Subject, bool); 2]>,
    /// What the reader looks for at this point in vain, since it was left out.
    left_out: SmallVec<[Start<'a>; 4]>,
}

impl<'a> Walk<'a> {
    fn new(def: &'a OpDef, op: Option<(&'a Ir, Op)>) -> Self {
        Self { def, op, trusts_contents: false, anchors: SmallVec::new(), left_out: SmallVec::new() }
    }

    fn start(&self, element: &'a Element) -> Option<Start<'a>> {
        Some(match *element {
            Element::Literal(ref text) => Start::Literal(text),
            Element::Operand(group) if self.def.operands()[group].inner_sizes().is_some() => Start::Literal("("),
            Element::Operand(_) | Element::AllOperands => Start::Operand,
            Element::Property { index, .. } => Start::Property(index),
            Element::Types(_) | Element::UnnamedType(..) => Start::Type,
            Element::FunctionalType(..) => Start::Literal("("),
            Element::Region(_) | Element::AllRegions => Start::Region,
            Element::Successor(_) | Element::AllSuccessors => Start::Successor,
            _ => return None,
        })
    }

    /// Whether `element` has something to say, or `None` if that depends on the op.
    fn presence(&self, element: &Element) -> Option<bool> {
        if let Some((ir, op)) = self.op {
            return Some(element.is_present(ir, op, self.def));
        }
        let subject = subject(element)?;
        let is_required = match subject {
            Subject::Values(TypeList::Operand(group)) => self.def.operands()[group].arity() == Arity::One,
            Subject::Values(TypeList::Result(group)) => self.def.results()[group].arity() == Arity::One,
            Subject::Property(index) => {
                let spec = &self.def.properties()[index];
                !spec.is_optional() && spec.default().is_none()
            }
            Subject::Regions(group) => {
                let spec = &self.def.regions()[group];
                spec.arity() == Arity::One && spec.needs_one_block()
            }
            Subject::Successors(group) => self.def.successors()[group].arity() == Arity::One,
            Subject::Values(_) => false,
        };
        let anchor = self.anchors.iter().find(|anchor| anchor.0 == subject);
        if is_required { Some(true) } else { anchor.map(|anchor| anchor.1) }
    }

    /// Whether `element` gives any text when the printer comes to it.
    fn has_text(&self, element: &Element) -> Option<bool> {
        match *element {
            Element::Literal(_) | Element::FunctionalType(..) => Some(true),
            Element::Property { index, .. } if self.def.properties()[index].default().is_some() => Some(true),
            Element::Region(group) if self.def.regions()[group].arity() == Arity::One => Some(true),
            Element::AllRegions => self.op.map(|(ir, op)| !op.regions(ir).is_empty()),
            _ => self.presence(element),
        }
    }

    /// Whether a reader that looks for `wanted` takes the text of `found` for it.
    fn is_taken_for(&self, found: Start<'_>, wanted: Start<'_>) -> bool {
        let (Start::Property(found), Start::Property(wanted)) = (found, wanted) else { return found == wanted };
        let [found, wanted] = [found, wanted].map(|index| self.def.properties()[index].constraint().syntax());
        may_start_alike(found, wanted)
    }

    /// Whether leaving `elements` out loses nothing.
    fn says_nothing(&self, elements: &[Element]) -> bool {
        elements.iter().all(|element| match element {
            Element::Optional(group) => self.says_nothing(&group.present) && self.says_nothing(&group.absent),
            Element::Oilist(clauses) => clauses.iter().all(|clause| self.says_nothing(&clause.elements)),
            Element::Literal(_) | Element::Space | Element::Newline | Element::Glue | Element::ForcedSpace => true,
            _ => self.presence(element) == Some(false),
        })
    }

    /// A string is written without its type, and a reader may give an empty region a block.
    fn keeps_contents(&self, element: &Element) -> bool {
        let gets_block = self.def.has(Traits::SINGLE_BLOCK);
        let comes_back = |ir: &Ir, region: &Region| match region.entry(ir) {
            None => !gets_block,
            Some(entry) => gets_block || entry.first_op(ir).is_some() || !entry.arguments(ir).is_empty(),
        };
        match (element, self.op) {
            (&Element::Property { index, .. }, _) => {
                let syntax = self.def.properties()[index].constraint().syntax();
                let is_untyped = |(ir, op): (&Ir, Op)| {
                    op.property_at(ir, index).and_then(|value| value.ty()).is_none_or(|ty| ty == Type::NONE)
                };
                !matches!(syntax, AttrSyntax::String | AttrSyntax::SymbolName) || self.op.is_some_and(is_untyped)
            }
            (&Element::Region(group), Some((ir, op))) => {
                op.region_group(ir, group).iter().all(|region| comes_back(ir, region))
            }
            (Element::AllRegions, Some((ir, op))) => op.regions(ir).iter().all(|region| comes_back(ir, region)),
            (Element::Region(_) | Element::AllRegions, None) => false,
            _ => true,
        }
    }

    fn elements(&mut self, elements: &'a [Element]) -> bool {
        elements.iter().all(|element| match element {
            Element::Optional(group) => self.optional(group),
            Element::Oilist(clauses) => self.oilist(clauses),
            // What a directive reads and writes is its own business.
            Element::Custom { .. } => {
                self.left_out.clear();
                true
            }
            _ => self.plain(element),
        })
    }

    fn plain(&mut self, element: &'a Element) -> bool {
        let Some(start) = self.start(element) else { return true };
        let has_text = self.has_text(element);
        if has_text != Some(false) && self.left_out.iter().any(|&wanted| self.is_taken_for(start, wanted)) {
            return false;
        }
        if has_text == Some(true) {
            self.left_out.clear();
        } else if let Start::Property(_) = start {
            // The reader insists on a property that does not start a group.
            return false;
        } else {
            self.left_out.push(start);
        }
        self.trusts_contents || self.keeps_contents(element)
    }

    /// Walks `group` for each presence that its anchor may have.
    fn optional(&mut self, group: &'a OptionalGroup) -> bool {
        let anchor = &group.anchor;
        if let Some(is_present) = self.presence(anchor) {
            return self.group(group, is_present);
        }
        let before = self.clone();
        self.left_out.clear();
        [false, true].into_iter().all(|is_present| {
            let mut walk = before.clone();
            walk.anchors.extend(subject(anchor).map(|subject| (subject, is_present)));
            let fits = walk.group(group, is_present);
            for start in walk.left_out {
                if !self.left_out.contains(&start) {
                    self.left_out.push(start);
                }
            }
            fits
        })
    }

    fn group(&mut self, group: &'a OptionalGroup, has_anchor: bool) -> bool {
        let first = first_visible(&group.present);
        if has_anchor == group.is_inverted {
            self.left_out.extend(first.and_then(|first| self.start(first)));
            return self.says_nothing(&group.present) && self.elements(&group.absent);
        }
        // The reader knows the first half by its first element.
        let is_recognized = first.is_none_or(|first| self.start(first).is_none() || self.has_text(first) == Some(true));
        is_recognized && self.says_nothing(&group.absent) && self.elements(&group.present)
    }

    fn oilist(&mut self, clauses: &'a [Clause]) -> bool {
        let Some((ir, op)) = self.op else { return false };
        let def = self.def;
        let is_written = |clause: &&Clause| clause.elements.iter().any(|element| element.is_present(ir, op, def));
        let fits = clauses.iter().filter(is_written).all(|clause| self.elements(&clause.elements));
        self.left_out.extend(clauses.iter().map(|clause| Start::Literal(&clause.keyword)));
        fits
    }
}

fn type_list(part: Part) -> Option<TypeList> {
    match part {
        Part::Operand(group) => Some(TypeList::Operand(group)),
        Part::Result(group) => Some(TypeList::Result(group)),
        Part::Property(_) => None,
    }
}

/// Whether the verifier alone makes sure that a step of a plan gives the types that an op has.
fn is_sure(def: &OpDef, (target, derivation): (Part, Derivation)) -> bool {
    let is_single = |part| !matches!(part, Part::Property(_)) && def.arity(part) == Arity::One;
    let has_known_count = matches!(target, Part::Operand(_)) || is_single(target);
    match derivation {
        Derivation::Fixed(_) => has_known_count,
        Derivation::Same(source) => has_known_count && is_single(source) || is_typed_property(def, source),
        Derivation::Rule(_) => !def.is_partly_known(),
    }
}

/// A built-in op that takes a type from a property has one there.
fn is_typed_property(def: &OpDef, part: Part) -> bool {
    matches!(part, Part::Property(_)) && !def.is_partly_known()
}

/// Whether a reader that takes a step of a plan gets the types that `op` has.
fn gives_own_types(ir: &Ir, op: Op, step: (Part, Derivation)) -> bool {
    let def = op.def(ir);
    let Some(values) = type_list(step.0).map(|list| list.values(ir, op)) else { return true };
    // The text does not tell how many results a group has.
    let count = match step.0 {
        Part::Result(_) => usize::from(def.arity(step.0) == Arity::One),
        _ => values.len(),
    };
    let first_type = |part| match part {
        Part::Property(index) => op.property_at(ir, index)?.ty(),
        _ => Some(type_list(part)?.values(ir, op).first()?.ty(ir)),
    };
    def.derive(step, count, first_type).is_ok_and(|types| types == ir.types_of(values))
}

/// Adds the properties and regions in `elements` to `found`.
fn list_contents(elements: &[Element], found: &mut Vec<Element>) {
    for element in elements {
        match element {
            Element::Property { .. } | Element::Region(_) | Element::AllRegions => found.push(element.clone()),
            Element::Optional(group) => {
                list_contents(&group.present, found);
                list_contents(&group.absent, found);
            }
            _ => {}
        }
    }
}

impl Format {
    /// Works out how much [`fits`](Self::fits) must ask of each op of `def`.
    pub(crate) fn with_fit(self, def: &OpDef) -> Self {
        let always_fits = |trusts_contents| Walk { trusts_contents, ..Walk::new(def, None) }.elements(&self.elements);
        let fit = if !(always_fits(true) && self.type_plan.iter().all(|&step| is_sure(def, step))) {
            Fit::Depends
        } else if always_fits(false) {
            Fit::Always
        } else {
            let mut contents = Vec::new();
            list_contents(&self.elements, &mut contents);
            Fit::IfContentsAreKept(contents)
        };
        Self { fit, ..self }
    }

    /// Whether the text that it writes for `op` reads back as `op`.
    #[inline]
    pub fn fits(&self, ir: &Ir, op: Op) -> bool {
        matches!(self.fit, Fit::Always) || self.fits_this(ir, op)
    }

    fn fits_this(&self, ir: &Ir, op: Op) -> bool {
        let def = op.def(ir);
        let mut walk = Walk::new(def, Some((ir, op)));
        if let Fit::IfContentsAreKept(contents) = &self.fit
            && contents.iter().all(|element| walk.keeps_contents(element))
        {
            return true;
        }
        walk.elements(&self.elements)
            && self.type_plan.iter().all(|&step| is_sure(def, step) || gives_own_types(ir, op, step))
    }
}
