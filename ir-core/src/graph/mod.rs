//! The graph of ops, blocks, regions and values.
//!
//! Handles are small and `Copy`. They read through `&Ir` (`op.operands(ir)`), and edits go through
//! `&mut Ir` (`ir.erase_op(op)`), or through a [`Rewriter`](crate::Rewriter) inside a rewrite.
//! Using a handle after its erasure, or with another `Ir`, panics. Nothing here knows any dialect.

mod block;
mod clone;
mod create;
mod data;
mod draft;
mod duplicate;
mod edit;
mod functions;
mod holding;
mod import;
mod layout;
mod misuse;
mod op;
mod open;
mod page_numbers;
mod prefetch;
mod record;
mod side_table;
mod state;
mod storage;
mod symbol_cache;
mod table;
mod threads;
mod uses;
mod value;
mod walk;

use std::fmt;
use std::sync::Arc;

use smallvec::SmallVec;

pub use clone::Mapping;
pub use create::OuterZone;
use data::{BlockData, OpData, RegionData, ValueData};
pub use draft::{Draft, PropertyValue};
pub use layout::InsertPoint;
pub use open::LackedItems;
pub(crate) use record::OpRecord;
pub use side_table::{Handle, SideTable};
pub use state::OpState;
use storage::{ROOT_ZONE, Storage, Tables, ZoneId};
use table::Slot;
pub use uses::Use;
pub use value::Definition;
pub use walk::Walk;

use crate::annotations::Annotations;
use crate::builtin::Module;
use crate::large::Holdings;
use crate::{Context, Location, Resources, SymbolTables};

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident: $record:ty, $get:ident, $get_mut:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(Slot);
        const _: () = assert!(size_of::<Option<$name>>() == 4);

        impl $name {
            /// Whether it belongs to `ir` and has not been erased.
            pub fn is_live(self, ir: &Ir) -> bool {
                ir.storage.find::<$record>(self.0).is_some()
            }

            #[inline]
            fn zone(self, ir: &Ir) -> ZoneId {
                ir.storage.zone_of::<$record>(self.0)
            }
        }

        impl Handle for $name {
            #[inline]
            fn number(self) -> u32 {
                self.0.number()
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}({})", stringify!($name), self.0.number())
            }
        }

        impl Ir {
            #[inline]
            fn $get(&self, handle: $name) -> &$record {
                self.storage.get(handle.0)
            }

            #[inline]
            fn $get_mut(&mut self, handle: $name) -> &mut $record {
                self.storage.get_mut(handle.0)
            }
        }
    )*};
}

handles! {
    /// An operation: a name with operands, results, properties, attributes, regions and successors.
    ///
    /// ```
    /// # use ir_core::*;
    /// # let context = Context::new().with_unregistered_dialects(true);
    /// # let mut ir = Ir::new(&context);
    /// # let state = |name: &str| OpState::new(context.op_name(name), Location::UNKNOWN);
    /// # let end = InsertPoint::End(ir.body());
    /// let op = ir.insert(end, state("demo.answer").result(Type::I32).with("value", Attr::index(42)));
    /// assert_eq!(op.attribute(&ir, "value").and_then(Attr::as_i64), Some(42));
    /// assert_eq!(op.parent(&ir), Some(ir.root()));
    /// ```
    Op: OpData, op_data, op_data_mut;
    /// An op's result or a block's argument.
    ///
    /// ```
    /// # use ir_core::*;
    /// # let context = Context::new().with_unregistered_dialects(true);
    /// # let mut ir = Ir::new(&context);
    /// # let state = |name: &str| OpState::new(context.op_name(name), Location::UNKNOWN);
    /// # let end = InsertPoint::End(ir.body());
    /// let value = ir.insert(end, state("demo.source").result(Type::I32)).result(&ir, 0);
    /// assert!(value.is_unused(&ir));
    /// ir.insert(end, state("demo.sink").operand(value));
    /// assert!(value.has_one_use(&ir));
    /// ```
    Value: ValueData, value_data, value_data_mut;
    /// A list of ops, with arguments.
    ///
    /// ```
    /// # use ir_core::*;
    /// # let context = Context::new().with_unregistered_dialects(true);
    /// # let mut ir = Ir::new(&context);
    /// # let state = |name: &str| OpState::new(context.op_name(name), Location::UNKNOWN);
    /// let region = ir.create_region();
    /// let block = ir.append_block(region);
    /// let argument = ir.add_argument(block, Type::F32, Location::UNKNOWN);
    /// let exit = ir.insert(InsertPoint::End(block), state("demo.exit").operand(argument));
    /// assert_eq!(block.last_op(&ir), Some(exit));
    /// ```
    Block: BlockData, block_data, block_data_mut;
    /// A list of blocks inside an op.
    ///
    /// ```
    /// # use ir_core::*;
    /// # let context = Context::new().with_unregistered_dialects(true);
    /// # let mut ir = Ir::new(&context);
    /// # let state = |name: &str| OpState::new(context.op_name(name), Location::UNKNOWN);
    /// # let end = InsertPoint::End(ir.body());
    /// let region = ir.create_region();
    /// let entry = ir.append_block(region);
    /// let owner = ir.insert(end, state("demo.loop").region(region));
    /// assert_eq!(region.entry(&ir), Some(entry));
    /// assert_eq!(region.op(&ir), Some(owner));
    /// ```
    Region: RegionData, region_data, region_data_mut;
}

