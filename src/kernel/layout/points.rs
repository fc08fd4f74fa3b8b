//! Rows in some [`Coordinates`], one after another.

use std::ops::Range;

use super::coordinates::Coordinates;
use super::point::Point;
use super::sparse_placer::SparsePlacer;
use crate::data::{Row, Rows, StoredRow};
use crate::kernel::function::Kernel;
use crate::kernel::vector::{Real, simd};
use crate::memory::{Buffer, Few};
use crate::threads::Threads;

/// Kernel values within this factor of 1 leave f32 room to square and divide.
pub(crate) const F32_RANGE: f64 = 1e15;

/// Rows ready to be multiplied with [`Panels`](crate::kernel::layout::Panels).
pub(crate) struct Points<'a, T> {
    pub coordinates: &'a Coordinates,
    rows: &'a Rows<'a>,
    /// The row of each point, unless points and rows are numbered alike.
    ids: Option<&'a [u32]>,
    /// Dense points. A single small one is held in place, so that predicting it allocates nothing.
    dense: Few<T, 32>,
    /// Sparse points: point `i` has common slots from `bounds[2i]`, then rare ones from
    /// `bounds[2i + 1]`.
    entries: Few<(u32, T), 32>,
    bounds: Few<usize, 4>,
    squared_lengths: Few<f64, 8>,
}

impl<'a, T: Real> Points<'a, T> {
    /// The rows `ids` in that order, or all rows.
    #[inline(always)]
    pub fn new(coordinates: &'a Coordinates, rows: &'a Rows<'a>, ids: Option<&'a [u32]>) -> Self {
        Self::with_threads(coordinates, rows, ids, Threads::ONE)
    }

    /// Inlined, so that the points are made in place: they are large to move.
    #[inline(always)]
    pub fn with_threads(
        coordinates: &'a Coordinates,
        rows: &'a Rows<'a>,
        ids: Option<&'a [u32]>,
        threads: Threads,
    ) -> Self {
        let mut points = Self {
            coordinates,
            rows,
            ids,
            dense: Few::new(),
            entries: Few::new(),
            bounds: Few::new(),
            squared_lengths: Few::new(),
        };
        let count = ids.map_or(rows.len(), <[u32]>::len);
        match coordinates.slots {
            None => points.fill_dense(count, threads),
            Some(_) => points.fill_sparse(count, threads),
        }
        points
    }

    fn fill_dense(&mut self, count: usize, threads: Threads) {
        let Self { coordinates, rows, ids, .. } = *self;
        let width = coordinates.width.max(1);
        self.dense.fill_zeros(count * width);
        self.squared_lengths.fill_zeros(count);
        let fill = |first: usize, dense: &mut [T], lengths: &mut [f64]| {
            let mut buffer = Vec::new();
            fearless_simd::dispatch!(simd::level(), _simd => {
                for (i, length) in lengths.iter_mut().enumerate() {
                    let row = rows.stored_row(ids.map_or(first + i, |ids| ids[first + i] as usize));
                    let row = row.widened(&mut buffer);
                    *length = place_dense(coordinates, row, &mut dense[i * width..][..width]);
                }
            });
        };
        let share = threads.share(count, 16 * width);
        if share >= count {
            return fill(0, &mut self.dense, &mut self.squared_lengths);
        }
        let parts =
            self.dense.chunks_mut(share * width).zip(self.squared_lengths.chunks_mut(share));
        threads.pieces(&mut Vec::from_iter(parts), 1, |i, part| {
            let (dense, lengths) = &mut part[0];
            fill(i * share, dense, lengths);
        });
    }

    /// The most entries that the points `range` can have.
    fn most_entries(&self, range: Range<usize>) -> usize {
        // Centring can give a point an entry where its row has none.
        range.map(|i| self.row(i as u32).len() + self.coordinates.centre.len()).sum()
    }

