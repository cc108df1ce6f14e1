//! Carried ops: against the dialects that we do know, on threads, in JSON and in the library.

mod support;

use std::fs;
use std::path::Path;

use ir_opt::ir::{Dialect, InsertPoint, MAX_NESTING, Mapping, Op, Traits, Type, ops};
use ir_opt::parser::Source;
use ir_opt::printer::PrintOptions;
use ir_opt::{Ir, json};
use support::{Random, lenient, mutate, parse_in, rounds, run};

const DIALECTS: [&str; 14] = [
    "func",
    "arith",
    "cf",
    "scf",
    "ub",
    "affine",
    "memref",
    "tensor",
    "math",
    "index",
    "complex",
    "vector",
    "linalg",
    "bufferization",
];

const PASSES: [&str; 9] = [
    "canonicalize",
    "cse",
    "sccp",
    "inline",
    "symbol-dce",
    "loop-invariant-code-motion",
    "mem2reg",
    "lower-affine",
    "convert-scf-to-cf",
];

/// The parts of the fixtures in `folder`.
fn programs(folder: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures").join(folder);
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "mlir"));
    paths.sort();
    let parts = |path| fs::read_to_string(path).unwrap().split("// -----\n").map(String::from).collect::<Vec<_>>();
    paths.into_iter().flat_map(parts).collect()
}

fn generic(ir: &Ir) -> String {
    ir_opt::printer::print(ir, &PrintOptions::default().with_generic_form(true).with_local_scope(true))
}

fn parse(text: &str) -> Ir {
    parse_in(&lenient(), text).unwrap_or_else(|error| panic!("{error:?}\n{text}"))
}

fn carried_ops(ir: &Ir) -> Vec<Op> {
    ir.root().descendants(ir).into_iter().filter(|op| op.is_carried(ir)).collect()
}

/// What goes wrong if `text` is read with `dialect` carried, and what is then printed is read with all dialects.
fn fault_when_carried(text: &str, whole: &Ir, dialect: &str, random: &mut Random) -> Result<(), String> {
    let context = lenient().with_dialect_carried(dialect);
    let mut ir = parse_in(&context, text).map_err(|error| format!("it does not open: {error}"))?;
    let printed = ir_opt::print(&ir);
    let again = parse_in(&context, &printed).map_err(|error| format!("it does not open again: {error}"))?;
    let first_difference = |before: &str, after: &str| match before.lines().zip(after.lines()).find(|(a, b)| a != b) {
        Some((before, after)) => Err(format!("`{before}` became `{after}`")),
        None if before.len() != after.len() => Err("lines are lost".to_string()),
        None => Ok(()),
    };
    first_difference(&printed, &ir_opt::print(&again))?;
    for options in [PrintOptions::default(), PrintOptions::default().with_locations(true)] {
        let printed = ir_opt::printer::print(&ir, &options);
        let read = parse_in(&lenient(), &printed).map_err(|error| format!("it does not read back: {error}"))?;
        first_difference(&generic(whole), &generic(&read))?;
    }
    let passes = [(); 3].map(|()| *random.pick(&PASSES)).join(",") + ",canonicalize";
    if let Err(error) = ir_opt::run_passes(&mut ir, &passes) {
        // A lowering may refuse an op that it has no room for.
        return if error.to_string().contains("cannot be lowered") {
            Ok(())
        } else {
            Err(format!("{passes} fails: {error}"))
        };
    }
    let printed = ir_opt::print(&ir);
    parse_in(&lenient(), &printed).map(drop).map_err(|error| {
        let line = error.diagnostics()[0].location().and_then(|place| place.position()).map_or(1, |place| place.1);
        format!("after {passes}: {error}\n{}", printed.lines().nth(line as usize - 1).unwrap_or_default())
    })
}

