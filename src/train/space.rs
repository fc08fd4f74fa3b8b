//! The rows in a kernel's feature space.

use super::duplicates::Duplicates;
use crate::data::{Rows, Scaling};
use crate::kernel::{Gram, Kernel, KernelCache};

/// The rows as one scaling and one kernel see them.
pub(crate) struct FeatureSpace<'a> {
    pub kernel: Kernel,
    pub scaling: Option<&'a Scaling>,
    /// What a model keeps of each row.
    pub vectors: &'a Rows<'a>,
    pub gram: &'a Gram<'a>,
    pub cache: KernelCache<'a>,
    pub duplicates: Option<Duplicates>,
}
