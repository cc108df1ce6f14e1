//! Makes `func` ops at a rewriter's insertion point.
//!
//! ```
//! use ir_core::{InsertPoint, Ir, Location, Rewriter, Type};
//! use ir_dialects::func::build;
//!
//! let mut ir = Ir::new(&ir_dialects::context());
//! let module = ir.root().region(&ir, 0).entry(&ir).unwrap();
//! let mut rw = Rewriter::new(&mut ir);
//! rw.set_insert_point(InsertPoint::End(module));
//!
//! let (_, entry) = build::function(&mut rw, Location::UNKNOWN, "identity", &[Type::I32], &[Type::I32]);
//! let argument = entry.argument(&rw, 0);
//! rw.set_insert_point(InsertPoint::End(entry));
//! build::return_values(&mut rw, Location::UNKNOWN, &[argument]);
//! ir.verify()?;
//! # Ok::<(), ir_core::Error>(())
//! ```

use ir_core::{Attr, Block, Location, Name, Op, OpState, Rewriter, Type, Value, Visibility};

use super::ops::{Call, Func, Return};

fn header(location: Location, name: &str, inputs: &[Type], results: &[Type]) -> OpState {
    Func::at(location).with("sym_name", Name::new(name)).with("function_type", Type::function(inputs, results))
}

/// A public `func.func`, and its entry block, which has the arguments and no ops yet.
pub fn function(
    rw: &mut Rewriter<'_>,
    location: Location,
    name: &str,
    inputs: &[Type],
    results: &[Type],
) -> (Op, Block) {
    let function = rw.insert(header(location, name, inputs, results));
    (function, rw.create_block(function.region(rw, 0), None, inputs, location))
}

/// A private `func.func` without a body.
pub fn declaration(rw: &mut Rewriter<'_>, location: Location, name: &str, inputs: &[Type], results: &[Type]) -> Op {
    let private = Attr::string(Visibility::Private.keyword());
    rw.insert(header(location, name, inputs, results).with("sym_visibility", private))
}

/// A `func.call` of the function called `callee`.
pub fn call(rw: &mut Rewriter<'_>, location: Location, callee: &str, arguments: &[Value], results: &[Type]) -> Op {
    rw.insert(
        Call::at(location).with("callee", Attr::symbol_ref(Name::new(callee))).operands(arguments).results(results),
    )
}

/// A `func.return`.
pub fn return_values(rw: &mut Rewriter<'_>, location: Location, values: &[Value]) -> Op {
    rw.insert(Return::at(location).operands(values))
}
