//! What can be folded: braces, blocks with a label, and runs of comments.

use ir_opt::parser::{StatementKind, TokenKind};
use lsp_types::{FoldingRange, FoldingRangeKind, FoldingRangeParams};
use rustc_hash::FxHashMap;

use super::Answer;
use crate::document::{Document, Part};

/// The first and the last line.
type Lines = (usize, usize);

pub fn ranges(document: &Document, _: FoldingRangeParams) -> Answer<Option<Vec<FoldingRange>>> {
    let mut ranges = Vec::new();
    let mut add = |folds: Vec<Lines>, kind: Option<FoldingRangeKind>| {
        ranges.extend(folds.into_iter().filter(|(first, last)| first < last).map(|(first, last)| FoldingRange {
            start_line: first as u32,
            end_line: last as u32,
            kind: kind.clone(),
            ..Default::default()
        }));
    };
    for part in &document.parts {
        let line = |offset: usize| document.text.line_of(part.base + offset);
        add(braces(part, line), None);
        add(blocks(part, line), None);
        add(comments(part, line), Some(FoldingRangeKind::Comment));
    }
    // A line starts one fold, the largest.
    ranges.sort_by_key(|range| (range.start_line, !range.end_line));
    ranges.dedup_by_key(|range| range.start_line);
    Ok(Some(ranges))
}

/// The line of the `}` stays in sight, as it may open the next region.
fn braces(part: &Part, line: impl Fn(usize) -> usize) -> Vec<Lines> {
    let tokens = part.analysis.tokens();
    let mut folds = Vec::new();
    let mut open = Vec::new();
    for token in tokens {
        match token.kind {
            TokenKind::LBrace | TokenKind::FileMetadataBegin => open.push(line(token.range().start)),
            TokenKind::RBrace | TokenKind::FileMetadataEnd => {
                folds.extend(open.pop().map(|first| (first, line(token.range().start).saturating_sub(1))));
            }
            _ => {}
        }
    }
    let last = tokens.last().map_or(0, |token| line(token.range().start));
    folds.extend(open.into_iter().map(|first| (first, last)));
    folds
}

fn blocks(part: &Part, line: impl Fn(usize) -> usize) -> Vec<Lines> {
    let mut folds = Vec::new();
    // For each op, the place in `folds` of its latest label.
    let mut latest = FxHashMap::default();
    for statement in part.analysis.statements() {
        let range = statement.range();
        if statement.kind() == StatementKind::Label {
            latest.insert(statement.parent(), folds.len());
            folds.push((line(range.start), line(range.start)));
        } else if part.tokens_around(range.start).0.last().is_some_and(|before| before.kind == TokenKind::LBrace) {
            // It starts another region.
            latest.remove(&statement.parent());
        } else if let Some(&place) = latest.get(&statement.parent()) {
            folds[place].1 = line(range.end);
        }
    }
    folds
}

fn comments(part: &Part, line: impl Fn(usize) -> usize) -> Vec<Lines> {
    let mut folds: Vec<Lines> = Vec::new();
    for comment in part.comments() {
        let number = line(comment.start);
        let is_alone = part.tokens_around(comment.start).0.last().is_none_or(|last| line(last.range().start) < number);
        match folds.last_mut() {
            _ if !is_alone => {}
            Some((_, last)) if *last + 1 == number => *last = number,
            _ => folds.push((number, number)),
        }
    }
    folds
}
