//! The arithmetic of axes and sub-axes of a mesh.

use ir_core::{Attr, Diagnostic, Ir, Op, SymbolTables, Verdict, bail, ensure};
use smallvec::SmallVec;

use super::attrs::{AXIS_REF, MESH, items, parts};
use super::ops;
use crate::shared::constants::i64_attr;
use crate::shared::dims::{number, numbers};

/// A stretch of an axis. It starts where the product of the sizes before it is `from`, and has the size `to / from`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Span {
    /// The place of the axis in its mesh.
    pub axis: usize,
    from: i64,
    to: i64,
}

pub(super) type Spans = SmallVec<[Span; 4]>;

impl Span {
    pub fn size(self) -> i64 {
        self.to / self.from
    }

    pub fn overlaps(self, other: Span) -> bool {
        self == other || self.axis == other.axis && self.from < other.to && other.from < self.to
    }

    fn is_followed_by(self, next: Span) -> bool {
        self.axis == next.axis && self.to == next.from && self != next
    }
}

/// Adds `more` at the end of `spans`, and merges neighbours that make one stretch.
pub(super) fn append(spans: &mut Spans, more: &[Span]) {
    for &span in more {
        match spans.last_mut().filter(|last| last.is_followed_by(span)) {
            Some(last) => last.to = span.to,
            None => spans.push(span),
        }
    }
}

/// Takes `suffix` from the end of `spans`. Gives the part of it that is not there.
pub(super) fn remove_suffix(spans: &mut Spans, suffix: &[Span]) -> Result<(), Span> {
    for &span in suffix.iter().rev() {
        match spans.last_mut() {
            Some(last) if *last == span => _ = spans.pop(),
            Some(last) if (last.axis, last.to) == (span.axis, span.to) && last.from < span.from => last.to = span.from,
            _ => return Err(span),
        }
    }
    Ok(())
}

/// The spans of both lists, in the order of the mesh.
pub(super) fn union(left: &[Span], right: &[Span]) -> Spans {
    let mut all: Spans = left.iter().chain(right).copied().collect();
    all.sort_unstable();
    let mut merged = Spans::new();
    append(&mut merged, &all);
    merged
}

/// The number of parts that `spans` cut a dimension into.
pub(super) fn total_size<'a>(spans: impl IntoIterator<Item = &'a Span>) -> i64 {
    spans.into_iter().fold(1, |size, span| span.size().saturating_mul(size))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Mesh {
    pub axes: &'static [Attr],
    pub device_ids: &'static [i64],
}

impl Mesh {
    /// The mesh that `reference` is or names, or `None` if an op that is not known may define it.
    pub fn resolve(ir: &Ir, user: Op, reference: Attr, tables: &mut SymbolTables) -> Result<Option<Self>, Diagnostic> {
        let mut attr = reference;
        if !MESH.describes(reference) {
            let target = tables.require(ir, user, reference)?;
            if !target.def(ir).is_registered() {
                return Ok(None);
            }
            ensure!(target.is::<ops::Mesh>(ir), "refers to `{reference}`, which is no mesh");
            attr = target.property(ir, "mesh").unwrap_or(reference);
        }
        let parameters = MESH.parameters_of(attr);
        Ok(parameters.map(|values| Self { axes: items(values[0]), device_ids: numbers(values[1]) }))
    }

    /// Whether it is one given device, which then holds the whole of a value.
    pub fn is_maximal(self) -> bool {
        self.axes.is_empty() && !self.device_ids.is_empty()
    }

    /// Whether it is a placeholder for another.
    pub fn is_empty(self) -> bool {
        self.axes.is_empty() && self.device_ids.is_empty()
    }

    pub fn name(self, axis: usize) -> Attr {
        parts(self.axes[axis])[0]
    }

    /// The whole of the axis called `name`.
    pub fn axis(self, name: Attr) -> Result<Span, Diagnostic> {
        match (0..self.axes.len()).find(|&axis| self.name(axis) == name) {
            Some(axis) => Ok(Span { axis, from: 1, to: number(parts(self.axes[axis])[1]) }),
            None => bail!("uses the axis {name}, but its mesh has none such"),
        }
    }

    pub fn span(self, axis_ref: Attr) -> Result<Span, Diagnostic> {
        let whole = self.axis(parts(axis_ref)[0])?;
        let &[name, before, size] = parts(axis_ref) else { return Ok(whole) };
        let [from, size] = [before, size].map(number);
        let to = from.checked_mul(size).filter(|to| from >= 1 && size > 1 && whole.to % to == 0);
        let Some(to) = to else {
            bail!("uses {name}:({from}){size}, which is no part of an axis of size {}", whole.to);
        };
        ensure!(size != whole.to, "uses {name}:({from}){size}, which must be written {name}, as it is the whole axis");
        Ok(Span { from, to, ..whole })
    }

    /// A list in which no two neighbours could be written as one.
    pub fn spans(self, axis_refs: &[Attr]) -> Result<Spans, Diagnostic> {
        let spans: Spans = axis_refs.iter().map(|&axis_ref| self.span(axis_ref)).collect::<Result<_, _>>()?;
        match spans.windows(2).find(|pair| pair[0].is_followed_by(pair[1])) {
            Some(pair) => bail!("has the neighbours {}, which must be written as one", self.show(pair)),
            None => Ok(spans),
        }
    }

    pub fn axis_ref(self, span: Span) -> Attr {
        let name = self.name(span.axis);
        match self.axis(name) {
            Ok(whole) if whole == span => AXIS_REF.attr(&[name]),
            _ => AXIS_REF.attr(&[name, i64_attr(span.from), i64_attr(span.size())]),
        }
    }

    /// `{"x", "y":(1)2}`
    pub fn show(self, spans: &[Span]) -> String {
        let spelled = |&span: &Span| match *parts(self.axis_ref(span)) {
            [name, before, size] => format!("{name}:({}){}", number(before), number(size)),
            _ => self.name(span.axis).to_string(),
        };
        format!("{{{}}}", spans.iter().map(spelled).collect::<Vec<_>>().join(", "))
    }

    /// Checks that no part of an axis is among `spans` twice.
    pub fn check_disjoint<'a>(self, spans: impl IntoIterator<Item = &'a Span>) -> Verdict {
        let mut all: Spans = spans.into_iter().copied().collect();
        all.sort_unstable();
        match all.windows(2).find(|pair| pair[0].overlaps(pair[1])) {
            Some(pair) if pair[0] == pair[1] => bail!("uses the axis {} twice", self.show(&pair[..1])),
            Some(pair) => bail!("uses the axes {}, which overlap", self.show(pair)),
            None => Ok(()),
        }
    }

    pub fn check_order(self, what: &str, spans: &[Span]) -> Verdict {
        ensure!(spans.is_sorted(), "needs {what} in the order of the mesh, but has {}", self.show(spans));
        Ok(())
    }
}
