//! The files in `fixtures/tablegen-language`. The snapshot beside each is what llvm-tblgen prints.

use std::fs;
use std::path::{Path, PathBuf};

use ir_tablegen::ReadOptions;

fn fixtures() -> Vec<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/tablegen-language");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "td"));
    paths.sort();
    assert!(!paths.is_empty());
    paths
}

#[test]
fn every_fixture_gives_its_snapshot() {
    for path in fixtures() {
        let records = ir_tablegen::read_file(&path, &ReadOptions::default()).unwrap();
        let mut output = Vec::new();
        let is_json = path.with_extension("json").exists();
        if is_json { records.write_json(&mut output) } else { records.write_text(&mut output) }.unwrap();
        let expected = fs::read_to_string(path.with_extension(if is_json { "json" } else { "out" })).unwrap();
        assert_eq!(String::from_utf8(output).unwrap(), expected, "{}", path.display());
    }
}

/// `MUTATIONS=100000` makes it longer.
#[test]
fn a_mutated_fixture_is_read_or_refused_at_a_place() {
    let texts: Vec<_> = fixtures().iter().map(|path| fs::read_to_string(path).unwrap()).collect();
    let is_boundary = |character: char| !character.is_alphanumeric();
    let files: Vec<Vec<&str>> = texts.iter().map(|text| text.split_inclusive(is_boundary).collect()).collect();
    let mut seed = 0x2545_F491_4F6C_DD1D_u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    let options = ReadOptions::default().with_max_steps(100_000);
    for _ in 0..std::env::var("MUTATIONS").map_or(600, |count| count.parse().unwrap()) {
        let mut pieces = files[below(files.len())].clone();
        for _ in 0..=below(2) {
            let target = below(pieces.len());
            let donor = pieces[below(pieces.len())];
            // Half of the edits keep the punctuation, so that they get past the grammar.
            let alike: Vec<_> =
                pieces.iter().filter(|piece| piece.chars().last() == pieces[target].chars().last()).collect();
            pieces[target] = [*alike[below(alike.len())], *alike[below(alike.len())], donor, ""][below(4)];
        }
        let text = pieces.concat();
        match super::read_with(&text, &options) {
            Ok(records) => records.write_json(std::io::sink()).and(records.write_text(std::io::sink())).unwrap(),
            Err(error) => assert!(error.diagnostics().iter().all(|each| each.location().is_some()), "{error}\n{text}"),
        }
    }
}
