//! The values that snippets compute with.

use std::sync::Arc;

use ir_core::constraints::AttrSyntax;
use ir_core::{ApFloat, ApInt, Arity, Attr, Block, Ir, Item, Name, Op, Parameter, Region, Type, Value};

use super::numbers::{self, Integer, NumberType};

/// What a predicate or native call that is bound to Rust gets and gives.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Datum {
    /// An optional operand or attribute that is not there.
    Null,
    /// An integer, a truth value or an enum's case.
    Int(i64),
    /// The value of an integer attribute.
    Bits(ApInt),
    /// A floating-point number.
    Float(f64),
    /// A string.
    Text(Name),
    /// A type.
    Type(Type),
    /// An attribute.
    Attr(Attr),
    /// An operand or a result.
    Value(Value),
    /// An op.
    Op(Op),
    /// A region.
    Region(Region),
    /// A successor.
    Block(Block),
    /// A variadic group, or any other list.
    List(Arc<[Datum]>),
    /// An integer whose C++ type may be unsigned. Rust gets it as an [`Int`](Self::Int).
    Unsigned(Integer),
    /// A variable whose value only C++ knows. Rust never gets it.
    Unknown,
}

macro_rules! data_from {
    ($($source:ty => |$value:ident| $datum:expr;)*) => {$(
        impl From<$source> for Datum {
            fn from($value: $source) -> Self {
                $datum
            }
        }
    )*};
}

data_from! {
    bool => |truth| Datum::Int(truth.into());
    i64 => |number| Datum::Int(number);
    Type => |ty| Datum::Type(ty);
    Attr => |attr| Datum::Attr(attr);
    Value => |value| Datum::Value(value);
}

impl Datum {
    /// The type, if it is one.
    pub fn as_type(&self) -> Option<Type> {
        if let Self::Type(ty) = *self { Some(ty) } else { None }
    }

    /// The attribute, if it is one.
    pub fn as_attr(&self) -> Option<Attr> {
        if let Self::Attr(attr) = *self { Some(attr) } else { None }
    }

    /// The value, if it is one.
    pub fn as_value(&self) -> Option<Value> {
        if let Self::Value(value) = *self { Some(value) } else { None }
    }

