//! Calls. Each piece is an argument of its own, as in LLVM, so C functions of numbers and pointers can be called.

use cranelift_codegen::ir::{
    self as clif, AbiParam, ArgumentPurpose, InstBuilder, StackSlotData, StackSlotKind, types,
};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use ir_opt::Ir;
use ir_opt::ir::{Attr, Type};
use ir_opt::llvm::ops::{Call, Func};

use super::layout::{Layouts, MOST_PIECES, Scalar};
use super::memory::Window;
use super::{ACCESS, Pieces, Symbol, Translated, Translator};
use crate::prepare::{CLOSE_WINDOW, OPEN_WINDOW, REQUIRE};
use crate::runtime;

pub(super) fn piece_types(layouts: &mut Layouts, ty: Type) -> Option<Vec<clif::Type>> {
    let fields = layouts.fields(ty)?;
    Some(
        fields
            .iter()
            .flat_map(|field| std::iter::repeat_n(field.scalar.piece_type(), field.count * field.scalar.piece_count()))
            .collect(),
    )
}

/// The pieces that a function takes and gives.
#[derive(Clone, Debug, Default)]
pub(crate) struct Abi {
    pub inputs: Vec<clif::Type>,
    pub results: Vec<clif::Type>,
}

impl Abi {
    pub fn of_function(ir: &Ir, function: Func, layouts: &mut Layouts) -> Translated<Self> {
        let signature = function.signature(ir);
        let mut pieces = |types: &[Type]| {
            let all: Option<Vec<_>> = types.iter().map(|&ty| piece_types(layouts, ty)).collect();
            let error = || {
                function.error(
                    ir,
                    format!("cannot be run: it passes a value with no size, or more than {MOST_PIECES} numbers"),
                )
            };
            all.map(|all| all.concat()).ok_or_else(error)
        };
        Ok(Self { inputs: pieces(&signature.inputs)?, results: pieces(signature.result.as_slice())? })
    }

    /// If so, the caller passes room for a word for each piece.
    pub fn returns_in_memory(&self) -> bool {
        self.results.len() > 2
    }

    pub fn signature(&self, isa: &dyn TargetIsa) -> clif::Signature {
        let parameter =
            |&ty: &clif::Type| if ty.is_int() && ty.bits() < 32 { AbiParam::new(ty).uext() } else { AbiParam::new(ty) };
        let mut signature = clif::Signature::new(isa.default_call_conv());
        if self.returns_in_memory() {
            signature.params.push(AbiParam::special(types::I64, ArgumentPurpose::StructReturn));
        } else {
            signature.returns.extend(self.results.iter().map(parameter));
        }
        signature.params.extend(self.inputs.iter().map(parameter));
        signature
    }
}

/// A C function that calls the one whose address is at `entry`. It takes a word for each piece, and room for the results.
pub(crate) fn trampoline(abi: &Abi, entry: usize, isa: &dyn TargetIsa) -> clif::Function {
    let mut function = clif::Function::new();
    function.signature = Abi { inputs: vec![types::I64; 2], results: Vec::new() }.signature(isa);
    let mut context = FunctionBuilderContext::new();
    let mut b = FunctionBuilder::new(&mut function, &mut context);
    let block = b.create_block();
    b.append_block_params_for_function_params(block);
    b.switch_to_block(block);
    let [inputs, results] = [0, 1].map(|index| b.block_params(block)[index]);
    let mut arguments: Vec<clif::Value> = abi.returns_in_memory().then_some(results).into_iter().collect();
    for (&ty, offset) in abi.inputs.iter().zip((0..).step_by(8)) {
        arguments.push(b.ins().load(ty, ACCESS, inputs, offset));
    }
    let entry = b.ins().iconst(types::I64, entry as i64);
    let callee = b.ins().load(types::I64, ACCESS, entry, 0);
    let signature = b.import_signature(abi.signature(isa));
    let call = b.ins().call_indirect(signature, callee, &arguments);
    for (piece, offset) in b.inst_results(call).to_vec().into_iter().zip((0..).step_by(8)) {
        b.ins().store(ACCESS, piece, results, offset);
    }
    b.ins().return_(&[]);
    b.seal_all_blocks();
    b.finalize(isa.frontend_config());
    function
}

