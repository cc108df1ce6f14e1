//! Reading PTX. What stands in the module becomes ops at once. A function's body is first listed as
//! statements, because which registers it uses and where its branches go is known only at its end.

mod body;
mod build;
mod constants;
mod debug;
mod declarations;
mod instructions;
mod labels;
mod module;
mod parallel;
mod recovery;
mod statements;
mod symbols;

use std::sync::Arc;

use ir_core::{
    Attr, Block, Context, Diagnostic, Error, InsertPoint, Ir, Location, Name, Op, OpState, Type, did_you_mean,
    on_large_stack,
};
use ir_parse::Source;
use ir_parse::frontend::chumsky::Parser;
use ir_parse::frontend::{self, Rule as _, Stop, TokenStream, peek, spelled};
use rustc_hash::FxHashMap;

use crate::dialect::term::Term;
use crate::number::Number;
use crate::{DIALECT, TokenKind as T};

/// How to import.
#[derive(Clone, Debug)]
pub struct ImportOptions {
    max_errors: usize,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self { max_errors: 20 }
    }
}

impl ImportOptions {
    /// How many errors are reported at most: 20 by default, and all for 0.
    pub fn with_max_errors(self, max_errors: usize) -> Self {
        Self { max_errors: if max_errors == 0 { usize::MAX } else { max_errors } }
    }
}

/// Reads and verifies a module of PTX, and gives it with its warnings. Its context is `context` with the
/// `ptx` dialect.
///
/// # Errors
/// Each independent error of syntax or of names, or if there is none, what the verifier finds.
pub fn import(context: &Context, source: &Source<'_>, options: &ImportOptions) -> Result<(Ir, Vec<Diagnostic>), Error> {
    let respelled = source.with_invalid_bytes_as(|byte| format!("\\{byte:03o}"));
    let source = respelled.as_ref().unwrap_or(source);
    on_large_stack(|| {
        let context = context.clone().with_dialect(&DIALECT);
        let mut ir = Ir::new(&context);
        let mut diagnostics = Vec::new();
        if !parallel::is_worthwhile(&ir, source) || parallel::read(&mut ir, source).is_none() {
            ir = Ir::new(&context);
            let state = State::new(&mut ir, Caches::default(), source.text().len());
            let reader = Reader::new(source, state).with_max_errors(options.max_errors);
            let (mut state, warnings) = reader.run(|input| input.parse(module::module()))?;
            debug::resolve_names(&mut state);
            diagnostics = warnings;
        }
        if let Err(error) = ir.verify() {
            diagnostics.extend(error.diagnostics().iter().take(options.max_errors).cloned());
            Error::check(std::mem::take(&mut diagnostics))?;
        }
        Ok((ir, diagnostics))
    })
}

type Reader<'s> = frontend::Reader<'s, T, State<'s>>;
type Input<'s, 'p> = frontend::Input<'s, 'p, Reader<'s>>;
type Token = frontend::Token<T>;
type Parsed<O> = Result<O, Stop>;

/// A parser of PTX that gives an `O`.
trait Rule<'s, O>: frontend::Rule<'s, Reader<'s>, O> {}
impl<'s, O, P: frontend::Rule<'s, Reader<'s>, O>> Rule<'s, O> for P {}

/// A plain function as a combinator.
#[inline]
fn rule<'s, O>(production: impl Fn(&mut Input<'s, '_>) -> Parsed<O>) -> impl Rule<'s, O> {
    frontend::rule(production)
}

const PARENS: [T; 3] = [T::LParen, T::Comma, T::RParen];
const SQUARES: [T; 3] = [T::LSquare, T::Comma, T::RSquare];
const BRACES: [T; 3] = [T::LBrace, T::Comma, T::RBrace];

