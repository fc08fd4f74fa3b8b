//! The Gram matrix of a data set: blocks of it, and its products with vectors.

use super::explicit::{Explicit, LOOKUP_COST};
use super::linear::Normal;
use super::wide;
use crate::data::Rows;
use crate::error::{Error, Result};
use crate::kernel::function::Kernel;
use crate::kernel::index::Id;
use crate::kernel::layout::{Coordinates, Panels, Points, TILE};
use crate::kernel::terms::Terms;
use crate::kernel::vector::{MatrixBuffer, Real};
use crate::threads::{LEAST_PIECE_WORK, Threads};

/// Up to this many rows, a second set of points costs more than f32 saves.
const F64_ONLY_ROWS: usize = 64;

/// Sources are packed about this many coordinates at a time, and cancellation is polled in between.
const GROUP_WORK: usize = 1 << 18;

/// A kernel matrix in one precision, whose rows `I` names.
pub(crate) trait Matrix<T, I = u32> {
    /// Writes the square block that the rows `ids` span, and returns the stride of its rows.
    /// Under the linear kernel it is that of centred rows, which serves for steps that sum to zero.
    fn block(&self, ids: &[I], out: &mut MatrixBuffer<T>, threads: Threads) -> usize;

    /// Adds to each query's sum its kernel values against `terms`.
    fn add_sums(
        &self,
        terms: &Terms<I>,
        queries: &[I],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()>;
}

/// The kernel matrix of some rows in f64, shared by every problem posed on them.
pub(crate) struct Gram<'a> {
    pub coordinates: &'a Coordinates,
    pub rows: &'a Rows<'a>,
    /// The rows as a model keeps them: see [`Kernel::Precomputed`].
    pub sources: &'a Rows<'a>,
    points: Held<'a>,
}

