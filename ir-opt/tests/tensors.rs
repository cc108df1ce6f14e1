//! Canonicalizing a chain of slices, pads, reshapes and casts keeps the tensor that it computes.

use std::collections::HashMap;
use std::fmt::Write;

use ir_opt::Ir;
use ir_opt::ir::{DYNAMIC, Op, Value, compatible_shapes};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const SOURCE_SHAPE: [i64; 3] = [4, 1, 6];
const PADDING: i64 = -1;
/// The function takes the indices below this as arguments, which no rewrite can see through.
const HIDDEN_INDICES: i64 = 8;

/// Writes a random function, and keeps track of the shape that its latest tensor has at run time.
struct Generator {
    choices: std::vec::IntoIter<u8>,
    text: String,
    latest: usize,
    shape: Vec<i64>,
    /// The shape in the type.
    stated: Vec<i64>,
}

fn tensor_type(shape: &[i64]) -> String {
    let extents = shape.iter().map(|&extent| if extent == DYNAMIC { "?x".into() } else { format!("{extent}x") });
    format!("tensor<{}index>", extents.collect::<String>())
}

fn merged(extents: &[i64]) -> i64 {
    if extents.contains(&DYNAMIC) { DYNAMIC } else { extents.iter().product() }
}

impl Generator {
    fn below(&mut self, limit: i64) -> i64 {
        i64::from(self.choices.next().unwrap_or(0)) % limit
    }

    /// Spells `number` as a value: a constant or an argument.
    fn value(&mut self, number: i64) -> String {
        if number < HIDDEN_INDICES && self.below(2) == 0 {
            return format!("%hidden{number}");
        }
        let name = format!("%c{}", self.text.len());
        writeln!(self.text, "{name} = arith.constant {number} : index").unwrap();
        name
    }

    /// Spells a list in which some numbers are values, and gives what is static in it.
    fn list(&mut self, numbers: &[i64]) -> (String, Vec<i64>) {
        let spell = |&n: &i64| if self.below(3) == 0 { (self.value(n), DYNAMIC) } else { (n.to_string(), n) };
        let (entries, stated): (Vec<_>, _) = numbers.iter().map(spell).unzip();
        (format!("[{}]", entries.join(", ")), stated)
    }

    /// Adds an op, in whose text `@` is the latest tensor.
    fn push(&mut self, op: &str, keyword: &str, shape: Vec<i64>, stated: Vec<i64>) {
        let op = op.replace('@', &format!("%t{}", self.latest));
        let from = tensor_type(&self.stated);
        self.latest += 1;
        writeln!(self.text, "%t{} = tensor.{op} : {from} {keyword} {}", self.latest, tensor_type(&stated)).unwrap();
        (self.shape, self.stated) = (shape, stated);
    }

    fn slice(&mut self) {
        let [mut offsets, mut sizes, mut strides] = [vec![], vec![], vec![]];
        for extent in self.shape.clone() {
            let offset = self.below(2).min(extent - 1);
            let stride = 1 + self.below(4) / 3;
            sizes.push(((extent - 1 - offset) / stride + 1 - self.below(2)).max(1));
            offsets.push(offset);
            strides.push(stride);
        }
        let [(offsets, _), (listed, mut stated), (strides, _)] =
            [&offsets, &sizes, &strides].map(|list| self.list(list));
        if let Some(unit) = stated.iter().position(|&size| size == 1).filter(|_| stated.len() > 1 && self.below(2) == 0)
        {
            stated.remove(unit);
            sizes.remove(unit);
        }
        self.push(&format!("extract_slice @{offsets} {listed} {strides}"), "to", sizes, stated);
    }

    fn pad(&mut self) {
        let rank = self.shape.len();
        let [low, high]: [Vec<i64>; 2] = [4, 3].map(|odds| (0..rank).map(|_| self.below(odds) / (odds - 1)).collect());
        let (low_list, low_stated) = self.list(&low);
        let (high_list, high_stated) = self.list(&high);
        let shape: Vec<i64> = (0..rank).map(|dim| low[dim] + self.shape[dim] + high[dim]).collect();
        let is_open = |dim: usize| [low_stated[dim], self.stated[dim], high_stated[dim]].contains(&DYNAMIC);
        let stated = (0..rank).map(|dim| if is_open(dim) { DYNAMIC } else { shape[dim] }).collect();
        let arguments: Vec<String> = (0..rank).map(|dim| format!("%i{dim}: index")).collect();
        let body = format!("{{ ^bb0({}): tensor.yield %padding : index }}", arguments.join(", "));
        self.push(&format!("pad @ low{low_list} high{high_list} {body}"), "to", shape, stated);
    }