#[test]
fn a_built_in_dialect_survives_being_carried() {
    let mut random = Random(16);
    let mut faults = Vec::new();
    let mut tried = 0;
    for folder in DIALECTS.into_iter().chain(["passes"]) {
        for text in programs(folder) {
            let Ok(whole) = parse_in(&lenient(), &text) else { continue };
            let used: Vec<&str> = DIALECTS.into_iter().filter(|name| text.contains(&format!("{name}."))).collect();
            for round in 0..rounds(2) {
                let dialect = if round == 0 && folder != "passes" { folder } else { *random.pick(&used) };
                let text = if random.below(2) == 0 { text.clone() } else { ir_opt::print(&whole) };
                let fault = fault_when_carried(&text, &parse(&text), dialect, &mut random).err();
                faults.extend(fault.map(|fault| format!("{folder}, with `{dialect}` carried: {fault}")));
                tried += 1;
            }
        }
    }
    assert!(tried > 100, "only {tried} programs were tried");
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

/// Text and JSON both give the program back.
fn assert_round_trips(ir: &Ir) {
    let printed = ir_opt::print(ir);
    assert_eq!(ir_opt::print(&parse(&printed)), printed);
    let stored = json::print(ir);
    let read = json::parse(&lenient(), &Source::new("stored.json", &stored)).unwrap_or_else(|error| panic!("{error}"));
    let exact = PrintOptions::default().with_locations(true);
    assert_eq!(ir_opt::printer::print(&read, &exact), ir_opt::printer::print(ir, &exact));
}

#[test]
fn carried_ops_survive_text_and_json() {
    let programs: Vec<Ir> = programs("carried").iter().filter_map(|text| parse_in(&lenient(), text).ok()).collect();
    assert!(programs.iter().filter(|ir| !carried_ops(ir).is_empty()).count() > 10);
    for program in &programs {
        assert_round_trips(program);
    }
}

#[test]
fn a_slip_in_a_carried_op_is_refused_or_reads_back() {
    let texts = programs("carried");
    let mut random = Random(7);
    let mut accepted = 0;
    for _ in 0..rounds(600) {
        let text = random.pick(&texts).clone();
        let Ok(mut ir) = parse_in(&lenient(), &mutate(&text, &mut random)) else { continue };
        parse(&ir_opt::print(&ir));
        ir_opt::run_passes(&mut ir, "canonicalize,cse").unwrap();
        parse(&ir_opt::print(&ir));
        accepted += 1;
    }
    assert!(accepted > 50, "only {accepted} texts were accepted");
}

#[test]
fn stored_json_of_version_2_opens() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/json");
    let stored = fs::read_to_string(folder.join("version-2.json")).unwrap();
    let done = run(&["--allow-unregistered-dialect", "--input-format=json", "--mlir-print-debuginfo"], stored);
    assert_eq!(done.out, fs::read_to_string(folder.join("version-2.txt")).unwrap(), "{}", done.err);
}

