//! All records as text or as JSON, in llvm-tblgen's formats.

use std::io::{self, Write};
use std::path::Path;

use ir_core::internal::on_large_stack;
use rustc_hash::FxHashMap;

use crate::Records;
use crate::store::{Head, Name, RecordId, RecordKind, Store, Term};

/// Collects text, and passes it on in large pieces.
struct Output<W> {
    text: String,
    sink: W,
}

impl<W: Write> Output<W> {
    fn pass_on(&mut self, at_least: usize) -> io::Result<()> {
        if self.text.len() >= at_least {
            self.sink.write_all(self.text.as_bytes())?;
            self.text.clear();
        }
        Ok(())
    }

    fn end_record(&mut self) -> io::Result<()> {
        self.pass_on(1 << 16)
    }
}

fn with_output<W: Write + Send>(
    sink: W,
    write: impl FnOnce(&mut Output<W>) -> io::Result<()> + Send,
) -> io::Result<()> {
    on_large_stack(|| {
        let mut output = Output { text: String::new(), sink };
        write(&mut output)?;
        output.pass_on(0)
    })
}

fn by_name<'s>(store: &'s Store, table: &FxHashMap<Name, RecordId>) -> Vec<(&'s str, RecordId)> {
    let mut records: Vec<_> = table.iter().map(|(&name, &record)| (store.text(name), record)).collect();
    records.sort_unstable_by_key(|record| record.0);
    records
}

impl Records {
    /// Writes the classes and the defs, each sorted by name, as `llvm-tblgen --print-records` does.
    pub fn write_text(&self, sink: impl Write + Send) -> io::Result<()> {
        let store = &self.store;
        with_output(sink, |output| {
            for (title, keyword, table) in [("Classes", "class ", &store.classes), ("Defs", "def ", &store.defs)] {
                output.text.extend(["------------- ", title, " -----------------\n"]);
                for (_, record) in by_name(store, table) {
                    output.text.push_str(keyword);
                    store.write_record(&mut output.text, record);
                    output.end_record()?;
                }
            }
            Ok(())
        })
    }

    /// Writes the defs as one JSON object, as `llvm-tblgen --dump-json` does.
    pub fn write_json(&self, sink: impl Write + Send) -> io::Result<()> {
        let store = &self.store;
        with_output(sink, |output| {
            let defs = by_name(store, &store.defs);
            let mut instances: FxHashMap<RecordId, Vec<&str>> = FxHashMap::default();
            for &(name, def) in &defs {
                store.superclasses(def).for_each(|class| instances.entry(class).or_default().push(name));
            }
            output.text.push_str(r#"{"!instanceof":{"#);
            for (position, (name, class)) in by_name(store, &store.classes).into_iter().enumerate() {
                key(&mut output.text, if position == 0 { "" } else { "," }, name);
                array(&mut output.text, instances.remove(&class).unwrap_or_default(), string);
                output.end_record()?;
            }
            output.text.push_str(r#"},"!tablegen_json_version":1"#);
            for (name, def) in defs {
                key(&mut output.text, ",", name);
                self.write_json_def(&mut output.text, def);
                output.end_record()?;
            }
            output.text.push_str("}\n");
            Ok(())
        })
    }

    fn write_json_def(&self, out: &mut String, def: RecordId) {
        let (store, data) = (&self.store, &self.store[def]);
        out.push_str(r#"{"!anonymous":"#);
        out.push_str(if data.kind == RecordKind::AnonymousDef { "true" } else { "false" });
        out.push_str(r#","!fields":"#);
        array(out, data.fields.iter().filter(|field| field.is_open).map(|field| store.text(field.name)), string);
        out.push_str(r#","!locs":"#);
        array(out, &data.places, |out, &at| {
            let (path, line, _) = self.map.position(self.map.place(at));
            let file = Path::new(path).file_name().and_then(|name| name.to_str()).unwrap_or(path);
            string(out, &[file, ":", itoa::Buffer::new().format(line)].concat());
        });
        out.push_str(r#","!name":"#);
        string(out, store.record_name(def));
        out.push_str(r#","!superclasses":"#);
        array(out, store.superclasses(def).map(|class| store.record_name(class)), string);
        let mut fields: Vec<_> = data.fields.iter().map(|field| (store.text(field.name), field.value)).collect();
        fields.sort_unstable_by_key(|field| field.0);
        for (name, term) in fields {
            key(out, ",", name);
            value(store, out, term);
        }
        out.push('}');
    }
}

fn key(out: &mut String, separator: &str, name: &str) {
    out.push_str(separator);
    string(out, name);
    out.push(':');
}

fn array<T>(out: &mut String, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut String, T)) {
    out.push('[');
    for (position, item) in items.into_iter().enumerate() {
        if position > 0 {
            out.push(',');
        }
        write(out, item);
    }
    out.push(']');
}

fn string(out: &mut String, mut text: &str) {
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
    out.extend([text, "\""]);
}

fn value(store: &Store, out: &mut String, term: Term) {
    let children = store.children(term);
    let printable = |out: &mut String, member: &str, term: Term| {
        key(out, ",", member);
        match store.head(term) {
            Head::Def(def) => string(out, store.record_name(def)),
            _ => string(out, &store.show(term)),
        }
    };
    let mut variable = None;
    match store.head(term) {
        Head::Unset => return out.push_str("null"),
        Head::Bit(_) | Head::Int(_) => return store.write_term(out, term),
        Head::String { text, .. } => return string(out, store.text(text)),
        Head::Bits | Head::List => return array(out, children, |out, &element| value(store, out, element)),
        Head::Def(def) => {
            key(out, "{", "def");
            string(out, store.record_name(def));
            out.push_str(r#","kind":"def""#);
        }
        Head::Dag => {
            key(out, "{", "args");
            array(out, children[2..].as_chunks::<2>().0, |out, pair| {
                array(out, pair, |out, &part| value(store, out, part))
            });
            out.push_str(r#","kind":"dag""#);
            for (member, part) in [("name", children[1]), ("operator", children[0])] {
                if member == "operator" || part != Term::UNSET {
                    key(out, ",", member);
                    value(store, out, part);
                }
            }
        }
        Head::Variable(_) => {
            out.push_str(r#"{"kind":"var""#);
            variable = Some(term);
        }
        Head::BitOf(position) if matches!(store.head(children[0]), Head::Variable(_)) => {
            out.extend([r#"{"index":"#, itoa::Buffer::new().format(position), r#","kind":"varbit""#]);
            variable = Some(children[0]);
        }
        _ => out.push_str(r#"{"kind":"complex""#),
    }
    printable(out, "printable", term);
    variable.into_iter().for_each(|variable| printable(out, "var", variable));
    out.push('}');
}
