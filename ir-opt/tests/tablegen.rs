//! Dialects from `.td` files. `fixtures/tablegen/Base.td` stands in for MLIR's headers; the ignored tests
//! use the installed ones.

mod support;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use ir_opt::Context;
use ir_opt::ir::{Arity, Directive, OpDef, Traits, ValueSpec};
use ir_opt::parser::Source;
use ir_opt::tablegen::{DialectLoader, LoadedDialects, ReadOptions, installed_headers, read};
use support::{Run, parse_in, run};

/// Makes two tests of each function. The second shows that the base agrees with what it stands in for.
macro_rules! with_each_set_of_headers {
    ($($test:ident,)*) => {
        mod base {
            $(#[test]
            fn $test() {
                super::$test(&super::BASE);
            })*
        }

        mod installed {
            $(#[test]
            #[ignore = "needs MLIR's headers"]
            fn $test() {
                super::$test(&super::INSTALLED);
            })*
        }
    };
}

with_each_set_of_headers! {
    the_walk_through_runs,
    custom_syntax_comes_back_as_it_went_in,
    constraints_and_traits_are_enforced,
    effects_and_patterns_reach_the_passes,
    what_needs_cpp_is_listed,
    rust_can_stand_in_for_cpp,
    what_cpp_decides_makes_passes_do_less,
    an_op_that_needs_its_parent_is_not_inlined,
    a_symbol_stays_if_cpp_decides,
    rules_see_what_cpp_would,
    a_format_that_would_lose_something_gives_way,
    every_reason_for_the_generic_form_is_listed,
    loading_shows_warnings_and_names_the_headers,
}

/// The headers that the fixtures include.
const INCLUDED: [&str; 10] = [
    "mlir/Dialect/Arith/IR/ArithOps.td",
    "mlir/Dialect/Func/IR/FuncOps.td",
    "mlir/IR/BuiltinTypeInterfaces.td",
    "mlir/IR/OpBase.td",
    "mlir/IR/PatternBase.td",
    "mlir/IR/RegionKindInterface.td",
    "mlir/IR/SymbolInterfaces.td",
    "mlir/Interfaces/InferTypeOpInterface.td",
    "mlir/Interfaces/SideEffectInterfaces.td",
    "mlir/Interfaces/ViewLikeInterface.td",
];

/// A folder in which each of those headers is a copy of the base.
static BASE: LazyLock<Headers> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("base-headers");
    for header in INCLUDED {
        let path = folder.join(header);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::copy(fixture("Base.td"), path).unwrap();
    }
    Headers { named: Some(folder), ..Headers::default() }
});

static INSTALLED: LazyLock<Headers> = LazyLock::new(Headers::default);

/// A set of headers, and the fixtures that have been loaded with it.
#[derive(Default)]
struct Headers {
    /// Without one, the loader looks for an installation.
    named: Option<PathBuf>,
    shop: OnceLock<LoadedDialects>,
    foggy: OnceLock<LoadedDialects>,
}

impl Headers {
    fn folder(&self) -> PathBuf {
        self.named.clone().or_else(installed_headers).expect("MLIR's headers are not installed")
    }

    fn loader(&self) -> DialectLoader {
        match &self.named {
            Some(folder) => DialectLoader::new().with_include_folder(folder),
            None => DialectLoader::new(),
        }
    }

    fn load(&self, name: &str) -> LoadedDialects {
        self.loader().load_files(&ir_opt::context(), [fixture(name)]).unwrap_or_else(|error| panic!("{error}"))
    }

    fn shop(&self) -> &Context {
        self.shop.get_or_init(|| self.load("Shop.td")).context()
    }

    fn foggy(&self) -> &Context {
        self.foggy.get_or_init(|| self.load("Foggy.td")).context()
    }

    /// Runs the program with `dialect` loaded.
    fn run(&self, dialect: &Path, flag: &str, input: impl AsRef<[u8]>) -> Run {
        let mut arguments = vec!["--load-dialect", dialect.to_str().unwrap(), flag];
        if let Some(folder) = &self.named {
            arguments.extend(["-I", folder.to_str().unwrap()]);
        }
        run(&arguments, input)
    }
}

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/tablegen").join(name)
}

/// The ops of a function, one per line, after `passes`.
fn body(context: &Context, arguments: &str, ops: &str, passes: &str) -> Result<String, String> {
    let mut ir = parse_in(context, &format!("func.func @f({arguments}) {{\n{ops}\nreturn\n}}"))
        .map_err(|error| error.to_string())?;
    if !passes.is_empty() {
        ir_opt::run_passes(&mut ir, passes).map_err(|error| error.to_string())?;
    }
    let text = ir_opt::print(&ir);
    let lines: Vec<&str> = text.lines().skip(2).map(str::trim).take_while(|line| *line != "return").collect();
    Ok(lines.join("\n"))
}

