//! Reading `instructions.txt`, which explains its own notation. A slip in it is a bug, and panics.

use rustc_hash::FxHashMap;

use super::{Access, Effects, Flow, Opcode, OperandRule, Shape, Size};

pub(super) struct Table {
    pub opcodes: Vec<Opcode>,
    /// The modifiers with which a load can be observed.
    pub ordered: Vec<&'static str>,
}

/// One form of an opcode, with its types still open.
#[derive(Clone)]
pub(super) struct Row {
    pub slots: Vec<Slot>,
    pub operands: Vec<OperandRule>,
    pub effects: Effects,
}

/// A place for one modifier.
#[derive(Clone)]
pub(super) struct Slot {
    pub choices: Vec<&'static str>,
    pub is_required: bool,
    /// The letter by which operands refer to the type in it.
    pub letter: Option<u8>,
}

impl Slot {
    pub fn accepts(&self, modifier: &str) -> bool {
        self.choices.iter().any(|choice| match choice.split_once('#') {
            None => *choice == modifier,
            Some((before, after)) => modifier
                .strip_prefix(before)
                .and_then(|rest| rest.strip_suffix(after))
                .is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit())),
        })
    }
}

type Sets = FxHashMap<&'static str, Vec<&'static str>>;

pub(super) fn read(text: &'static str) -> Table {
    let mut entries: Vec<Vec<&str>> = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        match entries.last_mut().filter(|_| line.starts_with(' ')) {
            Some(entry) => entry.extend(line.split_ascii_whitespace()),
            None => entries.push(line.split_ascii_whitespace().collect()),
        }
    }
    let (sets, rows): (Vec<_>, Vec<_>) = entries.into_iter().partition(|entry| entry[0].starts_with('$'));
    let sets: Sets = sets.iter().map(|entry| (entry[0], entry[2..].to_vec())).collect();
    let mut opcodes: Vec<Opcode> = Vec::new();
    for entry in rows {
        let mut parts = entry[1..].split(|&word| word == ":" || word == "!");
        let [slots, operands, effects] = [(); 3].map(|()| parts.next().unwrap_or_default());
        let has = |effect| effects.contains(&effect);
        let flow = match () {
            () if has("branches") => Flow::Branches,
            () if has("leaves") => Flow::Leaves,
            () => Flow::Continues,
        };
        let row = Row {
            slots: slots.iter().map(|text| slot(text, &sets)).collect(),
            operands: operands.iter().map(|text| operand(text)).collect(),
            effects: Effects {
                reads_memory: has("reads"),
                acts: has("acts") || flow != Flow::Continues,
                reads_carry: has("carry"),
                writes_carry: false,
            },
        };
        for name in entry[0].split(',') {
            match opcodes.iter_mut().rfind(|opcode| opcode.name == name) {
                Some(opcode) => opcode.rows.push(row.clone()),
                None => opcodes.push(Opcode { name, flow, is_family: has("family"), rows: vec![row.clone()] }),
            }
        }
    }
    Table { opcodes, ordered: sets["$ordered"].clone() }
}

fn slot(text: &'static str, sets: &Sets) -> Slot {
    fn expand(word: &'static str, sets: &Sets, choices: &mut Vec<&'static str>) {
        if word.starts_with('$') {
            for member in &sets[word] {
                expand(member, sets, choices);
            }
        } else {
            choices.push(word);
        }
    }
    let optional = between(text, "[", "]");
    let text = optional.unwrap_or(text);
    let (letter, words) = text.split_once('=').map_or((None, text), |(letter, words)| (letter.bytes().next(), words));
    let mut choices = Vec::new();
    for word in words.split('|') {
        expand(word, sets, &mut choices);
    }
    Slot { choices, is_required: optional.is_none(), letter }
}

fn between<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

fn operand(text: &str) -> OperandRule {
    let access = match text.as_bytes()[0] {
        b'=' => Access::Write,
        b'&' => Access::Update,
        _ => Access::Read,
    };
    let is_optional = text.ends_with('?') || text == "...";
    let text = text.trim_start_matches(['=', '&']).trim_end_matches('?');
    let (text, second) = text.split_once('|').map_or((text, None), |(first, second)| (first, Some(size(second))));
    let groups = [("{", "..}", Shape::Fragment), ("{", "}", Shape::Vector(1)), ("<", ">", Shape::Packed)];
    let (shape, size) = match text {
        "[]" => (Shape::Address, Size::ANY),
        "()" => (Shape::List, Size::ANY),
        "_" => (Shape::Any, Size::ANY),
        "..." => (Shape::Rest, Size::ANY),
        _ => {
            let group = groups.into_iter().find_map(|(open, close, shape)| Some((shape, between(text, open, close)?)));
            let (shape, inner) = group.unwrap_or((Shape::Scalar, text));
            (shape, size(inner))
        }
    };
    OperandRule { access, shape, size, second, is_optional }
}

fn size(text: &str) -> Size {
    let may_be_wider = text.ends_with('+');
    let text = text.trim_end_matches('+');
    let letter = text.bytes().find(u8::is_ascii_uppercase);
    let bits = match text.trim_end_matches(|last: char| last.is_ascii_uppercase()) {
        "*" => return Size::ANY,
        "" | "p" => 1,
        digits => digits.parse().expect("a size is a number"),
    };
    Size { bits, may_be_wider, times: letter }
}
