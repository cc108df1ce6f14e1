//! Fixtures with random slips in them: each is refused, or survives passes and round trips.

mod support;

use std::path::Path;

use ir_opt::parser::tokenize;
use ir_opt::printer::{PrintOptions, print};
use support::{Random, lenient, mutate, parse_in};

/// Each top-level op of each snapshot, after the aliases of its file.
fn seeds(folder: &Path, found: &mut Vec<String>) {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() {
            seeds(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "mlir") {
            let text = std::fs::read_to_string(&path).unwrap();
            let aliases: String =
                text.lines().filter(|line| line.starts_with(['#', '!'])).map(|line| format!("{line}\n")).collect();
            let pieces = text
                .split_inclusive("\n}\n")
                .map(|piece| if piece.contains(&aliases) { piece.into() } else { format!("{aliases}{piece}") });
            found.extend(pieces.filter(|piece| parse_in(&lenient(), piece).is_ok()));
        }
    }
}

fn survives(text: &str) -> Result<bool, String> {
    let Ok(mut ir) = parse_in(&lenient(), text) else { return Ok(false) };
    let generic = PrintOptions::default().with_generic_form(true);
    for passes in
        ["", "canonicalize", "cse,sccp,inline,mem2reg,loop-invariant-code-motion,lower-affine,convert-scf-to-cf"]
    {
        match ir_opt::run_passes(&mut ir, passes) {
            Err(error) if error.to_string().contains("does not verify") => return Err(error.to_string()),
            Err(_) => break,
            Ok(_) => {}
        }
        let again = parse_in(&lenient(), &ir_opt::print(&ir))
            .map_err(|error| format!("after `{passes}` it does not read back: {error}"))?;
        parse_in(&lenient(), &print(&again, &generic))
            .map_err(|error| format!("its generic form does not read back: {error}"))?;
    }
    Ok(true)
}

/// `MUTATIONS=100000` runs it for longer.
#[test]
fn slips_are_refused_or_survive() {
    let mut all = Vec::new();
    seeds(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures"), &mut all);
    all.retain(|seed| tokenize(seed).next().is_some());
    let rounds = support::rounds(600);
    let mut random = Random(7);
    let mut accepted = 0;
    for _ in 0..rounds {
        let mut text = random.pick(&all).clone();
        if random.below(3) == 0 {
            text = print(&parse_in(&lenient(), &text).unwrap(), &PrintOptions::default().with_generic_form(true));
        }
        let text = mutate(&text, &mut random);
        match std::panic::catch_unwind(|| survives(&text)) {
            Ok(Ok(is_accepted)) => accepted += usize::from(is_accepted),
            Ok(Err(fault)) => panic!("{fault}\n{text}"),
            Err(_) => panic!("this input caused a panic:\n{text}"),
        }
    }
    assert!(accepted > rounds / 10 && accepted < rounds * 9 / 10, "{accepted} of {rounds} were accepted");
}
