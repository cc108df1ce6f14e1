//! The table syntax for ops.

/// Declares ops. Each row gives a view type with `NAME`, one accessor per part and a builder,
/// and the table gives a constant that lists the names.
///
/// A part marked `[?]` is optional and one marked `[*]` variadic. Every section may be left out;
/// the closure adds what the row does not say, and may hand the builder to a function that several
/// ops share.
///
/// `View::build` takes the operands and then the successors: a value, an `Option` or a slice for each group. The
/// builder that it gives has a method named after each result, property and region, and `at(location)` ends it.
/// Results that can be inferred, properties that have a default and empty regions may be left out.
///
/// ```
/// use ir_core::constraints::{ANY, I64_ATTR, INDEX};
/// use ir_core::{Attr, Location, OpState, Traits, Type, Value, ops};
///
/// ops! {
///     pub const OPS;
///
///     /// Picks one of several values.
///     pub Pick = "demo.pick"
///         operands(position: INDEX, choices[*]: ANY)
///         results(chosen: ANY)
///         properties(likely[?]: I64_ATTR)
///         => |op| op.traits(Traits::PURE).format("$position `of` $choices attr-dict `:` type($choices) `->` type($chosen)");
/// }
///
/// assert_eq!(OPS, [Pick::NAME]);
/// assert_eq!(Pick::NAME.def().operands()[1].name(), "choices");
///
/// fn pick_one(position: Value, choices: &[Value], location: Location) -> OpState {
///     Pick::build(position, choices).chosen(Type::F32).likely(Attr::int(Type::I64, 0)).at(location)
/// }
/// ```
#[macro_export]
macro_rules! ops {
    (
        $list_visibility:vis const $list:ident;
        $(
            $(#[$doc:meta])*
            $visibility:vis $view:ident = $name:literal
            $(operands($($operand:ident $([$operand_arity:tt])?: $operand_constraint:expr),* $(,)?))?
            $(results($($result:ident $([$result_arity:tt])?: $result_constraint:expr),* $(,)?))?
            $(properties($($property:ident $([$property_arity:tt])?: $property_constraint:expr),* $(,)?))?
            $(regions($($region:ident $([$region_arity:tt])?),* $(,)?))?
            $(successors($($successor:ident $([$successor_arity:tt])?),* $(,)?))?
            => $describe:expr;
        )*
    ) => {
        /// The ops of this table.
        $list_visibility const $list: &[$crate::OpName] = &[$($view::NAME),*];
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            $visibility struct $view($crate::Op);

            #[allow(dead_code, non_camel_case_types, non_snake_case, clippy::enum_variant_names, clippy::wrong_self_convention)]
            #[allow(clippy::too_many_arguments, clippy::should_implement_trait)]
            const _: () = {
                static KIND: $crate::OpKind = $crate::OpKind::new($name, |op| {
                    let describe: fn($crate::OpDefBuilder) -> $crate::OpDefBuilder = $describe;
                    describe($crate::internal::with_row_attributes(op, &[$(stringify!($doc)),*])
                        $($(.operand(stringify!($operand), $crate::__op_part!(arity $($operand_arity)?), $operand_constraint))*)?
                        $($(.result(stringify!($result), $crate::__op_part!(arity $($result_arity)?), $result_constraint))*)?
                        $($(.property(stringify!($property), $crate::__op_part!(arity $($property_arity)?), $property_constraint))*)?
                        $($(.region(stringify!($region), $crate::__op_part!(arity $($region_arity)?)))*)?
                        $($(.successor(stringify!($successor), $crate::__op_part!(arity $($successor_arity)?)))*)?)
                });

                // The variants number the parts.
                $(enum OperandNumber { $($operand),* })?
                $(enum ResultNumber { $($result),* })?
                $(enum PropertyNumber { $($property),* })?
                $(enum RegionNumber { $($region),* })?
                $(enum SuccessorNumber { $($successor),* })?

                impl $view {
                    #[doc = concat!("`", $name, "`")]
                    pub const NAME: $crate::OpName = KIND.name();

                    /// Starts describing a new op of this kind.
                    #[inline]
                    pub fn at(location: $crate::Location) -> $crate::OpState {
                        $crate::OpState::new(Self::NAME, location)
                    }

                    /// Starts a new op of this kind from its operands and successors. See `ops!`.
                    #[inline]
                    pub fn build(
                        $($($operand: $crate::__op_part!(type $crate::Value, $($operand_arity)?),)*)?
                        $($($successor: $crate::__op_part!(type $crate::Block, $($successor_arity)?),)*)?
                    ) -> Builder {
                        Builder($crate::internal::Draft::new(
                            Self::NAME,
                            &[$($($crate::__op_part!(slice $operand, $($operand_arity)?)),*)?],
                            &[$($($crate::__op_part!(slice $successor, $($successor_arity)?)),*)?],
                        ))
                    }

                    $($($crate::__op_part!(group $operand, operand_group, OperandNumber, Value, $($operand_arity)?);)*)?
                    $($($crate::__op_part!(group $result, result_group, ResultNumber, Value, $($result_arity)?);)*)?
                    $($($crate::__op_part!(property $property, PropertyNumber, $($property_arity)?);)*)?
                    $($($crate::__op_part!(group $region, region_group, RegionNumber, Region, $($region_arity)?);)*)?
                    $($($crate::__op_part!(group $successor, successor_group, SuccessorNumber, Block, $($successor_arity)?);)*)?
                }

                /// A new op, with a method for each result, property and region.
                #[must_use]
                pub struct Builder($crate::internal::Draft);

                impl Builder {
                    /// The finished description, for a rewriter to insert.
                    #[inline]
                    pub fn at(self, location: $crate::Location) -> $crate::OpState {
                        self.0.finish(location)
                    }

                    $($($crate::__op_part!(set $result, set_results, ResultNumber, Type, $($result_arity)?);)*)?
                    $($($crate::__op_part!(set $region, set_regions, RegionNumber, Region, $($region_arity)?);)*)?
                    $($(
                        /// Sets this property.
                        #[inline]
                        pub fn $property(mut self, value: impl $crate::PropertyValue) -> Self {
                            self.0.set_property(PropertyNumber::$property as usize, value.into_property());
                            self
                        }
                    )*)?
                }

                impl $crate::OpView for $view {
                    #[inline]
                    fn accepts(name: $crate::OpName) -> bool { name == Self::NAME }
                    #[inline]
                    fn wrap(op: $crate::Op) -> Self { Self(op) }
                    #[inline]
                    fn op(self) -> $crate::Op { self.0 }
                }

                impl ::std::ops::Deref for $view {
                    type Target = $crate::Op;
                    #[inline]
                    fn deref(&self) -> &$crate::Op { &self.0 }
                }
            };
        )*
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __op_part {
    (arity) => {
        $crate::Arity::One
    };
    (arity ?) => {
        $crate::Arity::Optional
    };
    (arity *) => {
        $crate::Arity::Variadic
    };
    (type $item:ty,) => { $item };
    (type $item:ty, ?) => { Option<$item> };
    (type $item:ty, *) => { &[$item] };
    (slice $given:ident,) => { ::std::slice::from_ref(&$given) };
    (slice $given:ident, ?) => { $given.as_slice() };
    (slice $given:ident, *) => { $given };
    (set $name:ident, $set:ident, $number:ident, $item:ident, $($arity:tt)?) => {
        /// Sets this part.
        #[inline]
        pub fn $name(mut self, given: $crate::__op_part!(type $crate::$item, $($arity)?)) -> Self {
            self.0.$set($number::$name as usize, $crate::__op_part!(slice given, $($arity)?));
            self
        }
    };
    (group $name:ident, $get:ident, $number:ident, $item:ident,) => {
        #[doc = concat!("Its `", stringify!($name), "`.")]
        #[inline]
        pub fn $name(self, ir: &$crate::Ir) -> $crate::$item {
            *self.0.$get(ir, $number::$name as usize).first().expect(concat!(
                "the op lacks its `",
                stringify!($name),
                "`"
            ))
        }
    };
    (group $name:ident, $get:ident, $number:ident, $item:ident, ?) => {
        #[doc = concat!("Its `", stringify!($name), "`, if it has one.")]
        #[inline]
        pub fn $name(self, ir: &$crate::Ir) -> Option<$crate::$item> {
            self.0.$get(ir, $number::$name as usize).first().copied()
        }
    };
    (group $name:ident, $get:ident, $number:ident, $item:ident, *) => {
        #[doc = concat!("Its `", stringify!($name), "`.")]
        #[inline]
        pub fn $name(self, ir: &$crate::Ir) -> &[$crate::$item] {
            self.0.$get(ir, $number::$name as usize)
        }
    };
    (property $name:ident, $number:ident,) => {
        #[doc = concat!("Its property `", stringify!($name), "`.")]
        #[inline]
        pub fn $name(self, ir: &$crate::Ir) -> $crate::Attr {
            self.0.property_at(ir, $number::$name as usize).expect(concat!(
                "the op lacks its property `",
                stringify!($name),
                "`"
            ))
        }
    };
    (property $name:ident, $number:ident, ?) => {
        #[doc = concat!("Its property `", stringify!($name), "`, if it is set.")]
        #[inline]
        pub fn $name(self, ir: &$crate::Ir) -> Option<$crate::Attr> {
            self.0.property_at(ir, $number::$name as usize)
        }
    };
}
