//! The entries of the tables. Files that were written with these must open for good: an existing
//! name or meaning never changes, and anything new needs a new [`VERSION`](crate::VERSION).

use std::collections::BTreeMap;

use ir_core::{AffineOp, Name};
use serde::{Deserialize, Serialize};

pub(crate) const FORMAT: &str = "ir-opt";

/// A position in one of the tables.
pub(crate) type Id = u32;

/// A string, which in MLIR need not be UTF-8.
#[derive(Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = r#"expected a string, or {"hex": DIGITS}"#)]
pub(crate) enum Text {
    Plain(String),
    Bytes { hex: Hex },
}

#[derive(Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
#[derive(Clone)]
pub(crate) struct Hex(pub Vec<u8>);

impl TryFrom<String> for Hex {
    type Error = &'static str;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        const_hex::decode(digits).map(Self).map_err(|_| "expected pairs of hexadecimal digits")
    }
}

impl From<Hex> for String {
    fn from(bytes: Hex) -> Self {
        const_hex::encode(bytes.0)
    }
}

impl Text {
    pub fn new(bytes: &[u8]) -> Self {
        std::str::from_utf8(bytes)
            .map_or_else(|_| Self::Bytes { hex: Hex(bytes.into()) }, |text| Self::Plain(text.into()))
    }

    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Plain(text) => text.as_bytes(),
            Self::Bytes { hex } => &hex.0,
        }
    }

    pub fn name(&self) -> Name {
        Name::new(self.bytes())
    }
}

impl From<Name> for Text {
    fn from(name: Name) -> Self {
        Self::new(name.as_bytes())
    }
}

/// Named attributes: an object, unless a name is not UTF-8.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected an object of attribute numbers, or a list of [name, number] pairs")]
pub(crate) enum Entries {
    Object(BTreeMap<String, Id>),
    Pairs(Vec<(Text, Id)>),
}

impl Default for Entries {
    fn default() -> Self {
        Self::Object(BTreeMap::new())
    }
}

/// An integer or a float; its type is given elsewhere.
#[derive(Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields, expecting = r#"expected a number, a string of digits, or {"bits": "0x..."}"#)]
pub(crate) enum Number {
    Integer(i64),
    Float(f64),
    /// An integer that a reader with only doubles would round.
    Digits(String),
    /// A float that is not exactly a finite double.
    Bits {
        bits: String,
    },
}

/// A stride or an extent; `None` is `?`.
pub(crate) type Extent = Option<Number>;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OpEntry {
    pub name: Text,
    #[serde(default)]
    pub operands: Vec<Id>,
    #[serde(default)]
    pub results: Vec<Id>,
    #[serde(default)]
    pub properties: Entries,
    /// What an unregistered op has in place of named properties.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opaque_properties: Option<Id>,
    /// The text of a carried op.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub carried: Option<CarriedEntry>,
    #[serde(default)]
    pub attributes: Entries,
    #[serde(default)]
    pub regions: Vec<Vec<Id>>,
    #[serde(default)]
    pub successors: Vec<Id>,
    pub location: Option<Id>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct CarriedEntry {
    pub pieces: Vec<PieceEntry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub names: Vec<NameEntry>,
    /// For each region, the names of its arguments; `None` if its first block has a label.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<Option<Vec<u32>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub result_groups: Vec<u32>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ends_in_location: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = r#"expected text, or a hole such as {"operand": 0}"#)]
pub(crate) enum PieceEntry {
    Text(String),
    Hole(HoleEntry),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum HoleEntry {
    Operand(u32),
    Successor(u32),
    Region(u32),
    Name(u32),
    ArgumentLocation(u32, u32),
    /// Each with how it was written.
    Type(Id, String),
    Attribute(Id, String),
    /// `dense_resource<key>`
    Resource(Text),
    LineBreak {},
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NameEntry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spelling: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operand: Option<u32>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct BlockEntry {
    #[serde(default)]
    pub arguments: Vec<Id>,
    #[serde(default)]
    pub ops: Vec<Id>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ValueEntry {
    pub r#type: Id,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<Id>,
    /// Only a block's argument has its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Id>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Sign {
    Signless,
    Signed,
    Unsigned,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum TypeEntry {
    Integer { width: u32, signedness: Sign },
    Index {},
    Float { format: String },
    None {},
    Unknown {},
    Complex { element: Id },
    Tuple { elements: Vec<Id> },
    Function { inputs: Vec<Id>, results: Vec<Id> },
    Vector { shape: Vec<Extent>, scalable: Vec<bool>, element: Id },
    Tensor { shape: Option<Vec<Extent>>, element: Id, encoding: Option<Id> },
    Memref { shape: Option<Vec<Extent>>, element: Id, layout: Option<Id>, memory_space: Option<Id> },
    Dialect(DialectEntry),
}

/// A dialect's type or attribute. Its text is what counts, so that the file opens whether or not the
/// reader knows the dialect, and however it stores the parameters.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DialectEntry {
    pub name: String,
    pub text: String,
    /// The types (`!name`) and attributes (`#name`) that the text mentions by an alias.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub aliases: BTreeMap<String, Id>,
    /// The attributes that the text spells as `distinct[N]`, where `N` is the attribute's number.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub distinct: Vec<Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameters: Option<Vec<Option<Id>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cases: Option<Vec<String>>,
}

/// An affine expression in postfix order: `d0`, `s0`, integers and [`OPERATORS`].
pub(crate) type Postfix = Vec<Number>;

pub(crate) const OPERATORS: [(&str, AffineOp); 5] = [
    ("+", AffineOp::Add),
    ("*", AffineOp::Mul),
    ("mod", AffineOp::Mod),
    ("floordiv", AffineOp::FloorDiv),
    ("ceildiv", AffineOp::CeilDiv),
];

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Constraint {
    pub expression: Postfix,
    pub is_equality: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum AttrEntry {
    Unit {},
    Integer { r#type: Id, value: Number },
    Float { r#type: Id, value: Number },
    String { value: Text, r#type: Option<Id> },
    Type { r#type: Id },
    Array { elements: Vec<Id> },
    Dictionary { entries: Entries },
    SymbolRef { path: Vec<Text> },
    AffineMap { dims: u32, symbols: u32, results: Vec<Postfix> },
    IntegerSet { dims: u32, symbols: u32, constraints: Vec<Constraint> },
    Strided { strides: Vec<Extent>, offset: Extent },
    DenseArray { element: Id, values: Vec<Number> },
    Dense { r#type: Id, values: Vec<Number> },
    DenseBytes { r#type: Id, hex: Hex },
    DenseStrings { r#type: Id, values: Vec<Text> },
    Sparse { r#type: Id, indices: Id, values: Id },
    DenseResource { r#type: Id, key: Text },
    Distinct { referenced: Id },
    Location { location: Id },
    Dialect(DialectEntry),
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum LocationEntry {
    Unknown {},
    File { file: Text, line: u32, column: u32 },
    FileRange { file: Text, line: u32, column: u32, end_line: u32, end_column: u32 },
    Named { name: Text, child: Id },
    CallSite { callee: Id, caller: Id },
    Fused { locations: Vec<Id>, metadata: Option<Id> },
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Section {
    Dialect,
    External,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Contents {
    Blob { alignment: u32, hex: Hex },
    String(Text),
    Bool(bool),
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ResourceEntry {
    pub section: Section,
    pub owner: Text,
    pub key: Text,
    pub value: Contents,
}
