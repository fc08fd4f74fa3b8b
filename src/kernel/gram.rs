//! The kernel matrix of a data set, never formed whole: blocks of it, and its products with vectors.

use std::sync::{Arc, OnceLock};

use super::panels::TILE;
use super::pool::{Line, Pool};
use super::window::Shared;
use super::{Aligned, Frame, Kernel, Normal, Panels, Points, Real, Terms, Window, counting};
use crate::data::Rows;
use crate::threads::{LEAST_PIECE_WORK, Threads};
use crate::{Error, Result};

/// Up to this many rows, a second set of points costs more than single precision saves.
const DOUBLE_ONLY_ROWS: usize = 64;

/// Sources are packed about this many coordinates at a time, and cancellation is polled in between.
const GROUP_WORK: usize = 1 << 18;

/// The costs of a kernel value from which a problem stores rows, folds share them, and class pairs do.
const WORTH_STORING: usize = 40;
const WORTH_SHARING_FOLDS: usize = 20;
const WORTH_SHARING_PAIRS: usize = 200;
/// See [`Gram::is_small`].
const SMALL_ROWS_PER_COST: usize = 200;

/// A kernel matrix in one precision.
pub(crate) trait Matrix<T> {
    /// Writes the square block that the rows `ids` span, and returns the stride of its rows.
    /// Under the linear kernel it is that of centred rows, which serves for steps that sum to zero.
    fn block(&self, ids: &[u32], out: &mut Aligned<T>, threads: Threads) -> usize;

    /// Adds to each target's sum its kernel values against `terms`.
    fn add_sums(
        &self,
        terms: &Terms,
        targets: &[u32],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()>;
}

/// The kernel matrix of some rows in double precision, shared by every problem posed on them.
pub(crate) struct Gram<'a> {
    pub(super) frame: &'a Frame,
    pub(super) rows: &'a Rows<'a>,
    /// The rows as a model keeps them: see [`Kernel::Precomputed`].
    pub(super) sources: &'a Rows<'a>,
    points: Held<'a>,
    pub(super) pool: Arc<Pool>,
    shared: Option<Shared>,
}

/// Points are held in one precision only. Beside single ones, doubles are made as they are needed.
#[allow(clippy::large_enum_variant, reason = "there is one to a data set")]
enum Held<'a> {
    Single(Points<'a, f32>),
    Double(Points<'a, f64>),
}

/// A [`Gram`] seen through points that are ready made.
pub(crate) struct View<'a, T> {
    pub gram: &'a Gram<'a>,
    pub(super) points: &'a Points<'a, T>,
}

impl<'a> Gram<'a> {
    /// `sources` are `rows` again, unless the kernel is precomputed. Caches draw on `pool`.
    pub fn new(
        frame: &'a Frame,
        rows: &'a Rows<'a>,
        sources: &'a Rows<'a>,
        pool: Arc<Pool>,
        threads: Threads,
    ) -> Result<Self> {
        let may_be_single = rows.len() > DOUBLE_ONLY_ROWS && frame.kernel != Kernel::Precomputed;
        let single = may_be_single.then(|| Points::with_threads(frame, rows, None, threads));
        let points = match single.filter(Points::suit_single) {
            Some(single) => Held::Single(single),
            None => {
                Held::Double(without_overflow(Points::with_threads(frame, rows, None, threads))?)
            }
        };
        Ok(Self { frame, rows, sources, points, pool, shared: None })
    }

