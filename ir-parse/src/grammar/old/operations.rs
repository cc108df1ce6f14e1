//! Old spellings around ops.

use ir_core::{Attr, OpName, OpParser, OpState, Region, Type, Values};
use ir_core::{Era, internal::methods::*};

use crate::frontend::{Stop, TokenStream, nested};
use crate::grammar::backend::Backend;
use crate::grammar::operations::{custom, operation};
use crate::grammar::{Input, Parsed, Rule, State, T, Token, rule};

impl State<'_> {
    /// What reads the op that `token` names, if that is an old name. `today` is what it means now.
    pub fn old_op(&self, token: Token, today: Option<OpName>) -> Option<OpName> {
        let upgrade = self.shared.upgrade?;
        let written = self.text[token.range()].trim_matches('"');
        upgrade.ops?.op(self.ir.context(), written, token.kind == T::String, today, upgrade.era)
    }

    /// Lets a lone name without a count stand for all `results`, as every name once did.
    #[cold]
    pub fn name_all_results(&self, groups: &mut [(Token, Option<u32>)], results: usize) -> bool {
        let ([(_, count @ None)], true) = (groups, self.upgrades() && results > 0) else { return false };
        *count = Some(results as u32);
        true
    }
}

/// Reads the op called `name` again from the end of `head`, in the syntax that it used to have.
/// Today's has failed, with the errors from number `errors` on. If both fail, the one that came
/// further is the one to complain.
#[cold]
pub(in crate::grammar) fn former_syntax(
    input: &mut Input<'_, '_>,
    head: Token,
    name: OpName,
    errors: usize,
) -> Parsed<OpState> {
    let failed_at = input.upcoming().start;
    let state = input.state();
    let former = state.shared.upgrade.and_then(|upgrade| upgrade.ops?.former_syntax(name));
    let former = former.filter(|_| head.kind != T::String).ok_or(Stop)?;
    let complaints = state.take_errors_from(errors);
    let mut op = OpState::new(former, state.locate(head.start));
    input.jump_to(head.end as usize);
    let parsed = custom(input, &mut op);
    if parsed.is_err() && input.upcoming().start <= failed_at {
        input.jump_to(failed_at as usize);
        input.state().take_errors_from(errors);
        for error in complaints {
            input.state().report(error);
        }
    }
    parsed.map(|()| op)
}

/// successor-operands = "(" (operand % "," ":" type % ",")? ")" ("," successor successor-operands?)*
///
/// The rest of a list of successors, from the first that has operands. These join the op's own, of
/// which there are `own`, and `operand_segment_sizes` tells them apart, as in the releases that
/// followed.
#[cold]
pub(in crate::grammar) fn successor_operands(input: &mut Input<'_, '_>, op: &mut OpState, own: usize) -> Parsed<()> {
    let mut backend = Backend::new(input);
    let mut parser = OpParser::new(&mut backend);
    let mut sizes = vec![0; op.successors.len()];
    sizes[0] = own as i64;
    loop {
        let mut values = Values::new();
        if parser.eat("(") {
            values = parser.typed_operands()?;
            parser.expect(")")?;
        }
        sizes.push(values.len() as i64);
        op.operands.extend(values);
        if !parser.eat(",") {
            op.set("operand_segment_sizes", Attr::int_array(Type::I32, &sizes));
            return Ok(());
        }
        op.successors.push(parser.successor()?);
    }
}

/// Takes the label that the body of a loop could have, and that nothing could refer to.
#[cold]
pub(in crate::grammar) fn skip_entry_label(input: &mut Input<'_, '_>) -> bool {
    let end = input.upcoming().end;
    let state = input.state();
    let is_bare = state.is_as_old_as(Era::Standard) && super::kinds_from(state.text, end).next() == Some(T::Colon);
    is_bare && input.eat(T::CaretIdentifier) && input.eat(T::Colon)
}

/// The region after an `else` that has no braces, but only another `if`.
pub(in crate::grammar) fn else_if<'s>() -> impl Rule<'s, Region> {
    rule(|input| {
        let region = input.state().ir.create_region();
        let block = input.state().ir.append_block(region);
        input.parse(nested(1, rule(|input| operation(input, block)))).map(|()| region)
    })
}
