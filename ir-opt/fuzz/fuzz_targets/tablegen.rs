//! Reads TableGen, and prints the records or the reports. `fixtures/tablegen-language` makes a corpus.
#![no_main]

use std::hint::black_box;
use std::io::sink;

use ir_parse::{Report, Source};
use ir_tablegen::{ReadOptions, TokenKind};

libfuzzer_sys::fuzz_target!(|text: &str| {
    // What the input could name is not the fuzzer's to open.
    if text.contains("include") {
        return;
    }
    match ir_tablegen::read(&Source::new("fuzz.td", text), &ReadOptions::default().with_max_steps(50_000)) {
        Ok(records) => records.write_text(sink()).and(records.write_json(sink())).unwrap(),
        Err(error) => {
            for diagnostic in error.diagnostics() {
                assert!(diagnostic.location().is_some(), "{diagnostic}");
                black_box(Report::default().with_tokens::<TokenKind>().render_among(diagnostic, error.sources()));
            }
        }
    }
});
