//! As many packed sources as stay in the second-level cache, and their products with queries.
//!
//! A product here is `bias(u) + bias(v) + u·v`: what the kernel is a function of.

use std::ops::Range;

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::coordinates::{Coordinates, LINE};
use super::indicators::Indicators;
use super::points::Points;
use super::rare::RareIndex;
use crate::kernel::vector::{Real, Vector, load, simd};
use crate::memory::Buffer;

const BYTES: usize = 256 << 10;
/// Few enough for the first-level cache if they are short, but many if each query must search a
/// chunk's index.
const MOST_SOURCES: usize = 512;
const MOST_INDEXED_SOURCES: usize = 2048;
/// The most sources that a panel holds, at any vector level.
const WIDEST_PANEL: usize = 64;
/// Dense points are packed this many slots at a time, whose lines stay in the first-level cache.
const STRETCH: usize = 128;

#[derive(Default)]
pub(crate) struct Chunk<T> {
    start: usize,
    /// Zero in the lanes that pad the last panel.
    pub biases: Buffer<T>,
    /// By panel, then common slot, then source.
    lines: Buffer<T>,
    /// In place of `lines`, if the coordinates have an indicator.
    pub indicators: Option<Indicators>,
    rare: RareIndex<T>,
}

/// Dense queries' coordinates and biases.
pub(crate) struct DenseQueries<'a, T, const R: usize> {
    slots: usize,
    points: [&'a [T]; R],
    biases: [T; R],
}

/// The vectors across a sparse panel: as many sums as keep the multipliers busy.
const fn sparse_vectors<S: Simd>() -> usize {
    if S::f32s::LEN > 8 { 4 } else { 8 }
}

#[inline(always)]
fn panel_width<T: Real, S: Simd>(_: S, coordinates: &Coordinates) -> usize {
    match (&coordinates.slots, coordinates.indicator) {
        (None, _) => 2 * Vector::<T, S>::LEN,
        (_, None) => sparse_vectors::<S>() * Vector::<T, S>::LEN,
        _ => LINE,
    }
}

impl<T: Real> Chunk<T> {
    /// The sources in a full chunk.
    pub fn capacity(coordinates: &Coordinates) -> usize {
        let source = coordinates.common.max(1)
            * if coordinates.indicator.is_some() { 1 } else { size_of::<T>() };
        let most = if coordinates.common < coordinates.width {
            MOST_INDEXED_SOURCES
        } else {
            MOST_SOURCES
        };
        (BYTES / source).clamp(1, most).next_multiple_of(WIDEST_PANEL)
    }

    /// Packs `sources`, which come after `start` others.
    pub fn new(points: &Points<T>, sources: &[u32], start: usize) -> Self {
        let coordinates = points.coordinates;
        let width = dispatch!(simd::level(), simd => panel_width::<T, _>(simd, coordinates));
        let padded = sources.len().next_multiple_of(width);
        let mut biases = Buffer::zeros(padded);
        for (bias, &source) in biases.iter_mut().zip(sources) {
            *bias = points.bias(source);
        }
        let indicators = coordinates.indicator.map(|_| Indicators::new(points, sources));
        let mut lines = Buffer::default();
        if indicators.is_none() && coordinates.common > 0 {
            lines = Buffer::zeros(padded * coordinates.common);
            for (panel, sources) in
                lines.chunks_exact_mut(width * coordinates.common).zip(sources.chunks(width))
            {
                pack_panel(points, sources, width, panel);
            }
        }
        Self { start, biases, lines, indicators, rare: RareIndex::new(points, sources) }
    }

    /// Where its sources and their padding lie among all sources.
    #[inline(always)]
    pub fn lanes(&self) -> Range<usize> {
        self.start..self.start + self.biases.len()
    }

    /// Writes one query's products.
    #[inline(always)]
    pub fn products<S: Simd>(&self, simd: S, points: &Points<T>, query: u32, out: &mut [T]) {
        let coordinates = points.coordinates;
        match (&coordinates.slots, &self.indicators) {
            (None, _) => self.store_dense_row(simd, points, query, out),
            (_, Some(indicators)) => indicators.products(&self.biases, points, query, out),
            _ if sparse_vectors::<S>() == 4 => self.store_sparse::<S, 4>(simd, points, query, out),
            _ => self.store_sparse::<S, 8>(simd, points, query, out),
        }
        if coordinates.common < coordinates.width {
            self.rare.add_products(points.sparse(query)[1], out);
        }
    }

