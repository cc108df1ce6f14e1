//! The names that a file declares as integers, so that a variable can be refused where a constant must stand.

use std::collections::{HashMap, HashSet};

use crate::directive::Directive;
use crate::directive::table::Shape;
use crate::faults::Faults;

/// Scopes are not told apart, so a name that is a constant anywhere counts as one everywhere.
#[derive(Default)]
pub(super) struct Integers {
    /// For each name, whether it might ever be a constant.
    names: HashMap<String, bool>,
    /// Whether the declaration at hand has `const`.
    is_constant: bool,
    is_in_enum: bool,
    has_templates: bool,
}

impl Integers {
    /// Takes the next token. `is_name` says that it is no keyword and no macro.
    pub fn observe(&mut self, previous: &str, text: &str, is_name: bool) {
        match text {
            "const" | "constexpr" => self.is_constant = true,
            "enum" => self.is_in_enum = true,
            "template" => self.has_templates = true,
            "{" => self.is_constant = false,
            ";" | ")" => (self.is_constant, self.is_in_enum) = (false, self.is_in_enum && text == ")"),
            _ => {}
        }
        let may_be_constant = match previous {
            _ if !is_name => return,
            "int" | "long" | "short" | "unsigned" | "size_t" => self.is_constant || self.has_templates,
            "," | "{" if self.is_constant || self.is_in_enum => true,
            _ => return,
        };
        *self.names.entry(text.into()).or_default() |= may_be_constant;
    }

    /// Finds the arguments that must be constants, but that the file declares only as variables.
    pub fn check(&self, directive: &Directive, macros: &HashSet<String>, faults: &mut Faults) {
        for clause in &directive.clauses {
            let is_constant = matches!(clause.rule.shape, Shape::Constants | Shape::Sizes);
            for argument in clause.arguments.iter().filter(|argument| is_constant || argument.label == "dim") {
                if self.names.get(&argument.text) == Some(&false) && !macros.contains(&argument.text) {
                    let message =
                        format!("`{}` needs a constant, but `{}` is a variable", clause.spelling, argument.text);
                    faults.error(argument.at, message);
                }
            }
        }
    }
}
