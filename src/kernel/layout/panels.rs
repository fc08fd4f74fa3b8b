//! Kernel values between packed points and any others.
//!
//! The packed points are the *sources* of a sum of kernel values, and lie across the vector lanes.
//! The points at which it is evaluated, its *queries*, stream past unpacked, so any subset of rows
//! can be queries at no cost.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;

use super::chunk::Chunk;
use super::coordinates::Coordinates;
use super::lookup::Lookup;
use super::points::Points;
use crate::data::Rows;
use crate::kernel::function::Kernel;
use crate::kernel::index::Id;
use crate::kernel::vector::functions::{Function, with_function};
use crate::kernel::vector::{Real, Vector, functions, load, simd};
use crate::memory::Buffer;
use crate::threads::Threads;

/// Dense queries go this many at a time against two vectors of sources: 12 sums in registers.
pub(crate) const TILE: usize = 6;

/// Two of the widest vectors. A row of kernel values is read this many at a time, at most.
pub(crate) const STRIDE_UNIT: usize = 32;

/// Any number of packed sources.
pub(crate) struct Panels<T> {
    chunks: Vec<Chunk<T>>,
    /// The row of each source.
    ids: Vec<u32>,
}

/// A weight for each source of some [`Panels`].
pub(crate) struct Weights<T> {
    padded: Buffer<T>,
    lookup: Option<Lookup>,
}

impl<T: Real> Panels<T> {
    /// Packs the given `sources` among `points`.
    pub fn new(points: &Points<T>, sources: &[u32], threads: Threads) -> Self {
        let size = Chunk::<T>::capacity(points.coordinates);
        let mut chunks: Vec<Chunk<T>> = sources.chunks(size).map(|_| Chunk::default()).collect();
        let share = threads.share(chunks.len(), 16 * size * points.coordinates.cost());
        threads.pieces(&mut chunks, share, |first, chunks| {
            for ((i, sources), chunk) in sources.chunks(size).enumerate().skip(first).zip(chunks) {
                *chunk = Chunk::new(points, sources, i * size);
            }
        });
        Self { chunks, ids: sources.iter().map(|&i| points.id(i)).collect() }
    }

    /// Packs the rows `ids`, through points for one chunk at a time.
    pub fn of_rows(coordinates: &Coordinates, rows: &Rows, ids: &[u32]) -> Self {
        let size = Chunk::<T>::capacity(coordinates);
        let chunk = |(i, ids): (usize, &[u32])| {
            Chunk::new(&Points::new(coordinates, rows, Some(ids)), &u32::all(ids.len()), i * size)
        };
        Self { chunks: ids.chunks(size).enumerate().map(chunk).collect(), ids: ids.to_vec() }
    }

    /// The number of sources, with the padding of the last panel.
    pub fn stride(&self) -> usize {
        self.chunks.last().map_or(0, |chunk| chunk.lanes().end)
    }

    /// `weights`, one for each source, in the form that [`Panels::add_sums`] takes.
    pub fn weigh(&self, coordinates: &Coordinates, weights: &[f64]) -> Weights<T> {
        let mut padded = Buffer::zeros(self.stride());
        for (padded, &weight) in padded.iter_mut().zip(weights) {
            *padded = T::of(weight);
        }
        let mut lookup = None;
        if coordinates.is_rbf() && coordinates.indicator.is_some() && T::ROUNDING == f32::ROUNDING {
            let biases =
                self.chunks.iter().flat_map(|chunk| chunk.biases.iter().map(|bias| bias.wide()));
            let (unit, weights) =
                (coordinates.indicator_product::<T>(), weights.iter().copied().zip(biases));
            lookup =
                dispatch!(simd::level(), simd => Lookup::new(simd, unit, weights, self.stride()));
        }
        Weights { padded, lookup }
    }

    /// Writes a row of [`Panels::stride`] kernel values for each query. `rows` are those that the
    /// sources came from.
    pub fn values(&self, rows: &Rows, points: &Points<T>, queries: &[u32], out: &mut [&mut [T]]) {
        let job = Job { ids: &self.ids, rows, points };
        dispatch!(simd::level(), simd => {
            for chunk in &self.chunks {
                job.values(simd, chunk, queries, out);
            }
        });
    }

    /// Adds to each query's sum its kernel values times `weights`.
    pub fn add_sums(
        &self,
        rows: &Rows,
        weights: &Weights<T>,
        points: &Points<T>,
        queries: &[u32],
        sums: &mut [f64],
    ) {
        let job = Job { ids: &self.ids, rows, points };
        // Allocating would be a good part of a small model's time.
        let (mut short, mut long);
        let row = match self.chunks.first().map_or(0, |chunk| chunk.lanes().len()) {
            ..=STRIDE_UNIT => {
                short = [T::default(); STRIDE_UNIT];
                &mut short[..]
            }
            len => {
                long = Buffer::zeros(len);
                &mut long[..]
            }
        };
        dispatch!(simd::level(), simd => {
            for chunk in &self.chunks {
                job.add_sums(simd, chunk, weights, queries, sums, row);
            }
        });
    }
}

/// Sources and queries about to meet.
struct Job<'a, T> {
    ids: &'a [u32],
    rows: &'a Rows<'a>,
    points: &'a Points<'a, T>,
}

