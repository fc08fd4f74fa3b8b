//! Reading LIBSVM's sparse text.

use super::first_index::Indexing;
use super::targets::Gathered;
use super::{LabelColumn, Labels, Purpose, ReadOptions, Span, is_remark};
use crate::control::Control;
use crate::data::{Dataset, Schema};
use crate::error::{Error, Result};
use crate::formats::entries::{Entries, fields, own_column, split_field};
use crate::formats::lines::Lines;
use crate::formats::place::Place;
use crate::formats::preparation::Rules;
use crate::formats::quoted;
use crate::limits;

pub(super) struct SparseReader {
    targets: Gathered,
    needs_labels: bool,
    /// Whether rows start with a label, as the first one did.
    labelled: Option<bool>,
    precomputed: bool,
    /// At prediction, the model's width.
    trained: Option<usize>,
    indexing: Indexing,
}

impl SparseReader {
    pub fn new(options: &ReadOptions, purpose: Purpose) -> Result<Self> {
        let for_tables = [
            ("label", matches!(options.label, LabelColumn::Given(_))),
            ("ignore", !options.ignore.is_empty()),
            ("columns", !options.columns.is_empty()),
            ("categorical", !options.categorical.is_empty()),
            ("group_column", options.group_column.is_some()),
            ("weight_column", options.weight_column.is_some()),
            ("keep", !options.keep.is_empty()),
        ];
        if let Some(&(option, _)) = for_tables.iter().find(|option| option.1) {
            let cause = "it is LIBSVM text, which has no columns to choose";
            return Err(Error::data(cause).settled_by(&[option]));
        }
        let model = purpose.model.map(|model| model.parts());
        let preparation = model.and_then(|model| model.schema.preparation.as_ref());
        if preparation.is_some_and(|preparation| !preparation.is_plain()) {
            let cause = "it is LIBSVM text, but the model takes a table with categories or gaps";
            return Err(Error::data(cause).settled_by(&["format"]));
        }
        let case = options.case.or(preparation.and_then(|preparation| preparation.case));
        Ok(Self {
            targets: Gathered::new(purpose, Rules { case, ..Rules::default() })?,
            needs_labels: model.is_none() && purpose.labels != Labels::Optional,
            labelled: None,
            precomputed: purpose.precomputed,
            trained: model.map(|m| m.vectors.features()),
            indexing: Indexing::new(options, model)?,
        })
    }

    pub fn read(
        &mut self,
        lines: &mut Lines,
        span: &mut Span,
        control: &Control,
    ) -> Result<Dataset<'static>> {
        let (mut entries, mut own_columns) = (Entries::new(), Vec::new());
        let mut greatest_serial = (0, 0);
        while span.has_room(entries.rows(), entries.stored_values())? && lines.advance(control)? {
            if is_blank(lines.text()) {
                continue;
            }
            let mut rest = self.take_label(lines)?;
            let (serial, after) = split_field(rest);
            // At prediction the serial number may be anything, but shows that this is a kernel's row.
            if self.precomputed && (self.trained.is_none() || !serial.starts_with(b"0:")) {
                let column = own_column(serial, lines)?;
                greatest_serial = greatest_serial.max((column as usize + 1, lines.number()));
                limits::reserve(&mut own_columns, 1)?;
                own_columns.push(column);
            }
            if self.precomputed {
                rest = after;
            }
            entries.push(rest, lines)?;
            if let Some(objection) = self.indexing.objection(&entries) {
                return Err(lines
                    .fault(format!("has index 0, {objection}"))
                    .settled_by(&["zero_based"]));
            }
            span.add(lines.number());
        }
        let zero_based = self.indexing.is_zero_based(&entries)?;
        let rows = entries.into_rows(zero_based, self.trained.unwrap_or(0))?;
        let (serial, line) = greatest_serial;
        if serial > rows.features() {
            return Err(Place::line(line).fault(format!(
                "has serial number {serial}, but no row has a kernel value against it"
            )));
        }
        let schema = Schema { zero_based, ..Schema::default() };
        let data = self.targets.take(rows)?.with_schema(schema)?;
        match own_columns.is_empty() {
            true => Ok(data),
            false => data.with_own_columns(own_columns),
        }
    }

    /// Gathers the current line's label, and returns the rest of the line.
    fn take_label<'l>(&mut self, lines: &'l Lines) -> Result<&'l [u8]> {
        let (label, rest) = split_field(lines.text());
        let has_label = !label.contains(&b':');
        let expected = *(self.labelled).get_or_insert(has_label || self.needs_labels);
        let place = || Place::column(0, "").on(lines.number());
        match (has_label, expected) {
            (false, false) => Ok(lines.text()),
            (false, true) => Err(lines.fault(format!("has no label before {}", quoted(label)))),
            (true, false) => Err(lines.fault("has a label, but the rows before it have none")),
            (true, true) if label.contains(&b',') => {
                Err(place().fault(format!("is not a single label: {}", quoted(label))))
            }
            (true, true) => {
                (self.targets).push(label, place)?;
                if rest.trim_ascii().is_empty() {
                    self.targets.note_bare(lines.number());
                }
                Ok(rest)
            }
        }
    }
}

fn is_blank(line: &[u8]) -> bool {
    let line = line.trim_ascii_start();
    line.starts_with(b"#") || is_remark(line)
}

/// Whether a line is sparse text; `None` if it cannot tell, as for a bare label.
pub(super) fn is_sparse(line: &[u8]) -> Option<bool> {
    if is_blank(line) {
        return None;
    }
    let is_entry = |field: &[u8]| {
        let digits = field.iter().take_while(|b| b.is_ascii_digit()).count();
        digits > 0 && field.get(digits) == Some(&b':') || field.starts_with(b"qid:")
    };
    // A time of day in a table looks like an entry, but has the rest of its row attached.
    let has_cells = |field: &[u8]| field.iter().any(|byte| b",;|".contains(byte));
    let fields = fields(line).take_while(|field| field[0] != b'#').take(8);
    let fields: Vec<&[u8]> = fields.collect();
    let entries = fields.iter().filter(|field| is_entry(field)).count();
    match fields[..] {
        [only] if entries == 0 && !has_cells(only) => None,
        [.., last] if entries == 1 => Some(fields.len() <= 2 && !has_cells(last) && is_entry(last)),
        _ => Some(2 * entries > fields.len()),
    }
}
