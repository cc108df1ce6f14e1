//! A directive as text of its language, without the sentinel.

use super::{Argument, Directive, Selector};
use crate::Language;

impl Directive {
    pub fn spell(&self) -> String {
        self.spell_with(", ")
    }

    /// `comma` stands between arguments, and between subscripts.
    pub fn spell_with(&self, comma: &str) -> String {
        let mut text = String::from(self.rule.name);
        self.spell_arguments(&mut text, &self.arguments, comma);
        for clause in &self.clauses {
            text.push(' ');
            if clause.is_macro() {
                text.extend(clause.arguments.iter().map(|call| call.text.as_str()));
            } else {
                text.push_str(clause.spelling);
                self.spell_arguments(&mut text, &clause.arguments, comma);
            }
        }
        text
    }

    fn spell_arguments(&self, text: &mut String, arguments: &[Argument], comma: &str) {
        let mut separator = "(";
        for argument in arguments {
            text.push_str(separator);
            if !argument.label.is_empty() {
                text.extend([&argument.label, ": "]);
            }
            text.push_str(&argument.text);
            for selector in &argument.selectors {
                self.spell_selector(text, selector, comma);
            }
            separator = if argument.label == "devnum" { " : " } else { comma };
        }
        text.push_str(if arguments.is_empty() { "" } else { ")" });
    }

    fn spell_selector(&self, text: &mut String, selector: &Selector, comma: &str) {
        match selector {
            Selector::Member(member) => text.push_str(member),
            Selector::Subscripts(subscripts) => {
                let (open, close) = if self.language == Language::C { ("[", "]") } else { ("(", ")") };
                // `0:::n` would be read as `0 :: :n`.
                let spell = |parts: &Vec<String>| {
                    parts.join(if parts.iter().any(|part| part.starts_with(':')) { ": " } else { ":" })
                };
                text.extend([open, &subscripts.iter().map(spell).collect::<Vec<_>>().join(comma), close]);
            }
        }
    }
}
