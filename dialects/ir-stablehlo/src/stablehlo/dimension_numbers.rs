//! The attributes that say which dimension plays which part in a product, a convolution, a gather or a scatter.

use ir_core::{Attr, Next, OpParser, ParametricDef, ParseResult, Writer};

use crate::shared::constants::i64_attr;
use crate::shared::dims::{number, numbers};
use crate::shared::fields::{self, Field};

const DOT_FIELDS: &[Field] = &[
    Field::List("lhs_batching_dimensions"),
    Field::List("rhs_batching_dimensions"),
    Field::List("lhs_contracting_dimensions"),
    Field::List("rhs_contracting_dimensions"),
];

pub(crate) static DOT: ParametricDef = ParametricDef::new("stablehlo.dot")
    .encoded()
    .syntax(&|p| fields::parse(p, DOT_FIELDS), &|w, values| fields::print(w, DOT_FIELDS, values));

#[derive(Clone, Copy)]
pub(crate) struct DotDims {
    pub lhs_batching: &'static [i64],
    pub rhs_batching: &'static [i64],
    pub lhs_contracting: &'static [i64],
    pub rhs_contracting: &'static [i64],
}

impl DotDims {
    pub fn of(attr: Attr) -> Option<Self> {
        Self::from_parameters(DOT.parameters_of(attr)?)
    }

    /// From a list that starts with the four.
    pub fn from_parameters(values: &[Attr]) -> Option<Self> {
        let [lhs_batching, rhs_batching, lhs_contracting, rhs_contracting] = values.first_chunk()?.map(numbers);
        Some(Self { lhs_batching, rhs_batching, lhs_contracting, rhs_contracting })
    }
}

const GATHER_FIELDS: &[Field; 6] = &[
    Field::List("offset_dims"),
    Field::List("collapsed_slice_dims"),
    Field::List("operand_batching_dims"),
    Field::List("start_indices_batching_dims"),
    Field::List("start_index_map"),
    Field::Number("index_vector_dim"),
];

const SCATTER_FIELDS: &[Field; 6] = &[
    Field::List("update_window_dims"),
    Field::List("inserted_window_dims"),
    Field::List("input_batching_dims"),
    Field::List("scatter_indices_batching_dims"),
    Field::List("scatter_dims_to_operand_dims"),
    Field::Number("index_vector_dim"),
];

pub(crate) static GATHER: ParametricDef = ParametricDef::new("stablehlo.gather")
    .encoded()
    .syntax(&|p| fields::parse(p, GATHER_FIELDS), &|w, values| fields::print(w, GATHER_FIELDS, values));

pub(crate) static SCATTER: ParametricDef = ParametricDef::new("stablehlo.scatter")
    .encoded()
    .syntax(&|p| fields::parse(p, SCATTER_FIELDS), &|w, values| fields::print(w, SCATTER_FIELDS, values));

/// A list of dimensions, and its name in the text.
#[derive(Clone, Copy)]
pub(crate) struct NamedDims {
    pub name: &'static str,
    pub dims: &'static [i64],
}

/// The dimension numbers of a gather or a scatter, which mirror each other. The *windows* are the result of a
/// gather, and the updates of a scatter.
#[derive(Clone, Copy)]
pub(crate) struct IndexingDims {
    /// The dimensions of the windows that run through one window.
    pub window: NamedDims,
    /// The dimensions of the operand that a window lacks.
    pub collapsed: NamedDims,
    pub operand_batching: NamedDims,
    pub indices_batching: NamedDims,
    /// The dimension of the operand for each entry of an index vector.
    pub index_map: NamedDims,
    pub index_vector_dim: i64,
}

impl IndexingDims {
    pub fn of(attr: Attr) -> Option<Self> {
        let fields = if GATHER.describes(attr) { GATHER_FIELDS } else { SCATTER_FIELDS };
        let values: &[Attr; 6] = GATHER.parameters_of(attr).or(SCATTER.parameters_of(attr))?.try_into().ok()?;
        let [window, collapsed, operand_batching, indices_batching, index_map] =
            std::array::from_fn(|index| NamedDims { name: fields[index].name(), dims: numbers(values[index]) });
        let index_vector_dim = number(values[5]);
        Some(Self { window, collapsed, operand_batching, indices_batching, index_map, index_vector_dim })
    }
}

const CONV_FIELDS: &[Field] = &[
    Field::Number("input_batch_dimension"),
    Field::Number("input_feature_dimension"),
    Field::List("input_spatial_dimensions"),
    Field::Number("kernel_input_feature_dimension"),
    Field::Number("kernel_output_feature_dimension"),
    Field::List("kernel_spatial_dimensions"),
    Field::Number("output_batch_dimension"),
    Field::Number("output_feature_dimension"),
    Field::List("output_spatial_dimensions"),
];

