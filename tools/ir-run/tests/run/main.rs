//! The program `ir-run`, and its library.

mod arithmetic;
mod comparisons;
mod jax;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use ir_opt::ir::Type;
use ir_run::{Array, Options, Program};

/// The status, and what went to standard output and to standard error.
fn run(arguments: &[&str], program: &str) -> (Option<i32>, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ir-run"));
    let mut child =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // After bad usage it ends without reading.
    _ = child.stdin.take().unwrap().write_all(program.as_bytes());
    let done = child.wait_with_output().unwrap();
    (done.status.code(), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
}

#[track_caller]
fn output(arguments: &[&str], program: &str) -> String {
    let (status, out, err) = run(arguments, program);
    assert_eq!((status, &err[..]), (Some(0), ""));
    out
}

#[track_caller]
fn error(arguments: &[&str], program: &str, wanted: &[&str]) -> String {
    let (status, out, err) = run(arguments, program);
    assert!(status == Some(1) && wanted.iter().all(|part| err.contains(part)), "{status:?}: {err}");
    out
}

/// The snapshots are what `mlir-runner` prints, apart from addresses.
#[test]
fn programs_print_their_snapshots() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/programs");
    for name in ["printers", "llvm"] {
        for level in ["-O0", "-O3"] {
            let printed = output(&[level], &std::fs::read_to_string(folder.join(format!("{name}.mlir"))).unwrap());
            let words: Vec<&str> =
                printed.split(' ').map(|word| if word.starts_with("0x") { "ADDRESS" } else { word }).collect();
            expect_test::expect_file![folder.join(format!("{name}.out"))].assert_eq(&words.join(" "));
        }
    }
}

/// A `main` of an index `%i`, with a buffer `%m` of 2 by 3 numbers. `body` stands on line 6.
fn with_buffer(body: &str) -> String {
    format!(
        "func.func @main(%i: index) {{\n%c0 = arith.constant 0 : index\n%m = memref.alloc() : memref<2x3xi32>\n\
         %yes = arith.constant true\nvector.print %i : index\n{body}\nreturn\n}}"
    )
}

#[test]
fn a_fault_stops_the_run_at_its_op_after_the_output_so_far() {
    let row = "memref<2x3xi32> to memref<3xi32, strided<[1], offset: ?>>";
    for (body, good, bad, message) in [
        ("%x = memref.load %m[%c0, %i] : memref<2x3xi32>", "2", "3", "the index 3 is out of bounds for the extent 3"),
        (
            "%x = affine.load %m[%i - 1, 0] : memref<2x3xi32>",
            "1",
            "0",
            "the index -1 is out of bounds for the extent 2",
        ),
        (&format!("%x = memref.subview %m[%i, 0] [1, 3] [1, 1] : {row}"), "1", "2", "the slice reaches the index 2"),
        (
            "%x = vector.load %m[%c0, %i] : memref<2x3xi32>, vector<4xi32> vector.print %x : vector<4xi32>",
            "2",
            "3",
            "element 6, which is out",
        ),
        ("%x = arith.divui %i, %i : index vector.print %x : index", "1", "0", "division by zero"),
        ("%x = arith.cmpi ne, %i, %c0 : index cf.assert %x, \"{} is 0\"", "1", "0", "an assertion failed: {} is 0"),
        ("%x = memref.alloc(%i) : memref<?xi8>", "0", "-1", "a size is -1"),
        ("%x = memref.alloc(%i, %i) : memref<?x?xi8>", "3", "4294967296", "an address can reach only"),
        (
            "%s = memref.alloca() : memref<1xindex> memref.store %i, %s[%c0] : memref<1xindex> \
             %x = memref.reshape %m(%s) : (memref<2x3xi32>, memref<1xindex>) -> memref<?xi32>",
            "6",
            "7",
            "the new shape has 7 elements, but the buffer has 6",
        ),
        (
            "%x = memref.alloca(%i) : memref<?xi8> memref.store %b, %x[%c0] : memref<?xi8>"
                .replace("%x =", "%b = arith.constant 1 : i8 %x =")
                .as_str(),
            "9",
            "999999999999",
            "the stack overflows",
        ),
        (
            "%x = arith.cmpi eq, %i, %c0 : index scf.if %x { func.call @main(%i) : (index) -> () }",
            "1",
            "",
            "the stack overflows",
        ),
        (
            "%x = arith.cmpi eq, %i, %c0 : index scf.if %x { memref.dealloc %m : memref<2x3xi32> } memref.dealloc %m : memref<2x3xi32>",
            "1",
            "0",
            "freed already",
        ),
    ] {
        let program = with_buffer(body);
        output(&["--input", good], &program);
        output(&["--input", good, "--unchecked"], &program);
        let (bad, place) = if bad.is_empty() { ("0", "<stdin>:1:") } else { (bad, "<stdin>:6:") };
        let printed = error(&["--input", bad], &program, &[message, place]);
        assert_eq!(printed.lines().next().unwrap().parse::<u64>().unwrap() as i64, bad.parse::<i64>().unwrap());
    }
}