#[test]
fn a_dialect_needs_no_headers_but_the_classes() {
    let text = r#"
        class Dialect { string name; } class Pred; class CPred<code text> : Pred { code predExpr = text; }
        class TypeConstraint<Pred test> { Pred predicate = test; string summary = "narrow"; }
        class Op<Dialect owner, string word> { Dialect opDialect = owner; string opName = word; dag arguments; string assemblyFormat; }
        def ins; def Tiny : Dialect { let name = "tiny"; }
        def Show : Op<Tiny, "show"> {
          let arguments = (ins TypeConstraint<CPred<"$_self.getWidth() < 16">>:$x);
          let assemblyFormat = "$x `of` type($x) attr-dict";
        }"#;
    let records = read(&Source::new("tiny.td", text), &ReadOptions::default()).unwrap();
    let loaded = DialectLoader::new().load_records(&ir_opt::context(), &[records]).unwrap();
    assert_eq!(body(loaded.context(), "%a: i8", "tiny.show %a of i8", "").unwrap(), "tiny.show %arg0 of i8");
    let refusal = body(loaded.context(), "%a: i32", "tiny.show %a of i32", "").unwrap_err();
    assert!(refusal.contains("needs its operand `x` to be narrow"), "{refusal}");
}

fn the_walk_through_runs(headers: &Headers) {
    let input = fs::read(fixture("poly.input")).unwrap();
    let done = headers.run(&fixture("Poly.td"), "--canonicalize", input);
    assert!(
        done.out.contains("%0 = poly.sub %arg0, %arg1 : <f32, degree 3>\n    %1 = poly.eval %0 at %arg2"),
        "{}",
        done.err
    );
}

fn custom_syntax_comes_back_as_it_went_in(headers: &Headers) {
    let arguments = "%arg0: !shop.box<f32[2, 3]>, %arg1: !shop.secret<a b>, %arg2: index";
    for op in [
        "%receipt, %accepted = shop.order small  none",
        r#"%receipt, %accepted = shop.order "very big"  cool|dry times 3 rush label <text = "x", price = 5 : i8>"#,
        r#"%receipt, %accepted = shop.order small  dry {a = #shop<care dry>, b = #shop.label<text = "", copies = 2>}"#,
        "%0 = shop.weigh %arg0 by 5 exact : !shop.box<f32[2, 3]>",
        "%0 = shop.open %arg0 : <f32[2, 3]>",
        "shop.hide %arg1 [1, %arg2] : <a b>",
        r#""shop.wrap"(%arg2) <{ribbon = "red"}> : (index) -> ()"#,
    ] {
        assert_eq!(body(headers.shop(), arguments, op, "").as_deref(), Ok(op));
    }
    let aisle = ir_opt::print(&parse_in(headers.shop(), "shop.aisle @tools {}").unwrap());
    assert_eq!(aisle, "module {\n  shop.aisle @tools {\n  }\n}\n");
}

