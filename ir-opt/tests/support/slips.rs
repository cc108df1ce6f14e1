//! Random slips in text.

use ir_opt::parser::tokenize;

use super::Random;

/// How many texts a test tries: `usual`, unless `MUTATIONS` says otherwise.
pub fn rounds(usual: usize) -> usize {
    std::env::var("MUTATIONS").map_or(usual, |rounds| rounds.parse().unwrap())
}

/// `text` with one token dropped, or replaced by another or by an extreme number.
pub fn mutate(text: &str, random: &mut Random) -> String {
    const EXTREMES: [&str; 8] =
        ["0", "1", "-1", "2", "64", "4294967296", "9223372036854775807", "-9223372036854775808"];
    let tokens: Vec<_> = tokenize(text).collect();
    let victim = *random.pick(&tokens);
    let alike: Vec<_> = tokens.iter().filter(|token| token.kind == victim.kind).collect();
    let replacement = match random.below(8) {
        0 => "",
        1 => &text[random.pick(&tokens).range()],
        2..=4 if text[victim.range()].parse::<i64>().is_ok() => random.pick(&EXTREMES),
        _ => &text[random.pick(&alike).range()],
    };
    format!("{}{replacement}{}", &text[..victim.start as usize], &text[victim.end as usize..])
}
