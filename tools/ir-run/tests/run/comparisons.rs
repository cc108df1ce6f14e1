//! `--compare`, and what it says of our own passes.

#[path = "../../../../ir-opt/tests/support/programs.rs"]
#[allow(dead_code, reason = "these tests use a part")]
mod programs;

use std::path::Path;

use ir_run::{Comparison, Options, compare};

use super::run;

fn function(body: &str) -> String {
    format!(
        "func.func @f(%x: i32, %m: memref<?xf32>) -> i32 {{\n%c0 = arith.constant 0 : index\n%two = arith.constant 2 : i32\n{body}\nreturn %r : i32\n}}"
    )
}

fn compared(first: &str, second: &str, tolerance: f64) -> Comparison {
    let [first, second] = [first, second].map(|body| ir_opt::parse(&function(body)).unwrap());
    compare(&first, &second, None, tolerance, &Options::default())
}

#[test]
fn a_difference_gives_status_1_and_the_simplest_arguments() {
    let other = tempfile::NamedTempFile::new().unwrap();
    let halving = function("%r = arith.divsi %x, %two : i32");
    let arguments = ["--compare", other.path().to_str().unwrap()];
    std::fs::write(&other, function("%one = arith.constant 1 : i32\n%r = arith.shrsi %x, %one : i32")).unwrap();
    let (status, out, _) = run(&arguments, &halving);
    assert_eq!(status, Some(1));
    assert!(out.contains("is 0 : i32 in the first program, and -1 : i32 in the second\n  argument #0: -1 : i32\n  argument #1: dense<> : tensor<0xf32>"), "{out}");

    std::fs::write(&other, &halving).unwrap();
    let (status, out, _) = run(&arguments, &(halving + "\nfunc.func @more() { return }"));
    assert_eq!(status, Some(0));
    assert!(
        out.contains("compared 1 function in 200 runs: 0 differences; 0 runs left out, 1 function not compared"),
        "{out}"
    );
}

#[test]
fn buffers_output_and_stops_are_compared() {
    let same = "%r = arith.addi %x, %x : i32";
    let store =
        |number: &str| format!("{same}\n%n = arith.constant {number} : f32\nmemref.store %n, %m[%c0] : memref<?xf32>");
    for (first, second, wanted) in [
        (store("1.0"), store("1.0001"), "afterwards, argument #1 at [0]"),
        (store("0.0"), store("-0.0"), "afterwards"),
        (same.into(), format!("{same}\nvector.print %x : i32"), "printed line 1"),
        (
            same.into(),
            format!("{same}\n%q = arith.divui %two, %x : i32\nvector.print str \"\""),
            "only the second program stops",
        ),
    ] {
        let found = compared(&first, &second, 0.);
        assert!(found.differences[0].description.contains(wanted), "{}", found.differences[0]);
    }
    assert!(compared(&store("1.0"), &store("1.0001"), 1e-3).differences.is_empty());
    assert!(compared(&store("0x7FC00000"), &store("0xFFC00001"), 0.).differences.is_empty());
}

#[test]
fn what_is_undefined_in_the_first_program_proves_nothing() {
    let guarded = |op: &str, test: &str, bound: i32| {
        format!(
            "%bound = arith.constant {bound} : i32\n%ok = arith.cmpi {test}, %x, %bound : i32\n%y = {op}\n%r = arith.select %ok, %y, %two : i32"
        )
    };
    for (first, second) in [
        ("%r = arith.shli %two, %x : i32", guarded("arith.shli %two, %x : i32", "ult", 32)),
        ("%r = arith.addi %x, %two overflow<nsw> : i32", guarded("arith.addi %x, %two : i32", "slt", i32::MAX - 1)),
        (
            "%cell = memref.alloc() : memref<i32>\n%r = memref.load %cell[] : memref<i32>",
            "%r = arith.addi %x, %x : i32".into(),
        ),
        (
            "%i = arith.index_cast %x : i32 to index\n%j = affine.linearize_index disjoint [%c0, %i] by (1, 2) : index\n%r = arith.index_cast %j : index to i32",
            "%r = arith.remui %x, %two : i32".into(),
        ),
        (
            "%i = arith.index_cast %x : i32 to index\n%v = vector.broadcast %x : i32 to vector<2xi32>\n%r = vector.extract %v[%i] : i32 from vector<2xi32>",
            "%r = arith.ori %x, %x : i32".into(),
        ),
        (
            "%i = arith.index_cast %x : i32 to index\n%v = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [%i] : memref<?xf32> to memref<2xf32, strided<[?]>>\n%c1 = arith.constant 1 : index\n%e = memref.load %v[%c1] : memref<2xf32, strided<[?]>>\n%r = arith.ori %x, %x : i32",
            "%r = arith.ori %x, %x : i32".into(),
        ),
        ("%r = ub.poison : i32", "%r = arith.addi %x, %x : i32".into()),
        (
            "%e = memref.load %m[%c0] : memref<?xf32>\n%r = arith.addi %x, %x : i32",
            "%r = arith.addi %x, %x : i32".into(),
        ),
        ("cf.br ^spin\n^spin:\ncf.br ^spin\n^never(%r: i32):", "%r = arith.addi %x, %x : i32".into()),
    ] {
        let found = compared(first, &second, 0.);
        assert!(found.differences.is_empty() && found.left_out > 0, "{first}: {found:?}");
    }
}

#[test]
fn our_passes_keep_the_meaning_of_generated_programs_and_fixtures() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures");
    let mut cases = vec![(programs::program(4, 12), "inline,sccp,mem2reg,loop-invariant-code-motion,canonicalize,cse")];
    for (name, passes) in [
        ("bufferize/fuse", "convert-elementwise-to-linalg,linalg-fuse-elementwise-ops"),
        ("bufferize/empty", "convert-tensor-to-linalg,eliminate-empty-tensors"),
        ("bufferize/loops", "convert-linalg-to-parallel-loops"),
    ] {
        cases.push((std::fs::read_to_string(fixtures.join(format!("{name}.mlir"))).unwrap(), passes));
    }
    for (text, passes) in cases {
        let before = ir_opt::parse(&text).unwrap();
        let mut after = before.clone();
        ir_opt::run_passes(&mut after, passes).unwrap();
        let found = compare(&before, &after, None, 0., &Options::default());
        assert!(found.differences.is_empty() && found.functions > 0, "{passes}: {found:?}");
    }
}
