//! From the flat properties of `vhlo`, which spell out every default, to those of today.

use ir_core::{Attr, Diagnostic, Name, OpState, ParametricDef, PropertySpec, Type, Verdict, bail, ensure};

use super::ops::{ALGORITHM_FIELDS, CONV_FIELDS, DOT_FIELDS, GATHER_FIELDS, SCATTER_FIELDS};
use crate::bytecode::{Read, checked};
use crate::shared::constants::i64_attr;
use crate::stablehlo::attrs::{CHANNEL_HANDLE, DOT_ALGORITHM, case_name};
use crate::stablehlo::dimension_numbers::{CONV, DOT, GATHER, SCATTER};

/// A splat of any length takes a few bytes, and these lists have an entry for each dimension.
const LONGEST_LIST: u64 = 1 << 12;

/// The ops with dimension numbers, the property that holds those, its kind, and its fields.
static DIMENSION_NUMBERS: &[(&[&str], &str, &ParametricDef, &str)] = &[
    (&["stablehlo.convolution", "stablehlo.dynamic_conv"], "dimension_numbers", &CONV, CONV_FIELDS),
    (&["stablehlo.dot_general"], "dot_dimension_numbers", &DOT, DOT_FIELDS),
    (&["stablehlo.gather", "stablehlo.dynamic_gather"], "dimension_numbers", &GATHER, GATHER_FIELDS),
    (&["stablehlo.scatter"], "scatter_dimension_numbers", &SCATTER, SCATTER_FIELDS),
];

struct Stored(Vec<(Name, Attr)>);

impl Stored {
    fn get(&self, name: &str) -> Option<Attr> {
        self.0.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }

    fn take(&mut self, name: &str) -> Option<Attr> {
        let position = self.0.iter().position(|entry| entry.0 == name)?;
        Some(self.0.swap_remove(position).1)
    }

    /// A field whose name ends in `s` is a list. Older versions lack those for batching.
    fn take_dimensions(&mut self, field: &str) -> Read {
        match self.take(field) {
            None if field.ends_with("_batching_dims") => Ok(Attr::i64_array(&[])),
            None => bail!("it lacks `{field}`"),
            Some(value) if field.ends_with('s') || field == "start_index_map" => {
                ensure!(value.ty().and_then(Type::element) == Some(Type::I64), "`{field}` must be a list of `i64`");
                as_list(value, field)
            }
            Some(value) => {
                ensure!(value.ty() == Some(Type::I64) && value.as_int().is_some(), "`{field}` must be an `i64`");
                Ok(value)
            }
        }
    }
}

pub(super) fn translate(own: Vec<(Name, Attr)>, state: &mut OpState) -> Verdict {
    let mut stored = Stored(own);
    let name = state.name.as_str();
    if let Some(&(_, property, def, fields)) = DIMENSION_NUMBERS.iter().find(|row| row.0.contains(&name)) {
        let values: Vec<Attr> = fields.split(' ').map(|field| stored.take_dimensions(field)).collect::<Read<_>>()?;
        state.set(property, checked(def, &values)?);
    }
    if name == "stablehlo.dot_general" {
        let values: Vec<Attr> = ALGORITHM_FIELDS.split(' ').filter_map(|field| stored.take(field)).collect();
        if values.iter().any(|value| value.as_type() != Some(Type::NONE)) {
            state.set("algorithm", checked(&DOT_ALGORITHM, &values)?);
        }
    }
    if let Some(id) = stored.take("channel_id") {
        let kind = stored.take("channel_type");
        if kind.is_some() || id != i64_attr(0) {
            state.set("channel_handle", checked(&CHANNEL_HANDLE, &[id, kind.unwrap_or(i64_attr(0))])?);
        }
    }
    // The first version had its padding twice, and the operand is what counts.
    if name == "stablehlo.dynamic_conv" {
        stored.take("padding");
    }
    // An op has both lists of layouts or neither.
    let layouts = ["operand_layouts", "result_layouts"];
    if layouts.iter().all(|name| stored.get(name).is_some_and(is_empty)) {
        stored.0.retain(|entry| !layouts.iter().any(|&name| entry.0 == name));
    }
    let def = state.name.def();
    for (key, value) in stored.0 {
        let Some(index) = def.property_index(&key.text()) else { bail!("`{}` has no `{key}`", state.name) };
        let spec = &def.properties()[index];
        if !spec.is_optional() || !is_default(spec, value) {
            state.set_property_at(index, Some(current_value(spec, value)?));
        }
    }
    Ok(())
}

fn is_empty(value: Attr) -> bool {
    value.as_array().is_some_and(<[_]>::is_empty)
        || value.as_dictionary().is_some_and(<[_]>::is_empty)
        || value.as_bytes().is_some_and(|bytes| bytes.is_empty())
        || value.as_dense().is_some_and(|dense| dense.is_empty())
}

fn is_default(spec: &PropertySpec, value: Attr) -> bool {
    let is_all = |wanted: u64| {
        value.as_dense().is_some_and(|dense| dense.numbers().all(|number| number.to_u64() == Some(wanted)))
    };
    match spec.name() {
        "window_strides" | "lhs_dilation" | "rhs_dilation" | "base_dilations" | "window_dilations" => is_all(1),
        "padding" | "window_reversal" => is_all(0),
        "precision_config" => value.as_array().is_some_and(|all| all.iter().all(|&one| case_name(one) == "DEFAULT")),
        // A composite's is an `i32`, but its default is stored as an `i64`.
        "version" => value.as_i64() == Some(0),
        "compare_type" => case_name(value) == "NOTYPE",
        "use_global_device_ids" => value == Attr::bool(false),
        "operand_layouts" | "result_layouts" | "window_dimensions" => false,
        _ => is_empty(value) || spec.default() == Some(value),
    }
}

fn current_value(spec: &PropertySpec, value: Attr) -> Read {
    Ok(match spec.name() {
        "use_global_device_ids" if value == Attr::bool(true) => Attr::UNIT,
        "callee" | "decomposition" => as_symbol(value),
        "called_computations" if let Some(names) = value.as_array() => {
            Attr::array(&names.iter().copied().map(as_symbol).collect::<Vec<_>>())
        }
        name if value.as_dense().is_some() && !spec.constraint().accepts(value) => as_list(value, name)?,
        _ => value,
    })
}

/// A string as a reference to a symbol. Anything else is left for the verifier.
pub(super) fn as_symbol(value: Attr) -> Attr {
    Name::from_attr(value).map_or(value, Attr::symbol_ref)
}

/// `dense<[1, 2]> : tensor<2xi64>` as `array<i64: 1, 2>`.
fn as_list(value: Attr, name: &str) -> Read {
    let dense = value
        .as_dense()
        .filter(|dense| dense.ty().rank() == Some(1) && [Type::I64, Type::I1].contains(&dense.ty().element_or_self()));
    let dense = dense.ok_or_else(|| Diagnostic::error(format!("`{name}` must be a list of integers")))?;
    ensure!(dense.len() <= LONGEST_LIST, "`{name}` has more than {LONGEST_LIST} entries");
    let stored: Vec<_> = dense.numbers().collect();
    let numbers: Vec<_> = stored.iter().cycle().take(dense.len() as usize).cloned().collect();
    Ok(Attr::dense_array(dense.ty().element_or_self(), &numbers))
}
