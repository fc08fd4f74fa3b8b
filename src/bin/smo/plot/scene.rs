//! What the picture of each task shows.

use std::collections::HashSet;

use smo::{Control, Dataset, Model, Prediction, Result, Row, Targets, Task, pairs};

use super::axis::Axis;
use super::canvas::{Canvas, Mark};
use super::view::{Field, View};

/// Okabe and Ito's colours, which most colour-blind readers tell apart.
pub const PALETTE: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const GREY: &str = "#777";

/// A model and its data on a canvas.
pub struct Scene<'a> {
    pub model: &'a Model,
    pub data: &'a Dataset<'a>,
    pub view: &'a View,
    /// Each row's value on the vertical axis.
    pub heights: &'a [f64],
    pub control: &'a Control<'a>,
}

impl Scene<'_> {
    pub fn draw(&self) -> Result<Canvas> {
        let mut canvas = Canvas::new(self.heights.len());
        match self.model.parts().task {
            Task::CSvc | Task::NuSvc => self.classes(&mut canvas)?,
            Task::OneClass => self.outliers(&mut canvas)?,
            _ if self.view.up.is_none() => self.curve(&mut canvas)?,
            _ => self.levels(&mut canvas)?,
        }
        self.rings(&mut canvas)?;
        Ok(canvas)
    }

    fn classes(&self, canvas: &mut Canvas) -> Result<()> {
        let labels = self.model.classes();
        // Each class's lead over its nearest rival, signed by the vote: 0 on the class's
        // boundary and 1 on its margin.
        let mut leads = vec![Field::default(); labels.len()];
        self.view.sample(self.model, self.control, |_, values| {
            let mut least = vec![f64::MAX; labels.len()];
            for ((i, j), &f) in pairs(labels.len()).zip(values) {
                least[i] = least[i].min(-f);
                least[j] = least[j].min(f);
            }
            let winner = self.model.decide(values);
            for (class, (lead, least)) in leads.iter_mut().zip(least).enumerate() {
                lead.0.push(match winner == Prediction::Class(class) {
                    true if least > 0.0 => least,
                    true => (-least).clamp(f64::MIN_POSITIVE, 1.0),
                    false => least,
                });
            }
        })?;
        let colours: Vec<String> = (0..labels.len()).map(class_colour).collect();
        for ((lead, colour), label) in leads.iter().zip(&colours).zip(labels) {
            let region = lead.above(0.0);
            canvas.fill(&region, colour);
            canvas.stroke(&region, Mark::Line);
            canvas.stroke(&lead.above(1.0), Mark::DashedLine);
            canvas.explain(Mark::Point(colour), label.text());
        }
        canvas.explain(Mark::Line, "boundary");
        canvas.explain(Mark::DashedLine, "margin");
        if matches!(self.data.targets(), Targets::None) {
            self.points(canvas, |_| GREY.into());
            return Ok(());
        }
        let classes = self.data.classes()?;
        self.points(canvas, |row| {
            let label = &classes.labels()[classes.of_rows()[row] as usize];
            let class = labels.iter().position(|known| known.same_class(label));
            class.map_or(GREY.into(), class_colour)
        });
        Ok(())
    }

    fn outliers(&self, canvas: &mut Canvas) -> Result<()> {
        let region = self.field(|_, f| f)?.above(0.0);
        canvas.fill(&region, PALETTE[0]);
        canvas.stroke(&region, Mark::Line);
        let values = self.model.decision_values(self.data.rows(), self.control)?;
        self.points(canvas, |row| PALETTE[usize::from(values[row] <= 0.0)].into());
        canvas.explain(Mark::Point(PALETTE[0]), "usual");
        canvas.explain(Mark::Point(PALETTE[1]), "outlier");
        canvas.explain(Mark::Line, "boundary");
        Ok(())
    }

    /// A regression against one feature.
    fn curve(&self, canvas: &mut Canvas) -> Result<()> {
        let error = self.field(|height, f| height - f)?;
        canvas.stroke(&error.above(0.0), Mark::Line);
        canvas.explain(Mark::Line, "prediction");
        if let Some(summary) = self.model.parts().summary {
            let edges = [error.above(summary.tube), error.above(-summary.tube)].concat();
            canvas.fill(&edges, PALETTE[0]);
            canvas.stroke(&edges, Mark::DashedLine);
            canvas.explain(Mark::DashedLine, "tube");
        }
        self.points(canvas, |_| PALETTE[0].into());
        Ok(())
    }

    /// A regression against two features, in bands of colour.
    fn levels(&self, canvas: &mut Canvas) -> Result<()> {
        let field = self.field(|_, f| f)?;
        let targets = super::targets(self.model, self.data)?;
        let scale = Axis::around(String::new(), targets.iter().copied());
        let ticks = scale.ticks(10);
        let mut upper = Vec::new();
        for band in (0..=ticks.len()).rev() {
            let (level, text) = match (band.checked_sub(1), ticks.first()) {
                (Some(tick), _) => (ticks[tick].0, format!("from {}", ticks[tick].1)),
                (None, Some((_, first))) => (f64::MIN, format!("below {first}")),
                (None, None) => (f64::MIN, "any value".into()),
            };
            let (lower, colour) = (field.above(level), band_colour(band, ticks.len()));
            canvas.fill(&[&lower[..], &upper].concat(), &colour);
            canvas.stroke(&lower, Mark::DashedLine);
            canvas.explain(Mark::Point(&colour), &text);
            upper = lower;
        }
        let band = |row: usize| ticks.partition_point(|tick| tick.0 <= targets[row]);
        self.points(canvas, |row| band_colour(band(row), ticks.len()));
        Ok(())
    }

    /// `value` of each sample's height and its only decision value.
    fn field(&self, value: impl Fn(f64, f64) -> f64) -> Result<Field> {
        let mut field = Field::default();
        let visit = |height, values: &[f64]| field.0.push(value(height, values[0]));
        self.view.sample(self.model, self.control, visit)?;
        Ok(field)
    }

    fn points(&self, canvas: &mut Canvas, colour: impl Fn(usize) -> String) {
        for row in 0..self.heights.len() {
            canvas.put(Mark::Point(&colour(row)), self.place(row));
        }
    }

    /// Rings the rows that are support vectors of the model.
    fn rings(&self, canvas: &mut Canvas) -> Result<()> {
        // Eight digits are all that LIBSVM's own model files keep.
        let key = |row: Row| -> String {
            let present = row.entries().filter(|entry| entry.1 != 0.0);
            present.map(|(j, value)| format!("{j}:{value:.7e} ")).collect()
        };
        let (parts, rows) = (self.model.parts(), self.data.rows());
        let vectors: HashSet<String> = parts.vectors.iter().map(key).collect();
        let scaled = parts.scaling.as_ref().map(|s| s.apply(rows)).transpose()?;
        let rows = scaled.as_ref().unwrap_or(rows);
        let supporting = (0..rows.len()).filter(|&i| vectors.contains(&key(rows.row(i))));
        for (count, row) in supporting.enumerate() {
            if count == 0 {
                canvas.explain(Mark::Ring, "support vector");
            }
            canvas.put(Mark::Ring, self.place(row));
        }
        Ok(())
    }

    fn place(&self, row: usize) -> (f64, f64) {
        let across = self.data.rows().row(row).get(self.view.across);
        self.view.place(across, self.heights[row])
    }
}

fn class_colour(class: usize) -> String {
    // Past the palette, hues a golden angle apart.
    let hue = || format!("hsl({}, 65%, {}%)", class * 137 % 360, 30 + class % 3 * 12);
    PALETTE.get(class).map_or_else(hue, |&known| known.into())
}

/// From blue for band 0 to red for band `last`.
fn band_colour(band: usize, last: usize) -> String {
    format!("hsl({}, 75%, 42%)", 240 - 240 * band / last.max(1))
}
