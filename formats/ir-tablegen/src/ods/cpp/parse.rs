//! From the text of a snippet to an expression, with its names looked up on the way.

use ir_core::Name;

use super::scope::{Path, Scope, is_upstream};
use super::tokens::{is_word, number, tokenize};
use super::vocabulary::{self, OPERATORS};
use super::{Datum, Expr, NumberType, Snippet};

/// Evaluating recurses, on threads with little stack too.
const DEEPEST: usize = 160;

impl Scope<'_> {
    pub fn compile(self, text: &str) -> Snippet {
        let tokens = tokenize(text.trim().trim_end_matches(';'));
        let mut parser = Parser { scope: self, tokens: &tokens, locals: Vec::new(), depth: 0, is_known: true };
        let expr = parser.expression().filter(|_| parser.tokens.is_empty());
        Snippet { is_known: parser.is_known && expr.is_some(), expr: expr.unwrap_or(Expr::Unknown).into() }
    }
}

fn converted(ty: Option<NumberType>, expr: Expr) -> Expr {
    match ty {
        Some(ty) => Expr::Convert(ty, expr.into()),
        None => expr,
    }
}

/// Its methods give `None` for text outside the grammar. The parentheses around that text then
/// count as unknown, so one odd predicate does not spoil those that it is combined with.
struct Parser<'a> {
    scope: Scope<'a>,
    tokens: &'a [&'a str],
    /// The parameters of the lambdas around, each with its type if that is a number's.
    locals: Vec<(&'a str, Option<NumberType>)>,
    depth: usize,
    is_known: bool,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        self.tokens.first().copied().unwrap_or_default()
    }

    fn next(&mut self) -> Option<&'a str> {
        self.tokens.split_off_first().copied()
    }

    fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.next().is_some()
    }

    fn expect(&mut self, token: &str) -> Option<()> {
        self.eat(token).then_some(())
    }

    /// The tokens up to the `close` that matches an `open` just taken.
    fn skip_group(&mut self, open: &str, close: &str) -> Option<&'a [&'a str]> {
        let mut depth = 1;
        let end = self.tokens.iter().position(|&token| {
            depth += isize::from(token == open) - isize::from(token == close);
            depth == 0
        })?;
        let inside = &self.tokens[..end];
        self.tokens = &self.tokens[end + 1..];
        Some(inside)
    }

    fn unknown(&mut self) -> Expr {
        self.is_known = false;
        Expr::Unknown
    }

    fn deepen(&mut self) -> Option<()> {
        self.depth += 1;
        (self.depth <= DEEPEST).then_some(())
    }

    /// expression = connective ("?" expression ":" expression)?
    fn expression(&mut self) -> Option<Expr> {
        let depth = self.depth;
        self.deepen()?;
        let mut expr = self.connective(true)?;
        if self.eat("?") {
            let chosen = self.expression()?;
            self.expect(":")?;
            expr = Expr::Choice(Box::new([expr, chosen, self.expression()?]));
        }
        self.depth = depth;
        Some(expr)
    }

    /// connective = (binary % "&&") % "||"
    fn connective(&mut self, is_or: bool) -> Option<Expr> {
        let mut operands = Vec::new();
        let depth = self.depth;
        while operands.is_empty() || self.eat(if is_or { "||" } else { "&&" }) {
            operands.push(if is_or { self.connective(false)? } else { self.binary(0)? });
            self.depth = depth;
        }
        if operands.len() == 1 { operands.pop() } else { Some(Expr::Connective { decided_by: is_or, operands }) }
    }

    fn binary(&mut self, loosest: u8) -> Option<Expr> {
        let mut left = self.unary()?;
        while let Some(&(_, precedence, apply)) = OPERATORS.iter().find(|row| row.0 == self.peek() && row.1 >= loosest)
        {
            self.next();
            let depth = self.depth;
            left = Expr::Builtin(apply, vec![left, self.binary(precedence + 1)?]);
            self.depth = depth;
            self.deepen()?;
        }
        Some(left)
    }

    /// unary = ("!" | "-" | "~") unary | primary postfix*
    fn unary(&mut self) -> Option<Expr> {
        if let operator @ ("!" | "-" | "~") = self.peek() {
            self.next();
            self.deepen()?;
            let operand = self.unary()?;
            return Some(match vocabulary::function(operator) {
                Some(apply) => Expr::Builtin(apply, vec![operand]),
                None => Expr::Not(operand.into()),
            });
        }
        let mut expr = self.primary()?;
        while let mark @ ("." | "->" | "[" | "(") = self.peek() {
            self.next();
            self.deepen()?;
            expr = match (mark, expr) {
                ("[", list) => {
                    self.list("]").map(|index| Expr::Builtin(vocabulary::element_at, [vec![list], index].concat()))?
                }
                ("(", Expr::Lambda(body)) => Expr::Let { value: self.list(")")?.pop()?.into(), body },
                ("(", _) => return None,
                (_, receiver) => self.method(receiver)?,
            };
        }
        Some(expr)
    }

    /// list = (expression % ",") close
    fn list(&mut self, close: &str) -> Option<Vec<Expr>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(self.expression()?);
            if self.peek() != close {
                self.expect(",")?;
            }
        }
        items.retain(|item| !matches!(item, Expr::Context));
        Some(items)
    }

    fn primary(&mut self) -> Option<Expr> {
        if is_word(self.peek()) || self.peek() == "::" {
            return self.path().and_then(|path| self.named(&path));
        }
        Some(match self.next()? {
            "(" => {
                let start = self.tokens;
                let depth = self.depth;
                let locals = self.locals.len();
                if let Some(inner) = self.expression().filter(|_| self.eat(")")) {
                    return Some(inner);
                }
                (self.tokens, self.depth) = (start, depth);
                self.locals.truncate(locals);
                self.skip_group("(", ")").map(|_| self.unknown())?
            }
            "{" => Expr::Builtin(vocabulary::list_of, self.list("}")?),
            "[" => self.lambda()?,
            "$_builder" | "$_ctxt" => Expr::Context,
            token if token.starts_with('$') => {
                match self.scope.variables.iter().position(|name| *name == &token[1..]) {
                    Some(place) => Expr::Variable(place),
                    None => self.unknown(),
                }
            }
            token if token.starts_with('"') => {
                let text = token[1..].strip_suffix('"').filter(|text| !text.contains('\\'))?;
                Expr::Constant(Datum::Text(Name::new(text)))
            }
            token => Expr::Constant(number(token)?),
        })
    }

    /// lambda = "[" ... "]" "(" type name ")" ("->" type)? "{" "return" expression ";" "}"
    fn lambda(&mut self) -> Option<Expr> {
        self.skip_group("[", "]")?;
        self.expect("(")?;
        let parameter = self.skip_group("(", ")").filter(|tokens| !tokens.contains(&","))?;
        let (&name, ty) = parameter.split_last()?;
        let words: Vec<&str> = ty.iter().copied().filter(|token| !matches!(*token, "const" | "&")).collect();
        self.locals.push((name, NumberType::named(&words.join(" "))));
        let returned = if self.eat("->") { NumberType::named(&self.path()?.segments.join("::")) } else { None };
        self.expect("{")?;
        self.expect("return")?;
        let body = converted(returned, self.expression()?);
        self.locals.pop();
        self.expect(";")?;
        self.expect("}")?;
        Some(Expr::Lambda(body.into()))
    }

    /// path = "::"? (word % "::") ("<" ... ">")?
    fn path(&mut self) -> Option<Path<'a>> {
        self.eat("::");
        let mut segments = Vec::new();
        while segments.is_empty() || self.eat("::") {
            segments.push(self.next().filter(|token| is_word(token))?);
        }
        let is_template = !self.locals.iter().any(|local| local.0 == segments[0]) && self.eat("<");
        let inside = if is_template { self.skip_group("<", ">")? } else { &[] };
        let words = |tokens: &[&'a str]| tokens.iter().copied().filter(|token| *token != "::").collect();
        Some(Path {
            segments,
            template_arguments: inside
                .split(|token| *token == ",")
                .filter(|part| !part.is_empty())
                .map(words)
                .collect(),
        })
    }

    fn named(&mut self, path: &Path<'a>) -> Option<Expr> {
        let (&name, outer) = path.segments.split_last()?;
        if self.eat("{") {
            let items = Expr::Builtin(vocabulary::list_of, self.list("}")?);
            return Some(if matches!(name, "ArrayRef" | "SmallVector") { items } else { self.unknown() });
        }
        if self.eat("(") {
            // `std::equal_to<>()(a, b)` calls an object.
            if name == "equal_to" {
                [")", "("].into_iter().try_for_each(|token| self.expect(token))?;
            }
            let arguments = self.list(")")?;
            return Some(self.scope.call(path, arguments).unwrap_or_else(|| self.unknown()));
        }
        let local = self.locals.iter().rposition(|local| local.0 == name).filter(|_| outer.is_empty());
        let case = || self.scope.catalog.case(outer, name, self.scope.namespace).map(|value| Datum::Int(value as i64));
        let local =
            local.map(|place| converted(self.locals[place].1, Expr::Variable(self.scope.variables.len() + place)));
        Some(
            local
                .or_else(|| {
                    case().or_else(|| vocabulary::constant(name).filter(|_| is_upstream(outer))).map(Expr::Constant)
                })
                .unwrap_or_else(|| self.unknown()),
        )
    }

    fn method(&mut self, receiver: Expr) -> Option<Expr> {
        self.eat("template");
        let path = self.path()?;
        self.expect("(")?;
        let arguments = self.list(")")?;
        Some(self.scope.method_call(receiver, &path, arguments).unwrap_or_else(|| self.unknown()))
    }
}
