//! An earlier model's solution, as a start on rows that may since have changed.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::data::{Label, Rows};
use crate::error::{Error, Result};
use crate::kernel::Terms;
use crate::model::{Model, Task, pairs};

pub(crate) struct Earlier<'a> {
    model: &'a Model,
    /// The row that each support vector is now, if there is one.
    rows: Vec<Option<u32>>,
}

impl<'a> Earlier<'a> {
    /// Finds the support vectors among `vectors`, which are the rows as `model` would keep them,
    /// by their values and their class's `label`.
    pub fn new<'l>(
        model: &'a Model,
        task: Task,
        vectors: &Rows,
        label: impl Fn(u32) -> Option<&'l Label>,
    ) -> Result<Self> {
        let parts = model.parts();
        if parts.task != task {
            return Err(Error::Parameter("the earlier model was trained for another task".into()));
        }
        let mut waiting = HashMap::<u64, Vec<usize>>::new();
        for vector in (0..parts.vectors.len()).rev() {
            waiting.entry(hash(&parts.vectors, vector)).or_default().push(vector);
        }
        let ranges = parts.class_ranges();
        let mut rows = vec![None; parts.vectors.len()];
        for id in 0..vectors.len() as u32 {
            let Some(alike) = waiting.get_mut(&hash(vectors, id as usize)) else { continue };
            let range = match label(id) {
                Some(label) => class(model, label).map_or(0..0, |class| ranges[class].clone()),
                None => 0..rows.len(),
            };
            if let Some(at) = alike.iter().rposition(|vector| range.contains(vector)) {
                rows[alike.remove(at)] = Some(id);
            }
        }
        Ok(Self { model, rows })
    }

    /// The coefficients between the classes `pair`, or of the only decision function, for `c`.
    pub fn terms(&self, pair: &[&Label], c: f64) -> Option<Terms> {
        let parts = self.model.parts();
        let (decision, sign) = match *pair {
            [earlier, later] => {
                let (i, j) = (class(self.model, earlier)?, class(self.model, later)?);
                let at = pairs(parts.classes.len()).position(|p| p == (i.min(j), i.max(j)))?;
                (&parts.decisions[at], if i < j { 1.0 } else { -1.0 })
            }
            _ => (&parts.decisions[0], 1.0),
        };
        let stretch = parts.summary.filter(|_| parts.task.has_cost()).map_or(1.0, |summary| {
            let at_bound = decision.coefficients.iter().filter(|beta| beta.abs() >= summary.c);
            stretched_cost(summary.c, c, at_bound.count(), decision.vectors.len()) / summary.c
        });
        let mut terms = Terms::default();
        for (&vector, beta) in decision.vectors.iter().zip(&decision.coefficients) {
            if let Some(id) = self.rows[vector as usize] {
                terms.push(id, sign * stretch * beta);
            }
        }
        Some(terms).filter(|terms| terms.weights.iter().all(|beta| beta.is_finite()))
    }
}

/// The C to stretch a solution to, when C goes `from` one value `to` another. A solution that is
/// mostly at its bounds follows them, and one that is mostly free does not.
pub(super) fn stretched_cost(from: f64, to: f64, at_bound: usize, support: usize) -> f64 {
    if 2 * at_bound > support { to } else { from }
}

fn class(model: &Model, label: &Label) -> Option<usize> {
    model.classes().iter().position(|known| known.same_class(label))
}

/// Two rows that share one by chance only make the start worse.
fn hash(rows: &Rows, row: usize) -> u64 {
    let mut hasher = DefaultHasher::new();
    for (column, value) in rows.stored_row(row).entries().filter(|entry| entry.1 != 0.0) {
        (column, value.to_bits()).hash(&mut hasher);
    }
    hasher.finish()
}