#[test]
fn a_crash_is_reported_after_the_output_so_far() {
    let body = "%p = llvm.mlir.zero : !llvm.ptr\n%x = llvm.load %p : !llvm.ptr -> i64\nvector.print %x : i64";
    assert_eq!(error(&["--input", "7"], &with_buffer(body), &["crashed"]), "7\n");
}

#[test]
fn what_cannot_run_is_an_error_before_anything_starts() {
    let missing = with_buffer("func.call @nowhere() : () -> ()") + "\nfunc.func private @nowhere()";
    assert_eq!(error(&["--input", "1"], &missing, &["`nowhere` is not defined", "<stdin>:6:"]), "");
    assert_eq!(
        error(
            &["--input", "1"],
            &with_buffer("llvm.inline_asm has_side_effects \"nop\", \"\" : () -> ()"),
            &["`llvm.inline_asm` cannot be run"]
        ),
        ""
    );
    error(&["--input", "1"], &with_buffer("\"demo.op\"() : () -> ()"), &["demo.op", "<stdin>:6:"]);
    error(&[], "func.func @a() { return }\nfunc.func @b() { return }", &["no `@main`, and 2 public functions"]);
    error(&["-e", "mian"], &with_buffer(""), &["no function `@mian`", "main"]);
    error(&[], &with_buffer(""), &["takes 1 argument, but got 0"]);
    error(&["--input", "0.5"], &with_buffer(""), &["`0.5` is no value of type `index`"]);
    error(&["--input", "1", "--shared-libs=/nowhere/libown.so"], &with_buffer(""), &["cannot load the library"]);
}

#[test]
fn the_flags_of_mlir_runner_work() {
    let program = "func.func @entry() -> f32 {\n%x = arith.constant 42.0 : f32\nreturn %x : f32\n}";
    let libraries = "-shared-libs=/nowhere/libmlir_c_runner_utils.so,/nowhere/libmlir_runner_utils.so";
    assert_eq!(output(&["-e", "entry", "-entry-point-result=f32", "-O2", libraries], program), "4.200000e+01\n");
    assert_eq!(output(&["--entry-point-result=void"], program), "");
    assert_eq!(output(&[], program), "4.200000e+01 : f32\n");
    error(&["--entry-point-result=i32"], program, &["must give one `i32`"]);
}

const SCALE: &str = "func.func @scale(%t: tensor<?x3xi16>, %by: i16) -> (tensor<?x3xi16>, i1) {
  %r = linalg.map ins(%t : tensor<?x3xi16>) outs(%t : tensor<?x3xi16>) (%x: i16, %y: i16) {
    %product = arith.muli %x, %by : i16
    linalg.yield %product : i16
  }
  %yes = arith.constant true
  return %r, %yes : tensor<?x3xi16>, i1
}";