    #[inline(always)]
    pub fn dense_queries<'a, const R: usize>(
        &self,
        points: &'a Points<T>,
        tile: &[u32; R],
    ) -> DenseQueries<'a, T, R> {
        let slots = points.coordinates.width;
        let mut queries = DenseQueries { slots, points: [&[][..]; R], biases: [T::default(); R] };
        for (r, &query) in tile.iter().enumerate() {
            queries.points[r] = &points.dense(query)[..slots];
            queries.biases[r] = points.bias(query);
        }
        queries
    }

    /// The products of each of a dense panel's two vectors with each query.
    #[inline(always)]
    pub fn dense_panel<S: Simd, const R: usize>(
        &self,
        simd: S,
        panel: usize,
        queries: &DenseQueries<T, R>,
    ) -> [[Vector<T, S>; R]; 2] {
        let (width, slots) = (2 * Vector::<T, S>::LEN, queries.slots);
        let own = &self.biases[panel * width..][..width];
        let mut sums = [[load::<T, S>(simd, own, 0); R], [load::<T, S>(simd, own, 1); R]];
        for (r, &bias) in queries.biases.iter().enumerate() {
            sums[0][r] += bias;
            sums[1][r] += bias;
        }
        let lines = &self.lines[panel * width * slots..][..width * slots];
        for (slot, line) in (0..slots).zip(lines.chunks_exact(width)) {
            let line = [load::<T, S>(simd, line, 0), load::<T, S>(simd, line, 1)];
            for (r, point) in queries.points.iter().enumerate() {
                let x = Vector::<T, S>::splat(simd, point[slot]);
                sums[0][r] = line[0].mul_add(x, sums[0][r]);
                sums[1][r] = line[1].mul_add(x, sums[1][r]);
            }
        }
        sums
    }

    /// Writes a row of products for each dense query, from a given panel on.
    #[inline(always)]
    pub fn store_dense<S: Simd, const R: usize>(
        &self,
        simd: S,
        points: &Points<T>,
        tile: &[u32; R],
        out: [&mut [T]; R],
        first_panel: usize,
    ) {
        let lanes = Vector::<T, S>::LEN;
        let queries = self.dense_queries(points, tile);
        for panel in first_panel..self.biases.len() / (2 * lanes) {
            let products = self.dense_panel(simd, panel, &queries);
            for r in 0..R {
                let out = &mut out[r][panel * 2 * lanes..][..2 * lanes];
                products[0][r].store_slice(&mut out[..lanes]);
                products[1][r].store_slice(&mut out[lanes..]);
            }
        }
    }

    /// One dense query takes four panels at a time, to have enough sums in flight.
    #[inline(always)]
    fn store_dense_row<S: Simd>(&self, simd: S, points: &Points<T>, query: u32, out: &mut [T]) {
        let (lanes, point, bias) = (Vector::<T, S>::LEN, points.dense(query), points.bias(query));
        let panel_size = 2 * lanes * point.len();
        let fours = self.biases.chunks_exact(8 * lanes).zip(out.chunks_exact_mut(8 * lanes));
        let done = 4 * fours.len();
        for (four, (own, out)) in fours.enumerate() {
            let mut sums = [Vector::<T, S>::splat(simd, bias); 8];
            for (v, sum) in sums.iter_mut().enumerate() {
                *sum += load::<T, S>(simd, own, v);
            }
            let lines = &self.lines[4 * four * panel_size..][..4 * panel_size];
            let (front, back) = lines.split_at(2 * panel_size);
            let ((a, b), (c, d)) = (front.split_at(panel_size), back.split_at(panel_size));
            let (mut a, mut b) = (a.chunks_exact(2 * lanes), b.chunks_exact(2 * lanes));
            let (mut c, mut d) = (c.chunks_exact(2 * lanes), d.chunks_exact(2 * lanes));
            for &x in point {
                let (Some(a), Some(b), Some(c), Some(d)) = (a.next(), b.next(), c.next(), d.next())
                else {
                    break;
                };
                for (v, sum) in sums.iter_mut().enumerate() {
                    *sum = load::<T, S>(simd, [a, b, c, d][v / 2], v % 2).mul_add(x, *sum);
                }
            }
            for (sum, out) in sums.iter().zip(out.chunks_exact_mut(lanes)) {
                sum.store_slice(out);
            }
        }
        self.store_dense(simd, points, &[query], [out], done);
    }

    /// A sparse query reads only the lines of its own slots.
    #[inline(always)]
    fn store_sparse<S: Simd, const V: usize>(
        &self,
        simd: S,
        points: &Points<T>,
        query: u32,
        out: &mut [T],
    ) {
        let lanes = Vector::<T, S>::LEN;
        let (width, bias) = (V * lanes, points.bias(query));
        let [common, _] = points.sparse(query);
        let (lines, panel_size) = (&self.lines[..], width * points.coordinates.common);
        let panels = self.biases.chunks_exact(width).zip(out.chunks_exact_mut(width));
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
    }
}

fn pack_panel<T: Real>(points: &Points<T>, sources: &[u32], width: usize, panel: &mut [T]) {
    if points.coordinates.slots.is_some() {
        for (lane, &source) in sources.iter().enumerate() {
            for &(slot, x) in points.sparse(source)[0] {
                panel[slot as usize * width + lane] = x;
            }
        }
        return;
    }
    for (stretch, lines) in panel.chunks_mut(STRETCH * width).enumerate() {
        for (lane, &source) in sources.iter().enumerate() {
            let mut at = lane;
            for &x in &points.dense(source)[stretch * STRETCH..] {
                let Some(place) = lines.get_mut(at) else {
                    break;
                };
                (*place, at) = (x, at + width);
            }
        }
    }
}
