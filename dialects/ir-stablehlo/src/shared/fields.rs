//! Attributes that are written `name = value, ...` in any order, where empty lists and zeros are left out.

use ir_core::{Attr, OpParser, ParseResult, Type, Writer};

use super::constants::i64_attr;
use super::dims::{number, numbers};

#[derive(Clone, Copy)]
pub(crate) enum Field {
    List(&'static str),
    Number(&'static str),
}

impl Field {
    pub fn name(self) -> &'static str {
        let (Field::List(name) | Field::Number(name)) = self;
        name
    }

    fn omitted(self) -> Attr {
        match self {
            Field::List(_) => Attr::i64_array(&[]),
            Field::Number(_) => i64_attr(0),
        }
    }
}

/// fields = "<" entries
pub(crate) fn parse(p: &mut OpParser<'_>, fields: &[Field]) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    parse_entries(p, fields)
}

/// entries = (name "=" value) % "," ","? ">"
pub(crate) fn parse_entries(p: &mut OpParser<'_>, fields: &[Field]) -> ParseResult<Vec<Attr>> {
    let mut values = vec![None; fields.len()];
    while !p.at(">") {
        let position = p.position();
        let Some(index) = fields.iter().position(|field| p.eat(field.name())) else {
            let names: Vec<String> = fields.iter().map(|field| format!("`{}`", field.name())).collect();
            return Err(p.expected(&format!("one of {}", names.join(", "))));
        };
        p.expect("=")?;
        let value = match fields[index] {
            Field::List(_) => p.dense_array(Type::I64)?,
            Field::Number(_) => i64_attr(p.integer()?),
        };
        if values[index].replace(value).is_some() {
            return Err(p.error(position, format!("`{}` is given twice", fields[index].name())));
        }
        if !p.eat(",") {
            break;
        }
    }
    p.expect(">")?;
    Ok(values.iter().zip(fields).map(|(value, field)| value.unwrap_or_else(|| field.omitted())).collect())
}

pub(crate) fn print(w: &mut Writer<'_>, fields: &[Field], values: &[Attr]) {
    print_entries(w.text("<"), fields, values);
}

pub(crate) fn print_entries(w: &mut Writer<'_>, fields: &[Field], values: &[Attr]) {
    let given = fields.iter().zip(values).filter(|&(field, &value)| value != field.omitted());
    w.list(given, |w, (field, &value)| {
        w.text(field.name()).text(" = ");
        match field {
            Field::List(_) => print_numbers(w, numbers(value)),
            Field::Number(_) => w.int(number(value)),
        }
    });
    w.text(">");
}

/// `[1, 2]`
pub(crate) fn print_numbers<'w, 'a>(w: &'w mut Writer<'a>, numbers: &[i64]) -> &'w mut Writer<'a> {
    w.text("[").list(numbers, |w, &number| w.int(number)).text("]")
}

/// `name "="`
pub(crate) fn expect_key(p: &mut OpParser<'_>, name: &str) -> ParseResult<()> {
    p.expect(name)?;
    p.expect("=")
}

/// `(name "=")?`
pub(crate) fn eat_key(p: &mut OpParser<'_>, name: &str) -> ParseResult<bool> {
    if !p.eat(name) {
        return Ok(false);
    }
    p.expect("=").map(|()| true)
}
