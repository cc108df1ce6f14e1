//! Constants, as values and as the contents of globals.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types;
use ir_opt::Ir;
use ir_opt::ir::{ApInt, Attr, AttrKind, Dense, Type};
use ir_opt::llvm::types::as_array;

use super::layout::Layouts;
use super::{ACCESS, Pieces, Scalar, Symbol, Translated, Translator};

fn stored_numbers(bytes: &[u8], element: Type) -> Option<Vec<ApInt>> {
    let width = crate::data::width_of(crate::data::parts_of(element).0)?;
    Some(bytes.chunks_exact(width.div_ceil(8) as usize).map(|bytes| ApInt::from_le_bytes(width, bytes)).collect())
}

/// The numbers in `attr`, in order. A splat gives those of one element.
fn numbers(ir: &Ir, attr: Attr) -> Option<Vec<ApInt>> {
    match attr.kind() {
        AttrKind::Integer { value, .. } => Some(vec![value.clone()]),
        AttrKind::Float(number) => Some(vec![number.to_int_bits()]),
        AttrKind::String { bytes, .. } => stored_numbers(&bytes.read(), Type::I8),
        AttrKind::Dense(dense) => Some(dense.numbers().collect()),
        AttrKind::DenseResource { ty, key } => stored_numbers(ir.resources().dense_bytes(*key)?, ty.element()?),
        AttrKind::Array(items) => {
            Some(items.iter().map(|&item| spread(ir, item)).collect::<Option<Vec<_>>>()?.concat())
        }
        AttrKind::Sparse { ty, indices, values } => {
            let shape = ty.shape()?;
            let given = numbers(ir, *values)?;
            let parts = crate::data::parts_of(ty.element()?).1;
            let count = usize::try_from(ty.element_count()?).ok().filter(|&count| count <= 1 << 26)?;
            let mut all = vec![ApInt::zero(given.first().map_or(1, ApInt::width)); count * parts];
            let positions = spread(ir, *indices)?;
            for (position, value) in positions.chunks(shape.len().max(1)).zip(given.chunks(parts).cycle()) {
                let index = position
                    .iter()
                    .zip(shape)
                    .try_fold(0, |flat, (index, extent)| Some(flat * extent + index.to_i64()?))?;
                all.get_mut(index as usize * parts..)?.get_mut(..parts)?.clone_from_slice(value);
            }
            Some(all)
        }
        _ => None,
    }
}

/// The same, with a splat written out.
fn spread(ir: &Ir, attr: Attr) -> Option<Vec<ApInt>> {
    let stored = numbers(ir, attr)?;
    let repeats = attr.as_dense().filter(|dense| dense.is_splat()).map_or(1, Dense::len);
    (repeats <= 1 << 26).then(|| std::iter::repeat_n(stored, repeats as usize).flatten().collect())
}

/// Writes `value` as one of type `ty` into `memory`, which has that size and is all zeros. `None` if it has no such form.
pub(crate) fn write_constant(ir: &Ir, layouts: &mut Layouts, value: Attr, ty: Type, memory: &mut [u8]) -> Option<()> {
    let mut element = ty;
    while let Some((inner, _)) = as_array(element) {
        element = inner;
    }
    let stored = value.as_dense().map(Dense::bytes);
    let raw = match *value.kind() {
        AttrKind::DenseResource { key, .. } => ir.resources().dense_bytes(key),
        _ => stored.as_deref(),
    };
    if raw.is_some_and(|raw| raw.iter().all(|&byte| byte == 0)) || memory.is_empty() {
        return Some(());
    }
    if let Some(raw) = raw.filter(|raw| raw.len() == memory.len() && !element.is_vector()) {
        memory.copy_from_slice(raw);
        return Some(());
    }

    let given = numbers(ir, value)?;
    let mut given = given.iter().cycle();
    let size = layouts.of(element)?.size as usize;
    let fields = layouts.fields(element)?;
    let is_splat = value.as_dense().is_some_and(Dense::is_splat);
    let mut bytes = Vec::new();
    for start in (0..memory.len()).step_by(size) {
        if is_splat && start > 0 {
            memory.copy_within(..size, start);
            continue;
        }
        for field in fields.iter() {
            let width = field.scalar.width();
            let total = width * field.count as u32;
            let mut packed = ApInt::zero(total);
            for lane in 0..field.count as u32 {
                packed = &packed | &given.next()?.resize(width, true).zext(total).shl(lane * width);
            }
            bytes.clear();
            Dense::push_number(&mut bytes, &packed);
            memory[start + field.offset as usize..][..bytes.len()].copy_from_slice(&bytes);
        }
    }
    Some(())
}