impl<T: Real> Job<'_, T> {
    #[inline(always)]
    fn values<S: Simd>(&self, simd: S, chunk: &Chunk<T>, queries: &[u32], out: &mut [&mut [T]]) {
        for (tile, out) in queries.chunks(TILE).zip(out.chunks_mut(TILE)) {
            let tiled = match tile.len() {
                TILE => self.store_tile::<S, TILE>(simd, chunk, tile, out),
                5 => self.store_tile::<S, 5>(simd, chunk, tile, out),
                4 => self.store_tile::<S, 4>(simd, chunk, tile, out),
                3 => self.store_tile::<S, 3>(simd, chunk, tile, out),
                _ => 0,
            };
            for (i, (&query, row)) in tile.iter().zip(out).enumerate() {
                let row = &mut row[chunk.lanes()];
                if i >= tiled {
                    self.products(simd, chunk, query, row);
                }
                with_function!(self.points.coordinates.kernel, f => functions::in_place(simd, f, row));
            }
        }
    }

    /// Writes the products of a `tile` that can go through the registers, and returns how many did.
    #[inline(always)]
    fn store_tile<S: Simd, const R: usize>(
        &self,
        simd: S,
        chunk: &Chunk<T>,
        tile: &[u32],
        out: &mut [&mut [T]],
    ) -> usize {
        let Some(tile) = self.whole_tile::<R>(tile) else { return 0 };
        let mut rows = out.iter_mut().map(|row| &mut row[chunk.lanes()]);
        let rows = [(); R].map(|()| rows.next().unwrap_or_default());
        chunk.store_dense(simd, self.points, tile, rows, 0);
        R
    }

    #[inline(always)]
    fn add_sums<S: Simd>(
        &self,
        simd: S,
        chunk: &Chunk<T>,
        weights: &Weights<T>,
        queries: &[u32],
        sums: &mut [f64],
        row: &mut [T],
    ) {
        let (lookup, weights) = (
            weights.lookup.as_ref().zip(chunk.indicators.as_ref()),
            &weights.padded[chunk.lanes()],
        );
        let kernel = self.points.coordinates.kernel;
        for (tile, sums) in queries.chunks(TILE).zip(sums.chunks_mut(TILE)) {
            if let Some(tile) = self.whole_tile(tile) {
                with_function!(kernel, f => self.add_tile(simd, f, chunk, weights, tile, sums));
                continue;
            }
            for (&query, sum) in tile.iter().zip(sums) {
                if let Some((lookup, indicators)) = lookup
                    && let [entries, []] = self.points.sparse(query)
                    && self.points.bias(query).wide() > T::LEAST_EXPONENT
                    && let Some(found) = lookup.sum(simd, indicators, chunk.lanes(), entries)
                {
                    let own = Vector::<T, S>::splat(simd, self.points.bias(query));
                    *sum += found * T::exp2(simd, [own])[0][0].wide();
                    continue;
                }
                let row = &mut row[..weights.len()];
                self.products(simd, chunk, query, row);
                *sum += with_function!(kernel, f => functions::sum(simd, f, row, weights));
            }
        }
    }

    /// The inner loop of dense training: products, function and sum, without leaving the registers.
    #[inline(always)]
    fn add_tile<S: Simd>(
        &self,
        simd: S,
        function: impl Function,
        chunk: &Chunk<T>,
        weights: &[T],
        tile: &[u32; TILE],
        sums: &mut [f64],
    ) {
        let zero = Vector::<T, S>::splat(simd, T::default());
        let queries = chunk.dense_queries(self.points, tile);
        let width = 2 * Vector::<T, S>::LEN;
        for (run, weights) in weights.chunks(functions::RUN * width).enumerate() {
            let mut partial = [zero; TILE];
            for (panel, weights) in weights.chunks_exact(width).enumerate() {
                let products = chunk.dense_panel(simd, run * functions::RUN + panel, &queries);
                for (v, products) in products.iter().enumerate() {
                    let (values, weights) = (
                        function.of::<T, S, TILE>(simd, *products),
                        load::<T, S>(simd, weights, v),
                    );
                    for r in 0..TILE {
                        partial[r] = values[r].mul_add(weights, partial[r]);
                    }
                }
            }
            for (sum, partial) in sums.iter_mut().zip(&partial) {
                *sum += partial.reduce_sum().wide();
            }
        }
    }

    /// `tile`, if it can go through the registers in one piece.
    #[inline(always)]
    fn whole_tile<'t, const R: usize>(&self, tile: &'t [u32]) -> Option<&'t [u32; R]> {
        let is_dense = self.points.coordinates.slots.is_none();
        let tile: &[u32; R] = tile.try_into().ok().filter(|_| is_dense)?;
        (!tile.iter().any(|&query| self.points.needs_plain_values(query))).then_some(tile)
    }

    /// Writes what the kernel is a function of, for one query.
    #[inline(always)]
    fn products<S: Simd>(&self, simd: S, chunk: &Chunk<T>, query: u32, out: &mut [T]) {
        chunk.products(simd, self.points, query, out);
        if self.points.needs_plain_values(query) {
            self.recompute_plainly(chunk, query, out);
        }
    }

    /// Replaces every sum that rounding may have spoilt, unless its kernel value is surely nil.
    #[inline(never)]
    fn recompute_plainly(&self, chunk: &Chunk<T>, query: u32, out: &mut [T]) {
        let points = self.points;
        let nil = T::of(points.negligible_exponent(query));
        let row = points.row(query);
        for (sum, &source) in out.iter_mut().zip(&self.ids[chunk.lanes().start..]) {
            if !(*sum < nil && sum.wide().is_finite()) {
                *sum = T::of(
                    points.coordinates.plain_product(row, self.rows.stored_row(source as usize)),
                );
            }
        }
    }
}