struct State<'s> {
    ir: &'s mut Ir,
    module: Block,
    version: Option<[i64; 2]>,
    symbols: Arc<symbols::Symbols<'s>>,
    /// The names that were used before anything declared them, and where.
    early_uses: Vec<(&'s str, u32)>,
    /// The debug data that may mention names, which may be declared anywhere: each op, and its property.
    named_data: Vec<(Op, &'static str)>,
    bodies: parallel::Bodies<'s>,
    body: body::Body<'s>,
    /// Whether text was skipped that may have declared names.
    has_skipped: bool,
    /// How many more things may be made from ranges and shared lists, which cost no text each.
    spare_items: usize,
    caches: Caches,
}

/// What is too common to look up or intern each time.
struct Caches {
    mnemonics: FxHashMap<Box<str>, instructions::Mnemonic>,
    specials: FxHashMap<Box<str>, Attr>,
    /// The terms of a plain operand and of the small numbers.
    value: Attr,
    bytes: Vec<Attr>,
}

impl Default for Caches {
    fn default() -> Self {
        let (mnemonics, specials) = Default::default();
        Self { mnemonics, specials, value: Term::Value.attr(), bytes: (0..256).map(int).collect() }
    }
}

impl<'s> State<'s> {
    fn new(ir: &'s mut Ir, caches: Caches, text_length: usize) -> Self {
        const ALWAYS_SPARE: usize = 1 << 16;
        Self {
            module: ir.body(),
            ir,
            version: None,
            symbols: Arc::default(),
            early_uses: Vec::new(),
            named_data: Vec::new(),
            bodies: parallel::Bodies::InOrder,
            body: body::Body::default(),
            has_skipped: false,
            spare_items: ALWAYS_SPARE + text_length,
            caches,
        }
    }

    /// Whether the module declares `name` before the offset `start`.
    fn is_symbol(&self, name: &str, start: u32) -> bool {
        self.symbols.get(name).is_some_and(|symbol| symbol.first_declared < start)
    }

    fn append(&mut self, state: OpState) -> Op {
        self.ir.insert(InsertPoint::End(self.module), state)
    }

    #[inline]
    fn number(&self, number: Number) -> Attr {
        let small = number.as_integer().and_then(|value| self.caches.bytes.get(usize::try_from(value).ok()?));
        small.copied().unwrap_or_else(|| number.to_attr())
    }
}

/// Takes `count` from the spare items.
fn spend(reader: &mut Reader<'_>, count: usize, offset: u32) -> Parsed<()> {
    let left = reader.spare_items.checked_sub(count);
    reader.spare_items = left.ok_or_else(|| reader.error(offset, "this stands for too many names to list them all"))?;
    Ok(())
}

/// Looks at only so many names, since there may be an error for each of very many.
fn with_suggestion<'a>(error: Diagnostic, name: &str, known: impl Iterator<Item = &'a str>) -> Diagnostic {
    const MOST_COMPARED: usize = 1000;
    did_you_mean(error, name, known.take(MOST_COMPARED))
}

fn int(value: i64) -> Attr {
    Attr::int(Type::I64, value)
}

fn symbol(name: &str) -> Attr {
    Attr::symbol_ref(Name::new(name))
}

/// The next token without its dot, if it has one.
fn upcoming_directive<'s>(input: &mut Input<'s, '_>) -> Option<&'s str> {
    let token = input.upcoming();
    (token.kind == T::DotWord).then(|| &input.text_of(token)[1..])
}

/// Whether a name is next, other than that of a constant.
#[inline]
fn at_name(input: &mut Input<'_, '_>) -> bool {
    is_name(input, input.upcoming())
}

#[inline]
fn is_name(input: &mut Input<'_, '_>, token: Token) -> bool {
    token.kind == T::Word && input.text_of(token) != constants::WARP_SIZE.0
}

/// The location of the next token.
#[inline]
fn here<'s>() -> impl Rule<'s, Location> {
    peek().build(|reader: &mut Reader<'s>, next| reader.locate(next.start))
}

/// A name, and where it starts.
#[inline]
fn name<'s>() -> impl Rule<'s, (&'s str, u32)> {
    spelled(T::Word)
}

fn string<'s>() -> impl Rule<'s, Attr> {
    spelled(T::String).map(|(quoted, _)| Attr::string(crate::strings::read_quoted(quoted.trim_matches('"'))))
}
