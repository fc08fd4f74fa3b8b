//! The plane through the data that a picture shows.

use std::collections::BTreeMap;

use smo::{Control, Model, Row, Rows};

use super::axis::Axis;
use super::contour;

/// Samples along each side of the picture.
const SIZE: usize = 161;

/// One or two features vary; the others stay at their medians.
pub struct View {
    pub x: Axis,
    pub y: Axis,
    pub across: u32,
    /// `None` when the vertical axis is not a feature.
    pub up: Option<u32>,
    /// The medians that are not zero.
    medians: BTreeMap<u32, f64>,
}

/// A number at each sample of a [`View`].
#[derive(Clone, Default)]
pub struct Field(pub Vec<f64>);

impl View {
    pub fn new(rows: &Rows, (across, x): (u32, Axis), (up, y): (Option<u32>, Axis)) -> Self {
        Self { x, y, across, up, medians: medians(rows) }
    }

    /// Where a pair of values lies on the canvas.
    pub fn place(&self, x: f64, y: f64) -> (f64, f64) {
        (self.x.share(x), self.y.share(y))
    }

    /// Calls `visit` with each sample's height and decision values, in the order of a [`Field`].
    pub fn sample(
        &self,
        model: &Model,
        control: &Control,
        mut visit: impl FnMut(f64, &[f64]),
    ) -> smo::Result<()> {
        let along = |axis: &Axis, k: usize| axis.at(k as f64 / (SIZE - 1) as f64);
        let mut row = self.medians.clone();
        let last = row.keys().copied().chain([self.across]).chain(self.up).max();
        let features = model.features().max(last.unwrap_or(0) as usize + 1);
        for line in 0..SIZE {
            let height = along(&self.y, line);
            row.extend(self.up.map(|column| (column, height)));
            let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
            for k in 0..SIZE {
                row.insert(self.across, along(&self.x, k));
                columns.extend(row.keys());
                values.extend(row.values());
                starts.push(values.len());
            }
            let rows = Rows::sparse(starts, columns, values, features)?;
            let decisions = model.decision_values(&rows, control)?;
            let each = decisions.len() / SIZE;
            (0..SIZE).for_each(|k| visit(height, &decisions[k * each..][..each]));
            if let Some(progress) = control.progress {
                progress((line + 1) as f64 / SIZE as f64);
            }
        }
        Ok(())
    }
}

impl Field {
    /// Outlines on the canvas of where the field exceeds `level`.
    pub fn above(&self, level: f64) -> Vec<Vec<(f64, f64)>> {
        let mut outlines = contour::outlines(&self.0, SIZE, level);
        for (x, y) in outlines.iter_mut().flatten() {
            *x /= (SIZE - 1) as f64;
            *y /= (SIZE - 1) as f64;
        }
        outlines
    }
}

fn medians(rows: &Rows) -> BTreeMap<u32, f64> {
    let mut columns = BTreeMap::<u32, Vec<f64>>::new();
    for (column, value) in rows.iter().flat_map(Row::entries) {
        columns.entry(column).or_default().push(value);
    }
    // A column that most rows leave out has the median 0.
    columns.retain(|_, values| 2 * values.len() >= rows.len());
    let median = |(column, mut values): (u32, Vec<f64>)| {
        values.resize(rows.len(), 0.0);
        values.sort_by(f64::total_cmp);
        let middle = [(rows.len() - 1) / 2, rows.len() / 2].map(|i| values[i]);
        (column, middle[0].midpoint(middle[1]))
    };
    columns.into_iter().map(median).collect()
}
