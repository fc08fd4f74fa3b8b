//! Learning a preparation from all the cells of a table.

use super::dictionary::Dictionary;
use super::judge::{Evidence, Verdict};
use super::tally::{Asked, Tally, placeholder, spelling};
use super::{Rules, categories};
use crate::data::{Case, Column, ColumnNote, Encoding, Preparation, Rows, Treatment};
use crate::error::{Error, Result};
use crate::formats::place::Place;
use crate::limits;

/// The columns of a table that is being read. What they are is known only at its end.
#[derive(Default)]
pub struct Survey {
    rules: Rules,
    tallies: Vec<Tally>,
}

/// A table as features.
pub struct Learnt {
    pub rows: Rows<'static>,
    /// `None` if the table was all numbers, and used as it stands.
    pub preparation: Option<Preparation>,
    /// Whether each column is used.
    pub used: Vec<bool>,
    pub notes: Vec<ColumnNote>,
}

impl Survey {
    pub fn new(rules: Rules, asked: impl ExactSizeIterator<Item = Asked>) -> Result<Self> {
        let tally = |asked| Tally { asked, gaps: 0, texts: 0, spellings: None };
        Ok(Self { rules, tallies: limits::collect(asked.len(), asked.map(tally))? })
    }

    /// What stands in a record for a cell of `column` that is not taken as a number.
    #[inline]
    pub fn value(&mut self, column: usize, cell: &[u8], place: Place, line: usize) -> Result<f64> {
        let tally = &mut self.tallies[column];
        if self.rules.gaps.include(cell, self.rules.notation) {
            tally.gaps += 1;
            return self.rules.gaps.admit(cell, place.on(line));
        } else if tally.spellings.is_none() {
            limits::check_spare(0)?;
        }
        tally.texts += 1;
        tally.spellings.get_or_insert_default().number(cell, line).map(placeholder)
    }

    /// Turns all `records` into features. `doubts` about other columns are refused together with
    /// those about these. A preparation is kept if one is needed, or `is_wanted`.
    pub fn finish(
        self,
        mut records: Vec<f64>,
        places: &[Place],
        mut doubts: Vec<Error>,
        is_wanted: bool,
    ) -> Result<Learnt> {
        let (width, count) = (places.len(), records.len() / places.len());
        let (mut used, mut columns, mut notes) = (Vec::new(), Vec::new(), Vec::new());
        // For each column that is used, where it is and the code of each of its spellings.
        let mut sources: Vec<(usize, Vec<f64>)> = Vec::new();
        limits::check_spare(384 * width)?;
        for (at, (tally, &place)) in self.tallies.iter().zip(places).enumerate() {
            let values = records.iter().skip(at).step_by(width).copied();
            let evidence = Evidence { place, tally, values, notation: self.rules.notation };
            let found = match evidence.verdict(at == 0)? {
                Verdict::Numbers => Ok((Encoding::Number { median: 0.0 }, Vec::new())),
                Verdict::Categories => {
                    let spellings = tally.spellings.as_deref();
                    categories::of(spellings.unwrap_or(&Dictionary::default()), &self.rules, place)
                }
                Verdict::Ambiguous(doubt) => Err(doubt),
                Verdict::LeftOut(treatment) => {
                    notes.push((at, ColumnNote { name: place.title(), treatment, rows: count }));
                    used.push(false);
                    continue;
                }
            };
            used.push(true);
            match found {
                Ok((encoding, codes)) => {
                    columns.push(Column {
                        name: place.title(),
                        encoding,
                        flags_gaps: tally.gaps > 0,
                    });
                    sources.push((at, codes));
                }
                Err(doubt @ Error::Data(_)) => doubts.push(doubt),
                Err(other) => return Err(other),
            }
        }
        Error::of_all(doubts).map_or(Ok(()), Err)?;
        if columns.is_empty() {
            return Err(nothing_left(&notes));
        }
        let Rules { gaps, case, .. } = self.rules;
        let is_wanted = is_wanted || gaps.marks.is_some() || case == Some(Case::Same);
        let mut preparation = Preparation {
            columns,
            has_header: true,
            fills_gaps: gaps.are_filled,
            gaps: gaps.marks,
            case,
        };
        if preparation.is_plain() && notes.is_empty() && !is_wanted {
            records.shrink_to_fit();
            let rows = Rows::dense(records, width)?;
            return Ok(Learnt { rows, preparation: None, used, notes: Vec::new() });
        }
        let gaps = Vec::from_iter(self.tallies.into_iter().map(|tally| tally.gaps));
        recode(&mut records, width, &sources);
        find_medians(&mut preparation.columns, &records)?;
        for (column, &(at, _)) in preparation.columns.iter().zip(&sources) {
            let note =
                |(treatment, rows)| (at, ColumnNote { name: column.name.clone(), treatment, rows });
            let one_hot = column.categories().map(|all| (Treatment::OneHot(all), count - gaps[at]));
            let filled = column.flags_gaps.then(|| (gap_treatment(column), gaps[at]));
            notes.extend(one_hot.into_iter().chain(filled).map(note));
        }
        notes.sort_by_key(|note| note.0);
        let rows = match preparation.is_plain() {
            true => Rows::dense(records, sources.len())?,
            false => preparation.apply(&records)?,
        };
        let notes = notes.into_iter().map(|note| note.1).collect();
        Ok(Learnt { rows, preparation: Some(preparation), used, notes })
    }
}

