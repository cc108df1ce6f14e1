//! The types of `llvm`. Integers, floats and vectors of one dimension are the builtin ones.
//!
//! ```
//! use ir_core::Type;
//! use ir_llvm::types;
//!
//! let pair = types::structure(&[types::pointer(0), types::array(Type::I64, 2)]);
//! assert_eq!(pair.to_string(), "!llvm.struct<(ptr, array<2 x i64>)>");
//! assert_eq!(types::member_at(pair, &[1, 0]), Some(Type::I64));
//! ```

pub(crate) mod constraints;
mod syntax;

use std::sync::LazyLock;

use ir_core::constraints::{ANY_ATTR, BOOL_ATTR, STRING_ATTR, TYPE_ATTR};
use ir_core::{
    Arity, Attr, Diagnostic, FloatFormat, Name, Parameter, ParametricDef, Type, TypeKind, Types, Verdict, ensure,
};
use rustc_hash::FxHashSet;

use crate::attrs::parameters::{U32, U64, ZERO_U32, list, one, optional, unsigned};

pub(crate) static VOID: ParametricDef = ParametricDef::new("llvm.void");
pub(crate) static TOKEN: ParametricDef = ParametricDef::new("llvm.token");
pub(crate) static LABEL: ParametricDef = ParametricDef::new("llvm.label");
pub(crate) static METADATA: ParametricDef = ParametricDef::new("llvm.metadata");
pub(crate) static PPC_FP128: ParametricDef = ParametricDef::new("llvm.ppc_fp128");
pub(crate) static X86_AMX: ParametricDef = ParametricDef::new("llvm.x86_amx");

pub(crate) static POINTER: ParametricDef =
    ParametricDef::new("llvm.ptr").format("(`<` $space^ `>`)?", &[one("space", ZERO_U32)]);

static ARRAY: ParametricDef = ParametricDef::new("llvm.array")
    .format("params", &[one("element", TYPE_ATTR), one("length", U64)])
    .syntax(&syntax::parse_array, &syntax::print_array)
    .verify(&|parameters| check_member(parameters[0], "an element"));

/// `body` is an array of types, or `unit` for an opaque struct. A reference to a struct around it has none.
static STRUCT: ParametricDef = ParametricDef::new("llvm.struct")
    .format(
        "params",
        &[
            optional("name", STRING_ATTR),
            optional("body", ANY_ATTR),
            one("packed", BOOL_ATTR.with_default(&|| Attr::bool(false))),
        ],
    )
    .syntax(&syntax::parse_struct, &syntax::print_struct)
    .verify(&check_struct)
    .identified_by("name");

static FUNCTION: ParametricDef = ParametricDef::new("llvm.func")
    .format(
        "params",
        &[one("result", TYPE_ATTR), Parameter::new("inputs", Arity::Variadic, TYPE_ATTR), one("variadic", BOOL_ATTR)],
    )
    .syntax(&syntax::parse_function, &syntax::print_function)
    .verify(&check_function);

pub(crate) static TARGET: ParametricDef = ParametricDef::new("llvm.target")
    .format("params", &[one("name", STRING_ATTR), list("types", TYPE_ATTR), list("integers", U32)])
    .syntax(&syntax::parse_target, &syntax::print_target);

pub(crate) const ALL: &[&ParametricDef] =
    &[&POINTER, &STRUCT, &ARRAY, &FUNCTION, &VOID, &TOKEN, &LABEL, &METADATA, &PPC_FP128, &X86_AMX, &TARGET];

fn check_member(member: Attr, noun: &str) -> Verdict {
    let has_size = |ty| ![&VOID, &LABEL, &METADATA, &FUNCTION, &TOKEN].iter().any(|def| def.describes(ty));
    ensure!(member.as_type().is_some_and(has_size), "`{member}` cannot be {noun}, as it has no size");
    Ok(())
}

fn check_struct(parameters: &[Attr]) -> Verdict {
    let Some(members) = parameters[1].as_array() else {
        ensure!(parameters[0] != Parameter::absent(), "it needs a name or a body");
        ensure!([Attr::UNIT, Parameter::absent()].contains(&parameters[1]), "its body must be a list of types");
        return Ok(());
    };
    members.iter().try_for_each(|&member| check_member(member, "a member"))
}

