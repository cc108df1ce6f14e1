//! The passes, each of which applies some tables of rules.

use ir_core::{Diagnostic, FloatFormat, Ir, Op, PatternSet};
use ir_pass::{
    GreedyOptions, OptionInfo, OptionKind, Pass, PassContext, PassInfo, PassOptions, PassOutcome, PassScope,
    rewrite_greedily,
};

use crate::expansion::{Expansion, Rules, Settings};
use crate::{arith, complex, math, memref, vector};

/// The passes of this crate, for [`PassRegistry::with_passes`](ir_pass::PassRegistry::with_passes).
pub static PASSES: &[PassInfo] = &[
    ARITH_EXPAND,
    COMPLEX_TO_STANDARD,
    MEMREF_TO_LOOPS,
    EXPAND_METADATA,
    EXPAND_REALLOC,
    MATH_TO_FUNCS,
    math::libm::PASS,
    MEMREF_EXPAND,
    MULTI_REDUCTION,
    VECTOR_MASK,
    VECTOR_TO_SCF,
];

const fn flag(name: &'static str, summary: &'static str) -> OptionInfo {
    OptionInfo::new(name, OptionKind::Bool, "false", summary)
}

const ARITH_EXPAND: PassInfo =
    PassInfo::new("arith-expand", "Spell out rounding divisions, minima and maxima in simpler ops", |options, _| {
        let formats = [
            ("include-bf16", FloatFormat::BF16),
            ("include-f4e2m1", FloatFormat::F4E2M1FN),
            ("include-f8e8m0", FloatFormat::F8E8M0FNU),
        ];
        let emulated_formats = formats.iter().filter(|row| options.flag(row.0)).map(|row| row.1).collect();
        let tables = [arith::DIVISIONS, arith::EXTREMES, arith::FLOAT_CONVERSIONS];
        expanding(ARITH_EXPAND, &tables, Settings { emulated_formats, ..Settings::default() })
    })
    .with_options(&[
        flag("include-bf16", "Also convert to and from `bf16` with integer ops"),
        flag("include-f4e2m1", "The same for `f4E2M1FN`"),
        flag("include-f8e8m0", "The same for `f8E8M0FNU`"),
    ]);

/// The option that chooses how complex numbers are divided.
pub const COMPLEX_RANGE: OptionInfo = OptionInfo::new(
    "complex-range",
    OptionKind::Choice(&["improved", "basic", "none"]),
    "improved",
    "Unless it is `improved`, divide by the school formula, which overflows early",
);

const COMPLEX_TO_STANDARD: PassInfo =
    PassInfo::new("convert-complex-to-standard", "Compute with the parts of complex numbers", |options, _| {
        let divides_plainly = options.text(COMPLEX_RANGE.name) != "improved";
        expanding(COMPLEX_TO_STANDARD, &[complex::RULES], Settings { divides_plainly, ..Settings::default() })
    })
    .with_options(&[COMPLEX_RANGE]);

const MEMREF_TO_LOOPS: PassInfo =
    PassInfo::new("convert-memref-to-loops", "Spell out copies with gaps and branching atomic updates", |_, _| {
        expanding(MEMREF_TO_LOOPS, &[memref::LOOPS], Settings::default())
    });

const EXPAND_METADATA: PassInfo =
    PassInfo::new("expand-strided-metadata", "Compute the offsets, sizes and strides of views", |_, _| {
        let expansion = Expansion::new(&[memref::VIEWS], Settings::default());
        Ok(Box::new(Expanding { name: EXPAND_METADATA.name(), expansion, also_folds: true }))
    });

const EXPAND_REALLOC: PassInfo =
    PassInfo::new("expand-realloc", "Turn memref.realloc into an allocation and a copy", |options, _| {
        let table = if options.flag("emit-deallocs") { memref::REALLOC } else { memref::REALLOC_WITHOUT_FREEING };
        expanding(EXPAND_REALLOC, &[table], Settings::default())
    })
    .with_options(&[OptionInfo::new("emit-deallocs", OptionKind::Bool, "true", "Free the old buffer")]);

