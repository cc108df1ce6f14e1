//! A pass over a module: symbols first, then the bodies on threads, then what those need declared.

use ir_core::{Diagnostic, Ir, Name, Op, OpName, Traits, Walk};
use ir_dialects::{func, memref as standard};
use ir_lower::for_llvm::Expansion;
use ir_pass::{Pass, PassContext, PassOutcome};
use rustc_hash::FxHashMap;

use super::body::Lowerer;
use super::types::TypeMap;
use super::{Options, Refusal, Rule, calls, control, functions, memref, runtime, scalars, vector};

pub(super) struct ToLlvm {
    name: &'static str,
    pub options: Options,
    pub expansion: Expansion,
    pub rules: FxHashMap<OpName, Rule>,
    /// The ops that become one other.
    pub counterparts: FxHashMap<OpName, OpName>,
}

/// What the threads know of the module.
pub(super) struct Module<'a> {
    pub pass: &'a ToLlvm,
    pub index_width: u32,
    /// Each symbol, by its table and name.
    symbols: FxHashMap<(Op, Name), Op>,
    /// The functions that this pass has made, whose bodies still take the old arguments.
    pub new_functions: FxHashMap<Op, functions::Convention>,
    /// Whether one of those takes or gives a memref as a bare pointer.
    pub passes_bare_pointers: bool,
}

impl Module<'_> {
    /// The symbol that `user` means, if it is in the op that the pass runs on.
    pub fn symbol(&self, ir: &Ir, user: Op, name: Name) -> Option<Op> {
        self.symbols.get(&(user.symbol_table(ir)?, name)).copied()
    }
}

pub(super) fn refused(ir: &Ir, op: Op, why: &Refusal) -> Diagnostic {
    Diagnostic::error(format!("`{}` cannot be lowered to LLVM: {why}", op.name(ir))).at(op.location(ir))
}

/// Whether the regions of `op` can be lowered by themselves.
pub(super) fn is_unit(ir: &Ir, op: Op) -> bool {
    op.has(ir, Traits::ISOLATED) && !op.has(ir, Traits::SYMBOL_TABLE)
}

/// The ops in `root` that are in no unit.
fn outer_ops(ir: &Ir, root: Op) -> Vec<Op> {
    let mut ops = Vec::new();
    root.walk(ir, &mut |op| {
        ops.extend((op != root).then_some(op));
        if is_unit(ir, op) { Walk::Skip } else { Walk::Enter }
    });
    ops
}

impl ToLlvm {
    pub fn new(name: &'static str, options: Options) -> Self {
        let tables = [scalars::RULES, control::RULES, calls::RULES, memref::RULES, vector::RULES];
        let mut rules: FxHashMap<OpName, Rule> = tables.into_iter().flatten().copied().collect();
        rules.extend(scalars::COUNTERPARTS.iter().map(|row| (row.0, scalars::counterpart as Rule)));
        Self {
            name,
            expansion: Expansion::for_llvm(options.divides_plainly, options.is_complete),
            options,
            rules,
            counterparts: scalars::COUNTERPARTS.iter().copied().collect(),
        }
    }

    /// Lowers the functions, without their bodies, and the globals. Tells whether there were any.
    fn lower_symbols(&self, ir: &mut Ir, root: Op, module: &mut Module<'_>) -> Result<bool, Diagnostic> {
        let mut types = TypeMap::new(module.index_width);
        let mut changed = false;
        for op in outer_ops(ir, root) {
            let outcome = if !self.options.takes(op.name(ir).dialect()) {
                continue;
            } else if let Some(function) = op.cast::<func::ops::Func>(ir) {
                functions::lower(ir, function, module, &mut types)
            } else if let Some(global) = op.cast::<standard::ops::Global>(ir) {
                memref::lower_global(ir, global, &mut types)
            } else {
                continue;
            };
            match outcome {
                Ok(()) => changed = true,
                Err(why) if self.options.is_complete => return Err(refused(ir, op, &why)),
                Err(_) => {}
            }
        }
        Ok(changed)
    }
}

impl Pass for ToLlvm {
    fn name(&self) -> &str {
        self.name
    }

    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let mut module = Module {
            pass: self,
            index_width: self.options.index_width.or_else(|| super::types::index_width(ir, root)).unwrap_or(64),
            symbols: FxHashMap::default(),
            new_functions: FxHashMap::default(),
            passes_bare_pointers: false,
        };
        let mut changed = self.lower_symbols(ir, root, &mut module)?;
        let outer = outer_ops(ir, root);
        module.symbols = outer.iter().filter_map(|&op| Some(((op.parent(ir)?, op.symbol_name(ir)?), op))).collect();

        let lower = |ir: &mut Ir, op: Op| Lowerer::new(ir, &module, op).run();
        let units: Vec<Op> = outer.into_iter().filter(|&op| is_unit(ir, op)).collect();
        let mut needs = Vec::new();
        let mut bodies = ir.edit_bodies(&units, lower);
        bodies.push(lower(ir, root));
        for body in bodies {
            let body = body?;
            changed |= body.changed;
            needs.extend(body.needs);
        }
        runtime::provide(ir, needs)?;
        Ok(changed.into())
    }
}
