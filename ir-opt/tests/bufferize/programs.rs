//! Random programs on tensors that reuse their values wherever they can, so that writes in place would show.

use std::fmt::Write;

use crate::support::Random;

const WHOLE: &str = "tensor<4xindex>";
const HALF: &str = "tensor<2xindex>";
/// Its extent changes, and is never 0.
const GROWING: &str = "tensor<?xindex>";
const INDEX: &str = "index";
const SQUARE: &str = "tensor<2x2xindex>";
const FUNCTIONS: usize = 3;

struct Generator {
    random: Random,
    text: String,
    /// The values in sight, with their types.
    scope: Vec<(String, &'static str)>,
    names: usize,
    /// How many functions may be called.
    callable: usize,
    has_forall: bool,
}

macro_rules! emit {
    ($generator:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        writeln!($generator.text, "{line}").unwrap();
    }};
}

impl Generator {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    /// Often a recent one, so that chains form.
    fn pick(&mut self, ty: &str) -> String {
        let fitting: Vec<&String> =
            self.scope.iter().rev().filter(|entry| entry.1 == ty).map(|entry| &entry.0).collect();
        let reach = *self.random.pick(&[1, 2, 4, 100]);
        fitting[self.random.below(fitting.len().min(reach))].clone()
    }

    fn any_tensor(&mut self) -> &'static str {
        [WHOLE, WHOLE, WHOLE, HALF, GROWING][self.random.below(5)]
    }

    /// A value that only the caller knows of.
    fn hidden(&mut self, op: &str) -> String {
        let name = self.name();
        emit!(self, "{name} = {op}");
        name
    }

    fn define(&mut self, ty: &'static str, op: &str) -> String {
        let name = self.hidden(op);
        self.scope.push((name.clone(), ty));
        name
    }

    /// New names in sight.
    fn declare(&mut self, types: &[&'static str]) -> Vec<String> {
        let names: Vec<String> = types.iter().map(|_| self.name()).collect();
        self.scope.extend(names.iter().cloned().zip(types.iter().copied()));
        names
    }

    fn picks(&mut self, types: &[&'static str]) -> Vec<String> {
        types.iter().map(|ty| self.pick(ty)).collect()
    }

    fn below(&mut self, limit: usize) -> String {
        let number = self.pick(INDEX);
        self.hidden(&format!("arith.remui {number}, %c{limit} : index"))
    }

    fn condition(&mut self) -> String {
        let number = self.below(3);
        self.hidden(&format!("arith.cmpi eq, {number}, %c0 : index"))
    }

    fn slice(&mut self) -> String {
        match self.random.below(4) {
            0 => format!("[{}] [2] [1]", self.below(3)),
            1 => format!("[{}] [2] [2]", self.random.below(2)),
            _ => format!("[{}] [2] [1]", self.random.below(3)),
        }
    }

    /// `reads` says whether the body uses the output's former element.
    fn generic(&mut self, ty: &str, input: &str, map: &str, output: &str, reads: bool) -> String {
        let (dims, iterators) =
            if ty == SQUARE { ("i, j", r#""parallel", "parallel""#) } else { ("i", r#""parallel""#) };
        let other = if reads { "%out".into() } else { self.pick(INDEX) };
        format!(
            "linalg.generic {{indexing_maps = [affine_map<({dims}) -> ({map})>, affine_map<({dims}) -> ({dims})>], iterator_types = [{iterators}]}} \
             ins({input} : {ty}) outs({output} : {ty}) {{\n^bb0(%in: index, %out: index):\n\
             %product = arith.muli %in, %c3 : index\n%sum = arith.addi %product, {other} : index\nlinalg.yield %sum : index\n}} -> {ty}"
        )
    }

    fn update(&mut self, ty: &'static str, target: &str) -> String {
        let number = self.pick(INDEX);
        let op = match self.random.below(4) {
            0 => format!("linalg.fill ins({number} : index) outs({target} : {ty}) -> {ty}"),
            1 => format!(
                "tensor.insert {number} into {target}[{}] : {ty}",
                if ty == GROWING { "%c0".into() } else { self.below(2) }
            ),
            choice => {
                let input = if ty == GROWING { target.into() } else { self.pick(ty) };
                let map = if choice == 2 && ty == WHOLE { "3 - i" } else { "i" };
                let reads = self.random.below(2) == 0;
                self.generic(ty, &input, map, target, reads)
            }
        };
        self.define(ty, &op)
    }

    fn print(&mut self, tensor: &str, ty: &str) {
        let size = self.hidden(&format!("tensor.dim {tensor}, %c0 : {ty}"));
        emit!(
            self,
            "scf.for %at = %c0 to {size} step %c1 {{\n%element = tensor.extract {tensor}[%at] : {ty}\nvector.print %element : index\n}}"
        );
    }

    fn statement(&mut self, depth: usize) {
        let ty = self.any_tensor();
        let [tensor, other] = [ty; 2].map(|ty| self.pick(ty));
        let [whole, half, growing, number] = [WHOLE, HALF, GROWING, INDEX].map(|ty| self.pick(ty));
        match self.random.below(if depth < 3 { 21 } else { 15 }) {
            0..=3 => _ = self.update(ty, &tensor),
            4 => self.print(&tensor, ty),
            5 => _ = self.define(INDEX, &format!("tensor.extract {tensor}[%c0] : {ty}")),
            6 => {
                let slice = self.slice();
                self.define(HALF, &format!("tensor.extract_slice {whole}{slice} : {WHOLE} to {HALF}"));
            }
            7 => {
                let slice = self.slice();
                self.define(WHOLE, &format!("tensor.insert_slice {half} into {whole}{slice} : {HALF} into {WHOLE}"));
            }
            8 | 9 => {
                let slice = self.slice();
                let part = self.define(HALF, &format!("tensor.extract_slice {whole}{slice} : {WHOLE} to {HALF}"));
                let part = self.update(HALF, &part);
                if self.random.below(2) == 0 {
                    self.statement(depth + 1);
                }
                self.define(WHOLE, &format!("tensor.insert_slice {part} into {whole}{slice} : {HALF} into {WHOLE}"));
            }
            10 => {
                let condition = self.condition();
                self.define(ty, &format!("arith.select {condition}, {tensor}, {other} : {ty}"));
            }
            11 => {
                let square = self.hidden(&format!(
                    "tensor.expand_shape {whole} [[0, 1]] output_shape [2, 2] : {WHOLE} into {SQUARE}"
                ));
                let [map, reads] = [0; 2].map(|_| self.random.below(2));
                let op = self.generic(SQUARE, &square, ["i, j", "j, i"][map], &square, reads == 0);
                let square = self.hidden(&op);
                self.define(WHOLE, &format!("tensor.collapse_shape {square} [[0, 1]] : {SQUARE} into {WHOLE}"));
            }
            12 if ty == GROWING => _ = self.define(GROWING, &format!("tensor.cast {whole} : {WHOLE} to {GROWING}")),
            12 | 13 if ty != GROWING => {
                let empty =
                    if ty == WHOLE { "%undefined".into() } else { self.hidden(&format!("tensor.empty() : {ty}")) };
                self.define(ty, &format!("linalg.fill ins({number} : index) outs({empty} : {ty}) -> {ty}"));
            }
            12..=14 => {
                let size = self.hidden(&format!("tensor.dim {growing}, %c0 : {GROWING}"));
                let more = self.hidden(&format!("arith.addi {size}, %c1 : index"));
                let empty = self.hidden(&format!("tensor.empty({more}) : {GROWING}"));
                let filled =
                    self.hidden(&format!("linalg.fill ins({number} : index) outs({empty} : {GROWING}) -> {GROWING}"));
                self.define(
                    GROWING,
                    &format!("tensor.insert_slice {growing} into {filled}[1] [{size}] [1] : {GROWING} into {GROWING}"),
                );
            }
            15 => self.conditional(depth),
            16 | 17 => self.counted_loop(depth),
            18 => self.while_loop(depth),
            19 if self.has_forall => self.forall(&whole, depth),
            _ if self.callable > 0 => {
                let callee = self.random.below(self.callable);
                let [second, levels] = [self.pick(WHOLE), self.below(2)];
                let results = self.declare(&[WHOLE, WHOLE]).join(", ");
                emit!(
                    self,
                    "{results} = func.call @f{callee}({whole}, {second}, {levels}) : ({WHOLE}, {WHOLE}, index) -> ({WHOLE}, {WHOLE})"
                );
            }
            _ => {}
        }
    }

    /// Some statements, and values of `types` to end with. What was declared since `outer` goes out of sight.
    fn body(&mut self, depth: usize, types: &[&'static str], outer: usize) -> String {
        for _ in 0..self.random.below(5) {
            self.statement(depth + 1);
        }
        let values = self.picks(types).join(", ");
        self.scope.truncate(outer);
        values
    }

    fn carried_types(&mut self) -> Vec<&'static str> {
        (0..=self.random.below(3)).map(|_| self.any_tensor()).collect()
    }

    /// Writes an op whose results come into sight after its regions.
    fn with_results(&mut self, types: &[&'static str], write: impl FnOnce(&mut Self, &str)) {
        let outer = self.scope.len();
        let names = self.declare(types).join(", ");
        let results = self.scope.split_off(outer);
        write(self, &names);
        self.scope.extend(results);
    }

    fn conditional(&mut self, depth: usize) {
        let types = self.carried_types();
        let list = types.join(", ");
        let condition = self.condition();
        self.with_results(&types, |this, results| {
            emit!(this, "{results} = scf.if {condition} -> ({list}) {{");
            for end in ["} else {", "}"] {
                emit!(this, "scf.yield {} : {list}\n{end}", this.body(depth, &types, this.scope.len()));
            }
        });
    }

    fn assignments(&mut self, types: &[&'static str]) -> String {
        let initial = self.picks(types);
        self.declare(types)
            .iter()
            .zip(initial)
            .map(|(name, value)| format!("{name} = {value}"))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn counted_loop(&mut self, depth: usize) {
        let types = self.carried_types();
        let list = types.join(", ");
        let trips = self.below(4);
        self.with_results(&types, |this, results| {
            let outer = this.scope.len();
            let carried = this.assignments(&types);
            emit!(
                this,
                "{results} = scf.for {} = %c0 to {trips} step %c1 iter_args({carried}) -> ({list}) {{",
                this.declare(&[INDEX])[0]
            );
            emit!(this, "scf.yield {} : {list}\n}}", this.body(depth, &types, outer));
        });
    }

    fn while_loop(&mut self, depth: usize) {
        let before = self.carried_types();
        let after = if self.random.below(2) == 0 { before.clone() } else { self.carried_types() };
        let [before_list, after_list] = [&before, &after].map(|types| types.join(", "));
        let trips = self.below(4);
        let [counter, next, last] = [(); 3].map(|()| self.name());
        self.with_results(&after, |this, results| {
            let outer = this.scope.len();
            let carried = this.assignments(&before);
            emit!(this, "{last}, {results} = scf.while ({counter} = %c0, {carried}) : (index, {before_list}) -> (index, {after_list}) {{");
            let passed = this.body(depth, &after, outer);
            let goes_on = this.hidden(&format!("arith.cmpi slt, {counter}, {trips} : index"));
            emit!(this, "scf.condition({goes_on}) {counter}, {passed} : index, {after_list}\n}} do {{");
            let arguments: Vec<String> = this.declare(&after).iter().zip(&after).map(|(name, ty)| format!("{name}: {ty}")).collect();
            emit!(this, "^bb0({next}: index, {}):", arguments.join(", "));
            let passed = this.body(depth, &before, outer);
            emit!(this, "scf.yield {}, {passed} : index, {before_list}\n}}", this.hidden(&format!("arith.addi {next}, %c1 : index")));
        });
    }

    fn forall(&mut self, initial: &str, depth: usize) {
        self.with_results(&[WHOLE], |this, result| {
            let outer = this.scope.len();
            let shared = this.name();
            let counter = this.declare(&[INDEX]).remove(0);
            emit!(this, "{result} = scf.forall ({counter}) in (2) shared_outs({shared} = {initial}) -> ({WHOLE}) {{");
            this.define(HALF, &format!("tensor.extract_slice {shared}[{counter}] [2] [2] : {WHOLE} to {HALF}"));
            let part = this.body(depth, &[HALF], outer);
            emit!(this, "scf.forall.in_parallel {{\ntensor.parallel_insert_slice {part} into {shared}[{counter}] [2] [2] : {HALF} into {WHOLE}\n}}\n}}");
        });
    }

    fn prelude(&mut self) {
        for number in 0..5 {
            emit!(self, "%c{number} = arith.constant {number} : index");
        }
        emit!(self, "%undefined = tensor.empty() : {WHOLE}");
        let seed = self.random.below(1000);
        self.define(INDEX, &format!("arith.constant {seed} : index"));
        self.define(HALF, &format!("arith.constant dense<[{seed}, 11]> : {HALF}"));
        let whole = self.define(WHOLE, &format!("arith.constant dense<[5, {seed}, 7, 9]> : {WHOLE}"));
        self.define(GROWING, &format!("tensor.cast {whole} : {WHOLE} to {GROWING}"));
    }

    fn function(&mut self, number: usize) {
        self.scope.clear();
        let visibility = *self.random.pick(&["", "private "]);
        let pair = format!("{WHOLE}, {WHOLE}");
        emit!(self, "func.func {visibility}@f{number}(%a: {WHOLE}, %b: {WHOLE}, %levels: index) -> ({pair}) {{");
        self.prelude();
        self.scope.extend(["%a", "%b"].map(|name| (name.into(), WHOLE)));
        if self.random.below(3) == 0 {
            let is_last = self.hidden("arith.cmpi eq, %levels, %c0 : index");
            self.with_results(&[WHOLE, WHOLE], |this, results| {
                emit!(this, "{results} = scf.if {is_last} -> ({pair}) {{\nscf.yield {} : {pair}\n}} else {{", this.picks(&[WHOLE, WHOLE]).join(", "));
                let arguments = this.body(2, &[WHOLE, WHOLE], this.scope.len());
                emit!(this, "%x, %y = func.call @f{number}({arguments}, %c0) : ({pair}, index) -> ({pair})\nscf.yield %x, %y : {pair}\n}}");
            });
        }
        emit!(self, "return {} : {pair}\n}}", self.body(1, &[WHOLE, WHOLE], 0));
    }
}

/// A `@main` that prints numbers, and the functions that it calls.
pub fn program(seed: u64, has_forall: bool) -> String {
    let mut generator =
        Generator { random: Random(seed), text: String::new(), scope: Vec::new(), names: 0, callable: 0, has_forall };
    for number in 0..FUNCTIONS {
        generator.function(number);
        generator.callable += 1;
    }
    emit!(generator, "func.func @main() {{");
    generator.prelude();
    for _ in 0..14 {
        generator.statement(0);
    }
    for _ in 0..3 {
        let ty = generator.any_tensor();
        let tensor = generator.pick(ty);
        generator.print(&tensor, ty);
    }
    generator.text + "return\n}\n"
}
