//! The distinct cells of a column, numbered as they first appear.

use std::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashTable};

use crate::error::{Error, Result};
use crate::limits;

/// All text is in one buffer, so that a column of names costs no allocation for each row.
#[derive(Default)]
pub struct Dictionary {
    hasher: DefaultHashBuilder,
    /// Each cell's hash and number. With the hash at hand, growing reads no text.
    table: HashTable<(u32, u32)>,
    text: Vec<u8>,
    /// Where each cell ends in the text, and the line that first had it.
    cells: Vec<(usize, usize)>,
}

impl Dictionary {
    /// The number of `cell`, which is the next one if it is new.
    #[inline]
    pub fn number(&mut self, cell: &[u8], line: usize) -> Result<u32> {
        let hash = self.hasher.hash_one(cell) as u32;
        // The table uses both the top and the bottom bits.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let is_same = |entry: &(u32, u32)| entry.0 == hash && self.cell(entry.1 as usize) == cell;
        if let Some(&(_, number)) = self.table.find(widen(hash), is_same) {
            return Ok(number);
        }
        self.table.try_reserve(1, |entry| widen(entry.0)).map_err(|_| Error::OutOfMemory)?;
        limits::reserve(&mut self.text, cell.len())?;
        limits::reserve(&mut self.cells, 1)?;
        let number = self.cells.len() as u32;
        self.text.extend_from_slice(cell);
        self.cells.push((self.text.len(), line));
        self.table.insert_unique(widen(hash), (hash, number), |entry| widen(entry.0));
        Ok(number)
    }

    #[inline]
    fn cell(&self, number: usize) -> &[u8] {
        let start = number.checked_sub(1).map_or(0, |before| self.cells[before].0);
        &self.text[start..self.cells[number].0]
    }

    /// Each cell with the line that first had it, in the order of their numbers.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&[u8], usize)> + Clone {
        (0..self.len()).map(|number| (self.cell(number), self.cells[number].1))
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        self.text.len() + 32 * self.len()
    }
}
