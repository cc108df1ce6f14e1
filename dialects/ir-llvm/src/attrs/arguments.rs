//! The attributes that arguments and results may have.

use ir_core::Name;

/// What such an attribute holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holds {
    Nothing,
    Integer,
    Type,
    Range,
}

/// The types of the values that may have it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    Any,
    Pointer,
    Integer,
}

pub(crate) struct ArgumentAttr {
    /// Without `llvm.`. Apart from `nocapture`, LLVM IR has the same name.
    pub name: &'static str,
    pub holds: Holds,
    pub subject: Subject,
    pub fits_results: bool,
}

const fn anywhere(name: &'static str, holds: Holds, subject: Subject) -> ArgumentAttr {
    ArgumentAttr { name, holds, subject, fits_results: true }
}

const fn on_arguments(name: &'static str, holds: Holds, subject: Subject) -> ArgumentAttr {
    ArgumentAttr { name, holds, subject, fits_results: false }
}

const ALL: &[ArgumentAttr] = &[
    anywhere("noundef", Holds::Nothing, Subject::Any),
    anywhere("inreg", Holds::Nothing, Subject::Any),
    anywhere("signext", Holds::Nothing, Subject::Integer),
    anywhere("zeroext", Holds::Nothing, Subject::Integer),
    anywhere("range", Holds::Range, Subject::Any),
    anywhere("noalias", Holds::Nothing, Subject::Pointer),
    anywhere("nonnull", Holds::Nothing, Subject::Pointer),
    anywhere("align", Holds::Integer, Subject::Pointer),
    anywhere("dereferenceable", Holds::Integer, Subject::Pointer),
    anywhere("dereferenceable_or_null", Holds::Integer, Subject::Pointer),
    on_arguments("returned", Holds::Nothing, Subject::Any),
    on_arguments("allocalign", Holds::Nothing, Subject::Integer),
    on_arguments("allocptr", Holds::Nothing, Subject::Pointer),
    on_arguments("nest", Holds::Nothing, Subject::Pointer),
    on_arguments("nocapture", Holds::Nothing, Subject::Pointer),
    on_arguments("nofree", Holds::Nothing, Subject::Pointer),
    on_arguments("readnone", Holds::Nothing, Subject::Pointer),
    on_arguments("readonly", Holds::Nothing, Subject::Pointer),
    on_arguments("writeonly", Holds::Nothing, Subject::Pointer),
    on_arguments("alignstack", Holds::Integer, Subject::Any),
    on_arguments("byval", Holds::Type, Subject::Pointer),
    on_arguments("byref", Holds::Type, Subject::Pointer),
    on_arguments("sret", Holds::Type, Subject::Pointer),
    on_arguments("inalloca", Holds::Type, Subject::Pointer),
    on_arguments("preallocated", Holds::Type, Subject::Pointer),
    on_arguments("elementtype", Holds::Type, Subject::Pointer),
];

pub(crate) fn argument_attr(name: Name) -> Option<&'static ArgumentAttr> {
    let name = name.as_bytes().strip_prefix(b"llvm.")?;
    ALL.iter().find(|known| known.name.as_bytes() == name)
}
