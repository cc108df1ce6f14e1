//! What passes and the verifier do differently on long chains, to stay linear, gives the same answers.

use ir_opt::ir::Ir;

fn after(passes: &str, text: &str) -> Ir {
    let mut ir = ir_opt::parse(text).unwrap();
    ir_opt::run_passes(&mut ir, passes).unwrap();
    ir
}

fn count(ir: &Ir, name: &str) -> usize {
    ir.root().descendants(ir).iter().filter(|op| op.name(ir).as_str() == name).count()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// The private function `@f{number}`, which squares its argument and passes it to `@f{callee}`.
fn link(number: usize, callee: usize) -> String {
    format!(
        "func.func private @f{number}(%x: i32) -> i32 {{
           %a = arith.muli %x, %x : i32
           %r = call @f{callee}(%a) : (i32) -> i32
           return %r : i32
         }}"
    )
}

fn main_calling_first(attributes: &str) -> String {
    format!("func.func @main(%x: i32) -> i32 {{ %r = call @f0(%x) {attributes} : (i32) -> i32 return %r : i32 }}")
}

#[test]
fn a_chain_of_calls_is_inlined_whole() {
    let chain = lines(100, |number| link(number, number + 1)) + "func.func private @f100(i32) -> i32\n";
    for (attributes, functions) in [("", 2), ("{no_inline}", 3)] {
        let ir = after("inline", &(chain.clone() + &main_calling_first(attributes)));
        assert_eq!((count(&ir, "func.func"), count(&ir, "arith.muli")), (functions, 100), "{attributes}");
    }
}

#[test]
fn a_chain_that_passes_one_value_on_is_folded_whole_from_the_bottom() {
    let link = |number: usize| {
        let next = number + 1;
        format!("%v{next} = arith.addi %v{number}, %zero : i32 \n func.call @use(%v{next}) : (i32) -> ()")
    };
    let links = lines(1000, link);
    let text = format!(
        "func.func private @use(i32) \n func.func @f(%v0: i32) {{ %zero = arith.constant 0 : i32 \n {links} return }}"
    );
    let ir = after("canonicalize{top-down=false max-iterations=1}", &text);
    assert_eq!(ir_opt::print(&ir).matches("call @use(%arg0)").count(), 1000);
}

#[test]
fn a_ring_of_calls_is_not_copied_for_each_member() {
    let ir = after("inline", &(lines(100, |number| link(number, (number + 1) % 100)) + &main_calling_first("")));
    assert_eq!(count(&ir, "arith.muli"), 100);
    assert!(count(&ir, "func.func") <= 3);
}

#[test]
fn blocks_that_stand_in_reverse_are_merged_in_order() {
    let block = |from_end: usize| {
        let number = 199 - from_end;
        format!(
            "^b{number}(%a{number}: i32): %m{number} = arith.muli %a{number}, %x {{n = {number}}} : i32
                 cf.br ^b{}(%m{number} : i32)",
            number + 1
        )
    };
    let text = format!(
        "func.func @f(%x: i32) -> i32 {{ cf.br ^b0(%x : i32)\n{} ^b200(%r: i32): return %r : i32 }}",
        lines(200, block)
    );
    let ir = after("canonicalize", &text);
    let numbers: Vec<i64> =
        ir.root().descendants(&ir).iter().filter_map(|op| op.attribute(&ir, "n")?.as_i64()).collect();
    assert_eq!(numbers, (0..200).collect::<Vec<_>>());
    assert_eq!(count(&ir, "cf.br"), 0);
}

#[test]
fn a_long_cycle_of_empty_blocks_still_never_ends() {
    let text = format!(
        "func.func @f(%x: i32) {{ cf.switch %x : i32, [default: ^end {}]\n{} ^end: return }}",
        lines(50, |number| format!(", {number}: ^b{number}")),
        lines(50, |number| format!("^b{number}: cf.br ^b{}", (number + 1) % 50)),
    );
    let ir = after("canonicalize", &text);
    let switch = ir.root().functions(&ir)[0].children(&ir).next().unwrap();
    assert_eq!(switch.successors(&ir).len(), 51);
    assert!(switch.successors(&ir)[1..].iter().all(|&block| block.successors(&ir) == [block]));
}

#[test]
fn an_affine_symbol_is_traced_to_its_origin_however_far() {
    let verifies = |origin: &str| {
        let text = format!(
            "func.func @f(%m: memref<?xi32>, %n: index) {{ affine.for %i = 0 to 4 {{
               %loaded = memref.load %m[%i] : memref<?xi32>
               %varying = arith.index_cast %loaded : i32 to index
               %v0 = arith.addi {origin}, %n : index
               {}
               %x = affine.load %m[symbol(%v1000)] : memref<?xi32>
             }} return }}",
            lines(1000, |number| format!("%v{} = arith.addi %v{number}, %v{number} : index", number + 1))
        );
        ir_opt::parse(&text).and_then(|ir| ir.verify()).is_ok()
    };
    assert_eq!(["%n", "%i", "%varying"].map(verifies), [true, false, false]);
}
