//! A dialect from a `.td` file, with its rewrite rules. The file includes MLIR's headers.
//!
//! ```sh
//! cargo run --example load_dialect -- fixtures/tablegen/Poly.td fixtures/tablegen/poly.input
//! ```

use ir_opt::parser::{ParseOptions, Source};
use ir_opt::tablegen::DialectLoader;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (Some(dialect), Some(input)) = (std::env::args().nth(1), std::env::args().nth(2)) else {
        return Err("usage: load_dialect DIALECT.td INPUT".into());
    };
    let loaded = DialectLoader::new().load_files(&ir_opt::context(), [dialect])?;
    for gap in loaded.unsupported() {
        eprintln!("{}: {}", gap.subject(), gap.consequence());
    }
    let source = Source::from_bytes(&input, std::fs::read(&input)?)?;
    let mut ir = ir_opt::parser::parse(loaded.context(), &source, &ParseOptions::default())?;
    ir_opt::run_passes(&mut ir, "canonicalize")?;
    print!("{}", ir_opt::print(&ir));
    Ok(())
}
