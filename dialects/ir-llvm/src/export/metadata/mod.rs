//! The numbered nodes of metadata.

mod hints;
mod module;

use std::fmt;

use ir_core::{Attr, Ir, Op};
use rustc_hash::FxHashMap;

use super::Exported;
use super::debug::DebugInfo;
use super::locations::Place;
use super::text::string;
use crate::attrs::parameters::items;

/// A node that some text refers to.
pub(super) enum Request {
    /// One with these operands.
    Tuple(String),
    /// One that lists the nodes for an array of hints.
    List(Attr),
    /// The same, but a single hint stands for itself.
    OneOrList(Attr),
    /// An `#llvm.loop_annotation`, in a function with this subprogram.
    Loop(Attr, Option<Attr>),
    /// An attribute of debug information.
    Debug(Attr),
    Place(Place),
}

/// The number of a node.
#[derive(Clone, Copy)]
pub(super) struct Node(usize);

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "!{}", self.0)
    }
}

pub(super) struct Metadata<'a> {
    pub ir: &'a Ir,
    pub debug: DebugInfo,
    /// The text of each node. It is empty while the node is only reserved.
    definitions: Vec<String>,
    by_text: FxHashMap<String, Node>,
    pub by_attr: FxHashMap<Attr, Node>,
}

/// A string of metadata.
pub(super) fn text_of(attr: Attr) -> String {
    format!("!{}", string(attr))
}

impl<'a> Metadata<'a> {
    /// `globals` has at least all global variables.
    pub fn new(ir: &'a Ir, globals: &[Op]) -> Self {
        let debug = DebugInfo::new(ir, globals);
        Self { ir, debug, definitions: Vec::new(), by_text: FxHashMap::default(), by_attr: FxHashMap::default() }
    }

    pub fn reserve(&mut self) -> Node {
        self.definitions.push(String::new());
        Node(self.definitions.len() - 1)
    }

    pub fn define(&mut self, node: Node, text: String) {
        self.definitions[node.0] = text;
    }

    /// The one node that has this text.
    pub fn unique(&mut self, text: String) -> Node {
        let next = Node(self.definitions.len());
        *self.by_text.entry(text).or_insert_with_key(|text| {
            self.definitions.push(text.clone());
            next
        })
    }

    pub fn tuple(&mut self, operands: &[String]) -> Node {
        self.unique(format!("!{{{}}}", operands.join(", ")))
    }

    /// A new node whose first operand is itself, which keeps it apart from all others.
    fn self_referring(&mut self, others: &[String]) -> Node {
        let node = self.reserve();
        let others: String = others.iter().map(|other| format!(", {other}")).collect();
        self.define(node, format!("distinct !{{{node}{others}}}"));
        node
    }

    /// The text that refers to the node.
    pub fn resolve(&mut self, request: &Request) -> Exported<String> {
        let node = match request {
            Request::Tuple(operands) => self.tuple(std::slice::from_ref(operands)),
            Request::OneOrList(hints) if let None | Some(&[_]) = hints.as_array() => {
                self.hint(items(Some(*hints)).first().copied().unwrap_or(*hints))?
            }
            Request::List(hints) | Request::OneOrList(hints) => {
                let nodes = self.hints(items(Some(*hints)))?;
                self.tuple(&nodes)
            }
            Request::Loop(annotation, subprogram) => self.loop_annotation(*annotation, *subprogram)?,
            Request::Debug(attr) => return self.debug_node(*attr),
            Request::Place(place) => self.place(place)?,
        };
        Ok(node.to_string())
    }
}
