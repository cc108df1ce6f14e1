//! Parse, walk and print: lists each op of a file with its place and the uses of its results.
//!
//! ```sh
//! cargo run --example walk -- fixtures/example.mlir
//! ```

use ir_opt::parser::Source;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).ok_or("usage: walk FILE")?;
    let source = Source::from_bytes(&path, std::fs::read(&path)?)?;
    let ir = ir_opt::parse(source.text())?;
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