fn check_function(parameters: &[Attr]) -> Verdict {
    for input in types_in(parameters[1]) {
        ensure!(!is_void(input) && !FUNCTION.describes(input), "a function cannot take `{input}`");
    }
    let result = parameters[0];
    let is_value = |ty| ![&FUNCTION, &METADATA, &LABEL].iter().any(|def| def.describes(ty));
    ensure!(result.as_type().is_some_and(is_value), "a function cannot return `{result}`");
    Ok(())
}

pub(crate) fn types_in(list: Attr) -> Types {
    list.as_array().unwrap_or_default().iter().filter_map(|item| item.as_type()).collect()
}

fn type_list(types: &[Type]) -> Attr {
    Attr::array(&types.iter().map(|&ty| ty.into()).collect::<Vec<Attr>>())
}

/// `!llvm.void`
pub fn void() -> Type {
    VOID.ty(&[])
}

/// `!llvm.ptr<space>`
pub fn pointer(space: u32) -> Type {
    static DEFAULT: LazyLock<Type> = LazyLock::new(|| POINTER.ty(&[Attr::int(Type::I32, 0)]));
    if space == 0 { *DEFAULT } else { POINTER.ty(&[Attr::int(Type::I32, space.into())]) }
}

/// `!llvm.array<length x element>`
///
/// # Panics
/// If `element` has no size, as `void` has none.
pub fn array(element: Type, length: u64) -> Type {
    ARRAY.ty(&[element.into(), Attr::int(Type::I64, length as i64)])
}

/// `!llvm.struct<(members)>`
///
/// # Panics
/// If a member has no size.
pub fn structure(members: &[Type]) -> Type {
    STRUCT.ty(&[Parameter::absent(), type_list(members), Attr::bool(false)])
}

/// `!llvm.func<result (inputs)>`. `result` is [`void`] for none.
///
/// # Panics
/// If no function can take or return one of the types.
pub fn function(result: Type, inputs: &[Type], is_variadic: bool) -> Type {
    FUNCTION.ty(&[result.into(), type_list(inputs), Attr::bool(is_variadic)])
}

/// As [`function`], with an error in place of the panic.
pub(crate) fn checked_function(result: Type, inputs: &[Type], is_variadic: bool) -> Result<Type, Diagnostic> {
    let parameters = [result.into(), type_list(inputs), Attr::bool(is_variadic)];
    check_function(&parameters)?;
    Ok(FUNCTION.ty(&parameters))
}

pub(crate) fn is_void(ty: Type) -> bool {
    VOID.describes(ty)
}

/// The address space, if `ty` is a pointer.
pub fn address_space(ty: Type) -> Option<u32> {
    POINTER.parameters_of(ty).map(|parameters| unsigned(parameters[0]) as u32)
}

pub(crate) fn is_pointer(ty: Type) -> bool {
    POINTER.parameters_of(ty).is_some()
}

/// The element and the length, if `ty` is an array.
pub fn as_array(ty: Type) -> Option<(Type, u64)> {
    let parameters = ARRAY.parameters_of(ty)?;
    Some((parameters[0].as_type()?, unsigned(parameters[1])))
}

/// What a struct type says.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Struct {
    /// Its name, if it is identified by one.
    pub name: Option<Name>,
    /// Its members. An opaque struct has none.
    pub members: Types,
    /// Whether its members lie without padding.
    pub is_packed: bool,
    /// Whether its members are unknown.
    pub is_opaque: bool,
}

/// Its parts, if `ty` is a struct.
pub fn as_struct(ty: Type) -> Option<Struct> {
    let written = struct_as_written(ty)?;

    if written.name.is_some() && written.members.iter().copied().any(may_refer_back) {
        return Some(Struct { members: types_in(STRUCT.parameter(ty, "body")), ..written });
    }
    Some(written)
}

/// As [`as_struct`], but a reference to a struct around it stays one, and counts as opaque. So a walk ends.
pub(crate) fn struct_as_written(ty: Type) -> Option<Struct> {
    let parameters = STRUCT.parameters_of(ty)?;
    Some(Struct {
        name: Name::from_attr(parameters[0]),
        members: types_in(parameters[1]),
        is_packed: parameters[2].as_bool() == Some(true),
        is_opaque: parameters[1].as_array().is_none(),
    })
}

pub(crate) fn is_struct(ty: Type) -> bool {
    STRUCT.parameters_of(ty).is_some()
}

