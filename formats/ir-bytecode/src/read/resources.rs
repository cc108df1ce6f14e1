//! Blobs, and settings for other tools.

use ir_core::{Name, Resource, ResourceSection, Resources};

use super::{Cursor, Read, Tables};
use crate::format::resource_kind::{BLOB, BOOL, STRING};

impl<'a> Tables<'a> {
    /// sizes = count (tool group)* (dialect group)*
    /// group = count (key size kind)*
    pub(super) fn read_resources(
        &mut self,
        mut sizes: Cursor<'a>,
        mut data: Cursor<'a>,
        all: &mut Resources,
    ) -> Read<()> {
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
                let group = all.group_mut(section, owner);
                if group.get(key).is_some() {
                    return Err(sizes.error(format_args!("the resource `{key}` is given twice")));
                }
                group.insert(key, self.resource(kind, value)?);
            }
        }
        Ok(())
    }

    fn key(&mut self, data: &mut Cursor<'a>) -> Read<Name> {
        Ok(Name::from_attr(self.string_attr(data)?).expect("it is a string"))
    }

    fn resource(&self, kind: u8, mut data: Cursor<'a>) -> Read<Resource> {
        let resource = match kind {
            BOOL => Resource::Bool(data.byte()? != 0),
            STRING => Resource::String(self.string(&mut data)?.into()),
            BLOB => {
                let alignment =
                    u32::try_from(data.unsigned()?).map_err(|_| data.error("this alignment is too large"))?;
                let size = data.unsigned()?;
                data.skip_padding(alignment.into())?;
                Resource::Blob { alignment, bytes: data.bytes(size)?.into() }
            }
            _ => return Err(data.error(format_args!("no kind of resource has the number {kind}"))),
        };
        data.expect_end()?;
        Ok(resource)
    }
}
