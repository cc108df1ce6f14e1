//! Writing LLVM IR.
//!
//! Each function and global is written by itself, on any thread. Its [`Text`] leaves holes for metadata, and lists the
//! types and intrinsics that it needs. Joining the texts in order numbers the nodes, so no thread affects the output.

mod attributes;
mod calls;
mod constants;
mod debug;
mod functions;
mod globals;
mod initializers;
mod instructions;
mod layout;
pub(crate) mod locations;
mod metadata;
mod text;

use ir_core::{Attr, Diagnostic, Error, Ir, Name, Op, Type, on_large_stack};
use metadata::Metadata;
use rustc_hash::{FxHashMap, FxHashSet};
use text::{Text, put, quoted};

use crate::attrs::parameters::items;
use crate::ops::{Alias, Comdat, Func, Global, GlobalCtors, GlobalDtors, IFunc, LinkerOptions, ModuleFlags};
use crate::types;

type Exported<T = ()> = Result<T, Diagnostic>;

/// What every part of the output may need to know.
struct Module<'a> {
    ir: &'a Ir,
    symbols: FxHashMap<Name, Op>,
}

/// The LLVM IR of a verified module that has only `llvm` ops.
///
/// ```
/// use ir_core::{Attr, Context, Ir, Location, Rewriter, Type};
/// use ir_llvm::{ops::Func, types};
///
/// let mut ir = Ir::new(&Context::new().with_dialect(&ir_llvm::DIALECT));
/// let ty = types::function(Type::I32, &[types::pointer(0)], true);
/// let printf = Func::build().sym_name(Attr::string("printf")).function_type(ty);
/// Rewriter::at_end(&mut ir).insert(printf.at(Location::UNKNOWN));
///
/// assert!(ir_llvm::export(&ir)?.contains("declare i32 @printf(ptr, ...)"));
/// # Ok::<(), ir_core::Error>(())
/// ```
///
/// # Errors
/// Points at the first op that LLVM IR cannot express.
pub fn export(ir: &Ir) -> Result<String, Error> {
    Ok(on_large_stack(|| write_module(ir))?)
}

fn write_module(ir: &Ir) -> Exported<String> {
    let root = ir.root();
    let ops: Vec<Op> = root.children(ir).collect();
    let symbols = ops.iter().filter(|op| !op.is::<Comdat>(ir)).filter_map(|&op| Some((op.symbol_name(ir)?, op)));
    let module = Module { ir, symbols: symbols.collect() };
    let (functions, others): (Vec<Op>, Vec<Op>) = ops.iter().partition(|op| op.is::<Func>(ir));

    let mut texts = Vec::new();
    for ops in [&others, &functions] {
        texts.extend(ir.context().map_runs(ops, |run| module.write_all(run)));
    }
    let mut tail = Text::default();
    globals::write_structors(&module, &others, &mut tail)?;
    let texts: Vec<Text> = texts.into_iter().chain([Ok(tail)]).collect::<Exported<_>>()?;

    let mut out = String::with_capacity(texts.iter().map(|text| text.out.len()).sum::<usize>() + 1024);
    let mut metadata = Metadata::new(ir, &others);
    write_target(ir, &mut out)?;
    write_structs(&texts, &mut out).map_err(|error| error.at(root.location(ir)))?;
    globals::write_comdats(ir, &others, &mut out)?;
    for text in &texts {
        let mut written = 0;
        for (offset, op, request) in &text.holes {
            out.push_str(&text.out[written..*offset]);
            written = *offset;
            put!(out, "{}", metadata.resolve(request).map_err(|error| op.error(ir, error.message()))?);
        }
        out.push_str(&text.out[written..]);
    }
    write_intrinsics(&module, &texts, &mut out);
    metadata.finish(&others, &mut out)?;
    Ok(out)
}