impl Translator<'_> {
    pub(super) fn number(&mut self, scalar: Scalar, number: &ApInt) -> Pieces {
        let number = number.resize(scalar.width(), true);
        let word = |index: usize| number.lshr(64 * index as u32).resize(64, false).to_u64().unwrap_or(0);
        (0..scalar.piece_count()).map(|index| self.piece_constant(scalar.piece_type(), word(index))).collect()
    }

    /// A value that nothing may depend on.
    pub(super) fn undefined(&mut self, ty: Type) -> Translated<Pieces> {
        let garbage = self.environment.options.is_strict.then(|| self.read(|registers| &registers.garbage));
        let mut pieces = Pieces::new();
        for field in self.fields(ty)?.iter() {
            let number = match garbage {
                Some(word) => self.numbers_of(&vec![(word, 64); field.scalar.piece_count()], field.scalar, 1),
                None => self.number(field.scalar, &ApInt::zero(1)),
            };
            pieces.extend(number.repeat(field.count));
        }
        Ok(pieces)
    }

    /// `None` if `name` is no constant.
    pub(super) fn constant(&mut self, name: &str) -> Translated<Option<Pieces>> {
        let given = match name {
            "mlir.undef" | "mlir.poison" => return self.undefined(self.op.result_type(self.ir, 0)).map(Some),
            "mlir.addressof" => {
                return self.address_of("global_name").map(|address| Some(Pieces::from_slice(&[address])));
            }
            "dso_local_equivalent" => {
                return self.address_of("function_name").map(|address| Some(Pieces::from_slice(&[address])));
            }
            "mlir.zero" => Some(vec![ApInt::zero(1)]),
            "vscale" => Some(vec![ApInt::one(64)]),
            "stepvector" => {
                let lanes = self.layouts.of(self.op.result_type(self.ir, 0)).map_or(0, |layout| layout.pieces);
                Some((0..lanes.min(super::MOST_PIECES)).map(|lane| ApInt::from_u64(64, lane)).collect())
            }
            "mlir.constant" => self.op.property(self.ir, "value").and_then(|value| numbers(self.ir, value)),
            _ => return Ok(None),
        };
        let given = given.ok_or_else(|| self.refuse("its value is not made of numbers, or its resource is missing"))?;
        let fields = self.fields(self.op.result_type(self.ir, 0))?;
        let scalars = fields.iter().flat_map(|field| std::iter::repeat_n(field.scalar, field.count));
        Ok(Some(scalars.zip(given.iter().cycle()).flat_map(|(scalar, number)| self.number(scalar, number)).collect()))
    }

    pub(super) fn symbol(&self, property: &str) -> Translated<Symbol> {
        let name = self
            .op
            .property(self.ir, property)
            .and_then(Attr::as_flat_symbol_ref)
            .ok_or_else(|| self.refuse("it names no symbol"))?;
        self.environment.symbols.get(&name).copied().ok_or_else(|| {
            let error =
                ir_opt::Diagnostic::error(format!("the symbol `{name}` is not defined")).at(self.op.location(self.ir));
            error.with_help("`--shared-libs` names libraries to look in")
        })
    }

    pub(super) fn address_of(&mut self, property: &str) -> Translated<cranelift_codegen::ir::Value> {
        Ok(match self.symbol(property)? {
            Symbol::Defined(entry) => {
                let entry = self.word(entry as i64);
                self.b.ins().load(types::I64, ACCESS, entry, 0)
            }
            Symbol::Builtin(address) | Symbol::Foreign(address) | Symbol::Global(address) => self.word(address as i64),
        })
    }
}
