//! PTX as an MLIR dialect.
