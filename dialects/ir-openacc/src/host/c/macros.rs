//! The macros of a file that lead to `_Pragma`, and their expansion.
//!
//! All others stay as they are written: which of their definitions holds depends on the build.

use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use super::text::{comment_length, token_length};

/// Macros in the arguments of macros are expanded by recursion.
const DEEPEST: usize = 64;
const VARIADIC: &str = "__VA_ARGS__";

#[derive(Clone, PartialEq)]
pub(super) struct Token {
    pub text: Rc<str>,
    has_space: bool,
}

impl Token {
    fn is(&self, text: &str) -> bool {
        *self.text == *text
    }
}

/// The tokens of `text`, each with where it ends.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = (Token, usize)> {
    let bytes = text.as_bytes();
    let mut position = 0;
    std::iter::from_fn(move || {
        let before = position;
        while let Some(blank) = comment_length(&bytes[position..]).or(bytes.get(position)?.le(&b' ').then_some(1)) {
            position += blank;
        }
        let start = position;
        position += match bytes[start..] {
            [b'#', b'#', ..] => 2,
            [b'.', b'.', b'.', ..] => 3,
            _ => token_length(&bytes[start..]),
        };
        Some((Token { text: text[start..position].into(), has_space: start > before }, position))
    })
}

pub(super) fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.has_space && !text.is_empty() {
            text.push(' ');
        }
        text.push_str(&token.text);
    }
    text
}

#[derive(PartialEq)]
struct Definition {
    /// `None` if it takes no parentheses. The last is [`VARIADIC`], or has its place, if it `is_variadic`.
    parameters: Option<Vec<Rc<str>>>,
    is_variadic: bool,
    body: Vec<Token>,
}

impl Definition {
    /// definition = ("(" (name | name? "...") % "," ")")? token*
    fn read(mut rest: Vec<Token>) -> Self {
        let has_parameters = rest.first().is_some_and(|first| first.is("(") && !first.has_space);
        let Some(end) = rest.iter().position(|token| token.is(")")).filter(|_| has_parameters) else {
            return Self { parameters: None, is_variadic: false, body: rest };
        };
        let body = rest.split_off(end + 1);
        let names = rest[1..end].split(|token| token.is(",")).filter_map(<[Token]>::first);
        let parameters = names.map(|name| if name.is("...") { VARIADIC.into() } else { name.text.clone() }).collect();
        Self { parameters: Some(parameters), is_variadic: rest[end - 1].is("..."), body }
    }

    fn names_acc(&self) -> bool {
        let is_acc = |token: &Token| {
            token.text.split(|it: char| !it.is_alphanumeric() && it != '_').take(3).any(|it| it == "acc")
        };
        self.body.iter().any(is_acc)
    }

    /// Of the definitions that `#if` chooses between, the one that may give a directive matters.
    fn rank(&self) -> u8 {
        let has_pragma = self.body.iter().any(|token| token.is("_Pragma"));
        [!self.body.is_empty(), has_pragma, self.names_acc()].iter().rposition(|&has| has).map_or(0, |at| at as u8 + 1)
    }
}

/// The names that have some property, which a macro gets from any that its body mentions.
#[derive(Default)]
struct Inherited(HashSet<Rc<str>>);

impl Inherited {
    fn add(&mut self, name: Rc<str>, users: &HashMap<Rc<str>, Vec<Rc<str>>>) {
        let mut pending = vec![name];
        while let Some(name) = pending.pop() {
            if self.0.insert(name.clone()) {
                pending.extend(users.get(&name).into_iter().flatten().cloned());
            }
        }
    }
}

/// Expanding took more work than a file of this size can need.
pub(super) struct TooLong;

/// What is left to scan: a token, or the end of the replacement of a macro.
enum Pending {
    Token(Token),
    EndOf(Rc<str>),
}

pub(super) struct Macros {
    definitions: HashMap<Rc<str>, Rc<Definition>>,
    /// For a name, the macros whose bodies mention it.
    users: HashMap<Rc<str>, Vec<Rc<str>>>,
    make_pragmas: Inherited,
    make_strings: Inherited,
    /// Those that have been expanded.
    pub used: HashSet<Rc<str>>,
    /// Those whose replacements are being scanned, which are not expanded again.
    active: HashSet<Rc<str>>,
    spare_tokens: usize,
}

