//! Writes an [`Ir`] as JSON and reads it back, with nothing lost. `docs/json.md` describes the schema.
//!
//! ```
//! use ir_core::Context;
//! use ir_parse::{ParseOptions, Source};
//!
//! let context = Context::new();
//! let ir = ir_parse::parse(&context, &Source::new("a.mlir", "module @outer {}"), &ParseOptions::default())?;
//! let json = ir_json::print(&ir);
//! assert!(json.contains(r#""name":"builtin.module""#));
//!
//! let again = ir_json::parse(&context, &Source::new("a.json", json))?;
//! assert_eq!(again.root().symbol_name(&again).unwrap(), "outer");
//! # Ok::<(), ir_core::Error>(())
//! ```

mod carried;
mod numbers;
mod read;
mod schema;
mod write;

use std::io;

use ir_core::internal::methods::*;
use ir_core::{Context, Error, Ir, on_large_stack};
use ir_parse::Source;

/// The latest version of the schema. It and all earlier ones can be read, and a program is written in the
/// earliest that holds it.
pub const VERSION: u32 = 2;

/// The JSON of a program.
pub fn print(ir: &Ir) -> String {
    let mut bytes = Vec::new();
    write(ir, &mut bytes).expect("appending to a vector cannot fail");
    String::from_utf8(bytes).expect("JSON is UTF-8")
}

/// Writes the JSON of a program to `out`, which should be buffered.
///
/// # Errors
/// Those of `out`.
pub fn write(ir: &Ir, mut out: &mut (impl io::Write + Send + ?Sized)) -> io::Result<()> {
    on_large_stack(|| write::document(ir, &mut out))
}

/// Reads a program, and verifies it.
///
/// # Errors
/// The first fault of the JSON, or else what the verifier finds.
pub fn parse(context: &Context, source: &Source<'_>) -> Result<Ir, Error> {
    let read = |context: &Context| {
        let ir = read::document(context, source)?;
        ir.verify().map(|()| ir)
    };
    on_large_stack(|| {
        read(context)
            .or_else(|error| context.for_older_dialects(source.text(), false).map_or(Err(error), |older| read(&older)))
    })
}

/// The documents that follow each other in `source`. What is malformed stays with the last, for [`parse`] to report.
pub fn documents<'a>(source: &'a Source<'_>) -> Vec<Source<'a>> {
    let mut stream = serde_json::Deserializer::from_str(source.text()).into_iter::<serde::de::IgnoredAny>();
    let mut starts = vec![0];
    while let Some(Ok(_)) = stream.next() {
        let rest = source.text()[stream.byte_offset()..].trim_start();
        if !rest.is_empty() {
            starts.push(source.text().len() - rest.len());
        }
    }
    source.slices(starts.iter().zip(starts[1..].iter().chain([&source.text().len()])).map(|(&start, &end)| start..end))
}
