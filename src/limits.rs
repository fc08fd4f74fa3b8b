//! Limits of size. Input past one of them is refused with [`Error::Limit`].

use crate::{Error, Result};

/// Rows in one data set.
pub const ROWS: usize = 100_000_000;
/// Features in a row: every sparse index that fits a C `int`, from 0.
pub const FEATURES: usize = 1 << 31;
/// Classes in one model, which has a decision function for each pair of them.
pub const CLASSES: usize = 2_000;

/// Refuses a `count` of `things` above `limit`.
pub(crate) fn check(count: usize, limit: usize, things: &str) -> Result<()> {
    if count > limit {
        return Err(Error::Limit(format!(
            "{count} {things} are more than the limit of {limit}"
        )));
    }
    Ok(())
}
