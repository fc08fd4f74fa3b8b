//! What a command has to say: facts for a reader, or one JSON object for a program.

use std::io::{self, Write};

use serde_json::{Map, Value};

/// Facts in the order in which they were added.
#[derive(Default)]
pub struct Report {
    json: Map<String, Value>,
    facts: Vec<[String; 2]>,
    tables: String,
}

impl Report {
    /// Adds a fact to both forms.
    pub fn fact(&mut self, key: &str, value: impl Into<Value>) {
        let value = value.into();
        self.facts.push([key.replace('_', " "), plain(&value)]);
        self.json_only(key, value);
    }

    /// Adds a fact that a reader does not need, or gets as a [`Report::table`].
    pub fn json_only(&mut self, key: &str, value: impl Into<Value>) {
        self.json.insert(key.into(), value.into());
    }

    /// Adds a table for a reader. Its first row is the heading.
    pub fn table(&mut self, rows: &[Vec<String>]) {
        let rows: Vec<Vec<String>> =
            (rows.iter()).map(|row| row.iter().map(|cell| one_line(cell)).collect()).collect();
        let width = |j: usize| rows.iter().map(|row| row[j].chars().count()).max();
        let widths: Vec<usize> = (0..rows[0].len()).filter_map(width).collect();
        for row in &rows {
            self.tables += &format!("\n{}", row[0]);
            let mut gap = widths[0] - row[0].chars().count();
            for (cell, width) in row.iter().zip(&widths).skip(1) {
                self.tables += &" ".repeat(gap + 2 + width - cell.chars().count());
                self.tables += cell;
                gap = 0;
            }
        }
        self.tables.push('\n');
    }

    /// The report as it is printed.
    pub fn render(self, json: bool) -> String {
        if json {
            return format!("{}\n", Value::Object(self.json));
        }
        let width = self.facts.iter().map(|[key, _]| key.len()).max();
        let line = |[key, value]: &[String; 2]| format!("{key:0$}  {value}\n", width.unwrap_or(0));
        self.facts.iter().map(line).collect::<String>() + &self.tables
    }

    /// Prints the report on standard output.
    pub fn print(self, json: bool) -> smo::Result<()> {
        crate::output::write(None, |out| out.write_all(self.render(json).as_bytes()))
    }
}

/// Says something on standard error. A message that cannot be shown is no reason to stop.
pub fn say(message: impl std::fmt::Display) {
    _ = writeln!(io::stderr(), "smo: {message}");
}

/// A number to so many significant digits, with no trailing zeros.
pub fn digits(value: f64, significant: usize) -> String {
    let rounded = format!("{value:.*e}", significant - 1).parse();
    // Adding zero turns -0 into 0.
    let rounded: f64 = rounded.unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// A value as a reader sees it.
pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => "-".into(),
        Value::Bool(yes) => if *yes { "yes" } else { "no" }.into(),
        Value::Number(number) if number.is_f64() => digits(number.as_f64().unwrap_or(0.0), 6),
        Value::String(text) => one_line(text),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        _ => value.to_string(),
    }
}

/// The user's text with line breaks and terminal commands spelt out, as in `\n`.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        match c.is_control() {
            true => line.extend(c.escape_default()),
            false => line.push(c),
        }
    }
    line
}
