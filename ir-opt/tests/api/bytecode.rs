//! Bytecode: stored files, round trips, and damage.

use std::fs;
use std::path::Path;

use ir_opt::ir::{InsertPoint, Location, MAX_NESTING, OpState};
use ir_opt::printer::{PrintOptions, print};
use ir_opt::{Error, Input, Ir, bytecode, bytecode_options};

use crate::support::{Random, lenient, parse_in, rounds, run};

fn fixture(name: &str) -> Vec<u8> {
    fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/bytecode").join(name)).unwrap()
}

fn read(bytes: Vec<u8>) -> Result<Ir, Error> {
    Input::new("test.mlirbc", bytes)?.read(&lenient())
}

fn write(ir: &Ir, version: u64) -> Vec<u8> {
    bytecode::write(ir, &bytecode_options().with_version(version)).unwrap()
}

fn with_locations(ir: &Ir) -> String {
    print(ir, &PrintOptions::default().with_locations(true))
}

#[track_caller]
fn assert_refused(bytes: Vec<u8>, parts: &[&str]) {
    let message = read(bytes).unwrap_err().to_string();
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in: {message}");
    }
}

#[test]
fn stored_files_of_every_version_open() {
    let ir = read(fixture("all.mlir")).unwrap();
    for version in 0..=bytecode::VERSION {
        let ours = fixture(&format!("version-{version}.mlirbc"));
        let theirs = fixture(&format!("mlir-opt-22-version-{version}.mlirbc"));
        for bytes in [ours, theirs, write(&ir, version)] {
            assert_eq!(with_locations(&read(bytes).unwrap()), with_locations(&ir), "version {version}");
        }
    }
}

#[test]
fn dialects_have_their_own_encodings() {
    for name in ["llvm", "jax"] {
        let ir = read(fixture(&format!("{name}.mlir"))).unwrap();
        assert_eq!(ir_opt::print(&read(fixture(&format!("{name}.mlirbc"))).unwrap()), ir_opt::print(&ir));
        assert_eq!(with_locations(&read(write(&ir, 6)).unwrap()), with_locations(&ir));
    }
}

#[test]
fn portable_artifacts_give_the_stablehlo_of_today() {
    let expected = ir_opt::print(&read(fixture("portable.mlir")).unwrap());
    for name in ["portable-0.9.0.mlirbc", "portable-1.17.0.mlirbc"] {
        assert_eq!(ir_opt::print(&read(fixture(name)).unwrap()), expected, "{name}");
    }
}