    fn fill_sparse(&mut self, count: usize, threads: Threads) {
        let (most, cost) = (self.most_entries(0..count), self.coordinates.cost);
        let share = threads.share(count, 4 * cost);
        if share < count && most <= count * cost {
            return self.fill_sparse_in_parts(count, share, threads);
        }
        self.entries.make_room(most.min(count * cost));
        self.bounds.make_room(2 * count + 1);
        self.bounds.push(0);
        self.squared_lengths.make_room(count);
        let mut placer = SparsePlacer::new(self.coordinates);
        for i in 0..count as u32 {
            let (row, start) = (self.row(i), self.entries.len());
            let ([common, all], length) = placer.place(row, |_, entry| self.entries.push(entry));
            self.bounds.push(start + common);
            self.bounds.push(start + all);
            self.squared_lengths.push(length);
        }
    }

    /// Each part of `share` points is written where it surely has room, and then moved up.
    fn fill_sparse_in_parts(&mut self, count: usize, share: usize, threads: Threads) {
        let firsts = (0..count).step_by(share);
        let rooms = Vec::from_iter(firsts.map(|i| self.most_entries(i..count.min(i + share))));
        let mut entries = Buffer::zeros(rooms.iter().sum());
        let (mut bounds, mut lengths) = (Buffer::zeros(2 * count + 1), Buffer::zeros(count));
        let mut rest = &mut entries[..];
        let places = rooms.iter().filter_map(|&room| rest.split_off_mut(..room));
        let parts = places.zip(bounds[1..].chunks_mut(2 * share)).zip(lengths.chunks_mut(share));
        threads.pieces(&mut Vec::from_iter(parts), 1, |part, own| {
            let ((entries, bounds), lengths) = &mut own[0];
            let (mut placer, mut start) = (SparsePlacer::new(self.coordinates), 0);
            for (i, bounds) in bounds.as_chunks_mut::<2>().0.iter_mut().enumerate() {
                let (row, entries) = (self.row((part * share + i) as u32), &mut entries[start..]);
                let (ends, length) = placer.place(row, |k, entry| entries[k] = entry);
                (*bounds, lengths[i]) = (ends.map(|end| start + end), length);
                start = bounds[1];
            }
        });
        let (mut from, mut to) = (0, 0);
        for (room, bounds) in rooms.iter().zip(bounds[1..].chunks_mut(2 * share)) {
            let used = bounds[bounds.len() - 1];
            entries.copy_within(from..from + used, to);
            bounds.iter_mut().for_each(|bound| *bound += to);
            (from, to) = (from + room, to + used);
        }
        entries.truncate(to);
        (self.entries, self.bounds) = (Few::Many(entries), Few::Many(bounds));
        self.squared_lengths = Few::Many(lengths);
    }

    pub fn len(&self) -> usize {
        self.squared_lengths.len()
    }

    /// The number of the row that point `i` was made from.
    #[inline(always)]
    pub fn id(&self, i: u32) -> u32 {
        self.ids.map_or(i, |ids| ids[i as usize])
    }

    #[inline(always)]
    pub fn row(&self, i: u32) -> StoredRow<'a> {
        self.rows.stored_row(self.id(i) as usize)
    }

    #[inline(always)]
    pub fn dense(&self, i: u32) -> &[T] {
        &self.dense[i as usize * self.coordinates.width..][..self.coordinates.width]
    }

    /// A sparse point's entries in common slots, and in rare ones.
    #[inline(always)]
    pub fn sparse(&self, i: u32) -> [&[(u32, T)]; 2] {
        let bounds = &self.bounds[2 * i as usize..][..3];
        [&self.entries[bounds[0]..bounds[1]], &self.entries[bounds[1]..bounds[2]]]
    }

    #[inline(always)]
    pub fn squared_length(&self, i: u32) -> f64 {
        self.squared_lengths[i as usize]
    }

    #[inline(always)]
    pub fn bias(&self, i: u32) -> T {
        T::of(self.coordinates.bias(self.squared_length(i)))
    }

    /// See [`Coordinates::size`].
    #[inline]
    pub fn size(&self, i: u32) -> f64 {
        self.coordinates.size(self.squared_length(i))
    }

    /// Whether products say too little about the kernel values at point `i`.
    #[inline(always)]
    pub fn needs_plain_values(&self, i: u32) -> bool {
        match self.coordinates.kernel {
            Kernel::Rbf { .. } => self.squared_length(i) > T::FAR,
            kernel => matches!(kernel, Kernel::Precomputed),
        }
    }

    /// An RBF exponent at point `i` below this gives a value of nil, whatever its rounding error.
    pub fn negligible_exponent(&self, i: u32) -> f64 {
        T::LEAST_EXPONENT - 1.0 - 4.0 * self.roundings(i) * T::ROUNDING * self.squared_length(i)
    }

    /// The roundings in `bias(u) + bias(v) + u·v` at point `i`, each of at most the largest
    /// partial sum: one for each term, and five for the dense, products and biases.
    #[inline]
    pub fn roundings(&self, i: u32) -> f64 {
        let terms = match (&self.coordinates.slots, self.coordinates.indicator) {
            (None, _) => self.coordinates.width,
            (_, None) => self.sparse(i)[0].len() + self.sparse(i)[1].len(),
            (_, Some(_)) => 2 + self.sparse(i)[1].len(),
        };
        (terms + 5) as f64
    }
}

