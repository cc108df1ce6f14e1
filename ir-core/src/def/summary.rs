//! What a definition says about its op for people to read.

use super::{OpDef, OpDefBuilder};

pub(super) enum Summary {
    Given(String),
    /// The attributes of a row of `ops!`, as text. They are decoded only when someone asks.
    Row(&'static [&'static str]),
}

impl Default for Summary {
    fn default() -> Self {
        Self::Row(&[])
    }
}

/// For `ops!`: takes the op's summary from the comment among the `attributes` of its row.
pub fn with_row_attributes(op: OpDefBuilder, attributes: &'static [&'static str]) -> OpDefBuilder {
    op.edit(|def| def.summary = Summary::Row(attributes))
}

/// The line of a comment, which a macro sees as `doc = r"line"`.
fn comment_line(attribute: &str) -> Option<&str> {
    let literal = attribute.strip_prefix("doc")?.trim_start().strip_prefix('=')?.trim();
    let quoted = literal.strip_prefix('r').unwrap_or(literal).trim_matches('#');
    quoted.strip_prefix('"')?.strip_suffix('"')
}

impl OpDefBuilder {
    /// Says in a sentence what the op does. A row of [`ops!`](crate::ops) has that from its comment.
    pub fn summary(self, summary: &str) -> Self {
        self.edit(|def| def.summary = Summary::Given(summary.into()))
    }
}

impl OpDef {
    /// What the op does, on one line. It is empty if the definition does not say.
    pub fn summary(&self) -> String {
        let lines: Vec<&str> = match &self.summary {
            Summary::Given(text) => vec![text],
            Summary::Row(attributes) => {
                let comment = attributes.iter().filter_map(|attribute| comment_line(attribute));
                comment.take_while(|line| !line.trim().is_empty()).collect()
            }
        };
        lines.into_iter().flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    }

    /// Its custom syntax, if that was given as a [format](OpDefBuilder::format).
    pub fn format_text(&self) -> Option<&str> {
        self.format_text.as_deref()
    }
}

#[cfg(test)]
mod tests {
    crate::ops! {
        const OPS;

        /// Says "hello",
        /// twice.
        ///
        /// More.
        #[allow(dead_code)]
        Greet = "demo.greet" => |op| op.format("attr-dict");
    }

    #[test]
    fn a_row_gives_its_first_paragraph_and_its_format() {
        assert_eq!(OPS[0].def().summary(), r#"Says "hello", twice."#);
        assert_eq!(OPS[0].def().format_text(), Some("attr-dict"));
    }
}