#[test]
fn the_defaults_of_an_artifact_are_left_out() {
    let text = ir_opt::print(&read(fixture("portable-composite.mlirbc")).unwrap());
    assert!(text.contains(r#"stablehlo.composite "demo.same" %arg0 {decomposition = @f} :"#), "{text}");
}

#[test]
fn a_newer_artifact_is_refused_with_both_versions() {
    let mut bytes = fixture("portable-1.17.0.mlirbc");
    let minor = bytes.windows(2).position(|digits| digits == b"17").unwrap();
    bytes[minor] = b'9';
    assert_refused(bytes, &["StableHLO 1.97.0", "is 1.17.0"]);
}

#[test]
fn equal_programs_give_equal_bytes() {
    let first = write(&read(fixture("all.mlir")).unwrap(), 6);
    assert_eq!(write(&read(first.clone()).unwrap(), 6), first);
}

#[test]
fn what_is_stored_as_text_keeps_its_identity_and_its_aliases() {
    let text = r#"
        #domain = #llvm.alias_scope_domain<id = distinct[0]<>>
        "demo.a"() <{p = 1}> {s = #llvm.alias_scope<id = distinct[1]<>, domain = #domain>} : () -> ()
        "demo.b"() {s = #llvm.alias_scope<id = distinct[2]<>, domain = #domain>} : () -> ()"#;
    let ir = parse_in(&lenient(), text).unwrap();
    assert_eq!(with_locations(&read(write(&ir, 6)).unwrap()), with_locations(&ir));

    let ir = parse_in(&lenient(), "#four = 4 : i8\n\"demo.a\"() {s = #demo.s<#four>} : () -> ()").unwrap();
    assert!(ir_opt::print(&read(write(&ir, 6)).unwrap()).contains("#demo.s<4 : i8>"));
}

#[test]
fn weights_are_whole_when_they_are_moved_out_of_the_file() {
    let mut random = Random(1);
    let mut hex = |bytes: usize| (0..bytes).map(|_| format!("{:02X}", random.below(256))).collect::<String>();
    let text = format!(
        r#""demo.a"() {{a = dense<"0x{}"> : tensor<10000xi32>, b = dense<"0x{}"> : tensor<320000xi1>,
            c = dense<"0x{}"> : tensor<40000xi5>, d = dense_resource<blob> : tensor<40000xi8>}} : () -> ()
        {{-# dialect_resources: {{ builtin: {{ blob: "0x40000000{}" }} }} #-}}"#,
        hex(40_000),
        hex(40_000),
        hex(40_000),
        hex(40_000)
    );
    let ir = parse_in(&lenient(), &text).unwrap();
    let bytes = write(&ir, 6);
    let borrowed = bytecode::read(&lenient(), "borrowed", &bytes, &bytecode_options()).unwrap();
    for again in [borrowed, read(bytes).unwrap()] {
        assert!(ir_opt::print(&again) == ir_opt::print(&ir));
    }
}

#[test]
fn the_order_of_uses_is_read() {
    // mlir-opt 22 wrote it after `cse`, which gave the first constant the uses of the second.
    let ir = read(fixture("use-order.mlirbc")).unwrap();
    let function = ir.body().first_op(&ir).unwrap();
    let constant = function.children(&ir).next().unwrap().result(&ir, 0);
    let users: Vec<&str> = constant.users(&ir).map(|user| user.name(&ir).as_str()).collect();
    assert_eq!(users, ["demo.a", "demo.c", "demo.d", "demo.b"]);
}

#[test]
fn what_cannot_be_held_is_named() {
    let add = "llvm.func @f(%x: i32) { %y = llvm.add %x, %x overflow<nsw> : i32\n llvm.return }";
    for (flag, text, message) in [
        ("--emit-bytecode-version=4", add, "`overflowFlags`, which version 4 of bytecode cannot hold"),
        ("--emit-bytecode-version=4", r#""demo.a"() <{p}> : () -> ()"#, "properties but no definition"),
        ("--emit-bytecode-version=6", "demo.custom syntax", "has no generic form"),
    ] {
        let done = run(&["--allow-unregistered-dialect", "--emit-bytecode", flag], text);
        assert_eq!((done.status, done.out.as_str()), (Some(1), ""));
        assert!(done.err.contains(message), "{}", done.err);
    }
    assert_eq!(run(&["--emit-bytecode", "--emit-bytecode-version=7"], "").status, Some(2));
}

#[test]
fn a_private_encoding_is_refused_by_name() {
    let done = run(&["--allow-unregistered-dialect", "--carry-dialect=llvm"], fixture("llvm.mlirbc"));
    assert_eq!(done.status, Some(1));
    assert!(done.err.contains("cannot read a `llvm.func`"), "{}", done.err);
    assert!(done.err.contains("private encoding of the dialect `llvm`"), "{}", done.err);
}

#[test]
fn lengths_and_versions_are_not_trusted() {
    assert_refused(b"ML\xEFR\x0F".to_vec(), &["version 7", "0 to 6"]);
    let huge_section = b"ML\xEFR\x0D\0\x00\0\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    assert_refused(huge_section.to_vec(), &["string section, at byte 16", "ends too early"]);
    let huge_count = b"ML\xEFR\x0D\0\x00\x13\0\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF";
    assert_refused(huge_count.to_vec(), &["string section, at byte 17", "ends too early"]);
}

#[test]
fn nesting_has_the_limit_of_text() {
    let nested = |levels: usize| {
        let mut ir = Ir::new(&lenient());
        let mut block = ir.body();
        for _ in 0..levels {
            let region = ir.create_region();
            let state = OpState::new(ir.context().op_name("demo.nest"), Location::UNKNOWN).region(region);
            ir.insert(InsertPoint::End(block), state);
            block = ir.append_block(region);
        }
        write(&ir, 6)
    };
    read(nested(MAX_NESTING)).unwrap();
    assert_refused(nested(MAX_NESTING + 1), &["nested more than"]);
}

#[test]
fn every_cut_is_refused_with_its_place() {
    for name in ["version-0.mlirbc", "version-6.mlirbc", "mlir-opt-22-version-6.mlirbc"] {
        let whole = fixture(name);
        for length in 4..whole.len() {
            assert_refused(whole[..length].to_vec(), &["at byte"]);
        }
    }
}

#[test]
fn damaged_files_are_refused_or_read_back() {
    let mut random = Random(24);
    for name in [
        "mlir-opt-22-version-1.mlirbc",
        "version-6.mlirbc",
        "llvm.mlirbc",
        "jax.mlirbc",
        "portable-0.9.0.mlirbc",
        "portable-1.17.0.mlirbc",
    ] {
        let whole = fixture(name);
        for _ in 0..rounds(100) {
            let mut bytes = whole.clone();
            let position = 4 + random.below(bytes.len() - 4);
            // Small odd bytes are small numbers, which get furthest.
            bytes[position] = if random.below(2) == 0 { random.below(256) } else { random.below(24) * 2 + 1 } as u8;
            let Ok(ir) = read(bytes) else { continue };
            let text = with_locations(&ir);
            if let Ok(again) = bytecode::write(&ir, &bytecode_options()) {
                assert_eq!(with_locations(&read(again).unwrap()), text, "byte {position} of {name}");
            }
        }
    }
}
