//! `--verify-roundtrip`

use ir_core::{Context, Ir, Name, Op};
use ir_parse::{ParseOptions, Source};
use ir_print::PrintOptions;

/// Says what goes wrong when `ir` is printed and read again.
///
/// The generic form must give the very same IR. The custom form may give one that says the same in another way, such
/// as without a property that has its default value. So it must give the same text, ops and keys.
pub(super) fn check(context: &Context, ir: &Ir, options: ParseOptions) -> Result<(), String> {
    // What is printed is today's text, whatever the input was.
    let options = options.with_excerpt(ir.is_excerpt()).with_upgrade(false);
    for (form, is_generic) in [("generic", true), ("custom", false)] {
        let style = PrintOptions::default().with_verified_input(true).with_generic_form(is_generic);
        let text = ir_print::print(ir, &style.with_locations(true));
        let again = ir_parse::parse(context, &Source::new("<printed>", &text), &options)
            .map_err(|error| format!("printed in {form} form, this does not read back: {error}"))?;
        // Custom syntax has no place for the locations of what it leaves implicit.
        let describe = |ir: &Ir| ir_print::print(ir, &style.with_locations(is_generic)) + &outline(ir);
        let before = describe(ir);
        let after = describe(&again);
        if before != after {
            let (was, is) = before.lines().zip(after.lines()).find(|(was, is)| was != is).unwrap_or_default();
            return Err(format!(
                "printed in {form} form, this reads back changed: `{}` became `{}`",
                was.trim(),
                is.trim()
            ));
        }
    }
    Ok(())
}

/// A line for each op, with what no custom form may change.
fn outline(ir: &Ir) -> String {
    let line = |op: Op| {
        let keys: Vec<Name> = op.attributes(ir).iter().map(|entry| entry.0).collect();
        format!("{} with {keys:?} and {} results\n", op.name(ir), op.results(ir).len())
    };
    ir.root().descendants(ir).into_iter().map(line).collect()
}
