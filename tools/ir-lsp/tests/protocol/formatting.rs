//! Formatting.

use expect_test::expect;
use serde_json::json;

use crate::SAMPLE;
use crate::client::Client;

fn format(text: &str) -> String {
    let mut client = Client::with(text);
    let reply = client.ask("formatting", json!({"options": {"tabSize": 8, "insertSpaces": false}}));
    client.edited(&reply["result"])
}

const MESSY: &str = r#"

   // Above.
#unused=affine_map<(d0,d1)->(d0)>
func.func   @f(%x:i32,%c :i1)->i32{ // Beside.
%k=arith.constant 0x10:i32 loc("a.py":1:2)


      %r:2=scf.if %c ->(i32,i32){scf.yield %x,%k:i32,i32}else{
scf.yield %k,%x:i32,i32
// Last.
}
%u=demo.op  %x,%k {a=1} : !demo.t<a,//b>
    with more
"demo.generic"( %r#1 ){url=#demo.u<x ,y>}:(i32)->()
cf.br ^end(%r#0:i32) ^end(%y :i32) : return %y:i32}"#;

#[test]
fn only_blanks_change() {
    let formatted = format(MESSY);
    expect![[r#"
        // Above.
        #unused = affine_map<(d0, d1) -> (d0)>
        func.func @f(%x: i32, %c: i1) -> i32 { // Beside.
          %k = arith.constant 0x10 : i32 loc("a.py":1:2)

          %r:2 = scf.if %c -> (i32, i32) {
            scf.yield %x, %k : i32, i32
          } else {
            scf.yield %k, %x : i32, i32
            // Last.
          }
          %u = demo.op  %x,%k {a=1} : !demo.t<a,//b>
              with more
          "demo.generic"(%r#1) {url = #demo.u<x ,y>} : (i32) -> ()
          cf.br ^end(%r#0 : i32)
        ^end(%y: i32):
          return %y : i32
        }
    "#]]
    .assert_eq(&formatted);
    assert_eq!(format(&formatted), formatted);
    assert_eq!(format(SAMPLE), SAMPLE);
}

#[test]
fn what_the_printer_writes_stays() {
    let text = r#"func.func @f(%x: tensor<8xf32>, %m: memref<8xf32>, %v: vector<4xf32>, %mask: vector<4xi1>) {
  %half = stablehlo.slice %x [0:4] : (tensor<8xf32>) -> tensor<4xf32> loc("a.py":1:2)
  %view = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<8xf32> to memref<4xf32> // Why.
  %sum = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  return
}
"#;
    assert_eq!(format(text), text);
    assert_eq!(format(&text.replace("\n  ", "\n").replace("%half =", "%half=")), text);
}

#[test]
fn the_lines_of_a_carried_op_move_together() {
    assert_eq!(format("  demo.op {\n   }\n module {\n   }\n"), "demo.op {\n }\nmodule {\n}\n");
}

#[test]
fn line_ends_and_a_byte_order_mark_stay() {
    for end in ["\r\n", "\r"] {
        let saved = |text: &str| format!("\u{feff}{}", text.replace('\n', end));
        assert_eq!(format(&saved(MESSY)), saved(&format(MESSY)));
    }
}

#[test]
fn a_file_with_an_error_stays() {
    for fault in ["\n// -----\ndemo.op (", "\ndemo.use %none", "\nfunc.func @g() -> i1 { return }"] {
        let text = format!("{MESSY}{fault}");
        assert_eq!(format(&text), text);
    }
}

#[test]
fn markers_stay_and_so_do_parts_that_expect_something() {
    let text = " demo.a\n\n// ----- a title\n demo.b // and // -----\n// expected-error @+1 {{not defined}}\n demo.use  %x\n// -----\n demo.c";
    assert_eq!(
        format(text),
        text.replace(" demo.a", "demo.a").replace(" demo.b", "demo.b").replace(" demo.c", "demo.c\n")
    );
}
