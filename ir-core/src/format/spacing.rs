//! Deciding where a printed op has spaces. As in MLIR, this follows the order of the format, whichever
//! optional parts an op turns out to have, so it is settled once.

use super::Element;

#[derive(Clone)]
pub(super) struct Spacing {
    wants_space: bool,
    after_punctuation: bool,
}

impl Spacing {
    /// The state just after the op's name.
    pub(super) fn new() -> Self {
        Self { wants_space: true, after_punctuation: false }
    }

    pub(super) fn apply(&mut self, elements: &mut Vec<Element>) {
        for mut element in std::mem::take(elements) {
            if self.space_before(&mut element) {
                elements.push(Element::Space);
            }
            if !matches!(element, Element::Glue | Element::ForcedSpace) {
                elements.push(element);
            }
        }
    }

    /// Whether a space goes before a literal. The empty literal and the blank one steer just that.
    pub(super) fn before_literal(&mut self, text: &str) -> bool {
        match text {
            "" => (self.wants_space, self.after_punctuation) = (false, true),
            " " => (self.wants_space, self.after_punctuation) = (false, false),
            "\\n" | "\n" => {}
            _ => {
                let hugging = if self.after_punctuation { ">)}]," } else { "<>(){}[]," };
                let space = self.wants_space && !(text.len() == 1 && hugging.contains(text));
                self.wants_space = !matches!(text, "<" | "(" | "{" | "[");
                self.after_punctuation = !text.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic());
                return space;
            }
        }
        text == " "
    }

    /// Whether a space goes before something that varies.
    pub(super) fn before_value(&mut self) -> bool {
        let space = self.wants_space || !self.after_punctuation;
        (self.wants_space, self.after_punctuation) = (true, false);
        space
    }

    fn space_before(&mut self, element: &mut Element) -> bool {
        match element {
            Element::Literal(text) => return self.before_literal(text),
            Element::Glue => return self.before_literal(""),
            Element::ForcedSpace => return self.before_literal(" "),
            Element::Space | Element::Newline | Element::Flag(_) => {}
            // These write their own space, if they write anything.
            Element::AttrDict { .. } | Element::PropDict => self.after_punctuation = false,
            Element::Optional(group) => {
                self.apply(&mut group.present);
                self.apply(&mut group.absent);
            }
            Element::Oilist(clauses) => {
                for clause in clauses.iter_mut() {
                    self.apply(&mut clause.elements);
                }
            }
            _ => return self.before_value(),
        }
        false
    }
}
