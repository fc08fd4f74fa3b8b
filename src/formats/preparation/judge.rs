//! What a column is, to judge by all its cells: numbers, categories, of no help, or ambiguous.

use super::tally::{Asked, Tally, spelling};
use crate::data::Treatment;
use crate::error::{Error, Result};
use crate::formats::number::{self, Notation, Spelled};
use crate::formats::place::Place;
use crate::formats::{counted, quoted};
use crate::limits;

pub(super) enum Verdict {
    Numbers,
    Categories,
    LeftOut(Treatment),
    Ambiguous(Error),
}

/// A whole column.
pub(super) struct Evidence<'a, V> {
    pub place: Place<'a>,
    pub tally: &'a Tally,
    /// Its values, which are NaN where they are no numbers.
    pub values: V,
    pub notation: Notation,
}

impl<V: ExactSizeIterator<Item = f64> + Clone> Evidence<'_, V> {
    pub fn verdict(&self, is_first: bool) -> Result<Verdict> {
        let Tally { asked, gaps, texts, .. } = *self.tally;
        let numbers = self.values.len() - gaps - texts;
        let is_free = asked == Asked::Nothing;
        let spellings = self.tally.spellings.as_ref().map_or(0, |spellings| spellings.len());
        if let Some(error) = self.total().filter(|_| is_first && is_free) {
            return Ok(Verdict::Ambiguous(error));
        }
        Ok(match (numbers, texts) {
            (0, 0) if is_free => Verdict::LeftOut(Treatment::Empty),
            _ if asked == Asked::Categories => Verdict::Categories,
            (0, 0) => Verdict::Categories,
            (1.., _) if is_free && self.is_id(is_first)? => Verdict::LeftOut(Treatment::Id),
            (_, 0) => Verdict::Numbers,
            _ => match self.misspelt_numbers() {
                Some(error) => Verdict::Ambiguous(error),
                // Among names and titles, a few may be numbers.
                None if is_free && texts > numbers && is_nearly_all(spellings, texts) => {
                    Verdict::LeftOut(Treatment::Distinct)
                }
                None if numbers == 0 => Verdict::Categories,
                None => Verdict::Ambiguous(self.mixture(numbers)),
            },
        })
    }

    fn spellings(&self) -> impl Iterator<Item = (&[u8], usize)> + Clone {
        self.tally.spellings.iter().flat_map(|spellings| spellings.iter())
    }

    /// The error, if the last row is a spreadsheet's total. As an id, that word would go unseen.
    fn total(&self) -> Option<Error> {
        const WORDS: [&str; 6] = ["total", "totals", "grand total", "sum", "average", "mean"];
        let (cell, line) = self.spellings().last()?;
        let word = cell.strip_suffix(b":").unwrap_or(cell);
        WORDS.iter().find(|usual| usual.as_bytes().eq_ignore_ascii_case(word))?;
        let newest = Some(self.spellings().count() - 1);
        let first =
            self.values.clone().position(|value| value.is_nan() && spelling(value) == newest)?;
        (first + 1 == self.values.len()).then(|| {
            let cause = format!(
                "is {}, so the last row seems to sum up the others; remove it",
                quoted(cell)
            );
            self.place.on(line).fault(cause).settled_by(&["columns", "ignore"])
        })
    }

    fn is_id(&self, is_first: bool) -> Result<bool> {
        let numbers = self.values.clone().filter(|value| !value.is_nan());
        let name = self.place.title();
        // An index with fractions is a measure, but R gives some rows names such as 1.1.
        let is_whole = || numbers.clone().all(|number| number.fract() == 0.0);
        if !(is_row_names(&name, is_first) || is_id_name(&name) && is_whole()) {
            return Ok(false);
        }
        let mut numbers = limits::collect(self.values.len(), numbers.map(f64::to_bits))?;
        let count = numbers.len() + self.tally.texts;
        numbers.sort_unstable();
        numbers.dedup();
        Ok(is_nearly_all(numbers.len() + self.spellings().count(), count))
    }

    /// The error, if the text is meant as numbers: as categories they would lose their order.
    fn misspelt_numbers(&self) -> Option<Error> {
        /// So few amounts, such as "36 months" and "60 months", do as categories.
        const FEW: usize = 12;
        let (cell, line) = self.spellings().next()?;
        let place = self.place.on(line);
        if self.spellings().all(|(cell, _)| self.notation.read(cell).is_numeric()) {
            let spelled = self.notation.read(cell);
            let options = if spelled == Spelled::NotFinite { &["gaps"][..] } else { &[] };
            return Some(place.fault(number::fault(spelled, cell)).settled_by(options));
        }
        let sample = self.spellings().take(1000);
        let (unit, (cell, line)) = sample.clone().take(FEW).find_map(|s| Some((unit(s.0)?, s)))?;
        let alike = sample.clone().filter(|other| self::unit(other.0) == Some(unit)).count();
        (alike > FEW && is_nearly_all(alike, sample.count())).then(|| {
            let cause = format!("is a number with a unit: {}; remove the units", quoted(cell));
            self.place.on(line).fault(cause).settled_by(&["categorical", "ignore"])
        })
    }

    fn mixture(&self, numbers: usize) -> Error {
        let (cell, line) = self.spellings().next().unwrap_or_default();
        let cause = number::fault(self.notation.read(cell), cell);
        let cause = format!("{cause}, in a column with {}", counted(numbers, "number"));
        self.place.on(line).fault(cause).settled_by(&["gaps", "categorical", "ignore"])
    }
}

fn is_nearly_all(some: usize, all: usize) -> bool {
    10 * some as u64 >= 9 * all as u64
}

/// What stands before and after the number in an amount such as `$1,200`, `12.5%` or `3 kg`.
fn unit(cell: &[u8]) -> Option<(&str, &str)> {
    let text = str::from_utf8(cell).ok()?.trim_start_matches(['-', '+', '−']);
    let (before, rest) = text.split_at(text.find(|c: char| c.is_ascii_digit())?);
    let after = rest
        .trim_start_matches(|c: char| c.is_ascii_digit() || ".,".contains(c) || c.is_whitespace());
    let before = before.trim_end_matches(['-', ' ', '.']);
    let is_currency = before.is_empty() || before.ends_with(['$', '€', '£', '¥', '₹']);
    (is_currency && before.len() + after.len() > 0 && after.len() <= 12).then_some((before, after))
}

/// Whether a name is `index`, or ends in the word `id`.
fn is_id_name(name: &str) -> bool {
    let small = name.to_lowercase();
    let ends_in_id =
        small.strip_suffix("id").is_some_and(|before| !before.ends_with(char::is_alphabetic))
            || ["Id", "ID"]
                .iter()
                .filter_map(|id| name.strip_suffix(id))
                .any(|before| before.ends_with(char::is_lowercase));
    ends_in_id || ["index", "idx", "rowid"].contains(&&*small)
}

/// Whether a name is what pandas, R or a person calls a column of row names.
fn is_row_names(name: &str, is_first: bool) -> bool {
    ["rownames", "row.names", "row_names"].contains(&name)
        || name.starts_with("Unnamed: 0")
        || is_first && ["...1", "#"].contains(&name)
}
