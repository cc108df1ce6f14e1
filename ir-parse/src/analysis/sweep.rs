//! One pass over the tokens, which finds the statements and the names.

use std::iter::Peekable;
use std::vec;

use ir_core::{Ir, MAX_NESTING, OpName, Value};
use rustc_hash::FxHashMap;

use super::bindings::{Bindings, Labels};
use super::layout::{Layout, Token};
use super::symbols::{Mention, Role};
use super::{NameKind, NameSpan, Statement, StatementKind};
use crate::TokenKind as T;
use crate::grammar::{NotedStatement, Notes};

pub(super) fn run(
    text: &str,
    tokens: &[Token],
    ir: &Ir,
    mut notes: Notes,
) -> (Vec<Statement>, Vec<NameSpan>, Vec<Mention>) {
    let mut noted = std::mem::take(&mut notes.statements);
    // Of two readings of one statement, the later counts.
    noted.reverse();
    noted.sort_by_key(|statement| statement.start);
    let mut sweep = Sweep {
        layout: Layout { text, tokens },
        ir,
        notes,
        noted: noted.into_iter().peekable(),
        statements: Vec::new(),
        bindings: Bindings::default(),
        mentions: Vec::new(),
        picked_results: Vec::new(),
        region: Region::default(),
        outer: Vec::new(),
    };
    let mut at = 0;
    while at < tokens.len() {
        at = sweep.take(at);
    }
    while !sweep.outer.is_empty() {
        sweep.leave_region(tokens.len(), text.len() as u32);
    }
    sweep.end_region(tokens.len(), text.len() as u32);
    sweep.link_namesakes();
    sweep.link_values();
    sweep.link_aliases();
    (sweep.statements, sweep.bindings.names, sweep.mentions)
}

struct Sweep<'a> {
    layout: Layout<'a>,
    ir: &'a Ir,
    notes: Notes,
    noted: Peekable<vec::IntoIter<NotedStatement>>,
    statements: Vec<Statement>,
    bindings: Bindings<'a>,
    mentions: Vec<Mention>,
    /// Each use such as `%name#1`, with its number.
    picked_results: Vec<(u32, usize)>,
    region: Region<'a>,
    outer: Vec<Region<'a>>,
}

/// A region that has not ended yet, or the top level.
#[derive(Default)]
struct Region<'a> {
    start: u32,
    owner: Option<u32>,
    mark: usize,
    labels: Labels<'a>,
    current: Option<Open>,
}

/// A statement that has not ended yet.
struct Open {
    index: u32,
    /// Whether the grammar read it, so that nothing about it is a guess.
    is_read: bool,
    indentation: Option<usize>,
    /// The names of its results.
    results: std::ops::Range<u32>,
    mark: usize,
    brackets: usize,
    /// How many `{` are open that start no region.
    braces: usize,
    has_value: bool,
    has_symbol: bool,
}

impl Sweep<'_> {
    /// Takes the token `at` and what belongs to it, and gives the next one.
    fn take(&mut self, at: usize) -> usize {
        let token = self.layout.tokens[at];
        let noted = self.noted_at(token.start);
        let has_brace = self.region.current.as_ref().is_some_and(|open| open.braces > 0);
        if token.kind == T::RBrace && !has_brace && !self.outer.is_empty() {
            self.leave_region(at, token.start);
            return at + 1;
        }
        if noted.is_some() || self.seems_to_start_statement(at) {
            self.end_statement(at);
            let next = self.begin_statement(at, noted);
            if next > at {
                return next;
            }
        }
        match token.kind {
            T::PercentIdentifier => self.value(at),
            T::CaretIdentifier => {
                let name = self.add_name(NameKind::Block, at);
                self.region.labels.mention(self.layout.spelling(at), name);
            }
            T::AtIdentifier => self.symbol(at),
            T::String => self.string(at),
            T::HashIdentifier if self.layout.is_alias(at) => _ = self.add_name(NameKind::AttrAlias, at),
            T::ExclamationIdentifier if self.layout.is_alias(at) => _ = self.add_name(NameKind::TypeAlias, at),
            T::LBrace if self.opens_region(at) => self.enter_region(token.end),
            T::LBrace => self.open().braces += 1,
            T::RBrace => self.open().braces = self.open().braces.saturating_sub(1),
            T::LParen | T::LSquare | T::Less => self.open().brackets += 1,
            T::RParen | T::RSquare | T::Greater => self.open().brackets = self.open().brackets.saturating_sub(1),
            _ => {}
        }
        at + 1
    }

    fn open(&mut self) -> &mut Open {
        self.region.current.as_mut().expect("a token outside any statement starts one")
    }

    fn statement(&mut self) -> &mut Statement {
        let index = self.open().index;
        &mut self.statements[index as usize]
    }

    fn noted_at(&mut self, offset: u32) -> Option<NotedStatement> {
        while self.noted.next_if(|noted| noted.start < offset).is_some() {}
        self.noted.peek().copied().filter(|noted| noted.start == offset)
    }

    fn add_name(&mut self, kind: NameKind, at: usize) -> u32 {
        let Token { start, end, .. } = self.layout.tokens[at];
        let statement = self.statements.len().saturating_sub(1) as u32;
        let statement = self.region.current.as_ref().map_or(statement, |open| open.index);
        let name = NameSpan { kind, range: start..end, statement, definition: None, value: None, scope: 0..0 };
        self.bindings.names.push(name);
        self.bindings.names.len() as u32 - 1
    }
}

