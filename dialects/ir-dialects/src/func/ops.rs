//! The ops of `func`.

use ir_core::constraints::{
    ANY, DICTIONARY_LIST, FLAT_SYMBOL_REF, FUNCTION, FUNCTION_TYPE_ATTR, STRING_ATTR, SYMBOL_NAME, UNIT_ATTR,
};
use ir_core::interfaces::Callable;
use ir_core::{Ir, Traits, Type, interfaces, ops};

use super::interfaces::{DirectCall, Function, IndirectCall};
use super::{patterns, syntax, verify};

ops! {
    pub(super) const OPS;

    /// A function, or the declaration of one.
    pub Func = "func.func"
        properties(
            sym_name: SYMBOL_NAME, function_type: FUNCTION_TYPE_ATTR, sym_visibility[?]: STRING_ATTR,
            arg_attrs[?]: DICTIONARY_LIST, res_attrs[?]: DICTIONARY_LIST, no_inline[?]: UNIT_ATTR,
        )
        regions(body)
        => |op| op
            .traits(Traits::ISOLATED | Traits::SYMBOL | Traits::AFFINE_SCOPE | Traits::ALLOCATION_SCOPE)
            .default_dialect("func")
            .syntax(syntax::parse_function, syntax::print_function)
            .interface::<dyn Callable>(&Function)
            .verify(verify::function);

    /// Leaves a function with its results.
    pub Return = "func.return"
        operands(values[*]: ANY)
        => |op| op
            .traits(Traits::PURE | Traits::RETURN_LIKE)
            .parent(&[Func::NAME])
            .format("attr-dict ($values^ `:` type($values))?")
            .verify(verify::returned_values);

    /// Calls a function by name.
    pub Call = "func.call"
        operands(arguments[*]: ANY)
        results(outputs[*]: ANY)
        properties(
            callee: FLAT_SYMBOL_REF, arg_attrs[?]: DICTIONARY_LIST, res_attrs[?]: DICTIONARY_LIST,
            no_inline[?]: UNIT_ATTR,
        )
        => |op| op
            .format("$callee `(` $arguments `)` attr-dict `:` functional-type($arguments, $outputs)")
            .interface::<dyn interfaces::Call>(&DirectCall)
            .verify_symbols(verify::call);

    /// Calls a value of function type.
    pub CallIndirect = "func.call_indirect"
        operands(callee: FUNCTION, arguments[*]: ANY)
        results(outputs[*]: ANY)
        properties(arg_attrs[?]: DICTIONARY_LIST, res_attrs[?]: DICTIONARY_LIST)
        => |op| op
            .derived_types("arguments", "callee", |ty| Some(ty.as_function()?.0.into()))
            .derived_types("outputs", "callee", |ty| Some(ty.as_function()?.1.into()))
            .format("$callee `(` $arguments `)` attr-dict `:` type($callee)")
            .interface::<dyn interfaces::Call>(&IndirectCall)
            .pattern("call-known-function", patterns::call_known_function);

    /// A function as a value.
    pub Constant = "func.constant"
        results(function: ANY)
        properties(value: FLAT_SYMBOL_REF)
        => |op| op
            .traits(Traits::PURE | Traits::CONSTANT)
            .format("attr-dict $value `:` type($function)")
            .result_name("f")
            .verify_symbols(verify::constant);
}

impl Func {
    /// Its argument types and result types.
    pub fn signature(self, ir: &Ir) -> (&'static [Type], &'static [Type]) {
        self.function_type(ir).as_type().and_then(Type::as_function).unwrap_or_default()
    }
}
