//! Data that is too large to keep until the process ends: the bytes of constants and strings, and the text of
//! carried ops.
//!
//! The interned attribute holds only a [stub](stub::Stub). The data behind it is counted, and lives while one of
//! its [owners](owners) does. So an [`Attr`](crate::Attr) stays a plain pointer.

mod owners;
mod stub;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

pub(crate) use owners::{Holdings, Owner};
pub use owners::{OwnerGuard, permanent};
use stub::Stub;
pub(crate) use stub::{AnyStub, Content, Stubs, any_exists};

/// Up to this many bytes, data is interned like everything else. A stub takes about half as many.
pub(crate) const LONGEST_INTERNED: usize = 256;

/// The bytes of a string or of dense elements. Many bytes go with the last [`Ir`](crate::Ir) that holds them, so
/// they have to be [read](Self::read).
///
/// ```
/// use ir_core::{Attr, AttrKind};
///
/// let AttrKind::String { bytes, .. } = Attr::string("text").kind() else { unreachable!() };
/// assert_eq!(*bytes.read(), *b"text");
/// ```
pub struct Payload<'a, T: ?Sized + 'static = [u8]>(Place<'a, T>);

enum Place<'a, T: ?Sized + 'static> {
    Inline(&'a T),
    Counted(&'static Stub<T>),
}

impl<'a> Payload<'a> {
    /// These bytes, for a new attribute.
    #[inline]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::of(bytes)
    }

    /// Like [`new`](Self::new), but many bytes are not copied.
    pub(crate) fn sharing(bytes: &'a Arc<Box<[u8]>>) -> Self {
        if bytes.len() <= LONGEST_INTERNED {
            Self::of(bytes)
        } else {
            Self(Place::Counted(Stub::of(Arc::clone(bytes))))
        }
    }

    /// The number of bytes.
    #[inline]
    pub fn len(self) -> usize {
        match self.0 {
            Place::Inline(bytes) => bytes.len(),
            Place::Counted(stub) => stub.size(),
        }
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }
}

impl<'a, T: ?Sized + Send + Sync> Payload<'a, T> {
    #[inline]
    pub(crate) fn of(content: &'a T) -> Self
    where
        T: Content,
    {
        if content.size() <= LONGEST_INTERNED {
            Self(Place::Inline(content))
        } else {
            Self(Place::Counted(Stub::of(Arc::new(content.boxed()))))
        }
    }

    /// The data, which then lives at least as long as the answer.
    ///
    /// # Panics
    /// If it has been freed with the last `Ir` that held it.
    #[inline]
    pub fn read(self) -> Shared<'a, T> {
        match self.0 {
            Place::Inline(content) => Shared(Access::Borrowed(content)),
            Place::Counted(stub) => Shared(Access::Counted(stub.read())),
        }
    }

    /// The data, if it is small enough to be interned.
    #[inline]
    pub(crate) fn inline(self) -> Option<&'a T> {
        match self.0 {
            Place::Inline(content) => Some(content),
            Place::Counted(_) => None,
        }
    }

    /// The data, which from now on is never freed.
    #[inline]
    pub(crate) fn pinned(self) -> &'a T {
        match self.0 {
            Place::Inline(content) => content,
            Place::Counted(stub) => stub.pinned(),
        }
    }

    pub(crate) fn stub(self) -> Option<&'static dyn AnyStub> {
        match self.0 {
            Place::Inline(_) => None,
            Place::Counted(stub) => Some(stub),
        }
    }

    /// The form that an interned attribute stores.
    pub(crate) fn keep(self) -> Payload<'static, T>
    where
        T: Content,
    {
        Payload(match self.0 {
            Place::Inline(content) => Place::Inline(Box::leak(content.boxed())),
            Place::Counted(stub) => Place::Counted(stub),
        })
    }
}

impl<T: ?Sized> Clone for Place<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Place<'_, T> {}

impl<T: ?Sized> Clone for Payload<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Payload<'_, T> {}

impl<T: ?Sized + PartialEq> PartialEq for Payload<'_, T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self.0, other.0) {
            (Place::Inline(left), Place::Inline(right)) => left == right,
            (Place::Counted(left), Place::Counted(right)) => std::ptr::eq(left, right),
            _ => false,
        }
    }
}

impl<T: ?Sized + Eq> Eq for Payload<'_, T> {}

impl<T: ?Sized + Hash> Hash for Payload<'_, T> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            Place::Inline(content) => content.hash(state),
            Place::Counted(stub) => std::ptr::hash(stub, state),
        }
    }
}

impl<T: ?Sized + fmt::Debug + Send + Sync> fmt::Debug for Payload<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Place::Inline(content) => content.fmt(formatter),
            Place::Counted(stub) => write!(formatter, "<{} bytes>", stub.size()),
        }
    }
}

/// Data of an attribute, which is not freed while this exists. It reads as a slice.
pub struct Shared<'a, T: ?Sized = [u8]>(Access<'a, T>);

enum Access<'a, T: ?Sized> {
    Borrowed(&'a T),
    Counted(Arc<Box<T>>),
}

impl<T: ?Sized> Clone for Shared<'_, T> {
    fn clone(&self) -> Self {
        Self(match &self.0 {
            Access::Borrowed(content) => Access::Borrowed(*content),
            Access::Counted(content) => Access::Counted(Arc::clone(content)),
        })
    }
}

impl<T: ?Sized> Deref for Shared<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match &self.0 {
            Access::Borrowed(content) => content,
            Access::Counted(content) => content,
        }
    }
}

impl<T: ?Sized> AsRef<T> for Shared<'_, T> {
    fn as_ref(&self) -> &T {
        self
    }
}

impl<T: ?Sized + PartialEq> PartialEq for Shared<'_, T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl<T: ?Sized + Eq> Eq for Shared<'_, T> {}

impl<T: ?Sized + fmt::Debug> fmt::Debug for Shared<'_, T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(formatter)
    }
}
