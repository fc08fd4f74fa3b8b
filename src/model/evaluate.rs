//! Decision values for batches of rows.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::{Decision, Hyperplane, ModelParts};
use crate::data::Rows;
use crate::kernel::{BATCH, Bundle, Frame, Kernel, Normal, Panels, Points, Weights, counting};
use crate::memory::few_zeros;
use crate::threads::Threads;
use crate::{Control, Error, Result};

/// Past this many decision functions, a whole batch's sums would outgrow the caches.
const MOST_BATCHED_DECISIONS: usize = 20_000;

/// The support vectors in the form that predicts fastest.
pub(super) enum Evaluator {
    /// A linear model: one vector for each decision function.
    Normals(Vec<Normal>),
    /// One decision function, summed as its kernel values are made.
    Single(Frame, Panels<f64>, Weights<f64>),
    /// Several, which share each support vector's kernel value.
    Shared(Frame, Bundle),
}

impl Evaluator {
    pub fn new(parts: &ModelParts) -> Self {
        let (vectors, decisions) = (&parts.vectors, &parts.decisions);
        let normals_size = decisions.len() * vectors.features().min(vectors.stored_values());
        let kernel = match parts.kernel {
            Kernel::Linear if normals_size <= (1 << 20) + 4 * vectors.stored_values() => {
                return Self::Normals(decisions.iter().map(|d| normal(parts, d)).collect());
            }
            // The same function, but its frame is not centred.
            Kernel::Linear => Kernel::Polynomial { gamma: 1.0, coef0: 0.0, degree: 1 },
            kernel => kernel,
        };
        let frame = Frame::new(kernel, vectors);
        if let [decision] = &decisions[..] {
            let panels = Panels::of_rows(&frame, vectors, &decision.vectors);
            let weights = panels.weigh(&frame, &decision.coefficients);
            return Self::Single(frame, panels, weights);
        }
        let sums = decisions.iter().map(|d| (&d.vectors[..], &d.coefficients[..]));
        let bundle = Bundle::new(&frame, vectors, sums);
        Self::Shared(frame, bundle)
    }

    /// Hands `finish` each row's decision values and that row's equal share of `out`.
    pub fn run<T: Send>(
        &self,
        parts: &ModelParts,
        rows: &Rows,
        control: &Control,
        out: &mut [T],
        finish: &(impl Fn(&[f64], &mut [T]) + Sync),
    ) -> Result<()> {
        check_width(parts, rows)?;
        if out.is_empty() {
            return Ok(());
        }
        let (share, decisions) = (out.len() / rows.len(), parts.decisions.len());
        let row_work = match self {
            Self::Normals(_) => 8 * decisions * (rows.stored_values() / rows.len() + 1),
            Self::Single(frame, ..) | Self::Shared(frame, ..) => {
                2 * frame.cost() * parts.vectors.len()
            }
        };
        let batch = if decisions > MOST_BATCHED_DECISIONS { 1 } else { BATCH };
        let failure = OnceLock::new();
        Threads::run(control, (row_work * rows.len()) as f64, |threads| {
            threads.pieces(out, batch * share, |start, out| {
                let first = start / share;
                let ids: SmallVec<[u32; BATCH]> =
                    (first as u32..).take(out.len() / share).collect();
                match (control.check_cancelled()).and_then(|()| self.values(parts, rows, &ids)) {
                    Ok(values) => {
                        for (i, out) in out.chunks_exact_mut(share).enumerate() {
                            finish(&values[i * decisions..][..decisions], out);
                        }
                    }
                    Err(error) => _ = failure.set(error),
                }
            });
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// The decision values of the rows `ids`, row by row.
    fn values(&self, parts: &ModelParts, rows: &Rows, ids: &[u32]) -> Result<SmallVec<[f64; 8]>> {
        let decisions = parts.decisions.len();
        let too_large = |i: usize| {
            Error::Data(format!("the values in row {} are too large for this model", ids[i]))
        };
        let mut values = few_zeros(ids.len() * decisions);
        if let Some(scaling) = &parts.scaling {
            let overflows = |&i: &usize| scaling.apply(&rows.select(&ids[i..=i])).is_err();
            let scaled = (scaling.apply(&rows.select(ids)))
                .map_err(|_| too_large((0..ids.len()).find(overflows).unwrap_or_default()))?;
            self.add_sums(parts, &scaled, &counting(ids.len()), &mut values);
        } else {
            self.add_sums(parts, rows, ids, &mut values);
        }
        for (value, decision) in values.iter_mut().zip(parts.decisions.iter().cycle()) {
            *value -= decision.b;
        }
        match values.iter().position(|value| !value.is_finite()) {
            Some(at) => Err(too_large(at / decisions)),
            None => Ok(values),
        }
    }

    fn add_sums(&self, parts: &ModelParts, rows: &Rows, ids: &[u32], sums: &mut [f64]) {
        const PLACES: [u32; BATCH] = {
            let (mut places, mut i) = ([0; BATCH], 0);
            while i < BATCH {
                (places[i], i) = (i as u32, i + 1);
            }
            places
        };
        let places = &PLACES[..ids.len()];
        match self {
            Self::Normals(normals) => {
                let pairs = ids.iter().flat_map(|&id| normals.iter().map(move |w| (id, w)));
                for (sum, (id, normal)) in sums.iter_mut().zip(pairs) {
                    *sum += normal.dot(rows.row(id as usize));
                }
            }
            Self::Single(frame, panels, weights) => {
                let points = Points::new(frame, rows, Some(ids));
                panels.add_sums(&parts.vectors, weights, &points, places, sums);
            }
            Self::Shared(frame, bundle) => {
                bundle.sums(&parts.vectors, &Points::new(frame, rows, Some(ids)), places, sums);
            }
        }
    }
}

/// Dense rows of another width are a mistake; sparse ones just leave out zeros.
fn check_width(parts: &ModelParts, rows: &Rows) -> Result<()> {
    let (given, trained) = (rows.features(), parts.vectors.features());
    let is_wrong = match parts.kernel {
        Kernel::Precomputed => !rows.is_sparse() && given < trained,
        _ => !rows.is_sparse() && !parts.vectors.is_sparse() && given != trained,
    };
    if is_wrong {
        return Err(Error::Data(format!(
            "the rows have {given} features, but the model was trained on {trained}"
        )));
    }
    Ok(())
}

fn normal(parts: &ModelParts, decision: &Decision) -> Normal {
    Normal::new(&parts.vectors, &decision.vectors, &decision.coefficients)
}

/// A linear decision function, with the model's scaling folded in.
pub(super) fn hyperplane(parts: &ModelParts, decision: &Decision) -> Hyperplane {
    let mut weights: Vec<(u32, f64)> = normal(parts, decision).entries().collect();
    let mut b = decision.b;
    for (column, weight) in &mut weights {
        if let Some(scale) = parts.scaling.as_ref().and_then(|s| s.of_column(*column)) {
            *weight *= scale.factor;
            b += *weight * scale.shift;
        }
    }
    Hyperplane { weights, b }
}
