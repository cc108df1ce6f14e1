//! Near misses.

use crate::Diagnostic;

/// Adds "did you mean" with the candidate that is closest to `written`, if one is close.
pub fn did_you_mean<'a>(
    diagnostic: Diagnostic,
    written: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Diagnostic {
    const LONGEST_COMPARED: usize = 100;
    // One slip in a short name leaves too little of it to go by.
    let allowed = (written.len() / 3).min(3);
    let is_comparable =
        |candidate: &&str| written.len() <= LONGEST_COMPARED && candidate.len().abs_diff(written.len()) <= allowed;
    let scored = candidates
        .into_iter()
        .filter(is_comparable)
        .map(|candidate| (strsim::osa_distance(written, candidate), candidate));
    // A dropped letter is the likeliest slip, so of equally near candidates the longer wins.
    match scored
        .filter(|&(distance, _)| (1..=allowed).contains(&distance))
        .min_by_key(|&(distance, name)| (distance, !name.len(), name))
    {
        Some((_, nearest)) => diagnostic.with_help(format!("did you mean `{nearest}`?")),
        None => diagnostic,
    }
}
