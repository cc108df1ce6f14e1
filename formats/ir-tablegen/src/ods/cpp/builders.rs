//! The `get` of a loaded type or attribute: the one that ODS makes, and those that the record adds.

use std::sync::Arc;

use super::tokens::tokenize;
use super::{BoundFunction, Class, Datum, NumberType, Scope, Snippet};
use crate::{Record, Value};

/// One of a record's `builders`.
struct Overload {
    parameters: Vec<BuilderParameter>,
    /// The list of what it passes to `$_get`, if its body does no more than that.
    forwarded: Option<Snippet>,
}

struct BuilderParameter {
    number_type: Option<NumberType>,
    default: Option<Snippet>,
}

/// `{$a, 1}` for `return $_get(a, 1);`.
fn forwarded_list(body: &str, names: &[&str]) -> Option<String> {
    let tokens = tokenize(body);
    let (["return", "$_get", "(", inside @ .., ")", ";"] | ["return", "Base", "::", "get", "(", inside @ .., ")", ";"]) =
        &tokens[..]
    else {
        return None;
    };
    let marked = |token: &&str| if names.contains(token) { format!("${token}") } else { (*token).to_owned() };
    Some(format!("{{{}}}", inside.iter().map(marked).collect::<Vec<_>>().join(" ")))
}

impl Overload {
    fn read(builder: Record<'_>, scope: Scope<'_>) -> Self {
        let names: Vec<&str> = builder.entries("dagParams").map(|(_, name)| name.unwrap_or_default()).collect();
        let parameter = |(value, _): (Value<'_>, _)| {
            let field = |field| value.as_record()?.text(field);
            BuilderParameter {
                number_type: value.as_str().or(field("type")).and_then(NumberType::named),
                default: field("defaultValue").map(|text| scope.compile(text)),
            }
        };
        let list = builder.text("body").and_then(|body| forwarded_list(body, &names));
        Self {
            parameters: builder.entries("dagParams").map(parameter).collect(),
            forwarded: list.map(|list| Scope { variables: &names, ..scope }.compile(&list)),
        }
    }

    fn takes(&self, count: usize) -> bool {
        self.parameters.get(count..).is_some_and(|rest| rest.iter().all(|parameter| parameter.default.is_some()))
    }

    fn build(&self, class: Class, arguments: &[Datum]) -> Option<Datum> {
        let mut values = Vec::new();
        for (position, parameter) in self.parameters.iter().enumerate() {
            let value = match arguments.get(position) {
                Some(given) => given.clone(),
                None => parameter.default.as_ref()?.value(None, &[])?,
            };
            values.push(parameter.number_type.map_or(Some(value.clone()), |ty| ty.convert(&value))?);
        }
        class.build(&self.forwarded.as_ref()?.value(None, &values)?.elements()?)
    }
}

/// The `get` of `class`, which `record` defines. Which overload C++ picks depends on types that are
/// not known here, so it has an answer only if all that take so many arguments agree.
pub(crate) fn of(record: Record<'_>, class: Class, scope: Scope<'_>) -> BoundFunction {
    let overloads: Vec<Overload> = record.links("builders").map(|builder| Overload::read(builder, scope)).collect();
    let has_default = !record.flag("skipDefaultBuilders");
    Arc::new(move |_, arguments| {
        let own = overloads.iter().filter(|overload| overload.takes(arguments.len()));
        let default = class.build(arguments).filter(|_| has_default);
        let mut answers = own.map(|overload| overload.build(class, arguments)).chain(default.map(Some));
        let first = answers.next()??;
        answers.all(|answer| answer.as_ref() == Some(&first)).then_some(first)
    })
}
