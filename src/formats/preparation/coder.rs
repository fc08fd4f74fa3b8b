//! Applying a model's preparation to the cells of a table.

use super::Rules;
use super::categories::{self, case_clash};
use super::dictionary::Dictionary;
use super::survey::gap_treatment;
use crate::data::{ColumnNote, Encoding, Preparation, Rows, Treatment};
use crate::error::Result;
use crate::formats::number::{self, Spelled};
use crate::formats::place::Place;
use crate::limits;

/// The memory for the spellings of all columns, besides that for the model's own categories.
const REMEMBERED_BYTES: usize = 4 << 20;

pub struct Coder {
    rules: Rules,
    preparation: Option<Preparation>,
    columns: Vec<Seen>,
    /// The memory that spellings take, and at which they are forgotten.
    bytes: usize,
    most_bytes: usize,
}

/// What a column has held.
#[derive(Default)]
struct Seen {
    gaps: usize,
    unseen: usize,
    /// Recent spellings and their codes, which are slow to find.
    recent: Option<Box<(Dictionary, Vec<f64>)>>,
}

impl Coder {
    pub fn new(rules: Rules, preparation: Option<&Preparation>) -> Result<Self> {
        let columns = preparation.map_or(&[][..], |preparation| &preparation.columns);
        let size = |text: &String| 32 + text.len();
        let sizes = columns.iter().map(|column| match &column.encoding {
            Encoding::Texts(texts) => size(&column.name) + texts.iter().map(size).sum::<usize>(),
            _ => size(&column.name) + 8 * column.features(),
        });
        let size: usize = sizes.sum();
        limits::check_spare(8 * size)?;
        Ok(Self {
            rules,
            preparation: preparation.cloned(),
            columns: columns.iter().map(|_| Seen::default()).collect(),
            bytes: 0,
            most_bytes: REMEMBERED_BYTES + size,
        })
    }

    /// What stands in a record for a cell of `column` that is not taken as a number.
    #[inline]
    pub fn value(&mut self, column: usize, cell: &[u8], place: Place, line: usize) -> Result<f64> {
        let (Rules { notation, gaps, case }, place) = (&self.rules, place.on(line));
        let is_gap = gaps.include(cell, *notation);
        let not_a_number = || number::fault(notation.read(cell), cell);
        let Some(preparation) = &self.preparation else {
            return Err(place.fault(match is_gap {
                true => "has no value, and the model has no median for it; a model keeps medians \
                         if its table had gaps or text, or if training was asked to fill gaps"
                    .into(),
                false => not_a_number(),
            }));
        };
        let (known, seen) = (&preparation.columns[column], &mut self.columns[column]);
        match known.encoding {
            _ if is_gap => {
                seen.gaps += 1;
                return gaps.admit(cell, place);
            }
            Encoding::Texts(_) => {}
            Encoding::Codes(_) if notation.read(cell) == Spelled::Text => {}
            _ => return Err(place.fault(not_a_number()).settled_by(&["gaps"])),
        }
        let (spellings, codes) = &mut **seen.recent.get_or_insert_default();
        if let Some(&code) = codes.get(spellings.number(cell, line)? as usize) {
            return Ok(code);
        }
        let name = categories::name(cell, *notation, place)?;
        let code = known.code(&name, *case).map_err(|other| case_clash(place, &name, other))?;
        limits::reserve(codes, 1)?;
        codes.push(code);
        self.bytes += 32 + cell.len();
        if self.bytes > self.most_bytes {
            self.columns.iter_mut().for_each(|seen| seen.recent = None);
            self.bytes = 0;
        }
        Ok(code)
    }

    /// Turns a batch of `records`, each `width` long, into features.
    pub fn rows(&mut self, mut records: Vec<f64>, width: usize) -> Result<Rows<'static>> {
        let Some(preparation) = &self.preparation else {
            records.shrink_to_fit();
            return Rows::dense(records, width);
        };
        for (at, (known, seen)) in preparation.columns.iter().zip(&mut self.columns).enumerate() {
            if known.categories().is_some() {
                let codes = records.iter().skip(at).step_by(width);
                seen.unseen +=
                    codes.filter(|&&c| !c.is_nan() && known.category(c).is_none()).count();
            }
        }
        preparation.apply(&records)
    }

    /// What has been done to the rows so far.
    pub fn notes(&self) -> Vec<ColumnNote> {
        let columns = self.preparation.iter().flat_map(|preparation| &preparation.columns);
        let notes = columns.zip(&self.columns).flat_map(|(known, seen)| {
            let counts = match gap_treatment(known) {
                Treatment::Unseen => {
                    [(Treatment::GapCategory, 0), (Treatment::Unseen, seen.gaps + seen.unseen)]
                }
                gap => [(gap, seen.gaps), (Treatment::Unseen, seen.unseen)],
            };
            let done = counts.into_iter().filter(|count| count.1 > 0);
            done.map(|(treatment, rows)| ColumnNote { name: known.name.clone(), treatment, rows })
        });
        notes.collect()
    }
}
