//! What starts with `#` or `!`: aliases, and the types and attributes of dialects, known or not.

use ir_core::{Attr, AttrKind, Dialect, Item, Mention, Name, OpParser, Opaque, ParametricDef, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::attrs::{attr, distinct_with_end, key};
use super::backend::Backend;
use super::types::ty;
use super::{Input, Parsed, State, T, Token, old, rule};
use crate::frontend::{Lexicon, TokenStream, after};
use crate::lexer;
use ir_core::did_you_mean;

/// The head of `#dialect.mnemonic<...>` or of `#dialect<...>`.
struct Head<'s> {
    token: Token,
    dialect: &'s str,
    mnemonic: Option<&'s str>,
    /// Whether a `<` follows at once.
    has_body: bool,
}

impl<'s> Head<'s> {
    fn of(text: &'s str, token: Token) -> Self {
        let name = &text[token.range()][1..];
        let dot = name.bytes().position(|byte| byte == b'.');
        let (dialect, mnemonic) = dot.map_or((name, None), |dot| (&name[..dot], Some(&name[dot + 1..])));
        Self { token, dialect, mnemonic, has_body: text.as_bytes().get(token.end as usize) == Some(&b'<') }
    }

    fn is_alias(&self) -> bool {
        self.mnemonic.is_none() && !self.has_body
    }
}

/// dialect-type = "!" (alias | dialect "." mnemonic body? | dialect body)
pub(super) fn dialect_type(input: &mut Input<'_, '_>) -> Parsed<Type> {
    let head = Head::of(input.state().text, input.upcoming());
    if head.is_alias() {
        return match alias(input)? {
            Item::Type(ty) => Ok(ty),
            Item::Attr(_) => unreachable!("a name with `!` is defined by a type"),
        };
    }
    let Some(dialect) = known_dialect(input.state(), &head, Dialect::types)? else {
        return opaque(input, &head, |_, opaque| Ok(Type::new(TypeKind::Opaque(opaque))));
    };
    registered(input, &head, |input, mnemonic| {
        match dialect.types().iter().find(|def| is_called(def.name(), &head, mnemonic)) {
            Some(def) => Ok(def.ty(&def.parse(&mut OpParser::new(&mut Backend::new(input)))?)),
            None => Err(input.state().no_such(&head, "type", mnemonic, dialect.types().iter().map(|def| def.name()))),
        }
    })
}

/// dialect-attribute = "#" (alias | (dialect "." mnemonic body? | dialect body) (":" type)?)
pub(super) fn dialect_attr(input: &mut Input<'_, '_>, known: Option<Type>) -> Parsed<Attr> {
    let head = Head::of(input.state().text, input.upcoming());
    if head.is_alias() {
        return match alias(input)? {
            Item::Attr(attr) => Ok(attr),
            Item::Type(_) => unreachable!("a name with `#` is defined by an attribute"),
        };
    }
    let Some(dialect) = known_dialect(input.state(), &head, Dialect::attrs)? else {
        return opaque(input, &head, |input, opaque| {
            let ty = input.parse(after(T::Colon, rule(ty)))?.or(known).filter(|&ty| ty != Type::NONE);
            Ok(Attr::new(AttrKind::Opaque { opaque, ty }))
        });
    };
    let attr = registered(input, &head, |input, mnemonic| registered_attr(input, dialect, &head, mnemonic))?;
    let written = input.parse(after(T::Colon, rule(ty)))?;
    if let (Some((def, parameters)), Some(ty)) = (Item::Attr(attr).as_parametric(), written.or(known))
        && let Some(index) = def.own_type()
    {
        let mut parameters = parameters.to_vec();
        parameters[index] = ty.into();
        return Ok(def.attr(&parameters));
    }
    match (written, attr.ty()) {
        (Some(written), Some(actual)) if written != actual => Err(input
            .state()
            .error(head.token.start, format!("this attribute has the type `{actual}`, not `{written}`"))),
        _ => Ok(attr),
    }
}

#[inline]
fn is_called(name: &str, head: &Head<'_>, mnemonic: &str) -> bool {
    name.get(head.dialect.len() + 1..) == Some(mnemonic)
}

