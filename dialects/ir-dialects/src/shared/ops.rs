//! Help for declaring ops.

use ir_core::{Ir, Op, Traits};

/// The traits of arithmetic.
pub(crate) const ELEMENTWISE: Traits = Traits::PURE.union(Traits::ELEMENTWISE);

/// For `speculatable_if`, where nothing in the IR can prove what an op demands of its operands.
pub(crate) fn never(_: &Ir, _: Op) -> bool {
    false
}

/// The number of an op's last operand group.
pub(crate) fn last_group(ir: &Ir, op: Op) -> usize {
    op.def(ir).operands().len() - 1
}

/// Declares a table of ops that have the same operands, and one `result`.
macro_rules! alike_ops {
    (
        $list:ident: $operands:tt -> $result:ident;
        $($(#[$doc:meta])* $view:ident = $name:literal => $describe:expr;)*
    ) => {
        ir_core::ops! {
            pub(super) const $list;
            $($(#[$doc])* pub $view = $name operands $operands results(result: $result) => $describe;)*
        }
    };
}
pub(crate) use alike_ops;

/// Declares a view of all ops whose name passes a test.
macro_rules! op_family {
    ($(#[$doc:meta])* $visibility:vis $view:ident = $accepts:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        $visibility struct $view(ir_core::Op);

        impl ir_core::OpView for $view {
            fn accepts(name: ir_core::OpName) -> bool {
                let accepts: fn(ir_core::OpName) -> bool = $accepts;
                accepts(name)
            }

            fn wrap(op: ir_core::Op) -> Self {
                Self(op)
            }

            fn op(self) -> ir_core::Op {
                self.0
            }
        }

        impl std::ops::Deref for $view {
            type Target = ir_core::Op;

            fn deref(&self) -> &ir_core::Op {
                &self.0
            }
        }
    };
}
pub(crate) use op_family;
