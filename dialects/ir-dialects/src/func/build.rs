//! Builders for `func` ops.
//!
//! ```
//! use ir_core::{InsertPoint, Ir, Location, Rewriter, Type};
//! use ir_dialects::func::build;
//!
//! let mut ir = Ir::new(&ir_dialects::context());
//! let mut rw = Rewriter::at_end(&mut ir);
//!
//! let (_, entry) = build::function(&mut rw, "identity", &[Type::I32], &[Type::I32], Location::UNKNOWN);
//! let argument = entry.argument(&rw, 0);
//! rw.set_insert_point(InsertPoint::End(entry));
//! rw.insert(build::return_values(&[argument], Location::UNKNOWN));
//! ir.verify()?;
//! # Ok::<(), ir_core::Error>(())
//! ```

use ir_core::{Attr, Block, Location, Name, Op, OpState, Rewriter, Type, Value, Visibility};

use super::ops::{Call, Func, Return};

fn header(name: &str, inputs: &[Type], results: &[Type], location: Location) -> OpState {
    Func::build().sym_name(Name::new(name)).function_type(Type::function(inputs, results)).at(location)
}

/// Inserts a public `func.func`. Gives it, and its entry block, which has the arguments and no ops yet.
pub fn function(
    rw: &mut Rewriter<'_>,
    name: &str,
    inputs: &[Type],
    results: &[Type],
    location: Location,
) -> (Op, Block) {
    let function = rw.insert(header(name, inputs, results, location));
    (function, rw.create_block(function.region(rw, 0), None, inputs, location))
}

/// A private `func.func` without a body.
pub fn declaration(name: &str, inputs: &[Type], results: &[Type], location: Location) -> OpState {
    header(name, inputs, results, location).with("sym_visibility", Attr::string(Visibility::Private.keyword()))
}

/// `func.call` of the function called `callee`.
pub fn call(callee: &str, arguments: &[Value], results: &[Type], location: Location) -> OpState {
    Call::build(arguments).callee(Attr::symbol_ref(Name::new(callee))).outputs(results).at(location)
}

/// `func.return`
pub fn return_values(values: &[Value], location: Location) -> OpState {
    Return::build(values).at(location)
}
