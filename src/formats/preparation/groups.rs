//! A column that says which rows belong together.

use super::dictionary::Dictionary;
use super::{Rules, categories};
use crate::error::Result;
use crate::formats::place::Place;
use crate::limits;

/// Each row's group, as it is spelt.
#[derive(Default)]
pub struct Groups {
    spellings: Dictionary,
    /// `None` for a gap.
    of_rows: Vec<Option<u32>>,
}

impl Groups {
    pub fn add(&mut self, cell: &[u8], rules: &Rules, place: Place, line: usize) -> Result<()> {
        limits::reserve(&mut self.of_rows, 1)?;
        self.of_rows.push(match rules.gaps.include(cell, rules.notation) {
            true => rules.gaps.admit(cell, place.on(line)).map(|_| None)?,
            false => Some(self.spellings.number(cell, line)?),
        });
        Ok(())
    }

    /// Each row's group, numbered from 0 as they first appear. Rows with a gap might belong
    /// together, so they are one group.
    pub fn finish(&self, rules: &Rules, place: Place) -> Result<Vec<u32>> {
        let (_, codes) = categories::of(&self.spellings, rules, place)?;
        let mut numbers = Dictionary::default();
        let mut groups = limits::collect(self.of_rows.len(), [])?;
        for spelling in &self.of_rows {
            let code = spelling.map_or(f64::NAN, |spelling| codes[spelling as usize]);
            groups.push(numbers.number(&code.to_le_bytes(), 0)?);
        }
        Ok(groups)
    }
}
