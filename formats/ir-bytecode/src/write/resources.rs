//! Blobs, and settings for other tools.

use ir_core::{Attr, Name, Resource, ResourceGroup, ResourceSection, Resources, bail, ensure};

use super::{Buffer, Tables, Written};
use crate::format::resource_kind::{BLOB, BOOL, STRING};
use crate::format::section;

/// Padding is written out, so a few digits of text must not ask for gigabytes of it.
const LARGEST_ALIGNMENT: u32 = 1 << 16;

struct ResourceSections<'a> {
    sizes: Vec<u8>,
    /// The file, which ends in the open section of the data.
    data: &'a mut Vec<u8>,
}

/// Appends their two sections to `file`, if there are any resources.
pub(super) fn write(file: &mut Vec<u8>, resources: &Resources, tables: &mut Tables) -> Written {
    let tools: Vec<_> = resources.groups(ResourceSection::External).collect();
    let (builtin, dialects): (Vec<_>, Vec<_>) =
        resources.groups(ResourceSection::Dialect).partition(|group| group.0 == "builtin");
    let builtin = builtin.first().map(|group| group.1);
    for (key, _) in builtin.into_iter().flat_map(ResourceGroup::iter) {
        tables.resource_keys.number(key);
    }
    let keys = tables.resource_keys.list.clone();
    if tools.is_empty() && dialects.is_empty() && keys.is_empty() {
        return Ok(());
    }

    let open = file.begin_section(section::RESOURCES, largest_alignment(resources)?);
    let mut sections = ResourceSections { sizes: Vec::new(), data: file };
    sections.sizes.count(tools.len());
    for (tool, group) in tools {
        sections.sizes.count(tables.strings.number(tool.into()));
        sections.group(group, tables)?;
    }
    // Attributes count through the resources of all dialects, so those of `builtin` come first.
    if !keys.is_empty() {
        sections.sizes.count(tables.dialects.number(Name::new("builtin")));
        sections.sizes.count(keys.len());
        for key in keys {
            sections.entry(key, builtin.and_then(|group| group.get(key)), tables)?;
        }
    }
    for (dialect, group) in dialects {
        sections.sizes.count(tables.dialects.number(dialect));
        sections.group(group, tables)?;
    }
    let sizes = sections.sizes;
    file.end_section(open);
    file.section(section::RESOURCE_SIZES, &sizes);
    Ok(())
}

fn largest_alignment(resources: &Resources) -> Written<usize> {
    let groups = ResourceSection::ALL.into_iter().flat_map(|section| resources.groups(section));
    let mut largest = 1;
    for (key, resource) in groups.flat_map(|(_, group)| group.iter()) {
        if let Resource::Blob { alignment, .. } = *resource {
            ensure!(alignment <= LARGEST_ALIGNMENT, "`{key}` asks for an alignment above {LARGEST_ALIGNMENT}");
            largest = largest.max(alignment as usize);
        }
    }
    Ok(largest)
}

impl ResourceSections<'_> {
    fn group(&mut self, group: &ResourceGroup, tables: &mut Tables) -> Written {
        self.sizes.count(group.iter().count());
        for (key, resource) in group.iter() {
            self.entry(key, Some(resource), tables)?;
        }
        Ok(())
    }

    /// Without a `resource`, the key is only declared.
    fn entry(&mut self, key: Name, resource: Option<&Resource>, tables: &mut Tables) -> Written {
        let start = self.data.len();
        let kind = match resource {
            None => BLOB,
            Some(Resource::Blob { alignment, bytes }) => {
                let alignment = (*alignment as usize).max(1);
                self.data.count(alignment);
                self.data.count(bytes.len());
                self.data.pad(alignment);
                self.data.extend_from_slice(bytes);
                BLOB
            }
            Some(&Resource::Bool(value)) => {
                self.data.push(value.into());
                BOOL
            }
            Some(Resource::String(bytes)) => {
                self.data.count(tables.strings.number(Attr::string(bytes)));
                STRING
            }
            Some(_) => bail!("bytecode cannot hold the resource `{key}`"),
        };
        self.sizes.count(tables.strings.number(key.into()));
        self.sizes.count(self.data.len() - start);
        self.sizes.push(kind);
        Ok(())
    }
}
