//! `EnumInfo` records.

use ir_core::constraints::AttrSyntax;
use ir_core::{EnumDef, Type};

use super::Session;
use super::cpp::Class;
use super::fields::{keep, keep_str};
use crate::Record;

/// An enum, in the two ways that a combination of its flags is written.
#[derive(Clone, Copy)]
pub(super) struct Enum {
    pub bare: &'static EnumDef,
    pub quoted: &'static EnumDef,
    pub storage: Type,
    /// Whether a parameter or property that names its C++ type is `quoted`.
    is_quoted_in_fields: bool,
}

impl Enum {
    pub fn in_fields(self) -> &'static EnumDef {
        if self.is_quoted_in_fields { self.quoted } else { self.bare }
    }
}

impl<'r> Session<'r> {
    pub(super) fn enumeration(&mut self, record: Record<'r>) -> Enum {
        if let Some(&known) = self.enums.get(&record) {
            return known;
        }
        let width = record.number("bitwidth").unwrap_or(32).clamp(1, 64) as u32;
        let value = |case: Record<'_>| case.number("value").unwrap_or(0) as u64 & (u64::MAX >> (64 - width));
        let mut cases: Vec<Record<'_>> = record.links("enumerants").collect();
        let separator = record
            .get("separator")
            .and_then(|value| value.as_str())
            .filter(|text| !text.trim().is_empty())
            .map(keep_str);
        if separator.is_some() {
            // A group of flags is printed only if it comes before its members, and the last group wins.
            let (mut groups, singles): (Vec<_>, Vec<_>) = cases.iter().partition(|&&case| value(case).count_ones() > 1);
            groups.reverse();
            cases =
                if record.flag("printBitEnumPrimaryGroups") { [groups, singles] } else { [singles, groups] }.concat();
        }
        let spelled: Vec<_> =
            cases.iter().map(|&case| (keep_str(case.text("str").unwrap_or_default()), value(case))).collect();
        let name = keep_str(record.text("className").unwrap_or(record.name()));
        let spelled = &*spelled.leak();
        let def = || separator.into_iter().fold(EnumDef::new(name, spelled), EnumDef::flags);
        let bare = keep(def());
        let quoted = keep(def().quoted());
        let storage = Type::integer(width);
        let enumeration = Enum { bare, quoted, storage, is_quoted_in_fields: record.flag("printBitEnumQuoted") };

        let symbols = cases.iter().map(|&case| (case.text("symbol").unwrap_or_default().into(), value(case)));
        self.catalog.add_cases(enumeration.in_fields(), symbols.collect());
        self.catalog.add_class(record.namespace(), name, Class::Enum(enumeration.in_fields(), storage));
        if let Some(class) = record.text("specializedAttrClassName").filter(|_| record.flag("genSpecializedAttr")) {
            self.catalog.add_class(record.namespace(), class, Class::Spelled(AttrSyntax::IntEnum(quoted, storage)));
        }
        self.enums.insert(record, enumeration);
        enumeration
    }
}
