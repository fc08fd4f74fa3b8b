//! One weighted sum of kernel values, kept packed for many evaluations.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use super::bound::{clear_of, error, split};
use super::points::SINGLE_RANGE;
use super::{BATCH, Frame, Kernel, PLACES, Panels, Points, Terms, Weights, counting};
use crate::data::Rows;
use crate::threads::Threads;

/// Σ `weights` × K(x, the rows `ids`).
#[derive(Clone, Copy)]
pub(crate) struct Sum<'a> {
    pub frame: &'a Frame,
    pub rows: &'a Rows<'a>,
    pub ids: &'a [u32],
    pub weights: &'a [f64],
}

/// One [`Sum`] in each precision, packed when first needed. Calls take up to [`BATCH`] targets.
#[derive(Default)]
pub(crate) struct Single {
    exact: OnceLock<(Panels<f64>, Weights<f64>)>,
    rough: OnceLock<Option<RoughSum>>,
    /// The work that f32 has saved so far, in targets. It takes about half as long as f64.
    saved: AtomicIsize,
}

impl Single {
    /// Packs the f64 terms ahead of the first row that f32 leaves in doubt, which would wait for them.
    pub fn expect_doubts(&self, sum: Sum) {
        self.exact(sum);
    }

    pub fn has_exact(&self) -> bool {
        self.exact.get().is_some()
    }

    #[inline]
    fn exact(&self, sum: Sum) -> &(Panels<f64>, Weights<f64>) {
        self.exact.get_or_init(|| {
            let panels = Panels::of_rows(sum.frame, sum.rows, sum.ids);
            let weights = panels.weigh(sum.frame, sum.weights);
            (panels, weights)
        })
    }

    fn rough(&self, sum: Sum) -> Option<&RoughSum> {
        self.rough.get_or_init(|| RoughSum::new(sum)).as_ref()
    }

    /// Adds the sum at each of the rows `targets`.
    #[inline]
    pub fn add_exact(&self, sum: Sum, rows: &Rows, targets: &[u32], sums: &mut [f64]) {
        let (panels, weights) = self.exact(sum);
        let points = Points::new(sum.frame, rows, Some(targets));
        panels.add_sums(sum.rows, weights, &points, &PLACES[..targets.len()], sums);
    }

    /// Writes over zeros the sum at each of the rows `targets`, exact enough to tell which side of
    /// `level` it is on.
    pub fn write_clear_of(
        &self,
        level: f64,
        sum: Sum,
        rows: &Rows,
        targets: &[u32],
        sums: &mut [f64],
    ) {
        let pays = self.saved.load(Relaxed) > -(BATCH as isize);
        let Some(rough) = self.rough(sum).filter(|_| pays) else {
            return self.add_exact(sum, rows, targets, sums);
        };
        let rough = rough.at(sum.rows, &Points::new(sum.frame, rows, Some(targets)));
        clear_of(level, &rough, targets, sums, |doubtful, sums| {
            self.saved.fetch_add(targets.len() as isize - 2 * doubtful.len() as isize, Relaxed);
            if !doubtful.is_empty() {
                self.add_exact(sum, rows, doubtful, sums);
            }
        });
    }
}

struct RoughSum {
    /// The positive terms, and the negative ones.
    signs: [(Panels<f32>, Weights<f32>); 2],
    total: f64,
}

impl RoughSum {
    /// `None` if single precision does not suit it.
    fn new(Sum { frame, rows, ids, weights }: Sum) -> Option<Self> {
        let points = (frame.kernel != Kernel::Precomputed)
            .then(|| Points::new(frame, rows, Some(ids)))
            .filter(Points::suit_single)?;
        let terms = Terms { ids: counting(ids.len()), weights: weights.to_vec() };
        let pack = |terms: Terms| {
            let panels = Panels::new(&points, &terms.ids, Threads::ONE);
            let weights = panels.weigh(frame, &terms.weights);
            (panels, weights)
        };
        let (signs, total) = split(&terms, true, |i| points.size(i));
        // Weights beyond this would overflow, or lose digits to underflow.
        let is_usual = |weight: &f64| weight.abs() < SINGLE_RANGE;
        (weights.iter().all(is_usual) && total > 1.0 / SINGLE_RANGE)
            .then(|| Self { signs: signs.map(pack), total })
    }

    /// The sum at each of `points` and how far off it can be. `rows` are the sum's.
    fn at(&self, rows: &Rows, points: &Points<f32>) -> Vec<(f64, f64)> {
        // The others would take a slow path.
        let is_near = |&i: &u32| !points.needs_care(i);
        let targets: Vec<u32> = (0..points.len() as u32).filter(is_near).collect();
        let [positive, negative] = self.signs.each_ref().map(|(panels, weights)| {
            let mut sums = vec![0.0; targets.len()];
            panels.add_sums(rows, weights, points, &targets, &mut sums);
            sums
        });
        let mut sums = vec![(0.0, f64::INFINITY); points.len()];
        for ((&target, positive), negative) in targets.iter().zip(positive).zip(negative) {
            let error = error(points, target, positive - negative, self.total);
            sums[target as usize] = (positive + negative, error);
        }
        sums
    }
}