fn registered_attr(input: &mut Input<'_, '_>, dialect: &Dialect, head: &Head<'_>, mnemonic: &str) -> Parsed<Attr> {
    if let Some(def) = dialect.enums().iter().find(|def| is_called(def.name(), head, mnemonic)) {
        return Ok(OpParser::new(&mut Backend::new(input)).enum_attr(def)?);
    }
    if let Some(def) = dialect.attrs().iter().find(|def| is_called(def.name(), head, mnemonic)) {
        return Ok(def.attr(&def.parse(&mut OpParser::new(&mut Backend::new(input)))?));
    }
    let names = dialect.enums().iter().map(|def| def.name()).chain(dialect.attrs().iter().map(|def| def.name()));
    Err(input.state().no_such(head, "attribute", mnemonic, names))
}

/// Reads up to the mnemonic in either spelling, and lets `parameters` read what follows it.
#[inline]
fn registered<'s, 'p, O>(
    input: &mut Input<'s, 'p>,
    head: &Head<'s>,
    parameters: impl FnOnce(&mut Input<'s, 'p>, &str) -> Parsed<O>,
) -> Parsed<O> {
    input.skip();
    if let Some(mnemonic) = head.mnemonic {
        return parameters(input, mnemonic);
    }
    let (opener, mnemonic) = (input.bump(), key(input)?);
    let item = parameters(input, &mnemonic.text())?;
    input.close(T::Greater, opener).map(|_| item)
}

/// What follows the name of a type, where the format tells which it is.
pub(super) fn unnamed_type(input: &mut Input<'_, '_>, def: &'static ParametricDef) -> Parsed<Type> {
    if def.is_opaque() {
        return unnamed_opaque(input, def, |opaque| Type::new(TypeKind::Opaque(opaque)));
    }
    super::nested(input, |input| Ok(def.ty(&def.parse(&mut OpParser::new(&mut Backend::new(input)))?)))
}

/// What follows the name of an attribute, where the format tells which it is.
pub(super) fn unnamed_attr(input: &mut Input<'_, '_>, def: &'static ParametricDef) -> Parsed<Attr> {
    if def.is_opaque() {
        return unnamed_opaque(input, def, |opaque| Attr::new(AttrKind::Opaque { opaque, ty: None }));
    }
    super::nested(input, |input| Ok(def.attr(&def.parse(&mut OpParser::new(&mut Backend::new(input)))?)))
}

fn unnamed_opaque<O>(input: &mut Input<'_, '_>, def: &ParametricDef, build: fn(Opaque<'_>) -> O) -> Parsed<O> {
    if !input.at(T::Less) {
        return Err(input.expected(&format!("`<`, or a `{}` with its name, as its syntax is not known", def.name())));
    }
    let (dialect, mnemonic) = def.name().split_once('.').unwrap_or_default();
    let (start, mut mentions) = (input.upcoming().start as usize, Vec::new());
    let end = scan_body(input, start, start, &mut mentions)?;
    input.state().skip_comments_in(start as u32, end);
    input.jump_to(end);
    let shift = |at: usize| at + mnemonic.len();
    for mention in &mut mentions {
        *mention = Mention::new(shift(mention.range().start)..shift(mention.range().end), mention.target());
    }
    let body = [mnemonic, &input.state().text[start..end]].concat();
    Ok(build(Opaque::new(Name::new(dialect), &body, &mentions)))
}

/// Whether a partial dialect leaves the type or attribute at `head` to be kept as text.
#[cold]
fn is_kept_as_text(state: &State<'_>, head: &Head<'_>, dialect: &Dialect, defs: &[&ParametricDef]) -> bool {
    let first_word =
        || lexer::tokens_from(state.text, head.token.end as usize + 1).next().map(|word| &state.text[word.range()]);
    let mnemonic = head.mnemonic.or_else(first_word).unwrap_or_default();
    match defs.iter().find(|def| is_called(def.name(), head, mnemonic)) {
        Some(def) => def.is_opaque(),
        None if dialect.enums().iter().any(|def| is_called(def.name(), head, mnemonic)) => false,
        None => dialect.is_partial() && state.ir.context().allows_unregistered_dialects(),
    }
}

/// The dialect that reads what starts at `head`, or `None` to keep it as text.
fn known_dialect(
    state: &mut State<'_>,
    head: &Head<'_>,
    defs: fn(&Dialect) -> &'static [&'static ParametricDef],
) -> Parsed<Option<&'static Dialect>> {
    match state.ir.context().dialect(head.dialect) {
        Some(dialect)
            if (dialect.is_partial() || defs(dialect).iter().any(|def| def.is_opaque()))
                && is_kept_as_text(state, head, dialect, defs(dialect)) =>
        {
            Ok(None)
        }
        None if !state.ir.context().allows_unregistered_dialects() => {
            Err(state.unknown_dialect(head.token.start, head.dialect))
        }
        None if !ir_core::internal::is_bare_identifier(head.dialect.as_bytes()) => {
            Err(state.error(head.token.start, format!("`{}` cannot be the name of a dialect", head.dialect)))
        }
        found => Ok(found),
    }
}

