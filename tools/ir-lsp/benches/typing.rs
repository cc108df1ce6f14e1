//! How the server keeps up with typing in a file of 1 MB, measured through the protocol.
//! `cargo bench -p ir-lsp -- FILE` takes that file in place of the generated ones.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/protocol/client.rs"]
mod client;

use std::time::{Duration, Instant};

use client::{Client, frame};

const SIZE: usize = 1 << 20;
const EDITS: usize = 2000;
const BURST: usize = 200;

fn known_ops(number: usize) -> String {
    format!(
        "func.func @f{number}(%m: memref<?xf32>, %n: index, %x: f32) -> f32 {{
  %c0 = arith.constant 0 : index
  %step = arith.constant {} : index
  %sum = scf.for %i = %c0 to %n step %step iter_args(%acc = %x) -> (f32) {{
    %0 = memref.load %m[%i] : memref<?xf32>
    %1 = arith.mulf %0, %x : f32
    %2 = arith.addf %acc, %1 : f32
    scf.yield %2 : f32
  }}
  %r = call @f0(%m, %n, %sum) : (memref<?xf32>, index, f32) -> f32
  return %r : f32
}}
",
        number + 1
    )
}

fn carried_ops(number: usize) -> String {
    format!(
        "demo.func @f{number}(%p: !demo.ptr<f32>, %n: i32) attributes {{id = distinct[{number}]<>}} {{
  %0 = demo.range {{end = {number} : i32}} : tensor<128xi32>
  %1 = demo.loop %i = %n carrying(%acc = %0) {{
    %2 = demo.load %p[%i] : tensor<128x!demo.ptr<f32>>
    %3 = demo.add %acc, %2 : tensor<128xf32>
    demo.yield %3
  }} loc(\"kernel.py\":{number}:8)
  demo.call @f0(%p, %1)
}}
"
    )
}

fn test_case(number: usize) -> String {
    known_ops(number).replace("@f0", &format!("@f{number}")) + "// -----\n"
}

fn generate(function: fn(usize) -> String) -> String {
    let mut text = String::new();
    for number in 0.. {
        if text.len() >= SIZE {
            break;
        }
        text += &function(number);
    }
    text
}

/// In MB, where the system tells.
fn resident_memory(client: &Client) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{}/status", client.process.id())).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.trim_end_matches("kB").trim();
    Some(kilobytes.parse::<f64>().ok()? / 1024.0)
}

/// From sending `messages` to the diagnostics of the last.
fn time(client: &mut Client, messages: &str) -> Duration {
    let start = Instant::now();
    client.write(messages);
    client.diagnostics();
    start.elapsed()
}

fn measure(name: &str, text: &str) {
    let mut client = Client::with(text);
    println!("{name}: {} bytes, {} diagnostics", text.len(), client.diagnostics().len());
    let memory_at_start = resident_memory(&client);
    let mut times = Vec::new();
    // Each new line is typed key by key, so the file is faulty after most edits, and never the same.
    for number in 0.. {
        let middle = client.text.floor_char_boundary(client.text.len() / 2 + number * 997);
        let Some(line_end) = client.text[middle..].find("\n  %").map(|length| middle + length) else { break };
        let line = format!("\n  %new{number} = arith.constant {number} : i32");
        for (place, key) in (line_end..).zip(line.chars()).take(EDITS - times.len()) {
            let message = frame(&client.change(place..place, &key.to_string()));
            times.push(time(&mut client, &message));
        }
        if times.len() == EDITS {
            break;
        }
    }
    times.sort();
    if let Some(slowest) = times.last() {
        let share = |percent: usize| times[times.len() * percent / 100];
        println!("  {} edits: median {:.0?}, 99% {:.0?}, slowest {slowest:.0?}", times.len(), share(50), share(99));
    }
    if let (Some(before), Some(after)) = (memory_at_start, resident_memory(&client)) {
        println!("  memory: {before:.0} MB before, {after:.0} MB after");
    }
    let burst: String = (0..BURST).map(|_| frame(&client.change(0..0, " "))).collect();
    let taken = time(&mut client, &burst);
    println!("  a burst of {BURST}: {taken:.0?}, times read: {}", 1 + client.notices.len());
}

fn main() {
    match std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        Some(path) => measure(&path, &std::fs::read_to_string(&path).expect("the file can be read")),
        None => {
            measure("known ops", &generate(known_ops));
            measure("carried ops", &generate(carried_ops));
            measure("parts of a test", &generate(test_case));
        }
    }
}
