//! Large data goes with the last program that holds it. This has a process of its own, as it measures that.

use std::panic::{AssertUnwindSafe, catch_unwind};

use ir_opt::ir::{Attr, InsertPoint, Mapping, permanent};
use ir_opt::parser::{ParseOptions, Source};
use ir_opt::{Error, Ir};

fn parse(text: &str) -> Result<Ir, Error> {
    let context = ir_opt::context().with_unregistered_dialects(true);
    ir_opt::parser::parse(&context, &Source::new("test.mlir", text), &ParseOptions::default())
}

fn with_note(note: &str) -> Ir {
    parse(&format!("module attributes {{demo.note = \"{}\"}} {{}}", note.repeat(1000))).unwrap()
}

fn note(ir: &Ir) -> Attr {
    ir.root().attribute(ir, "demo.note").unwrap()
}

/// It has a constant that folds, a long string and a long carried op, all unlike those of other numbers.
#[cfg(target_os = "linux")]
fn program(number: usize) -> String {
    let hex = format!("{number:08X}{}", "01000000".repeat(1023));
    let long = format!("{number} {}", "text ".repeat(1000));
    format!(
        r#"func.func @f() -> tensor<1024xi32> attributes {{demo.note = "{long}"}} {{
          %0 = arith.constant dense<"0x{hex}"> : tensor<1024xi32>
          %1 = arith.addi %0, %0 : tensor<1024xi32>
          demo.carried "other {long}"
          return %1 : tensor<1024xi32>
        }}"#
    )
}

#[cfg(target_os = "linux")]
#[test]
fn a_process_does_not_grow_with_the_programs_that_it_has_dropped() {
    let resident_kilobytes = || -> usize {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let line = status.lines().find(|line| line.starts_with("RssAnon:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    };
    let work = |number| {
        let text = program(number);
        let mut ir = parse(&text).unwrap();
        ir_opt::run_passes(&mut ir, "canonicalize").unwrap();
        assert!(!ir_opt::print(&ir).contains("arith.addi"));
        assert!(parse(&(program(number + 1_000_000) + "}")).is_err());
    };
    for number in 0..50 {
        work(number);
    }
    let before = resident_kilobytes();
    for number in 50..550 {
        work(number);
    }
    // Kept for ever, their data would take 16 MB.
    let growth = resident_kilobytes().saturating_sub(before);
    assert!(growth < 2500, "grew by {growth} KB");
}

#[test]
fn reading_what_no_program_holds_panics() {
    let attr = note(&with_note("dropped"));
    let message = *catch_unwind(AssertUnwindSafe(|| attr.as_str())).unwrap_err().downcast::<String>().unwrap();
    assert!(message.contains("after the last `Ir` that held it was dropped"), "{message}");
}

#[test]
fn whatever_takes_an_attribute_holds_it() {
    let clone = with_note("c").clone();
    assert_eq!(note(&clone).as_str().unwrap().len(), 1000);

    let mut target = parse("").unwrap();
    let source = with_note("i");
    let end = InsertPoint::End(target.body());
    let copy = target.import_op(&source, source.root(), end, &mut Mapping::default()).unwrap();
    drop(source);
    assert_eq!(copy.attribute(&target, "demo.note").unwrap().as_str().unwrap().len(), 1000);

    let source = with_note("s");
    target.set_attribute(target.root(), "demo.note", note(&source));
    drop(source);
    assert_eq!(note(&target).as_str().unwrap().len(), 1000);

    let kept = permanent(|| Attr::string("p".repeat(1000)));
    drop(with_note("p"));
    assert_eq!(kept.as_str().unwrap().len(), 1000);
}
