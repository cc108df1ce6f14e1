//! Writing PTX.

mod body;
mod declarations;
mod directives;
mod naming;

use ir_core::{Attr, Diagnostic, Error, Ir, Name, Op, Verdict, builtin, on_large_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::ops::{Alias, Data, Dwarf, Forward, Global, Section, Version};
use crate::dialect::properties::{is_function, text_of};
use crate::dialect::spelling::Speller;
use crate::dialect::term::{self, Term};
use crate::isa::words::is_taken;
use crate::number::Number;

/// The PTX of a verified module that holds ops of the `ptx` dialect.
///
/// # Errors
/// The first op that PTX has no place for, or whose name it reserves.
pub fn export(ir: &Ir) -> Result<String, Error> {
    let root = ir.root();
    if !root.is::<builtin::Module>(ir) {
        return Err(root.error(ir, "is no module, so it cannot be written as PTX").into());
    }
    on_large_stack(|| {
        let mut exporter = Exporter::new(ir, root);
        root.region(ir, 0).ops(ir).try_for_each(|op| exporter.item(op))?;
        Ok(exporter.text.out)
    })
}

/// The text so far, as terms without values are written to it.
#[derive(Default)]
struct Text {
    out: String,
    /// The symbols that it mentions, since this was last emptied.
    mentioned: Vec<Name>,
    /// A name in it that PTX reserves.
    reserved: Option<String>,
}

impl Speller for Text {
    const IS_PTX: bool = true;

    #[inline]
    fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    #[inline]
    fn number(&mut self, number: Number) {
        number.write(&mut self.out);
    }

    fn value(&mut self) {}

    fn symbol(&mut self, name: Name) {
        self.fixed_name(&name.text());
        self.mentioned.push(name);
    }

    fn special(&mut self, name: &str) {
        self.out.extend(["%", name]);
    }

    fn name(&mut self, name: &'static str) {
        self.fixed_name(name);
    }

    fn local(&mut self, _: Name, name: &str) {
        self.fixed_name(name);
    }
}

impl Text {
    /// Writes a name that others may know, so that no other can take its place.
    fn fixed_name(&mut self, name: &str) {
        if is_taken(name) {
            self.reserved = Some(name.into());
        }
        self.text(name);
    }

    /// Blames `op` if such a name is reserved.
    #[inline]
    fn check_names(&self, ir: &Ir, op: Op) -> Verdict {
        match &self.reserved {
            Some(name) => {
                Err(op.error(ir, format!("has the name `{name}`, which PTX reserves")).with_help("rename it"))
            }
            None => Ok(()),
        }
    }

    fn int(&mut self, value: i64) {
        self.number(Number::Signed(value));
    }
}

struct Exporter<'a> {
    ir: &'a Ir,
    text: Text,
    symbols: FxHashMap<Name, Op>,
    /// The symbols that the text has declared.
    declared: FxHashSet<Name>,
    /// The variables that were written ahead of their place.
    moved_up: FxHashSet<Op>,
    /// For each function, the names in it that sections mention.
    debug_names: FxHashMap<Name, Vec<&'static str>>,
    /// The positions that a `.loc` has given.
    positions: FxHashSet<Attr>,
    /// Before version 1.4, a kernel has no list of parameters.
    allows_empty_list: bool,
}

fn misplaced(ir: &Ir, op: Op) -> Diagnostic {
    match op.name(ir).dialect() {
        "ptx" => op.error(ir, "cannot be written as PTX where it stands"),
        _ => op.error(ir, "is not of the `ptx` dialect, so it cannot be written as PTX"),
    }
}

