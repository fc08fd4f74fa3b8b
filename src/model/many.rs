//! So many decision functions that each is summed only when it is needed.

use super::parts::{Decision, ModelParts};
use super::vote::vote_lazily;
use crate::data::Rows;
use crate::kernel::{BATCH_POINTS, Coordinates, Id, Panels, Points};
use crate::memory::Buffer;

/// The rows whose kernel values are held at once.
pub(super) const BATCH: usize = 6;

pub(super) struct Many {
    pub coordinates: Coordinates,
    panels: Panels<f64>,
}

impl Many {
    pub fn new(coordinates: Coordinates, vectors: &Rows) -> Self {
        Self {
            panels: Panels::of_rows(&coordinates, vectors, &u32::all(vectors.len())),
            coordinates,
        }
    }

    /// Hands `each` the place of each of up to [`BATCH`] rows, and its kernel values.
    fn for_each(
        &self,
        parts: &ModelParts,
        rows: &Rows,
        ids: &[u32],
        mut each: impl FnMut(usize, &[f64]),
    ) {
        let stride = self.panels.stride().max(1);
        let mut values = Buffer::zeros(ids.len() * stride);
        let mut by_row = Vec::from_iter(values.chunks_exact_mut(stride));
        let points = Points::new(&self.coordinates, rows, Some(ids));
        self.panels.values(&parts.vectors, &points, &BATCH_POINTS[..ids.len()], &mut by_row);
        by_row.iter().enumerate().for_each(|(i, values)| each(i, values));
    }

    /// Writes every decision function's sum, row by row.
    pub fn sums(&self, parts: &ModelParts, rows: &Rows, ids: &[u32], sums: &mut [f64]) {
        self.for_each(parts, rows, ids, |i, values| {
            let sums = sums[i * parts.decisions.len()..].iter_mut();
            sums.zip(&parts.decisions).for_each(|(out, decision)| *out = sum(decision, values));
        });
    }

    /// Each row's class by vote, unless its values overflow.
    pub fn winners(&self, parts: &ModelParts, rows: &Rows, ids: &[u32]) -> Vec<Option<usize>> {
        let mut winners = Vec::with_capacity(ids.len());
        self.for_each(parts, rows, ids, |_, values| {
            let later_wins = |pair: usize| {
                let decision = &parts.decisions[pair];
                sum(decision, values) - decision.b > 0.0
            };
            let is_finite = values[..parts.vectors.len()].iter().all(|value| value.is_finite());
            winners.push(is_finite.then(|| vote_lazily(parts.classes.len(), later_wins)));
        });
        winners
    }
}

fn sum(decision: &Decision, values: &[f64]) -> f64 {
    let terms = decision.vectors.iter().zip(&decision.coefficients);
    terms.fold(0.0, |sum, (&vector, coefficient)| sum + coefficient * values[vector as usize])
}
