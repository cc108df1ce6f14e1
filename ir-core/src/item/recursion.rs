//! Types and attributes that contain themselves through a name.
//!
//! Such an item is stored as it is written: a finite tree, cut wherever a name comes up again inside itself. So it
//! is immutable like any other, and two programs may use one name for different things. Taking a part out of it puts
//! the whole back where the part refers to it, and cuts that in turn, which gives the part as it is written alone.

use rustc_hash::FxHashMap;

use crate::threads::on_large_stack;
use crate::{Attr, AttrKind, Item, ParametricDef, Type, TypeKind};

/// Any stack holds the recursion over an item that is no deeper.
const SHALLOW: u16 = 32;

/// The kind and the name.
type Identity = (&'static ParametricDef, Attr);

impl Item {
    fn identity(self) -> Option<Identity> {
        let (def, parameters) = self.as_parametric()?;
        Some((def, def.identifier(parameters)?))
    }

    /// Its `parameter` as that stands alone.
    pub(crate) fn unfold(self, parameter: Attr) -> Attr {
        let Some(identity) = self.identity() else { return parameter };
        let unfold =
            || Unfolding { whole: self, identity, open: Vec::new(), done: FxHashMap::default() }.attr(parameter);
        if self.summary().depth <= SHALLOW { unfold() } else { on_large_stack(unfold) }
    }
}

struct Unfolding {
    whole: Item,
    identity: Identity,
    /// The named items around the one at hand.
    open: Vec<Identity>,
    /// What items have become under these `open` ones. Aliases let items share their parts to any degree.
    done: FxHashMap<Item, Item>,
}

impl Unfolding {
    fn item(&mut self, item: Item) -> Item {
        if item.summary().depth == 0 {
            return item;
        }
        if let Some(&done) = self.done.get(&item) {
            return done;
        }
        let unfolded = match item.identity() {
            None => self.parts(item),
            Some(identity @ (def, name)) if self.open.contains(&identity) => {
                with_parameters(item, &def.reference(name))
            }
            Some(identity) => {
                let outer = std::mem::take(&mut self.done);
                self.open.push(identity);
                let is_whole = identity == self.identity && identity.0.is_reference(item);
                let unfolded = self.parts(if is_whole { self.whole } else { item });
                self.open.pop();
                self.done = outer;
                unfolded
            }
        };
        self.done.insert(item, unfolded);
        unfolded
    }

    fn ty(&mut self, ty: Type) -> Type {
        if let Item::Type(unfolded) = self.item(ty.into()) { unfolded } else { ty }
    }

    fn attr(&mut self, attr: Attr) -> Attr {
        if let Item::Attr(unfolded) = self.item(attr.into()) { unfolded } else { attr }
    }

    fn types(&mut self, types: &[Type]) -> Vec<Type> {
        types.iter().map(|&ty| self.ty(ty)).collect()
    }

    fn attrs(&mut self, attrs: &[Attr]) -> Vec<Attr> {
        attrs.iter().map(|&attr| self.attr(attr)).collect()
    }

    fn parts(&mut self, item: Item) -> Item {
        match (item, item.as_parametric()) {
            (_, Some((_, parameters))) => with_parameters(item, &self.attrs(parameters)),
            (Item::Type(ty), None) => self.parts_of_type(ty).into(),
            (Item::Attr(attr), None) => self.parts_of_attr(attr).into(),
        }
    }

    fn parts_of_type(&mut self, ty: Type) -> Type {
        match *ty.kind() {
            TypeKind::Tuple(members) => Type::new(TypeKind::Tuple(&self.types(members))),
            TypeKind::Function { inputs, results } => Type::function(&self.types(inputs), &self.types(results)),
            TypeKind::Vector { shape, scalable, element } => {
                Type::new(TypeKind::Vector { shape, scalable, element: self.ty(element) })
            }
            TypeKind::Tensor { shape, element, encoding } => {
                let encoding = encoding.map(|encoding| self.attr(encoding));
                Type::new(TypeKind::Tensor { shape, element: self.ty(element), encoding })
            }
            TypeKind::MemRef { shape, element, layout, space } => {
                let layout = layout.map(|layout| self.attr(layout));
                let space = space.map(|space| self.attr(space));
                Type::new(TypeKind::MemRef { shape, element: self.ty(element), layout, space })
            }
            _ => ty,
        }
    }

    fn parts_of_attr(&mut self, attr: Attr) -> Attr {
        match *attr.kind() {
            AttrKind::Type(ty) => self.ty(ty).into(),
            AttrKind::Array(items) => Attr::array(&self.attrs(items)),
            AttrKind::Dictionary(entries) => {
                let entries: Vec<_> = entries.iter().map(|&(name, value)| (name, self.attr(value))).collect();
                Attr::dictionary(&entries)
            }
            _ => attr,
        }
    }
}

/// The dialect's type or attribute `item`, with other parameters. They mean the same, so they are not verified again.
fn with_parameters(item: Item, parameters: &[Attr]) -> Item {
    match (item, item.as_parametric()) {
        (Item::Type(_), Some((def, _))) => Type::new(TypeKind::Dialect { def, parameters }).into(),
        (Item::Attr(_), Some((def, _))) => def.unverified_attr(parameters).into(),
        (_, None) => item,
    }
}
