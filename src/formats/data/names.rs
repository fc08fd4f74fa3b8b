//! The names of columns.

use super::sample::spelled;
use crate::formats::number::{Spelled, marks_missing};
use crate::limits;

/// Whether a cell is text that could name a column.
pub(super) fn is_name(cell: &[u8]) -> bool {
    spelled(cell) == Spelled::Text && !marks_missing(cell)
}

/// A cell as a column's name, on one line.
pub(super) fn name(cell: &[u8]) -> String {
    let text = String::from_utf8_lossy(&cell[..cell.len().min(limits::LABEL_BYTES)]);
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What names share that differ only in letter case, or in the `#` that may start a header.
pub(super) fn loosely(name: &str) -> String {
    name.trim_start_matches(['#', ' ']).to_lowercase()
}

/// Whether a column's name says that it holds labels, whatever its values.
pub(super) fn is_label_name(name: &str) -> bool {
    const NAMES: [&str; 6] = ["label", "class", "target", "category", "species", "outcome"];
    NAMES.iter().any(|usual| usual.eq_ignore_ascii_case(name))
}

/// Whether a column's name suits labels, as `y`, `Anomaly`, `is_outlier` and `class id` do.
pub(super) fn suggests_label(name: &str) -> bool {
    const STEMS: &str = "y labels classes targets truth groundtruth gt outlier inlier anomaly \
                         anomalous novelty normal abnormal fraud attack";
    const BEFORE: [&str; 6] = ["", "is", "true", "class", "target", "ground"];
    const AFTER: [&str; 7] = ["", "label", "class", "id", "flag", "true", "name"];
    let letters = name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let is_stem = |stem: &str| is_label_name(stem) || STEMS.split(' ').any(|usual| usual == stem);
    let rests = BEFORE.iter().filter_map(|before| letters.strip_prefix(before));
    rests.flat_map(|rest| AFTER.iter().filter_map(|after| rest.strip_suffix(after))).any(is_stem)
}