const MATH_TO_FUNCS: PassInfo = PassInfo::new("convert-math-to-funcs", "Turn math.ipowi into a loop", |_, _| {
    expanding(MATH_TO_FUNCS, &[math::POWERS], Settings::default())
});

const MEMREF_EXPAND: PassInfo =
    PassInfo::new("memref-expand", "Spell out memref.reshape and atomic products in simpler ops", |_, _| {
        expanding(MEMREF_EXPAND, &[memref::EXPANSIONS], Settings::default())
    });

const MULTI_REDUCTION: PassInfo =
    PassInfo::new("lower-vector-multi-reduction", "Reduce vectors of several dimensions row by row", |_, _| {
        expanding(MULTI_REDUCTION, &[vector::MULTI_REDUCTION], Settings::default())
    })
    .with_options(&[OptionInfo::new(
        "lowering-strategy",
        OptionKind::Choice(&["inner-parallel", "inner-reduction"]),
        "inner-parallel",
        "Has no effect: the last dimension stays where it is",
    )]);

const VECTOR_MASK: PassInfo =
    PassInfo::new("lower-vector-mask", "Move each vector.mask into the op it masks", |_, _| {
        expanding(VECTOR_MASK, &[vector::MASKS], Settings::default())
    });

const VECTOR_TO_SCF: PassInfo =
    PassInfo::new("convert-vector-to-scf", "Transfer and print vectors piece by piece", |options, _| {
        expanding(VECTOR_TO_SCF, &[vector::MASKED_TRANSFERS, vector::TRANSFERS], transfer_settings(options)?)
    })
    .with_options(&[
        flag("full-unroll", "Make no loop, however many rows a transfer has"),
        flag("lower-scalable", "Has no effect"),
        flag("lower-tensors", "Also lower transfers on tensors"),
        OptionInfo::new("target-rank", OptionKind::Integer, "1", "The rank of the transfers that are left"),
    ]);

fn transfer_settings(options: &PassOptions) -> Result<Settings, Diagnostic> {
    let rank = usize::try_from(options.integer("target-rank"))
        .map_err(|_| Diagnostic::error("`target-rank` cannot be negative"))?;
    Ok(Settings {
        may_branch: true,
        may_loop: !options.flag("full-unroll"),
        transfer_rank: Some(rank),
        lowers_tensors: options.flag("lower-tensors"),
        ..Settings::default()
    })
}

fn expanding(info: PassInfo, tables: &[Rules], settings: Settings) -> Result<Box<dyn Pass>, Diagnostic> {
    Ok(Box::new(Expanding { name: info.name(), expansion: Expansion::new(tables, settings), also_folds: false }))
}

/// Folds the ops in `root`, and erases the dead ones. Some passes of `mlir-opt` do so on the side, and pipelines
/// count on it: they have no lowering for what was sure to be gone.
pub fn fold_everything(ir: &mut Ir, root: Op) -> bool {
    rewrite_greedily(ir, root, &PatternSet::default(), &GreedyOptions::default()).changed
}

struct Expanding {
    name: &'static str,
    expansion: Expansion,
    also_folds: bool,
}

impl Pass for Expanding {
    fn name(&self) -> &str {
        self.name
    }

    fn scope(&self) -> PassScope {
        PassScope::EachFunction
    }

    fn run(&self, ir: &mut Ir, root: Op, context: &mut PassContext) -> Result<PassOutcome, Diagnostic> {
        let ops = context.ops_in(ir, root);
        self.expansion.run(ir, &ops);
        let mut changed = ops.iter().any(|op| !op.is_live(ir));
        if self.also_folds && !ops.iter().any(|&op| op.is_live(ir) && context.skips(ir, op)) {
            changed |= fold_everything(ir, root);
        }
        Ok(changed.into())
    }
}
