//! Points packed slot by slot, so that each vector lane holds a different point.
//!
//! The packed points are the *sources* of a sum of kernel values. The points at which it is
//! evaluated, its *targets*, stream past unpacked: any subset of rows can be targets at no cost.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::finish::finish;
use super::rare::RareIndex;
use super::{Aligned, Frame, Kernel, Points, Real, Vector, load, simd};
use crate::data::Rows;

/// Dense targets go this many at a time against two vectors of sources: 12 sums in registers.
const TILE: usize = 6;
/// The sources of one chunk should stay in the second-level cache.
const CHUNK_BYTES: usize = 256 << 10;
const CHUNK_SOURCES: usize = 1024;
/// The most sources that a panel holds, at any vector level.
const WIDEST_PANEL: usize = 64;
/// The roundings in the weighted sum over one chunk: see [`finish`].
pub(super) const SUM_ROUNDINGS: usize = 24;

/// Any number of packed sources.
pub(crate) struct Panels<T> {
    chunks: Vec<Chunk<T>>,
    /// The row of each source.
    ids: Vec<u32>,
    stride: usize,
}

struct Chunk<T> {
    start: usize,
    /// Zero in the lanes that pad the last panel.
    biases: Aligned<T>,
    /// By panel, then common slot, then source.
    lines: Aligned<T>,
    rare: RareIndex<T>,
}

/// The vectors across a sparse panel: as many sums as keep the multipliers busy.
const fn sparse_vectors<S: Simd>() -> usize {
    if S::f32s::LEN > 8 { 4 } else { 8 }
}

#[inline(always)]
fn panel_width<T: Real, S: Simd>(_: S, frame: &Frame) -> usize {
    let vectors = if frame.slots.is_some() {
        sparse_vectors::<S>()
    } else {
        2
    };
    vectors * Vector::<T, S>::LEN
}

impl<T: Real> Panels<T> {
    /// Packs the given `sources` among `points`.
    pub fn new(points: &Points<T>, sources: &[u32]) -> Self {
        let frame = points.frame;
        let width = dispatch!(simd::level(), simd => panel_width::<T, _>(simd, frame));
        let fitting = CHUNK_BYTES / (frame.common.max(1) * size_of::<T>());
        let size = fitting
            .clamp(1, CHUNK_SOURCES)
            .next_multiple_of(WIDEST_PANEL);
        let chunk = |(i, sources)| Chunk::new(points, sources, i * size, width);
        Self {
            chunks: sources.chunks(size).enumerate().map(chunk).collect(),
            ids: sources.iter().map(|&i| points.id(i)).collect(),
            stride: sources.len().next_multiple_of(width),
        }
    }

    /// Packs the rows `ids`.
    pub fn of_rows(frame: &Frame, rows: &Rows, ids: &[u32]) -> Self {
        Self::new(
            &Points::new(frame, rows, Some(ids)),
            &super::counting(ids.len()),
        )
    }

    /// The number of sources, with the padding of the last panel.
    pub fn stride(&self) -> usize {
        self.stride
    }

    /// `weights` in the form that [`Panels::add_sums`] takes.
    pub fn padded(&self, weights: &[f64]) -> Aligned<T> {
        let mut padded = Aligned::zeros(self.stride);
        for (padded, &weight) in padded.iter_mut().zip(weights) {
            *padded = T::of(weight);
        }
        padded
    }

    /// Writes a row of [`Panels::stride`] kernel values for each target. `rows` are those that the
    /// sources came from.
    pub fn values(&self, rows: &Rows, points: &Points<T>, targets: &[u32], out: &mut [T]) {
        let job = Job {
            panels: self,
            rows,
            points,
        };
        dispatch!(simd::level(), simd => job.values(simd, targets, out));
    }

    /// Adds to each target's sum its kernel values times `weights`.
    pub fn add_sums(
        &self,
        rows: &Rows,
        weights: &[T],
        points: &Points<T>,
        targets: &[u32],
        sums: &mut [f64],
    ) {
        let job = Job {
            panels: self,
            rows,
            points,
        };
        dispatch!(simd::level(), simd => job.add_sums(simd, weights, targets, sums));
    }
}