/// What stands before each of a convolution's three layouts, and the letters in it.
const CONV_LAYOUTS: [(&str, [&str; 2]); 3] = [("", ["b", "f"]), ("x", ["i", "o"]), ("->", ["b", "f"])];

pub(crate) static CONV: ParametricDef = ParametricDef::new("stablehlo.conv").encoded().syntax(&parse_conv, &print_conv);

/// Where the dimensions of one tensor of a convolution are.
#[derive(Clone, Copy)]
pub(crate) struct ConvLayout {
    /// The batch and the features; for the kernel, the input and the output features.
    pub lettered: [i64; 2],
    pub spatial: &'static [i64],
}

impl ConvLayout {
    /// Those of the input, the kernel and the output.
    pub fn all_of(attr: Attr) -> Option<[Self; 3]> {
        Self::from_parameters(CONV.parameters_of(attr)?)
    }

    fn from_parameters(values: &[Attr]) -> Option<[Self; 3]> {
        let triples: &[[Attr; 3]; 3] = values.as_chunks().0.try_into().ok()?;
        let layout = |[first, second, spatial]: [Attr; 3]| Self {
            lettered: [number(first), number(second)],
            spatial: numbers(spatial),
        };
        Some(triples.map(layout))
    }

    /// What is written at each position, unless the dimensions are no permutation.
    fn spelled(self, letters: [&str; 2]) -> Option<Vec<String>> {
        let mut words = vec![String::new(); self.spatial.len() + 2];
        let names = letters.map(String::from).into_iter().chain((0..).map(|spatial: usize| spatial.to_string()));
        for (&dim, name) in self.lettered.iter().chain(self.spatial).zip(names) {
            *words.get_mut(usize::try_from(dim).ok()?).filter(|word| word.is_empty())? = name;
        }
        Some(words)
    }
}

/// conv = "<" (layouts ">" | "raw" entries)
fn parse_conv(p: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    p.expect("<")?;
    if p.eat("raw") {
        return fields::parse_entries(p, CONV_FIELDS);
    }
    let values = parse_layouts(p)?;
    p.expect(">").map(|()| values)
}

fn print_conv(w: &mut Writer<'_>, values: &[Attr]) {
    match spell_layouts(values) {
        Some(text) => _ = w.text("<").text(&text).text(">"),
        None => fields::print_entries(w.text("<raw "), CONV_FIELDS, values),
    }
}

/// layouts = layout "x" layout "->" layout
pub(crate) fn parse_layouts(p: &mut OpParser<'_>) -> ParseResult<Vec<Attr>> {
    let mut values = Vec::new();
    for (separator, letters) in CONV_LAYOUTS {
        if !separator.is_empty() {
            p.expect(separator)?;
        }
        values.extend(parse_layout(p, letters)?);
    }
    Ok(values)
}

/// layout = "[" (letter | integer) % "," "]"
fn parse_layout(p: &mut OpParser<'_>, letters: [&str; 2]) -> ParseResult<[Attr; 3]> {
    let start = p.position();
    let [first, second] = letters;
    // The letters come first, then the spatial dimensions.
    let places = p.list("[", "]", |p| match letters.iter().position(|letter| p.eat(letter)) {
        Some(letter) => Ok(letter as i64),
        None if p.next() == Next::Integer => Ok(p.integer()?.saturating_add(2)),
        None => Err(p.expected(&format!("`{first}`, `{second}` or the number of a spatial dimension"))),
    })?;
    let mut dims: Vec<i64> = (0..places.len() as i64).collect();
    dims.sort_by_key(|&dim| places[dim as usize]);
    if dims.len() < 2 || dims.iter().zip(0..).any(|(&dim, place)| places[dim as usize] != place) {
        let message = format!("this must have `{first}`, `{second}` and the spatial dimensions from 0 up, each once");
        return Err(p.error(start, message));
    }
    Ok([i64_attr(dims[0]), i64_attr(dims[1]), Attr::i64_array(&dims[2..])])
}

/// `[b, 0, f]x[0, i, o]->[b, 0, f]`, if that can say it.
pub(crate) fn spell_layouts(values: &[Attr]) -> Option<String> {
    let mut text = String::new();
    for (layout, (separator, letters)) in ConvLayout::from_parameters(values)?.into_iter().zip(CONV_LAYOUTS) {
        text.extend([separator, "[", &layout.spelled(letters)?.join(", "), "]"]);
    }
    Some(text)
}
