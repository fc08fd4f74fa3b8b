//! What is known of a column while its table is read.

use super::dictionary::Dictionary;

/// What the options say of a column.
#[derive(Clone, Copy, PartialEq)]
pub enum Asked {
    Nothing,
    /// It is used, whatever it holds.
    Use,
    /// It holds categories, even if they are numbers.
    Categories,
}

/// A column's cells that are no numbers.
pub(super) struct Tally {
    pub asked: Asked,
    pub gaps: usize,
    pub texts: usize,
    pub spellings: Option<Box<Dictionary>>,
}

/// Until the end, a text stands in its record as a NaN that carries its number in the dictionary.
pub(super) fn placeholder(spelling: u32) -> f64 {
    f64::from_bits(f64::NAN.to_bits() | u64::from(spelling + 1))
}

pub(super) fn spelling(value: f64) -> Option<usize> {
    (value.to_bits() as u32 as usize).checked_sub(1)
}
