//! A kernel expansion: one weighted sum of kernel values, kept packed for many evaluations.

use std::convert::Infallible;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use super::bound::{Bounded, SignedTerms, sums_clear_of};
use super::expansion_set::{BATCH, BATCH_POINTS};
use crate::data::Rows;
use crate::kernel::function::Kernel;
use crate::kernel::index::Id;
use crate::kernel::layout::{Coordinates, F32_RANGE, Panels, Points, Weights};
use crate::kernel::terms::Terms;
use crate::threads::Threads;

/// Σ `weights` × K(x, the rows `ids`).
#[derive(Clone, Copy)]
pub(crate) struct Expansion<'a> {
    pub coordinates: &'a Coordinates,
    pub rows: &'a Rows<'a>,
    pub ids: &'a [u32],
    pub weights: &'a [f64],
}

/// One [`Expansion`] in each precision, packed when first needed. Calls take up to [`BATCH`]
/// queries.
#[derive(Default)]
pub(crate) struct PackedExpansion {
    in_f64: OnceLock<(Panels<f64>, Weights<f64>)>,
    in_f32: OnceLock<Option<PackedF32>>,
    /// The work that f32 has saved so far, in queries. It takes about half as long as f64.
    saved: AtomicIsize,
}

impl PackedExpansion {
    /// Packs the f64 terms ahead of the first row that f32 leaves in doubt, which would wait for
    /// them.
    pub fn expect_doubts(&self, expansion: Expansion) {
        self.exact(expansion);
    }

    pub fn has_exact(&self) -> bool {
        self.in_f64.get().is_some()
    }

    #[inline]
    fn exact(&self, expansion: Expansion) -> &(Panels<f64>, Weights<f64>) {
        self.in_f64.get_or_init(|| {
            let panels = Panels::of_rows(expansion.coordinates, expansion.rows, expansion.ids);
            let weights = panels.weigh(expansion.coordinates, expansion.weights);
            (panels, weights)
        })
    }

    fn in_f32(&self, expansion: Expansion) -> Option<&PackedF32> {
        self.in_f32.get_or_init(|| PackedF32::new(expansion)).as_ref()
    }

    /// Adds the sum at each of the rows `queries`.
    #[inline]
    pub fn add_exact(&self, expansion: Expansion, rows: &Rows, queries: &[u32], sums: &mut [f64]) {
        let (panels, weights) = self.exact(expansion);
        let points = Points::new(expansion.coordinates, rows, Some(queries));
        panels.add_sums(expansion.rows, weights, &points, &BATCH_POINTS[..queries.len()], sums);
    }

    /// Writes over zeros the sum at each of the rows `queries`, exact enough to tell which side of
    /// `level` it is on.
    pub fn write_clear_of(
        &self,
        level: f64,
        expansion: Expansion,
        rows: &Rows,
        queries: &[u32],
        sums: &mut [f64],
    ) {
        let pays = self.saved.load(Relaxed) > -(BATCH as isize);
        let packed = self.in_f32(expansion).filter(|_| pays);
        let points = || Points::new(expansion.coordinates, rows, Some(queries));
        let bounded = packed.map(|packed| packed.at(expansion.rows, &points()));
        sums_clear_of(level, bounded.as_deref(), queries, sums, |doubtful, sums| {
            if packed.is_some() {
                self.saved.fetch_add(queries.len() as isize - 2 * doubtful.len() as isize, Relaxed);
            }
            if !doubtful.is_empty() {
                self.add_exact(expansion, rows, doubtful, sums);
            }
        });
    }
}

struct PackedF32 {
    terms: SignedTerms<u32>,
    /// Those of each sign.
    packed: [(Panels<f32>, Weights<f32>); 2],
}

impl PackedF32 {
    /// `None` if f32 does not suit it.
    fn new(Expansion { coordinates, rows, ids, weights }: Expansion) -> Option<Self> {
        let points = (coordinates.kernel != Kernel::Precomputed)
            .then(|| Points::new(coordinates, rows, Some(ids)))
            .filter(Points::suit_f32)?;
        let terms = Terms { ids: u32::all(ids.len()), weights: weights.to_vec() };
        let pack = |terms: &Terms| {
            let panels = Panels::new(&points, &terms.ids, Threads::ONE);
            let weights = panels.weigh(coordinates, &terms.weights);
            (panels, weights)
        };
        let terms = SignedTerms::new(&terms, true, &points, |i| i);
        // Weights beyond this would overflow, or lose digits to underflow.
        let is_usual = |weight: &f64| weight.abs() < F32_RANGE;
        (weights.iter().all(is_usual) && terms.total > 1.0 / F32_RANGE)
            .then(|| Self { packed: terms.signs.each_ref().map(pack), terms })
    }

    /// The sum at each of `points`. `rows` are the expansion's.
    fn at(&self, rows: &Rows, points: &Points<f32>) -> Vec<Bounded> {
        // The others would take a slow path.
        let is_near = |&i: &u32| !points.needs_plain_values(i);
        let queries: Vec<u32> = (0..points.len() as u32).filter(is_near).collect();
        let Ok(found) = self.terms.bounded_sums(points, &queries, |sign, sums| {
            let (panels, weights) = &self.packed[sign];
            panels.add_sums(rows, weights, points, &queries, sums);
            Ok::<_, Infallible>(())
        });
        let mut all = vec![Bounded::UNKNOWN; points.len()];
        queries.iter().zip(&found).for_each(|(&query, &sum)| all[query as usize] = sum);
        all
    }
}
