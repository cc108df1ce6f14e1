//! The numbers that the format fixes.

use ir_core::FloatFormat;

pub(crate) const MAGIC: &[u8] = b"ML\xEFR";
pub(crate) const PADDING: u8 = 0xCB;
/// Set in the first byte of a section that states an alignment.
pub(crate) const ALIGNED: u8 = 0x80;

/// The producer of our files. In their text entries, `distinct[N]` is the attribute number N of the file; in those
/// of MLIR the number means nothing outside its entry.
pub(crate) const PRODUCER: &[u8] = b"ir-opt";

/// The first version that has each feature.
pub(crate) mod since {
    pub const DIALECT_VERSIONS: u64 = 1;
    pub const REGION_SECTIONS: u64 = 2;
    pub const USE_ORDERS: u64 = 3;
    pub const OPTIONAL_ARGUMENT_LOCATIONS: u64 = 4;
    pub const OP_NAME_COUNT: u64 = 4;
    pub const PROPERTIES: u64 = 5;
    pub const NATIVE_SEGMENTS: u64 = 6;
}

pub(crate) mod section {
    pub const STRINGS: u8 = 0;
    pub const DIALECTS: u8 = 1;
    pub const ITEMS: u8 = 2;
    pub const ITEM_SIZES: u8 = 3;
    pub const OPS: u8 = 4;
    pub const RESOURCES: u8 = 5;
    pub const RESOURCE_SIZES: u8 = 6;
    pub const DIALECT_VERSION: u8 = 7;
    pub const PROPERTIES: u8 = 8;

    /// What messages call each.
    pub const NAMES: [&str; 9] = [
        "string section",
        "dialect section",
        "attribute and type section",
        "attribute and type offset section",
        "IR section",
        "resource section",
        "resource offset section",
        "dialect version section",
        "properties section",
    ];
}

/// The bits that say which parts an op has.
pub(crate) mod has {
    pub const ATTRIBUTES: u8 = 1;
    pub const RESULTS: u8 = 1 << 1;
    pub const OPERANDS: u8 = 1 << 2;
    pub const SUCCESSORS: u8 = 1 << 3;
    pub const REGIONS: u8 = 1 << 4;
    pub const USE_ORDERS: u8 = 1 << 5;
    pub const PROPERTIES: u8 = 1 << 6;
}

pub(crate) mod resource_kind {
    pub const BLOB: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const STRING: u8 = 2;
}

/// The codes of `builtin`'s attributes.
pub(crate) mod attr_code {
    pub const ARRAY: u64 = 0;
    pub const DICTIONARY: u64 = 1;
    pub const STRING: u64 = 2;
    pub const TYPED_STRING: u64 = 3;
    pub const FLAT_SYMBOL: u64 = 4;
    pub const SYMBOL: u64 = 5;
    pub const TYPE: u64 = 6;
    pub const UNIT: u64 = 7;
    pub const INTEGER: u64 = 8;
    pub const FLOAT: u64 = 9;
    pub const CALL_SITE: u64 = 10;
    pub const FILE_POSITION: u64 = 11;
    pub const FUSED: u64 = 12;
    pub const FUSED_WITH_METADATA: u64 = 13;
    pub const NAMED_LOCATION: u64 = 14;
    pub const UNKNOWN_LOCATION: u64 = 15;
    pub const DENSE_RESOURCE: u64 = 16;
    pub const DENSE_ARRAY: u64 = 17;
    pub const DENSE: u64 = 18;
    pub const DENSE_STRINGS: u64 = 19;
    pub const SPARSE: u64 = 20;
    pub const DISTINCT: u64 = 21;
    pub const FILE_RANGE: u64 = 22;
}

/// The codes of `builtin`'s types, apart from [`FLOAT_CODES`].
pub(crate) mod type_code {
    pub const INTEGER: u64 = 0;
    pub const INDEX: u64 = 1;
    pub const FUNCTION: u64 = 2;
    pub const COMPLEX: u64 = 9;
    pub const MEMREF: u64 = 10;
    pub const MEMREF_IN_SPACE: u64 = 11;
    pub const NONE: u64 = 12;
    pub const TENSOR: u64 = 13;
    pub const ENCODED_TENSOR: u64 = 14;
    pub const TUPLE: u64 = 15;
    pub const UNRANKED_MEMREF: u64 = 16;
    pub const UNRANKED_MEMREF_IN_SPACE: u64 = 17;
    pub const UNRANKED_TENSOR: u64 = 18;
    pub const VECTOR: u64 = 19;
    pub const SCALABLE_VECTOR: u64 = 20;
}

const FLOAT_CODES: [(u64, &str); 6] = [(3, "bf16"), (4, "f16"), (5, "f32"), (6, "f64"), (7, "f80"), (8, "f128")];

/// Releases after MLIR 22 have codes for these too. We write them as text, which all releases read.
#[rustfmt::skip]
const LATER_FLOAT_CODES: [(u64, &str); 12] = [
    (21, "tf32"), (22, "f8E5M2"), (23, "f8E4M3"), (24, "f8E4M3FN"), (25, "f8E5M2FNUZ"), (26, "f8E4M3FNUZ"),
    (27, "f8E4M3B11FNUZ"), (28, "f8E3M4"), (29, "f4E2M1FN"), (30, "f6E2M3FN"), (31, "f6E3M2FN"), (32, "f8E8M0FNU"),
];

pub(crate) fn float_of_code(code: u64) -> Option<FloatFormat> {
    FloatFormat::from_name(FLOAT_CODES.iter().chain(&LATER_FLOAT_CODES).find(|row| row.0 == code)?.1)
}

pub(crate) fn code_of_float(format: FloatFormat) -> Option<u64> {
    FLOAT_CODES.iter().find(|row| row.1 == format.name()).map(|row| row.0)
}