/// A program: one top-level op, usually a module, with everything in it.
///
/// ```
/// use ir_core::{Context, Ir};
///
/// let ir = Ir::new(&Context::new());
/// assert_eq!(ir.root().name(&ir).as_str(), "builtin.module");
/// assert_eq!(ir.body().ops(&ir).count(), 0);
/// ```
pub struct Ir {
    context: Context,
    storage: Storage,
    /// The zone for records that are made before they have a parent.
    zone: ZoneId,
    /// The zone that takes the next function body.
    open_body_zone: Option<ZoneId>,
    root: Option<Op>,
    resources: Arc<Resources>,
    /// Shared with the parts of it that threads work on.
    holdings: Arc<Holdings>,
    annotations: Annotations,
    /// Whether a carried op was ever made in it.
    may_have_carried_ops: bool,
    is_excerpt: bool,
    symbol_cache: SymbolTables,
}

impl Ir {
    /// A program that holds an empty module.
    pub fn new(context: &Context) -> Ir {
        let mut ir = Ir::with_storage(context.clone(), Storage::new(Tables::default(), None), Arc::default());
        let module = ir.create_op(Module::at(Location::UNKNOWN));
        ir.append_block(module.region(&ir, 0));
        ir.root = Some(module);
        ir
    }

    fn with_storage(context: Context, storage: Storage, holdings: Arc<Holdings>) -> Ir {
        Ir {
            context,
            storage,
            zone: ROOT_ZONE,
            open_body_zone: None,
            root: None,
            resources: Arc::default(),
            holdings,
            annotations: Annotations::default(),
            may_have_carried_ops: false,
            is_excerpt: false,
            symbol_cache: SymbolTables::default(),
        }
    }

    /// The dialects and settings that this program was made with.
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// The top-level op.
    pub fn root(&self) -> Op {
        self.root.expect("every constructor sets the root")
    }

    /// The block of the top-level op, where a module has its functions.
    ///
    /// # Panics
    /// If the top-level op has been replaced by one without a block.
    pub fn body(&self) -> Block {
        self.root().regions(self).first().and_then(|region| region.entry(self)).expect("the top-level op has no block")
    }

    /// Makes `op` the top-level op, taking it out of its block, and erases the former one.
    pub fn set_root(&mut self, op: Op) {
        self.detach_op(op);
        if let Some(former) = self.root.replace(op).filter(|&former| former != op && former.block(self).is_none()) {
            self.erase_op(former);
        }
    }

    /// The data of the `{-# #-}` section.
    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    /// The data of the `{-# #-}` section, to change.
    ///
    /// # Panics
    /// In a pass that runs on several functions at once.
    pub fn resources_mut(&mut self) -> &mut Resources {
        Arc::get_mut(&mut self.resources).expect("resources cannot change while functions are edited in parallel")
    }
}

impl Ir {
    pub(crate) fn may_have_carried_ops(&self) -> bool {
        self.may_have_carried_ops
    }

    /// Whether its top-level op was cut out of a larger program, whose symbols it may refer to.
    pub fn is_excerpt(&self) -> bool {
        self.is_excerpt
    }

    pub(crate) fn mark_as_excerpt(&mut self) {
        self.is_excerpt = true;
    }

    pub(crate) fn annotations(&self) -> &Annotations {
        &self.annotations
    }

    pub(crate) fn annotations_mut(&mut self) -> &mut Annotations {
        &mut self.annotations
    }
}

// Users may move a program between threads, and read it from several.
const _: () = {
    const fn can_be_shared<T: Send + Sync>() {}
    can_be_shared::<Ir>();
};

impl fmt::Debug for Ir {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Ir").field("root", &self.root().name(self)).finish_non_exhaustive()
    }
}