    /// The integer, if it is one that fits.
    pub fn as_int(&self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(*number),
            Self::Unsigned(number) => Some(number.bits()),
            Self::Bits(bits) => bits.to_i64(),
            _ => None,
        }
    }

    /// `arguments` as a function that is bound to Rust gets them.
    pub(crate) fn for_rust(arguments: &[Datum]) -> Vec<Datum> {
        let plain = |datum: &Datum| match datum {
            Self::Unsigned(number) => Self::Int(number.bits()),
            Self::Bits(bits) if bits.width() == 1 => datum.is_true().into(),
            Self::List(items) => Self::List(Self::for_rust(items).into()),
            _ => datum.clone(),
        };
        arguments.iter().map(plain).collect()
    }

    pub(crate) fn list<T: Into<Datum>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }

    /// A group of operands or results, as C++ sees it.
    pub(crate) fn group(arity: Arity, values: &[Value]) -> Self {
        match arity {
            Arity::Variadic => Self::list(values.iter().copied()),
            _ => values.first().map_or(Self::Null, |&value| value.into()),
        }
    }

    pub(super) fn as_item(&self) -> Option<Item> {
        self.as_type().map(Item::Type).or(self.as_attr().map(Item::Attr))
    }

    pub(super) fn as_text(&self) -> Option<Name> {
        if let Self::Text(text) = *self { Some(text) } else { Name::from_attr(self.as_attr()?) }
    }

    pub(super) fn as_bits(&self) -> Option<&ApInt> {
        if let Self::Bits(bits) = self { Some(bits) } else { None }
    }

    pub(super) fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Float(number) => Some(number),
            Self::Int(number) => Some(number as f64),
            Self::Unsigned(number) => Some(number.to_f64()),
            _ => None,
        }
    }

    /// What a C++ loop over it would see.
    pub(crate) fn elements(&self) -> Option<Arc<[Datum]>> {
        match self {
            Self::List(items) => Some(items.clone()),
            Self::Attr(attr) => match attr.as_array() {
                Some(items) => Some(items.iter().map(|&item| item.into()).collect()),
                None => Some(attr.as_int_array()?.iter().map(|&number| number.into()).collect()),
            },
            _ => None,
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Bits(bits) => !bits.is_zero(),
            _ => self.as_float() != Some(0.0),
        }
    }

    /// `==`, or `None` if that depends on conversions or spellings that only C++ knows.
    pub(super) fn equals(&self, other: &Datum) -> Option<bool> {
        match (self, other) {
            (Self::Null, _) | (_, Self::Null) => Some(self == other),
            (Self::List(_), _) | (_, Self::List(_)) => {
                let left = self.elements()?;
                let right = other.elements()?;
                let answers = left.iter().zip(&*right).map(|(left, right)| left.equals(right));
                let has_same_length = Some(left.len() == right.len());
                Some(super::decide(false, std::iter::once(has_same_length).chain(answers))?.is_true())
            }
            (Self::Bits(left), Self::Bits(right)) => (left.width() == right.width()).then(|| left == right),
            (Self::Bits(bits), number) | (number, Self::Bits(bits)) => {
                Some(bits.to_u64() == Some(number.as_int()? as u64))
            }
            (Self::Text(text), other) | (other, Self::Text(text)) => Some(other.as_text()? == *text),
            (Self::Int(_) | Self::Unsigned(_) | Self::Float(_), _) => {
                numbers::compare(self, other, std::cmp::Ordering::is_eq)
            }
            _ if self == other => Some(true),
            _ if std::mem::discriminant(self) != std::mem::discriminant(other) => None,
            _ => (self.text_kind().is_none() || self.text_kind() != other.text_kind()).then_some(false),
        }
    }

    /// The dialect and name of a type or attribute that is kept as text, or of such elements. Two
    /// texts of one kind may spell the same thing.
    fn text_kind(&self) -> Option<(Name, &'static str)> {
        let item = self.as_type().map(|ty| Item::Type(ty.element_or_self())).or(self.as_item())?;
        item.as_opaque().map(|text| (text.dialect(), text.mnemonic()))
    }

    /// The type of a value, an attribute or an op's one result, or the types of a list.
    pub(crate) fn type_of(&self, ir: Option<&Ir>) -> Option<Datum> {
        match self {
            Self::Value(value) => Some(value.ty(ir?).into()),
            Self::Attr(attr) if attr.as_bytes().is_some() => Some(attr.ty().unwrap_or(Type::NONE).into()),
            Self::Attr(attr) => Some(attr.ty()?.into()),
            Self::Op(op) => match *op.results(ir?) {
                [only] => Some(only.ty(ir?).into()),
                _ => None,
            },
            Self::List(items) => items.iter().map(|item| item.type_of(ir)).collect::<Option<_>>().map(Self::List),
            _ => None,
        }
    }

    /// The attribute that stores it in a property or parameter of this syntax.
    pub(crate) fn stored_as(&self, syntax: AttrSyntax) -> Option<Attr> {
        // `{}` is the zero of any number.
        let number = || self.as_int().or_else(|| self.elements().filter(|items| items.is_empty()).map(|_| 0));
        match (self, syntax) {
            (Self::Attr(attr), AttrSyntax::SymbolRef) if attr.as_bytes().is_some() => {
                Name::from_attr(*attr).map(Attr::symbol_ref)
            }
            (Self::Attr(attr), _) => Some(*attr),
            (Self::Bits(bits), AttrSyntax::Typed(ty)) if ty.width().is_some_and(|width| width != bits.width()) => None,
            (Self::Type(ty), _) => Some((*ty).into()),
            (Self::Text(text), AttrSyntax::SymbolRef) => Some(Attr::symbol_ref(*text)),
            (Self::Text(text), _) => Some((*text).into()),
            (_, AttrSyntax::Typed(ty) | AttrSyntax::IntEnum(_, ty)) => match ty.float_format() {
                Some(format) => Some(Attr::float(ApFloat::from_f64(format, self.as_float()?))),
                None => number().filter(|_| ty.is_integer_or_index()).map(|number| Attr::int(ty, number)),
            },
            (_, AttrSyntax::Enum(def)) => number()
                .map(|value| value as u64)
                .filter(|&value| def.is_valid(value))
                .map(|value| Attr::enumeration(def, value)),
            (_, AttrSyntax::DenseArray(element)) => {
                let number = |item: &Datum| match item.stored_as(AttrSyntax::Typed(element))? {
                    attr if element.is_float() => Some(attr.as_float()?.to_int_bits()),
                    attr => attr.as_int().filter(|_| attr.ty() == Some(element)).cloned(),
                };
                Some(Attr::dense_array(element, &self.elements()?.iter().map(number).collect::<Option<Vec<_>>>()?))
            }
            _ => None,
        }
    }

    /// The attribute that stores it in `parameter`.
    pub(crate) fn stored_in(&self, parameter: &Parameter) -> Option<Attr> {
        let one = |datum: &Datum| {
            datum.stored_as(parameter.constraint().syntax()).filter(|&attr| parameter.constraint().accepts(attr))
        };
        match (self, parameter.arity()) {
            (Self::Null, _) => parameter.omitted(),
            (_, Arity::Variadic) => Some(Attr::array(&self.elements()?.iter().map(one).collect::<Option<Vec<_>>>()?)),
            _ => one(self),
        }
    }

    /// What the getter of `parameter` returns.
    pub(crate) fn loaded_from(parameter: &Parameter, stored: Attr) -> Option<Datum> {
        let one = |attr: Attr| match parameter.constraint().syntax() {
            AttrSyntax::Type | AttrSyntax::DialectType(_) => attr.as_type().map(Self::Type),
            AttrSyntax::String => Name::from_attr(attr).map(Self::Text),
            AttrSyntax::IntEnum(..) => Some(Self::Int(attr.as_int()?.to_u64()? as i64)),
            AttrSyntax::Typed(ty) if ty == Type::I1 => attr.as_bool().map(Self::from),
            AttrSyntax::Typed(ty) if ty.is_float() => Some(Self::Float(attr.as_float()?.to_f64())),
            AttrSyntax::Typed(ty) if ty.is_integer() => NumberType(ty).convert(&attr.as_int()?.to_i64()?.into()),
            AttrSyntax::Typed(_) => attr.as_i64().map(Self::Int),
            _ => Some(Self::Attr(attr)),
        };
        match parameter.arity() {
            _ if stored == Parameter::absent() => Some(Self::Null),
            Arity::Variadic => stored.as_array()?.iter().map(|&item| one(item)).collect::<Option<_>>().map(Self::List),
            _ => one(stored),
        }
    }
}
