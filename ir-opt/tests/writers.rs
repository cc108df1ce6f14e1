//! Awkward names and strings stay what they are in all that is written.

mod support;

use ir_opt::json;
use ir_opt::parser::Source;
use ir_opt::printer::{PrintOptions, print};
use support::{Random, lenient, parse_in, rounds, run};

const PIECES: [&[u8]; 30] = [
    b"a",
    b"arg0",
    b"0",
    b"7x",
    b"/",
    b" ",
    b"\"",
    b"\\",
    b"\n",
    b"\r",
    b"\t",
    b"%",
    b"#map",
    b"@",
    b"^",
    b"{",
    b"}",
    b"<",
    b">",
    b"->",
    b"-",
    b"$",
    b".",
    b"|",
    b"// -----",
    b"loc",
    b"\xFF",
    b"\xC3\xA9",
    b"\xE2\x80\xA8",
    b"\x7F",
];

/// A string literal of a few awkward pieces.
fn awkward(random: &mut Random) -> String {
    let bytes: Vec<u8> = (0..=random.below(3)).flat_map(|_| random.pick(&PIECES).to_vec()).collect();
    format!("\"{}\"", bytes.iter().map(|byte| format!("\\{byte:02X}")).collect::<String>())
}

fn awkward_program(random: &mut Random) -> String {
    let [symbol, key, value, op, argument, first, second, file, resource] = [(); 9].map(|()| awkward(random));
    let op = format!("\"demo.{}", &op[1..]);
    format!(
        "func.func @{symbol}(%a: i32 loc({argument})) -> i32 attributes {{demo.all = {{{key} = {value}}}}} {{
           %0 = arith.muli %a, %a : i32 loc({first})
           %1:2 = {op}(%0) {{r = dense_resource<{resource}> : tensor<1xi8>}} : (i32) -> (i32, i32) loc({second})
           %2 = call @{symbol}(%1#1) : (i32) -> i32 loc({file}:1:2)
           return %2 : i32
         }}
         {{-# dialect_resources: {{ builtin: {{ {resource}: \"0x0100000007\" }} }} #-}}"
    )
}

#[test]
fn text_and_json_read_back_the_same() {
    let mut random = Random(3);
    let plain = PrintOptions::default().with_locations(true);
    let exact = plain.with_generic_form(true);
    for _ in 0..rounds(200) {
        let ir = parse_in(&lenient(), &awkward_program(&mut random)).unwrap();
        let styles =
            [exact, plain.with_location_names(true), plain.with_value_users(true), plain.with_unique_numbers(true)];
        for style in styles {
            let text = print(&ir, &style);
            let again = parse_in(&lenient(), &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
            assert_eq!(print(&again, &exact), print(&ir, &exact));
        }
        let again = json::parse(&lenient(), &Source::new("stored.json", json::print(&ir))).unwrap();
        assert_eq!(print(&again, &exact), print(&ir, &exact));
    }
}

#[test]
fn split_json_and_statistics_are_streams_of_documents() {
    let mut random = Random(4);
    let input = [(); 40].map(|()| awkward_program(&mut random)).join("\n// -----\n");
    let flags = ["--allow-unregistered-dialect", "--split-input-file"];
    let done = run(&[&flags[..], &["--output-format=json", "--print-op-stats=json"]].concat(), &input);
    for stream in [&done.out, &done.err] {
        let documents = serde_json::Deserializer::from_str(stream).into_iter::<serde_json::Value>();
        assert_eq!(documents.map(Result::unwrap).count(), 40);
    }
    let reading = [&flags[..], &["--input-format=json"]].concat();
    let text = run(&flags, &input).out;
    assert_eq!(run(&reading, &done.out).out, text);
    // The first release wrote markers between the documents.
    assert_eq!(run(&reading, done.out.replace("}\n{\"format\"", "}\n// -----\n{\"format\"")).out, text);
}

#[test]
fn split_text_reads_back_in_as_many_parts() {
    let mut random = Random(5);
    let input = [(); 40].map(|()| awkward_program(&mut random)).join("\n// -----\n");
    let flags = ["--allow-unregistered-dialect", "--split-input-file"];
    let text = run(&flags, input).out;
    assert_eq!(run(&flags, &text).out, text);
}
