//! The C++ in ODS records: predicates, type transforms, builder calls and default values.
//!
//! Nearly all of it is one expression in a small, fixed vocabulary, and that is evaluated. Whatever
//! lies outside the vocabulary is *unknown*, and so is any result that depends on it.

pub(super) mod builders;
mod classes;
mod datum;
mod numbers;
mod parse;
mod scope;
mod tokens;
mod vocabulary;

use std::sync::Arc;

pub(super) use classes::{Class, Family};
pub use datum::Datum;
use ir_core::Ir;
pub(super) use numbers::NumberType;
pub(super) use scope::Scope;
pub(super) use tokens::{is_word, tokenize};

/// A C++ function that the user has written in Rust.
pub(super) type BoundFunction = Arc<dyn Fn(Option<&Ir>, &[Datum]) -> Option<Datum> + Send + Sync>;

type Builtin = fn(Option<&Ir>, &[Datum]) -> Option<Datum>;

#[derive(Clone)]
enum Expr {
    Unknown,
    /// A builder or a context. No computation here needs one, so calls drop it from their arguments.
    Context,
    Constant(Datum),
    /// A place on the stack, which holds the snippet's variables and then those of lambdas.
    Variable(usize),
    Not(Box<Expr>),
    /// `&&` or `||`, by the operand value that decides it.
    Connective {
        decided_by: bool,
        operands: Vec<Expr>,
    },
    Choice(Box<[Expr; 3]>),
    Builtin(Builtin, Vec<Expr>),
    Bound(BoundFunction, Vec<Expr>),
    /// The getter of a parameter of a dialect's type or attribute, or else a built-in method.
    Getter {
        name: Box<str>,
        otherwise: Option<Builtin>,
        receiver: Box<Expr>,
    },
    IsA(Vec<Class>, Box<Expr>),
    Cast {
        class: Class,
        may_fail: bool,
        subject: Box<Expr>,
    },
    Convert(NumberType, Box<Expr>),
    Build(Class, Vec<Expr>),
    /// Not a value: a call or `all_of` takes its body.
    Lambda(Box<Expr>),
    Let {
        value: Box<Expr>,
        body: Box<Expr>,
    },
    /// `all_of` or `any_of`, by the answer of the body that decides it.
    Quantifier {
        decided_by: bool,
        list: Box<Expr>,
        body: Box<Expr>,
    },
}

/// A snippet, ready to run.
#[derive(Clone)]
pub(super) struct Snippet {
    expr: Arc<Expr>,
    is_known: bool,
}

impl Snippet {
    /// Whether all of it lies within the vocabulary.
    pub fn is_known(&self) -> bool {
        self.is_known
    }

    /// Its value for the variables of its [`Scope`], or `None` if that is unknown.
    pub fn value(&self, ir: Option<&Ir>, variables: &[Datum]) -> Option<Datum> {
        Machine { ir, variables, locals: Vec::new(), spare_rounds: MOST_INNER_ROUNDS }.value(&self.expr)
    }

    /// Whether it is true, or `None` if that is unknown.
    pub fn holds(&self, ir: Option<&Ir>, variables: &[Datum]) -> Option<bool> {
        self.value(ir, variables).map(|value| value.is_true())
    }

    /// Whether it is true or unknown, which is all that a verifier can ask.
    pub fn allows(&self, ir: Option<&Ir>, variables: &[Datum]) -> bool {
        self.holds(ir, variables) != Some(false)
    }
}

/// Whether `name` is the getter that ODS makes for `part`, as `getElementType` is for `element_type`.
pub(super) fn is_getter_of(name: &str, part: &str) -> bool {
    let letters = |text: &str| text.replace('_', "").to_ascii_lowercase();
    name.strip_prefix("get").is_some_and(|rest| rest.len() <= part.len() && letters(rest) == letters(part))
}

/// Loops in lambdas multiply their work. Past this many rounds in all, their results are unknown.
const MOST_INNER_ROUNDS: usize = 1 << 16;

struct Machine<'a> {
    ir: Option<&'a Ir>,
    variables: &'a [Datum],
    locals: Vec<Datum>,
    spare_rounds: usize,
}