impl<T: Real> Chunk<T> {
    fn new(points: &Points<T>, sources: &[u32], start: usize, width: usize) -> Self {
        let frame = points.frame;
        let padded = sources.len().next_multiple_of(width);
        let mut biases = Aligned::zeros(padded);
        for (bias, &source) in biases.iter_mut().zip(sources) {
            *bias = points.bias(source);
        }
        let mut lines = Aligned::zeros(padded * frame.common);
        let panels = lines.chunks_exact_mut((width * frame.common).max(1));
        for (panel, sources) in panels.zip(sources.chunks(width)) {
            for (lane, &source) in sources.iter().enumerate() {
                if frame.slots.is_none() {
                    for (line, &x) in panel.chunks_exact_mut(width).zip(points.dense(source)) {
                        line[lane] = x;
                    }
                } else {
                    for &(slot, x) in points.sparse(source)[0] {
                        panel[slot as usize * width + lane] = x;
                    }
                }
            }
        }
        let rare = RareIndex::new(points, sources);
        Self {
            start,
            biases,
            lines,
            rare,
        }
    }

    /// Writes `bias(u) + bias(v) + u·v` for `R` dense targets, in rows `stride` apart.
    #[inline(always)]
    fn dense_products<S: Simd, const R: usize>(
        &self,
        simd: S,
        points: &Points<T>,
        targets: &[u32],
        out: &mut [T],
        stride: usize,
    ) {
        let (lanes, slots) = (Vector::<T, S>::LEN, points.frame.width);
        let (mut rows, mut biases) = ([&[][..]; R], [T::default(); R]);
        for r in 0..R {
            rows[r] = &points.dense(targets[r])[..slots];
            biases[r] = points.bias(targets[r]);
        }
        let lines = &self.lines[..];
        for (panel, own) in self.biases.chunks_exact(2 * lanes).enumerate() {
            let mut sums = [[load::<T, S>(simd, own, 0), load::<T, S>(simd, own, 1)]; R];
            for r in 0..R {
                sums[r] = [sums[r][0] + biases[r], sums[r][1] + biases[r]];
            }
            let lines = &lines[panel * 2 * lanes * slots..][..2 * lanes * slots];
            for (slot, line) in (0..slots).zip(lines.chunks_exact(2 * lanes)) {
                let line = [load::<T, S>(simd, line, 0), load::<T, S>(simd, line, 1)];
                for r in 0..R {
                    let x = Vector::<T, S>::splat(simd, rows[r][slot]);
                    sums[r] = [
                        line[0].mul_add(x, sums[r][0]),
                        line[1].mul_add(x, sums[r][1]),
                    ];
                }
            }
            for r in 0..R {
                let out = &mut out[r * stride + panel * 2 * lanes..][..2 * lanes];
                sums[r][0].store_slice(&mut out[..lanes]);
                sums[r][1].store_slice(&mut out[lanes..]);
            }
        }
    }

    /// The same for one sparse target, which reads only the lines of its own slots.
    #[inline(always)]
    fn sparse_products<S: Simd, const V: usize>(
        &self,
        simd: S,
        points: &Points<T>,
        target: u32,
        out: &mut [T],
    ) {
        let lanes = Vector::<T, S>::LEN;
        let (width, bias) = (V * lanes, points.bias(target));
        let [common, rare] = points.sparse(target);
        let (lines, panel_size) = (&self.lines[..], width * points.frame.common);
        let panels = self
            .biases
            .chunks_exact(width)
            .zip(out.chunks_exact_mut(width));
        for (panel, (own, out)) in panels.enumerate() {
            let lines = &lines[panel * panel_size..][..panel_size];
            let mut sums = [Vector::<T, S>::splat(simd, bias); V];
            for (v, sum) in sums.iter_mut().enumerate() {
                *sum += load::<T, S>(simd, own, v);
            }
            for &(slot, x) in common {
                let line = &lines[slot as usize * width..][..width];
                for (v, sum) in sums.iter_mut().enumerate() {
                    *sum = load::<T, S>(simd, line, v).mul_add(x, *sum);
                }
            }
            for (sum, out) in sums.iter().zip(out.chunks_exact_mut(lanes)) {
                sum.store_slice(out);
            }
        }
        self.rare.add_products(rare, out);
    }
}

