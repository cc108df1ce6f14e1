//! The types of registers and variables.

use ir_core::{Attr, Next, OpParser, ParametricDef, ParseResult, Type, TypeKind};

use crate::isa::words::{self, SPACES, TYPES};

/// `!ptx.reg<v4 f32>`: a register, which instructions read and write.
pub(super) static REGISTER: ParametricDef = ParametricDef::new("ptx.reg").encoded().syntax(
    &|parser| parse_type(parser, Some(Space::REG)),
    &|writer, parameters| {
        writer.text(&type_text(parameters));
    },
);

/// `!ptx.var<shared b8[64] align 4>`: a variable in any other state space.
pub(super) static VARIABLE: ParametricDef =
    ParametricDef::new("ptx.var").encoded().syntax(&|parser| parse_type(parser, None), &|writer, parameters| {
        writer.text(&type_text(parameters));
    });

/// `!ptx.callees`: what is known of the targets of an indirect call.
pub(crate) static CALLEES: ParametricDef = ParametricDef::new("ptx.callees");

/// A state space, by its place in [`SPACES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Space(usize);

impl Space {
    pub const REG: Self = Self(0);

    pub fn named(name: &str) -> Option<Self> {
        SPACES.iter().position(|space| *space == name).map(Self)
    }

    pub fn name(self) -> &'static str {
        SPACES[self.0]
    }
}

/// A type of PTX, by its place in [`TYPES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Scalar(usize);

impl Scalar {
    pub fn named(name: &str) -> Option<Self> {
        TYPES.iter().position(|entry| entry.0 == name).map(Self)
    }

    pub fn name(self) -> &'static str {
        TYPES[self.0].0
    }

    #[inline]
    pub fn bits(self) -> u32 {
        TYPES[self.0].1
    }
}

/// What `.ptr` says about the memory that a parameter points to.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Pointee {
    pub space: Option<Space>,
    pub align: Option<i64>,
}

/// All that a declaration says besides the name.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Storage<'a> {
    pub space: Space,
    /// The `2` of `.const[2]`.
    pub bank: Option<i64>,
    pub lanes: u32,
    pub scalar: Scalar,
    pub align: Option<i64>,
    pub pointee: Option<Pointee>,
    /// Of an array; [`UNSIZED`] stands for `[]`.
    pub extents: &'a [i64],
}

pub(crate) const UNSIZED: i64 = -1;
/// A type's one parameter is an array of its fields, with this for those that are not given.
const ABSENT: i64 = -1;

impl Storage<'static> {
    pub fn new(space: Space, scalar: Scalar) -> Self {
        Self { space, bank: None, lanes: 1, scalar, align: None, pointee: None, extents: &[] }
    }

    #[inline]
    pub fn of(ty: Type) -> Option<Self> {
        match *ty.kind() {
            TypeKind::Dialect { def, parameters } if *def == REGISTER || *def == VARIABLE => Self::decode(parameters),
            _ => None,
        }
    }

    #[inline]
    fn decode(parameters: &[Attr]) -> Option<Self> {
        let (fields, extents) = parameters.first()?.as_int_array()?.split_first_chunk()?;
        let &[space, bank, lanes, scalar, align, is_pointer, pointee_space, pointee_align] = fields;
        let given = |field: i64| (field != ABSENT).then_some(field);
        let pointee =
            Pointee { space: given(pointee_space).map(|space| Space(space as usize)), align: given(pointee_align) };
        Some(Self {
            space: Space(space as usize),
            bank: given(bank),
            lanes: lanes as u32,
            scalar: Scalar(scalar as usize),
            align: given(align),
            pointee: (is_pointer != 0).then_some(pointee),
            extents,
        })
    }
}

