//! What a model tells about itself.

use super::{Decision, Hyperplane, Model, ModelParts, evaluate};
use crate::data::{Label, Rows, Scaling};
use crate::kernel::Kernel;

/// What training knows and a model file does not keep.
#[derive(Clone)]
pub(crate) struct Training {
    pub support_rows: Vec<u32>,
    pub steps: Vec<u64>,
}

impl Model {
    pub(crate) fn with_training(self, training: Training) -> Self {
        Self { training: Some(training), ..self }
    }

    /// Everything that a model file holds.
    pub fn parts(&self) -> &ModelParts {
        &self.parts
    }

    /// Takes the model apart.
    pub fn into_parts(self) -> ModelParts {
        self.parts
    }

    /// The classes in order; empty unless it classifies.
    pub fn classes(&self) -> &[Label] {
        &self.parts.classes
    }

    /// The number of columns in the training rows.
    pub fn features(&self) -> usize {
        self.parts.vectors.features()
    }

    /// A name for each feature, or none if the training data had none.
    pub fn feature_names(&self) -> &[String] {
        &self.parts.schema.feature_names
    }

    /// What is applied to rows before the kernel.
    pub fn scaling(&self) -> Option<&Scaling> {
        self.parts.scaling.as_ref()
    }

    /// The support vectors, after scaling, grouped by class; but see [`Model::holds_only_weights`].
    pub fn support_vectors(&self) -> &Rows<'static> {
        &self.parts.vectors
    }

    /// The training row that each support vector is. `None` unless the model comes from training.
    pub fn support_rows(&self) -> Option<&[u32]> {
        Some(&self.training.as_ref()?.support_rows)
    }

    /// The coefficients and b of each pair of classes, in the order of [`pairs`](super::pairs).
    /// Other tasks have a single decision function.
    pub fn decisions(&self) -> &[Decision] {
        &self.parts.decisions
    }

    /// The SMO steps that each of [`Model::decisions`] took. `None` unless the model comes from
    /// training.
    pub fn steps(&self) -> Option<&[u64]> {
        Some(&self.training.as_ref()?.steps)
    }

    /// A linear model's decision functions, with its scaling folded in.
    pub fn hyperplanes(&self) -> Option<Vec<Hyperplane>> {
        let hyperplane = |decision| evaluate::hyperplane(&self.parts, decision);
        (self.parts.kernel == Kernel::Linear)
            .then(|| self.parts.decisions.iter().map(hyperplane).collect())
    }
}