impl State<'_> {
    #[cold]
    fn no_such<'n>(
        &mut self,
        head: &Head<'_>,
        noun: &str,
        mnemonic: &str,
        names: impl Iterator<Item = &'n str>,
    ) -> super::Stop {
        let error = self.draft(head.token.start, format!("the dialect `{}` has no {noun} `{mnemonic}`", head.dialect));
        let error = self.with_help_if_partial(error, head.dialect);
        self.report(did_you_mean(error, &format!("{}.{mnemonic}", head.dialect), names))
    }

    #[cold]
    pub fn with_help_if_partial(&self, error: ir_core::Diagnostic, dialect: &str) -> ir_core::Diagnostic {
        let help = "if another `.td` file defines it, load that too; `--allow-unregistered-dialect` carries it along in generic form";
        if self.ir.context().dialect(dialect).is_some_and(Dialect::is_partial) { error.with_help(help) } else { error }
    }

    #[cold]
    pub fn unknown_dialect(&mut self, offset: u32, dialect: &str) -> super::Stop {
        let error = self.draft(offset, format!("the dialect `{dialect}` is not registered"));
        let error = error.with_help(
            "pass `--load-dialect` its `.td` file, or `--allow-unregistered-dialect` to carry it along in generic form",
        );
        let error = did_you_mean(error, dialect, self.ir.context().dialects().map(Dialect::name));
        self.report(error)
    }
}

fn alias(input: &mut Input<'_, '_>) -> Parsed<Item> {
    let token = input.bump();
    let name = input.text_of(token);
    if let Some(item) = lookup_alias(input, name)? {
        return Ok(item);
    }
    let state = input.state();
    if state.scope.is_doubtful(name) {
        return Err(super::Stop);
    }
    let error = state.draft(token.start, format!("the alias `{name}` is not defined before this use"));
    let error = did_you_mean(error, name, state.shared.aliases.keys().copied());
    Err(state.report(error))
}

/// Within a location, an alias may be defined further down. It is then read there and then, which
/// spares patching the IR afterwards.
fn lookup_alias<'s>(input: &mut Input<'s, '_>, name: &'s str) -> Parsed<Option<Item>> {
    let (resume, state) = (input.upcoming().start, input.state());
    if let Some(alias) = state.shared.aliases.get(name) {
        return Ok(Some(alias.item));
    }
    if !state.in_location {
        return Ok(None);
    }
    let Some(&value_start) = state.shared.alias_index.get_or_init(|| index_aliases(state.text)).get(name) else {
        return Ok(None);
    };
    match state.early_aliases.get(name) {
        Some(Some(attr)) => return Ok(Some(Item::Attr(*attr))),
        Some(None) => return Err(state.error(value_start, format!("the alias `{name}` is defined by itself"))),
        None => state.early_aliases.insert(name, None),
    };
    input.jump_to(value_start as usize);
    let parsed = attr(input);
    input.jump_to(resume as usize);
    match parsed {
        Ok(attr) => input.state().early_aliases.insert(name, Some(attr)),
        Err(_) => input.state().early_aliases.remove(name),
    };
    parsed.map(|attr| Some(Item::Attr(attr)))
}

/// The offset after each `#name =`.
fn index_aliases(text: &str) -> FxHashMap<Box<str>, u32> {
    let mut index = FxHashMap::default();
    let mut previous = None;
    for token in lexer::tokenize(text) {
        if let (Some(name @ Token { kind: T::HashIdentifier, .. }), T::Equal) = (previous.replace(token), token.kind) {
            index.entry(text[name.range()].into()).or_insert(token.end);
        }
    }
    index
}