fn constraints_and_traits_are_enforced(headers: &Headers) {
    for (op, complaint) in [
        ("shop.order small none times 0", "whose value is positive"),
        ("shop.order tiny none", "expected one of `small`, `very big`"),
        ("shop.order small none label <copies = 2>", "the parameter `text` is missing"),
        (r#"shop.order small none label <text = "a", text = "b">"#, "`text` is given twice"),
        ("shop.weigh %b : tensor<2x2xi8>", "needs its operand `goods` to be tensor of 32-bit float values or"),
        ("shop.pair %a, %b : tensor<2xf32>, tensor<2x2xi8>", "have same rank"),
        ("shop.end", "must stand directly in `shop.aisle`"),
        ("shop.wrap %a", "only in generic form: nothing is bound to its `custom<Ribbon>`"),
        ("shop.pare", "the dialect `shop` has no op `shop.pare`"),
    ] {
        let refusal = body(headers.shop(), "%a: tensor<2xf32>, %b: tensor<2x2xi8>", op, "").unwrap_err();
        assert!(refusal.contains(complaint), "{op}: {refusal}");
    }
}

fn effects_and_patterns_reach_the_passes(headers: &Headers) {
    let context = headers.shop().clone().with_unregistered_dialects(true);
    for (ops, expected) in [
        ("%0 = shop.raise %x, 0", r#""t.use"(%arg0)"#),
        ("%1 = shop.raise %x, 2\n%0 = shop.raise %1, 3", "%0 = shop.raise %arg0, 5"),
        ("%1 = shop.raise %x, 2\n%0 = shop.lower %1, 2", r#""t.use"(%arg0)"#),
        ("%0 = shop.lower %x, 4", "%c4_i32 = arith.constant 4 : i32\n%0 = arith.subi %arg0, %c4_i32 : i32"),
        ("%1 = shop.open %box : <i32>\n%0 = shop.round %x, 1", "%0 = shop.round %arg0, 1\n"),
    ] {
        let result = body(
            &context,
            "%x: i32, %box: !shop.box<i32>",
            &format!("{ops}\n\"t.use\"(%0) : (i32) -> ()"),
            "canonicalize",
        )
        .unwrap();
        assert!(result.starts_with(expected), "{ops}:\n{result}");
    }
}

fn what_needs_cpp_is_listed(headers: &Headers) {
    let listing = headers.run(&fixture("Shop.td"), "--show-dialects", "").out;
    let expected = "
shop: 11 ops, 3 types, 2 attributes
  generic form only: nothing is bound to its `custom<Ribbon>`
    shop.wrap
  its C++ interface `MemRefElementTypeInterface` is ignored
    !shop.token
  its C++ interface `ViewLikeOpInterface` is ignored
    shop.wrap
  its C++ trait `GiftWrapped` is ignored
    shop.wrap
  kept as text: its syntax is written in C++
    !shop.secret
  not fully checked: fragile
    shop.wrap
  pattern skipped: it needs the C++ of `::demo::roundPrice($_builder, $0)`
    RoundByMagic
";
    assert!(listing.ends_with(expected), "{listing}");
}

fn rust_can_stand_in_for_cpp(headers: &Headers) {
    let ribbon = Directive::new(
        "Ribbon",
        &|parser, slots| parser.keyword().map(|word| slots[0].attr = Some(ir_opt::ir::Attr::string(&*word))),
        &|printer, _, slots| _ = printer.text(&slots[0].attr.and_then(|attr| attr.as_str()).unwrap_or_default()),
    );
    let loaded = headers
        .loader()
        .with_directive(ribbon)
        .with_predicate("isFragile", |_, arguments| arguments[0].as_type().is_some_and(|ty| ty.is_integer()))
        .with_native_call("roundPrice", |_, _, arguments| arguments.first().cloned())
        .load_files(&ir_opt::context(), [fixture("Shop.td")])
        .unwrap();
    let rounded = body(loaded.context(), "%x: i32", "%0 = shop.round %x, 1\nshop.wrap %0 red : i32", "canonicalize");
    assert_eq!(rounded.as_deref(), Ok("shop.wrap %arg0 red : i32"));
    assert!(body(loaded.context(), "%x: f32", "shop.wrap %x red : f32", "").unwrap_err().contains("to be fragile"));
    assert_eq!(loaded.unsupported().len(), 4);
}

fn what_cpp_decides_makes_passes_do_less(headers: &Headers) {
    let context = headers.foggy().clone().with_unregistered_dialects(true);
    let used = |op: &str| format!("%0 = {op}\n%1 = arith.addi %0, %0 : i32\n\"t.use\"(%1) : (i32) -> ()");
    let shifted = |amount: &str| used(&format!(r#""fog.shift"(%x) {amount} : (i32) -> i32"#));
    for (ops, expected) in [
        (r#""fog.fill"() ({ "fog.end"() : () -> () }) : () -> ()"#.into(), "fog.fill"),
        (r#""fog.ring"() : () -> ()"#.into(), "fog.ring"),
        (r#""fog.hum"() : () -> ()"#.into(), "fog.hum"),
        (used(r#""fog.power"() <{value = 3 : i32}> : () -> i32"#), "arith.addi"),
        (used(r#""fog.number"() <{value = 3 : i32}> : () -> i32"#), "arith.constant 6"),
        (shifted("<{amount = 3}>"), "fog.nudge"),
        (shifted("<{amount = -1}>"), "fog.shift"),
        (shifted(""), "fog.shift"),
    ] {
        let result = body(&context, "%x: i32", &ops, "canonicalize").unwrap();
        assert!(result.contains(expected), "{ops}:\n{result}");
    }
    for op in ["fog.risk", "fog.lane"] {
        let value = used(&format!(r#""{op}"() : () -> i32"#));
        let ops = format!("scf.for %i = %n to %n step %n {{\n{value}\n}}");
        let result = body(&context, "%n: index", &ops, "loop-invariant-code-motion").unwrap();
        assert!(result.starts_with("scf.for"), "{result}");
    }
}

fn an_op_that_needs_its_parent_is_not_inlined(headers: &Headers) {
    for op in ["fog.lane", "fog.depth"] {
        let text = format!(
            r#"func.func private @g() -> i32 {{ %0 = "{op}"() : () -> i32  return %0 : i32 }}
            func.func @f(%c: i1) {{ scf.if %c {{ %0 = func.call @g() : () -> i32  vector.print %0 : i32 }} return }}"#
        );
        let mut ir = parse_in(headers.foggy(), &text).unwrap();
        ir_opt::run_passes(&mut ir, "inline").unwrap();
        assert!(ir_opt::print(&ir).contains("call @g"), "{op}");
    }
}

fn a_symbol_stays_if_cpp_decides(headers: &Headers) {
    for (op, stays) in [("kept", true), ("held", true), ("loose", false)] {
        let text = format!(r#""fog.{op}"() <{{sym_name = "s", sym_visibility = "private"}}> : () -> ()"#);
        let mut ir = parse_in(headers.foggy(), &text).unwrap();
        ir_opt::run_passes(&mut ir, "symbol-dce,canonicalize").unwrap();
        assert_eq!(ir_opt::print(&ir).contains("fog."), stays, "{op}");
    }
}

fn rules_see_what_cpp_would(headers: &Headers) {
    let check = |op: &str| body(headers.foggy(), "%s: !fog.sheet<2xf16>", op, "");
    check(r#""fog.cut"(%s) : (!fog.sheet<2xf16>) -> f16"#).unwrap();
    check(r#""fog.fold"(%s) : (!fog.sheet<2xf16>) -> !fog.sheet<1x2xf16>"#).unwrap();
    check(r#""fog.net"() ({ %0 = arith.addi %0, %0 : i8  "fog.end"() : () -> () }) : () -> ()"#).unwrap();
    check(r#""fog.few"() <{count = 7 : i32}> : () -> ()"#).unwrap();
    assert!(check(r#""fog.few"() <{count = -1 : i32}> : () -> ()"#).unwrap_err().contains("count is below 8"));
    assert_eq!(check(r#""fog.step"() : () -> !fog.span<from 0 to 7>"#).as_deref(), Ok("%0 = fog.step"));
}

fn a_format_that_would_lose_something_gives_way(headers: &Headers) {
    for op in [
        "fog.pair {a = #fog.stops<[]>, b = #fog.stops<[1, 2]>}",
        "fog.pair k 1 n 9(%arg0)",
        r#""fog.pair"() <{n = 9 : i32}> : () -> ()"#,
        r#""fog.pair"(%arg0) <{n = 4 : i32}> : (i32) -> ()"#,
        "fog.two at, 1, 2",
        r#""fog.two"() <{b = 2 : i32}> : () -> ()"#,
        r#"fog.say "hi""#,
        r#""fog.say"() <{text = "hi" : i8}> : () -> ()"#,
        r#"%0 = "fog.maybe"() : () -> i32"#,
        "fog.cell {\n}",
        "fog.cell {\n\"fog.end\"() <{code = 7 : i64}> : () -> ()\n}",
        "fog.cell {\n\"fog.end\"() {note} : () -> ()\n}",
        "\"fog.cell\"() ({\n}) : () -> ()",
        r#"%0 = "fog.step"() : () -> !fog.span<from to 9>"#,
    ] {
        assert_eq!(body(headers.foggy(), "%arg0: i32", op, "").as_deref(), Ok(op));
    }
}

fn every_reason_for_the_generic_form_is_listed(headers: &Headers) {
    let listing = headers.run(&fixture("Foggy.td"), "--show-dialects", "").out;
    for reason in ["its `custom<Left>`", "its `custom<Right>`", "the type of `a`", "the type of `b`"] {
        assert!(listing.contains(&format!("{reason}\n    fog.hopeless")), "{reason}: {listing}");
    }
}

fn loading_shows_warnings_and_names_the_headers(headers: &Headers) {
    let folder = tempfile::tempdir().unwrap();
    let load = |text: &str| {
        let file = folder.path().join("mine.td");
        fs::write(&file, text).unwrap();
        headers.run(&file, "--diagnostic-format=short", "").err
    };
    assert!(load("dump \"look here\";").contains("look here"));
    let refusal = load("include \"mlir/IR/OpBase.td\"\ndef A : Op<NoSideEffect>;");
    assert!(refusal.contains(headers.folder().to_str().unwrap()) && refusal.contains("`-I`"), "{refusal}");
}

const UPSTREAM_FILES: [&str; 16] = [
    "Dialect/Affine/IR/AffineOps",
    "Dialect/Arith/IR/ArithOps",
    "Dialect/Bufferization/IR/BufferizationOps",
    "Dialect/Complex/IR/ComplexOps",
    "Dialect/ControlFlow/IR/ControlFlowOps",
    "Dialect/Func/IR/FuncOps",
    "Dialect/Index/IR/IndexOps",
    "Dialect/Linalg/IR/LinalgOps",
    "Dialect/Linalg/IR/LinalgRelayoutOps",
    "Dialect/Linalg/IR/LinalgStructuredOps",
    "Dialect/Math/IR/MathOps",
    "Dialect/MemRef/IR/MemRefOps",
    "Dialect/SCF/IR/SCFOps",
    "Dialect/Tensor/IR/TensorOps",
    "Dialect/UB/IR/UBOps",
    "Dialect/Vector/IR/VectorOps",
];

/// Their own verifiers check these, with messages that say more.
const CHECKS_SHAPES_ITSELF: [&str; 4] =
    ["bufferization.to_buffer", "bufferization.to_tensor", "memref.cast", "memref.memory_space_cast"];

/// Upstream may state these in C++, where the loader cannot see them.
const STATED_IN_CPP: Traits = Traits::PURE
    .union(Traits::RECURSIVELY_SPECULATABLE)
    .union(Traits::CAST)
    .union(Traits::CONSTANT)
    .union(Traits::RECURSIVE_EFFECTS)
    .union(Traits::INVOLUTION)
    .union(Traits::SAME_SHAPE)
    .union(Traits::SAME_ELEMENT_TYPE)
    .union(Traits::NO_REGION_ARGUMENTS);

/// Whether these matter shows in the segment properties.
const ABOUT_SEGMENTS: Traits = Traits::OPERAND_SEGMENTS.union(Traits::SAME_RESULT_GROUP_SIZE);

/// The parts of an op. Only a format leaves the default of an optional property out.
fn outline(def: &OpDef, has_format: bool) -> String {
    let values =
        [def.operands(), def.results()].map(|specs| specs.iter().map(ValueSpec::arity).collect::<Vec<Arity>>());
    let groups =
        [def.regions(), def.successors()].map(|specs| specs.iter().map(|spec| spec.arity()).collect::<Vec<_>>());
    let properties = def.properties().iter();
    let properties = properties.map(|spec| {
        (
            spec.name(),
            spec.is_optional(),
            spec.default().filter(|_| has_format || !spec.is_optional()).map(|attr| attr.to_string()),
        )
    });
    format!("{values:?} {groups:?} {:?} {:?}", properties.collect::<BTreeSet<_>>(), def.implicit_terminator())
}

#[test]
#[ignore = "needs MLIR's headers"]
fn the_built_in_tables_agree_with_the_installed_files() {
    let headers = INSTALLED.folder();
    let built_in = ir_opt::context();
    let files = UPSTREAM_FILES.map(|file| headers.join(format!("mlir/{file}.td")));
    let loaded = DialectLoader::new().load_files(&Context::new(), files).unwrap();
    let mut differences = Vec::new();
    for theirs in loaded.dialects().iter().flat_map(|dialect| dialect.ops()) {
        let Some(ours) = built_in.registered_op(theirs.as_str()) else {
            differences.push(format!("{theirs} is missing"));
            continue;
        };
        let [mine, upstream] = [ours, theirs].map(|name| outline(name.def(), theirs.def().why_no_syntax().is_none()));
        differences.extend((mine != upstream).then(|| format!("{ours} is {mine}, upstream {upstream}")));
        let own_checks = if CHECKS_SHAPES_ITSELF.contains(&ours.as_str()) {
            Traits::SAME_SHAPE | Traits::SAME_ELEMENT_TYPE
        } else {
            Traits::empty()
        };
        // Upstream calls some ops pure that can trap or allocate.
        let lacking = theirs.def().traits() - ours.def().traits() - ABOUT_SEGMENTS - own_checks - Traits::PURE;
        let extra = ours.def().traits() - theirs.def().traits() - ABOUT_SEGMENTS - STATED_IN_CPP;
        differences
            .extend((!(lacking | extra).is_empty()).then(|| format!("{ours} lacks {lacking:?} and adds {extra:?}")));
    }
    assert!(loaded.dialects().iter().map(|dialect| dialect.ops().count()).sum::<usize>() > 350);
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
