//! Predictions as text, one a line.

use std::borrow::Cow;
use std::io::{self, Write};

use super::data::Kept;
use super::decimal::push_number;
use super::sink::spill;
use crate::data::Label;
use crate::limits;
use crate::model::{Model, Prediction, Task, pairs};

/// What a line of predictions holds. The default is the prediction alone, as it is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PredictionStyle {
    /// Write labels as [`csv_cell`]s. Either option below implies it.
    pub csv: bool,
    /// Add a column for each decision value, and a header.
    pub decision_values: bool,
    /// Add a column for each probability, and a header.
    pub probabilities: bool,
}

/// Writes a model's predictions, a batch at a time.
#[derive(Debug)]
pub struct PredictionWriter<W> {
    out: W,
    labels: Vec<String>,
    values_per_row: usize,
    probabilities_per_row: usize,
    text: Vec<u8>,
}

impl<W: Write> PredictionWriter<W> {
    /// Starts with the header, if `style` has one.
    pub fn new(out: W, model: &Model, style: PredictionStyle) -> io::Result<Self> {
        Self::beside(Kept::NONE, out, model, style)
    }

    /// [`PredictionWriter::new`] for lines that start with `kept` cells, as CSV with a header.
    pub fn beside(
        kept: &Kept,
        mut out: W,
        model: &Model,
        style: PredictionStyle,
    ) -> io::Result<Self> {
        let (classes, task) = (model.classes(), model.parts().task);
        let (mut values_per_row, mut probabilities_per_row) = (0, 0);
        let is_table = style.decision_values || style.probabilities || !kept.names().is_empty();
        if is_table {
            kept.names().iter().try_for_each(|name| write!(out, "{},", csv_cell(name)))?;
            out.write_all(b"prediction")?;
            let mut name = |text: &str| write!(out, ",{}", csv_cell(text));
            if style.decision_values {
                values_per_row = model.parts().decisions.len();
                match task.is_classification() {
                    true => pairs(classes.len()).try_for_each(|(i, j)| {
                        name(&format!("decision {} vs {}", classes[j], classes[i]))
                    })?,
                    false => name("decision")?,
                }
            }
            if style.probabilities && model.probability_count() > 0 {
                probabilities_per_row = model.probability_count();
                match task {
                    Task::OneClass => {
                        name("probability 1").and_then(|()| name("probability -1"))?
                    }
                    _ => classes.iter().try_for_each(|c| name(&format!("probability {c}")))?,
                }
            }
            writeln!(out)?;
        }
        let label_bytes = classes.iter().map(|label| 2 * label.text().len()).sum();
        limits::check_spare(label_bytes).map_err(|_| io::ErrorKind::OutOfMemory)?;
        let spell = |label: &Label| match style.csv || is_table {
            true => csv_cell(label.text()).into_owned(),
            false => label.text().to_owned(),
        };
        Ok(Self {
            out,
            labels: classes.iter().map(spell).collect(),
            values_per_row,
            probabilities_per_row,
            text: Vec::new(),
        })
    }

    /// Writes a line for each prediction. The other slices are as [`Model`] returns them, and may
    /// be empty where the style leaves them out.
    pub fn write(
        &mut self,
        predictions: &[Prediction],
        decision_values: &[f64],
        probabilities: &[f64],
    ) -> io::Result<()> {
        self.write_beside(Kept::NONE, predictions, decision_values, probabilities)
    }

    /// [`PredictionWriter::write`] after the `kept` cells of the same batch.
    pub fn write_beside(
        &mut self,
        kept: &Kept,
        predictions: &[Prediction],
        decision_values: &[f64],
        probabilities: &[f64],
    ) -> io::Result<()> {
        let (mut values, mut probabilities) = (decision_values.iter(), probabilities.iter());
        self.text.clear();
        for (row, prediction) in predictions.iter().enumerate() {
            for cell in kept.row(row) {
                self.text
                    .try_reserve(2 * cell.len() + 4)
                    .map_err(|_| io::ErrorKind::OutOfMemory)?;
                push_cell(&mut self.text, cell);
                self.text.push(b',');
                spill(&mut self.text, &mut self.out)?;
            }
            match *prediction {
                Prediction::Class(class) => self.text.extend(self.labels[class].as_bytes()),
                Prediction::Value(value) => push_number(&mut self.text, value),
            }
            let values = values.by_ref().take(self.values_per_row);
            for &number in values.chain(probabilities.by_ref().take(self.probabilities_per_row)) {
                self.text.push(b',');
                push_number(&mut self.text, number);
                spill(&mut self.text, &mut self.out)?;
            }
            self.text.push(b'\n');
            spill(&mut self.text, &mut self.out)?;
        }
        self.out.write_all(&self.text)
    }

    /// Gives the writer back, not yet flushed.
    pub fn into_inner(self) -> W {
        self.out
    }
}

/// `text` as a CSV cell that a spreadsheet shows and does not run: what could start a formula gets
/// an apostrophe before it. Numbers such as `-1` stay as they are.
pub fn csv_cell(text: &str) -> Cow<'_, str> {
    let mut cell = Vec::new();
    push_cell(&mut cell, text.as_bytes());
    match cell.len() == text.len() {
        true => text.into(),
        false => String::from_utf8_lossy(&cell).into_owned().into(),
    }
}

/// Appends a [`csv_cell`], whatever its encoding.
fn push_cell(out: &mut Vec<u8>, cell: &[u8]) {
    let text = String::from_utf8_lossy(cell);
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@'])
        && !text.parse().is_ok_and(f64::is_finite);
    // Where commas mark decimals, spreadsheets split at semicolons.
    let quote = cell.iter().any(|byte| b",;\"\t\n\r".contains(byte)).then_some(b'"');
    out.extend(quote);
    out.extend(is_formula.then_some(b'\''));
    for &byte in cell {
        out.extend(std::iter::repeat_n(byte, 1 + usize::from(byte == b'"')));
    }
    out.extend(quote);
}
