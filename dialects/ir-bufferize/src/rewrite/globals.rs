//! The globals that hold constant tensors.

use ir_core::{Attr, InsertPoint, Name, Op, Rewriter, Type, Visibility};
use ir_dialects::memref::ops::Global;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub(crate) struct Globals(FxHashMap<Op, Table>);

/// Those of one symbol table.
struct Table {
    by_value: FxHashMap<Attr, Name>,
    taken: FxHashSet<Name>,
    /// How many names have been tried for each stem.
    tried: FxHashMap<String, usize>,
}

impl Table {
    fn new_name(&mut self, ty: Type) -> Name {
        let extents: String = ty.shape().unwrap_or_default().iter().map(|extent| format!("{extent}x")).collect();
        let element: String = ty.element_or_self().to_string().chars().filter(char::is_ascii_alphanumeric).collect();
        let stem = format!("__constant_{extents}{element}");
        let tried = self.tried.entry(stem.clone()).or_default();
        loop {
            let name = Name::new(if *tried == 0 { stem.clone() } else { format!("{stem}_{}", *tried - 1) });
            *tried += 1;
            if self.taken.insert(name) {
                return name;
            }
        }
    }
}

impl Globals {
    /// The name of a constant global of type `ty` that holds `value`, and that `user` can see.
    pub fn holding(&mut self, rw: &mut Rewriter<'_>, user: Op, value: Attr, ty: Type, alignment: Option<Attr>) -> Name {
        let owner = user.ancestors(rw).find(|op| op.has(rw, ir_core::Traits::SYMBOL_TABLE)).unwrap_or(rw.root());
        let table = self.0.entry(owner).or_insert_with(|| Table {
            by_value: FxHashMap::default(),
            taken: owner.children(rw).filter_map(|op| op.symbol_name(rw)).collect(),
            tried: FxHashMap::default(),
        });
        if let Some(&name) = table.by_value.get(&value) {
            return name;
        }
        let name = table.new_name(ty);
        table.by_value.insert(value, name);
        let global = Global::build()
            .sym_name(name)
            .sym_visibility(Attr::string(Visibility::Private.keyword()))
            .r#type(ty)
            .initial_value(value)
            .constant(Attr::UNIT)
            .alignment(alignment)
            .at(user.location(rw));
        let body = owner.region(rw, 0).entry(rw).expect("the user is inside it");
        rw.at(InsertPoint::start(rw, body), |rw| rw.insert(global));
        name
    }
}