    /// The groups in which dimensions `dim` and `dim + 1` of `rank` are together.
    fn groups(rank: usize, dim: usize) -> Vec<Vec<usize>> {
        (0..rank).filter(|&at| at != dim + 1).map(|at| if at == dim { vec![at, at + 1] } else { vec![at] }).collect()
    }

    fn collapse(&mut self) {
        let dim = self.below(self.shape.len() as i64 - 1) as usize;
        let merge = |shape: &[i64]| [&shape[..dim], &[merged(&shape[dim..dim + 2])], &shape[dim + 2..]].concat();
        let op = format!("collapse_shape @ {:?}", Self::groups(self.shape.len(), dim));
        self.push(&op, "into", merge(&self.shape), merge(&self.stated));
    }

    fn expand(&mut self) {
        let dim = self.below(self.shape.len() as i64) as usize;
        let factor = (1..=1 + self.below(4)).rfind(|factor| self.shape[dim] % factor == 0).unwrap();
        let parts = [factor, self.shape[dim] / factor];
        let open = if self.stated[dim] == DYNAMIC { 1 + self.below(3) } else { 0 };
        let stated_parts = [0, 1].map(|part| if open >> part & 1 == 1 { DYNAMIC } else { parts[part] });
        let split = |shape: &[i64], parts: [i64; 2]| [&shape[..dim], &parts, &shape[dim + 1..]].concat();
        let shape = split(&self.shape, parts);
        let stated = split(&self.stated, stated_parts);
        let size = |(&size, &stated): (&i64, &i64)| if stated == DYNAMIC { self.value(size) } else { size.to_string() };
        let sizes = shape.iter().zip(&stated).map(size).collect::<Vec<_>>().join(", ");
        self.push(
            &format!("expand_shape @ {:?} output_shape [{sizes}]", Self::groups(shape.len(), dim)),
            "into",
            shape,
            stated,
        );
    }

    fn function(choices: Vec<u8>) -> String {
        let shape = SOURCE_SHAPE.to_vec();
        let stated = SOURCE_SHAPE.to_vec();
        let mut this = Generator { choices: choices.into_iter(), text: String::new(), latest: 0, shape, stated };
        for _ in 0..6 {
            match this.below(5) {
                0 => this.slice(),
                1 => this.pad(),
                2 if this.shape.len() > 1 => this.collapse(),
                3 if this.shape.len() < 4 => this.expand(),
                _ => {
                    let stated = this.shape.clone().into_iter().map(|n| [n, DYNAMIC][this.below(2) as usize]).collect();
                    this.push("cast @", "to", this.shape.clone(), stated);
                }
            }
        }
        let hidden: String = (0..HIDDEN_INDICES).map(|number| format!("%hidden{number}: index, ")).collect();
        let source = tensor_type(&SOURCE_SHAPE);
        let result = tensor_type(&this.stated);
        let Generator { text, latest, .. } = this;
        format!(
            "func.func @f({hidden}%t0: {source}) -> {result} {{
             %padding = arith.constant {PADDING} : index\n{text}return %t{latest} : {result}\n}}"
        )
    }
}

/// A tensor in row-major order. An index has rank 0.
#[derive(Clone, Debug, PartialEq)]
struct Tensor {
    shape: Vec<i64>,
    elements: Vec<i64>,
}

impl Tensor {
    fn index(number: i64) -> Tensor {
        Tensor { shape: Vec::new(), elements: vec![number] }
    }

    /// The tensor whose element at `i` is the one here at `offset + i * stride`, or else padding.
    fn sample(&self, offsets: &[i64], shape: Vec<i64>, strides: &[i64]) -> Tensor {
        let mut positions = vec![Some(0)];
        for (dim, &extent) in self.shape.iter().enumerate() {
            let indices = (0..shape[dim]).map(|step| offsets[dim] + step * strides[dim]);
            let next = |outer: Option<i64>| {
                indices
                    .clone()
                    .map(move |at| outer.filter(|_| (0..extent).contains(&at)).map(|outer| outer * extent + at))
            };
            positions = positions.into_iter().flat_map(next).collect();
        }
        Tensor {
            shape,
            elements: positions.iter().map(|at| at.map_or(PADDING, |at| self.elements[at as usize])).collect(),
        }
    }
}

