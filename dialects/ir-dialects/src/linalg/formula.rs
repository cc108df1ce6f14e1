//! The indexing maps of named ops.

use ir_core::{AffineExpr, AffineMap, Attr};
use smallvec::SmallVec;

use super::attrs::WINDOW_STEPS;
use super::structured::Maps;

/// Indexing maps in a few letters: the loops in order, and then the dimensions of each operand.
///
/// A capital is a loop over a window. The first operand is read at `h * stride + H * dilation`
/// where it says `h`, if `H` is a loop. A scalar is `_`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Formula(pub(crate) &'static str);

impl Formula {
    pub(super) fn loops(self) -> &'static str {
        self.0.split_once(": ").map_or("", |halves| halves.0)
    }

    /// The number of dimensions of the window.
    pub(super) fn window_rank(self) -> usize {
        self.loops().bytes().filter(u8::is_ascii_uppercase).count()
    }

    /// Whether `steps` can be its `strides` or its `dilations`.
    pub(crate) fn takes_steps(self, steps: Attr) -> bool {
        self.window_rank().checked_sub(1).is_some_and(|index| WINDOW_STEPS[index].accepts(steps))
    }

    /// The maps, given the `strides` and `dilations` of an op that has them.
    pub(crate) fn maps(self, strides: Option<Attr>, dilations: Option<Attr>) -> Maps {
        let loops = self.loops();
        let dim = |letter: char| loops.find(letter).map(|position| AffineExpr::dim(position as u32));
        let step = |steps: Option<Attr>, index: usize| {
            let steps = steps.filter(|&steps| self.takes_steps(steps));
            steps.and_then(|steps| steps.as_dense()?.element(index).as_i64()).unwrap_or(1)
        };
        let map = |(operand, letters): (usize, &str)| {
            let mut windows = 0..;
            let result = |letter: char| match dim(letter.to_ascii_uppercase()).filter(|_| operand == 0) {
                Some(within) => {
                    let index = windows.next()?;
                    Some(dim(letter)? * step(strides, index) + within * step(dilations, index))
                }
                None => dim(letter),
            };
            let results: SmallVec<[_; 6]> = letters.chars().filter_map(result).collect();
            let map = AffineMap::new(loops.len() as u32, 0, &results);
            if windows.start == 0 { map } else { map.simplify() }
        };
        self.0.split(' ').skip(1).enumerate().map(map).collect()
    }
}
