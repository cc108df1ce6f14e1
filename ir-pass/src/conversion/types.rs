//! How types change in a conversion.

use std::sync::Arc;

use ir_core::{Ir, Location, Op, Rewriter, Type, Types, Value, Values};

type Rule = dyn Fn(&TypeConverter, Type) -> Option<Types> + Send + Sync;
type Materialize = dyn Fn(&mut Rewriter<'_>, &[Value], &[Type], Location) -> Option<Values> + Send + Sync;

/// Maps each type to one type, to none or to several. A type that no rule takes stays, apart from a function type, whose
/// parts are converted. Cloning is cheap.
///
/// ```
/// use ir_core::Type;
///
/// let converter = ir_pass::TypeConverter::default().rule(|_, ty| ty.is_index().then_some(Type::I64));
/// assert_eq!(converter.convert(Type::INDEX), Type::I64);
/// ```
#[derive(Clone, Default)]
pub struct TypeConverter {
    rules: Vec<Arc<Rule>>,
    materializers: Vec<Arc<Materialize>>,
    can_split: bool,
}

impl TypeConverter {
    /// Adds a rule, which is tried before the earlier ones. It may use the converter for nested types.
    pub fn rule(mut self, rule: impl Fn(&TypeConverter, Type) -> Option<Type> + Send + Sync + 'static) -> Self {
        self.rules.push(Arc::new(move |converter, ty| Some(Types::from_slice(&[rule(converter, ty)?]))));
        self
    }

    /// Like [`rule`](Self::rule), for types that become none or several.
    ///
    /// ```
    /// use ir_core::{Type, TypeKind};
    /// use ir_pass::TypeConverter;
    ///
    /// let flatten = TypeConverter::default().rule_to_many(|converter, ty| match ty.kind() {
    ///     TypeKind::Tuple(members) => Some(converter.convert_all(members)),
    ///     _ => None,
    /// });
    ///
    /// let pair = Type::new(TypeKind::Tuple(&[Type::I32, Type::F32]));
    /// let nothing = Type::new(TypeKind::Tuple(&[]));
    /// assert_eq!(flatten.convert(Type::function(&[pair], &[nothing])).to_string(), "(i32, f32) -> ()");
    /// ```
    pub fn rule_to_many(
        mut self,
        rule: impl Fn(&TypeConverter, Type) -> Option<Types> + Send + Sync + 'static,
    ) -> Self {
        self.rules.push(Arc::new(rule));
        self.can_split = true;
        self
    }

    pub(super) fn can_split(&self) -> bool {
        self.can_split
    }

    /// Adds a way to make a value of a wanted type from one of another, where converted and
    /// unconverted code still meet at the end. It is asked for both directions.
    pub fn materialization(
        self,
        build: impl Fn(&mut Rewriter<'_>, Value, Type, Location) -> Option<Value> + Send + Sync + 'static,
    ) -> Self {
        self.materialization_of_many(move |rewriter, inputs, wanted, location| {
            let (&[input], &[wanted]) = (inputs, wanted) else { return None };
            Some(Values::from_slice(&[build(rewriter, input, wanted, location)?]))
        })
    }

    /// Like [`materialization`](Self::materialization), for any number of values on each side: it may be asked to
    /// make a whole from its parts, and the parts from a whole. It must give one value for each wanted type.
    pub fn materialization_of_many(
        mut self,
        build: impl Fn(&mut Rewriter<'_>, &[Value], &[Type], Location) -> Option<Values> + Send + Sync + 'static,
    ) -> Self {
        self.materializers.push(Arc::new(build));
        self
    }

    /// The one type that `ty` becomes. If it becomes none or several, this gives `ty` itself.
    pub fn convert(&self, ty: Type) -> Type {
        match self.convert_to_many(ty)[..] {
            [only] => only,
            _ => ty,
        }
    }

    /// The types that `ty` becomes.
    pub fn convert_to_many(&self, ty: Type) -> Types {
        self.rules.iter().rev().find_map(|rule| rule(self, ty)).unwrap_or_else(|| {
            let function = |(inputs, results)| Type::function(&self.convert_all(inputs), &self.convert_all(results));
            Types::from_slice(&[ty.as_function().map_or(ty, function)])
        })
    }

    /// What `types` become, in one list.
    pub fn convert_all(&self, types: &[Type]) -> Types {
        types.iter().flat_map(|&ty| self.convert_to_many(ty)).collect()
    }

    /// Whether no type of `op` would change: of its operands, results and block arguments, or among its properties.
    pub fn is_legal(&self, ir: &Ir, op: Op) -> bool {
        let arguments = op.blocks(ir).flat_map(|block| block.arguments(ir));
        let values = op.operands(ir).iter().chain(op.results(ir)).chain(arguments).map(|value| value.ty(ir));
        values
            .chain(op.properties(ir).filter_map(|(_, value)| value.as_type()))
            .all(|ty| self.convert_to_many(ty)[..] == [ty])
    }

    pub(super) fn materialize(
        &self,
        rewriter: &mut Rewriter<'_>,
        inputs: &[Value],
        wanted: &[Type],
        location: Location,
    ) -> Option<Values> {
        self.materializers.iter().rev().find_map(|build| build(rewriter, inputs, wanted, location))
    }
}