impl Points<'_, f32> {
    #[inline(always)]
    pub fn point(&self, i: u32) -> Point<'_> {
        if self.coordinates.slots.is_none() {
            return Point::Dense(self.dense(i));
        }
        let bounds = &self.bounds[2 * i as usize..][..3];
        Point::Sparse(&self.entries[bounds[0]..bounds[2]])
    }

    /// Whether f32 is good enough for these points, and quick.
    pub fn suit_f32(&self) -> bool {
        let all = 0..self.len() as u32;
        let longest = all.clone().map(|i| self.squared_length(i)).fold(0.0, f64::max);
        let largest_value = self.coordinates.size(longest).powi(2);
        if !(longest < F32_RANGE && (1.0 / F32_RANGE..F32_RANGE).contains(&largest_value)) {
            return false;
        } else if longest <= f32::FAR || !self.coordinates.is_rbf() {
            return true;
        }
        // A far point's values take a slow path unless they are nil, so few of those must be left.
        let far: Vec<u32> = all.filter(|&i| self.squared_length(i) > f32::FAR).collect();
        const SCATTER: usize = 7919;
        let samples = self.len().min(1000);
        let is_slow = |&sample: &usize| {
            let (query, source) =
                (far[sample * far.len() / samples], sample * SCATTER % self.len());
            self.coordinates.plain_product(self.row(query), self.row(source as u32))
                >= self.negligible_exponent(query)
        };
        (0..samples).filter(is_slow).count() * far.len() <= samples * self.len() / 100
    }
}

/// Writes a row's dense point, and returns its squared length.
#[inline(always)]
fn place_dense<T: Real>(coordinates: &Coordinates, row: Row, point: &mut [T]) -> f64 {
    let Coordinates { width, scale, ref centre, .. } = *coordinates;
    let moved = |value: f64, centre: f64| T::of((value - centre) * scale);
    // Columns that no source has still count in a distance.
    let mut beyond = 0.0;
    match row {
        _ if coordinates.kernel == Kernel::Precomputed => {}
        Row::Dense(values) | Row::Sparse(_, values) if row.is_full(width) => {
            for ((x, &value), &centre) in point.iter_mut().zip(values).zip(centre) {
                *x = moved(value, centre);
            }
        }
        _ => {
            for (x, &centre) in point.iter_mut().zip(centre) {
                *x = moved(0.0, centre);
            }
            for (column, value) in row.entries() {
                match centre.get(column as usize) {
                    Some(&centre) => point[column as usize] = moved(value, centre),
                    None => beyond += (value * scale).powi(2),
                }
            }
        }
    }
    // Eight separate sums, which the compiler keeps in vector lanes.
    let (eights, rest) = point.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for eight in eights {
        for (sum, x) in sums.iter_mut().zip(eight) {
            *sum += x.wide() * x.wide();
        }
    }
    let [a, b, c, d, e, f, g, h] = sums;
    let rest: f64 = rest.iter().map(|x| x.wide() * x.wide()).sum();
    (((a + e) + (b + f)) + ((c + g) + (d + h))) + (rest + beyond)
}
