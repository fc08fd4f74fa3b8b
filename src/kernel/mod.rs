//! Kernel functions, packed layouts and the vector code that evaluates them.

mod function;
pub(crate) mod simd;

pub use function::Kernel;
