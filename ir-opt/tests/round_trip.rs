//! Random IR, built through the API, survives printing and parsing.

mod support;

use ir_opt::Ir;
use ir_opt::ir::{
    AffineExpr, AffineMap, ApFloat, ApInt, Attr, AttrKind, Block, DYNAMIC, FloatFormat, InsertPoint, Location,
    LocationKind, Name, OpName, OpState, Signedness, Type, TypeKind, Value,
};
use ir_opt::parser::{parse_attr, parse_type};
use ir_opt::printer::{PrintOptions, print};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use support::{Random, lenient, parse_in};

fn number_type() -> impl Strategy<Value = Type> {
    let signedness = prop_oneof![Just(Signedness::Signless), Just(Signedness::Signed), Just(Signedness::Unsigned)];
    let width = prop_oneof![Just(1u32), Just(8), Just(64), 1..200u32];
    prop_oneof![
        (width, signedness).prop_map(|(width, signedness)| Type::new(TypeKind::Integer { width, signedness })),
        Just(Type::INDEX),
        proptest::sample::select(FloatFormat::ALL).prop_map(Type::float),
    ]
}

fn any_type() -> impl Strategy<Value = Type> {
    let shape = || vec(prop_oneof![Just(DYNAMIC), 0..20i64], 0..4);
    let shaped = prop_oneof![
        number_type(),
        (shape(), number_type()).prop_map(|(shape, element)| Type::tensor(&shape, element)),
        (shape(), number_type()).prop_map(|(shape, element)| Type::memref(&shape, element)),
        (vec(1..9i64, 0..3), number_type()).prop_map(|(shape, element)| Type::vector(&shape, element)),
    ];
    shaped.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(|members| Type::new(TypeKind::Tuple(&members))),
            (vec(inner.clone(), 0..3), vec(inner, 0..3))
                .prop_map(|(inputs, results)| Type::function(&inputs, &results)),
        ]
    })
}

fn number(ty: Type, bytes: &[u8]) -> Attr {
    let width = ty.storage_width().unwrap();
    let bits = ApInt::from_le_bytes(width, &bytes[..width.div_ceil(8) as usize]);
    match ty.float_format() {
        // Of f80's bit patterns, only those that arithmetic can produce have a spelling of their own.
        Some(FloatFormat::F80) => Attr::float(ApFloat::from_f64(FloatFormat::F80, f64::from(bytes[0]) / 7.0)),
        Some(format) => Attr::float(ApFloat::from_int_bits(format, &bits)),
        None => Attr::integer(ty, bits),
    }
}

fn any_attr() -> impl Strategy<Value = Attr> {
    let bytes = || vec(any::<u8>(), 32);
    let name = || vec(any::<u8>(), 1..5).prop_map(Name::new);
    let dense = (number_type(), prop_oneof![vec(bytes(), 1..5), vec(bytes(), 101..104)]).prop_map(|(element, all)| {
        let elements: Vec<Attr> = all.iter().map(|bytes| number(element, bytes)).collect();
        Attr::dense(Type::tensor(&[1, all.len() as i64], element), &elements).unwrap()
    });
    let leaf = prop_oneof![
        (number_type(), bytes()).prop_map(|(ty, bytes)| number(ty, &bytes)),
        vec(any::<u8>(), 0..9).prop_map(Attr::string),
        any_type().prop_map(Attr::from),
        vec(any::<i64>(), 0..4).prop_map(|values| Attr::i64_array(&values)),
        (name(), vec(name(), 0..3)).prop_map(|(root, nested)| Attr::new(AttrKind::SymbolRef { root, nested: &nested })),
        (-9..9i64, 1..9i64).prop_map(|(a, b)| AffineMap::new(
            1,
            1,
            &[(AffineExpr::dim(0) * a + AffineExpr::symbol(0)).floor_div(b)]
        )
        .into()),
        (name(), any::<u32>()).prop_map(|(file, line)| Location::new(LocationKind::Named {
            name: file,
            child: Location::file(file, line, 1)
        })
        .into()),
        dense,
    ];
    leaf.prop_recursive(3, 12, 3, move |inner| {
        prop_oneof![
            vec(inner.clone(), 0..3).prop_map(|items| Attr::array(&items)),
            vec((name(), inner), 0..3).prop_map(|entries| Attr::dictionary(&entries)),
        ]
    })
}

struct Grower<'a> {
    ir: Ir,
    random: Random,
    types: &'a [Type],
    attrs: &'a [Attr],
}

impl Grower<'_> {
    fn fill(&mut self, block: Block, mut visible: Vec<Value>, siblings: &[Block], depth: usize) {
        visible.extend(block.arguments(&self.ir));
        let count = 1 + self.random.below(4);
        for position in 1..=count {
            let mut state =
                OpState::new(OpName::unregistered("demo.op"), Location::file("made", position as u32, depth as u32));
            state.operands.extend((0..self.random.below(3).min(visible.len())).map(|_| *self.random.pick(&visible)));
            state.result_types.extend((0..self.random.below(3)).map(|_| *self.random.pick(self.types)));
            state.set("note", *self.random.pick(self.attrs));
            state.successors.extend((position == count && !siblings.is_empty()).then(|| *self.random.pick(siblings)));
            for _ in 0..self.random.below(3).min(depth) {
                let region = self.ir.create_region();
                let blocks: Vec<Block> = (0..self.random.below(3)).map(|_| self.ir.append_block(region)).collect();
                for &inner in &blocks {
                    for _ in 0..self.random.below(3) {
                        _ = self.ir.add_argument(inner, *self.random.pick(self.types), Location::UNKNOWN)
                    }
                    self.fill(inner, visible.clone(), &blocks[1..], depth - 1);
                }
                state.regions.push(region);
            }
            let op = self.ir.insert(InsertPoint::End(block), state);
            visible.extend(op.results(&self.ir));
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn types_read_back(ty in any_type()) {
        prop_assert_eq!(parse_type(&lenient(), &ty.to_string()), Ok(ty));
    }

    #[test]
    fn attributes_read_back(attr in any_attr()) {
        prop_assert_eq!(parse_attr(&lenient(), &attr.to_string()), Ok(attr));
    }

    #[test]
    fn graphs_read_back(seed in any::<u64>(), types in vec(any_type(), 1..4), attrs in vec(any_attr(), 1..3)) {
        let mut grower = Grower { ir: Ir::new(&lenient()), random: Random(seed), types: &types, attrs: &attrs };
        let body = grower.ir.body();
        grower.fill(body, Vec::new(), &[], 2);
        let ir = grower.ir;
        let exact = PrintOptions::default().with_locations(true);
        let again = parse_in(&lenient(), &print(&ir, &exact)).unwrap();
        prop_assert_eq!(print(&again, &exact.with_generic_form(true)), print(&ir, &exact.with_generic_form(true)));
        let notes = |ir: &Ir| ir.root().descendants(ir).iter().map(|op| (op.attribute(ir, "note"), op.operand_types(ir))).collect::<Vec<_>>();
        prop_assert_eq!(notes(&again), notes(&ir));
    }
}

#[test]
fn a_string_may_start_with_a_byte_order_mark() {
    assert_eq!(ir_opt::print(&ir_opt::parse("\u{feff}module {}").unwrap()), "module {\n}\n");
}

#[test]
fn an_unwrapped_error_reads_like_a_report() {
    let error = ir_opt::parse("module @a { module @b {}\n module @b {} }").unwrap_err();
    let report = "<input>:2:2: error: the symbol `@b` is defined twice\n<input>:1:13: note: first defined here";
    assert_eq!(format!("{error:?}"), report);
}
