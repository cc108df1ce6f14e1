//! Reading old text: the hint, threads, and inputs with slips in them. `fixtures/upgrade` has the translations.

mod support;

use ir_opt::parser::{ParseOptions, Source, parse, tokenize};
use ir_opt::{Context, Error, Ir};
use support::{Random, lenient, mutate, parse_in};

fn upgrade(context: &Context, text: &str) -> Result<Ir, Error> {
    parse(context, &Source::new("old.mlir", text), &ParseOptions::default().with_upgrade(true))
}

fn suggests_upgrade(text: &str) -> bool {
    let error = parse_in(&lenient(), text).expect_err("today's grammar refuses it");
    error.diagnostics()[0].help().is_some_and(|help| help.contains("`--upgrade`"))
}

#[test]
fn only_old_spellings_suggest_the_flag() {
    for old in [
        "func @f()",
        "#map = (i) -> (i)",
        "!word = type i32",
        r#""a.b"() {size: 1} : () -> ()"#,
        "func.func private @f(memref<4xf32, offset: ?, strides: [2]>)",
        "func.func @f(%x: f32) { %0 = arith.maxf %x, %x : f32  return }",
        "func.func @f(%v: vector<2xf32>) { %0 = vector.extract %v[0] : vector<2xf32>  return }",
        r#"%0 = "memref.alloc"() {operand_segment_sizes = dense<0> : vector<2xi32>} : () -> memref<f32>
           "affine.for"() ({ ^bb0(%i: index): "affine.yield"() : () -> () })
           {lower_bound = affine_map<() -> (0)>, upper_bound = affine_map<() -> (1)>, step = 1 : index} : () -> ()"#,
    ] {
        assert!(suggests_upgrade(old), "{old}");
        upgrade(&lenient(), old).unwrap();
    }
    for slip in ["funk @f()", "#map = affine_map<(i) -> (j)>", "func.func @f() { return %x : i32 }", "func.func @f()"] {
        assert!(!suggests_upgrade(slip), "{slip}");
    }
}

#[test]
fn a_long_chain_of_else_if_is_too_deep() {
    let text = format!("func @f() {{ {} {{}} return }}", "if () : (0 == 0)() {} else ".repeat(100_000));
    assert!(upgrade(&lenient(), &text).unwrap_err().to_string().contains("levels deep"));
}

#[test]
fn threads_change_nothing() {
    let function = |number: usize| {
        let data = if number % 700 == 699 { r#"opaque<tensor<1xi8>, "0x07">"# } else { "splat<tensor<1xi8>, 7>" };
        format!(
            "func @f{number}(%c: vector<2xi1>, %v: vector<2xi8>) {{\n  %0 = select %c, %v, %v : vector<2xi8>\n  \
             for %i = 0 to 4 {{\n    %1 = constant {data} : tensor<1xi8>\n  }}\n  return\n}}\n"
        )
    };
    let text: String = (0..1500).map(function).collect();
    let [serial, parallel] = [1, 4].map(|threads| {
        let mut ir = upgrade(&lenient().with_threads(threads), &text).unwrap();
        let before = ir_opt::print(&ir);
        ir_opt::run_passes(&mut ir, "canonicalize").unwrap();
        before + &ir_opt::print(&ir)
    });
    assert!(serial == parallel && serial.contains("opaque_1"));
}

#[test]
fn an_op_with_two_meanings_needs_the_version() {
    let convolution = "func.func @f(%a: memref<?x?x?x?x?xf32>) {
        linalg.conv_2d_ngchw_fgchw ins(%a, %a : memref<?x?x?x?x?xf32>, memref<?x?x?x?x?xf32>)
          outs(%a : memref<?x?x?x?x?xf32>)  return }";
    let transfer = "func.func @f(%m: memref<?x?xf32>, %i: index, %v: vector<2x2xf32>, %k: vector<2x2xi1>) {
        vector.transfer_write %v, %m[%i, %i], %k {permutation_map = affine_map<(i, j) -> (j, i)>}
          : vector<2x2xf32>, memref<?x?xf32>  return }";
    let pooling = "func @f(%a: memref<?x?x?x?xf32>, %w: memref<?x?xf32>) {
        linalg.pooling_nhwc_max ins(%a, %w : memref<?x?x?x?xf32>, memref<?x?xf32>)
          outs(%a : memref<?x?x?x?xf32>)  return }";
    for (text, name, last, old_meaning) in [
        (convolution, "linalg.conv_2d_ngchw_fgchw", 17, "ngchw_gfchw"),
        (transfer, "vector.transfer_write", 15, "vector.transpose"),
        (pooling, "linalg.pooling_nhwc_max", 13, "arith.cmpf ogt"),
    ] {
        let refusal = upgrade(&lenient(), text).unwrap_err().to_string();
        assert!(refusal.contains(name) && refusal.contains("`--upgrade-from`"), "{refusal}");
        for (version, is_old) in [(last, true), (last + 1, false)] {
            let options = ParseOptions::default().with_upgrade_from(version);
            let printed = ir_opt::print(&parse(&lenient(), &Source::new("old.mlir", text), &options).unwrap());
            assert_eq!(printed.contains(old_meaning), is_old, "{version}: {printed}");
        }
    }
}

/// Each function of each fixture, after the aliases of its file.
fn seeds() -> Vec<String> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/upgrade")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "mlir"));
    paths.sort();
    let pieces = |text: String| -> Vec<String> {
        let is_shared =
            |line: &&str| line.starts_with(['#', '!']) || line.starts_with("func") && !line.ends_with(['{', ',']);
        let (shared, rest): (Vec<&str>, Vec<&str>) = text.lines().partition(is_shared);
        let rest = rest.join("\n") + "\n";
        let pieces = rest.split("// -----").flat_map(|part| part.split_inclusive("\n}\n"));
        pieces.map(|piece| format!("{}\n{piece}", shared.join("\n"))).collect()
    };
    let all = paths.iter().flat_map(|path| pieces(std::fs::read_to_string(path).unwrap()));
    all.filter(|seed| tokenize(seed).count() > 30 && upgrade(&lenient(), seed).is_ok()).collect()
}

/// `MUTATIONS=100000` runs it for longer.
#[test]
fn slips_are_refused_or_become_todays_text() {
    let seeds = seeds();
    let mut random = Random(11);
    let mut accepted = 0;
    let rounds = support::rounds(600);
    for _ in 0..rounds {
        let text = mutate(random.pick::<String>(&seeds), &mut random);
        let outcome = std::panic::catch_unwind(|| upgrade(&lenient(), &text).map(|ir| ir_opt::print(&ir)));
        match outcome.unwrap_or_else(|_| panic!("this input caused a panic:\n{text}")) {
            Ok(today) => accepted += parse_in(&lenient(), &today).map_or_else(|error| panic!("{error}\n{text}"), |_| 1),
            Err(error) => assert!(error.diagnostics().iter().all(|error| error.location().is_some()), "{text}"),
        }
    }
    assert!(accepted > rounds / 10 && accepted < rounds * 9 / 10, "{accepted} of {rounds} were accepted");
}
