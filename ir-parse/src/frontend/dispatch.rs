//! Choosing among alternatives by what comes next.

/// A parser that looks at the kind of the next token, and runs the parser of the first arm that matches. It takes
/// no token itself. An arm is built only when it is chosen, so it may name the production that it stands in.
///
/// After `|input|`, guards can look at the [`Input`](crate::frontend::Input). After `|input| by KEY;`, the arms match
/// the value of `KEY` rather than the kind. The [module](crate::frontend) has an example.
#[macro_export]
macro_rules! dispatch {
    (|$input:ident| by $key:expr; $($pattern:pat $(if $guard:expr)? => $parser:expr),+ $(,)?) => {
        $crate::frontend::rule(move |$input| match $key {
            $($pattern $(if $guard)? => $input.parse($parser),)+
        })
    };
    (|$input:ident| $($arms:tt)+) => {
        $crate::dispatch! { |$input| by $crate::frontend::TokenStream::upcoming($input).kind; $($arms)+ }
    };
    ($($arms:tt)+) => {
        $crate::dispatch! { |input| $($arms)+ }
    };
}
