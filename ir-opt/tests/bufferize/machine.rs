//! Runs the generated programs, on tensors or on buffers, and checks each access to memory.
//!
//! A tensor is a view too, of a buffer that nothing writes: an op that updates one works on a copy.

use std::collections::{HashMap, HashSet};

use ir_opt::Ir;
use ir_opt::dialects::linalg::Structured;
use ir_opt::dialects::shapes::{Mixed, Slice, groups_of};
use ir_opt::ir::{Attr, DYNAMIC, Op, Region, SymbolTables, Value};

#[derive(Clone, Debug, Default, PartialEq)]
struct View {
    buffer: usize,
    offset: i64,
    sizes: Vec<i64>,
    strides: Vec<i64>,
}

impl View {
    fn address(&self, position: &[i64]) -> usize {
        assert!(position.iter().zip(&self.sizes).all(|(index, size)| (0..*size).contains(index)), "out of bounds");
        (self.offset + position.iter().zip(&self.strides).map(|(index, stride)| index * stride).sum::<i64>()) as usize
    }

    fn addresses(&self) -> Vec<usize> {
        positions(&self.sizes).iter().map(|position| self.address(position)).collect()
    }
}

fn positions(sizes: &[i64]) -> Vec<Vec<i64>> {
    let extend = |all: Vec<Vec<i64>>, &size: &i64| {
        all.iter().flat_map(|start| (0..size).map(move |index| [&start[..], &[index]].concat())).collect()
    };
    sizes.iter().fold(vec![vec![]], extend)
}

#[derive(Clone, Debug)]
enum Datum {
    Number(i64),
    Shaped(View),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    Tensor,
    Constant,
    Allocated,
    Freed,
}

pub struct Machine<'a> {
    ir: &'a Ir,
    frame: HashMap<Value, Datum>,
    memory: Vec<(State, Vec<Option<i64>>)>,
    pub printed: Vec<i64>,
    pub live: usize,
    pub most_live: usize,
}

impl<'a> Machine<'a> {
    pub fn run(ir: &'a Ir) -> Self {
        let mut machine =
            Self { ir, frame: HashMap::new(), memory: Vec::new(), printed: Vec::new(), live: 0, most_live: 0 };
        let main = SymbolTables::default().lookup_in(ir, ir.root(), "main".into()).unwrap();
        machine.region(main.region(ir, 0), Vec::new());
        machine
    }

    fn number(&self, value: Value) -> i64 {
        let Datum::Number(number) = self.frame[&value] else { panic!("no number") };
        number
    }

    fn view(&self, value: Value) -> View {
        let Datum::Shaped(view) = &self.frame[&value] else { panic!("no view") };
        view.clone()
    }

    fn numbers(&self, values: &[Value]) -> Vec<i64> {
        values.iter().map(|&value| self.number(value)).collect()
    }

    fn data(&self, values: &[Value]) -> Vec<Datum> {
        values.iter().map(|value| self.frame[value].clone()).collect()
    }

    fn allocate(&mut self, state: State, sizes: Vec<i64>) -> View {
        self.memory.push((state, vec![None; sizes.iter().product::<i64>() as usize]));
        let strides = (0..sizes.len()).map(|dim| sizes[dim + 1..].iter().product()).collect();
        View { buffer: self.memory.len() - 1, offset: 0, sizes, strides }
    }

    fn holding(&mut self, state: State, value: Attr) -> View {
        let dense = value.as_dense().unwrap();
        let view = self.allocate(state, dense.ty().shape().unwrap().into());
        self.memory[view.buffer].1 = (0..dense.len() as usize).map(|index| dense.element(index).as_i64()).collect();
        view
    }

    fn cells(&mut self, view: &View, writes: bool) -> &mut [Option<i64>] {
        let (state, cells) = &mut self.memory[view.buffer];
        assert_ne!(*state, State::Freed, "a use after a free");
        assert!(!writes || *state != State::Constant, "a write to a constant");
        cells
    }

    fn load(&mut self, view: &View, position: &[i64]) -> i64 {
        self.cells(view, false)[view.address(position)].expect("a read of an element that was never written")
    }

    fn store(&mut self, view: &View, position: &[i64], number: i64) {
        self.cells(view, true)[view.address(position)] = Some(number);
    }

    fn copy(&mut self, source: &View, target: &View) {
        assert_eq!(source.sizes, target.sizes);
        let [from, to] = [source, target].map(View::addresses);
        let read: HashSet<&usize> = from.iter().collect();
        assert!(
            source.buffer != target.buffer || from == to || !to.iter().any(|address| read.contains(address)),
            "an overlap"
        );
        for (from, to) in from.into_iter().zip(to) {
            self.cells(target, true)[to] = self.cells(source, false)[from];
        }
    }

    /// What an op may write for its operand `value`.
    fn writable(&mut self, value: Value) -> View {
        let view = self.view(value);
        if !value.ty(self.ir).is_tensor() {
            return view;
        }
        let copy = self.allocate(State::Tensor, view.sizes.clone());
        self.copy(&view, &copy);
        copy
    }

