//! Portable artifacts, which are bytecode in the versioned dialect `vhlo`. It never exists here: each type, attribute
//! and op is read as what it stands for today.

mod items;
mod ops;
mod properties;

use ir_bytecode::{Encoding, VersionedOps};
use ir_core::builtin::UnrealizedCast;
use ir_core::{Attr, Context, Diagnostic, Ir, Name, OpName, OpState, Verdict, Walk, bail};

pub(super) static ENCODING: Encoding = Encoding::new("vhlo")
    .with_builtin_attrs(items::BUILTIN_ATTRS)
    .with_attr_reader(items::read_attr)
    .with_type_reader(items::read_type)
    .with_versioned_ops(&Vhlo);

/// That of jaxlib 0.10.2.
const NEWEST_VERSION: [u64; 3] = [1, 17, 0];

struct Vhlo;

impl VersionedOps for Vhlo {
    fn check_producer(&self, producer: &str) -> Verdict {
        let Some(version) = producer.strip_prefix("StableHLO_v") else { return Ok(()) };
        let numbers: Vec<u64> = version.split('.').map_while(|number| number.parse().ok()).collect();
        if numbers[..] > NEWEST_VERSION[..] {
            let [major, minor, patch] = NEWEST_VERSION;
            let message = format!(
                "this artifact is of StableHLO {version}, but the newest that can be read is {major}.{minor}.{patch}"
            );
            return Err(Diagnostic::error(message).with_help("have it serialized for an older target version"));
        }
        Ok(())
    }

    fn stored_properties(&self, stored: OpName) -> Option<Vec<Name>> {
        let mut names: Vec<Name> = ops::stored_properties(mnemonic(stored))?.map(Name::new).collect();
        names.sort();
        Some(names)
    }

    fn translate(&self, context: &Context, parent: OpName, entries: &[(Name, Attr)], state: &mut OpState) -> Verdict {
        let stored = state.name;
        let Some(own_names) = ops::stored_properties(mnemonic(stored)) else {
            bail!("no StableHLO version that can be read has this op")
        };
        let own_names: Vec<&str> = own_names.collect();
        let name = ops::current_name(mnemonic(stored), parent);
        let Some(current) = context.registered_op(&name) else { bail!("it stands for `{name}`, which is not known") };
        state.name = current;
        let (own, others): (Vec<_>, Vec<_>) =
            entries.iter().partition(|entry| own_names.iter().any(|&name| entry.0 == name));
        state.set_all(&others);
        properties::translate(own, state)
    }

    /// Casts stood between `vhlo` and the other dialects, and now change nothing.
    fn finish(&self, ir: &mut Ir) {
        let mut casts = Vec::new();
        ir.root().walk(ir, &mut |op| {
            if op.is::<UnrealizedCast>(ir) && op.regions(ir).is_empty() && op.attributes(ir).is_empty() {
                casts.push(op);
            }
            Walk::Enter
        });
        for cast in casts {
            if let (&[input], &[output]) = (cast.operands(ir), cast.results(ir))
                && input != output
                && input.ty(ir) == output.ty(ir)
            {
                ir.replace_uses(output, input);
                ir.erase_op(cast);
            }
        }
    }
}

fn mnemonic(stored: OpName) -> &'static str {
    stored.as_str().strip_prefix("vhlo.").unwrap_or_default()
}
