//! A model from one of the two [`classic`] algorithms.

use super::assemble::{Part, Plan};
use super::machine::{Machine, SolveReport};
use super::params::{KernelKind, Params};
use super::training_set::TrainingSet;
use crate::classic::{self, Sample, Settings, Simplified};
use crate::control::Control;
use crate::data::{Dataset, Rows, Scaling};
use crate::error::{Error, Result};
use crate::kernel::{Kernel, Terms};
use crate::memory;
use crate::model::{Model, Task};
use crate::solver::{Ending, Variable, kkt_gap};

/// The classic algorithms need every zero stored: 2 GiB at this limit.
const MOST_VALUES: usize = 1 << 28;

/// One of the [`classic`] algorithms. They train a linear C-SVC on two classes, without weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Classic {
    /// [`classic::train_platt`]
    Platt,
    /// [`classic::train_simplified`]
    Simplified,
}

impl Classic {
    /// Refuses parameters that it would have to ignore.
    pub fn check(self, params: &Params) -> Result<()> {
        let unsupported = [
            (params.task != Task::CSvc, "a task other than C-SVC"),
            (params.kernel != KernelKind::Linear, "a kernel other than linear"),
            (params.probability, "probabilities"),
            (params.balanced || !params.class_weights.is_empty(), "weights"),
            (params.max_steps.is_some(), "a limit on steps"),
        ];
        unsupported.iter().find(|(asked, _)| *asked).map_or(Ok(()), |(_, what)| Err(refusal(what)))
    }

    /// As [`train_with`](super::train_with), by this algorithm.
    pub fn train(self, data: &Dataset, params: &Params, control: &Control) -> Result<Model> {
        self.check(params)?;
        if (0..data.rows().len()).any(|row| data.weight(row) != 1.0) {
            return Err(refusal("weights"));
        }
        let set = TrainingSet::new(data, params)?;
        let groups = set.all_groups(params)?;
        if groups.len() != 2 {
            return Err(Error::data(format!(
                "there are {} classes, and only the default solver takes more than two",
                groups.len()
            )));
        }
        let scaling = Scaling::of(params.scale, data);
        let scaled = scaling.as_ref().map(|s| s.apply(data.rows())).transpose()?;
        let x = filled(scaled.as_ref().unwrap_or(data.rows()))?;
        let sign = |id| if set.class_of(id) == groups[0].class { -1.0 } else { 1.0 };
        let y = Vec::from_iter((0..data.rows().len() as u32).map(sign));
        let features = data.rows().features();
        let fit = self.run(Sample::new(&x, features, &y)?, params, control)?;

        let variable = |i: usize| Variable {
            beta: fit.alpha[i] * y[i],
            ..Variable::up_to(params.c * y[i], y[i])
        };
        let sums = x.chunks(features).map(|row| classic::dot(&fit.weights, row));
        let mut terms = Terms::default();
        for &id in
            groups.iter().flat_map(|group| &group.ids).filter(|&&id| fit.alpha[id as usize] > 0.0)
        {
            terms.push(id, variable(id as usize).beta);
        }
        let machine = Machine {
            terms,
            gap: kkt_gap((0..y.len()).map(variable).zip(sums)),
            report: SolveReport { objective: fit.objective, b: fit.b, ..SolveReport::default() },
            c: params.c,
            nu: 0.0,
            ending: Ending::Optimal,
            inclusive_b: fit.b,
            work: 0.0,
        };
        let plan =
            Plan { set: &set, params: &Params { tube: 0.0, ..params.clone() }, groups: &groups };
        let vectors = Rows::dense(&x, features)?;
        Ok(plan
            .assemble_from(Kernel::Linear, scaling.as_ref(), &vectors, &[Part::of(machine)])?
            .model)
    }

    fn run(self, sample: Sample, params: &Params, control: &Control) -> Result<classic::Fit> {
        // The classic tolerance bounds each side of the gap, and ours the whole of it.
        let (c, tolerance) = (params.c, params.tolerance / 2.0);
        match self {
            Self::Platt => {
                let settings = Settings { c, tolerance, ..Settings::default() };
                classic::train_platt(sample, settings, classic::seeded(params.seed), control)
            }
            Self::Simplified => {
                let settings = Simplified { c, tolerance, ..Simplified::default() };
                classic::train_simplified(sample, settings, params.seed, control)
            }
        }
    }
}

fn refusal(what: &str) -> Error {
    Error::Parameter(format!("only the default solver can be used with {what}"))
}

fn filled(rows: &Rows) -> Result<Vec<f64>> {
    let count = rows.len().saturating_mul(rows.features());
    if count > MOST_VALUES {
        return Err(Error::Limit(format!(
            "with its zeros the data has {count} values, and only the default solver takes \
             more than {MOST_VALUES}"
        )));
    }
    let mut values = memory::filled(0.0, count)?;
    for (row, values) in rows.stored_rows().zip(values.chunks_mut(rows.features().max(1))) {
        row.copy_columns(0, values);
    }
    Ok(values)
}
