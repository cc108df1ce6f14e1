//! The directives that declare nothing.

use ir_core::{Attr, Diagnostic, Ir, Op, Verdict};

use super::{Exporter, Text, misplaced};
use crate::dialect::ops::{AddressSize, Data, Dwarf, File, Label, Loc, Pragma, Section, Target, Version};
use crate::dialect::properties::text_of;
use crate::dialect::spelling::Speller;
use crate::dialect::term::Term;
use crate::names::word_of;
use crate::strings::{is_dwarf_directive, is_dwarf_word, write_quoted};

impl Text {
    fn ints(&mut self, values: Attr, separator: &str) {
        for (index, &value) in values.as_int_array().unwrap_or_default().iter().enumerate() {
            self.text(if index > 0 { separator } else { "" });
            self.int(value);
        }
    }

    /// Writes strings in quotes and anything else as a term, with commas.
    pub fn arguments(&mut self, arguments: &[Attr]) {
        for (index, &argument) in arguments.iter().enumerate() {
            self.text(if index > 0 { ", " } else { "" });
            match argument.as_str() {
                Some(text) => write_quoted(&mut self.out, &text),
                None => self.term(argument),
            }
        }
    }
}

fn items(list: Attr) -> &'static [Attr] {
    list.as_array().unwrap_or_default()
}

/// The words of a `ptx.dwarf` are written without quotes, so they must stay one field each.
fn check_dwarf(ir: &Ir, dwarf: Dwarf) -> Verdict {
    let refuse = |text: &str| Err(dwarf.error(ir, format!("has {text:?}, which a line of `@@DWARF` cannot hold")));
    let directive = word_of(dwarf.directive(ir)).unwrap_or_default();
    if !is_dwarf_directive(directive) {
        return refuse(directive);
    }
    for &field in items(dwarf.fields(ir)) {
        if let Some(Term::Name(word) | Term::Local(_, word)) = Term::of(field)
            && !is_dwarf_word(word)
        {
            return refuse(word);
        }
    }
    Ok(())
}

impl Exporter<'_> {
    /// Writes `op` if it is a line that only a module can have.
    pub(super) fn header(&mut self, op: Op) -> bool {
        let ir = self.ir;
        let text = &mut self.text;
        if let Some(version) = op.cast::<Version>(ir) {
            text.text(".version ");
            text.ints(version.number(ir), ".");
        } else if let Some(size) = op.cast::<AddressSize>(ir) {
            text.between(".address_size ", &[size.bits(ir)], "");
        } else if op.is::<Label>(ir) {
            text.fixed_name(text_of(ir, op, "name").unwrap_or_default());
            text.text(":");
        } else {
            return false;
        }
        text.text("\n");
        true
    }

    /// Writes `op` if it is a line that a function can have too.
    pub(super) fn directive(&mut self, op: Op, indent: &str) -> Result<bool, Diagnostic> {
        let ir = self.ir;
        let text = &mut self.text;
        if let Some(loc) = op.cast::<Loc>(ir) {
            self.loc(loc, indent);
        } else if let Some(pragma) = op.cast::<Pragma>(ir) {
            text.out.extend([indent, ".pragma "]);
            text.arguments(items(pragma.strings(ir)));
            text.text(";");
        } else if let Some(target) = op.cast::<Target>(ir) {
            let names: Vec<&str> = items(target.names(ir)).iter().copied().filter_map(word_of).collect();
            text.out.extend([indent, ".target "]);
            for (index, name) in names.into_iter().enumerate() {
                text.text(if index > 0 { ", " } else { "" });
                text.fixed_name(name);
            }
        } else if let Some(file) = op.cast::<File>(ir) {
            text.text(indent);
            text.between(".file ", &[file.index(ir)], " ");
            text.arguments(&[file.path(ir)]);
            if let Some(details) = file.details(ir).filter(|details| details.as_int_array() != Some(&[])) {
                text.text(", ");
                text.ints(details, ", ");
            }
        } else if let Some(dwarf) = op.cast::<Dwarf>(ir) {
            check_dwarf(ir, dwarf)?;
            text.out.extend([indent, "@@DWARF ", word_of(dwarf.directive(ir)).unwrap_or_default(), " "]);
            for (index, &field) in items(dwarf.fields(ir)).iter().enumerate() {
                text.text(if index > 0 { ", " } else { "" });
                // The assembler takes only hexadecimal numbers here.
                match field.as_i64() {
                    Some(value) => text.text(&format!("{value:#04x}")),
                    None => text.arguments(&[field]),
                }
            }
        } else {
            return Ok(false);
        }
        self.text.text("\n");
        Ok(true)
    }

    fn loc(&mut self, loc: Loc, indent: &str) {
        let ir = self.ir;
        let text = &mut self.text;
        // The place of inlining must have been named, and a pass may have erased the `.loc` that did.
        if let Some(caller) = loc.inlined_at(ir).filter(|&caller| self.positions.insert(caller)) {
            text.out.extend([indent, ".loc "]);
            text.ints(caller, " ");
            text.text("\n");
        }
        self.positions.insert(loc.position(ir));
        text.out.extend([indent, ".loc "]);
        text.ints(loc.position(ir), " ");
        if let Some(name) = loc.function_name(ir).and_then(word_of) {
            text.text(", function_name ");
            text.fixed_name(name);
            if let Some(offset) = loc.name_offset(ir) {
                text.between("+", &[offset], "");
            }
        }
        if let Some(caller) = loc.inlined_at(ir) {
            text.text(", inlined_at ");
            text.ints(caller, " ");
        }
    }

    pub(super) fn section(&mut self, section: Section) -> Verdict {
        let ir = self.ir;
        self.text.text("\n.section ");
        self.text.fixed_name(word_of(section.name(ir)).unwrap_or_default());
        self.text.text("\n{\n");
        for op in section.body(ir).ops(ir) {
            if let Some(data) = op.cast::<Data>(ir) {
                let start = format!(".{} ", data.width(ir).as_str().unwrap_or_default());
                for &value in items(data.values(ir)) {
                    self.text.between(&start, &[value], "\n");
                }
            } else if !(op.is::<Label>(ir) && self.header(op)) {
                return Err(misplaced(ir, op));
            }
        }
        self.text.text("}\n");
        Ok(())
    }
}
