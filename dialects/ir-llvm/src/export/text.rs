//! A piece of LLVM IR, and how names, strings and types are spelled in it.

use std::fmt::{self, Display};

use ir_core::{Attr, FloatFormat, Ir, Name, Op, Type, TypeKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Exported;
use super::metadata::Request;
use crate::attrs::parameters::{items, unsigned};
use crate::types::{self, Struct};

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! put {
    ($out:expr, $($format:tt)+) => {{
        use std::fmt::Write as _;
        _ = write!($out, $($format)+);
    }};
}
pub(super) use put;

/// LLVM's limit on the width of an integer.
const WIDEST_INTEGER: u32 = 1 << 23;

#[derive(Default)]
pub(super) struct Text {
    pub out: String,
    /// Where a reference to metadata goes, and for which op.
    pub holes: Vec<(usize, Op, Request)>,
    /// The named structs that it mentions.
    pub structs: Vec<Type>,
    /// The intrinsics that it calls, each with its declaration.
    pub intrinsics: FxHashSet<(Name, String)>,
    /// The first thing that could not be written since the last [`check`](Self::check). It follows an op's name.
    pub fault: Option<String>,
    spelled: FxHashMap<Type, Box<str>>,
}

/// A string literal.
pub(super) fn quoted(bytes: &[u8]) -> impl Display {
    fmt::from_fn(move |f| {
        use fmt::Write;
        f.write_char('"')?;
        for &byte in bytes {
            match byte {
                b' '..=b'~' if byte != b'"' && byte != b'\\' => f.write_char(byte.into())?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    })
}

/// The literal for a string attribute.
pub(super) fn string(attr: Attr) -> String {
    quoted(attr.as_bytes().as_deref().unwrap_or_default()).to_string()
}

/// What follows `@`, `%` or `$`. The empty name becomes a number, which is how LLVM spells having none.
pub(super) fn identifier(name: Name) -> impl Display {
    fmt::from_fn(move |f| match name.as_bytes() {
        [] => f.write_str("0"),
        bytes if !bytes[0].is_ascii_digit() && bytes.iter().all(|&byte| is_plain(byte)) => f.write_str(&name.text()),
        bytes => quoted(bytes).fmt(f),
    })
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'-')
}

/// The name in a string or in a reference to a symbol. Of a nested reference it is the last.
pub(super) fn name_in(attr: Attr) -> Name {
    match *attr.kind() {
        ir_core::AttrKind::SymbolRef { root, nested } => nested.last().copied().unwrap_or(root),
        _ => Name::new(attr.as_bytes().as_deref().unwrap_or_default()),
    }
}

impl Text {
    pub fn put(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    pub fn show(&mut self, value: impl Display) -> &mut Self {
        put!(self.out, "{value}");
        self
    }

    /// Writes `text` if there is such a property.
    pub fn flag(&mut self, property: Option<Attr>, text: &str) -> &mut Self {
        if property.is_some() { self.put(text) } else { self }
    }

    /// Writes `, ` before each item but the first.
    pub fn comma(&mut self, index: usize) -> &mut Self {
        if index > 0 { self.put(", ") } else { self }
    }

    pub fn name(&mut self, sigil: &str, name: Name) -> &mut Self {
        if name.as_bytes().contains(&0) {
            self.refuse("has a name with a zero byte, which LLVM does not allow".into());
        }
        self.put(sigil).show(identifier(name))
    }

    /// `@name`, for a string or a reference.
    pub fn symbol(&mut self, name: Attr) -> &mut Self {
        self.name("@", name_in(name))
    }

    /// Writes `before` and the alignment, unless there is none.
    pub fn alignment(&mut self, before: &str, alignment: Option<Attr>) -> &mut Self {
        let Some(bytes) = alignment.map(unsigned).filter(|&bytes| bytes != 0) else { return self };
        if !bytes.is_power_of_two() || bytes > 1 << 32 {
            self.refuse(format!("has the alignment {bytes}, but LLVM takes only powers of 2 up to 2^32"));
        }
        self.put(before).put("align ").show(bytes)
    }

    /// Leaves a hole for a node of metadata.
    pub fn node(&mut self, op: Op, request: Request) -> &mut Self {
        self.holes.push((self.out.len(), op, request));
        self
    }

    pub fn refuse(&mut self, fault: String) {
        self.fault.get_or_insert(fault);
    }

    /// Blames `op` for what could not be written.
    pub fn check(&mut self, ir: &Ir, op: Op) -> Exported {
        self.fault.take().map_or(Ok(()), |fault| Err(op.error(ir, fault)))
    }

    /// Gives what `write` writes, and leaves it out of the text.
    pub fn aside(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let start = self.out.len();
        write(self);
        self.out.split_off(start)
    }
}

/// Types.
impl Text {
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        if let Some(spelled) = self.spelled.get(&ty) {
            self.out.push_str(spelled);
            return self;
        }
        let start = self.out.len();
        self.spell(ty);
        // Deep nests would make the cache quadratic.
        const LONGEST_KEPT: usize = 1024;
        if self.out.len() - start <= LONGEST_KEPT {
            self.spelled.insert(ty, self.out[start..].into());
        }
        self
    }

    pub fn types(&mut self, types: &[Type]) -> &mut Self {
        for (index, &ty) in types.iter().enumerate() {
            self.comma(index).ty(ty);
        }
        self
    }

    /// `ty`, or `void` for none.
    pub fn result_type(&mut self, ty: Option<Type>) -> &mut Self {
        match ty {
            Some(ty) => self.ty(ty),
            None => self.put("void"),
        }
    }

    fn spell(&mut self, ty: Type) -> &mut Self {
        if let Some((name, _)) = keyword(ty) {
            self.put(name)
        } else if let Some(width) = ty.width().filter(|_| ty.is_integer())
            && (1..=WIDEST_INTEGER).contains(&width)
        {
            self.put("i").show(width)
        } else if let Some(space) = types::address_space(ty) {
            if space == 0 { self.put("ptr") } else { self.put("ptr addrspace(").show(space).put(")") }
        } else if let TypeKind::Vector { shape: [length], element, .. } = *ty.kind() {
            self.put(if ty.is_scalable() { "<vscale x " } else { "<" }).show(length).put(" x ").ty(element).put(">")
        } else if let Some((element, length)) = types::as_array(ty) {
            self.put("[").show(length).put(" x ").ty(element).put("]")
        } else if let Some(structure) = types::struct_as_written(ty) {
            let Some(name) = structure.name else { return self.struct_body(&structure) };
            self.structs.push(ty);
            self.name("%", name)
        } else if let Some(signature) = types::as_function(ty) {
            self.result_type(signature.result).put(" (").types(&signature.inputs);
            if signature.is_variadic {
                self.comma(signature.inputs.len()).put("...");
            }
            self.put(")")
        } else if let Some(parameters) = types::TARGET.parameters_of(ty) {
            self.put("target(").put(&string(parameters[0]));
            for inner in types::types_in(parameters[1]) {
                self.put(", ").ty(inner);
            }
            for &integer in items(Some(parameters[2])) {
                self.put(", ").show(unsigned(integer));
            }
            self.put(")")
        } else {
            self.refuse(format!("has the type `{ty}`, which LLVM lacks"));
            self
        }
    }

    pub fn struct_body(&mut self, structure: &Struct) -> &mut Self {
        match structure {
            Struct { is_opaque: true, .. } => self.put("opaque"),
            Struct { is_packed: true, members, .. } => self.put("<{ ").types(members).put(" }>"),
            Struct { members, .. } => self.put("{ ").types(members).put(" }"),
        }
    }
}

/// How a type without parameters is spelled: by itself, and in the name of an intrinsic.
fn keyword(ty: Type) -> Option<(&'static str, &'static str)> {
    let of_dialect = [
        (&types::VOID, ("void", "isVoid")),
        (&types::TOKEN, ("token", "token")),
        (&types::LABEL, ("label", "label")),
        (&types::METADATA, ("metadata", "Metadata")),
        (&types::PPC_FP128, ("ppc_fp128", "ppcf128")),
        (&types::X86_AMX, ("x86_amx", "x86amx")),
    ];
    Some(match ty.float_format() {
        Some(FloatFormat::F16) => ("half", "f16"),
        Some(FloatFormat::BF16) => ("bfloat", "bf16"),
        Some(FloatFormat::F32) => ("float", "f32"),
        Some(FloatFormat::F64) => ("double", "f64"),
        Some(FloatFormat::F80) => ("x86_fp80", "f80"),
        Some(FloatFormat::F128) => ("fp128", "f128"),
        _ => of_dialect.into_iter().find(|(def, _)| def.describes(ty))?.1,
    })
}

/// Appends `ty` as it stands in the name of an intrinsic.
pub(super) fn mangle(ty: Type, out: &mut String) {
    if let Some((_, mangled)) = keyword(ty) {
        out.push_str(mangled);
    } else if let Some(space) = types::address_space(ty) {
        put!(out, "p{space}");
    } else if let TypeKind::Vector { shape: [length], element, .. } = *ty.kind() {
        put!(out, "{}v{length}", if ty.is_scalable() { "nx" } else { "" });
        mangle(element, out);
    } else if let Some((element, length)) = types::as_array(ty) {
        put!(out, "a{length}");
        mangle(element, out);
    } else if let Some(Struct { name: Some(name), .. }) = types::struct_as_written(ty) {
        put!(out, "s_{name}s");
    } else if types::is_struct(ty) {
        out.push_str("sl_");
        for member in types::parts(ty) {
            mangle(member, out);
        }
        out.push('s');
    } else if let Some(parameters) = types::TARGET.parameters_of(ty) {
        put!(out, "t{}", name_in(parameters[0]));
        for inner in types::types_in(parameters[1]) {
            out.push('_');
            mangle(inner, out);
        }
        for &integer in items(Some(parameters[2])) {
            put!(out, "_{}", unsigned(integer));
        }
        out.push('t');
    } else {
        put!(out, "i{}", ty.width().unwrap_or_default());
    }
}
