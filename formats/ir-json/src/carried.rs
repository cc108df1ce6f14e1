//! The text of a carried op, to and from its entry.

use ir_core::internal::{DeclaredName, Hole, Piece, RegionHead, Template};
use ir_core::{Attr, AttrKind, Diagnostic, Item, Type, bail, ensure};
use ir_parse::{TokenKind, tokenize};

use crate::schema::{CarriedEntry, HoleEntry, Id, NameEntry, PieceEntry};

/// `id_of` numbers the types and attributes that it mentions.
pub(crate) fn entry(template: &Template, mut id_of: impl FnMut(Item) -> Id) -> CarriedEntry {
    let mut pieces = Vec::new();
    template.for_each_piece(|piece| {
        pieces.push(match piece {
            Piece::Text(text) => PieceEntry::Text(text.into()),
            Piece::Hole(hole, written) => PieceEntry::Hole(match hole {
                Hole::Operand(index) => HoleEntry::Operand(index),
                Hole::Successor(index) => HoleEntry::Successor(index),
                Hole::Region(index) => HoleEntry::Region(index),
                Hole::Name(index) => HoleEntry::Name(index),
                Hole::ArgumentLocation { region, index } => HoleEntry::ArgumentLocation(region, index),
                Hole::Mention { target: Item::Attr(attr), .. }
                    if let AttrKind::DenseResource { ty, key } = *attr.kind()
                        && ty == Type::NONE =>
                {
                    HoleEntry::Resource(key.into())
                }
                Hole::Mention { target: target @ Item::Type(_), .. } => HoleEntry::Type(id_of(target), written.into()),
                Hole::Mention { target, .. } => HoleEntry::Attribute(id_of(target), written.into()),
                Hole::LineBreak => HoleEntry::LineBreak {},
            }),
        });
    });
    let name = |name: &DeclaredName| NameEntry {
        spelling: name.spelling.as_deref().map(String::from),
        operand: name.namesake,
    };
    let arguments = |head: &RegionHead| match head {
        RegionHead::Label => None,
        RegionHead::Declared(names) => Some(names.clone()),
    };
    CarriedEntry {
        pieces,
        names: template.names.iter().map(name).collect(),
        arguments: template.regions.iter().map(arguments).collect(),
        result_groups: template.result_groups.clone(),
        ends_in_location: template.ends_in_location,
    }
}

/// `item` gives the type, if it is told so, or else the attribute of a number.
pub(crate) fn template(
    entry: CarriedEntry,
    mut item: impl FnMut(bool, Id) -> Result<Item, Diagnostic>,
) -> Result<Template, Diagnostic> {
    let mut template = Template { result_groups: entry.result_groups, ..Template::default() };
    ensure!(!template.result_groups.contains(&0), "a group of results cannot be empty");
    template.ends_in_location = entry.ends_in_location;
    for NameEntry { spelling, operand } in entry.names {
        if let Some(spelling) = &spelling {
            ensure!(is_one_token(&format!("%{spelling}"), TokenKind::PercentIdentifier), "`%{spelling}` is no name");
        }
        template.names.push(DeclaredName { home: None, spelling: spelling.map(Into::into), namesake: operand });
    }
    for (region, names) in (0..).zip(entry.arguments) {
        for (index, &number) in (0..).zip(names.iter().flatten()) {
            let Some(name) = template.names.get_mut(number as usize) else { bail!("there is no `names[{number}]`") };
            name.home.get_or_insert((region, index));
        }
        template.regions.push(names.map_or(RegionHead::Label, RegionHead::Declared));
    }
    for piece in entry.pieces {
        match piece {
            PieceEntry::Text(text) => template.text.push_str(&text),
            PieceEntry::Hole(HoleEntry::Operand(index)) => template.push(Hole::Operand(index)),
            PieceEntry::Hole(HoleEntry::Successor(index)) => template.push(Hole::Successor(index)),
            PieceEntry::Hole(HoleEntry::Region(index)) => template.push(Hole::Region(index)),
            PieceEntry::Hole(HoleEntry::Name(index)) => template.push(Hole::Name(index)),
            PieceEntry::Hole(HoleEntry::ArgumentLocation(region, index)) => {
                template.push(Hole::ArgumentLocation { region, index });
            }
            PieceEntry::Hole(HoleEntry::LineBreak {}) => template.push(Hole::LineBreak),
            PieceEntry::Hole(HoleEntry::Resource(key)) => {
                let resource = Attr::new(AttrKind::DenseResource { ty: Type::NONE, key: key.name() });
                template.push_mention(&resource.to_string(), resource.into());
            }
            PieceEntry::Hole(HoleEntry::Type(id, written)) => {
                ensure!(is_alias(&written, TokenKind::ExclamationIdentifier), "`{written}` is no alias of a type");
                template.push_mention(&written, item(true, id)?);
            }
            PieceEntry::Hole(HoleEntry::Attribute(id, written)) => {
                let is_spelled_out = !written.starts_with(['#', '!']);
                ensure!(is_spelled_out || is_alias(&written, TokenKind::HashIdentifier), "`{written}` is no alias");
                template.push_mention(&written, item(false, id)?);
            }
        }
    }
    check_holes(&template)?;
    Ok(template)
}

fn is_one_token(text: &str, kind: TokenKind) -> bool {
    tokenize(text).next().is_some_and(|token| token.kind == kind && token.range() == (0..text.len()))
}

fn is_alias(text: &str, kind: TokenKind) -> bool {
    is_one_token(text, kind) && !text.contains('.')
}

/// Whether a carried op may be called `name`.
pub(crate) fn is_op_name(name: &[u8]) -> bool {
    ir_core::is_bare_identifier(name)
}

/// The verifier compares the holes with the op. This checks what they say of each other.
fn check_holes(template: &Template) -> Result<(), Diagnostic> {
    let mut regions = 0;
    for &(_, hole) in &template.holes {
        match hole {
            Hole::Region(index) => {
                ensure!(index == regions, "the pieces must have each region once, in order");
                regions += 1;
            }
            Hole::Name(number) => {
                let is_printable =
                    |name: &DeclaredName| name.home.is_some() || name.spelling.is_some() || name.namesake.is_some();
                ensure!(
                    template.names.get(number as usize).is_some_and(is_printable),
                    "`names[{number}]` names nothing"
                );
            }
            Hole::ArgumentLocation { region, index } => {
                let head = template.regions.get(region as usize);
                let is_there = matches!(head, Some(RegionHead::Declared(names)) if (index as usize) < names.len());
                ensure!(is_there, "region {region} has no declared argument {index}");
            }
            _ => {}
        }
    }
    ensure!(regions as usize == template.regions.len(), "`arguments` must have an entry for each region of the pieces");
    Ok(())
}