    /// Lets all problems share stored rows, if that pays. Each will be posed on rows of one or two
    /// of the `groups`, and if `repeats`, on mostly the same rows as others.
    pub fn share(&mut self, groups: &[Vec<u32>], repeats: bool, threads: Threads) {
        let largest = groups.iter().map(|group| group.len()).max().unwrap_or(0);
        let pays = if repeats {
            !self.is_linear() && self.cost() >= WORTH_SHARING_FOLDS
        } else {
            // Class pairs gain a third at best, which small caches in reused memory make up for.
            groups.len() > 2 && self.cost() >= WORTH_SHARING_PAIRS
        };
        // Seldom is more than half of the matrix needed, but every line has a place in each cache.
        let rows = self.rows.len();
        let bytes =
            rows * rows / 2 * size_of::<f32>() + groups.len() * rows * size_of::<OnceLock<Line>>();
        let view =
            self.single().filter(|_| pays && self.is_small(largest) && bytes <= self.memory());
        self.shared = view.map(|view| Shared::new(&view, groups, threads));
    }

    pub fn is_shared(&self) -> bool {
        self.shared.is_some()
    }

    /// Fills the shared rows if all have room: for so many fits that most will be used.
    pub fn store_all(&self, threads: Threads) -> Result<()> {
        let fits = self.rows.len().pow(2) * size_of::<f32>() <= self.memory();
        match self.shared.as_ref().zip(self.single()) {
            Some((shared, view)) if fits => shared.store_all(&view, threads),
            _ => Ok(()),
        }
    }

    pub fn shared_window(&self, rows: &[u32]) -> Option<Window> {
        self.shared.as_ref()?.window(rows)
    }

    /// Whether a kernel value costs more than storing it in fresh memory and reading it back.
    pub fn is_worth_storing(&self) -> bool {
        !self.is_linear() && self.cost() >= WORTH_STORING
    }

    /// Whether a problem has so few rows, for the cost of a kernel value, that whole rows of its
    /// matrix are better stored than avoided.
    pub fn is_small(&self, rows: usize) -> bool {
        rows <= SMALL_ROWS_PER_COST * self.cost()
    }

    /// The bytes that stored kernel values may take.
    pub fn memory(&self) -> usize {
        self.pool.limit()
    }

    /// The matrix in single precision, if that is good enough to search with.
    pub fn single(&self) -> Option<View<'_, f32>> {
        match &self.points {
            Held::Single(points) => Some(View { gram: self, points }),
            Held::Double(_) => None,
        }
    }

    /// Whether sums come from one vector w: exact, and as cheap for many terms as for few.
    pub fn is_linear(&self) -> bool {
        self.frame.kernel == Kernel::Linear
    }

    /// Whether each target of a sum costs much, however few its terms.
    pub fn is_sparse(&self) -> bool {
        self.frame.slots.is_some()
    }

    /// See [`Frame::cost`].
    pub fn cost(&self) -> usize {
        self.frame.cost()
    }

    pub(super) fn squared_length(&self, id: u32) -> f64 {
        match &self.points {
            Held::Single(points) => points.squared_length(id),
            Held::Double(points) => points.squared_length(id),
        }
    }

    fn add_linear_sums(&self, terms: &Terms, targets: &[u32], sums: &mut [f64], threads: Threads) {
        let normal = Normal::new(self.rows, &terms.ids, &terms.weights);
        threads.pieces(sums, piece_size(8 * self.cost()), |start, sums| {
            let mut buffer = Vec::new();
            for (sum, &target) in sums.iter_mut().zip(&targets[start..]) {
                *sum += normal.dot(self.rows.stored_row(target as usize).widened(&mut buffer));
            }
        });
    }

    fn by_groups(
        &self,
        terms: &Terms,
        targets: &[u32],
        threads: Threads,
        mut job: impl FnMut(&[u32], &[f64]),
    ) -> Result<()> {
        if targets.is_empty() {
            return Ok(());
        }
        let size = (GROUP_WORK / self.cost()).clamp(256, 2048).next_multiple_of(256);
        for (ids, weights) in terms.ids.chunks(size).zip(terms.weights.chunks(size)) {
            threads.control.check_cancelled()?;
            job(ids, weights);
        }
        Ok(())
    }
}