/// What a `#define` means for directives.
#[derive(PartialEq)]
pub(super) enum Defined {
    Other,
    /// Its body has a directive.
    Directive(Rc<str>),
    /// So had another that it replaces.
    Rival(Rc<str>),
}

impl Macros {
    pub fn for_file_of(length: usize) -> Self {
        Self {
            definitions: HashMap::new(),
            users: HashMap::new(),
            make_pragmas: Inherited(HashSet::from(["_Pragma".into()])),
            make_strings: Inherited::default(),
            used: HashSet::new(),
            active: HashSet::new(),
            spare_tokens: (1 << 20) + 16 * length,
        }
    }

    /// Takes what follows `#define`.
    pub fn define(&mut self, text: &str) -> Defined {
        let mut all = tokens(text).map(|(token, _)| token);
        let Some(Token { text: name, .. }) = all.next() else { return Defined::Other };
        let definition = Definition::read(all.collect());
        let former = self.definitions.get(&name).cloned();
        if former.as_ref().is_some_and(|former| former.rank() > definition.rank()) {
            return Defined::Other;
        }
        let mentions = |set: &Inherited| definition.body.iter().any(|token| set.0.contains(&token.text));
        let makes_pragma = mentions(&self.make_pragmas);
        let has_string = definition.body.iter().any(|token| token.is("#")) || definition.names_acc();
        if has_string || mentions(&self.make_strings) {
            self.make_strings.add(name.clone(), &self.users);
        }
        if makes_pragma {
            self.make_pragmas.add(name.clone(), &self.users);
        }
        for token in
            definition.body.iter().filter(|token| token.text.starts_with(|it: char| it.is_alphabetic() || it == '_'))
        {
            self.users.entry(token.text.clone()).or_default().push(name.clone());
        }
        let has_directive = makes_pragma && definition.names_acc();
        let has_rival = former.is_some_and(|former| former.names_acc() && *former != definition);
        self.definitions.insert(name.clone(), Rc::new(definition));
        match (has_directive, has_rival) {
            (false, _) => Defined::Other,
            (true, false) => Defined::Directive(name),
            (true, true) => Defined::Rival(name),
        }
    }

    pub fn undefine(&mut self, name: &str) {
        self.definitions.remove(name);
    }

    /// Whether `name` is `_Pragma`, or a macro that may give one.
    pub fn makes_pragma(&self, name: &str) -> bool {
        self.make_pragmas.0.contains(name)
    }

    fn spend(&mut self, tokens: usize) -> Result<(), TooLong> {
        self.spare_tokens = self.spare_tokens.checked_sub(tokens).ok_or(TooLong)?;
        Ok(())
    }