impl Translator<'_> {
    /// The address of room for `count` words, which is good until the next call of this.
    pub(super) fn room_for_words(&mut self, count: usize) -> clif::Value {
        let slot = match self.words {
            Some((slot, size)) if size >= count => slot,
            _ => {
                let size = count.next_power_of_two();
                let slot =
                    self.b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size as u32 * 8, 4));
                self.words.insert((slot, size)).0
            }
        };
        self.b.ins().stack_addr(types::I64, slot, 0)
    }

    fn call_value(&mut self, callee: clif::Value, arguments: &[clif::Value], results: Vec<clif::Type>) -> Pieces {
        let abi = Abi { inputs: arguments.iter().map(|&piece| self.type_of(piece)).collect(), results };
        let signature = abi.signature(self.isa);
        let signature = *self
            .signatures
            .entry(signature)
            .or_insert_with_key(|signature| self.b.import_signature(signature.clone()));
        if !abi.returns_in_memory() {
            let call = self.b.ins().call_indirect(signature, callee, arguments);
            return self.b.inst_results(call).into();
        }
        let room = self.room_for_words(abi.results.len());
        self.b.ins().call_indirect(signature, callee, &[&[room], arguments].concat());
        abi.results
            .iter()
            .zip((0..).step_by(8))
            .map(|(&ty, offset)| self.b.ins().load(ty, ACCESS, room, offset))
            .collect()
    }

    pub(super) fn call_address(
        &mut self,
        address: usize,
        arguments: &[clif::Value],
        result: Option<clif::Type>,
    ) -> Pieces {
        let callee = self.word(address as i64);
        self.call_value(callee, arguments, result.into_iter().collect())
    }

    pub(super) fn call(&mut self) -> Translated<Pieces> {
        let ir = self.ir;
        let call = self.op.cast::<Call>(ir).expect("the caller has read its name");
        let count = call.callee_operands(ir).len();
        let arguments: Pieces = (0..count).flat_map(|index| self.operand(index)).collect();
        let results = call.result(ir).map_or(Ok(Vec::new()), |result| self.piece_types(result.ty(ir)))?;
        let Some(name) = call.callee(ir).and_then(Attr::as_flat_symbol_ref) else {
            self.note_site();
            let pieces = self.call_value(arguments[0], &arguments[1..], results);
            self.retreat_if_stopped();
            return Ok(pieces);
        };
        match &*name.text() {
            REQUIRE => self.require(arguments[0], arguments[1], [arguments[2], arguments[3]]),
            OPEN_WINDOW => {
                self.window = Some(Window { start: arguments[0], first: arguments[1], length: arguments[2] })
            }
            CLOSE_WINDOW => self.window = None,
            name if call.var_callee_type(ir).is_some() && !matches!(self.symbol("callee"), Ok(Symbol::Defined(_))) => {
                return self.call_variadic(name, &arguments, results);
            }
            _ => return self.call_symbol(&arguments, results),
        }
        Ok(Pieces::new())
    }

    /// Tells the runtime where it is called from, for its errors.
    fn note_site(&mut self) {
        let site = self.site();
        self.write(|registers| &registers.site, site);
    }

    fn call_symbol(&mut self, arguments: &[clif::Value], results: Vec<clif::Type>) -> Translated<Pieces> {
        let ir = self.ir;
        let symbol = self.symbol("callee")?;
        let callee = self.address_of("callee")?;
        let mut is_math = false;
        if let Symbol::Foreign(_) = symbol {
            let types = || self.op.operands(ir).iter().chain(self.op.results(ir)).map(|value| value.ty(ir));
            let is_odd = |ty: Type| {
                ty.is_vector() || ty.is_float() && !matches!(Scalar::of(ty), Some(Scalar::F32 | Scalar::F64))
            };
            if types().any(is_odd) || matches!(results.len(), 3 | 4) {
                return Err(
                    self.refuse("a function of a library takes and gives only integers, pointers, `f32` and `f64`")
                );
            }
            is_math = !results.is_empty() && !arguments.is_empty() && types().all(Type::is_float);
        }
        let flushes = matches!(symbol, Symbol::Foreign(_)) && !is_math;
        if let Symbol::Builtin(_) = symbol {
            self.note_site();
        } else if flushes {
            self.call_address(runtime::flush_all as *const () as usize, &[], None);
        }
        let mut pieces = self.call_value(callee, arguments, results);
        if flushes {
            self.call_address(runtime::flush_all as *const () as usize, &[], None);
            // C leaves the bits above a `bool` as they come.
            if self.op.result_types(ir)[..] == [Type::I1] {
                pieces[0] = self.masked(pieces[0], 1);
            }
        }
        if !is_math {
            self.retreat_if_stopped();
        }
        Ok(pieces)
    }

    /// The runtime's own versions take the further arguments as an array.
    fn call_variadic(&mut self, name: &str, arguments: &[clif::Value], results: Vec<clif::Type>) -> Translated<Pieces> {
        let (address, fixed) = match name {
            "printf" => (runtime::printf as *const () as usize, 1),
            "snprintf" => (runtime::snprintf as *const () as usize, 3),
            _ => {
                return Err(
                    self.refuse(format!("`{name}` takes any number of arguments, as only `printf` and `snprintf` may"))
                );
            }
        };
        let (fixed, further) = arguments.split_at_checked(fixed).ok_or_else(|| self.refuse("it lacks an argument"))?;
        let room = self.room_for_words(further.len());
        for (&piece, offset) in further.iter().zip((0..).step_by(8)) {
            let piece =
                if self.type_of(piece) == types::F32 { self.b.ins().fpromote(types::F64, piece) } else { piece };
            let word = self.piece_to_word(piece);
            self.b.ins().store(ACCESS, word, room, offset);
        }
        let count = self.word(further.len() as i64);
        let callee = self.word(address as i64);
        let pieces = self.call_value(callee, &[fixed, &[room, count]].concat(), results);
        self.retreat_if_stopped();
        Ok(pieces)
    }
}
