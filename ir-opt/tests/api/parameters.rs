//! Types and attributes of a dialect outside the workspace.

use ir_opt::ir::constraints::{I64_ATTR, STRING_ATTR, TYPE_ATTR};
use ir_opt::ir::{
    Arity, Attr, Dialect, Name, Next, Parameter, ParameterDirective, ParametricDef, Type, ensure, parametric_views,
};

use crate::support::{lenient, parse_in};
use crate::{assert_panics, find};

const BOUNDS: ParameterDirective = ParameterDirective::new(
    "Bounds",
    &|p| p.next() == Next::Integer,
    &|p| {
        let low = p.integer()?;
        let high = if p.eat("to") { p.integer()? } else { low };
        Ok(vec![Attr::int(Type::I64, low), Attr::int(Type::I64, high)])
    },
    &|writer, bounds| {
        writer.attr_without_type(bounds[0]);
        if bounds[0] != bounds[1] {
            writer.text(" to ").attr_without_type(bounds[1]);
        }
    },
);

static RANGE: ParametricDef = ParametricDef::new("demo.range")
    .format(
        "`<` custom<Bounds>($low, $high) `>`",
        &[Parameter::new("low", Arity::One, I64_ATTR), Parameter::new("high", Arity::One, I64_ATTR)],
    )
    .directives(&[BOUNDS])
    .verify(&|bounds| {
        ensure!(bounds[0].as_i64() <= bounds[1].as_i64(), "it is empty");
        Ok(())
    });

static RECORD: ParametricDef = ParametricDef::new("demo.record")
    .format(
        "`<` $name (`,` $body^)? `>`",
        &[Parameter::new("name", Arity::One, STRING_ATTR), Parameter::new("body", Arity::Optional, TYPE_ATTR)],
    )
    .identified_by("name");

static FILE: ParametricDef = ParametricDef::new("demo.file")
    .format("`<` $path `>`", &[Parameter::new("path", Arity::One, STRING_ATTR)])
    .alias("file");

static HANDLE: ParametricDef = ParametricDef::new("demo.handle")
    .format("`<` $to `>`", &[Parameter::new("to", Arity::Variadic, TYPE_ATTR)])
    .alias("handle");

static DEMO: Dialect = Dialect::new("demo", &[]).with_types(&[&RANGE, &RECORD, &HANDLE]).with_attrs(&[&FILE]);

parametric_views! {
    Range(Type) = RANGE { low: i64, high: i64 }
    Record(Type) = RECORD { name: Name, body: Option<Type> }
    Handle(Type) = HANDLE { to: Vec<Type> }
}

fn parse_type(text: &str) -> Result<Type, String> {
    let program = format!("%0 = \"other.op\"() : () -> {text}");
    let ir = parse_in(&lenient().with_dialect(&DEMO), &program).map_err(|error| error.to_string())?;
    Ok(find(&ir, "other.op").result_type(&ir, 0))
}

#[test]
fn a_directive_reads_and_writes_several_parameters() {
    for (text, bounds) in [("!demo.range<2 to 5>", (2, 5)), ("!demo.range<3>", (3, 3))] {
        let range = Range::of(parse_type(text).unwrap()).unwrap();
        assert_eq!((range.low(), range.high()), bounds);
        assert_eq!(Type::from(range).to_string(), text);
    }
}

#[test]
fn a_verifier_refuses_text_and_builders_alike() {
    let error = parse_type("!demo.range<5 to 2>").unwrap_err();
    assert_eq!(error, "test.mlir:1:38: error: this `demo.range` is not valid: it is empty");
    let int = |value| Attr::int(Type::I64, value);
    assert_panics("it is empty", || RANGE.ty(&[int(5), int(2)]));
    assert_panics("it takes 2 parameters, but has 1", || RANGE.ty(&[int(5)]));
    assert_panics("`high` must be an `i64` integer", || RANGE.ty(&[int(5), Attr::UNIT]));
    assert_panics("`demo.range` has no parameter called `top`", || {
        RANGE.parameter::<i64>(RANGE.ty(&[int(1); 2]), "top")
    });
}

#[test]
fn aliases_are_defined_in_order_and_read_back() {
    let context = lenient().with_dialect(&DEMO);
    let text =
        r#"%0 = "other.op"() {a = #demo.file<"a">, b = [#demo.file<"b">]} : () -> !demo.handle<i1, !demo.handle<f32>>"#;
    let printed = ir_opt::print(&parse_in(&context, text).unwrap());
    let wanted = r#"!handle = !demo.handle<f32>
#file = #demo.file<"a">
#file1 = #demo.file<"b">
!handle1 = !demo.handle<i1, !handle>
module {
  %0 = "other.op"() {a = #file, b = [#file1]} : () -> !handle1
}
"#;
    assert_eq!(printed, wanted);
    assert_eq!(ir_opt::print(&parse_in(&context, &printed).unwrap()), wanted);
}

#[test]
fn a_type_contains_itself_through_its_name() {
    let record = |text: &str| parse_type(&text.replace('R', "!demo.record").replace('H', "!demo.handle")).unwrap();
    let targets = |ty| Handle::of(Record::of(ty).unwrap().body().unwrap()).unwrap().to();
    let a = record(r#"R<"a", H<R<"b", H<R<"a">, R<"b">>>>>"#);
    let b = record(r#"R<"b", H<R<"a", H<R<"b">>>, R<"b">>>"#);
    assert_eq!(targets(a), [b]);
    assert_eq!(targets(b), [a, b]);
    assert_eq!(Record::of(b).unwrap().name(), "b");
    // The name means nothing outside its own type.
    assert_eq!(targets(record(r#"R<"a", H<f32>>"#)), [Type::F32]);
    assert_eq!(Record::of(record(r#"R<"a">"#)).unwrap().body(), None);
}
