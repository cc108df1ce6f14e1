//! `rng_bit_generator`: Threefry-2x32 with 20 rounds and Philox-4x32 with 10, from "Parallel random numbers: as easy
//! as 1, 2, 3" by Salmon and others. The specification leaves open which word goes where; this is XLA's order.

use ir_core::{Ir, Op, Type, Verdict, ensure};

use super::Node;
use super::convert::{reinterpret, resize_integer, signless, width_of};
use super::movement::reshaped;
use crate::emit::{Term, Terms};
use crate::shared::dims::Numbers;
use crate::stablehlo::attrs::case_name;

fn is_threefry(algorithm: Option<ir_core::Attr>) -> bool {
    algorithm.map(case_name) == Some("THREE_FRY")
}

pub(super) fn check(ir: &Ir, op: Op) -> Verdict {
    let state = op.operand(ir, 0).ty(ir);
    let longest = if is_threefry(op.property(ir, "rng_algorithm")) { 2 } else { 3 };
    let is_valid = state.element().map(signless) == Some(Type::I64)
        && state == op.result_type(ir, 0)
        && matches!(state.shape(), Some(&[length]) if (2..=longest).contains(&length));
    ensure!(is_valid, "its state must be two words of 64 bits, or for Philox three");
    Ok(())
}

fn halves(word: Term<'_>) -> [Term<'_>; 2] {
    [word, word.binary("arith.shrui", 32)].map(|half| resize_integer(half, false, Type::I32))
}

fn joined<'b>(low: Term<'b>, high: Term<'b>) -> Term<'b> {
    let [low, high] = [low, high].map(|half| resize_integer(half, false, Type::I64));
    low | high.binary("arith.shli", 32)
}

fn word_of(position: Term<'_>) -> Term<'_> {
    position.cast("arith.index_cast", Type::I64)
}

fn threefry<'b>(key: Term<'b>, counter: Term<'b>) -> [Term<'b>; 2] {
    const ROTATIONS: [[i64; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    const PARITY: i64 = 0x1BD1_1BDA;
    let [first, second] = halves(key);
    let keys = [first, second, first ^ second ^ PARITY];
    let [mut x, mut y] = halves(counter);
    (x, y) = (x + keys[0], y + keys[1]);
    for group in 1..=5 {
        for by in ROTATIONS[(group - 1) % 2] {
            x = x + y;
            y = (y.binary("arith.shli", by) | y.binary("arith.shrui", 32 - by)) ^ x;
        }
        x = x + keys[group % 3];
        y = y + keys[(group + 1) % 3] + group as i64;
    }
    [x, y]
}

fn philox<'b>(key: Term<'b>, [low, high]: [Term<'b>; 2]) -> [Term<'b>; 4] {
    const MULTIPLIERS: [i64; 2] = [0xD251_1F53, 0xCD9E_8D57];
    const KEY_STEPS: [u32; 2] = [0x9E37_79B9, 0xBB67_AE85];
    let mut keys = halves(key);
    let ([a, b], [c, d]) = (halves(low), halves(high));
    let mut words = [a, b, c, d];
    for _ in 0..10 {
        let [[low_0, high_0], [low_1, high_1]] =
            [0, 1].map(|pair| halves(resize_integer(words[2 * pair], false, Type::I64) * MULTIPLIERS[pair]));
        words = [high_1 ^ words[1] ^ keys[0], low_1, high_0 ^ words[3] ^ keys[1], low_0];
        keys = [0, 1].map(|pair| keys[pair] + i64::from(KEY_STEPS[pair] as i32));
    }
    words
}

/// Entry number `position` of `words`.
fn pick<'b>(words: &[Term<'b>], position: Term<'b>) -> Term<'b> {
    (1..words.len()).fold(words[0], |picked, entry| position.eq(entry as i64).select(words[entry], picked))
}

pub(super) fn bit_generator<'b>(node: &Node<'b>) -> Terms<'b> {
    let b = node.b();
    let element = signless(node.result_type(1).element_or_self());
    let shape = node.result_type(1).shape().unwrap_or_default();
    let count = node.result_type(1).element_count().unwrap_or(0);
    let is_wide = width_of(element) == 64;
    let narrow = |word: Term<'b>| reinterpret(resize_integer(word, false, Type::integer(width_of(element))), element);
    let state: Terms<'b> = (0..node.shape(0)[0]).map(|word| node.at(0, &[b.index(word)])).collect();
    let key = state[0];
    let mut next = state.clone();
    let output = if !is_threefry(node.optional("rng_algorithm")) {
        // With a state of two words, the key is also the upper half of the counter.
        let counter_after = |steps: Term<'b>| {
            let low = state[1] + steps;
            [low, *state.get(2).unwrap_or(&key) + resize_integer(low.compare("LT", steps, false), false, Type::I64)]
        };
        let per_block: i64 = if is_wide { 2 } else { 4 };
        for (word, after) in next[1..].iter_mut().zip(counter_after(key.same((count + per_block - 1) / per_block))) {
            *word = after;
        }
        b.generate(&[count], element, &mut |index| {
            let words = philox(key, counter_after(word_of(index[0] / per_block)));
            let wide = || [joined(words[0], words[1]), joined(words[2], words[3])];
            narrow(if is_wide { pick(&wide(), index[0] % 2) } else { pick(&words, index[0] % 4) })
        })
    } else if is_wide {
        next[1] = state[1] + count;
        b.generate(&[count], element, &mut |index| {
            let [low, high] = threefry(key, state[1] + word_of(index[0]));
            narrow(joined(low, high))
        })
    } else {
        let (dim, halved) = paired_dim(shape);
        next[1] = state[1] + if count == 0 { 0 } else { halved.iter().product() };
        b.generate(shape, element, &mut |index| {
            let position = |other: usize| if other == dim { index[other] / 2 } else { index[other] };
            let pair = (0..index.len()).fold(b.index(0), |offset, other| offset * halved[other] + position(other));
            narrow(pick(
                &threefry(key, state[1] + word_of(pair)),
                index.get(dim).map_or(pair, |&position| position % 2),
            ))
        })
    };
    let next = b.op("tensor.from_elements", &next, Type::tensor(node.shape(0), Type::I64));
    Terms::from_slice(&[next, reshaped(output, shape)])
}

/// The dimension along which neighbours share a block of Threefry, and the shape of the blocks. It is the first of
/// even size, or else the first of the largest.
fn paired_dim(shape: &[i64]) -> (usize, Numbers) {
    let largest = || (0..shape.len()).rev().max_by_key(|&dim| shape[dim]);
    let dim = shape.iter().position(|size| size % 2 == 0).or_else(largest).unwrap_or(0);
    let mut halved = Numbers::from_slice(shape);
    if let Some(size) = halved.get_mut(dim) {
        *size = (*size + 1) / 2;
    }
    (dim, halved)
}
