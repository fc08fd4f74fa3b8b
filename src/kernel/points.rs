//! Rows in a [`Frame`]'s coordinates, one after another.

use smallvec::SmallVec;

use super::frame::NO_SLOT;
use super::{Frame, Kernel, Real};
use crate::data::{Row, Rows};
use crate::memory;
use crate::threads::Threads;

/// Rows ready to be multiplied with [`Panels`](super::Panels).
pub(crate) struct Points<'a, T> {
    pub(super) frame: &'a Frame,
    rows: &'a Rows<'a>,
    /// The row of each point, unless points and rows are numbered alike.
    ids: Option<&'a [u32]>,
    /// Dense points. A single small one is held in place, so that predicting it allocates nothing.
    coordinates: SmallVec<[T; 32]>,
    /// Sparse points: point `i` has common slots from `bounds[2i]`, then rare ones from
    /// `bounds[2i + 1]`.
    entries: SmallVec<[(u32, T); 32]>,
    bounds: SmallVec<[usize; 4]>,
    squared_lengths: SmallVec<[f64; 8]>,
}

impl<'a, T: Real> Points<'a, T> {
    /// The rows `ids` in that order, or all rows.
    pub fn new(frame: &'a Frame, rows: &'a Rows<'a>, ids: Option<&'a [u32]>) -> Self {
        Self::with_threads(frame, rows, ids, Threads::ONE)
    }

    pub fn with_threads(
        frame: &'a Frame,
        rows: &'a Rows<'a>,
        ids: Option<&'a [u32]>,
        threads: Threads,
    ) -> Self {
        let count = ids.map_or(rows.len(), <[u32]>::len);
        let mut points = Self {
            frame,
            rows,
            ids,
            coordinates: SmallVec::new(),
            entries: SmallVec::new(),
            bounds: SmallVec::new(),
            squared_lengths: SmallVec::new(),
        };
        if frame.slots.is_none() {
            let width = frame.width.max(1);
            let (mut coordinates, mut lengths) =
                (memory::few_zeros(count * width), memory::few_zeros(count));
            let share = threads.share(count, 16 * width);
            let mut parts = coordinates.chunks_mut(share * width).zip(lengths.chunks_mut(share));
            let fill = |first: usize, (coordinates, lengths): &mut (&mut [T], &mut [f64])| {
                fearless_simd::dispatch!(super::simd::level(), _simd => {
                    for (i, (point, length)) in (first as u32..).zip(coordinates.chunks_exact_mut(width).zip(lengths.iter_mut())) {
                        *length = place_dense(frame, points.row(i), point);
                    }
                });
            };
            if share < count {
                threads
                    .pieces(&mut Vec::from_iter(parts), 1, |i, part| fill(i * share, &mut part[0]));
            } else if let Some(mut all) = parts.next() {
                fill(0, &mut all);
            }
            (points.coordinates, points.squared_lengths) = (coordinates, lengths);
        } else {
            let stored = (0..count as u32).map(|i| points.row(i).values().len());
            let room = stored.sum::<usize>().min(count * frame.cost);
            if room > points.entries.inline_size() {
                points.entries = SmallVec::from_vec(memory::with_capacity(room));
            }
            points.bounds.reserve(2 * count + 1);
            points.bounds.push(0);
            points.squared_lengths.reserve(count);
            let (mut usual, mut rare) = (Vec::new(), Vec::new());
            (0..count).for_each(|i| points.push_sparse(i, &mut usual, &mut rare));
        }
        points
    }

    fn push_sparse(&mut self, i: usize, usual: &mut Vec<f64>, rare: &mut Vec<(u32, T)>) {
        let Frame { scale, common, mark, ref centre, slots: Some(ref slots), .. } = *self.frame
        else {
            return;
        };
        let mut squared_length = 0.0;
        let (row, start) = (self.row(i as u32), self.entries.len());
        let mut push = |slot: u32, value: f64| {
            let x = T::of(value * scale);
            squared_length += x.wide() * x.wide();
            let is_counted =
                || value * scale == self.frame.mark_at(slot) && self.entries.len() - start < 255;
            if (slot as usize) < common && (mark.is_none() || is_counted()) {
                self.entries.push((slot, x));
            } else if slot != NO_SLOT {
                rare.push((slot, x));
            }
        };
        usual.clear();
        usual.extend(centre.iter().map(|centre| -centre));
        for (column, value) in row.entries().filter(|entry| entry.1 != 0.0) {
            let slot = slots.get(column);
            match usual.get_mut(slot as usize) {
                Some(centred) => *centred += value,
                None => push(slot, value),
            }
        }
        for (slot, &value) in (0..).zip(usual.iter()).filter(|entry| *entry.1 != 0.0) {
            push(slot, value);
        }
        self.bounds.push(self.entries.len());
        self.entries.extend(rare.drain(..));
        self.bounds.push(self.entries.len());
        self.squared_lengths.push(squared_length);
    }

    pub fn len(&self) -> usize {
        self.squared_lengths.len()
    }

    /// The number of the row that point `i` was made from.
    #[inline(always)]
    pub(super) fn id(&self, i: u32) -> u32 {
        self.ids.map_or(i, |ids| ids[i as usize])
    }

    #[inline(always)]
    pub(super) fn row(&self, i: u32) -> Row<'a> {
        self.rows.row(self.id(i) as usize)
    }

    #[inline(always)]
    pub(super) fn dense(&self, i: u32) -> &[T] {
        &self.coordinates[i as usize * self.frame.width..][..self.frame.width]
    }

    /// A sparse point's entries in common slots, and in rare ones.
    #[inline(always)]
    pub(super) fn sparse(&self, i: u32) -> [&[(u32, T)]; 2] {
        let bounds = &self.bounds[2 * i as usize..][..3];
        [&self.entries[bounds[0]..bounds[1]], &self.entries[bounds[1]..bounds[2]]]
    }

    #[inline(always)]
    pub fn squared_length(&self, i: u32) -> f64 {
        self.squared_lengths[i as usize]
    }

    #[inline(always)]
    pub(super) fn bias(&self, i: u32) -> T {
        T::of(self.frame.bias(self.squared_length(i)))
    }

    /// See [`Frame::size`].
    #[inline]
    pub fn size(&self, i: u32) -> f64 {
        self.frame.size(self.squared_length(i))
    }

    /// An RBF exponent at point `i` below this gives a value of nil, whatever its rounding error.
    pub(super) fn nil(&self, i: u32) -> f64 {
        T::LEAST_EXPONENT - 1.0 - 4.0 * self.roundings(i) * T::ROUNDING * self.squared_length(i)
    }

    /// The roundings in `bias(u) + bias(v) + u·v` at point `i`, each of at most the largest
    /// partial sum: one for each term, and five for the coordinates, products and biases.
    #[inline]
    pub(super) fn roundings(&self, i: u32) -> f64 {
        let terms = match (&self.frame.slots, self.frame.mark) {
            (None, _) => self.frame.width,
            (_, None) => self.sparse(i)[0].len() + self.sparse(i)[1].len(),
            (_, Some(_)) => 2 + self.sparse(i)[1].len(),
        };
        (terms + 5) as f64
    }
}

/// Writes a row's dense point, and returns its squared length.
#[inline(always)]
fn place_dense<T: Real>(frame: &Frame, row: Row, point: &mut [T]) -> f64 {
    let Frame { width, scale, ref centre, .. } = *frame;
    let moved = |value: f64, centre: f64| T::of((value - centre) * scale);
    // Columns that no source has still count in a distance.
    let mut beyond = 0.0;
    match row {
        _ if frame.kernel == Kernel::Precomputed => {}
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
