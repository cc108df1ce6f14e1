//! Parse, walk and print: lists each op of a file with its place and the uses of its results.
//!
//! ```sh
//! cargo run --example walk -- fixtures/example.mlir
//! ```

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: walk FILE")?;
    let ir = ir_opt::parse(&std::fs::read_to_string(path)?)?;
    for op in ir.root().descendants(&ir) {
        let line = op.location(&ir).position().map_or(0, |(_, line, _)| line);
        println!("line {line}: {}", op.name(&ir));
        for result in op.results(&ir) {
            println!("    gives {}, used {} times", result.ty(&ir), result.uses(&ir).count());
        }
    }
    print!("{}", ir_opt::print(&ir));
    Ok(())
}
