//! From text to a tree. All that this takes from ir-opt is locations and diagnostics.

use ir_opt::Diagnostic;
use ir_opt::ir::Location;
use ir_opt::parser::Source;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub location: Location,
}

pub enum Expr<'a> {
    Number(i64, Location),
    Variable(Token<'a>),
    Call(Token<'a>, Vec<Expr<'a>>),
    Binary(Token<'a>, Box<[Expr<'a>; 2]>),
}

pub enum Statement<'a> {
    Let(Token<'a>, Expr<'a>),
    Assign(Token<'a>, Expr<'a>),
    While(Location, Expr<'a>, Vec<Statement<'a>>),
}

pub struct Function<'a> {
    pub name: Token<'a>,
    pub parameters: Vec<Token<'a>>,
    pub body: Vec<Statement<'a>>,
    pub result: Expr<'a>,
}

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["<"], &["+", "-"], &["*", "/"]];

fn is_word_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The last token is empty, and marks the end.
fn tokenize<'a>(source: &'a Source<'_>) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    let mut location = Location::file(source.name(), 1, 1);
    for (line, number) in source.text().lines().zip(1..) {
        let code = line.split('#').next().unwrap_or_default();
        let mut rest = code.trim_start();
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|next| !is_word_part(next)).unwrap_or(rest.len()).max(first.len_utf8());
            location = location.at(number, (code.len() - rest.len() + 1) as u32);
            tokens.push(Token { text: &rest[..length], location });
            rest = rest[length..].trim_start();
        }
    }
    tokens.push(Token { text: "", location });
    tokens
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    position: usize,
}

type Parsed<T> = Result<T, Diagnostic>;

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    fn take_if(&mut self, test: impl Fn(&str) -> bool) -> Option<Token<'a>> {
        let token = Some(self.peek(0)).filter(|token| test(token.text))?;
        self.position += 1;
        Some(token)
    }

    fn eat(&mut self, text: &str) -> Option<Token<'a>> {
        self.take_if(|next| next == text)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::error(format!("expected {what}, found `{}`", self.peek(0).text)).at(self.peek(0).location)
    }

    fn expect(&mut self, text: &str) -> Parsed<Token<'a>> {
        self.eat(text).ok_or_else(|| self.expected(&format!("`{text}`")))
    }

    fn name(&mut self) -> Parsed<Token<'a>> {
        self.take_if(|next| next.starts_with(char::is_alphabetic)).ok_or_else(|| self.expected("a name"))
    }

    /// list = "(" item % "," ")"
    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while self.peek(0).text != ")" && (items.is_empty() || self.eat(",").is_some()) {
            items.push(item(self)?);
        }
        self.expect(")").map(|_| items)
    }

    /// function = "fn" name list "{" statement* expression "}"
    fn function(&mut self) -> Parsed<Function<'a>> {
        self.expect("fn")?;
        let name = self.name()?;
        let parameters = self.list(Self::name)?;
        self.expect("{")?;
        let body = self.statements()?;
        let result = self.expression(0)?;
        let _ = self.expect("}")?;
        Ok(Function { name, parameters, body, result })
    }

    /// statement = "let"? name "=" expression ";" | "while" expression "{" statement* "}"
    fn statements(&mut self) -> Parsed<Vec<Statement<'a>>> {
        let mut statements = Vec::new();
        loop {
            if let Some(keyword) = self.eat("while") {
                let condition = self.expression(0)?;
                let _ = self.expect("{")?;
                let body = self.statements()?;
                let _ = self.expect("}")?;
                statements.push(Statement::While(keyword.location, condition, body));
            } else if self.peek(0).text == "let" || self.peek(1).text == "=" {
                let make = if self.eat("let").is_some() { Statement::Let } else { Statement::Assign };
                let name = self.name()?;
                let _ = self.expect("=")?;
                let value = self.expression(0)?;
                let _ = self.expect(";")?;
                statements.push(make(name, value));
            } else {
                return Ok(statements);
            }
        }
    }

    fn expression(&mut self, level: usize) -> Parsed<Expr<'a>> {
        let Some(operators) = OPERATORS.get(level) else { return self.primary() };
        let mut left = self.expression(level + 1)?;
        while let Some(operator) = self.take_if(|next| operators.contains(&next)) {
            left = Expr::Binary(operator, Box::new([left, self.expression(level + 1)?]));
        }
        Ok(left)
    }

    /// primary = number | name list? | "(" expression ")"
    fn primary(&mut self) -> Parsed<Expr<'a>> {
        if self.eat("(").is_some() {
            let inner = self.expression(0)?;
            return self.expect(")").map(|_| inner);
        }
        let token =
            self.take_if(|next| next.starts_with(is_word_part)).ok_or_else(|| self.expected("a number or a name"))?;
        Ok(match token.text.parse() {
            Ok(number) => Expr::Number(number, token.location),
            Err(_) if self.peek(0).text == "(" => Expr::Call(token, self.list(|parser| parser.expression(0))?),
            Err(_) => Expr::Variable(token),
        })
    }
}

pub fn parse<'a>(source: &'a Source<'_>) -> Parsed<Vec<Function<'a>>> {
    let mut parser = Parser { tokens: tokenize(source), position: 0 };
    std::iter::from_fn(|| (!parser.peek(0).text.is_empty()).then(|| parser.function())).collect()
}
