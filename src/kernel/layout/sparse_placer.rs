//! Turning a row into a sparse point.

use super::coordinates::{Coordinates, NO_SLOT};
use crate::data::StoredRow;
use crate::kernel::vector::Real;

/// It keeps its space from one row to the next.
pub(super) struct SparsePlacer<'a, T> {
    coordinates: &'a Coordinates,
    /// The values of the centred slots.
    usual: Vec<f64>,
    rare: Vec<(u32, T)>,
}

impl<'a, T: Real> SparsePlacer<'a, T> {
    pub fn new(coordinates: &'a Coordinates) -> Self {
        Self { coordinates, usual: Vec::new(), rare: Vec::new() }
    }

    /// Hands `write` each entry of the point with its number, the common ones first. Returns where
    /// those end and where all do, and the squared length.
    #[inline(always)]
    pub fn place(
        &mut self,
        row: StoredRow,
        mut write: impl FnMut(usize, (u32, T)),
    ) -> ([usize; 2], f64) {
        let Self { coordinates, usual, rare } = self;
        let Coordinates { scale, common, indicator, ref centre, slots: Some(ref slots), .. } =
            **coordinates
        else {
            return ([0; 2], 0.0);
        };
        let (mut count, mut squared_length) = (0, 0.0);
        usual.clear();
        usual.extend(centre.iter().map(|centre| -centre));
        // One loop over the row's entries and then the centred slots, so that its body is inlined.
        for i in 0..row.len() + usual.len() {
            let (slot, value) = if i < row.len() {
                let (column, value) = row.entry(i);
                let slot = if value == 0.0 { NO_SLOT } else { slots.get(column) };
                if let Some(centred) = usual.get_mut(slot as usize) {
                    *centred += value;
                    continue;
                }
                (slot, value)
            } else {
                ((i - row.len()) as u32, usual[i - row.len()])
            };
            if value == 0.0 {
                continue;
            }
            let x = T::of(value * scale);
            squared_length += x.wide() * x.wide();
            let is_counted =
                || value * scale == coordinates.indicator_at(slot) && count < usize::from(u8::MAX);
            if (slot as usize) < common && (indicator.is_none() || is_counted()) {
                write(count, (slot, x));
                count += 1;
            } else if slot != NO_SLOT {
                rare.push((slot, x));
            }
        }
        let ends = [count, count + rare.len()];
        (count..).zip(rare.drain(..)).for_each(|(k, entry)| write(k, entry));
        (ends, squared_length)
    }
}
