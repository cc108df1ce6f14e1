//! Spelling types.

use super::{TypeSuffix, Writer};
use crate::{DYNAMIC, Signedness, Type, TypeKind};

/// Larger types are rare, and keeping the text of each level of a deep one would take quadratic memory.
const LARGEST_REMEMBERED: u32 = 8;

impl Type {
    /// The printed form, if it has been needed before and is the same in any file.
    #[inline]
    pub(crate) fn known_spelling(self) -> Option<&'static str> {
        self.spelling().get().map(|text| &**text)
    }
}

impl Writer<'_> {
    /// Writes a type.
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        let summary = ty.summary();
        let may_have_alias = self.reach.covers(summary);
        if let Some(text) = ty.known_spelling().filter(|_| !may_have_alias) {
            return self.text(text);
        }
        if !self.alias(ty.into()) {
            let start = self.out.len();
            self.type_structure(ty);
            // An encoding may be dense data, whose text depends on the printer's options.
            if !may_have_alias && summary.size <= LARGEST_REMEMBERED && !holds_elements(ty.into()) {
                ty.spelling().get_or_init(|| self.out[start..].into());
            }
        }
        self
    }

    /// Writes types with `, ` between them.
    pub fn types(&mut self, types: &[Type]) -> &mut Self {
        self.list(types, |writer, &ty| writer.ty(ty))
    }

    /// Writes an integer, or `?` for [`DYNAMIC`].
    pub fn extent(&mut self, extent: i64) -> &mut Self {
        if extent == DYNAMIC { self.text("?") } else { self.int(extent) }
    }

    fn shape(&mut self, shape: Option<&[i64]>) -> &mut Self {
        match shape {
            Some(shape) => shape.iter().fold(self, |writer, &extent| writer.extent(extent).text("x")),
            None => self.text("*x"),
        }
    }

    /// Writes a type even if it has an alias.
    pub(crate) fn type_structure(&mut self, ty: Type) {
        match *ty.kind() {
            TypeKind::Integer { width, signedness } => self
                .text(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                })
                .int(width.into()),
            TypeKind::Index => self.text("index"),
            TypeKind::Float(format) => self.text(format.name()),
            TypeKind::None => self.text("none"),
            TypeKind::Unknown => self.text("?"),
            TypeKind::Complex(part) => self.text("complex<").ty(part).text(">"),
            TypeKind::Tuple(members) => self.text("tuple<").types(members).text(">"),
            TypeKind::Function { inputs, results } => {
                self.text("(").types(inputs).text(") -> ");
                match *results {
                    [only] if only.as_function().is_none() => self.ty(only),
                    _ => self.text("(").types(results).text(")"),
                }
            }
            TypeKind::Vector { shape, scalable, element } => {
                self.text("vector<");
                for (&extent, &scalable) in shape.iter().zip(scalable) {
                    if scalable {
                        self.text("[").int(extent).text("]x")
                    } else {
                        self.int(extent).text("x")
                    };
                }
                self.ty(element).text(">")
            }
            TypeKind::Tensor { shape, element, encoding } => {
                self.text("tensor<").shape(shape).ty(element);
                if let Some(encoding) = encoding {
                    self.text(", ").attr(encoding);
                }
                self.text(">")
            }
            TypeKind::MemRef { shape, element, layout, space } => {
                self.text("memref<").shape(shape).ty(element);
                for attr in layout.into_iter().chain(space) {
                    self.text(", ").attr_with(attr, TypeSuffix::UnlessDefault);
                }
                self.text(">")
            }
            TypeKind::Dialect { def, parameters } => {
                self.text("!").parametric(def, parameters);
                self
            }
            TypeKind::Opaque(opaque) => {
                self.text("!").opaque(opaque);
                self
            }
        };
    }
}

fn holds_elements(item: crate::Item) -> bool {
    let mut found = matches!(item, crate::Item::Attr(attr) if attr.is_elements());
    item.for_each_child(&mut |child| found |= holds_elements(child));
    found
}