/// Statements and regions.
impl Sweep<'_> {
    fn seems_to_start_statement(&self, at: usize) -> bool {
        let Some(open) = &self.region.current else { return true };
        if open.is_read {
            return false;
        }
        let Some(indentation) = self.layout.indentation(at) else { return false };
        let is_label = self.statements[open.index as usize].kind == StatementKind::Label;
        let may_be_bare = is_label || open.indentation.is_some_and(|own| indentation <= own);
        self.layout.looks_like_statement(at, may_be_bare)
    }

    fn opens_region(&mut self, brace: usize) -> bool {
        let Some(first) = self.layout.tokens.get(brace + 1) else { return false };
        if self.outer.len() > MAX_NESTING {
            return false;
        }
        if self.noted_at(first.start).is_some() {
            return true;
        }
        let layout = self.layout;
        let is_entry = matches!(layout.kind(brace + 2), T::Equal | T::Comma | T::RBrace);
        let is_op = !is_entry && (layout.starts_line(brace + 1) || layout.looks_like_statement(brace + 1, false));
        !self.open().is_read && (is_op || layout.after_results(brace + 1, true).is_some())
    }

    fn enter_region(&mut self, start: u32) {
        let owner = Some(self.open().index);
        let inner = Region { start, owner, mark: self.bindings.mark(), ..Region::default() };
        self.outer.push(std::mem::replace(&mut self.region, inner));
    }

    /// The region ends before the token `next`, at the offset `end`.
    fn end_region(&mut self, next: usize, end: u32) {
        self.end_statement(next);
        self.bindings.forget_since(self.region.mark, end);
        self.bindings.resolve_labels(std::mem::take(&mut self.region.labels), self.region.start..end);
    }

    fn leave_region(&mut self, next: usize, end: u32) {
        self.end_region(next, end);
        self.region = self.outer.pop().unwrap_or_default();
    }

    /// Takes the names that a statement starts with, and gives the token after them.
    fn begin_statement(&mut self, first: usize, noted: Option<NotedStatement>) -> usize {
        let layout = self.layout;
        let kind = match layout.kind(first) {
            T::CaretIdentifier => StatementKind::Label,
            T::HashIdentifier | T::ExclamationIdentifier if layout.kind(first + 1) == T::Equal => StatementKind::Alias,
            T::FileMetadataBegin => StatementKind::Resources,
            _ => StatementKind::Op,
        };
        let start = layout.tokens[first].start;
        let op = noted.and_then(|noted| noted.op).filter(|op| op.is_live(self.ir));
        self.region.current = Some(Open {
            index: self.statements.len() as u32,
            is_read: noted.is_some_and(|noted| noted.is_read),
            indentation: layout.indentation(first),
            results: 0..0,
            mark: self.bindings.mark(),
            brackets: 0,
            braces: 0,
            has_value: false,
            has_symbol: false,
        });
        self.statements.push(Statement { kind, range: start..start, parent: self.region.owner, op, known_op: None });
        match kind {
            StatementKind::Op => return self.begin_op(first),
            StatementKind::Label => {
                let name = self.add_name(NameKind::Block, first);
                self.region.labels.define(layout.spelling(first), name);
            }
            StatementKind::Alias => {
                let is_type = layout.kind(first) == T::ExclamationIdentifier;
                let name = self.add_name(if is_type { NameKind::TypeAlias } else { NameKind::AttrAlias }, first);
                self.bindings.names[name as usize].definition = Some(name);
            }
            StatementKind::Resources => {}
        }
        first + 1
    }

    fn begin_op(&mut self, first: usize) -> usize {
        let layout = self.layout;
        let is_read = self.open().is_read;
        let head = layout.after_results(first, !is_read).unwrap_or(first);
        let op = self.statement().op;
        let first_result = self.bindings.names.len() as u32;
        let mut number = 0usize;
        for at in (first..head).filter(|&at| layout.kind(at) == T::PercentIdentifier) {
            let name = self.add_name(NameKind::Value, at);
            self.bindings.names[name as usize].value = op.and_then(|op| op.results(self.ir).get(number).copied());
            let count = if layout.kind(at + 1) == T::Colon { layout.spelling(at + 2).parse().ok() } else { None };
            number = number.saturating_add(count.unwrap_or(1));
        }
        self.open().results = first_result..self.bindings.names.len() as u32;
        // What follows `%name =` on another line is an op of its own if this one is unfinished.
        if !layout.could_name_op(head) || !is_read && head > first && layout.starts_line(head) {
            return head;
        }
        self.add_name(NameKind::Op, head);
        self.statement().known_op = match op.filter(|_| is_read) {
            Some(op) => Some(op.name(self.ir)).filter(|name| name.def().is_registered()),
            None => self.look_up_op(layout.spelling(head).trim_matches('"')),
        };
        head + 1
    }

    fn look_up_op(&self, written: &str) -> Option<OpName> {
        let context = self.ir.context();
        if written.contains('.') {
            return context.registered_op(written);
        }
        let dialect = match self.region.owner {
            Some(owner) => self.statements[owner as usize].known_op?.def().default_dialect()?,
            None => "builtin",
        };
        context.registered_op(&format!("{dialect}.{written}"))
    }

    /// Ends the statement, if there is one, before the token `next`.
    fn end_statement(&mut self, next: usize) {
        let Some(open) = self.region.current.take() else { return };
        let end = self.layout.tokens[next - 1].end;
        let statement = &mut self.statements[open.index as usize];
        statement.range.end = end;
        if statement.kind != StatementKind::Label {
            // An unfinished op goes on into the blanks after it.
            let next_start = self.layout.tokens.get(next).map_or(self.layout.text.len() as u32, |token| token.start);
            self.bindings.forget_since(open.mark, if open.is_read { end } else { next_start });
        }
        for name in open.results {
            let spelling = &self.layout.text[self.bindings.names[name as usize].range()];
            self.bindings.define_value(spelling, name, end, self.region.start);
        }
    }
}

