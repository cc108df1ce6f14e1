//! Programs as JSON.

mod support;

use std::path::Path;

use ir_opt::parser::Source;
use ir_opt::printer::{PrintOptions, print};
use ir_opt::{Ir, json};
use serde_json::{Value, json};
use support::{Random, lenient, parse_in, run};

const VERSION_1: &str = include_str!("../../fixtures/json/version-1.json");

fn exact_text(ir: &Ir) -> String {
    print(ir, &PrintOptions::default().with_generic_form(true).with_locations(true))
}

fn read(text: &str) -> Result<Ir, String> {
    json::parse(&lenient(), &Source::new("t.json", text)).map_err(|error| error.to_string())
}

/// The stored file with one thing changed.
fn edited(pointer: &str, value: Value) -> String {
    let mut document: Value = serde_json::from_str(VERSION_1).unwrap();
    *document.pointer_mut(pointer).unwrap() = value;
    document.to_string()
}

#[test]
fn a_version_1_file_opens_whole() {
    let done = run(&["--allow-unregistered-dialect", "--input-format=json", "--mlir-print-debuginfo"], VERSION_1);
    assert_eq!(done.out, include_str!("../../fixtures/json/version-1.out"), "{}", done.err);
}

#[test]
fn a_version_1_file_of_raw_bytes_opens_whole() {
    let ir = read(include_str!("../../fixtures/json/version-1-bytes.json")).unwrap();
    let op = r#""demo.\FF"() {data = dense<[1, -2]> : tensor<2xi16>} : () -> ()"#;
    assert_eq!(ir_opt::print(&ir), format!("module {{\n  {op}\n}}\n"));
}

#[test]
fn the_wrong_input_format_is_named() {
    assert!(run(&[], VERSION_1).err.contains("pass `--input-format json`"));
    assert!(run(&["--input-format=json"], "module {}").err.contains("leave out `--input-format json`"));
}

#[test]
fn every_fixture_survives() {
    let folders = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures")).unwrap();
    let files = folders
        .filter_map(|folder| std::fs::read_dir(folder.unwrap().path()).ok())
        .flatten()
        .map(|file| file.unwrap().path());
    let mut count = 0;
    for text in files
        .filter(|path| path.extension().is_some_and(|ending| ending == "out"))
        .map(|path| std::fs::read_to_string(path).unwrap())
    {
        for ir in text.split("// -----").filter_map(|part| parse_in(&lenient(), part).ok()) {
            assert_eq!(read(&json::print(&ir)).map(|again| exact_text(&again)), Ok(exact_text(&ir)));
            count += 1;
        }
    }
    assert!(count > 50);
}

#[test]
fn large_data_and_deep_nesting_survive() {
    let numbers: Vec<String> = (0..5000).map(|number| number.to_string()).collect();
    let open = "\"x.in\"() ({".repeat(1000);
    let close = "}) : () -> ()".repeat(1000);
    let deep = format!("{}i1{}", "tuple<".repeat(1000), ">".repeat(1000));
    let text = format!(
        "\"x.y\"() {{a = dense<[{}]> : tensor<5000xi16>, b = {deep}}} : () -> ()\n{open}{close}",
        numbers.join(",")
    );
    let ir = parse_in(&lenient(), &text).unwrap();
    let stored = json::print(&ir);
    assert!(stored.contains("dense_bytes"));
    assert!(exact_text(&read(&stored).unwrap()) == exact_text(&ir));
}

#[test]
fn operands_lead_to_their_ops_and_types_without_parsing_mlir() {
    let input = "func.func @f() -> i8 {\n %a = arith.constant -3 : i8\n return %a : i8\n}";
    let document: Value = serde_json::from_str(&run(&["--output-format", "json"], input).out).unwrap();
    let follow = |table: &str, id: &Value| &document[table][id.as_u64().unwrap() as usize];
    let returned = follow("values", &document["ops"][3]["operands"][0]);
    assert_eq!(
        follow("types", &returned["type"]),
        &json!({"kind": "integer", "width": 8, "signedness": "signless", "text": "i8"})
    );
    assert_eq!(follow("attributes", &follow("ops", &returned["op"])["properties"]["value"])["value"], -3);
}

