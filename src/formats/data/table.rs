//! Reading the rows of a table.

use super::columns::{Columns, Role};
use super::hashed::HashedRows;
use super::layout::{Layout, broken_promise, is_comment};
use super::number::{self, Spelled};
use super::plain::PlainRows;
use super::record::Record;
use super::sample::numbers;
use super::targets::Gathered;
use super::{Purpose, ReadOptions, Span};
use crate::formats::lines::Lines;
use crate::formats::{counted, quoted};
use crate::{Control, Dataset, Error, Result, Rows, Schema, limits};

pub(super) struct TableReader {
    layout: Layout,
    roles: Vec<Role>,
    label: Option<usize>,
    features: usize,
    /// Empty at prediction. Training reads only once, and takes it.
    schema: Schema,
    targets: Gathered,
    plain: PlainRows,
    hashed: HashedRows,
    record: Record,
}

impl TableReader {
    /// Looks at the start of the table, and leaves `lines` before its first row of data.
    pub fn new(
        lines: &mut Lines,
        options: &ReadOptions,
        purpose: Purpose,
        control: &Control,
    ) -> Result<Self> {
        let layout = Layout::of(lines, options, purpose, control)?;
        let columns = Columns::new(&layout, options)?;
        let (roles, schema) = match purpose.model {
            Some(model) => (columns.for_model(model)?, Schema::default()),
            None => columns.for_training(purpose.labels)?,
        };
        let is_feature = |role: &&Role| matches!(role, Role::Feature(_));
        let mut reader = Self {
            features: roles.iter().filter(is_feature).count(),
            label: roles.iter().position(|&role| role == Role::Label),
            targets: Gathered::new(purpose, layout.notation),
            plain: PlainRows::new(layout.delimiter, layout.notation),
            hashed: HashedRows::new(&layout.body, &roles, layout.delimiter),
            record: Record::default(),
            layout,
            roles,
            schema,
        };
        let header = reader.layout.header.as_ref().map_or(0, |header| header.0);
        while lines.advance(control)?
            && lines.number() < reader.layout.body[0].line
            && !(lines.number() > header && reader.split_hashed_row(lines)?)
        {}
        lines.step_back();
        Ok(reader)
    }

    /// Whether the current line starts with `# ` and is a row all the same.
    fn split_hashed_row(&mut self, lines: &mut Lines) -> Result<bool> {
        Ok(self.record.split_hashed(lines, self.layout.delimiter)?
            && self.hashed.includes(&self.record, &self.roles))
    }

    pub fn read(
        &mut self,
        lines: &mut Lines,
        span: &mut Span,
        control: &Control,
    ) -> Result<Dataset<'static>> {
        let (mut values, mut rows) = (Vec::new(), 0);
        let mut row = limits::collect(self.features, std::iter::repeat_n(0.0, self.features))?;
        while span.has_room(rows, values.len())? {
            if !lines.advance(control)? {
                match self.layout.promise {
                    Some(promise) if promise.1 != span.rows => {
                        return Err(broken_promise(promise, span.rows));
                    }
                    _ => break,
                }
            } else if self.read_row(&mut row, lines, control)? {
                limits::reserve(&mut values, row.len())?;
                values.extend_from_slice(&row);
                span.add(lines.number());
                rows += 1;
            }
        }
        values.shrink_to_fit();
        let rows = Rows::dense(values, self.features)?;
        let schema = std::mem::take(&mut self.schema);
        Dataset::with_targets(rows, self.targets.take()?)?.with_schema(schema)
    }

    /// Reads the row that starts on the current line, if one does.
    #[inline]
    fn read_row(&mut self, row: &mut [f64], lines: &mut Lines, control: &Control) -> Result<bool> {
        let (layout, line) = (&self.layout, lines.text());
        if let Some(label) = self.plain.read(line, &self.roles, row) {
            if let Some(column) = self.label {
                (self.targets).push(line[label].trim_ascii(), lines, || layout.place(column))?;
            }
            return Ok(true);
        }
        let is_row = self.record.split(lines, layout.delimiter, control)?
            && !is_comment(&self.record, layout.width);
        if !is_row && !self.split_hashed_row(lines)? {
            return Ok(false);
        }
        self.read_record(row, lines).map(|()| true)
    }

    fn read_record(&mut self, row: &mut [f64], lines: &Lines) -> Result<()> {
        let (record, layout) = (&self.record, &self.layout);
        if record.len() < layout.width || record.filled() > layout.width {
            let found = counted(record.filled().max(record.len().min(layout.width)), "cell");
            return Err(lines.fault(format!(" has {found}, {} expected", layout.width)));
        }
        for (column, role) in self.roles.iter().enumerate() {
            let cell = record.cell(column);
            match *role {
                Role::Feature(feature) => match layout.notation.read(cell) {
                    Spelled::Number(number) => row[feature as usize] = number,
                    other => return Err(self.fault(column, other, lines)),
                },
                Role::Label => self.targets.push(cell, lines, || layout.place(column))?,
                Role::Blank if !cell.is_empty() => {
                    return Err(lines.fault(format!(
                        ", {} holds {}, but is empty in the rows above",
                        layout.place(column),
                        quoted(cell)
                    )));
                }
                Role::Blank | Role::Ignored => {}
            }
        }
        Ok(())
    }

    /// Why a feature's cell is not a number, with the likely way out.
    #[cold]
    fn fault(&self, column: usize, spelled: Spelled, lines: &Lines) -> Error {
        let layout = &self.layout;
        let is_text = |cell| layout.notation.read(cell) == Spelled::Text;
        let is_first = self.record.line == layout.body[0].line;
        let advice = match spelled {
            Spelled::Text if layout.body.len() > 1 && layout.column(column).all(is_text) => {
                "; features must be numbers, so give this column to --ignore or --label"
            }
            Spelled::Text if is_first && layout.header.is_none() => {
                "; if this line is a header, say so with --header"
            }
            _ if is_first && layout.header.is_some() && numbers(&self.record) == 0 => {
                "; if this line is a second header, such as units, remove it"
            }
            _ => "",
        };
        let cause = number::fault(spelled, self.record.cell(column));
        lines.fault(format!(", {} {cause}{advice}", layout.place(column)))
    }
}
