//! Variables, signatures and prototypes.

use ir_core::{Ir, Op, Type, Verdict};

use super::{Exporter, Text, body, misplaced};
use crate::dialect::ops::{Entry, Global};
use crate::dialect::properties::{self, directives_of, is_function, signature_of, storage_of, text_of};
use crate::dialect::spelling::Speller;
use crate::dialect::storage::Storage;
use crate::isa::words::is_reserved;
use crate::names::interned;
use crate::names::word_of;

/// How much of a function or a variable is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Whole,
    /// What another declaration of it must repeat.
    Prototype,
}

impl Text {
    fn linkage(&mut self, linkage: Option<&str>) {
        self.out.extend(linkage.into_iter().flat_map(|word| [".", word, " "]));
    }

    fn align(&mut self, align: Option<i64>) {
        if let Some(align) = align {
            self.text(".align ");
            self.int(align);
            self.text(" ");
        }
    }

    /// Writes `.attribute(...) `, if `op` has any.
    fn attributes(&mut self, ir: &Ir, op: Op) {
        let mut before = ".attribute(.";
        for (directive, arguments) in directives_of(ir, op).filter(|entry| entry.0.is_attribute) {
            self.out.extend([std::mem::replace(&mut before, ", ."), directive.name]);
            if !arguments.is_empty() {
                self.between("(", arguments, ")");
            }
        }
        self.text(if before == ", ." { ") " } else { "" });
    }

    /// Writes from the state space to the extents. `name` may be that of a range, with its count.
    fn storage(&mut self, storage: Storage<'_>, name: &str, attributes: impl FnOnce(&mut Self)) {
        self.out.extend([".", storage.space.name()]);
        self.out.extend(storage.bank.map(|bank| format!("[{bank}]")));
        self.text(" ");
        attributes(self);
        self.align(storage.align);
        self.out.extend((storage.lanes > 1).then(|| format!(".v{} ", storage.lanes)));
        self.out.extend([".", storage.scalar.name(), " "]);
        if let Some(pointee) = storage.pointee {
            self.text(".ptr ");
            self.out.extend(pointee.space.into_iter().flat_map(|space| [".", space.name(), " "]));
            self.align(pointee.align);
        }
        self.text(name);
        storage.write_extents(&mut self.out);
    }

    /// Writes a `ptx.global`, `ptx.reg` or `ptx.var` under `name`.
    pub(super) fn variable(&mut self, ir: &Ir, op: Op, name: &str, linkage: Option<&str>, extent: Extent) {
        self.linkage(linkage);
        if let Some(storage) = storage_of(ir, op) {
            self.storage(storage, name, |text| text.attributes(ir, op));
        }
        if let Some(initializer) = op.property(ir, "initializer").filter(|_| extent == Extent::Whole) {
            self.between(" = ", &[initializer], "");
        }
        self.text(";\n");
    }

    /// Writes from the return values to the tuning directives. `names` has those of the parameters and
    /// then of the return values; without them, all is on one line.
    pub(super) fn signature(&mut self, ir: &Ir, op: Op, name: &str, names: Option<&[&str]>, style: SignatureStyle) {
        let (parameters, returns) = signature_of(ir, op);
        let list = |text: &mut Self, types: &[Type], first: usize, [start, separator]: [&str; 2]| {
            text.text("(");
            for (index, storage) in types.iter().filter_map(|&ty| Storage::of(ty)).enumerate() {
                text.text(if index == 0 { start } else { separator });
                text.storage(storage, names.and_then(|names| names.get(first + index)).unwrap_or(&"_"), |_| {});
            }
        };
        self.attributes(ir, op);
        if !returns.is_empty() {
            list(self, returns, parameters.len(), ["", ", "]);
            self.text(") ");
        }
        self.text(name);
        let is_variadic = op.property(ir, "variadic").is_some();
        if !parameters.is_empty() || is_variadic || style.allows_empty_list {
            list(self, parameters, 0, if names.is_some() { ["\n\t", ",\n\t"] } else { ["", ", "] });
            self.text(if !is_variadic {
                ""
            } else if parameters.is_empty() {
                "..."
            } else {
                ", ..."
            });
            self.text(if names.is_some() && !parameters.is_empty() { "\n)" } else { ")" });
        }
        for (directive, arguments) in directives_of(ir, op) {
            if !directive.is_attribute && (style.extent == Extent::Whole || directive.is_in_signature) {
                self.out.extend([if names.is_some() { "\n." } else { " ." }, directive.name]);
                self.text(if arguments.is_empty() { "" } else { " " });
                self.arguments(arguments);
                self.text(if directive.name == "pragma" { ";" } else { "" });
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct SignatureStyle {
    pub extent: Extent,
    pub allows_empty_list: bool,
}

/// The names for a function without a body, where they mean nothing.
fn prototype_names(ir: &Ir, function: Op) -> Vec<&'static str> {
    let allowed = |(index, name)| if is_reserved(name) { interned(&format!("{name}_{index}_")) } else { name };
    parameter_texts(ir, function).into_iter().enumerate().map(allowed).collect()
}

pub(super) fn parameter_texts(ir: &Ir, function: Op) -> Vec<&'static str> {
    properties::parameter_names(ir, function).iter().copied().filter_map(word_of).collect()
}

impl Exporter<'_> {
    pub(super) fn global(&mut self, op: Op) {
        let name = text_of(self.ir, op, "sym_name");
        let linkage = text_of(self.ir, op, "linkage");
        self.text.variable(self.ir, op, name.unwrap_or_default(), linkage, Extent::Whole);
    }

    /// Writes all of a function that comes before its body.
    pub(super) fn function_head(&mut self, op: Op, names: &[&str], linkage: Option<&str>, extent: Extent) {
        let ir = self.ir;
        let style = SignatureStyle { extent, allows_empty_list: self.allows_empty_list };
        self.text.text("\n");
        self.text.linkage(linkage);
        self.text.text(if op.is::<Entry>(ir) { ".entry " } else { ".func " });
        self.text.signature(ir, op, text_of(ir, op, "sym_name").unwrap_or_default(), Some(names), style);
    }

    /// Declares a symbol that is defined elsewhere.
    pub(super) fn prototype(&mut self, symbol: Op, linkage: Option<&str>) -> Verdict {
        let ir = self.ir;
        if is_function(ir, symbol) {
            self.function_head(symbol, &prototype_names(ir, symbol), linkage, Extent::Prototype);
            self.text.text(";\n");
        } else if symbol.is::<Global>(ir) {
            let name = text_of(ir, symbol, "sym_name").unwrap_or_default();
            self.text.variable(ir, symbol, name, Some("extern"), Extent::Prototype);
        } else {
            return Err(misplaced(ir, symbol));
        }
        Ok(())
    }

    pub(super) fn function(&mut self, op: Op) -> Verdict {
        let ir = self.ir;
        if !op.region(ir, 0).is_empty(ir) {
            return body::write_function(self, op);
        }
        self.function_head(op, &prototype_names(ir, op), text_of(ir, op, "linkage"), Extent::Whole);
        self.text.text(";\n");
        Ok(())
    }
}
