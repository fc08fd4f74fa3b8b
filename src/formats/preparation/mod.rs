//! From a table's cells to features: text, gaps, and columns that cannot help.
//!
//! A parser writes each cell that is a number into a record, and hands over the others. A
//! [`Survey`] of a whole table learns a [`Preparation`](crate::data::Preparation), and a [`Coder`]
//! applies a model's. Nothing here knows of delimiters, quotes or headers.

mod categories;
mod coder;
mod dictionary;
mod gaps;
mod groups;
mod judge;
mod survey;
mod tally;

pub(super) use categories::case_clash;
pub(super) use coder::Coder;
pub(super) use gaps::Gaps;
pub(super) use groups::Groups;
pub(super) use survey::Survey;
pub(super) use tally::Asked;

use super::number::Notation;
use crate::data::Case;

/// How the cells of one file are to be understood.
#[derive(Clone, Default)]
pub(super) struct Rules {
    pub notation: Notation,
    pub gaps: Gaps,
    pub case: Option<Case>,
}
