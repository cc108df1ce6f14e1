//! Cloning a program, and copying ops between programs.

use ir_opt::Ir;
use ir_opt::ir::{InsertPoint, Mapping, Name, Op, ResourceSection};

use crate::support::{lenient, parse_in, program};
use crate::{assert_panics, find};

#[test]
fn a_clone_is_rewritten_like_its_original_and_apart_from_it() {
    let operands = vec!["%x"; 700].join(", ");
    let types = vec!["i32"; 700].join(", ");
    let wide = format!("func.func @wide(%x: i32) {{ \"demo.use\"({operands}) : ({types}) -> ()\n return }}");
    let mut original = parse_in(&lenient(), &(program(6, 40) + &wide)).unwrap();
    ir_opt::run_passes(&mut original, "cse").unwrap();
    let before = ir_opt::print(&original);
    let mut copy = original.clone();
    let use_order = |ir: &Ir| -> Vec<usize> {
        let operands = ir.root().descendants(ir).into_iter().flat_map(|op| op.operands(ir).first().copied());
        operands.flat_map(|value| value.uses(ir)).map(|operand| operand.index()).collect()
    };
    assert_eq!(use_order(&copy), use_order(&original));
    ir_opt::run_passes(&mut copy, "canonicalize").unwrap();
    assert!(ir_opt::print(&original) == before);
    ir_opt::run_passes(&mut original, "canonicalize").unwrap();
    assert!(ir_opt::print(&original) == ir_opt::print(&copy));
}

fn import(target: &mut Ir, source: &Ir, op: Op) -> Result<Op, String> {
    let end = InsertPoint::End(target.body());
    target.import_op(source, op, end, &mut Mapping::default()).map_err(|error| error.to_string())
}

const WITH_RESOURCES: &str = r#"
func.func @f(%x: i32) -> tensor<1xi8> {
  %0 = arith.constant dense_resource<used> : tensor<1xi8>
  demo.look %x at dense_resource<carried> {from = #demo.file<own>}
  cf.br ^next
^next:
  return %0 : tensor<1xi8>
}
{-# dialect_resources: {
  builtin: { used: "0x0100000007", carried: "0x0100000008", unused: "0x0100000009" },
  demo: { own: "0x0100000001", other: "0x0100000002" }
} #-}"#;

#[test]
fn an_import_brings_the_resources_that_it_mentions() {
    let source = parse_in(&lenient(), WITH_RESOURCES).unwrap();
    let mut target = Ir::new(&lenient());
    import(&mut target, &source, find(&source, "func.func")).unwrap();
    let text = ir_opt::print(&source);
    drop(source);
    target.verify().unwrap();
    let groups = target.resources().groups(ResourceSection::Dialect);
    let keys: Vec<Name> = groups.flat_map(|(_, group)| group.iter()).map(|(key, _)| key).collect();
    assert_eq!(keys, ["used", "carried", "own"].map(Name::new));
    assert_eq!(ir_opt::print(&target).split("{-#").next(), text.split("{-#").next());
    assert!(target.check_generic_form().is_err(), "the target must know that it has a carried op");
}

#[test]
fn an_import_never_changes_what_a_key_stands_for() {
    let source = parse_in(&lenient(), WITH_RESOURCES).unwrap();
    let constant = find(&source, "arith.constant");
    import(&mut source.clone(), &source, constant).unwrap();
    let mut target = parse_in(&lenient(), &WITH_RESOURCES.replace("07", "FF")).unwrap();
    let before = ir_opt::print(&target);
    let error = import(&mut target, &source, constant).unwrap_err();
    assert!(error.ends_with("its resource `used` stands for other data in the target"), "{error}");
    assert_eq!(ir_opt::print(&target), before);
}

#[test]
fn what_an_imported_op_uses_must_be_mapped() {
    let source = ir_opt::parse("func.func @f(%x: i32) { %0 = arith.muli %x, %x : i32\n return }").unwrap();
    let mut target = ir_opt::parse("func.func @g(%y: i32) { return }").unwrap();
    let product = find(&source, "arith.muli");
    assert_panics("operand #0 of a `arith.muli` lies outside the imported op", || {
        import(&mut target, &source, product)
    });
    let exit = find(&target, "func.return");
    let mut mapping = Mapping::default();
    mapping.insert(product.operand(&source, 0), exit.block(&target).unwrap().argument(&target, 0));
    target.import_op(&source, product, InsertPoint::Before(exit), &mut mapping).unwrap();
    assert!(ir_opt::print(&target).contains("%0 = arith.muli %arg0, %arg0 : i32"));
}