    fn lists(&self, op: Op) -> [Vec<i64>; 3] {
        let Slice { offsets, sizes, strides } = Slice::of(self.ir, op);
        let number = |entry: &Mixed| entry.value().map_or(entry.stored(), |value| self.number(value));
        [offsets, sizes, strides].map(|list| list.iter().map(number).collect())
    }

    fn slice(&self, op: Op, whole: View) -> View {
        let [offsets, sizes, strides] = self.lists(op);
        let strides = strides.iter().zip(&whole.strides).map(|(own, outer)| own * outer).collect();
        View { offset: whole.address(&offsets) as i64, sizes, strides, ..whole }
    }

    /// It gives the terminator that leaves the region.
    fn region(&mut self, region: Region, mut arguments: Vec<Datum>) -> Op {
        let ir = self.ir;
        let mut block = region.entry(ir).unwrap();
        loop {
            self.frame.extend(block.arguments(ir).iter().copied().zip(arguments));
            let exit = block.last_op(ir).unwrap();
            for op in block.ops(ir).filter(|&op| op != exit) {
                let results = self.op(op);
                self.frame.extend(op.results(ir).iter().copied().zip(results));
            }
            let (successor, group) = match exit.name(ir).as_str() {
                "cf.br" => (0, "arguments"),
                "cf.cond_br" if self.number(exit.operand(ir, 0)) != 0 => (0, "true_arguments"),
                "cf.cond_br" => (1, "false_arguments"),
                _ => return exit,
            };
            block = exit.successors(ir)[successor];
            arguments = self.data(exit.operands_named(ir, group));
        }
    }

    fn yielded(&mut self, region: Region, arguments: Vec<Datum>) -> Vec<Datum> {
        let exit = self.region(region, arguments);
        self.data(exit.operands(self.ir))
    }

    fn op(&mut self, op: Op) -> Vec<Datum> {
        match op.name(self.ir).dialect() {
            "arith" => vec![self.arithmetic(op)],
            "scf" | "func" | "vector" => self.control(op),
            "linalg" => self.structured(op.cast(self.ir).unwrap()),
            _ => self.memory_op(op).into_iter().collect(),
        }
    }

    fn arithmetic(&mut self, op: Op) -> Datum {
        let ir = self.ir;
        if let Some(value) = op.property(ir, "value") {
            let number = value.as_bool().map(i64::from).or(value.as_i64());
            return number.map_or_else(|| Datum::Shaped(self.holding(State::Tensor, value)), Datum::Number);
        }
        let [lhs, rhs] = [0, 1].map(|index| op.operand(ir, index));
        if op.name(ir).as_str() == "arith.select" {
            return self.frame[&if self.number(lhs) != 0 { rhs } else { op.operand(ir, 2) }].clone();
        }
        let [lhs, rhs] = [lhs, rhs].map(|value| self.number(value));
        Datum::Number(match (op.name(ir).as_str(), op.property(ir, "predicate").and_then(Attr::as_i64)) {
            ("arith.addi", _) => lhs.wrapping_add(rhs),
            ("arith.muli", _) => lhs.wrapping_mul(rhs),
            ("arith.remui", _) => (lhs as u64 % rhs as u64) as i64,
            ("arith.andi", _) => lhs & rhs,
            ("arith.ori", _) => lhs | rhs,
            ("arith.xori", _) => lhs ^ rhs,
            ("arith.cmpi", Some(0)) => (lhs == rhs).into(),
            ("arith.cmpi", Some(2)) => (lhs < rhs).into(),
            other => panic!("{other:?}"),
        })
    }

    fn control(&mut self, op: Op) -> Vec<Datum> {
        let ir = self.ir;
        let operands = op.operands(ir);
        match op.name(ir).as_str() {
            "vector.print" => {
                self.printed.push(self.number(operands[0]));
                Vec::new()
            }
            "func.call" => {
                let callee = SymbolTables::default().resolve(ir, op, op.property(ir, "callee").unwrap()).unwrap();
                let arguments = self.data(operands);
                let outer = std::mem::take(&mut self.frame);
                let results = self.yielded(callee.region(ir, 0), arguments);
                self.frame = outer;
                results
            }
            "scf.if" => match op.region(ir, usize::from(self.number(operands[0]) == 0)) {
                region if region.is_empty(ir) => Vec::new(),
                region => self.yielded(region, Vec::new()),
            },
            "scf.for" => {
                let mut carried = self.data(&operands[3..]);
                for counter in self.number(operands[0])..self.number(operands[1]) {
                    carried.insert(0, Datum::Number(counter));
                    carried = self.yielded(op.region(ir, 0), carried);
                }
                carried
            }
            "scf.while" => {
                let mut carried = self.data(operands);
                loop {
                    carried = self.yielded(op.region(ir, 0), carried);
                    if matches!(carried.remove(0), Datum::Number(0)) {
                        return carried;
                    }
                    carried = self.yielded(op.region(ir, 1), carried);
                }
            }
            "scf.forall" => {
                let results: Vec<View> = operands.iter().map(|&shared| self.writable(shared)).collect();
                for counter in 0..op.property(ir, "staticUpperBound").and_then(Attr::as_int_array).unwrap()[0] {
                    let exit =
                        self.region(op.region(ir, 0), [vec![Datum::Number(counter)], self.data(operands)].concat());
                    for write in exit.children(ir) {
                        let target = self.slice(write, results[write.operand(ir, 1).index(ir) - 1].clone());
                        self.copy(&self.view(write.operand(ir, 0)), &target);
                    }
                }
                results.into_iter().map(Datum::Shaped).collect()
            }
            other => panic!("{other}"),
        }
    }

