//! All records as text or as JSON, in llvm-tblgen's formats.

use std::io::{self, Write};
use std::path::Path;

use ir_core::on_large_stack;
use rustc_hash::FxHashMap;

use crate::Records;
use crate::store::{Head, Name, RecordId, RecordKind, Store, Term};

/// Takes text in large pieces. After a failure it only discards.
struct Sink<'w> {
    writer: &'w mut dyn Write,
    outcome: io::Result<()>,
}

impl Sink<'_> {
    fn take(&mut self, text: &mut String) {
        if self.outcome.is_ok() {
            self.outcome = self.writer.write_all(text.as_bytes());
        }
        text.clear();
    }

    fn take_if_long(&mut self, text: &mut String) {
        if text.len() >= 1 << 16 {
            self.take(text);
        }
    }
}

struct Printer<'r> {
    records: &'r Records,
    store: &'r Store,
    text: String,
    /// For the text of a term, before it is escaped.
    scratch: String,
    sink: Sink<'r>,
}

impl Records {
    /// Writes the classes and the defs, each sorted by name, as `llvm-tblgen --print-records` does.
    ///
    /// # Errors
    /// The first error of `writer`.
    pub fn write_text(&self, writer: impl Write + Send) -> io::Result<()> {
        self.print(writer, |printer| printer.all_as_text())
    }

    /// Writes the defs as one JSON object, as `llvm-tblgen --dump-json` does.
    ///
    /// # Errors
    /// The first error of `writer`.
    pub fn write_json(&self, writer: impl Write + Send) -> io::Result<()> {
        self.print(writer, |printer| printer.all_as_json())
    }

    fn print(&self, mut writer: impl Write + Send, contents: fn(&mut Printer<'_>)) -> io::Result<()> {
        on_large_stack(move || {
            let sink = Sink { writer: &mut writer, outcome: Ok(()) };
            let mut printer =
                Printer { records: self, store: &self.store, text: String::new(), scratch: String::new(), sink };
            contents(&mut printer);
            printer.sink.take(&mut printer.text);
            printer.sink.outcome
        })
    }
}

fn by_name<'s>(store: &'s Store, table: &FxHashMap<Name, RecordId>) -> Vec<(&'s str, RecordId)> {
    let mut records: Vec<_> = table.iter().map(|(&name, &record)| (store.text(name), record)).collect();
    records.sort_unstable_by_key(|record| record.0);
    records
}

fn write_json_string(out: &mut String, mut text: &str) {
    out.push('"');
    while let Some(at) = text.bytes().position(|byte| matches!(byte, ..b' ' | b'"' | b'\\')) {
        out.push_str(&text[..at]);
        match text.as_bytes()[at] {
            b'\n' => out.push_str("\\n"),
            b'\t' => out.push_str("\\t"),
            b'\r' => out.push_str("\\r"),
            mark @ (b'"' | b'\\') => out.extend(['\\', mark.into()]),
            control => out.push_str(&format!("\\u{control:04x}")),
        }
        text = &text[at + 1..];
    }
    out.push_str(text);
    out.push('"');
}

