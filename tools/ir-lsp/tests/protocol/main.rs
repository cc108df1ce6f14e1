//! The server, through the protocol.

mod client;
mod completion;
mod conversation;
mod diagnostics;
mod formatting;
mod names;
mod renaming;
mod structure;
mod typing;

/// A program with known and carried ops, and every kind of name.
const SAMPLE: &str = r#"#map = affine_map<(d0) -> (d0 + 1)>
!buffer = memref<4x?xf32>
func.func private @ext(%unused: i32) -> i32
func.func @f(%a: i32, %n: index, %m: !buffer) -> i32 {
  // Twice, and
  // again.
  %sum = arith.addi %a, %a : i32
  %next = affine.apply #map(%n)
  %r:2 = demo.loop %i = %n with #map {
    %inner = demo.call @ext(%i, %sum)
    demo.yield %inner
  }
  cf.br ^exit(%sum : i32)
^exit(%last: i32):
  demo.keep %r#1 : !demo.box<!buffer>
  %out = call @ext(%last) : (i32) -> i32
  return %out : i32
}
demo.func @g(%a: i32) {
  %sum = demo.call @f(%a)
}
"#;

fn list(value: &serde_json::Value) -> impl Iterator<Item = &serde_json::Value> {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list")).iter()
}
