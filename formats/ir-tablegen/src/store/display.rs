//! Types, terms and records as text, in llvm-tblgen's spelling. Terms recurse as deeply as they nest.

use super::{Field, Head, RecordId, Shape, Store, Term, Ty};
use crate::operator::Operator;

fn join<T>(out: &mut String, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut String, T)) {
    for (position, item) in items.into_iter().enumerate() {
        if position > 0 {
            out.push_str(", ");
        }
        write(out, item);
    }
}

impl Store {
    pub fn show_type(&self, ty: Ty) -> String {
        let mut text = String::new();
        self.write_type(&mut text, ty);
        text
    }

    pub fn show(&self, term: Term) -> String {
        let mut text = String::new();
        self.write_term(&mut text, term);
        text
    }

    /// A string's own text, and any other term as it is shown.
    pub fn show_unquoted(&self, term: Term) -> String {
        self.as_str(term).map_or_else(|| self.show(term), str::to_owned)
    }

    fn write_type(&self, out: &mut String, ty: Ty) {
        match self.shape(ty) {
            Shape::Unset => out.push('?'),
            Shape::Bit => out.push_str("bit"),
            Shape::Int => out.push_str("int"),
            Shape::String => out.push_str("string"),
            Shape::Dag => out.push_str("dag"),
            Shape::Bits(width) => out.extend(["bits<", itoa::Buffer::new().format(*width), ">"]),
            Shape::List(element) => {
                out.push_str("list<");
                self.write_type(out, *element);
                out.push('>');
            }
            Shape::Record(classes) if classes.len() == 1 => out.push_str(self.record_name(classes[0])),
            Shape::Record(classes) => {
                out.push('{');
                join(out, classes, |out, &class| out.push_str(self.record_name(class)));
                out.push('}');
            }
        }
    }

    fn write_between<'t>(&self, out: &mut String, open: &str, terms: impl IntoIterator<Item = &'t Term>, close: &str) {
        out.push_str(open);
        join(out, terms, |out, &term| self.write_term(out, term));
        out.push_str(close);
    }

    pub fn write_term(&self, out: &mut String, term: Term) {
        let children = self.children(term);
        match self.head(term) {
            Head::Unset => out.push('?'),
            Head::Bit(value) => out.push(if value { '1' } else { '0' }),
            Head::Int(value) => out.push_str(itoa::Buffer::new().format(value)),
            Head::String { text, is_code: false } => out.extend(["\"", self.text(text), "\""]),
            Head::String { text, is_code: true } => out.extend(["[{", self.text(text), "}]"]),
            Head::Def(record) => out.push_str(self.record_name(record)),
            Head::Bits => self.write_between(out, "{ ", children.iter().rev(), " }"),
            Head::List => self.write_between(out, "[", children, "]"),
            Head::Dag => self.write_dag(out, children),
            Head::Variable(name) | Head::AnonymousName(name) => out.push_str(self.text(name)),
            Head::BitOf(position) => {
                self.write_term(out, children[0]);
                out.extend(["{", itoa::Buffer::new().format(position), "}"]);
            }
            Head::FieldOf(name) => {
                self.write_term(out, children[0]);
                out.extend([".", self.text(name)]);
            }
            Head::Instance { class, .. } => {
                out.extend([self.record_name(class), "<"]);
                join(out, children.iter().enumerate(), |out, (position, &argument)| {
                    if !matches!(self.head(argument), Head::NamedArgument(_)) {
                        out.extend([itoa::Buffer::new().format(position), ": "]);
                    }
                    self.write_term(out, argument);
                });
                out.push('>');
            }
            Head::NamedArgument(name) => {
                out.extend(["\"", self.text(name), "\": "]);
                self.write_term(out, children[0]);
            }
            Head::Operation { operator, written, .. } => self.write_operation(out, operator, written, children),
        }
    }

    fn write_dag(&self, out: &mut String, parts: &[Term]) {
        for (position, &[value, name]) in parts.as_chunks().0.iter().enumerate() {
            out.push_str(["(", " ", ", "][position.min(2)]);
            self.write_term(out, value);
            if let Some(name) = self.as_str(name) {
                out.extend([":$", name]);
            }
        }
        out.push(')');
    }

    fn write_operation(&self, out: &mut String, operator: Operator, written: Ty, operands: &[Term]) {
        match operator {
            Operator::Element | Operator::Slice => {
                self.write_term(out, operands[0]);
                return self.write_between(out, "[", &operands[1..], "]");
            }
            Operator::Through => {
                self.write_term(out, operands[0]);
                return self.write_between(out, "...", &operands[1..], "");
            }
            _ => out.push_str(operator.spelling()),
        }
        if written != Ty::UNSET && operator != Operator::GetDagOp {
            out.push('<');
            self.write_type(out, written);
            out.push('>');
        }
        out.push('(');
        for (position, &operand) in operands.iter().enumerate() {
            if position > 0 {
                out.push_str(if operator == Operator::Cond && position % 2 == 1 { ": " } else { ", " });
            }
            match self.as_str(operand) {
                Some(variable) if operator.bound_operands().contains(&position) => out.push_str(variable),
                _ => self.write_term(out, operand),
            }
        }
        out.push(')');
    }

    fn write_field(&self, out: &mut String, field: &Field) {
        if field.is_open {
            out.push_str("field ");
        }
        if self.is_code(field.value) {
            out.push_str("code")
        } else {
            self.write_type(out, field.ty)
        }
        out.extend([" ", self.text(field.name), " = "]);
        self.write_term(out, field.value);
    }

    /// A record from its name on, with a line for each field. `after_field` may take the text so far.
    pub fn write_record(&self, out: &mut String, id: RecordId, mut after_field: impl FnMut(&mut String)) {
        let record = &self[id];
        out.push_str(self.record_name(id));
        if !record.parameters.is_empty() {
            out.push('<');
            join(out, record.parameters.iter(), |out, parameter| {
                self.write_field(out, parameter);
                after_field(out);
            });
            out.push('>');
        }
        out.push_str(if record.parents.is_empty() { " {" } else { " {\t//" });
        for class in self.superclasses(id) {
            out.extend([" ", self.record_name(class)]);
        }
        out.push('\n');
        for is_open in [true, false] {
            for field in record.fields.iter().filter(|field| field.is_open == is_open) {
                out.push_str("  ");
                self.write_field(out, field);
                out.push_str(";\n");
                after_field(out);
            }
        }
        out.push_str("}\n");
    }
}
