//! Cells that are passed through to stand beside the predictions.

use super::choice;
use super::layout::Layout;
use super::record::Record;
use crate::error::Result;
use crate::limits;

/// The cells of a batch in the columns of [`ReadOptions::keep`](super::ReadOptions::keep).
#[derive(Debug, Default)]
pub struct Kept {
    columns: Vec<usize>,
    names: Vec<String>,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Kept {
    pub(crate) const NONE: &Self =
        &Self { columns: Vec::new(), names: Vec::new(), text: Vec::new(), ends: Vec::new() };

    pub(super) fn new(layout: &Layout, given: &[String]) -> Result<Self> {
        let columns = choice::all(layout, given, "keep")?;
        let names = columns.iter().map(|&column| layout.place(column).title()).collect();
        Ok(Self { columns, names, ..Self::default() })
    }

    /// The names of the columns.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The cells of a row of the batch, as the file has them but without their quotes.
    pub fn row(&self, row: usize) -> impl Iterator<Item = &[u8]> {
        let width = self.columns.len();
        let start = |cell: usize| cell.checked_sub(1).map_or(0, |before| self.ends[before]);
        (row * width..(row + 1) * width).map(move |cell| &self.text[start(cell)..self.ends[cell]])
    }

    pub(super) fn add(&mut self, record: &Record) -> Result<()> {
        limits::reserve(&mut self.ends, self.columns.len())?;
        for cell in self.columns.iter().map(|&column| record.cell(column)) {
            limits::reserve(&mut self.text, cell.len())?;
            self.text.extend_from_slice(cell);
            self.ends.push(self.text.len());
        }
        Ok(())
    }

    pub(super) fn bytes(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..])
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.ends.clear();
    }
}