    fn structured(&mut self, op: Structured) -> Vec<Datum> {
        let ir = self.ir;
        let maps = op.maps(ir).unwrap();
        let outputs: Vec<View> = op.inits(ir).iter().map(|&output| self.writable(output)).collect();
        let operands = [self.data(op.inputs(ir)), outputs.iter().cloned().map(Datum::Shaped).collect()].concat();
        let mut sizes = vec![0; maps[0].num_dims() as usize];
        for (operand, map) in operands.iter().zip(&maps) {
            for (dim, result) in map.results().iter().enumerate() {
                if let (Datum::Shaped(view), Some(number)) = (operand, result.as_dim()) {
                    sizes[number as usize] = view.sizes[dim];
                }
            }
        }
        for counters in positions(&sizes) {
            let element = |(number, operand): (usize, &Datum)| match operand {
                Datum::Shaped(view) if op.reads(ir, number) => {
                    Datum::Number(self.load(view, &maps[number].evaluate(&counters, &[]).unwrap()))
                }
                other => other.clone(),
            };
            let elements = operands.iter().enumerate().map(element).collect();
            let exit = self.region(op.region(ir, 0), elements);
            for ((output, map), &value) in outputs.iter().zip(&maps[op.inputs(ir).len()..]).zip(exit.operands(ir)) {
                self.store(output, &map.evaluate(&counters, &[]).unwrap(), self.number(value));
            }
        }
        outputs.into_iter().map(Datum::Shaped).collect()
    }

    fn memory_op(&mut self, op: Op) -> Option<Datum> {
        let ir = self.ir;
        let operands = op.operands(ir);
        let name = op.name(ir).as_str().split_once('.').unwrap().1;
        Some(Datum::Shaped(match name {
            "empty" | "alloc" => {
                let mut given = self.numbers(operands).into_iter();
                let shape = op.result_type(ir, 0).shape().unwrap().iter();
                let sizes =
                    shape.map(|&extent| if extent == DYNAMIC { given.next().unwrap() } else { extent }).collect();
                self.live += usize::from(name == "alloc");
                self.most_live = self.most_live.max(self.live);
                self.allocate(if name == "alloc" { State::Allocated } else { State::Tensor }, sizes)
            }
            "dealloc" => {
                let buffer = self.view(operands[0]).buffer;
                assert_eq!(
                    std::mem::replace(&mut self.memory[buffer].0, State::Freed),
                    State::Allocated,
                    "a wrong free"
                );
                self.live -= 1;
                return None;
            }
            "get_global" => {
                let global = SymbolTables::default().resolve(ir, op, op.property(ir, "name").unwrap()).unwrap();
                self.holding(State::Constant, global.property(ir, "initial_value").unwrap())
            }
            "extract" | "load" => {
                return Some(Datum::Number(self.load(&self.view(operands[0]), &self.numbers(&operands[1..]))));
            }
            "dim" => return Some(Datum::Number(self.view(operands[0]).sizes[self.number(operands[1]) as usize])),
            "extract_aligned_pointer_as_index" => return Some(Datum::Number(self.view(operands[0]).buffer as i64)),
            "insert" | "store" => {
                let target = self.writable(operands[1]);
                self.store(&target, &self.numbers(&operands[2..]), self.number(operands[0]));
                target
            }
            "copy" => {
                self.copy(&self.view(operands[0]), &self.view(operands[1]));
                return None;
            }
            "insert_slice" => {
                let target = self.writable(operands[1]);
                self.copy(&self.view(operands[0]), &self.slice(op, target.clone()));
                target
            }
            "extract_slice" | "subview" => self.slice(op, self.view(operands[0])),
            "cast" | "extract_strided_metadata" => self.view(operands[0]),
            "reinterpret_cast" => {
                let [offsets, sizes, strides] = self.lists(op);
                View { offset: offsets[0], sizes, strides, ..self.view(operands[0]) }
            }
            "expand_shape" => {
                let row = self.view(operands[0]);
                let sizes = op.result_type(ir, 0).shape().unwrap().to_vec();
                View { strides: vec![row.strides[0] * sizes[1], row.strides[0]], sizes, ..row }
            }
            "collapse_shape" => {
                assert_eq!(groups_of(op.property(ir, "reassociation").unwrap()).len(), 1);
                let matrix = self.view(operands[0]);
                assert_eq!(matrix.strides[0], matrix.strides[1] * matrix.sizes[1], "a collapse over gaps");
                View { sizes: vec![matrix.sizes[0] * matrix.sizes[1]], strides: vec![matrix.strides[1]], ..matrix }
            }
            other => panic!("{other}"),
        }))
    }
}