impl Matrix<f64> for Gram<'_> {
    fn block(&self, ids: &[u32], out: &mut Aligned<f64>, threads: Threads) -> usize {
        if let Held::Double(points) = &self.points {
            return View { gram: self, points }.block(ids, out, threads);
        }
        let points = &Points::new(self.frame, self.rows, Some(ids));
        View { gram: self, points }.block(&counting(ids.len()), out, threads)
    }

    fn add_sums(
        &self,
        terms: &Terms,
        targets: &[u32],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        if self.is_linear() {
            self.add_linear_sums(terms, targets, sums, threads);
            return Ok(());
        }
        if let Held::Double(points) = &self.points {
            return View { gram: self, points }.add_sums(terms, targets, sums, threads);
        }
        self.by_groups(terms, targets, threads, |ids, weights| {
            let panels = Panels::<f64>::of_rows(self.frame, self.rows, ids);
            let weights = panels.weigh(self.frame, weights);
            // Many targets to a piece, because each piece reads every panel.
            let size = piece_size(ids.len() * self.cost()).max(8 * TILE);
            let all = counting(size.min(targets.len()));
            threads.pieces(sums, size, |start, sums| {
                let points =
                    Points::new(self.frame, self.rows, Some(&targets[start..][..sums.len()]));
                panels.add_sums(self.sources, &weights, &points, &all[..sums.len()], sums);
            });
        })
    }
}

impl<T: Real> Matrix<T> for View<'_, T> {
    fn block(&self, ids: &[u32], out: &mut Aligned<T>, threads: Threads) -> usize {
        let panels = Panels::new(self.points, ids, threads);
        let stride = panels.stride();
        out.reuse(ids.len() * stride);
        self.fill(&panels, ids, &mut Vec::from_iter(out.chunks_exact_mut(stride)), threads);
        stride
    }

    fn add_sums(
        &self,
        terms: &Terms,
        targets: &[u32],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        if self.gram.is_linear() {
            return self.gram.add_sums(terms, targets, sums, threads);
        }
        self.gram.by_groups(terms, targets, threads, |ids, weights| {
            let panels = Panels::new(self.points, ids, threads);
            let weights = panels.weigh(self.gram.frame, weights);
            let size = piece_size(ids.len() * self.gram.cost()).max(4 * TILE);
            threads.pieces(sums, size, |start, sums| {
                let targets = &targets[start..][..sums.len()];
                panels.add_sums(self.gram.sources, &weights, self.points, targets, sums);
            });
        })
    }
}

impl<T: Real> View<'_, T> {
    /// Writes each target's row of kernel values against `panels`.
    pub(super) fn fill(
        &self,
        panels: &Panels<T>,
        targets: &[u32],
        rows: &mut [&mut [T]],
        threads: Threads,
    ) {
        threads.pieces(rows, piece_size(panels.stride() * self.gram.cost()), |start, rows| {
            panels.values(self.gram.sources, self.points, &targets[start..][..rows.len()], rows);
        });
    }

    /// K(row, row)
    pub(super) fn diagonal(&self, id: u32) -> T {
        let squared_length = self.points.squared_length(id);
        T::of(match self.gram.frame.kernel {
            Kernel::Rbf { .. } => 1.0,
            // Points have gamma in them already.
            kernel => {
                kernel.of(squared_length / kernel.gamma().unwrap_or(1.0).max(f64::MIN_POSITIVE))
            }
        })
    }
}

fn without_overflow(points: Points<f64>) -> Result<Points<f64>> {
    let fits = |i| points.squared_length(i) + points.size(i).powi(2) < 1e300;
    match (0..points.len() as u32).find(|&i| !fits(i)) {
        None => Ok(points),
        Some(row) => Err(Error::data(format!(
            "the values in row {row} are too large for this kernel; scale the features"
        ))),
    }
}

/// The targets in a piece, at `work` multiply-adds each: whole tiles.
fn piece_size(work: usize) -> usize {
    (2 * LEAST_PIECE_WORK / work.max(1)).max(1).next_multiple_of(2 * TILE)
}
