//! Sums of kernel values: over the [`Gram`] matrix in training, and over a model's [`Expansion`].

mod bound;
mod expansion;
mod expansion_set;
mod explicit;
mod gram;
mod linear;
mod plain;
#[cfg(feature = "probe")]
pub(crate) mod probe;
mod symmetric;
mod wide;

pub(crate) use bound::{Bounded, SignedTerms, sums_clear_of};
pub(crate) use expansion::{Expansion, PackedExpansion};
pub(crate) use expansion_set::{BATCH, BATCH_POINTS, ExpansionSet};
pub(crate) use gram::{Gram, GramIn, Matrix};
pub(crate) use linear::Normal;
