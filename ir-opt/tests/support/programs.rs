//! Seeded random programs.

use std::fmt::Write;

/// A small seeded generator (SplitMix64).
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}

/// Functions of `steps` steps each, with arithmetic, conditionals, loops, memory and calls, in which
/// every pass finds work.
pub fn program(functions: usize, steps: usize) -> String {
    let mut random = Random(1);
    let mut text = String::new();
    for function in 0..functions {
        let visibility = if function % 4 == 0 && function + 1 < functions { "private " } else { "" };
        writeln!(text, "func.func {visibility}@f{function}(%v0: i32, %n: index) -> i32 {{").unwrap();
        writeln!(text, "  %cell = memref.alloca() : memref<i32>\n  memref.store %v0, %cell[] : memref<i32>").unwrap();
        for step in 1..=steps {
            let a = step - 1;
            let b = step - 1 - random.below(step.min(8));
            let op = random.pick(&["addi", "muli", "subi", "xori", "maxsi"]);
            let line = match random.below(12) {
                0 => format!(
                    "%t{step} = arith.cmpi slt, %v{a}, %v{b} : i32\n  %v{step} = scf.if %t{step} -> i32 {{\n    %x = arith.{op} %v{a}, %v{b} : i32\n    scf.yield %x : i32\n  }} else {{\n    scf.yield %v{b} : i32\n  }}"
                ),
                1 => format!(
                    "%v{step} = affine.for %i = 0 to affine_map<()[n] -> (n floordiv 2)>()[%n] iter_args(%s = %v{a}) -> i32 {{\n    %x = arith.{op} %v{a}, %v{b} : i32\n    %y = arith.addi %s, %x : i32\n    affine.yield %y : i32\n  }}"
                ),
                2 => {
                    format!("memref.store %v{a}, %cell[] : memref<i32>\n  %v{step} = memref.load %cell[] : memref<i32>")
                }
                3 if function % 4 == 1 && step < 20 => {
                    format!("%v{step} = call @f{}(%v{a}, %n) : (i32, index) -> i32", function - 1)
                }
                4..=7 => format!(
                    "%c{step} = arith.constant {} : i32\n  %v{step} = arith.{op} %v{a}, %c{step} : i32",
                    random.below(4)
                ),
                _ => format!("%t{step} = arith.{op} %v{a}, %v{b} : i32\n  %v{step} = arith.addi %t{step}, %v{a} : i32"),
            };
            writeln!(text, "  {line}").unwrap();
        }
        writeln!(text, "  return %v{steps} : i32\n}}").unwrap();
    }
    text
}
