//! Gathering a table's parsed rows into a data set: each cell goes where its column's role says.

use super::layout::Layout;
use super::names::is_name;
use super::role::Role;
use super::sample::numbers;
use super::targets::Gathered;
use super::{Missing, Purpose, ReadOptions, choice};
use crate::data::{Dataset, Notes, Rows, Schema};
use crate::error::{Error, Result};
use crate::formats::number::{self, Spelled};
use crate::formats::place::Place;
use crate::formats::preparation::{Asked, Coder, Gaps, Groups, Rules, Survey};
use crate::limits;

pub(super) struct Intake {
    pub rules: Rules,
    /// The number of values in a record.
    pub width: usize,
    records: Vec<f64>,
    features: Features,
    label: Option<usize>,
    targets: Gathered,
    groups: Groups,
    weights: Vec<f64>,
    notes: Notes,
    zero_based: bool,
    /// Whether a preparation is to be kept even if the table needs none.
    wants_medians: bool,
    precomputed: bool,
}

enum Features {
    Learning(Survey),
    Applying(Coder),
}

impl Intake {
    pub fn new(
        layout: &Layout,
        roles: &[Role],
        options: &ReadOptions,
        purpose: Purpose,
    ) -> Result<Self> {
        let trained = purpose.model.and_then(|model| model.parts().schema.preparation.as_ref());
        let fills = match options.missing {
            _ if purpose.precomputed => false,
            Some(missing) => missing == Missing::Fill,
            None => trained.is_none_or(|trained| trained.fills_gaps),
        };
        let rules = Rules {
            notation: layout.notation,
            gaps: Gaps::new(fills, options.gaps.clone().or(trained.and_then(|t| t.gaps.clone()))),
            case: options.case.or(trained.and_then(|trained| trained.case)),
        };
        let used = Vec::from_iter((0..roles.len()).filter(|&c| roles[c].feature().is_some()));
        let features = if purpose.model.is_some() || purpose.precomputed {
            Features::Applying(Coder::new(rules.clone(), trained)?)
        } else {
            let mut chosen = choice::all(layout, &options.columns, "columns")?;
            chosen.sort_unstable();
            let asked = |column: &usize| match roles[*column] {
                Role::Category(_) => Asked::Categories,
                _ if chosen.binary_search(column).is_ok() => Asked::Use,
                _ => Asked::Nothing,
            };
            Features::Learning(Survey::new(rules.clone(), used.iter().map(asked))?)
        };
        Ok(Self {
            width: used.len(),
            records: Vec::new(),
            features,
            label: roles.iter().position(|&role| role == Role::Label),
            targets: Gathered::new(purpose, rules.clone())?,
            groups: Groups::default(),
            weights: Vec::new(),
            notes: Notes::default(),
            zero_based: options.zero_based == Some(true) && !purpose.precomputed,
            wants_medians: options.missing == Some(Missing::Fill),
            precomputed: purpose.precomputed && purpose.model.is_none(),
            rules,
        })
    }

    /// Adds a row: a `record` that has its numbers, and its `other` cells with their columns.
    #[inline]
    pub fn add<'c>(
        &mut self,
        record: &mut [f64],
        others: impl DoubleEndedIterator<Item = (usize, &'c [u8])> + Clone,
        line: usize,
        layout: &Layout,
        roles: &[Role],
    ) -> Result<()> {
        if let Some((column, cell)) = others.clone().rfind(|other| Some(other.0) == self.label) {
            let place = || layout.place(column);
            if !self.targets.offer(cell, place, line).map_err(|e| advise(e, layout))? {
                self.notes.unlabelled += 1;
                if self.targets.are_needed() {
                    let row = self.records.len() / self.width + self.notes.left_out.len();
                    limits::reserve(&mut self.notes.left_out, 1)?;
                    self.notes.left_out.push(row);
                    return Ok(());
                }
            }
        }
        for (column, cell) in others {
            match roles[column] {
                Role::Feature(at) | Role::Category(at) => {
                    let (at, place) = (at as usize, layout.place(column));
                    let value = match &mut self.features {
                        Features::Learning(survey) => survey.value(at, cell, place, line),
                        Features::Applying(coder) => coder.value(at, cell, place, line),
                    };
                    record[at] = value.map_err(|error| advise(error, layout))?;
                }
                Role::Group => self.groups.add(cell, &self.rules, layout.place(column), line)?,
                Role::Weight => self.add_weight(cell, layout.place(column).on(line))?,
                _ => {}
            }
        }
        limits::reserve(&mut self.records, record.len())?;
        self.records.extend_from_slice(record);
        Ok(())
    }