pub(crate) fn is_aggregate(ty: Type) -> bool {
    is_struct(ty) || ARRAY.parameters_of(ty).is_some()
}

/// What a function type says.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signature {
    /// Its result, unless that is `void`.
    pub result: Option<Type>,
    /// Its fixed parameters.
    pub inputs: Types,
    /// Whether it takes more after those.
    pub is_variadic: bool,
}

/// Its parts, if `ty` is an `!llvm.func`.
pub fn as_function(ty: Type) -> Option<Signature> {
    let parameters = FUNCTION.parameters_of(ty)?;
    Some(Signature {
        result: parameters[0].as_type().filter(|&result| !is_void(result)),
        inputs: types_in(parameters[1]),
        is_variadic: parameters[2].as_bool() == Some(true),
    })
}

/// The type that `position` leads to in nested structs and arrays.
pub fn member_at(aggregate: Type, position: &[i64]) -> Option<Type> {
    position.iter().try_fold(aggregate, |ty, &index| {
        let index = u64::try_from(index).ok()?;
        match as_array(ty) {
            Some((element, length)) => (index < length).then_some(element),
            None => member_of_struct(ty, usize::try_from(index).ok()?),
        }
    })
}

fn member_of_struct(ty: Type, index: usize) -> Option<Type> {
    let parameters = STRUCT.parameters_of(ty)?;
    let written = parameters[1].as_array()?.get(index)?.as_type()?;
    if parameters[0] != Parameter::absent() && may_refer_back(written) {
        return as_struct(ty)?.members.get(index).copied();
    }
    Some(written)
}

/// Whether a member has a reference to some struct in it, which may have to be expanded when it is taken out.
fn may_refer_back(member: Type) -> bool {
    has_part(member, |part| STRUCT.parameters_of(part).is_some_and(|parameters| parameters[1] == Parameter::absent()))
}

/// Whether `ty`, or any type in it, passes `test`.
pub(crate) fn has_part(ty: Type, test: impl Fn(Type) -> bool) -> bool {
    let mut pending = Types::from_slice(&[ty]);
    let mut seen = FxHashSet::default();
    while let Some(ty) = pending.pop() {
        if test(ty) {
            return true;
        }
        let parts = parts(ty);
        // Aliases let types share their parts to any degree.
        if !parts.iter().any(|part| part.is_dialect_type()) || seen.insert(ty) {
            pending.extend(parts);
        }
    }
    false
}

/// Whether LLVM has this float type.
pub(crate) fn is_float(ty: Type) -> bool {
    use FloatFormat::{BF16, F16, F32, F64, F80, F128};
    matches!(ty.float_format(), Some(F16 | BF16 | F32 | F64 | F80 | F128)) || PPC_FP128.parameters_of(ty).is_some()
}

/// Whether LLVM has this vector type.
pub(crate) fn is_vector(ty: Type) -> bool {
    let is_element = |element: Type| element.is_signless_integer() || is_float(element) || is_pointer(element);
    matches!(*ty.kind(), TypeKind::Vector { shape: [_], element, .. } if is_element(element))
}

/// The element of such a vector, or else `ty` itself.
pub(crate) fn scalar(ty: Type) -> Type {
    if is_vector(ty) { ty.element_or_self() } else { ty }
}

/// Whether LLVM has this kind of type, whatever is in it.
pub(crate) fn is_llvm_kind(ty: Type) -> bool {
    match *ty.kind() {
        TypeKind::Dialect { def, .. } => ALL.contains(&def),
        TypeKind::Vector { shape, .. } => shape.len() == 1,
        // MLIR's `ptr` dialect goes with `llvm`, and is not built in.
        TypeKind::Opaque(opaque) => opaque.dialect() == "ptr",
        _ => ty.is_signless_integer() || is_float(ty),
    }
}

/// The types directly in `ty`.
pub(crate) fn parts(ty: Type) -> Types {
    let mut parts = Types::new();
    match *ty.kind() {
        TypeKind::Vector { element, .. } => parts.push(element),
        TypeKind::Dialect { parameters, .. } => {
            for &parameter in parameters {
                parts.extend(parameter.as_type());
                parts.extend(types_in(parameter));
            }
        }
        _ => {}
    }
    parts
}

/// Whether LLVM has this type, and all that are in it.
pub fn is_compatible(ty: Type) -> bool {
    !has_part(ty, |part| !is_llvm_kind(part))
}