impl Module<'_> {
    fn write_all(&self, ops: &[Op]) -> Exported<Text> {
        let ir = self.ir;
        let mut text = Text::default();
        for &op in ops {
            let is_written_elsewhere =
                [Comdat::NAME, GlobalCtors::NAME, GlobalDtors::NAME, LinkerOptions::NAME, ModuleFlags::NAME]
                    .contains(&op.name(ir));
            if let Some(function) = op.cast::<Func>(ir) {
                functions::write(self, function, &mut text)?;
            } else if let Some(global) = op.cast::<Global>(ir) {
                globals::write_global(self, global, &mut text)?;
            } else if let Some(alias) = op.cast::<Alias>(ir) {
                globals::write_alias(self, alias, &mut text)?;
            } else if let Some(ifunc) = op.cast::<IFunc>(ir) {
                globals::write_ifunc(ir, ifunc, &mut text);
            } else if op.name(ir).dialect() != "llvm" {
                return Err(not_lowered(ir, op));
            } else if !is_written_elsewhere && !is_unused_constant(ir, op) {
                return Err(op.error(ir, "cannot stand outside a function in LLVM IR"));
            }
            text.check(ir, op)?;
        }
        Ok(text)
    }
}

fn is_unused_constant(ir: &Ir, op: Op) -> bool {
    constants::is_constant(ir, op) && op.is_unused(ir)
}

fn not_lowered(ir: &Ir, op: Op) -> Diagnostic {
    let error = op.error(ir, "has no form in LLVM IR");
    match op.name(ir).dialect() {
        "llvm" => error,
        _ if op.is::<ir_core::builtin::Module>(ir) => error.with_help("translate each module by itself"),
        _ => error.with_help("`ir-opt --lower-to-llvm` turns the standard dialects into `llvm`"),
    }
}

fn write_target(ir: &Ir, out: &mut String) -> Exported {
    let root = ir.root();
    let string = |name| root.attribute(ir, name).and_then(Attr::as_bytes);
    let layout = match string("llvm.data_layout") {
        Some(given) => given.to_vec(),
        None => layout::describe(ir, root).map_err(|error| root.error(ir, error.message()))?.into_bytes(),
    };
    if !layout.is_empty() {
        put!(out, "target datalayout = {}\n", quoted(&layout));
    }
    if let Some(triple) = string("llvm.target_triple") {
        put!(out, "target triple = {}\n", quoted(&triple));
    }
    for line in items(root.attribute(ir, "llvm.module_asm")).iter().filter_map(|line| line.as_bytes()) {
        put!(out, "module asm {}\n", quoted(&line));
    }
    Ok(())
}

/// Defines the named structs, and those that their bodies name.
fn write_structs(texts: &[Text], out: &mut String) -> Exported {
    let mut definitions = Text::default();
    definitions.structs = texts.iter().flat_map(|text| &text.structs).copied().collect();
    let mut bodies: FxHashMap<Name, String> = FxHashMap::default();
    let mut seen: FxHashSet<Type> = FxHashSet::default();
    let mut next = 0;
    while let Some(&ty) = definitions.structs.get(next) {
        next += 1;
        let Some(structure) = types::struct_as_written(ty).filter(|_| seen.insert(ty)) else { continue };
        let Some(name) = structure.name else { continue };
        let is_same = |part| types::struct_as_written(part).is_some_and(|inner| inner.name == Some(name));
        ir_core::ensure!(
            !structure.members.iter().any(|&member| types::has_part(member, is_same)),
            "the struct `{name}` contains itself, which LLVM does not allow"
        );
        definitions.struct_body(&structure);
        let body = std::mem::take(&mut definitions.out);
        if let Some(earlier) = bodies.get(&name) {
            ir_core::ensure!(*earlier == body, "two structs are called `{name}`: `{earlier}` and `{body}`");
            continue;
        }
        definitions.ty(ty);
        put!(out, "{} = type {body}\n", std::mem::take(&mut definitions.out));
        bodies.insert(name, body);
    }
    definitions.fault.map_or(Ok(()), |fault| Err(Diagnostic::error(format!("a struct {fault}"))))
}

/// Declares the intrinsics, but leaves a name that is called with several signatures to LLVM.
fn write_intrinsics(module: &Module<'_>, texts: &[Text], out: &mut String) {
    let mut all: Vec<&(Name, String)> = texts.iter().flat_map(|text| &text.intrinsics).collect();
    all.sort();
    all.dedup();
    for group in all.chunk_by(|left, right| left.0 == right.0) {
        if let [(name, declaration)] = group
            && !module.symbols.contains_key(name)
        {
            put!(out, "\ndeclare {declaration}\n");
        }
    }
}
