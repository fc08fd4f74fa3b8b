//! A value per column, in memory that follows the data's size and not its greatest index.

use std::collections::BTreeMap;

use super::Rows;
use crate::memory::{self, Buffer};

/// A table for the first columns, and a tree for any far beyond the number of stored values.
#[derive(Clone)]
pub(crate) struct ColumnMap<V> {
    near: Buffer<V>,
    far: BTreeMap<u32, V>,
    absent: V,
}

impl<V: Copy> ColumnMap<V> {
    /// A map that suits `rows`, with every column at `absent`.
    pub fn new(rows: &Rows, absent: V) -> Self {
        const ALWAYS_NEAR: usize = 1 << 12;
        let near = rows.features().min(ALWAYS_NEAR + 4 * rows.stored_values());
        Self { near: Buffer::filled(absent, near), far: BTreeMap::new(), absent }
    }

    #[inline]
    pub fn get(&self, column: u32) -> V {
        let value = self.near.get(column as usize);
        *value.or_else(|| self.far.get(&column)).unwrap_or(&self.absent)
    }

    #[inline]
    pub fn at(&mut self, column: u32) -> &mut V {
        self.near.get_mut(column as usize).unwrap_or_else(|| {
            self.far.entry(column).or_insert_with(|| {
                // A tree's nodes may be half empty.
                memory::claim(3 * size_of::<(u32, V)>());
                self.absent
            })
        })
    }

    /// The first columns' values: all of them, if the map was made for dense rows.
    pub fn near(&self) -> &[V] {
        &self.near
    }

    pub fn near_mut(&mut self) -> &mut [V] {
        &mut self.near
    }

    /// Columns in rising order, some of them still absent.
    pub fn entries(&self) -> impl Iterator<Item = (u32, V)> {
        let far = self.far.iter().map(|(&column, &value)| (column, value));
        (0..).zip(self.near.iter().copied()).chain(far)
    }
}

impl ColumnMap<f64> {
    /// Adds `other`, which was made for the same rows.
    pub fn add(&mut self, other: &Self) {
        self.near.iter_mut().zip(&other.near).for_each(|(sum, value)| *sum += value);
        other.far.iter().for_each(|(&column, value)| *self.at(column) += value);
    }
}