    fn add_weight(&mut self, cell: &[u8], place: Place) -> Result<()> {
        limits::reserve(&mut self.weights, 1)?;
        match self.rules.notation.read(cell) {
            Spelled::Number(weight @ 0.0..) => self.weights.push(weight),
            Spelled::Number(weight) => {
                return Err(place.fault(format!("is a negative weight: {weight}")));
            }
            other => return Err(place.fault(number::fault(other, cell))),
        }
        Ok(())
    }

    /// At prediction, what has been done to the rows so far.
    pub fn notes(&self) -> Notes {
        let mut notes = Notes::default();
        if let Features::Applying(coder) = &self.features {
            notes.columns = coder.notes();
        }
        notes.unlabelled = if self.targets.has_had_any() { self.notes.unlabelled } else { 0 };
        notes
    }

    /// The rows since the last call. Training calls it once.
    pub fn take(&mut self, layout: &Layout, roles: &[Role]) -> Result<Dataset<'static>> {
        let records = std::mem::take(&mut self.records);
        if let Some(label) = self.label.filter(|_| records.is_empty() && self.targets.are_needed())
        {
            let cause = "has no label in any row";
            return Err(layout.place(label).fault(cause).settled_by(&["label", "gaps"]));
        }
        let mut doubts = Vec::from_iter(self.targets.take_case_clash());
        let column = roles.iter().position(|&role| role == Role::Group);
        let groups = match column.map(|c| self.groups.finish(&self.rules, layout.place(c))) {
            Some(Err(doubt @ Error::Data(_))) => {
                doubts.push(doubt);
                None
            }
            groups => groups.transpose()?,
        };
        let (rows, schema) = self.features(records, doubts, layout, roles)?;
        let mut data = self.targets.take(rows)?.with_schema(schema)?;
        if let Some(groups) = groups {
            data = data.with_groups(groups)?;
        }
        if !self.weights.is_empty() {
            data = data.weighted(std::mem::take(&mut self.weights))?;
        }
        Ok(match self.features {
            Features::Learning(_) => data.with_notes(std::mem::take(&mut self.notes)),
            Features::Applying(_) => data,
        })
    }

    /// The rows, and in training what a model should remember of their columns.
    fn features(
        &mut self,
        records: Vec<f64>,
        doubts: Vec<Error>,
        layout: &Layout,
        roles: &[Role],
    ) -> Result<(Rows<'static>, Schema)> {
        let survey = match &mut self.features {
            Features::Learning(survey) => std::mem::take(survey),
            Features::Applying(coder) => {
                Error::of_all(doubts).map_or(Ok(()), Err)?;
                let rows = coder.rows(records, self.width)?;
                let schema = self.precomputed.then(|| self.schema(layout, roles, |_| true));
                return Ok((rows, schema.unwrap_or_default()));
            }
        };
        let used = (0..roles.len()).filter(|&column| roles[column].feature().is_some());
        let places = limits::collect(self.width, used.map(|column| layout.place(column)))?;
        let learnt = survey.finish(records, &places, doubts, self.wants_medians);
        let learnt = learnt.map_err(|error| advise(error, layout))?;
        let mut schema = self.schema(layout, roles, |at| learnt.used[at]);
        if let Some(mut preparation) = learnt.preparation {
            preparation.has_header = layout.header.is_some();
            schema.feature_names = preparation.feature_names()?;
            schema.preparation = Some(preparation);
        }
        self.notes.columns = learnt.notes;
        Ok((learnt.rows, schema))
    }

    fn schema(&self, layout: &Layout, roles: &[Role], is_used: impl Fn(usize) -> bool) -> Schema {
        let mut schema = Schema { zero_based: self.zero_based, ..Schema::default() };
        let kept = (0..roles.len()).filter(|&column| roles[column] != Role::Blank);
        for (place, column) in kept.enumerate() {
            let name = layout.names().get(column).cloned();
            match roles[column] {
                Role::Label => (schema.label_name, schema.label_column) = (name, Some(place)),
                role if role.feature().is_some_and(&is_used) => schema.feature_names.extend(name),
                _ => schema.ignored_columns.push(place),
            }
        }
        schema
    }
}

/// Adds the likely way out to an error about the first row, which may be no row at all.
#[cold]
fn advise(error: Error, layout: &Layout) -> Error {
    let first = &layout.body[0];
    let Some(fault) = error.fault().filter(|fault| fault.line == Some(first.line)) else {
        return error;
    };
    let is_worded = numbers(first) == 0 && layout.body.iter().any(|record| numbers(record) > 0);
    let (advice, options) = match layout.header {
        None if fault.column.is_some_and(|column| is_name(first.cell(column - 1))) => {
            ("may be a header", &["header"][..])
        }
        Some(_) if is_worded => ("may be a second header, such as units, to remove", &[][..]),
        _ => return error,
    };
    let advice = format!("; line {} {advice}", first.line);
    error.with_fault(|fault| fault.message += &advice).settled_by(options)
}