/// body = "<" (body | "(" ... ")" | "[" ... "]" | "{" ... "}" | string | "->" | any byte)* ">"
fn opaque<'s, 'p, O>(
    input: &mut Input<'s, 'p>,
    head: &Head<'s>,
    build: impl FnOnce(&mut Input<'s, 'p>, Opaque<'_>) -> Parsed<O>,
) -> Parsed<O> {
    let name_end = head.token.end as usize;
    let start = head.mnemonic.map_or(name_end + 1, |mnemonic| name_end - mnemonic.len());
    let mut mentions = Vec::new();
    let end = if head.has_body { scan_body(input, name_end, start, &mut mentions)? } else { name_end };
    input.state().skip_comments_in(head.token.start, end);
    input.jump_to(end);
    let body = &input.state().text[start..end - usize::from(head.mnemonic.is_none())];
    let body = old::quoted_body(input.state(), body);
    build(input, Opaque::new(Name::new(head.dialect), &body, &mentions))
}

/// Gives the offset after the bracket that closes the one at `offset`. Mentions count from `origin`.
fn scan_body(
    input: &mut Input<'_, '_>,
    mut offset: usize,
    origin: usize,
    mentions: &mut Vec<Mention>,
) -> Parsed<usize> {
    let text = input.state().text;
    let bytes = text.as_bytes();
    let mut openers: Vec<usize> = Vec::new();
    let closer_of = |opener: usize| match bytes[opener] {
        b'(' => b')',
        bracket => bracket + 2,
    };
    loop {
        let start = offset;
        offset += 1;
        match (bytes.get(start), openers.last().copied()) {
            (Some(b'<' | b'(' | b'[' | b'{'), _) => openers.push(start),
            (Some(&closer), Some(opener)) if closer == closer_of(opener) => _ = openers.pop(),
            (None | Some(b'>' | b')' | b']' | b'}'), Some(opener)) => {
                let message = format!(
                    "this `{}` is not closed by a `{}`",
                    char::from(bytes[opener]),
                    char::from(closer_of(opener))
                );
                return Err(input.state().error(opener as u32, message));
            }
            (Some(b'-'), _) if bytes.get(offset) == Some(&b'>') => offset += 1,
            (Some(b'"' | b'#' | b'!' | b'a'..=b'z' | b'A'..=b'Z' | b'_'), _) => {
                let token = T::lex(text, start);
                if token.kind == T::Error && bytes[start] == b'"' {
                    return Err(input.state().error(token.start, lexer::explain(&text[token.range()])));
                }
                // A name may end in the `-` of an arrow.
                offset = token.end as usize - usize::from(bytes[token.end as usize - 1..].starts_with(b"->"));
                if let Some((target, end)) = mention(input, token)? {
                    mentions.push(Mention::new(start - origin..end - origin, target));
                    offset = end;
                }
            }
            _ => {}
        }
        if openers.is_empty() {
            return Ok(offset);
        }
    }
}

/// What `token` refers to outside the body, and where the reference ends.
fn mention(input: &mut Input<'_, '_>, token: Token) -> Parsed<Option<(Item, usize)>> {
    let text = input.state().text;
    let ahead = || lexer::tokens_from(text, token.end as usize);
    let is_followed_by = |kinds: &[T]| ahead().map(|next| next.kind).take(kinds.len()).eq(kinds.iter().copied());
    Ok(match token.kind {
        T::HashIdentifier | T::ExclamationIdentifier if Head::of(text, token).is_alias() => {
            lookup_alias(input, &text[token.range()])?.map(|target| (target, token.end as usize))
        }
        T::KwDistinct if is_followed_by(&[T::LSquare, T::Integer, T::RSquare, T::Less]) => {
            input.jump_to(token.start as usize);
            let (attr, end) = super::nested(input, distinct_with_end)?;
            Some((attr.into(), end as usize))
        }
        T::KwDenseResource if is_followed_by(&[T::Less, T::BareIdentifier, T::Greater]) => {
            let parts: Vec<Token> = ahead().take(3).collect();
            let attr = Attr::new(AttrKind::DenseResource { ty: Type::NONE, key: Name::new(&text[parts[1].range()]) });
            Some((attr.into(), parts[2].end as usize))
        }
        _ => None,
    })
}
