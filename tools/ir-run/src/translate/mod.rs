//! From a function of the `llvm` dialect to one of Cranelift.
//!
//! A failed check calls the runtime, which sets a flag. Each function tests that after its calls and returns, so a run ends
//! with no signal and no unwinding.

mod aggregates;
mod arithmetic;
mod bits;
mod calls;
mod constants;
mod control;
mod layout;
mod memory;

use std::any::Any;
use std::rc::Rc;
use std::sync::atomic::AtomicU64;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, BlockArg, InstBuilder, MemFlagsData, types};
use cranelift_codegen::isa::TargetIsa;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use ir_opt::ir::{Block, Location, Name, Op, Region, Type, Value};
use ir_opt::{Diagnostic, Ir};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(crate) use calls::{Abi, trampoline};
pub(crate) use constants::write_constant;
use layout::{Field, MOST_PIECES};
pub(crate) use layout::{Layouts, Scalar};
use memory::Window;

use crate::Options;
use crate::runtime::{self, Basic, Registers};

type Pieces = SmallVec<[clif::Value; 2]>;
type Translated<T = ()> = Result<T, Diagnostic>;

/// What compiled code has the address of, and so must live as long.
pub(crate) type Kept = Vec<Box<dyn Any + Send + Sync>>;

/// An access that may be unaligned. A bad address is not Cranelift's to handle.
const ACCESS: MemFlagsData = MemFlagsData::new().with_notrap();

/// What a name stands for, by address.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Symbol {
    /// A function of the program. Its address will be at this one.
    Defined(usize),
    Builtin(usize),
    Foreign(usize),
    Global(usize),
}

/// What the translations of all functions share.
pub(crate) struct Environment<'a> {
    pub ir: &'a Ir,
    pub options: &'a Options,
    pub symbols: &'a FxHashMap<Name, Symbol>,
    pub registers: &'a Registers,
}

/// Code to translate.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Body {
    Function(ir_opt::llvm::ops::Func),
    /// A region whose result is stored at this address.
    Initializer(Region, usize),
}

/// Where a function puts what it returns.
#[derive(Clone, Copy)]
enum Destination {
    Registers,
    /// Eight bytes for each piece.
    Words(clif::Value),
    Global(usize),
}

struct Translator<'a> {
    ir: &'a Ir,
    environment: &'a Environment<'a>,
    isa: &'a dyn TargetIsa,
    b: FunctionBuilder<'a>,
    layouts: &'a mut Layouts,
    kept: &'a mut Kept,
    values: FxHashMap<Value, Pieces>,
    blocks: FxHashMap<Block, clif::Block>,
    signatures: FxHashMap<clif::Signature, clif::SigRef>,
    /// The op that is being translated.
    op: Op,
    destination: Destination,
    /// The block that reports a failed check, and the one that returns from a stopped run.
    failure: Option<clif::Block>,
    retreat: Option<clif::Block>,
    /// The top of the scratch memory on entry, if the function takes any.
    scratch_mark: Option<clif::Value>,
    window: Option<Window>,
    /// Room for handing words to the runtime, and its size.
    words: Option<(clif::StackSlot, usize)>,
}

/// # Errors
/// At an op that cannot be run.
pub(crate) fn translate(
    environment: &Environment<'_>,
    body: Body,
    isa: &dyn TargetIsa,
    layouts: &mut Layouts,
    kept: &mut Kept,
) -> Translated<clif::Function> {
    let ir = environment.ir;
    let (region, abi) = match body {
        Body::Function(function) => (function.body(ir), Abi::of_function(ir, function, layouts)?),
        Body::Initializer(region, _) => (region, Abi::default()),
    };
    let mut function = clif::Function::new();
    function.signature = abi.signature(isa);
    let mut context = FunctionBuilderContext::new();
    let mut translator = Translator {
        ir,
        environment,
        isa,
        b: FunctionBuilder::new(&mut function, &mut context),
        layouts,
        kept,
        values: FxHashMap::default(),
        blocks: FxHashMap::default(),
        signatures: FxHashMap::default(),
        op: region.op(ir).expect("a body belongs to an op"),
        destination: Destination::Registers,
        failure: None,
        retreat: None,
        scratch_mark: None,
        window: None,
        words: None,
    };
    if let Body::Initializer(_, address) = body {
        translator.destination = Destination::Global(address);
    }
    translator.region(region, &abi)?;
    translator.finish();
    Ok(function)
}

