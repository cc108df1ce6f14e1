//! Bufferization keeps what a program prints, and deallocation frees each buffer once.

mod machine;
mod programs;
#[path = "../support/mod.rs"]
mod support;

use std::panic::{AssertUnwindSafe, catch_unwind};

use ir_opt::Ir;
use ir_opt::bufferize::{Access, Behaviour, Bufferizable, Buffers, Origin};
use ir_opt::ir::constraints::{MEMREF, RANKED_TENSOR};
use ir_opt::ir::{Dialect, Op, Traits, ops};
use machine::Machine;

/// `B` stands for bufferization with these options.
const WAYS: [(&str, &str); 8] = [
    ("B,buffer-deallocation-pipeline", ""),
    ("B,buffer-deallocation-pipeline", "copy-before-write"),
    (
        "B,buffer-deallocation-pipeline",
        "allow-return-allocs-from-loops function-boundary-type-conversion=identity-layout-map",
    ),
    (
        "eliminate-empty-tensors,B,convert-linalg-to-loops,lower-affine,buffer-deallocation-pipeline",
        "allow-return-allocs-from-loops",
    ),
    ("linalg-fuse-elementwise-ops,linalg-generalize-named-ops,cse,B,cse,buffer-deallocation-pipeline", ""),
    ("convert-scf-to-cf,B,buffer-deallocation-pipeline", ""),
    ("B,convert-scf-to-cf,buffer-deallocation-pipeline", "allow-return-allocs-from-loops"),
    ("bufferize-and-free", ""),
];

fn bufferize(ir: &mut Ir, (passes, options): (&str, &str)) {
    let pass = format!("one-shot-bufferize{{bufferize-function-boundaries {options}}}");
    ir_opt::run_passes(ir, &passes.replace('B', &pass)).unwrap();
}

#[test]
fn random_programs_print_the_same_and_free_all() {
    for seed in 0..support::rounds(24) as u64 {
        let has_forall = seed % 2 == 0;
        let text = programs::program(seed, has_forall);
        let original = ir_opt::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let wanted = Machine::run(&original).printed;
        for way in WAYS.into_iter().filter(|way| !has_forall || !way.0.contains("scf-to-cf")) {
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                let mut ir = original.clone();
                bufferize(&mut ir, way);
                assert!(!ir_opt::print(&ir).contains("tensor"));
                let machine = Machine::run(&ir);
                assert_eq!(machine.printed, wanted);
                assert_eq!(machine.live, 0, "a leak");
            }));
            assert!(outcome.is_ok(), "seed {seed}, {way:?}:\n{text}");
        }
    }
}

#[test]
fn a_loop_that_makes_a_tensor_on_each_trip_needs_no_more_memory_for_more_trips() {
    let text = "func.func @main() {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %trips = arith.constant 200 : index
      %start = tensor.empty(%c1) : tensor<?xindex>
      %end = scf.for %i = %c1 to %trips step %c1 iter_args(%t = %start) -> tensor<?xindex> {
        %empty = tensor.empty(%i) : tensor<?xindex>
        %next = linalg.fill ins(%i : index) outs(%empty : tensor<?xindex>) -> tensor<?xindex>
        scf.yield %next : tensor<?xindex>
      }
      %last = tensor.extract %end[%c0] : tensor<?xindex>
      vector.print %last : index
      return
    }";
    for way in WAYS {
        let mut ir = ir_opt::parse(text).unwrap();
        bufferize(&mut ir, way);
        let machine = Machine::run(&ir);
        assert_eq!((&machine.printed[..], machine.live), (&[199][..], 0));
        assert!(machine.most_live <= 4, "{way:?}: {}", machine.most_live);
    }
}

ops! {
    const OPS;

    /// Puts elements in order.
    Sort = "demo.sort" operands(input: RANKED_TENSOR) results(sorted: RANKED_TENSOR)
        => |op| op.traits(Traits::PURE | Traits::SAME_TYPE).interface::<dyn Bufferizable>(&SortsInPlace);

    /// The same, in place.
    SortBuffer = "demo.sort_buffer" operands(buffer: MEMREF) => |op| op;
}
static DEMO: Dialect = Dialect::new("demo", &[OPS]);

struct SortsInPlace;

impl Bufferizable for SortsInPlace {
    fn describe(&self, _: &Ir, _: Op, behaviour: &mut Behaviour) {
        behaviour.operand(0, Access::Update).result(0, Origin::Same(0));
    }

    fn bufferize(&self, rw: &mut Buffers<'_>, op: Op) {
        let buffer = rw.buffer(op.operand(rw, 0));
        let sort = SortBuffer::build(buffer).at(op.location(rw));
        rw.insert(sort);
        rw.finish(op, &[buffer]);
    }
}

#[test]
fn an_op_of_another_crate_is_bufferized_in_place_where_it_may_be() {
    let copies = |returned: &str| {
        let text = format!(
            r#"func.func @f(%t: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>) {{
              %s = "demo.sort"(%t) : (tensor<8xf32>) -> tensor<8xf32>
              return %s, {returned} : tensor<8xf32>, tensor<8xf32>
            }}"#
        );
        let mut ir = support::parse_in(&ir_opt::context().with_dialect(&DEMO), &text).unwrap();
        bufferize(&mut ir, ("B", ""));
        let printed = ir_opt::print(&ir);
        assert!(printed.contains("demo.sort_buffer") && !printed.contains("tensor"), "{printed}");
        printed.matches("memref.copy").count()
    };
    assert_eq!([copies("%s"), copies("%t")], [0, 1]);
}
