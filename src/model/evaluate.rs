//! Decision values for batches of rows.

use std::sync::OnceLock;

use fearless_simd::dispatch;
use smallvec::SmallVec;

use super::{Decision, Hyperplane, ModelParts};
use crate::data::Rows;
use crate::kernel::{Aligned, Frame, Kernel, Normal, Panels, Points, Weights, counting, simd};
use crate::memory::few_zeros;
use crate::threads::Threads;
use crate::{Control, Error, Result};

/// Rows that meet the support vectors together.
const BATCH: usize = 48;
/// With several decision functions, kernel values are made for this many vectors at a time.
const GROUP: usize = 256;
/// Past this many decision functions, a whole batch's sums would outgrow the caches.
const MOST_BATCHED_DECISIONS: usize = 20_000;

/// The support vectors in the form that predicts fastest.
pub(super) enum Evaluator {
    /// A linear model: one vector for each decision function.
    Normals(Vec<Normal>),
    /// One decision function, summed as its kernel values are made.
    Single(Frame, Panels<f64>, Weights<f64>),
    /// Several, which share each support vector's kernel value.
    Shared(Frame, Vec<Panels<f64>>, Uses),
}

/// For each support vector, the decision functions that use it, with its coefficient in each.
pub(super) struct Uses {
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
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
        let all = counting(vectors.len());
        let groups = all.chunks(GROUP).map(|ids| Panels::of_rows(&frame, vectors, ids));
        let groups = groups.collect();
        Self::Shared(frame, groups, Uses::new(parts))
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
            Self::Shared(frame, groups, uses) => {
                let points = Points::new(frame, rows, Some(ids));
                if ids.len() > BATCH / 6 {
                    uses.sum::<BATCH>(parts, groups, &points, places, sums);
                } else {
                    for (&place, sums) in
                        places.iter().zip(sums.chunks_mut(parts.decisions.len().max(1)))
                    {
                        uses.sum::<1>(parts, groups, &points, &[place], sums);
                    }
                }
            }
        }
    }
}

impl Uses {
    fn new(parts: &ModelParts) -> Self {
        let mut starts = vec![0; parts.vectors.len() + 1];
        for &vector in parts.decisions.iter().flat_map(|decision| &decision.vectors) {
            starts[vector as usize] += 1;
        }
        for vector in 1..starts.len() {
            starts[vector] += starts[vector - 1];
        }
        let mut entries = vec![(0, 0.0); starts[parts.vectors.len()]];
        for (d, decision) in parts.decisions.iter().enumerate() {
            for (&vector, &coefficient) in decision.vectors.iter().zip(&decision.coefficients) {
                starts[vector as usize] -= 1;
                entries[starts[vector as usize]] = (d, coefficient);
            }
        }
        Self { starts, entries }
    }

    /// Sums every decision function at up to `N` targets, which lie across the vector lanes.
    fn sum<const N: usize>(
        &self,
        parts: &ModelParts,
        groups: &[Panels<f64>],
        points: &Points<f64>,
        targets: &[u32],
        out: &mut [f64],
    ) {
        let mut sums = SmallVec::<[_; 3]>::from_elem([0.0; N], parts.decisions.len());
        let mut values = Aligned::zeros(N * groups.first().map_or(0, Panels::stride));
        for (g, group) in groups.iter().enumerate() {
            let stride = group.stride();
            let mut rows = values.chunks_exact_mut(stride);
            let mut rows = [(); N].map(|()| rows.next().unwrap_or_default());
            group.values(&parts.vectors, points, targets, &mut rows);
            let ranges = self.starts[g * GROUP..].windows(2).take(GROUP);
            let (values, sums) = (&values[..], &mut sums[..]);
            dispatch!(simd::level(), _simd => {
                for (lane, range) in ranges.enumerate() {
                    let column: [f64; N] = std::array::from_fn(|target| values[target * stride + lane]);
                    for &(decision, coefficient) in &self.entries[range[0]..range[1]] {
                        for (sum, value) in sums[decision].iter_mut().zip(column) {
                            *sum += coefficient * value;
                        }
                    }
                }
            });
        }
        for (target, out) in out.chunks_mut(sums.len().max(1)).enumerate() {
            out.iter_mut().zip(&sums).for_each(|(out, sums)| *out = sums[target]);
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
