//! What may be written at a place. The editor narrows the list by what has been typed.

use std::collections::BTreeMap;

use ir_opt::ir::constraints::AttrSyntax;
use ir_opt::ir::{Dialect, EnumDef, OpName, ParametricDef, Traits, Type};
use ir_opt::parser::{NameKind, NameSpan, StatementKind, TokenKind as T};
use lsp_types::{CompletionItem, CompletionItemKind as Kind, CompletionParams, CompletionResponse, TextEdit};

use super::{Answer, clip};
use crate::document::{Document, Part};

const SIGNS: [char; 5] = ['%', '^', '@', '#', '!'];
const LONGEST_DETAIL: usize = 120;
/// How far back the attribute is looked for that a word stands in.
const TOKENS_SEARCHED: usize = 64;

/// The kind and the detail of each label.
type Choices = BTreeMap<String, (Kind, String)>;

/// Where a word is being typed.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    document: &'a Document,
    part: &'a Part,
    /// Of the word, with its sign.
    start: usize,
    /// The innermost statement that the word is in, or that it follows on its line.
    statement: Option<usize>,
}

pub fn complete(document: &Document, params: CompletionParams) -> Answer<Option<CompletionResponse>> {
    let Some((part, offset)) = document.place(params.text_document_position.position) else { return Ok(None) };
    if is_in_comment_or_string(part, offset) {
        return Ok(None);
    }
    let before =
        part.text[..offset].trim_end_matches(|last: char| last.is_ascii_alphanumeric() || "_$.-".contains(last));
    let sign = before.chars().next_back().filter(|last| SIGNS.contains(last));
    let cursor = Cursor::new(document, part, before.len() - usize::from(sign.is_some()));
    let choices = match sign {
        Some('%') => cursor.values(),
        Some('^') => cursor.blocks(),
        Some('@') => cursor.symbols(),
        Some('#') => cursor.items(NameKind::AttrAlias),
        Some(_) => cursor.items(NameKind::TypeAlias),
        None if cursor.is_at_op_name() => cursor.ops(),
        None if cursor.start == offset && !before.ends_with('<') => {
            cursor.cases().into_iter().chain(cursor.values()).collect()
        }
        None => cursor.cases(),
    };
    let range = document.range(part, cursor.start..offset);
    let item = |(label, (kind, detail)): (String, (Kind, String))| CompletionItem {
        text_edit: Some(TextEdit::new(range, label.clone()).into()),
        label,
        kind: Some(kind),
        detail: Some(clip(&detail, LONGEST_DETAIL)).filter(|detail| !detail.is_empty()),
        ..Default::default()
    };
    Ok(Some(choices.into_iter().map(item).collect::<Vec<_>>().into()))
}

fn is_in_comment_or_string(part: &Part, offset: usize) -> bool {
    let (before, after) = part.tokens_around(offset);
    match after.first().filter(|token| token.range().start < offset) {
        Some(token) => part.text[token.range()].contains('"'),
        None => {
            let gap = &part.text[before.last().map_or(0, |token| token.range().end)..offset];
            gap.rsplit('\n').next().is_some_and(|line| line.contains("//"))
        }
    }
}

impl<'a> Cursor<'a> {
    fn new(document: &'a Document, part: &'a Part, start: usize) -> Self {
        let mut cursor = Self { document, part, start, statement: part.statement_at(start) };
        if let Some(previous) = part.tokens_around(start).0.last().filter(|_| !cursor.starts_line())
            && part
                .tokens_around(start)
                .1
                .first()
                .is_none_or(|next| next.range().start > start || next.kind == T::RBrace)
        {
            cursor.statement = part.statement_at(previous.range().start);
        }
        cursor
    }

    fn starts_line(self) -> bool {
        self.part
            .tokens_around(self.start)
            .0
            .last()
            .is_none_or(|last| self.part.text[last.range().end..self.start].contains('\n'))
    }

    /// The tokens before the word, nearest first.
    fn earlier(self) -> impl Iterator<Item = (T, &'a str)> {
        let tokens = self.part.tokens_around(self.start).0.iter().rev();
        tokens.map(move |token| (token.kind, &self.part.text[token.range()]))
    }