/// Names.
impl Sweep<'_> {
    fn value(&mut self, at: usize) {
        let token = self.layout.tokens[at];
        let spelling = self.layout.spelling(at);
        let is_declared = self.is_declaration(at);
        let name = self.add_name(NameKind::Value, at);
        self.open().has_value = true;
        if !is_declared {
            self.bindings.use_value(spelling, name);
            self.picked_results.extend(self.layout.result_number(at + 1).map(|number| (name, number)));
            return;
        }
        let value = self.notes.arguments.get(&token.start).copied().flatten();
        self.bindings.names[name as usize].value = value.filter(|value| value.is_live(self.ir));
        let is_of_label = self.statement().kind == StatementKind::Label;
        self.bindings.define_value(spelling, name, token.end, if is_of_label { self.region.start } else { token.end });
    }

    fn is_declaration(&mut self, at: usize) -> bool {
        let layout = self.layout;
        let Statement { kind, known_op, .. } = *self.statement();
        let Open { is_read, brackets, .. } = *self.open();
        let is_typed = brackets > 0 && layout.kind(at + 1) == T::Colon;
        if kind == StatementKind::Label {
            return is_typed;
        }
        let looks_declared = match known_op {
            // A function without a body makes no values of its parameters.
            Some(known) if is_typed => known.def().property_index("sym_name").is_some(),
            _ if is_read => false,
            _ => layout.kind(at + 1) == T::Equal || is_typed && layout.is_glued_to(at, T::Colon),
        };
        let is_declared = looks_declared || self.notes.arguments.contains_key(&layout.tokens[at].start);
        is_declared && (known_op.is_some() || !self.bindings.is_visible(layout.spelling(at)))
    }

    fn symbol(&mut self, at: usize) {
        let layout = self.layout;
        let name = self.add_name(NameKind::Symbol, at);
        let is_nested =
            (1..=3).map(|distance| layout.kind_before(at, distance)).eq([T::Colon, T::Colon, T::AtIdentifier]);
        let has_nested = layout.kind(at + 1) == T::Colon && layout.kind(at + 2) == T::Colon;
        let open = self.open();
        let is_outermost = open.brackets + open.braces == 0 && layout.kind_before(at, 1) != T::Equal && !has_nested;
        let is_first = is_outermost && !is_nested && !std::mem::replace(&mut open.has_symbol, true);
        let is_head = is_first && open.results.is_empty() && !open.has_value;
        let Statement { kind, known_op, .. } = *self.statement();
        let role = match known_op {
            _ if is_nested => Role::Nested,
            Some(_) if is_first && self.is_own_symbol(name) => Role::Definition,
            None if is_head && kind == StatementKind::Op => Role::Head,
            _ => Role::Use,
        };
        self.mentions.push(Mention { name, role, has_parameters: layout.kind(at + 1) == T::LParen });
    }

    /// A string is a name only in `sym_name = "name"`.
    fn string(&mut self, at: usize) {
        let layout = self.layout;
        if at < 2 || layout.kind(at - 1) != T::Equal || layout.spelling(at - 2).trim_matches('"') != "sym_name" {
            return;
        }
        if self.statement().kind == StatementKind::Op && self.open().braces == 1 {
            let name = self.add_name(NameKind::Symbol, at);
            self.mentions.push(Mention { name, role: Role::Definition, has_parameters: false });
        }
    }

    /// Whether the known op that is being taken defines the symbol `name`.
    fn is_own_symbol(&mut self, name: u32) -> bool {
        let Statement { op, known_op, .. } = *self.statement();
        let is_read = self.open().is_read;
        let identifier = self.bindings.names[name as usize].identifier(self.layout.text);
        match op.filter(|_| is_read) {
            Some(op) => op.symbol_name(self.ir).is_some_and(|own| *own.as_bytes() == *identifier),
            None => known_op.is_some_and(|known| known.def().property_index("sym_name").is_some()),
        }
    }
}

