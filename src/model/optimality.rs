//! The optimality conditions of a model on some of its rows, for data that no one machine holds.

use std::borrow::Cow;

use super::{Decision, Model, Task, pairs};
use crate::control::Control;
use crate::data::{Classes, Dataset};
use crate::error::{Error, Result};
use crate::memory;

/// How far some rows are from a model's optimality conditions, in units of its decision values.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Violations {
    /// Each row's worst violation. It is negative by the room that the row has to spare.
    pub of_rows: Vec<f64>,
    /// For each decision function: the most that a row wants it higher, and lower. The KKT gap
    /// of all the parts of a data set is the sum of their greatest of each.
    pub extremes: Vec<[f64; 2]>,
}

impl Model {
    /// Tests `data`, which is any part of a C-SVC or epsilon-SVR problem with this `c` and `tube`.
    /// `support` lists the rows that are support vectors, as (row, support vector). The weight of
    /// a class must be included in those of its rows.
    pub fn violations(
        &self,
        data: &Dataset,
        support: &[(usize, u32)],
        (c, tube): (f64, f64),
        control: &Control,
    ) -> Result<Violations> {
        let count = data.rows().len();
        let mut vectors = memory::filled(None, count)?;
        for &(row, vector) in support {
            if row >= count || vector as usize >= self.parts.vectors.len() {
                return Err(Error::data(format!("there is no row {row} or no vector {vector}")));
            }
            vectors[row] = Some(vector);
        }
        let roles = Roles::new(self, data, tube)?;
        let values = self.decision_values(data.rows(), control)?;
        let decisions = self.decisions();
        let mut of_rows = memory::filled(f64::NEG_INFINITY, count)?;
        let mut extremes = memory::filled([f64::NEG_INFINITY; 2], decisions.len())?;
        for row in (0..count).filter(|&row| data.weight(row) > 0.0) {
            // A coefficient can miss its bound by rounding.
            let bound = c * data.weight(row) * (1.0 - 1e-12);
            for (d, aims) in roles.of_row(row) {
                let value = values[row * decisions.len() + d];
                let beta = vectors[row].map_or(0.0, |vector| coefficient(&decisions[d], vector));
                let [higher, lower] = aims.wishes(value, beta, bound);
                extremes[d] = [extremes[d][0].max(higher), extremes[d][1].max(lower)];
                of_rows[row] = of_rows[row].max(higher).max(lower);
            }
        }
        Ok(Violations { of_rows, extremes })
    }
}

fn coefficient(decision: &Decision, vector: u32) -> f64 {
    decision.vectors.binary_search(&vector).map_or(0.0, |at| decision.coefficients[at])
}

/// The decision values between which a row costs nothing.
#[derive(Clone, Copy)]
struct Aims {
    floor: f64,
    ceiling: f64,
}

impl Aims {
    const EARLIER_CLASS: Self = Self { floor: f64::NEG_INFINITY, ceiling: -1.0 };
    const LATER_CLASS: Self = Self { floor: 1.0, ceiling: f64::INFINITY };

    /// How much higher, and lower, the row wants `value`, as far as its coefficient can follow.
    fn wishes(self, value: f64, beta: f64, bound: f64) -> [f64; 2] {
        let higher = if beta < 0.0 { self.ceiling } else { self.floor } - value;
        let lower = value - if beta > 0.0 { self.floor } else { self.ceiling };
        let unless = |is_stuck, wish| if is_stuck { f64::NEG_INFINITY } else { wish };
        [unless(beta >= bound, higher), unless(beta <= -bound, lower)]
    }
}

/// The decision functions that each row takes part in.
enum Roles<'a> {
    /// Each row's label, and each label's roles.
    Classes(Cow<'a, Classes>, Vec<Vec<(usize, Aims)>>),
    /// Each row's target, and the tube.
    Numbers(Cow<'a, [f64]>, f64),
}

impl<'a> Roles<'a> {
    fn new(model: &Model, data: &'a Dataset, tube: f64) -> Result<Self> {
        match model.parts.task {
            Task::CSvc => Self::of_classes(model, data),
            Task::EpsilonSvr => Ok(Self::Numbers(data.numbers()?, tube)),
            _ => Err(Error::model("only C-SVC and epsilon-SVR can be tested in parts")),
        }
    }

    fn of_classes(model: &Model, data: &'a Dataset) -> Result<Self> {
        let (classes, known) = (data.classes()?, model.classes());
        let mut by_class = vec![Vec::new(); known.len()];
        for (d, (i, j)) in pairs(known.len()).enumerate() {
            by_class[i].push((d, Aims::EARLIER_CLASS));
            by_class[j].push((d, Aims::LATER_CLASS));
        }
        let class = |label| known.iter().position(|known| known.same_class(label));
        let roles = |label| class(label).map_or(Vec::new(), |class| by_class[class].clone());
        let roles = Vec::from_iter(classes.labels().iter().map(roles));
        for (row, &label) in classes.of_rows().iter().enumerate() {
            if roles[label as usize].is_empty() && data.weight(row) > 0.0 {
                let label = &classes.labels()[label as usize];
                return Err(Error::data(format!("the model lacks class {label}, of row {row}")));
            }
        }
        Ok(Self::Classes(classes, roles))
    }

    fn of_row(&self, row: usize) -> impl Iterator<Item = (usize, Aims)> {
        let (in_pairs, in_tube) = match self {
            Self::Classes(classes, roles) => (&roles[classes.of_rows()[row] as usize][..], None),
            Self::Numbers(targets, tube) => (
                &[][..],
                Some((0, Aims { floor: targets[row] - tube, ceiling: targets[row] + tube })),
            ),
        };
        in_pairs.iter().copied().chain(in_tube)
    }
}