    fn definitions(self, kind: NameKind) -> impl Iterator<Item = &'a NameSpan> {
        self.part
            .definitions()
            .map(|(_, name)| name)
            .filter(move |name| name.kind() == kind && name.range().start != self.start)
    }

    fn is_in_scope_of(self, name: &NameSpan) -> bool {
        (name.scope().start..=name.scope().end).contains(&self.start)
    }

    fn values(self) -> Choices {
        let statements = self.part.analysis.statements();
        let is_isolated =
            |&index: &usize| statements[index].known_op().is_some_and(|op| op.def().has(Traits::ISOLATED));
        let wall =
            self.part.ancestors(self.statement).find(is_isolated).map_or(0, |index| statements[index].range().start);
        // An op cannot use its own results, though an unfinished one seems to have ended.
        let is_own_result = |name: &NameSpan| {
            Some(name.statement()) == self.statement && name.scope().start == self.part.statement_of(name).range().end
        };
        let is_visible =
            |name: &&NameSpan| self.is_in_scope_of(name) && name.range().start >= wall && !is_own_result(name);
        let choice = |name: &NameSpan| {
            let ty = name.value().map(|value| value.ty(self.part.analysis.ir())).filter(|&ty| ty != Type::UNKNOWN);
            (self.part.spelling(name).into(), (Kind::VARIABLE, ty.map(|ty| ty.to_string()).unwrap_or_default()))
        };
        self.definitions(NameKind::Value).filter(is_visible).map(choice).collect()
    }

    fn blocks(self) -> Choices {
        let owner = self.statement.and_then(|index| self.part.analysis.statements()[index].parent());
        let is_visible = |name: &&NameSpan| self.is_in_scope_of(name) && self.part.statement_of(name).parent() == owner;
        let choice = |name: &NameSpan| (self.part.spelling(name).into(), (Kind::REFERENCE, self.statement_text(name)));
        self.definitions(NameKind::Block).filter(is_visible).map(choice).collect()
    }

    /// The first line of the statement that has `name`.
    fn statement_text(self, name: &NameSpan) -> String {
        let whole = &self.part.text[self.part.statement_of(name).range()];
        clip(whole, 2 * LONGEST_DETAIL).lines().next().unwrap_or_default().into()
    }

    fn symbols(self) -> Choices {
        let part = self.part;
        let tables: Vec<Option<usize>> = if self.earlier().map(|(kind, _)| kind).take(2).eq([T::Colon, T::Colon]) {
            let outer = part.analysis.names().iter().rfind(|name| name.range().end < self.start);
            let table = outer.and_then(NameSpan::definition).map(|index| part.analysis.names()[index].statement());
            table.into_iter().map(Some).collect()
        } else {
            let statements = part.analysis.statements();
            let is_table =
                |index: usize| statements[index].known_op().is_some_and(|op| op.def().has(Traits::SYMBOL_TABLE));
            let mut tables: Vec<_> = part.ancestors(self.statement).map(Some).chain([None]).collect();
            tables.truncate(
                tables.iter().position(|table| table.is_some_and(is_table)).map_or(usize::MAX, |nearest| nearest + 1),
            );
            tables
        };
        let choice = |name: &NameSpan| {
            let symbol = ir_opt::ir::Attr::symbol_ref(ir_opt::ir::Name::new(name.identifier(&part.text)));
            (symbol.to_string(), (Kind::FUNCTION, self.statement_text(name)))
        };
        let is_visible = |name: &&NameSpan| tables.contains(&part.statement_of(name).parent());
        self.definitions(NameKind::Symbol).filter(is_visible).map(choice).collect()
    }

    /// The aliases of a `kind`, and the attributes or types of the dialects.
    fn items(self, kind: NameKind) -> Choices {
        let alias = |name: &NameSpan| (self.part.spelling(name).into(), (Kind::CONSTANT, self.statement_text(name)));
        let mut choices: Choices = self.definitions(kind).map(alias).collect();
        for dialect in self.document.context.dialects() {
            let (sign, defs) =
                if kind == NameKind::TypeAlias { ('!', dialect.types()) } else { ('#', dialect.attrs()) };
            choices.extend(defs.iter().map(|def| (format!("{sign}{}", def.name()), (Kind::STRUCT, String::new()))));
        }
        choices
    }

    /// This goes by the line, as a carried op above may have taken an unfinished one for its own text.
    fn is_at_op_name(self) -> bool {
        let Some(statement) = self.statement else { return true };
        if self.part.op_name(statement).is_some_and(|name| name.range().start == self.start) {
            return true;
        }
        let line_start = self.part.text[..self.start].rfind('\n').map_or(0, |end| end + 1);
        let (above, rest) = self.part.tokens_around(line_start);
        let line = &rest[..rest.partition_point(|token| token.range().end <= self.start)];
        let is_result = |kind: T| matches!(kind, T::PercentIdentifier | T::Colon | T::Integer | T::Comma);
        let has_only_results = line
            .split_last()
            .is_none_or(|(last, results)| last.kind == T::Equal && results.iter().all(|token| is_result(token.kind)));
        let awaits_more = |kind: T| matches!(kind, T::Comma | T::Colon | T::Arrow | T::Less | T::LParen | T::LSquare);
        let follows_label = above.last().is_some_and(|last| {
            let statement = self.part.statement_at(last.range().start);
            statement.is_some_and(|index| self.part.analysis.statements()[index].kind() == StatementKind::Label)
        });
        has_only_results && (follows_label || !above.last().is_some_and(|last| awaits_more(last.kind)))
    }

    /// The known ops, and the unknown ones that the file has elsewhere.
    fn ops(self) -> Choices {
        let mut choices = Choices::new();
        for part in &self.document.parts {
            for name in part.analysis.names().iter().filter(|name| name.kind() == NameKind::Op) {
                let is_being_typed = part.base + name.range().start == self.part.base + self.start;
                let written = part.spelling(name);
                if !is_being_typed && !written.starts_with('"') && part.statement_of(name).known_op().is_none() {
                    choices.insert(written.into(), (Kind::METHOD, String::new()));
                }
            }
        }
        let statements = self.part.analysis.statements();
        let is_around = |&index: &usize| self.part.op_name(index).is_some_and(|name| name.range().end < self.start);
        let implied = match self.part.ancestors(self.part.statement_at(self.start)).find(is_around) {
            Some(owner) => statements[owner].known_op().and_then(|op| op.def().default_dialect()),
            None => Some("builtin"),
        };
        for op in self.document.context.dialects().flat_map(Dialect::ops) {
            let entry = (Kind::METHOD, op.def().summary());
            if let Some((_, short)) = op.as_str().split_once('.').filter(|&(dialect, _)| Some(dialect) == implied) {
                choices.insert(short.into(), entry.clone());
            }
            choices.insert(op.as_str().into(), entry);
        }
        choices
    }

    fn cases(self) -> Choices {
        let op = self.statement.and_then(|index| self.part.analysis.statements()[index].known_op());
        let enums = self.enums_of_attribute().or_else(|| op.map(|op| self.enums_of_op(op))).unwrap_or_default();
        let mut choices = Choices::new();
        for def in enums {
            let cases = def.cases().iter().filter(|(case, _)| !case.is_empty());
            choices.extend(cases.map(|&(case, _)| (case.into(), (Kind::ENUM_MEMBER, def.name().into()))));
        }
        choices
    }

    /// The tokens on both sides of the innermost `<` that is open.
    fn opener(self) -> Option<(&'a str, &'a str)> {
        let mut after = "";
        let mut earlier = self.earlier().take(TOKENS_SEARCHED);
        loop {
            match earlier.next()? {
                (T::Less, _) => return Some((earlier.next()?.1, after)),
                (T::Greater, _) => return None,
                (_, written) => after = written,
            }
        }
    }

    /// Within `#dialect.name<` or `#dialect<name`.
    fn enums_of_attribute(self) -> Option<Vec<&'static EnumDef>> {
        let (head, first) = self.opener()?;
        let head = head.strip_prefix('#')?;
        let name = if head.contains('.') { head.into() } else { format!("{head}.{first}") };
        let dialect = self.document.context.dialect(name.split_once('.')?.0)?;
        let mut enums: Vec<_> = dialect.enums().iter().copied().filter(|def| def.name() == name).collect();
        enums.extend(dialect.attrs().iter().filter(|def| def.name() == name).flat_map(|def| enums_of_parameters(def)));
        Some(enums)
    }

    /// Those that the word before a `<` names, or else all that the op's properties have.
    fn enums_of_op(self, op: OpName) -> Vec<&'static EnumDef> {
        let properties = op.def().properties();
        let keyword = self.opener().map(|(head, _)| head);
        let is_named = |name: &str| keyword.is_some_and(|keyword| name.starts_with(keyword));
        let has_named = properties.iter().any(|spec| is_named(spec.name()));
        let wanted = properties.iter().filter(|spec| !has_named || is_named(spec.name()));
        let enums = wanted.flat_map(|spec| match spec.constraint().syntax() {
            AttrSyntax::Dialect(def) => enums_of_parameters(def).collect(),
            syntax => Vec::from_iter(enum_of(syntax)),
        });
        enums.collect()
    }
}

fn enum_of(syntax: AttrSyntax) -> Option<&'static EnumDef> {
    match syntax {
        AttrSyntax::IntEnum(def, _) | AttrSyntax::Enum(def) => Some(def),
        _ => None,
    }
}

fn enums_of_parameters(def: &ParametricDef) -> impl Iterator<Item = &'static EnumDef> + use<> {
    def.parameters().iter().filter_map(|parameter| enum_of(parameter.constraint().syntax()))
}
