//! The resources that differ, as comments after the ops.

use ir_core::{Attr, AttrKind, Dense, Ir, Item, Name, Resource, ResourceSection, Type};
use rustc_hash::FxHashMap;

use super::elements;
use super::notes::Lines;
use super::rows::Rows;
use crate::compare::{Classes, ResourceName, changed_resources};
use crate::sides::{Both, Side};

pub(super) fn add_changes(rows: &mut Rows<'_>, programs: Both<&Ir>, classes: &Classes) {
    let types = types_of_blobs(classes);
    for (ResourceName { section, owner, key }, contents) in changed_resources(programs) {
        let name = format!("{}.{}.{}", section.key(), owner.text().escape_debug(), key.text().escape_debug());
        let summaries = contents.map(|resource| resource.map(summary));
        let mut lines = Lines::new();
        if !summaries.are_equal() {
            for side in Side::BOTH {
                lines.extend(summaries[side].as_ref().map(|summary| (side, format!("{name} = {summary}"))));
            }
        }
        if let Both { old: Some(Resource::Blob { bytes: old, .. }), new: Some(Resource::Blob { bytes: new, .. }) } =
            contents
        {
            let ty = types.get(&key).filter(|_| section == ResourceSection::Dialect && owner == "builtin");
            lines.extend(differences(&name, Both { old, new }, ty.copied()));
        }
        for (side, line) in lines {
            rows.add_text(Some(side), &format!("// {line}"));
        }
    }
}

/// The type under which the old program first uses each.
fn types_of_blobs(classes: &Classes) -> FxHashMap<Name, Type> {
    let mut uses = Vec::new();
    for (item, class) in classes.all_known(Side::Old) {
        if let Item::Attr(attr) = item
            && let AttrKind::DenseResource { ty, key } = *attr.kind()
        {
            uses.push((class, key, ty));
        }
    }
    uses.sort_by_key(|found| found.0);
    uses.into_iter().rev().map(|(_, key, ty)| (key, ty)).collect()
}

fn summary(resource: &Resource) -> String {
    match resource {
        Resource::Blob { alignment, bytes } => format!("{} bytes, aligned to {alignment}", bytes.len()),
        Resource::String(bytes) => Attr::string(bytes).to_string(),
        Resource::Bool(value) => value.to_string(),
        other => format!("{other:?}"),
    }
}

/// As elements of `ty` if they fit that, and else as bytes.
fn differences(name: &str, blobs: Both<&[u8]>, ty: Option<Type>) -> Lines {
    let layout = ty.and_then(|ty| {
        let shape = ty.shape()?;
        let element = ty.element_or_self();
        let size = Dense::element_size(element)?;
        let total = shape.iter().try_fold(size, |total, &extent| total.checked_mul(extent.try_into().ok()?))?;
        (total == blobs.old.len() && total == blobs.new.len()).then_some((shape, element, size))
    });
    let bytes = [blobs.old.len() as i64];
    let (shape, element, size) = layout.unwrap_or((&bytes, Type::I8, 1));
    let chunks = blobs.map(|blob| blob.chunks(size)).zip();
    let differing = chunks.enumerate().filter(|(_, chunks)| !chunks.are_equal()).map(|(position, _)| position);
    elements::list(name, shape, differing, |side, position| {
        let chunk = &blobs[side][position * size..][..size];
        let number = Attr::dense_from_bytes(Type::tensor(&[], element), chunk).and_then(Attr::as_dense);
        // With fewer bits than bytes, two chunks may be one number.
        match number.filter(|number| layout.is_some() && *number.bytes() == *chunk) {
            Some(number) => number.element(0).to_string(),
            None => chunk.iter().fold("0x".into(), |hex, byte| format!("{hex}{byte:02X}")),
        }
    })
}
