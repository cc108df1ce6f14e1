//! Builders for `cf` ops.
//!
//! ```
//! use ir_core::{InsertPoint, Ir, Location, Rewriter, Type};
//! use ir_dialects::{cf, func};
//!
//! let mut ir = Ir::new(&ir_dialects::context());
//! let (mut rw, location) = (Rewriter::at_end(&mut ir), Location::UNKNOWN);
//!
//! let (function, entry) = func::build::function(&mut rw, "spin", &[Type::I1], &[], location);
//! let [test, exit] = [(); 2].map(|()| rw.create_block(function.region(&rw, 0), None, &[], location));
//! let goes_on = entry.argument(&rw, 0);
//! for (block, terminator) in [
//!     (entry, cf::build::branch(test, &[], location)),
//!     (test, cf::build::branch_if(goes_on, (test, &[]), (exit, &[]), location)),
//!     (exit, func::build::return_values(&[], location)),
//! ] {
//!     rw.at(InsertPoint::End(block), |rw| rw.insert(terminator));
//! }
//! ir.verify()?;
//! # Ok::<(), ir_core::Error>(())
//! ```

use ir_core::{Attr, Block, Location, OpState, Value};

use super::ops::{Assert, Br, CondBr};

/// `cf.br`
pub fn branch(target: Block, arguments: &[Value], location: Location) -> OpState {
    Br::at(location).operands(arguments).successor(target)
}

/// `cf.cond_br`. Each block comes with the values for its arguments.
pub fn branch_if(
    condition: Value,
    if_true: (Block, &[Value]),
    if_false: (Block, &[Value]),
    location: Location,
) -> OpState {
    let state = CondBr::at(location).operand(condition).operands(if_true.1).operands(if_false.1);
    state.successor(if_true.0).successor(if_false.0)
}

/// `cf.assert`, which stops the program with `message` unless `condition` holds.
pub fn assert(condition: Value, message: &str, location: Location) -> OpState {
    Assert::at(location).operand(condition).with("msg", Attr::string(message))
}
