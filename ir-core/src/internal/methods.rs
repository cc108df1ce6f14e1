//! Private methods of public types, lent to the other top-level crates. Each is documented where it is defined.

#![allow(missing_docs, clippy::needless_arbitrary_self_type, clippy::wrong_self_convention)]

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::*;
use crate::constraints::TypeConstraint;
use crate::interfaces::Effect;
use crate::*;

/// Each group gives a trait whose methods call the type's own ones of the same names.
macro_rules! lend {
    ($($trait:ident $(<$lifetime:lifetime>)? for $ty:ty {
        $(fn $method:ident($($argument:ident: $argument_ty:ty),*) $(-> $result:ty)?;)*
    })*) => {$(
        pub trait $trait $(<$lifetime>)?: Sized {
            $(fn $method($($argument: $argument_ty),*) $(-> $result)?;)*
        }

        impl $(<$lifetime>)? $trait $(<$lifetime>)? for $ty {
            $(
                #[inline(always)]
                fn $method($($argument: $argument_ty),*) $(-> $result)? {
                    <$ty>::$method($($argument),*)
                }
            )*
        }
    )*};
}

lend! {
    BlockInternals for Block {
        fn prefetch_following(self: Self, ir: &Ir);
    }
    LocationInternals for Location {
        fn summary(self: Self) -> Summary;
    }
    AttrInternals for Attr {
        fn dense_from_counted(ty: Type, bytes: Arc<Box<[u8]>>) -> Option<Attr>;
    }
    OpInternals for Op {
        fn runs_from(self: Self, ir: &Ir, length: usize) -> impl Iterator<Item = Vec<Op>> + Send;
        fn template(self: Self, ir: &Ir) -> Option<Shared<'static, Template>>;
        fn part_count(self: Self, ir: &Ir) -> usize;
        fn has_notable_item(self: Self, ir: &Ir) -> bool;
        fn prefetch(self: Self, ir: &Ir);
        fn prefetch_parts(self: Self, ir: &Ir);
        fn prefetch_following(self: Self, ir: &Ir);
        fn work_units(self: Self, ir: &Ir) -> Vec<Op>;
        fn is_listed_function(self: Self, ir: &Ir) -> bool;
        fn may_run_regions(self: Self, ir: &Ir) -> bool;
        fn is_speculatable_itself(self: Self, ir: &Ir) -> bool;
        fn leaves_no_trace(self: Self, ir: &Ir, effects: &[Effect]) -> bool;
        fn for_each_unscoped_symbol(self: Self, ir: &Ir, visit: &mut dyn FnMut(Name));
    }
    ContextInternals for Context {
        fn carried_dialect(self: &Self, name: &str) -> Option<&'static Dialect>;
        fn for_older_dialects(self: &Self, text: &str, is_old: bool) -> Option<Context>;
        fn canonical_patterns(self: &Self) -> Arc<PatternSet>;
        fn upgrader(self: &Self) -> Option<&'static dyn Upgrader>;
    }
    TypeConstraintInternals for TypeConstraint {
        fn refuses_on_sight(self: &Self, ty: Type) -> bool;
    }
    DialectInternals for Dialect {
        fn packs_bits(self: &Self) -> bool;
        fn has_pure_syntax(self: &Self) -> bool;
        fn has_former_spelling(self: &Self, text: &str) -> bool;
        fn may_have_more(self: &Self) -> bool;
        fn allows_inlining(self: &Self, ir: &Ir, op: Op, call: Op) -> bool;
    }
    OpDefInternals for OpDef {
        fn format(self: &Self) -> Option<&Format>;
        fn hooks(self: &Self) -> &Hooks;
        fn sorted_properties(self: &Self) -> impl Iterator<Item = (usize, &PropertySpec)>;
        fn is_partly_known(self: &Self) -> bool;
        fn derive(self: &Self, step: (Part, Derivation), count: usize, type_of: impl Fn(Part) -> Option<Type>) -> Result<Types, Diagnostic>;
        fn part_name(self: &Self, part: Part) -> &'static str;
    }
    ParametricDefInternals for ParametricDef {
        fn check_encoding(self: &Self, parameters: &[Attr], shape: &[i64]) -> Verdict;
        fn parse(self: &Self, parser: &mut OpParser<'_>) -> ParseResult<Vec<Attr>>;
    }
    DominatorTreeInternals for DominatorTree {
        fn span(self: &Self, block: Block) -> Option<Range<usize>>;
    }
    IrInternals for Ir {
        fn insert_exact(self: &mut Self, point: InsertPoint, state: &mut OpState) -> Op;
        fn append_again(self: &mut Self, block: Block, state: &OpState) -> Op;
        fn create_placeholder(self: &mut Self, ty: Type) -> Value;
        fn drop_references(self: &mut Self, op: Op);
        fn may_have_carried_ops(self: &Self) -> bool;
        fn mark_as_excerpt(self: &mut Self);
        fn annotations(self: &Self) -> &Annotations;
        fn annotations_mut(self: &mut Self) -> &mut Annotations;
        fn new_fragment(self: &Self) -> Ir;
        fn absorb(self: &mut Self, fragment: Ir);
        fn threads_worth_using(self: &Self) -> usize;
        fn append_ops(self: &mut Self, source: Block, target: Block);
        fn settle_stand_in(self: &mut Self, stand_in: Value, value: Value);
        fn is_outside_functions(self: &Self) -> bool;
        fn own_new_data(self: &Self) -> OwnerGuard;
        fn verify_outside_functions(self: &Self, op: Op) -> Result<(), Error>;
    }
    OpStateInternals for OpState {
        fn contradicted_key(self: &Self, entries: &[(Name, Attr)]) -> Option<Name>;
        fn fill_in_properties(self: &mut Self);
        fn unregister(self: &mut Self);
        fn all_items(self: &Self, test: impl Fn(Item) -> bool) -> bool;
        fn repeated_key(self: &Self) -> Option<Name>;
    }
    ItemInternals for Item {
        fn unknown_text(self: Self) -> Option<Cow<'static, str>>;
        fn alias_stem(self: Self) -> Option<&'static str>;
        fn summary(self: Self) -> Summary;
    }
    RewriterInternals for Rewriter<'_> {
        fn materialize_all(self: &mut Self, op: Op, found: &[FoldResult]) -> Option<Values>;
    }
    DirectiveInternals for Directive {
        fn parse(self: &Self, parser: &mut OpParser<'_>, slots: &mut [Slot<Operand>]) -> ParseResult<()>;
        fn print(self: &Self, printer: &mut OpPrinter<'_>, ir: &Ir, slots: &[Slot<Value>]);
    }
    OpParserInternals<'a> for OpParser<'a> {
        fn new(backend: &'a mut dyn ParserBackend) -> Self;
    }
    OpPrinterInternals<'a> for OpPrinter<'a> {
        fn new(backend: &'a mut dyn PrinterBackend, ir: &'a Ir) -> Self;
    }
    AffineOperandsInternals for AffineOperands {
        fn leaf_for(self: &mut Self, text: &str, value: Operand, is_symbol: bool) -> AffineExpr;
    }
    WriterInternals<'a> for Writer<'a> {
        fn attr_with(self: &mut Self, attr: Attr, suffix: TypeSuffix) -> &mut Self;
        fn attr_structure(self: &mut Self, attr: Attr, suffix: TypeSuffix);
        fn location(self: &mut Self, location: Location) -> &mut Self;
        fn new(out: &'a mut String, file: &'a mut dyn FileContext, limits: ElementLimits) -> Self;
        fn standalone(out: &mut String, limits: ElementLimits, write: impl FnOnce(&mut Writer<'_>));
        fn mention(self: &mut Self, written: &str, target: Item);
        fn type_structure(self: &mut Self, ty: Type);
    }
    TypeInternals for Type {
        fn known_spelling(self: Self) -> Option<&'static str>;
    }
    OpaqueInternals<'a> for Opaque<'a> {
        fn new(dialect: Name, body: &'a str, mentions: &'a [Mention]) -> Self;
    }
    MentionInternals for Mention {
        fn new(range: Range<usize>, target: Item) -> Self;
    }
    FailedInternals for Failed {
        fn reported() -> Self;
    }
    PositionInternals for Position {
        fn at(offset: u32) -> Self;
        fn offset(self: Self) -> u32;
    }
    OperandInternals for Operand {
        fn spanning(span: Range<u32>, number: u32) -> Self;
        fn span(self: Self) -> Range<u32>;
        fn number(self: Self) -> u32;
    }
    RegionStyleInternals for RegionStyle {
        fn shows_entry_arguments(self: Self) -> bool;
        fn shows_terminators(self: Self) -> bool;
        fn shows_empty_entry(self: Self) -> bool;
        fn shows_entry_label(self: Self) -> bool;
    }
}