fn evaluate(ir: &Ir, op: Op, known: &HashMap<Value, Tensor>) -> Tensor {
    let numbers = |values: &[Value]| -> Vec<i64> { values.iter().map(|value| known[value].elements[0]).collect() };
    let list = |name: &str, group: usize| -> Vec<i64> {
        let mut values = numbers(op.operand_group(ir, group)).into_iter();
        let stored = op.property(ir, name).unwrap().as_int_array().unwrap();
        stored.iter().map(|&number| if number == DYNAMIC { values.next().unwrap() } else { number }).collect()
    };
    let source = || known[&op.operand(ir, 0)].clone();
    match op.name(ir).as_str() {
        "arith.constant" => Tensor::index(op.result(ir, 0).constant_int(ir).unwrap()),
        "arith.muli" => Tensor::index(numbers(op.operands(ir)).iter().product()),
        "affine.apply" => {
            let map = op.property(ir, "map").unwrap().as_affine_map().unwrap();
            let inputs = numbers(op.operands(ir));
            let (dims, symbols) = inputs.split_at(map.num_dims() as usize);
            Tensor::index(map.evaluate(dims, symbols).unwrap()[0])
        }
        "tensor.cast" => source(),
        "tensor.expand_shape" => Tensor { shape: list("static_output_shape", 1), ..source() },
        "tensor.collapse_shape" => {
            let source = source();
            let groups = op.property(ir, "reassociation").unwrap().as_array().unwrap();
            let mut extents = source.shape.iter();
            let shape =
                groups.iter().map(|group| extents.by_ref().take(group.as_array().unwrap().len()).product()).collect();
            Tensor { shape, ..source }
        }
        "tensor.extract_slice" => {
            let mut part =
                source().sample(&list("static_offsets", 1), list("static_sizes", 2), &list("static_strides", 3));
            let stored = op.property(ir, "static_sizes").unwrap().as_int_array().unwrap();
            let wanted = op.result_type(ir, 0).shape().unwrap();
            let mut stored = stored.iter();
            let mut wanted = wanted.iter().peekable();
            part.shape.retain(|_| wanted.next_if_eq(&stored.next().unwrap()).is_some());
            part
        }
        "tensor.pad" => {
            let source = source();
            let low = list("static_low", 1);
            let high = list("static_high", 2);
            let shape = (0..low.len()).map(|dim| low[dim] + source.shape[dim] + high[dim]).collect();
            source.sample(&low.iter().map(|margin| -margin).collect::<Vec<_>>(), shape, &vec![1; low.len()])
        }
        other => panic!("no way to evaluate `{other}`"),
    }
}

fn run(ir: &Ir) -> Tensor {
    let body = ir.root().functions(ir)[0].region(ir, 0);
    let source = Tensor { shape: SOURCE_SHAPE.to_vec(), elements: (0..merged(&SOURCE_SHAPE)).collect() };
    let inputs = (0..HIDDEN_INDICES).map(Tensor::index).chain([source]);
    let mut known: HashMap<Value, Tensor> = body.arguments(ir).iter().copied().zip(inputs).collect();
    for op in body.ops(ir) {
        let &[result] = op.results(ir) else { return known[&op.operand(ir, 0)].clone() };
        let value = evaluate(ir, op, &known);
        assert!(compatible_shapes(&value.shape, result.ty(ir).shape().unwrap_or_default()), "{}", ir_opt::print(ir));
        known.insert(result, value);
    }
    unreachable!("the function returns")
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Config::default() })]

    #[test]
    fn canonicalizing_keeps_the_elements(choices in prop::collection::vec(any::<u8>(), 160)) {
        let text = Generator::function(choices);
        let mut ir = ir_opt::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let before = run(&ir);
        ir_opt::run_passes(&mut ir, "canonicalize").unwrap_or_else(|error| panic!("{error}\n{text}"));
        prop_assert_eq!(run(&ir), before, "{}\n{}", text, ir_opt::print(&ir));
    }
}