fn npy(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn npy_files_go_in_and_come_out() {
    let folder = tempfile::tempdir().unwrap();
    let [input, result] = ["x.npy", "y.npy"].map(|name| folder.path().join(name).display().to_string());
    let by_columns =
        npy("{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3)}\n", &[0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 1, 0]);
    std::fs::write(&input, &by_columns).unwrap();
    let scaled = "dense<[[-1, -2, -3], [-4, -5, -256]]> : tensor<2x3xi16>";
    assert_eq!(output(&["--input", &input, "--input", "-1"], SCALE), format!("{scaled}\ntrue\n"));
    assert_eq!(output(&["--input", &input, "--input", "-1", "--output", &result], SCALE), "true\n");
    assert_eq!(Array::from_npy(&std::fs::read(&result).unwrap(), Type::I8).unwrap().to_string(), scaled);

    std::fs::write(&input, Array::new(&[3], &[1f32, 2., 3.]).to_npy()).unwrap();
    error(&["--input", &input, "--input", "1"], SCALE, &["`tensor<?x3xi16>`", "`tensor<3xf32>`"]);
    for length in 0..by_columns.len() {
        assert!(Array::from_npy(&by_columns[..length], Type::I8).is_err());
    }
    let huge = npy("{'descr': '<f8', 'fortran_order': False, 'shape': (4000000000, 4000000000, 4000000000)}\n", &[]);
    assert!(Array::from_npy(&huge, Type::I8).is_err());
}

#[test]
fn a_tensor_argument_stays_and_a_buffer_is_updated() {
    let text = format!(
        "{SCALE}
        func.func @fill(%m: memref<2xf64, strided<[3], offset: 1>>, %x: f64) {{
          linalg.fill ins(%x : f64) outs(%m : memref<2xf64, strided<[3], offset: 1>>)
          vector.print %x : f64
          return
        }}"
    );
    let options = Options::default().with_output_captured(true);
    let mut program = Program::compile(ir_opt::parse(&text).unwrap(), &["scale", "fill"], &options).unwrap();
    let mut arguments = [Array::new(&[1, 3], &[1i16, 2, 3]), Array::scalar(2i16)];
    for _ in 0..2 {
        assert_eq!(program.call("scale", &mut arguments).unwrap()[0].to_vec::<i16>().unwrap(), [2, 4, 6]);
    }
    let mut arguments = [Array::new(&[2], &[0f64; 2]), Array::scalar(1.5f64)];
    program.call("fill", &mut arguments).unwrap();
    assert_eq!((arguments[0].to_vec::<f64>().unwrap(), program.take_output()), (vec![1.5; 2], b"1.5\n".into()));
}

#[test]
fn a_long_result_is_a_literal_in_decimal() {
    let array = Array::new(&[2, 3, 20], &(0..120).collect::<Vec<i32>>());
    assert!(array.to_string().starts_with("dense<[[[0, 1, 2,"));
    assert_eq!(Array::parse(&array.to_string(), Type::I32).unwrap(), array);
}

#[test]
fn a_fill_writes_its_rows_and_nothing_else() {
    let text = "func.func @clear(%m: memref<3x?xf32>, %n: index) {
      %zero = arith.constant 0.0 : f32
      %part = memref.subview %m[1, 1] [2, %n] [1, 1] : memref<3x?xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
      linalg.fill ins(%zero : f32) outs(%part : memref<2x?xf32, strided<[?, 1], offset: ?>>)
      return
    }";
    let options = Options::default().with_checks(false);
    let mut program = Program::compile(ir_opt::parse(text).unwrap(), &["clear"], &options).unwrap();
    let mut arguments = [Array::new(&[3, 4], &[1f32; 12]), Array::scalar(2i64)];
    program.call("clear", &mut arguments).unwrap();
    assert_eq!(arguments[0].to_vec::<f32>().unwrap(), [1., 1., 1., 1., 1., 0., 0., 1., 1., 0., 0., 1.]);
}
