//! The text of pipelines.
//!
//! ```text
//! steps  = (name options? | anchor "(" steps ")") % ","
//! options = "{" (key ("=" value)?)* "}"
//! value  = bare text | "{" balanced text "}" | quoted text
//! ```

use ir_core::{Diagnostic, Location, did_you_mean};

use super::pipeline::Step;
use super::{PassInfo, PassOptions, PassRegistry, Pipeline};

type Parsed<T> = Result<T, Diagnostic>;

const DEEPEST: usize = 64;

struct Reader<'a> {
    registry: &'a PassRegistry,
    text: &'a str,
    offset: usize,
}

pub(super) fn steps(registry: &PassRegistry, text: &str) -> Parsed<Pipeline> {
    let mut reader = Reader { registry, text, offset: 0 };
    let steps = reader.steps(0)?;
    if reader.rest().is_empty() {
        Ok(Pipeline { anchor: None, steps })
    } else {
        Err(reader.error(reader.offset, "expected `,` or the end of the pipeline"))
    }
}

pub(super) fn anchored(registry: &PassRegistry, text: &str) -> Parsed<Pipeline> {
    let mut all = steps(registry, text)?.steps;
    match (all.pop(), all.is_empty()) {
        (Some(Step::Nested(pipeline)), true) => Ok(pipeline),
        _ => {
            let error = Reader { registry, text, offset: 0 }.error(0, "a pipeline starts with the op that it runs on");
            Err(error.with_help(format!("write `builtin.module({})`", text.trim())))
        }
    }
}

impl<'a> Reader<'a> {
    fn error(&self, offset: usize, message: impl Into<String>) -> Diagnostic {
        let before = &self.text[..offset];
        let column = before.rsplit('\n').next().map_or(0, str::len) + 1;
        Diagnostic::error(message).at(Location::file(
            PassRegistry::SOURCE_NAME,
            before.matches('\n').count() as u32 + 1,
            column as u32,
        ))
    }

    /// What is left, after white space.
    fn rest(&mut self) -> &'a str {
        let rest = self.text[self.offset..].trim_start();
        self.offset = self.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, mark: char) -> bool {
        self.rest().starts_with(mark).then(|| self.offset += 1).is_some()
    }

    fn word(&mut self, what: &str) -> Parsed<(usize, &'a str)> {
        let rest = self.rest();
        let start = self.offset;
        let length = rest.find(|c: char| c.is_whitespace() || "(){},=".contains(c)).unwrap_or(rest.len());
        self.offset += length;
        if length == 0 { Err(self.error(start, format!("expected {what}"))) } else { Ok((start, &rest[..length])) }
    }

    fn steps(&mut self, depth: usize) -> Parsed<Vec<Step>> {
        let mut steps = Vec::new();
        while if steps.is_empty() { !self.rest().is_empty() && !self.rest().starts_with(')') } else { self.eat(',') } {
            steps.push(self.step(depth)?);
        }
        Ok(steps)
    }

    fn step(&mut self, depth: usize) -> Parsed<Step> {
        let (start, name) = self.word("the name of a pass or an op")?;
        if self.eat('(') {
            if depth == DEEPEST {
                return Err(self.error(start, format!("pipelines nest at most {DEEPEST} levels deep")));
            }
            if name != "any" && !name.contains('.') {
                return Err(
                    self.error(start, format!("`{name}` is not the name of an op, such as `func.func`, nor `any`"))
                );
            }
            let pipeline = Pipeline { anchor: (name != "any").then(|| name.into()), steps: self.steps(depth + 1)? };
            return if self.eat(')') {
                Ok(Step::Nested(pipeline))
            } else {
                Err(self.error(self.offset, format!("expected `,` or the `)` that closes `{name}(`")))
            };
        }
        let Some(info) = self.registry.get(name) else {
            let error =
                self.error(start, format!("there is no pass `{name}`")).with_help("`--list-passes` shows all passes");
            return Err(did_you_mean(error, name, self.registry.passes().iter().map(PassInfo::name)));
        };
        let options = self.options(info)?;
        let pass = (info.create)(&options, self.registry).map_err(|error| self.error(start, error.message()))?;
        Ok(Step::Pass(pass, options.spelling()))
    }

    fn options(&mut self, info: &PassInfo) -> Parsed<PassOptions> {
        let mut options = PassOptions { declared: info.options(), given: Vec::new() };
        let is_open = self.eat('{');
        while is_open && !self.eat('}') {
            let (start, key) = self.word("the name of an option, or `}`")?;
            let Some(option) = info.options().iter().find(|option| option.name == key) else {
                let names: Vec<&str> = info.options().iter().map(|option| option.name).collect();
                let help = if names.is_empty() {
                    "it takes none".into()
                } else {
                    format!("it takes `{}`", names.join("`, `"))
                };
                return Err(did_you_mean(
                    self.error(start, format!("`{}` has no option `{key}`", info.name())).with_help(help),
                    key,
                    names,
                ));
            };
            let (start, value) = if self.eat('=') { (self.offset, self.value()?) } else { (start, "true") };
            if !option.kind.accepts(value) {
                return Err(self.error(start, format!("`{key}` takes {}, not `{value}`", option.kind.description())));
            }
            options.given.push((option.name, value.into()));
        }
        Ok(options)
    }

    fn value(&mut self) -> Parsed<&'a str> {
        let start = self.offset;
        let rest = &self.text[self.offset..];
        let mut depth = 0usize;
        let mut quote = None;
        let end = rest.find(|c: char| {
            match (quote, c) {
                (Some(open), _) => quote = (c != open).then_some(open),
                (None, '"' | '\'') => quote = Some(c),
                (None, '{') => depth += 1,
                (None, '}') if depth > 0 => depth -= 1,
                (None, _) => return depth == 0 && (c == '}' || c.is_whitespace()),
            }
            false
        });
        let value = &rest[..end.ok_or_else(|| self.error(start, "these options are not closed by a `}`"))?];
        self.offset += value.len();
        let unwrap = |(open, close): (char, char)| value.strip_prefix(open)?.strip_suffix(close);
        Ok([('{', '}'), ('"', '"'), ('\'', '\'')].into_iter().find_map(unwrap).unwrap_or(value))
    }
}
