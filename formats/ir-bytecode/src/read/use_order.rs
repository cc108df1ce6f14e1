//! The order of a value's uses, which a file states where it is not "last in the text first".

use ir_core::{Ir, Op, Use, Value, Walk};
use rustc_hash::FxHashMap;

use super::{Cursor, Read};

pub(super) struct UseOrder<'a> {
    /// Which of an op's results or a block's arguments it is about.
    pub position: usize,
    /// Where each use goes, or pairs of a use and where it goes.
    numbers: Vec<u64>,
    is_pairs: bool,
    place: Cursor<'a>,
}

/// orders = count (position flagged-count number*)*, without `count` and `position` if there is only one value.
pub(super) fn read<'a>(data: &mut Cursor<'a>, values: usize) -> Read<Vec<UseOrder<'a>>> {
    let mut orders = Vec::new();
    for _ in 0..if values > 1 { data.count()? } else { 1 } {
        let place = *data;
        let position = if values > 1 { data.unsigned()? } else { 0 };
        let position = data.check_index(position, values, "value")?;
        let (count, is_pairs) = data.flagged()?;
        let numbers = (0..data.check_count(count)?).map(|_| data.unsigned()).collect::<Read<_>>()?;
        orders.push(UseOrder { position, numbers, is_pairs, place });
    }
    Ok(orders)
}

impl UseOrder<'_> {
    /// `uses` in this order, unless it is no permutation of them.
    fn arrange(&self, uses: &[Use]) -> Option<Vec<Use>> {
        let mut targets = self.numbers.clone();
        if self.is_pairs {
            let (pairs, []) = self.numbers.as_chunks() else { return None };
            targets = (0..uses.len() as u64).collect();
            for &[from, to] in pairs {
                *targets.get_mut(usize::try_from(from).ok()?)? = to;
            }
        }
        if targets.len() != uses.len() {
            return None;
        }
        let mut arranged = vec![None; uses.len()];
        for (&target, &one) in targets.iter().zip(uses) {
            *arranged.get_mut(usize::try_from(target).ok()?)? = Some(one);
        }
        arranged.into_iter().collect()
    }
}

/// Orders the uses of some values inside `holder`.
pub(super) fn apply(
    ir: &mut Ir,
    holder: Op,
    orders: &FxHashMap<Value, UseOrder<'_>>,
    in_file_order: &[Value],
) -> Read<()> {
    if orders.is_empty() {
        return Ok(());
    }
    let mut numbers: FxHashMap<Op, usize> = FxHashMap::default();
    holder.walk(ir, &mut |op| {
        numbers.insert(op, numbers.len());
        Walk::Enter
    });
    for &value in in_file_order {
        let order = &orders[&value];
        let mut uses: Vec<Use> = value.uses(ir).collect();
        if uses.len() < 2 {
            continue;
        }
        uses.sort_by_key(|one| std::cmp::Reverse((numbers[&one.op()], one.index())));
        let mismatch = || order.place.error(format_args!("this is no order of the value's {} uses", uses.len()));
        // Setting an operand moves its use to the front.
        for one in order.arrange(&uses).ok_or_else(mismatch)?.into_iter().rev() {
            ir.set_operand(one.op(), one.index(), value);
        }
    }
    Ok(())
}