impl<'a> Exporter<'a> {
    fn new(ir: &'a Ir, root: Op) -> Self {
        let items = || root.region(ir, 0).ops(ir);
        let mut debug_names: FxHashMap<Name, Vec<&str>> = FxHashMap::default();
        let sections = items().filter_map(|op| op.cast::<Section>(ir));
        let data = sections.flat_map(|section| section.body(ir).ops(ir)).filter_map(|op| op.cast::<Data>(ir));
        let lines = items().filter_map(|op| op.cast::<Dwarf>(ir));
        for terms in data.map(|data| data.values(ir)).chain(lines.map(|line| line.fields(ir))) {
            term::walk(terms, &mut |term| {
                if let Term::Local(function, name) = term {
                    debug_names.entry(function).or_default().push(name);
                }
            });
        }
        let version = items().find_map(|op| op.cast::<Version>(ir)?.number(ir).as_int_array());
        Self {
            ir,
            text: Text::default(),
            symbols: items().filter_map(|op| Some((op.symbol_name(ir)?, op))).collect(),
            declared: FxHashSet::default(),
            moved_up: FxHashSet::default(),
            debug_names,
            positions: FxHashSet::default(),
            allows_empty_list: version.is_none_or(|version| version >= &[1, 4][..]),
        }
    }

    fn item(&mut self, op: Op) -> Verdict {
        let ir = self.ir;
        let start = self.text.out.len();
        if let Some(name) = op.symbol_name(ir).map(Name::text).filter(|name| is_taken(name)) {
            self.text.reserved = Some(name.into());
            return self.text.check_names(ir, op);
        }
        if let Some(forward) = op.cast::<Forward>(ir) {
            // A pass may have erased the symbol.
            let name = Name::from_attr(forward.name(ir));
            if let Some((name, &symbol)) = name.and_then(|name| Some((name, self.symbols.get(&name)?))) {
                self.prototype(symbol, text_of(ir, op, "linkage"))?;
                self.declared.insert(name);
            }
        } else if is_function(ir, op) {
            self.declared.extend(op.symbol_name(ir));
            self.function(op)?;
        } else if op.is::<Global>(ir) {
            self.declared.extend(op.symbol_name(ir));
            if !self.moved_up.contains(&op) {
                self.global(op);
            }
        } else if let Some(alias) = op.cast::<Alias>(ir) {
            self.text.between(".alias ", &[alias.alias(ir), alias.aliasee(ir)], ";\n");
        } else if let Some(section) = op.cast::<Section>(ir) {
            self.section(section)?;
        } else if !self.header(op) && !self.directive(op, "")? {
            return Err(misplaced(ir, op));
        }
        self.text.check_names(ir, op)?;
        // Debug information may refer to what comes after it.
        if op.is::<Section>(ir) || op.is::<Dwarf>(ir) {
            self.text.mentioned.clear();
        }
        self.declare_mentioned(start)
    }

    /// PTX wants a symbol declared before its uses, which MLIR does not. This declares, at the offset
    /// `start`, what the text from there on lacks.
    fn declare_mentioned(&mut self, start: usize) -> Verdict {
        enum Step {
            Declare(Name),
            Write(String),
        }
        let declared = &self.declared;
        let lacking = self.text.mentioned.drain(..).rev().filter(|name| !declared.contains(name));
        let mut steps: Vec<Step> = lacking.map(Step::Declare).collect();
        if steps.is_empty() {
            return Ok(());
        }
        steps.insert(0, Step::Write(self.text.out.split_off(start)));
        while let Some(step) = steps.pop() {
            let symbol = match step {
                Step::Write(text) => {
                    self.text.text(&text);
                    continue;
                }
                Step::Declare(name) => self.symbols.get(&name).copied().filter(|_| self.declared.insert(name)),
            };
            let (Some(symbol), start) = (symbol, self.text.out.len()) else { continue };
            if symbol.is::<Global>(self.ir) {
                self.moved_up.insert(symbol);
                self.global(symbol);
            } else {
                self.prototype(symbol, text_of(self.ir, symbol, "linkage"))?;
            }
            steps.push(Step::Write(self.text.out.split_off(start)));
            steps.extend(self.text.mentioned.drain(..).rev().map(Step::Declare));
        }
        Ok(())
    }
}
