//! Decision values for batches of rows.

use super::{Decision, Hyperplane, ModelParts};
use crate::{Control, Result, Rows};

pub(super) struct Evaluator;

impl Evaluator {
    pub fn new(_: &ModelParts) -> Self {
        Self
    }

    pub fn run<T: Send>(
        &self,
        parts: &ModelParts,
        rows: &Rows,
        _: &Control,
        out: &mut [T],
        finish: &(impl Fn(&[f64], &mut [T]) + Sync),
    ) -> Result<()> {
        let scaled = parts.scaling.as_ref().map(|s| s.apply(rows)).transpose()?;
        let share = out.len() / rows.len().max(1);
        for (row, out) in (scaled.as_ref().unwrap_or(rows).iter()).zip(out.chunks_mut(share.max(1)))
        {
            let kernel = |v: u32| {
                (parts.kernel).value(row.entries(), parts.vectors.row(v as usize).entries())
            };
            let values = parts.decisions.iter().map(|d| {
                d.vectors
                    .iter()
                    .zip(&d.coefficients)
                    .map(|(&v, c)| c * kernel(v))
                    .sum::<f64>()
                    - d.b
            });
            finish(&values.collect::<Vec<_>>(), out);
        }
        Ok(())
    }
}

pub(super) fn hyperplane(parts: &ModelParts, decision: &Decision) -> Hyperplane {
    let mut weights = std::collections::BTreeMap::new();
    for (&v, c) in decision.vectors.iter().zip(&decision.coefficients) {
        for (column, value) in parts.vectors.row(v as usize).entries() {
            *weights.entry(column).or_insert(0.0) += c * value;
        }
    }
    Hyperplane {
        weights: weights.into_iter().collect(),
        b: decision.b,
    }
}