impl Printer<'_> {
    fn all_as_text(&mut self) {
        let Self { store, text, sink, .. } = self;
        for (title, keyword, table) in [("Classes", "class ", &store.classes), ("Defs", "def ", &store.defs)] {
            text.extend(["------------- ", title, " -----------------\n"]);
            for (_, record) in by_name(store, table) {
                text.push_str(keyword);
                store.write_record(text, record, |text| sink.take_if_long(text));
                sink.take_if_long(text);
            }
        }
    }

    fn raw(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn string(&mut self, text: &str) {
        write_json_string(&mut self.text, text);
        self.sink.take_if_long(&mut self.text);
    }

    fn key(&mut self, separator: &str, name: &str) {
        self.raw(separator);
        self.string(name);
        self.raw(":");
    }

    fn array<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        self.raw("[");
        for (position, item) in items.into_iter().enumerate() {
            if position > 0 {
                self.raw(",");
            }
            write(self, item);
        }
        self.raw("]");
    }

    /// The members of each object are sorted by name.
    fn all_as_json(&mut self) {
        let store = self.store;
        let defs = by_name(store, &store.defs);
        let mut instances: FxHashMap<RecordId, Vec<&str>> = FxHashMap::default();
        for &(name, def) in &defs {
            for class in store.superclasses(def) {
                instances.entry(class).or_default().push(name);
            }
        }
        self.raw(r#"{"!instanceof":{"#);
        for (position, (name, class)) in by_name(store, &store.classes).into_iter().enumerate() {
            self.key(if position == 0 { "" } else { "," }, name);
            self.array(instances.remove(&class).unwrap_or_default(), Self::string);
        }
        self.raw(r#"},"!tablegen_json_version":1"#);
        for (name, def) in defs {
            self.key(",", name);
            self.def(def);
        }
        self.raw("}\n");
    }

    fn def(&mut self, def: RecordId) {
        let store = self.store;
        let map = &self.records.map;
        let data = &self.store[def];
        self.raw(r#"{"!anonymous":"#);
        self.raw(if data.kind == RecordKind::AnonymousDef { "true" } else { "false" });
        self.raw(r#","!fields":"#);
        self.array(data.fields.iter().filter(|field| field.is_open).map(|field| store.text(field.name)), Self::string);
        self.raw(r#","!locs":"#);
        self.array(&data.places, |this, &at| {
            let (path, line, _) = map.position(map.place(at));
            let file = Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path);
            this.string(&[file, ":", itoa::Buffer::new().format(line)].concat());
        });
        self.raw(r#","!name":"#);
        self.string(store.record_name(def));
        self.raw(r#","!superclasses":"#);
        self.array(store.superclasses(def).map(|class| store.record_name(class)), Self::string);
        let mut fields: Vec<_> = data.fields.iter().map(|field| (store.text(field.name), field.value)).collect();
        fields.sort_unstable_by_key(|field| field.0);
        for (name, term) in fields {
            self.key(",", name);
            self.value(term);
        }
        self.raw("}");
    }

    /// A term's text, as a string.
    fn shown(&mut self, term: Term) {
        self.scratch.clear();
        self.store.write_term(&mut self.scratch, term);
        write_json_string(&mut self.text, &self.scratch);
        self.sink.take_if_long(&mut self.text);
    }

    fn value(&mut self, term: Term) {
        let store = self.store;
        let children = store.children(term);
        let mut variable = None;
        match store.head(term) {
            Head::Unset => return self.raw("null"),
            Head::Bit(_) | Head::Int(_) => return store.write_term(&mut self.text, term),
            Head::String { text, .. } => return self.string(store.text(text)),
            Head::Bits | Head::List => return self.array(children.iter().copied(), Self::value),
            Head::Def(def) => {
                self.raw(r#"{"def":"#);
                self.string(store.record_name(def));
                self.raw(r#","kind":"def""#);
            }
            Head::Dag => {
                self.raw(r#"{"args":"#);
                self.array(children[2..].as_chunks::<2>().0, |this, &pair| this.array(pair, Self::value));
                self.raw(r#","kind":"dag""#);
                if let Some(name) = store.as_str(children[1]) {
                    self.raw(r#","name":"#);
                    self.string(name);
                }
                self.raw(r#","operator":"#);
                self.value(children[0]);
            }
            Head::Variable(_) => {
                self.raw(r#"{"kind":"var""#);
                variable = Some(term);
            }
            Head::BitOf(position) if matches!(store.head(children[0]), Head::Variable(_)) => {
                self.text.extend([r#"{"index":"#, itoa::Buffer::new().format(position), r#","kind":"varbit""#]);
                variable = Some(children[0]);
            }
            _ => self.raw(r#"{"kind":"complex""#),
        }
        self.raw(r#","printable":"#);
        self.shown(term);
        if let Some(variable) = variable {
            self.raw(r#","var":"#);
            self.shown(variable);
        }
        self.raw("}");
    }
}
