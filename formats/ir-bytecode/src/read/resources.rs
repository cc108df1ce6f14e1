//! Blobs, and settings for other tools.

use std::ops::Range;
use std::sync::Arc;

use ir_core::{Name, Resource, ResourceSection, Resources};

use super::{Cursor, Read, Tables};
use crate::format::resource_kind::{BLOB, BOOL, STRING};

/// A resource whose value is yet to be read.
pub(super) struct Entry<'a> {
    section: ResourceSection,
    owner: Name,
    key: Name,
    kind: u8,
    value: Cursor<'a>,
}

/// blob = alignment size padding bytes
fn blob<'a>(data: &mut Cursor<'a>) -> Read<(u32, Cursor<'a>)> {
    let alignment = u32::try_from(data.unsigned()?).map_err(|_| data.error("this alignment is too large"))?;
    let size = data.unsigned()?;
    data.skip_padding(alignment.into())?;
    Ok((alignment, data.take(size)?))
}

impl Entry<'_> {
    /// Where its bytes are in the file, if it is a sound blob.
    pub fn blob_range(&self) -> Option<Range<usize>> {
        let (_, bytes) = blob(&mut { self.value }).ok().filter(|_| self.kind == BLOB)?;
        Some(bytes.offset()..bytes.offset() + bytes.rest().len())
    }
}

impl<'a> Tables<'a> {
    /// sizes = count (tool group)* (dialect group)*
    /// group = count (key size kind)*
    pub(super) fn list_resources(&mut self, mut sizes: Cursor<'a>, mut data: Cursor<'a>) -> Read<Vec<Entry<'a>>> {
        let mut entries = Vec::new();
        let mut tools_left = sizes.count()?;
        while tools_left > 0 || !sizes.is_empty() {
            let (section, owner) = if tools_left > 0 {
                tools_left -= 1;
                (ResourceSection::External, self.key(&mut sizes)?)
            } else {
                (ResourceSection::Dialect, Name::new(self.dialect(&mut sizes)?.name))
            };
            let is_builtin = section == ResourceSection::Dialect && owner == "builtin";
            for _ in 0..sizes.count()? {
                let key = self.key(&mut sizes)?;
                let value = data.take(sizes.unsigned()?)?;
                let kind = sizes.byte()?;
                if section == ResourceSection::Dialect {
                    self.resource_keys.push(is_builtin.then_some(key));
                    // A key may be declared without its data.
                    if value.is_empty() {
                        continue;
                    }
                }
                if is_builtin && kind != BLOB {
                    return Err(sizes.error("a resource of `builtin` must be a blob"));
                }
                entries.push(Entry { section, owner, key, kind, value });
            }
        }
        Ok(entries)
    }

    fn key(&self, data: &mut Cursor<'a>) -> Read<Name> {
        Ok(Name::from_attr(self.string_attr(data)?).expect("it is a string"))
    }

    pub(super) fn read_resource(&mut self, entry: &Entry<'a>, all: &mut Resources) -> Read<()> {
        let Entry { section, owner, key, kind, value: mut data } = *entry;
        let group = all.group_mut(section, owner);
        if group.get(key).is_some() {
            return Err(data.error(format_args!("the resource `{key}` is given twice")));
        }
        let resource = match kind {
            BOOL => Resource::Bool(data.byte()? != 0),
            STRING => Resource::String(self.string(&mut data)?.into()),
            BLOB => {
                let (alignment, in_file) = blob(&mut data)?;
                let lifted = self.blobs.remove(&in_file.offset()).map(Arc::unwrap_or_clone);
                Resource::Blob { alignment, bytes: lifted.map_or_else(|| in_file.rest().into(), Vec::from) }
            }
            _ => return Err(data.error(format_args!("no kind of resource has the number {kind}"))),
        };
        group.insert(key, resource);
        data.expect_end()
    }
}