impl Storage<'_> {
    fn encode(&self) -> Attr {
        let pointee = self.pointee.unwrap_or_default();
        let fields = [
            self.space.0 as i64,
            self.bank.unwrap_or(ABSENT),
            self.lanes.into(),
            self.scalar.0 as i64,
            self.align.unwrap_or(ABSENT),
            self.pointee.is_some().into(),
            pointee.space.map_or(ABSENT, |space| space.0 as i64),
            pointee.align.unwrap_or(ABSENT),
        ];
        Attr::i64_array(&[&fields, self.extents].concat())
    }

    pub fn ty(&self) -> Type {
        if self.space == Space::REG { &REGISTER } else { &VARIABLE }.ty(&[self.encode()])
    }

    /// Writes `[2][]`.
    pub fn write_extents(&self, out: &mut String) {
        for &extent in self.extents {
            let mut digits = itoa::Buffer::new();
            out.extend(["[", if extent == UNSIZED { "" } else { digits.format(extent) }, "]"]);
        }
    }

    /// As [`parse`] reads it.
    pub fn text(&self, shows_space: bool) -> String {
        let mut text = String::new();
        let number = |before: &str, value: Option<i64>, after: &str| {
            value.map(|value| format!("{before}{value}{after}")).unwrap_or_default()
        };
        if shows_space {
            text.extend([self.space.name(), &number("[", self.bank, "]"), " "]);
        }
        text.extend([&number("v", (self.lanes > 1).then_some(self.lanes.into()), " "), self.scalar.name()]);
        self.write_extents(&mut text);
        text += &number(" align ", self.align, "");
        if let Some(pointee) = self.pointee {
            text += " ptr";
            text.extend(pointee.space.into_iter().flat_map(|space| [" ", space.name()]));
            text += &number(" align ", pointee.align, "");
        }
        text
    }
}

fn type_text(parameters: &[Attr]) -> String {
    let text = Storage::decode(parameters).map(|storage| storage.text(storage.space != Space::REG));
    format!("<{}>", text.unwrap_or_default())
}

fn parse_type(parser: &mut OpParser<'_>, space: Option<Space>) -> ParseResult<Vec<Attr>> {
    parser.expect("<")?;
    if parser.at("reg") {
        return Err(parser.error(parser.position(), "the type of a register is written as in `!ptx.reg<b32>`"));
    }
    let ty = parse(parser, space)?;
    parser.expect(">")?;
    Ok(Storage::of(ty).iter().map(Storage::encode).collect())
}

/// storage = (space ("[" bank "]")?)? ("v2" | "v4" | "v8")? type ("[" extent? "]")* align? ("ptr" space? align?)?
///
/// The space is written unless `implied` gives it.
pub(super) fn parse(parser: &mut OpParser<'_>, implied: Option<Space>) -> ParseResult<Type> {
    fn size(parser: &mut OpParser<'_>) -> ParseResult<i64> {
        if parser.next() == Next::Integer { parser.integer() } else { Err(parser.expected("a size")) }
    }
    fn align(parser: &mut OpParser<'_>) -> ParseResult<Option<i64>> {
        parser.eat("align").then(|| size(parser)).transpose()
    }
    fn extent(parser: &mut OpParser<'_>) -> ParseResult<i64> {
        let extent = if parser.at("]") { UNSIZED } else { size(parser)? };
        parser.expect("]").map(|()| extent)
    }
    let space = |parser: &mut OpParser<'_>| SPACES.iter().position(|name| parser.eat(name)).map(Space);
    let own_space = implied.or_else(|| space(parser)).ok_or_else(|| parser.expected("a state space"))?;
    let bank = (own_space.name() == "const" && parser.eat("[")).then(|| extent(parser)).transpose()?;
    let lanes = ["v2", "v4", "v8"].into_iter().find(|word| parser.eat(word)).and_then(words::lanes).unwrap_or(1);
    let scalar = TYPES.iter().position(|entry| parser.eat(entry.0)).map(Scalar);
    let scalar = scalar.ok_or_else(|| parser.expected("a type of PTX, such as `b32`"))?;
    let mut extents = Vec::new();
    while parser.eat("[") {
        extents.push(extent(parser)?);
    }
    let own_align = align(parser)?;
    let pointee = if parser.eat("ptr") { Some(Pointee { space: space(parser), align: align(parser)? }) } else { None };
    Ok(Storage { space: own_space, bank, lanes, scalar, align: own_align, pointee, extents: &extents }.ty())
}
