//! A linear model that holds its weights in place of its support vectors.

use super::evaluate::normal;
use super::{Decision, Model, ModelParts, pairs};
use crate::data::Rows;
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::limits;
use crate::memory::{self, Buffer};

/// Support vectors with fewer values than this are small enough to keep.
const LEAST_VALUES: usize = 1 << 13;

impl Model {
    /// The number of support vectors that training found.
    pub fn support_vector_count(&self) -> usize {
        self.support_vector_counts().iter().sum()
    }

    /// That number for each class, or alone if the model does not classify.
    pub fn support_vector_counts(&self) -> Vec<usize> {
        match &self.replaced_vectors {
            Some(counts) => counts.clone(),
            None if self.parts.classes.is_empty() => vec![self.parts.vectors.len()],
            None => self.parts.class_sizes.clone(),
        }
    }

    /// Whether this is a linear model from a file that held only its weights. Each decision
    /// function's w then stands among the [`Model::support_vectors`], with a coefficient of 1.
    pub fn holds_only_weights(&self) -> bool {
        self.replaced_vectors.is_some()
    }

    /// [`Model::new`] from an edited copy of this model's parts. If its vectors are weights, they
    /// still stand for the same support vectors.
    pub fn with_parts(&self, parts: ModelParts) -> Result<Self> {
        Self::new(parts)?.standing_for(self.replaced_vectors.clone())
    }

    /// With `counts`, says that the model's vectors are weights in place of so many support vectors.
    pub(crate) fn standing_for(self, counts: Option<Vec<usize>>) -> Result<Self> {
        let suit = |counts: &Vec<usize>| {
            let total = counts.iter().fold(0usize, |sum, &count| sum.saturating_add(count));
            counts.len() == self.parts.classes.len().max(1) && total <= limits::ROWS
        };
        if counts.as_ref().is_none_or(suit) {
            Ok(Self { replaced_vectors: counts, ..self })
        } else {
            Err(Error::model("the model is not valid: its counts of support vectors are wrong"))
        }
    }

    /// The same decision functions by their weights, if that is the smaller by enough to matter.
    pub(crate) fn by_weights(&self) -> Result<Option<Self>> {
        let Self { parts, .. } = self;
        let (stored, features) = (parts.vectors.stored_values(), parts.vectors.features());
        let most_weights = parts.decisions.len().saturating_mul(features.min(stored));
        let pays = stored >= LEAST_VALUES && most_weights <= stored;
        if parts.kernel != Kernel::Linear || !pays || self.holds_only_weights() {
            return Ok(None);
        }
        let vectors = memory::guarded(parts.vectors.footprint(), || weights(parts))?;
        let mut class_sizes = vec![0; parts.classes.len()];
        pairs(parts.classes.len()).for_each(|(earlier, _)| class_sizes[earlier] += 1);
        let decisions = (0..).zip(&parts.decisions).map(|(own, &Decision { b, .. })| Decision {
            vectors: vec![own],
            coefficients: vec![1.0],
            b,
        });
        let model = Self::new(ModelParts {
            classes: parts.classes.clone(),
            vectors,
            class_sizes,
            decisions: decisions.collect(),
            scaling: parts.scaling.clone(),
            calibration: parts.calibration.clone(),
            schema: parts.schema.clone(),
            ..*parts
        })?;
        model.standing_for(Some(self.support_vector_counts())).map(Some)
    }
}

/// A row for each decision function's w, stored as the support vectors are.
fn weights(parts: &ModelParts) -> Result<Rows<'static>> {
    let features = parts.vectors.features();
    let normals = parts.decisions.iter().map(|decision| normal(parts, decision));
    if !parts.vectors.is_sparse() {
        let mut values = Buffer::zeros(parts.decisions.len() * features);
        for (row, normal) in values.chunks_mut(features).zip(normals) {
            normal.entries().for_each(|(column, weight)| row[column as usize] = weight);
        }
        return Rows::of_dense(values.into(), features);
    }
    let (mut starts, mut columns, mut values) =
        (Buffer::from_iter([0]), Buffer::default(), Buffer::default());
    for normal in normals {
        columns.extend(normal.entries().map(|entry| entry.0));
        values.extend(normal.entries().map(|entry| entry.1));
        starts.push(columns.len());
    }
    Rows::of_sparse(starts.into(), columns.into(), values.into(), features)
}