/// What becomes of a gap in `column`.
pub(super) fn gap_treatment(column: &Column) -> Treatment {
    match column.encoding {
        Encoding::Number { median } => Treatment::Filled(median),
        _ if column.flags_gaps => Treatment::GapCategory,
        _ => Treatment::Unseen,
    }
}

fn nothing_left(notes: &[(usize, ColumnNote)]) -> Error {
    let columns = notes.iter().map(|note| note.1.clone()).collect();
    let reasons = crate::data::Notes { columns, ..Default::default() }.lines().join("; ");
    Error::data(format!("no column is left for features ({reasons})")).settled_by(&["columns"])
}

/// Keeps only the columns of `sources`, with codes for their placeholders.
fn recode(records: &mut Vec<f64>, width: usize, sources: &[(usize, Vec<f64>)]) {
    let mut kept = 0;
    for start in (0..records.len()).step_by(width) {
        for (at, codes) in sources {
            let value = records[start + at];
            records[kept] = match value.is_nan() {
                true => spelling(value).map_or(value, |spelling| codes[spelling]),
                false => value,
            };
            kept += 1;
        }
    }
    records.truncate(kept);
}

fn find_medians(columns: &mut [Column], records: &[f64]) -> Result<()> {
    /// Neighbours share their cache lines, so they are gathered together.
    const AT_ONCE: usize = 8;
    let (width, mut lists) = (columns.len(), [const { Vec::new() }; AT_ONCE]);
    let mut medians = Vec::from_iter((0..).zip(columns).filter_map(|(at, column)| {
        let Encoding::Number { median } = &mut column.encoding else { return None };
        Some((at, median))
    }));
    for some in medians.chunks_mut(AT_ONCE) {
        for list in &mut lists[..some.len()] {
            list.clear();
            limits::reserve(list, records.len() / width)?;
        }
        for record in records.chunks_exact(width) {
            for (list, &(at, _)) in lists.iter_mut().zip(&*some) {
                let value: f64 = record[at];
                if !value.is_nan() {
                    list.push(value);
                }
            }
        }
        for (list, (_, median)) in lists.iter_mut().zip(some) {
            let count = list.len();
            let (below, &mut middle, _) = list.select_nth_unstable_by(count / 2, f64::total_cmp);
            let lower = below.iter().copied().filter(|_| count % 2 == 0).reduce(f64::max);
            **median = lower.map_or(middle, |lower| lower.midpoint(middle));
        }
    }
    Ok(())
}