/// Sources and targets about to meet.
struct Job<'a, T> {
    panels: &'a Panels<T>,
    rows: &'a Rows<'a>,
    points: &'a Points<'a, T>,
}

impl<T: Real> Job<'_, T> {
    #[inline(always)]
    fn values<S: Simd>(&self, simd: S, targets: &[u32], out: &mut [T]) {
        let (kernel, stride) = (self.points.frame.kernel, self.panels.stride);
        for chunk in &self.panels.chunks {
            for (tile, out) in targets.chunks(TILE).zip(out.chunks_mut(TILE * stride)) {
                let out = &mut out[chunk.start..];
                self.products(simd, chunk, tile, out, stride);
                for row in out.chunks_mut(stride).take(tile.len()) {
                    finish::<T, S, false>(simd, kernel, &mut row[..chunk.biases.len()], &[]);
                }
            }
        }
    }

    #[inline(always)]
    fn add_sums<S: Simd>(&self, simd: S, weights: &[T], targets: &[u32], sums: &mut [f64]) {
        let frame = self.points.frame;
        // Sparse targets go one by one, which leaves more of the first-level cache for lines.
        let tile_size = if frame.slots.is_some() {
            1
        } else {
            TILE.min(targets.len()).max(1)
        };
        let mut buffer = Aligned::default();
        for chunk in &self.panels.chunks {
            let stride = chunk.biases.len();
            let weights = &weights[chunk.start..][..stride];
            buffer.reuse(tile_size * stride);
            let buffer = &mut buffer[..];
            for (tile, sums) in targets.chunks(tile_size).zip(sums.chunks_mut(tile_size)) {
                self.products(simd, chunk, tile, buffer, stride);
                for (sum, row) in sums.iter_mut().zip(buffer.chunks_exact_mut(stride)) {
                    *sum += finish::<T, S, true>(simd, frame.kernel, row, weights);
                }
            }
        }
    }

    /// Writes what the kernel is a function of, for up to [`TILE`] targets.
    #[inline(always)]
    fn products<S: Simd>(
        &self,
        simd: S,
        chunk: &Chunk<T>,
        tile: &[u32],
        out: &mut [T],
        stride: usize,
    ) {
        let (points, frame) = (self.points, self.points.frame);
        let whole_tile = frame.slots.is_none() && tile.len() == TILE;
        if whole_tile {
            chunk.dense_products::<S, TILE>(simd, points, tile, out, stride);
        }
        for (r, &target) in tile.iter().enumerate() {
            let out = &mut out[r * stride..][..chunk.biases.len()];
            match frame.slots {
                None if whole_tile => {}
                None => chunk.dense_products::<S, 1>(simd, points, &[target], out, 0),
                Some(_) if sparse_vectors::<S>() == 4 => {
                    chunk.sparse_products::<S, 4>(simd, points, target, out);
                }
                Some(_) => chunk.sparse_products::<S, 8>(simd, points, target, out),
            }
            let far = matches!(frame.kernel, Kernel::Rbf { .. })
                && points.squared_length(target) > T::FAR;
            if far || frame.kernel == Kernel::Precomputed {
                self.recompute_plainly(chunk, target, out);
            }
        }
    }

    /// Replaces every sum that rounding may have spoilt, unless its kernel value is surely nil.
    #[inline(never)]
    fn recompute_plainly(&self, chunk: &Chunk<T>, target: u32, out: &mut [T]) {
        let nil = T::of(2.0 * T::LEAST_EXPONENT - 4.0 * self.points.error_rate(target));
        let row = self.points.row(target);
        for (sum, &source) in out.iter_mut().zip(&self.panels.ids[chunk.start..]) {
            if !(*sum < nil && sum.wide().is_finite()) {
                *sum = T::of(
                    self.points
                        .frame
                        .plain_sum(row, self.rows.row(source as usize)),
                );
            }
        }
    }
}
