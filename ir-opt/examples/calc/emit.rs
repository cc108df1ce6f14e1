//! From the tree to IR: `calc` ops, in `func` functions and `scf` loops.

use std::cell::RefCell;

use ir_opt::dialects::{func, scf};
use ir_opt::ir::{InsertPoint, Rewriter, Value, did_you_mean};
use ir_opt::{Context, Diagnostic, Error, Ir};

use crate::dialect::{Add, Div, Less, Mul, Sub, Test, constant, number_type};
use crate::syntax::{Expr, Function, Statement, Token};

/// The variables in sight, each with the value that it has at this point.
#[derive(Clone)]
struct Scope<'a> {
    names: Vec<&'a str>,
    values: Vec<Value>,
    /// Emitting goes on after a mistake, so that one run finds them all.
    mistakes: &'a RefCell<Vec<Diagnostic>>,
}

pub fn program(context: &Context, functions: &[Function<'_>]) -> Result<Ir, Error> {
    let mut ir = Ir::new(context);
    let mistakes = RefCell::default();
    let mut rw = Rewriter::at_end(&mut ir);
    for Function { name, parameters, body, result } in functions {
        let inputs = vec![number_type(); parameters.len()];
        let (_, entry) = func::build::function(&mut rw, name.text, &inputs, &[number_type()], name.location);
        let names = parameters.iter().map(|parameter| parameter.text).collect();
        let mut scope = Scope { names, values: entry.arguments(&rw).into(), mistakes: &mistakes };
        rw.at(InsertPoint::End(entry), |rw| {
            scope.statements(rw, body);
            let result = scope.expression(rw, result);
            rw.insert(func::build::return_values(&[result], name.location));
        });
    }
    Error::check(mistakes.into_inner()).map(|()| ir)
}

impl<'a> Scope<'a> {
    fn find(&self, name: Token<'_>) -> Option<usize> {
        let found = self.names.iter().rposition(|known| *known == name.text);
        if found.is_none() {
            let mistake = Diagnostic::error(format!("there is no variable `{}`", name.text)).at(name.location);
            self.mistakes.borrow_mut().push(did_you_mean(mistake, name.text, self.names.iter().copied()));
        }
        found
    }

    fn statements(&mut self, rw: &mut Rewriter<'_>, statements: &'a [Statement<'a>]) {
        for statement in statements {
            match statement {
                Statement::Let(name, value) => {
                    self.values.push(self.expression(rw, value));
                    self.names.push(name.text);
                }
                Statement::Assign(name, value) => {
                    let value = self.expression(rw, value);
                    if let Some(variable) = self.find(*name) {
                        self.values[variable] = value;
                    }
                }
                // The loop carries every variable; `canonicalize` drops those that it does not change.
                Statement::While(location, condition, body) => {
                    let inside = |carried: &[Value]| Scope { values: carried.into(), ..self.clone() };
                    let test = |rw: &mut Rewriter<'_>, carried: &[Value]| {
                        let number = inside(carried).expression(rw, condition);
                        rw.value(Test::at(*location).operand(number))
                    };
                    let op = scf::build::while_loop(rw, &self.values, *location, test, |rw, carried| {
                        let mut scope = inside(carried);
                        scope.statements(rw, body);
                        scope.values[..carried.len()].into()
                    });
                    self.values = op.results(rw).into();
                }
            }
        }
    }

    fn expression(&self, rw: &mut Rewriter<'_>, expr: &Expr<'_>) -> Value {
        let state = match expr {
            Expr::Number(value, location) => constant(*value, *location),
            Expr::Variable(name) => match self.find(*name) {
                Some(variable) => return self.values[variable],
                None => constant(1, name.location),
            },
            // The verifier checks that the function is there, and that it takes these arguments.
            Expr::Call(callee, arguments) => {
                let arguments: Vec<Value> = arguments.iter().map(|argument| self.expression(rw, argument)).collect();
                func::build::call(callee.text, &arguments, &[number_type()], callee.location)
            }
            Expr::Binary(operator, operands) => {
                let at = match operator.text {
                    "+" => Add::at,
                    "-" => Sub::at,
                    "*" => Mul::at,
                    "/" => Div::at,
                    _ => Less::at,
                };
                at(operator.location)
                    .operand(self.expression(rw, &operands[0]))
                    .operand(self.expression(rw, &operands[1]))
            }
        };
        rw.value(state)
    }
}