/// One `decided_by` among the answers decides. Otherwise, one that is unknown leaves it unknown.
fn decide(decided_by: bool, answers: impl Iterator<Item = Option<bool>>) -> Option<Datum> {
    let mut is_known = true;
    for answer in answers {
        if answer == Some(decided_by) {
            return Some(decided_by.into());
        }
        is_known &= answer.is_some();
    }
    is_known.then(|| (!decided_by).into())
}

impl Machine<'_> {
    fn truth(&mut self, expr: &Expr) -> Option<bool> {
        self.value(expr).map(|value| value.is_true())
    }

    fn values(&mut self, exprs: &[Expr]) -> Option<Vec<Datum>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn with_local(&mut self, local: Datum, body: &Expr) -> Option<Datum> {
        self.locals.push(local);
        let value = self.value(body);
        self.locals.pop();
        value
    }

    fn value(&mut self, expr: &Expr) -> Option<Datum> {
        match expr {
            Expr::Unknown | Expr::Context | Expr::Lambda(_) => None,
            Expr::Constant(datum) => Some(datum.clone()),
            Expr::Variable(place) => {
                let value = self.variables.iter().chain(&self.locals).nth(*place)?;
                (*value != Datum::Unknown).then(|| value.clone())
            }
            Expr::Convert(ty, operand) => ty.convert(&self.value(operand)?),
            Expr::Not(operand) => Some((!self.truth(operand)?).into()),
            Expr::Connective { decided_by, operands } => {
                decide(*decided_by, operands.iter().map(|operand| self.truth(operand)))
            }
            Expr::Choice(parts) => {
                let chosen = if self.truth(&parts[0])? { 1 } else { 2 };
                self.value(&parts[chosen])
            }
            Expr::Builtin(call, arguments) => call(self.ir, &self.values(arguments)?),
            Expr::Bound(call, arguments) => call(self.ir, &Datum::for_rust(&self.values(arguments)?)),
            Expr::Getter { name, otherwise, receiver } => {
                let receiver = self.value(receiver)?;
                let Some((def, stored)) = receiver.as_item().and_then(|item| item.as_parametric()) else {
                    return (*otherwise)?(self.ir, &[receiver]);
                };
                match def.parameters().iter().zip(stored).find(|entry| is_getter_of(name, entry.0.name())) {
                    Some((parameter, &stored)) => Datum::loaded_from(parameter, stored),
                    None => (*otherwise)?(self.ir, &[receiver]),
                }
            }
            Expr::IsA(classes, subject) => {
                let subject = self.value(subject)?;
                decide(true, classes.iter().map(|class| class.contains(self.ir, &subject)))
            }
            Expr::Cast { class, may_fail, subject } => {
                let subject = self.value(subject)?;
                match class.contains(self.ir, &subject) {
                    Some(false) => may_fail.then_some(Datum::Null),
                    None if *may_fail => None,
                    _ => Some(subject),
                }
            }
            Expr::Build(class, arguments) => class.build(&self.values(arguments)?),
            Expr::Let { value, body } => {
                let value = self.value(value)?;
                self.with_local(value, body)
            }
            Expr::Quantifier { decided_by, list, body } => {
                let items = self.value(list)?.elements()?;
                if !self.locals.is_empty() {
                    self.spare_rounds = self.spare_rounds.checked_sub(items.len())?;
                }
                decide(*decided_by, items.iter().map(|item| Some(self.with_local(item.clone(), body)?.is_true())))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ir_core::{Attr, Type};

    use super::*;
    use crate::ods::catalog::Catalog;

    fn run(text: &str, subject: impl Into<Datum>) -> Option<Datum> {
        Scope::new(&Catalog::default(), "", &["_self"]).compile(text).value(None, &[subject.into()])
    }

    #[test]
    fn predicates_are_true_false_or_unknown() {
        let matrix = Type::tensor(&[2, 3], Type::F32);
        for (text, expected) in [
            ("::llvm::isa<::mlir::VectorType, TensorType>($_self)", Some(true)),
            ("cast<ShapedType>($_self).getRank() * 2 + 1 == 5u", Some(true)),
            ("cast<ShapedType>($_self).getShape() == ArrayRef<int64_t>({2, 4})", Some(false)),
            ("[](Type e) { return e.isF32(); }(cast<ShapedType>($_self).getElementType())", Some(true)),
            ("llvm::all_of(cast<ShapedType>($_self).getShape(), [&](auto n) { return n > 2; })", Some(false)),
            ("(isNice($_self)) && ($_self.isIndex())", Some(false)),
            ("(isNice($_self)) || (!$_self.isIndex())", Some(true)),
            ("([&] { for (;;) {} }()) || ($_self.isIndex())", None),
            ("1 / 0", None),
            ("((", None),
        ] {
            assert_eq!(run(text, matrix), expected.map(Datum::from), "{text}");
        }
    }

    #[test]
    fn integers_have_the_types_of_cpp() {
        for (text, expected) in [
            ("$_self.getValue().getZExtValue() < 64", Some(false)),
            ("$_self.getValue().getZExtValue() > 64", Some(true)),
            ("$_self.getValue().getSExtValue() < 64", Some(true)),
            ("$_self.getInt() < 1ull", Some(false)),
            ("$_self.getType().getWidth() - 65 > 0", None),
            ("$_self.getType().getWidth() - 65u > 0", Some(true)),
            ("$_self.getType().getWidth() / 8 == 8", Some(true)),
            ("static_cast<uint8_t>($_self.getInt()) == 255", Some(true)),
            ("static_cast<unsigned>($_self.getInt()) < 3", Some(false)),
            ("static_cast<Mystery>($_self.getInt()) < 3", None),
            ("[](uint64_t n) { return n < 3; }($_self.getInt())", Some(false)),
            ("$_self.getValue() + 1 == 0", Some(true)),
            ("($_self.getValue().getZExtValue() & ~(7u)) == 0xfffffff8", Some(true)),
            ("(1 << 31) > 0", None),
            ("0.1f == 0.1", Some(false)),
            ("$_self == 3", None),
            ("mine::isDynamic($_self.getInt())", None),
            ("SmallVector<int64_t>(2) == 2", None),
        ] {
            assert_eq!(run(text, Attr::int(Type::I64, -1)), expected.map(Datum::from), "{text}");
        }
        assert_eq!(run("$_self.getValue().getSExtValue()", Attr::bool(true)), Some(Datum::Int(-1)));
    }

    #[test]
    fn builder_calls_give_types_and_attributes() {
        for (text, expected) in [
            ("$_builder.getIntegerType(8, /*isSigned=*/false)", "ui8"),
            ("::mlir::VectorType::get({4}, $_builder.getType<BFloat16Type>());", "vector<4xbf16>"),
            ("IntegerType::get($_self.getContext(), cast<VectorType>($_self).getShape()[0])", "i16"),
            ("getI1SameShape($_self)", "vector<16xi1>"),
            ("$_builder.getI64ArrayAttr({1, -2})", "[1, -2]"),
            ("$_builder.getFloatAttr($_builder.getF32Type(), 0.5f)", "5.000000e-01 : f32"),
        ] {
            let found = run(text, Type::vector(&[16], Type::F32))
                .and_then(|datum| datum.as_attr().or(datum.as_type().map(Attr::from)));
            assert_eq!(found.map(|attr| attr.to_string()).as_deref(), Some(expected), "{text}");
        }
    }

    #[test]
    fn invalid_types_and_runaway_snippets_are_unknown() {
        let deep = [
            "(".repeat(100_000),
            "!".repeat(100_000),
            "1+".repeat(100_000) + "1",
            format!("$_self{}", ".getType()".repeat(100_000)),
            format!("{}true{}", "all_of({1, 2, 3}, [](int n) { return ".repeat(30), "; })".repeat(30)),
            format!(
                "[](int l) {{ return {}l == l{}; }}(1)",
                "[](auto l) { return ".repeat(30),
                "; }({l, l, l})".repeat(30)
            ),
        ];
        for text in deep.iter().map(String::as_str).chain([
            "$_builder.getIntegerType(1 << 40)",
            "VectorType::get({-1}, $_self)",
            "MemRefType::get({2}, $_builder.getNoneType())",
            "VectorType::get({2}, $_self).clone(RankedTensorType::get({}, $_self))",
            "$_builder.getDenseIndexArrayAttr({})",
        ]) {
            assert_eq!(run(text, Type::F32), None);
        }
    }
}