/// What can be linked only at the end.
impl Sweep<'_> {
    /// Makes uses of the declarations that may stand for a later value.
    fn link_namesakes(&mut self) {
        if self.notes.namesakes.is_empty() {
            return;
        }
        let names = &mut self.bindings.names;
        let definitions: FxHashMap<Value, u32> =
            names.iter().filter_map(|name| Some((name.value?, name.definition?))).collect();
        let namesake = |name: &NameSpan| definitions.get(self.notes.namesakes.get(&name.range.start)?).copied();
        let moved: FxHashMap<u32, u32> =
            (0..).zip(&*names).filter_map(|(index, name)| Some((index, namesake(name)?))).collect();
        for name in names {
            if let Some(&later) = name.definition.and_then(|definition| moved.get(&definition)) {
                name.definition = Some(later);
                name.scope = 0..0;
            }
        }
    }

    fn link_values(&mut self) {
        let names = &mut self.bindings.names;
        for index in 0..names.len() {
            names[index].value = names[index].definition().and_then(|definition| names[definition].value);
        }
        for &(name, number) in self.picked_results.iter().filter(|picked| picked.1 > 0) {
            let value = &mut names[name as usize].value;
            *value = value.and_then(|first| {
                first.op(self.ir)?.results(self.ir).get(first.index(self.ir).checked_add(number)?).copied()
            });
        }
    }

    fn link_aliases(&mut self) {
        let text = self.layout.text;
        let is_alias = |name: &NameSpan| matches!(name.kind, NameKind::AttrAlias | NameKind::TypeAlias);
        let mut definitions: FxHashMap<&str, u32> = FxHashMap::default();
        for name in self.bindings.names.iter().filter(|name| is_alias(name)) {
            if let Some(definition) = name.definition {
                definitions.entry(&text[name.range()]).or_insert(definition);
            }
        }
        for name in self.bindings.names.iter_mut().filter(|name| is_alias(name)) {
            name.definition = name.definition.or_else(|| definitions.get(&text[name.range()]).copied());
        }
    }
}