#[test]
fn private_parameters_stay_out() {
    let ir = ir_opt::parse("func.func private @f(!ptx.reg<f32>)").unwrap();
    assert!(json::print(&ir).contains(r#"{"kind":"dialect","name":"ptx.reg","text":"!ptx.reg<f32>"}"#));
}

#[test]
fn faults_are_named_and_located() {
    for (text, expected) in [
        (VERSION_1[..80].into(), "t.json:3:"),
        ("[".repeat(100_000), "malformed JSON"),
        (r#"{"format":"other","version":1}"#.into(), "t.json:1:11: error: this JSON is not a program"),
        (
            r#"{"format":"ir-opt","version":3,"novelty":[]}"#.into(),
            "version 3 of the schema, but this release reads only up to version 2",
        ),
        (
            edited("/ops/2/operands/0", json!(999)),
            "in `ops[2]`: this refers to `values[999]`, but `values` has 4 entries",
        ),
        (edited("/ops/2/operands", json!([])), "`arith.addi` takes 2 operands, but has 0"),
        (edited("/ops/3/successors/0", json!(0)), "its successor `blocks[0]` is not in the same region"),
        (edited("/blocks/1/ops", json!([3])), "in `ops[2]`: this has no place in the program"),
        (edited("/blocks/1/ops", json!([2, 1])), "`ops[1]` already has another place"),
        (edited("/types/0", json!({"kind": "tuple", "elements": [0]})), "in `types[0]`: this contains itself"),
        (edited("/types/0", json!({"kind": "index", "width": 3})), "unknown field `width`"),
        (
            edited("/attributes/0", json!({"kind": "integer", "type": 0, "value": 1u64 << 32})),
            "4294967296 is not a value of the type `i32`",
        ),
    ] {
        let refusal = read(&text).map(drop).unwrap_err();
        assert!(refusal.contains(expected), "{refusal}");
    }
    assert_eq!(run(&["--output-format=json", "--keep-names"], "").status, Some(2));
}

#[test]
fn a_wrong_number_anywhere_gives_an_error_or_a_program_that_prints() {
    let starts: Vec<usize> = VERSION_1.match_indices(|c: char| c.is_ascii_digit()).map(|found| found.0).collect();
    let mut random = Random(1);
    let mut accepted = 0;
    for _ in 0..support::rounds(400) {
        let mut text = VERSION_1.to_owned();
        let start = starts[random.below(starts.len())];
        text.replace_range(start..=start, &random.below(40).to_string());
        if let Ok(ir) = read(&text) {
            assert!(parse_in(&lenient(), &exact_text(&ir)).is_ok(), "{text}");
            accepted += 1;
        }
    }
    assert!(accepted > 0);
}

#[test]
fn nothing_is_dropped_or_rounded_away_in_silence() {
    let context = support::lenient();
    let text = r#"%0 = arith.constant {a = 1.5 : f32, b = 1.5 : f4E2M1FN} 7 : i32"#;
    let stored = ir_opt::json::print(&support::parse_in(&context, text).unwrap());
    for (right, wrong, complaint) in [
        (r#""a":1"#, r#""a":1,"a":2"#, "the key `a` stands twice"),
        (r#""width":32"#, r#""width":32,"width":8"#, "the key `width` stands twice"),
        (r#""a":1"#, r#""value":1"#, "`value` is given two values"),
        (r#""type":1,"value":1.5"#, r#""type":1,"value":1e39"#, "is not a value of the type `f32`"),
        (r#""type":2,"value":1.5"#, r#""type":2,"value":100"#, "is not a value of the type `f4E2M1FN`"),
    ] {
        assert!(stored.contains(right), "{right} is not in {stored}");
        let source = ir_opt::parser::Source::new("t.json", stored.replace(right, wrong));
        let error = ir_opt::json::parse(&context, &source).unwrap_err().to_string();
        assert!(error.contains(complaint), "{wrong}: {error}");
    }
}
