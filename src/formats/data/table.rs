//! Reading the rows of a table.

use super::columns::Columns;
use super::hashed::HashedRows;
use super::intake::Intake;
use super::kept::Kept;
use super::layout::{Layout, broken_promise, is_comment};
use super::plain::PlainRows;
use super::record::Record;
use super::role::Role;
use super::{Purpose, ReadOptions, Span};
use crate::control::Control;
use crate::data::{Dataset, Notes};
use crate::error::Result;
use crate::formats::lines::Lines;
use crate::formats::number::Spelled;
use crate::formats::{counted, quoted};
use crate::limits;

pub(super) struct TableReader {
    layout: Layout,
    roles: Vec<Role>,
    intake: Intake,
    /// The quick way, unless each cell has to be looked at.
    plain: Option<PlainRows>,
    hashed: HashedRows,
    record: Record,
    /// The columns of the current record that are not taken as numbers.
    others: Vec<usize>,
    pub kept: Kept,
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
        let columns = Columns::new(&layout, options, purpose)?;
        let kept = Kept::new(&layout, purpose.model.map_or(&[][..], |_| &options.keep))?;
        let roles = match purpose.model {
            Some(model) => columns.for_model(model, control)?,
            None => columns.for_training(purpose.labels)?,
        };
        let intake = Intake::new(&layout, &roles, options, purpose)?;
        let is_quick = kept.names().is_empty() && !intake.rules.gaps.has_numbers();
        let mut reader = Self {
            plain: is_quick.then(|| PlainRows::new(&layout)).transpose()?,
            hashed: HashedRows::new(&layout.body, &roles, layout.delimiter),
            record: Record::default(),
            others: limits::collect(layout.width, [])?,
            layout,
            roles,
            intake,
            kept,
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
        let (width, mut rows) = (self.intake.width, 0);
        let mut row = limits::collect(width, std::iter::repeat_n(0.0, width))?;
        self.kept.clear();
        while span.has_room(rows, rows * width + self.kept.bytes() / size_of::<f64>())? {
            if !lines.advance(control)? {
                match self.layout.promise {
                    Some(promise) if promise.1 != span.rows => {
                        return Err(broken_promise(promise, span.rows));
                    }
                    _ => break,
                }
            } else if self.read_row(&mut row, lines, control)? {
                span.add(lines.number());
                rows += 1;
            }
        }
        self.intake.take(&self.layout, &self.roles)
    }

    pub fn notes(&self) -> Notes {
        self.intake.notes()
    }

    /// Reads the row that starts on the current line, if one does.
    #[inline]
    fn read_row(&mut self, row: &mut [f64], lines: &mut Lines, control: &Control) -> Result<bool> {
        let (layout, line) = (&self.layout, lines.text());
        if let Some(others) = self.plain.as_mut().and_then(|p| p.read(line, &self.roles, row)) {
            let others = others.iter().map(|(column, at)| (*column, line[at.clone()].trim_ascii()));
            self.intake.add(row, others, lines.number(), layout, &self.roles)?;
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
        let (record, layout, gaps) = (&self.record, &self.layout, &self.intake.rules.gaps);
        if record.len() < layout.width || record.filled() > layout.width {
            let found = counted(record.filled().max(record.len().min(layout.width)), "cell");
            return Err(lines.fault(format!("has {found}, {} expected", layout.width)));
        }
        self.others.clear();
        for (column, role) in self.roles.iter().enumerate() {
            let cell = record.cell(column);
            match *role {
                Role::Feature(at)
                    if !(gaps.has_numbers() && gaps.include(cell, layout.notation)) =>
                {
                    match layout.notation.read(cell) {
                        Spelled::Number(number) => row[at as usize] = number,
                        _ => self.others.push(column),
                    }
                }
                Role::Blank if !cell.is_empty() => {
                    let cause = format!("holds {}, but is empty in the rows above", quoted(cell));
                    return Err(layout.place(column).on(lines.number()).fault(cause));
                }
                Role::Blank | Role::Ignored => {}
                _ => self.others.push(column),
            }
        }
        self.kept.add(record)?;
        let others = self.others.iter().map(|&column| (column, record.cell(column)));
        self.intake.add(row, others, lines.number(), layout, &self.roles)
    }
}