/// Points are held in one precision only. Beside those in f32, f64 ones are made as needed.
#[allow(clippy::large_enum_variant, reason = "there is one to a data set")]
enum Held<'a> {
    F32(Points<'a, f32>),
    F64(Points<'a, f64>),
    /// In place of points.
    Whole(Explicit<'a>),
}

/// A [`Gram`] in the precision of points that are ready made.
pub(crate) struct GramIn<'a, T> {
    pub gram: &'a Gram<'a>,
    pub points: &'a Points<'a, T>,
}

impl<'a> Gram<'a> {
    /// `sources` are `rows` again, unless the kernel is precomputed.
    pub fn new(
        coordinates: &'a Coordinates,
        rows: &'a Rows<'a>,
        sources: &'a Rows<'a>,
        threads: Threads,
    ) -> Result<Self> {
        let whole = match coordinates.kernel {
            Kernel::Precomputed => Some(Explicit::precomputed(rows, sources)),
            _ => wide::whole_matrix(coordinates, rows, threads)?,
        };
        if let Some(matrix) = whole {
            return Ok(Self { coordinates, rows, sources, points: Held::Whole(matrix) });
        }
        let may_be_f32 = rows.len() > F64_ONLY_ROWS;
        let in_f32 = may_be_f32.then(|| Points::with_threads(coordinates, rows, None, threads));
        let points = match in_f32.filter(Points::suit_f32) {
            Some(in_f32) => Held::F32(in_f32),
            None => {
                Held::F64(without_overflow(Points::with_threads(coordinates, rows, None, threads))?)
            }
        };
        Ok(Self { coordinates, rows, sources, points })
    }

    /// The matrix in f32, if that is good enough to search with.
    pub fn in_f32(&self) -> Option<GramIn<'_, f32>> {
        match &self.points {
            Held::F32(points) => Some(GramIn { gram: self, points }),
            _ => None,
        }
    }

    /// Whether sums come from one vector w: exact, and as cheap for many terms as for few.
    pub fn is_linear(&self) -> bool {
        self.coordinates.kernel == Kernel::Linear
    }

    /// Whether each query of a sum costs much, however few its terms.
    pub fn is_sparse(&self) -> bool {
        self.coordinates.slots.is_some()
    }

    /// See [`Coordinates::cost`].
    pub fn cost(&self) -> usize {
        if let Held::Whole(_) = self.points { LOOKUP_COST } else { self.coordinates.cost() }
    }

    // Inlined into a loop, it has the unused variant's length tested too, which valgrind reports.
    #[inline(never)]
    pub fn squared_length(&self, id: u32) -> f64 {
        match &self.points {
            Held::F32(points) => points.squared_length(id),
            Held::F64(points) => points.squared_length(id),
            Held::Whole(matrix) => matrix.squared_length(id),
        }
    }

    /// Adds each query's product with `normal` to its sum.
    pub fn add_products(
        &self,
        normal: &Normal,
        queries: &[u32],
        sums: &mut [f64],
        threads: Threads,
    ) {
        threads.pieces(sums, piece_size(8 * self.cost()), |start, sums| {
            let mut buffer = Vec::new();
            for (sum, &query) in sums.iter_mut().zip(&queries[start..]) {
                *sum += normal.dot(self.rows.stored_row(query as usize).widened(&mut buffer));
            }
        });
    }

    fn by_groups(
        &self,
        terms: &Terms,
        queries: &[u32],
        threads: Threads,
        mut job: impl FnMut(&[u32], &[f64]),
    ) -> Result<()> {
        if queries.is_empty() {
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
    fn block(&self, ids: &[u32], out: &mut MatrixBuffer<f64>, threads: Threads) -> usize {
        match &self.points {
            Held::Whole(matrix) => matrix.block(ids, out, threads),
            Held::F64(points) => GramIn { gram: self, points }.block(ids, out, threads),
            Held::F32(_) => {
                let points = &Points::new(self.coordinates, self.rows, Some(ids));
                GramIn { gram: self, points }.block(&u32::all(ids.len()), out, threads)
            }
        }
    }

    fn add_sums(
        &self,
        terms: &Terms,
        queries: &[u32],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        if self.is_linear() {
            let normal = Normal::new(self.rows, &terms.ids, &terms.weights);
            self.add_products(&normal, queries, sums, threads);
            return Ok(());
        }
        if let Held::F64(points) = &self.points {
            return GramIn { gram: self, points }.add_sums(terms, queries, sums, threads);
        } else if let Held::Whole(matrix) = &self.points {
            return matrix.add_sums(terms, queries, sums, threads);
        }
        self.by_groups(terms, queries, threads, |ids, weights| {
            let panels = Panels::<f64>::of_rows(self.coordinates, self.rows, ids);
            let weights = panels.weigh(self.coordinates, weights);
            // Many queries to a piece, because each piece reads every panel.
            let size = piece_size(ids.len() * self.cost()).max(8 * TILE);
            let all = u32::all(size.min(queries.len()));
            threads.pieces(sums, size, |start, sums| {
                let points =
                    Points::new(self.coordinates, self.rows, Some(&queries[start..][..sums.len()]));
                panels.add_sums(self.sources, &weights, &points, &all[..sums.len()], sums);
            });
        })
    }
}

impl<T: Real> Matrix<T> for GramIn<'_, T> {
    fn block(&self, ids: &[u32], out: &mut MatrixBuffer<T>, threads: Threads) -> usize {
        let panels = Panels::new(self.points, ids, threads);
        let stride = panels.stride();
        out.reuse(ids.len() * stride);
        self.fill(&panels, ids, &mut Vec::from_iter(out.chunks_exact_mut(stride)), threads);
        stride
    }

    fn add_sums(
        &self,
        terms: &Terms,
        queries: &[u32],
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        if self.gram.is_linear() {
            return self.gram.add_sums(terms, queries, sums, threads);
        }
        self.gram.by_groups(terms, queries, threads, |ids, weights| {
            let panels = Panels::new(self.points, ids, threads);
            let weights = panels.weigh(self.gram.coordinates, weights);
            let size = piece_size(ids.len() * self.gram.cost()).max(4 * TILE);
            threads.pieces(sums, size, |start, sums| {
                let queries = &queries[start..][..sums.len()];
                panels.add_sums(self.gram.sources, &weights, self.points, queries, sums);
            });
        })
    }
}

impl<T: Real> GramIn<'_, T> {
    /// Writes each query's row of kernel values against `panels`.
    pub fn fill(
        &self,
        panels: &Panels<T>,
        queries: &[u32],
        rows: &mut [&mut [T]],
        threads: Threads,
    ) {
        threads.pieces(rows, piece_size(panels.stride() * self.gram.cost()), |start, rows| {
            panels.values(self.gram.sources, self.points, &queries[start..][..rows.len()], rows);
        });
    }

    /// K(row, row)
    pub fn diagonal(&self, id: u32) -> T {
        let squared_length = self.points.squared_length(id);
        T::of(match self.gram.coordinates.kernel {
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

/// The queries in a piece, at `work` multiply-adds each: whole tiles.
fn piece_size(work: usize) -> usize {
    (2 * LEAST_PIECE_WORK / work.max(1)).max(1).next_multiple_of(2 * TILE)
}
