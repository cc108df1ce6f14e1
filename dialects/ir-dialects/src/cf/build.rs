//! Builders for `cf` ops.
//!
//! ```
//! use ir_core::{InsertPoint, Ir, Location, Rewriter, Type};
//! use ir_dialects::{cf, func};
//!
//! let mut ir = Ir::new(&ir_dialects::context());
//! let mut rw = Rewriter::at_end(&mut ir);
//! let location = Location::UNKNOWN;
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
    Br::build(arguments, target).at(location)
}

/// `cf.cond_br`. Each block comes with the values for its arguments.
pub fn branch_if(
    condition: Value,
    if_true: (Block, &[Value]),
    if_false: (Block, &[Value]),
    location: Location,
) -> OpState {
    CondBr::build(condition, if_true.1, if_false.1, if_true.0, if_false.0).at(location)
}

/// `cf.assert`, which stops the program with `message` unless `condition` holds.
pub fn assert(condition: Value, message: &str, location: Location) -> OpState {
    Assert::build(condition).msg(Attr::string(message)).at(location)
}