impl Translator<'_> {
    fn refuse(&self, reason: impl std::fmt::Display) -> Diagnostic {
        self.op.error(self.ir, format!("cannot be run: {reason}"))
    }

    fn unsupported(&self, ty: Type) -> Diagnostic {
        self.refuse(format!("a value of type `{ty}` has no size, or more than {MOST_PIECES} numbers"))
    }

    fn fields(&mut self, ty: Type) -> Translated<Rc<[Field]>> {
        self.layouts.fields(ty).ok_or_else(|| self.unsupported(ty))
    }

    fn piece_types(&mut self, ty: Type) -> Translated<Vec<clif::Type>> {
        calls::piece_types(self.layouts, ty).ok_or_else(|| self.unsupported(ty))
    }

    fn scalar(&mut self, value: Value) -> Translated<Scalar> {
        let ty = value.ty(self.ir);
        self.fields(ty)?;
        Scalar::of(ty).ok_or_else(|| self.unsupported(ty))
    }

    fn operand(&self, index: usize) -> Pieces {
        self.values[&self.op.operand(self.ir, index)].clone()
    }

    /// An operand that is a pointer or an integer, as a word.
    fn word_operand(&mut self, index: usize) -> clif::Value {
        let piece = self.operand(index)[0];
        self.resized(piece, types::I64, false)
    }

    fn number_property(&self, name: &str) -> i64 {
        self.op.property(self.ir, name).and_then(|attr| attr.as_i64()).unwrap_or(0)
    }

    fn word(&mut self, number: i64) -> clif::Value {
        self.b.ins().iconst(types::I64, number)
    }

    /// The address of `item`, which lives as long as the code.
    fn keep<T: Any + Send + Sync>(&mut self, item: T) -> clif::Value {
        let item = Box::new(item);
        let address = std::ptr::from_ref::<T>(&item) as i64;
        self.kept.push(item);
        self.word(address)
    }

    fn site(&mut self) -> clif::Value {
        self.keep::<Location>(self.op.location(self.ir))
    }

    fn read(&mut self, register: fn(&Registers) -> &AtomicU64) -> clif::Value {
        let address = self.word(register(self.environment.registers).as_ptr() as i64);
        self.b.ins().load(types::I64, ACCESS, address, 0)
    }

    fn write(&mut self, register: fn(&Registers) -> &AtomicU64, value: clif::Value) {
        let address = self.word(register(self.environment.registers).as_ptr() as i64);
        self.b.ins().store(ACCESS, value, address, 0);
    }

    /// Stops the run unless `holds`. `fault` is the number of the message, and `shown` has the two numbers in it.
    fn require(&mut self, holds: clif::Value, fault: clif::Value, shown: [clif::Value; 2]) {
        let failure = *self.failure.get_or_insert_with(|| {
            let block = self.b.create_block();
            for _ in 0..4 {
                self.b.append_block_param(block, types::I64);
            }
            block
        });
        let report = [self.site(), fault, shown[0], shown[1]].map(BlockArg::from);
        let next = self.b.create_block();
        self.b.ins().brif(holds, next, &[], failure, &report);
        self.b.switch_to_block(next);
    }

    fn check(&mut self, holds: clif::Value, fault: Basic) {
        let number = self.word(fault as i64);
        self.require(holds, number, [number; 2]);
    }

    fn retreat_if_stopped(&mut self) {
        let stopped = self.read(|registers| &registers.stopped);
        let retreat = *self.retreat.get_or_insert_with(|| self.b.create_block());
        let next = self.b.create_block();
        self.b.ins().brif(stopped, retreat, &[], next, &[]);
        self.b.switch_to_block(next);
    }

    /// Counts a call or a trip of a strict run.
    fn burn_fuel(&mut self) {
        if self.environment.options.is_strict {
            let fuel = self.read(|registers| &registers.fuel);
            self.check(fuel, Basic::OutOfFuel);
            let less = self.b.ins().iadd_imm_s(fuel, -1);
            self.write(|registers| &registers.fuel, less);
        }
    }

    fn check_stack(&mut self) {
        let pointer = self.b.ins().get_stack_pointer(types::I64);
        let limit = self.read(|registers| &registers.stack_limit);
        let has_room = self.b.ins().icmp(IntCC::UnsignedGreaterThan, pointer, limit);
        self.check(has_room, Basic::StackOverflow);
    }

    fn finish(mut self) {
        if let Some(failure) = self.failure {
            self.b.set_cold_block(failure);
            self.b.switch_to_block(failure);
            let report = self.b.block_params(failure).to_vec();
            self.call_address(runtime::trap as *const () as usize, &report, None);
            let retreat = *self.retreat.get_or_insert_with(|| self.b.create_block());
            self.b.ins().jump(retreat, &[]);
        }
        if let Some(retreat) = self.retreat {
            self.b.set_cold_block(retreat);
            self.b.switch_to_block(retreat);
            let types: Vec<clif::Type> = self.b.func.signature.returns.iter().map(|result| result.value_type).collect();
            let zeros: Pieces = types.into_iter().map(|ty| self.piece_constant(ty, 0)).collect();
            self.b.ins().return_(&zeros);
        }
        self.b.seal_all_blocks();
        self.b.finalize(self.isa.frontend_config());
    }

    /// Translates an op that is no terminator.
    fn instruction(&mut self) -> Translated {
        let full = self.op.name(self.ir).as_str();
        let Some(name) = full.strip_prefix("llvm.") else { return Err(self.refuse("it has no lowering")) };
        let name = match name {
            "intr.trunc" => "ftrunc",
            "call_intrinsic" => return self.call_intrinsic(),
            _ => name.strip_prefix("intr.").unwrap_or(name),
        };
        self.named(name)
    }

    fn named(&mut self, name: &'static str) -> Translated {
        let pieces = if name == "call" {
            self.call()?
        } else if let Some(pieces) = self.constant(name)? {
            pieces
        } else if let Some(pieces) = self.memory(name)? {
            pieces
        } else if let Some(pieces) = self.aggregate(name)? {
            pieces
        } else {
            self.elementwise(name)?
        };
        if let Some(&result) = self.op.results(self.ir).first() {
            self.values.insert(result, pieces);
        }
        Ok(())
    }

    /// `llvm.call_intrinsic "llvm.smax.i32"` is `llvm.intr.smax`.
    fn call_intrinsic(&mut self) -> Translated {
        let spelled = self.op.property(self.ir, "intrin").and_then(|name| name.as_str()).unwrap_or_default();
        let mut name = spelled.strip_prefix("llvm.").unwrap_or(&spelled);
        loop {
            if let Some(known) = self.ir.context().registered_op(&format!("llvm.intr.{name}")) {
                // What the op has as properties, the call has as further operands.
                let has_own_parts = !matches!(name, "abs" | "ctlz" | "cttz")
                    && known.def().properties().iter().any(|property| property.name() != "fastmathFlags");
                if !has_own_parts {
                    return self.named(if name == "trunc" { "ftrunc" } else { &known.as_str()["llvm.intr.".len()..] });
                }
            }
            let unknown = || self.refuse(format!("the intrinsic `{spelled}` is not built in"));
            name = name.rsplit_once('.').ok_or_else(unknown)?.0;
        }
    }
}
