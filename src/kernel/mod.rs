//! Kernel values. Each folder uses only those before it:
//!
//! 1. `vector`: the two precisions, and loops in the CPU's vectors.
//! 2. `layout`: rows as points, and points packed into panels.
//! 3. `evaluate`: the Gram matrix as the solver sees it, and expansions as a model does.
//! 4. `cache`: stored rows of the Gram matrix, and when storing pays.

mod cache;
mod evaluate;
mod function;
mod index;
mod layout;
mod terms;
mod vector;

pub(crate) use cache::{CacheMemory, CachedRows, KernelCache, OnDemand};
#[cfg(feature = "probe")]
pub(crate) use evaluate::probe;
pub(crate) use evaluate::{
    BATCH, BATCH_POINTS, Bounded, Expansion, ExpansionSet, Gram, GramIn, Matrix, Normal,
    PackedExpansion, SignedTerms,
};
pub use function::Kernel;
pub(crate) use index::{Id, Place, add_at, add_to_some, id_type, pick};
pub(crate) use layout::{Coordinates, Panels, Point, Points, STRIDE_UNIT};
pub(crate) use terms::Terms;
#[cfg(feature = "libsvm")]
pub(crate) use vector::kernel_of_each;
pub(crate) use vector::{MatrixBuffer, Real, TAGS, Vector, add_scaled, dot, load, simd};