#[test]
fn json_has_the_earliest_version_that_holds_the_program() {
    assert!(json::print(&parse(r#""demo.op"() : () -> ()"#)).contains(r#""version":1"#));
    assert!(json::print(&parse("demo.op")).contains(r#""version":2"#));
}

#[test]
fn json_whose_holes_do_not_fit_is_refused() {
    let stored = json::print(&parse("%0 = demo.make\ndemo.each %a in %0 {\n demo.use %a\n}"));
    for (right, wrong, complaint) in [
        (r#"{"name":0}"#, r#"{"name":7}"#, "names nothing"),
        (r#"" in ",{"operand":0}"#, r#"" in ",{"operand":4294967295}"#, "has 1 operand"),
        (r#"{"region":0}"#, r#""{}""#, "each region"),
        (r#""arguments":[[0]]"#, r#""arguments":[[0,0]]"#, "has 1 region argument"),
        (r#""demo.each""#, r#""demo each""#, "no quotes"),
        (r#""carried":{"pieces":[]},"#, "", "only by carried ops"),
    ] {
        assert!(stored.contains(right), "{right} is not in {stored}");
        let error = json::parse(&lenient(), &Source::new("bad.json", stored.replace(right, wrong))).unwrap_err();
        assert!(error.to_string().contains(complaint), "{wrong}: {error}");
    }
}

#[test]
fn a_carried_op_is_an_op_like_any_other() {
    let mut ir = parse("%a = demo.first\n%b = demo.second\n%c = demo.each %i in %a [4] {\n demo.use %i, %a\n} : i32");
    let [first, second, each] = ir.body().ops(&ir).collect::<Vec<_>>()[..] else { panic!("there are three ops") };
    assert!(each.is_carried(&ir) && !ir.root().is_carried(&ir));
    assert_eq!(each.carried_text(&ir).unwrap(), " %arg0 in %0 [4] {...} : i32");
    assert_eq!(each.result_type(&ir, 0), Type::UNKNOWN);
    assert_eq!(first.result(&ir, 0).uses(&ir).count(), 2);

    let copy = ir.clone_op(each, InsertPoint::Before(each), &mut Mapping::default());
    ir.erase_op(each);
    ir.replace_uses(first.result(&ir, 0), second.result(&ir, 0));
    ir.move_op(first, InsertPoint::End(ir.body()));
    ir.verify().unwrap();
    let expected = "module {\n  %0 = demo.second\n  %1 = demo.each %arg0 in %0 [4] {\n    demo.use %arg0, %0\n  } : i32\n  %2 = demo.first\n}\n";
    assert_eq!(ir_opt::print(&ir), expected);

    ir.set_operands(copy, &[]);
    assert!(ir.verify().unwrap_err().to_string().contains("has 0 operands, but its text has a place for 1"));
    assert!(ir_opt::print(&ir).contains("in <missing>"));
}

ops! {
    const LOADED_OPS;

    /// Its syntax is not known.
    Scope = "loaded.scope" regions(body) => |op| op.without_syntax("it is written in C++");

    /// Its syntax is known, but not whether the ops in it may go by bare names.
    Group = "loaded.group" regions(body)
        => |op| op.traits(Traits::NO_TERMINATOR | Traits::SINGLE_BLOCK).format("$body attr-dict");

    /// It needs a parent that is carried.
    End = "loaded.end" => |op| op.traits(Traits::TERMINATOR).parent(&[Scope::NAME]).format("attr-dict");
}

static LOADED: Dialect = Dialect::new("loaded", &[LOADED_OPS]).partial();

#[test]
fn what_a_loaded_dialect_lacks_is_carried() {
    let text = "module {\n  loaded.group {\n    %0 = loaded.left_out 1\n    scope of %0 {\n      loaded.end\n    }\n    \
                loaded.scope of %0 {\n      loaded.end\n    }\n  }\n}\n";
    let ir = parse_in(&lenient().with_dialect(&LOADED), text).unwrap();
    let names: Vec<_> = carried_ops(&ir).iter().map(|op| op.name(&ir).as_str()).collect();
    assert_eq!(names, ["loaded.left_out", "scope", "loaded.scope"]);
    assert_eq!(ir_opt::print(&ir), text);
    assert!(parse_in(&ir_opt::context().with_dialect(&LOADED), text).is_err());
}

#[test]
fn there_is_no_generic_form() {
    let done = run(&["--allow-unregistered-dialect", "--mlir-print-op-generic"], "beta.scope {\n alpha.op\n yield\n}");
    assert_eq!((done.status, done.out.as_str()), (Some(1), ""));
    assert!(done.err.contains("`alpha`, `beta` is not known") && done.err.contains("--load-dialect"), "{}", done.err);
}

#[test]
fn stats_and_graphs_see_carried_ops() {
    let text = "%0 = demo.make\ndemo.scope {\n demo.use %0\n}";
    let done = run(&["--allow-unregistered-dialect", "--print-op-stats", "--view-op-graph"], text);
    for name in ["demo.make", "demo.scope", "demo.use"] {
        assert_eq!(done.err.matches(name).count(), 2, "{}", done.err);
    }
}

#[test]
fn errors_in_known_syntax_mention_carrying_once() {
    let text = "%0 = memref.alloc() newer : memref<f32>\n%1 = memref.newer\n%2 = arith.newer\n";
    let done = run(&["--allow-unregistered-dialect", "--diagnostic-format=short"], text);
    assert_eq!(
        (done.err.matches("error:").count(), done.err.matches("--carry-dialect").count()),
        (3, 1),
        "{}",
        done.err
    );
    assert_eq!(run(&["--allow-unregistered-dialect", "--carry-dialect=memref,arith"], text).status, Some(0));
    for name in ["builtin", "nothing"] {
        assert_eq!(run(&["--carry-dialect", name], "").status, Some(2));
    }
}

#[test]
fn nesting_up_to_the_limit_is_read_in_one_go() {
    // A reader that tried each brace both ways would never end.
    for (open, close) in [("demo.a {\n", "}\n"), ("demo.a { ", "} "), ("demo.a(%x: i1) ({ word %x {k = [1]} ", "}) ")] {
        let nest = |depth: usize| format!("{}demo.b %y\n{}%y = demo.c", open.repeat(depth), close.repeat(depth));
        let ir = parse(&nest(MAX_NESTING));
        assert!(carried_ops(&ir).len() > MAX_NESTING);
        assert!(ir_opt::print(&ir).contains("demo.b %0"));
        let error = parse_in(&lenient(), &nest(MAX_NESTING + 1)).unwrap_err();
        assert!(error.to_string().contains("levels deep"), "{error}");
    }
}

#[test]
fn threads_change_nothing() {
    let function = |number: usize| {
        // A second spelling of the type, and a name that the end of the file defines, fall in later pieces.
        let spelling = if number < 2500 { "!demo.t<1, 2>" } else { "!demo.t<1,2>" };
        format!(
            "  demo.func @f{number}(%a: i32, %t: {spelling}) {{\n    %0 = arith.addi %a, %a : i32\n    \
             \"demo.use\"(%t) : ({spelling}) -> ()\n    demo.when %late {{\n      demo.use %0\n    }}\n  }}\n"
        )
    };
    let text = format!("demo.top {{\n{}  %late = demo.make\n}}\n", (0..3000).map(function).collect::<String>());
    let [one, many] = [1, 4].map(|threads| ir_opt::print(&parse_in(&lenient().with_threads(threads), &text).unwrap()));
    assert!(one == many);
    assert_eq!(one.matches("demo.when %0 {").count(), 3000);
    assert_eq!(one.matches("(!demo.t<1, 2>)").count(), 3000);
}
