//! How types change in a conversion.

use std::sync::Arc;

use ir_core::{Ir, Location, Op, Rewriter, Type, Types, Value};

type Rule = dyn Fn(&TypeConverter, Type) -> Option<Type> + Send + Sync;
type Materialize = dyn Fn(&mut Rewriter<'_>, Value, Type, Location) -> Option<Value> + Send + Sync;

/// Maps each type to one type. A type that no rule takes stays, apart from a function type, whose
/// parts are converted. Cloning is cheap.
#[derive(Clone, Default)]
pub struct TypeConverter {
    rules: Vec<Arc<Rule>>,
    materializers: Vec<Arc<Materialize>>,
}

impl TypeConverter {
    /// Adds a rule, which is tried before the earlier ones. It may use the converter for nested types.
    pub fn rule(mut self, rule: impl Fn(&TypeConverter, Type) -> Option<Type> + Send + Sync + 'static) -> Self {
        self.rules.push(Arc::new(rule));
        self
    }

    /// Adds a way to make a value of a wanted type from one of another, where converted and
    /// unconverted code still meet at the end. It is asked for both directions.
    pub fn materialization(
        mut self,
        build: impl Fn(&mut Rewriter<'_>, Value, Type, Location) -> Option<Value> + Send + Sync + 'static,
    ) -> Self {
        self.materializers.push(Arc::new(build));
        self
    }

    /// What `ty` becomes.
    pub fn convert(&self, ty: Type) -> Type {
        let by_parts = || {
            ty.as_function()
                .map(|(inputs, results)| Type::function(&self.convert_all(inputs), &self.convert_all(results)))
        };
        self.rules.iter().rev().find_map(|rule| rule(self, ty)).or_else(by_parts).unwrap_or(ty)
    }

    /// What each of `types` becomes.
    pub fn convert_all(&self, types: &[Type]) -> Types {
        types.iter().map(|&ty| self.convert(ty)).collect()
    }

    /// Whether no type of `op` would change: of its operands, results and block arguments, or among its properties.
    pub fn is_legal(&self, ir: &Ir, op: Op) -> bool {
        let arguments = op.blocks(ir).flat_map(|block| block.arguments(ir));
        let values = op.operands(ir).iter().chain(op.results(ir)).chain(arguments).map(|value| value.ty(ir));
        values.chain(op.properties(ir).filter_map(|(_, value)| value.as_type())).all(|ty| self.convert(ty) == ty)
    }

    pub(super) fn materialize(
        &self,
        rewriter: &mut Rewriter<'_>,
        input: Value,
        wanted: Type,
        location: Location,
    ) -> Option<Value> {
        self.materializers.iter().rev().find_map(|build| build(rewriter, input, wanted, location))
    }
}
