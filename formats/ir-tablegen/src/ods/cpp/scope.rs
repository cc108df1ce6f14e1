//! What the names and the calls in a snippet mean.

use super::{Class, Datum, Expr, NumberType, is_getter_of, vocabulary};
use crate::ods::catalog::Catalog;

/// A name such as `::llvm::isa<A, B>`.
pub(super) struct Path<'a> {
    pub segments: Vec<&'a str>,
    pub template_arguments: Vec<Vec<&'a str>>,
}

/// Whether a name with this qualifier is one of MLIR's, LLVM's or C++'s own. A dialect may give the
/// same name another meaning.
pub(super) fn is_upstream(qualifier: &[&str]) -> bool {
    matches!(qualifier, [] | ["llvm" | "mlir" | "std" | "ShapedType"] | ["mlir", "ShapedType"])
}

/// What the names in a snippet can refer to.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub catalog: &'a Catalog,
    pub namespace: &'a str,
    /// Without their `$`.
    pub variables: &'a [&'a str],
}

impl<'a> Scope<'a> {
    pub fn new(catalog: &'a Catalog, namespace: &'a str, variables: &'a [&'a str]) -> Self {
        Self { catalog, namespace, variables }
    }

    fn class(&self, segments: &[&str]) -> Option<Class> {
        self.catalog.class(segments, self.namespace)
    }

    /// The meaning of a call of a method, if it has a known one.
    pub(super) fn method_call(&self, receiver: Expr, path: &Path<'_>, mut arguments: Vec<Expr>) -> Option<Expr> {
        let name = *path.segments.last()?;
        let has_getter = match &receiver {
            Expr::Cast { class: Class::Item(_, def), .. } => {
                def.parameters().iter().any(|parameter| is_getter_of(name, parameter.name()))
            }
            Expr::Cast { class: Class::Builtin(_), .. } | Expr::Context => false,
            _ => self.catalog.parameter_names().any(|parameter| is_getter_of(name, parameter)),
        };
        let otherwise = vocabulary::method(name);
        match receiver {
            _ if name == "getContext" => Some(Expr::Context),
            Expr::Context => self.call(path, arguments),
            _ if has_getter && arguments.is_empty() => {
                Some(Expr::Getter { name: name.into(), otherwise, receiver: receiver.into() })
            }
            // Its methods are its own, whatever they are called.
            Expr::Cast { class: Class::Item(..) | Class::Interface(_), .. } => None,
            // An op's class has these getters for parts of the same names.
            Expr::Cast { class: Class::Op(_), .. } if matches!(name, "getType" | "getOperands" | "getResults") => None,
            _ if otherwise.is_some() && arguments.len() > vocabulary::most_arguments(name) => None,
            _ => {
                arguments.insert(0, receiver);
                match otherwise {
                    _ if !path.template_arguments.is_empty() => {
                        self.templated(name, &path.template_arguments, arguments)
                    }
                    Some(method) => Some(Expr::Builtin(method, arguments)),
                    None => self.catalog.function(name).map(|bound| Expr::Bound(bound, arguments)),
                }
            }
        }
    }

    /// The meaning of a call, if it has a known one.
    pub(super) fn call(&self, path: &Path<'_>, mut arguments: Vec<Expr>) -> Option<Expr> {
        let (&name, outer) = path.segments.split_last()?;
        if let Some(bound) = self.catalog.function(name) {
            return Some(Expr::Bound(bound, arguments));
        }
        let part = self.variables.iter().position(|part| is_getter_of(name, part)).filter(|_| outer.is_empty());
        match name {
            "getContext" => Some(Expr::Context),
            "get" => self.build(self.class(outer)?, arguments),
            _ if !is_upstream(outer) => None,
            "all_of" | "any_of" | "none_of" => {
                let Ok([list, Expr::Lambda(body)]) = <[Expr; 2]>::try_from(arguments) else { return None };
                let quantifier = Expr::Quantifier { decided_by: name != "all_of", list: list.into(), body };
                Some(if name == "none_of" { Expr::Not(quantifier.into()) } else { quantifier })
            }
            "StringRef" if arguments.is_empty() => Some(Expr::Constant(Datum::Text("".into()))),
            "ArrayRef" | "SmallVector" | "TypeRange" if arguments.is_empty() => {
                Some(Expr::Constant(Datum::list::<Datum>([])))
            }
            "StringRef" => Some(Expr::Builtin(vocabulary::text_of, arguments)),
            "ArrayRef" | "SmallVector" => Some(Expr::Builtin(vocabulary::elements_of, arguments)),
            "TypeRange" => Some(Expr::Builtin(vocabulary::types_of, arguments)),
            "static_cast" => {
                let target = path.template_arguments.first()?;
                let operand = arguments.pop()?;
                match NumberType::named(&target.join(" ")).or_else(|| NumberType::named(&target.join("::"))) {
                    Some(ty) => Some(Expr::Convert(ty, operand.into())),
                    None => matches!(self.class(target)?, Class::Enum(..)).then_some(operand),
                }
            }
            _ if !path.template_arguments.is_empty() => self.templated(name, &path.template_arguments, arguments),
            _ if arguments.is_empty() && part.is_some() => part.map(Expr::Variable),
            _ => Some(match vocabulary::function(name) {
                Some(function) => Expr::Builtin(function, arguments),
                // `getI32Type()` and `getStringAttr(...)` of a builder.
                None => Expr::Build(Class::made_by(name.strip_prefix("get")?)?, arguments),
            }),
        }
    }

    /// The `get` of a class.
    fn build(&self, class: Class, arguments: Vec<Expr>) -> Option<Expr> {
        match class {
            _ if !class.can_build() => None,
            Class::Item(_, def) => Some(Expr::Bound(self.catalog.builder(def)?, arguments)),
            _ => Some(Expr::Build(class, arguments)),
        }
    }

    fn templated(&self, name: &str, names: &[Vec<&str>], mut arguments: Vec<Expr>) -> Option<Expr> {
        let classes: Vec<Class> = names.iter().map(|segments| self.class(segments)).collect::<Option<_>>()?;
        let class = *classes.first()?;
        let is_testable = classes.iter().all(|class| class.can_test());
        match name {
            "getType" | "getAttr" => self.build(class, arguments),
            "isa" | "isa_and_nonnull" | "isa_and_present" | "hasTrait" if is_testable => {
                Some(Expr::IsA(classes, arguments.pop()?.into()))
            }
            "cast" => Some(Expr::Cast { class, may_fail: false, subject: arguments.pop()?.into() }),
            "dyn_cast" | "dyn_cast_or_null" | "dyn_cast_if_present" if is_testable => {
                Some(Expr::Cast { class, may_fail: true, subject: arguments.pop()?.into() })
            }
            "getDefiningOp" if is_testable => {
                let subject = Expr::Builtin(vocabulary::method(name)?, arguments).into();
                Some(Expr::Cast { class, may_fail: true, subject })
            }
            _ => None,
        }
    }
}
