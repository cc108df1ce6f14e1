//! OpenACC directives as an MLIR dialect.