    /// The name that `text` starts with and the parentheses after it, if any; and where they end.
    pub fn invocation(&mut self, text: &str) -> Result<(Vec<Token>, usize), TooLong> {
        let mut taken = Vec::new();
        let mut end = 0;
        let mut depth = 0usize;
        for (token, after) in tokens(text) {
            self.spend(after - end)?;
            if taken.len() == 1 && !token.is("(") {
                break;
            }
            depth = depth + usize::from(token.is("(")) - usize::from(token.is(")"));
            taken.push(token);
            end = after;
            if depth == 0 && taken.len() > 1 {
                break;
            }
        }
        Ok((taken, end))
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>, TooLong> {
        self.active.clear();
        self.scan(tokens, 0)
    }

    fn scan(&mut self, tokens: Vec<Token>, depth: usize) -> Result<Vec<Token>, TooLong> {
        if depth > DEEPEST {
            return Err(TooLong);
        }
        let mut input: VecDeque<Pending> = tokens.into_iter().map(Pending::Token).collect();
        let mut output = Vec::new();
        while let Some(token) = self.next(&mut input) {
            self.spend(token.text.len())?;
            let name = token.text.clone();
            let matters = self.makes_pragma(&name) || self.make_strings.0.contains(&name);
            let definition = self.definitions.get(&name).filter(|_| matters && !self.active.contains(&name)).cloned();
            let has_parentheses = || {
                matches!(
                    input.iter().find(|pending| matches!(pending, Pending::Token(_))),
                    Some(Pending::Token(next)) if next.is("(")
                )
            };
            let Some(definition) = definition.filter(|it| it.parameters.is_none() || has_parentheses()) else {
                output.push(token);
                continue;
            };
            let arguments = self.arguments(&definition, &mut input);
            let mut replacement = self.substitute(&definition, &arguments, depth)?;
            if let Some(first) = replacement.first_mut() {
                first.has_space = token.has_space;
            }
            self.used.insert(name.clone());
            self.active.insert(name.clone());
            input.push_front(Pending::EndOf(name));
            for token in replacement.into_iter().rev() {
                input.push_front(Pending::Token(token));
            }
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut VecDeque<Pending>) -> Option<Token> {
        loop {
            match input.pop_front()? {
                Pending::Token(token) => return Some(token),
                Pending::EndOf(name) => _ = self.active.remove(&name),
            }
        }
    }

    /// Takes the parentheses after the name of a macro, if it has parameters.
    fn arguments(&mut self, definition: &Definition, input: &mut VecDeque<Pending>) -> Vec<Vec<Token>> {
        let Some(parameters) = &definition.parameters else { return Vec::new() };
        self.next(input);
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut depth = 0usize;
        while let Some(token) = self.next(input).filter(|token| depth > 0 || !token.is(")")) {
            let takes_rest = definition.is_variadic && arguments.len() + 1 >= parameters.len();
            if depth == 0 && token.is(",") && !takes_rest {
                arguments.push(std::mem::take(&mut current));
                continue;
            }
            depth = depth + usize::from(token.is("(")) - usize::from(token.is(")"));
            current.push(token);
        }
        arguments.push(current);
        arguments.resize(parameters.len(), Vec::new());
        arguments
    }

    fn substitute(
        &mut self,
        definition: &Definition,
        arguments: &[Vec<Token>],
        depth: usize,
    ) -> Result<Vec<Token>, TooLong> {
        let body = &definition.body;
        let argument = |token: &Token| {
            let position = definition.parameters.as_ref()?.iter().position(|name| *name == token.text)?;
            arguments.get(position)
        };
        let mut output: Vec<Token> = Vec::new();
        let mut is_left_empty = true;
        for (index, token) in body.iter().enumerate() {
            self.spend(1 + arguments.len())?;
            let before = index.checked_sub(1).map(|before| &body[before]);
            let after = body.get(index + 1);
            let is_pasted = before.is_some_and(|before| before.is("##"));
            let mut piece = match argument(token) {
                _ if token.is("##") || token.is("#") && after.and_then(argument).is_some() => continue,
                Some(given) if before.is_some_and(|before| before.is("#")) => vec![stringized(given)],
                Some(given) if is_pasted || after.is_some_and(|after| after.is("##")) => given.clone(),
                Some(given) => self.scan(given.clone(), depth + 1)?,
                None => vec![token.clone()],
            };
            self.spend(piece.iter().map(|token| token.text.len()).sum())?;
            let is_empty = piece.is_empty();
            match (output.last_mut(), piece.first_mut()) {
                // `, ## __VA_ARGS__` pastes nothing, and loses its comma if there are no arguments.
                (Some(left), None) if is_pasted && left.is(",") => _ = output.pop(),
                (Some(left), Some(right)) if is_pasted && !is_left_empty && !left.is(",") => {
                    self.spend(left.text.len())?;
                    left.text = format!("{}{}", left.text, right.text).into();
                    piece.remove(0);
                }
                (_, Some(first)) => first.has_space = token.has_space,
                _ => {}
            }
            is_left_empty = is_empty && (is_left_empty || !is_pasted);
            output.append(&mut piece);
        }
        Ok(output)
    }
}

/// `#argument`
fn stringized(argument: &[Token]) -> Token {
    let escaped = spell(argument).replace('\\', r"\\").replace('"', "\\\"");
    Token { text: format!("\"{escaped}\"").into(), has_space: false }
}
