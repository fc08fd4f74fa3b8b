//! The values that a search can try: the caller's, or ladders in the data's own units.

use std::ops::RangeInclusive;

use super::Search;
use super::columns::Columns;
use super::truth::{OUTLIER, Truth};
use crate::data::{Dataset, Scaling};
use crate::model::Task;
use crate::train::{KernelKind, Params};

/// The values of one parameter.
pub(super) enum Axis {
    /// All are tried. They rise.
    Given(Vec<f64>),
    Open(Ladder),
}

/// The values `unit` × `ratio` ^ step. A search starts at step 0.
pub(super) struct Ladder {
    unit: f64,
    ratio: f64,
    /// The steps where most problems have their best value, and those that can be reached.
    usual: RangeInclusive<i32>,
    limits: RangeInclusive<i32>,
    /// Whether values are rounded, to be read and typed again. Those in the targets' unit are
    /// not, or a change of unit would move them.
    is_rounded: bool,
}

impl Ladder {
    pub fn at(&self, step: f64) -> f64 {
        let value = self.unit * self.ratio.powf(step);
        let power_of_two = value.log2().round().exp2();
        match self.is_rounded {
            false => value,
            true if (value / power_of_two - 1.0).abs() < 1e-9 => power_of_two,
            true => format!("{value:.1e}").parse().unwrap_or(value),
        }
    }

    pub fn step_of(&self, value: f64) -> i32 {
        (value / self.unit).log(self.ratio).round() as i32
    }

    /// The value `steps` from `value`, if it can be reached.
    pub fn beside(&self, value: f64, steps: i32) -> Option<f64> {
        let step = self.step_of(value) + steps;
        self.limits.contains(&step).then(|| self.at(step.into()))
    }

    pub fn is_usual(&self, value: f64) -> bool {
        self.usual.contains(&self.step_of(value))
    }

    /// The two values from `steps` beside `value` upwards, and none below the usual ones.
    pub fn pair_beside(&self, value: f64, steps: i32) -> Vec<f64> {
        let first = (self.step_of(value) + steps).clamp(*self.usual.start(), self.limits.end() - 1);
        [first, first + 1].map(|step| self.at(step.into())).to_vec()
    }
}

impl Axis {
    fn new(given: &[f64], ladder: Ladder) -> Self {
        let mut values = given.to_vec();
        values.sort_by(f64::total_cmp);
        values.dedup();
        if values.is_empty() { Self::Open(ladder) } else { Self::Given(values) }
    }

    pub fn ladder(&self) -> Option<&Ladder> {
        if let Self::Open(ladder) = self { Some(ladder) } else { None }
    }

    /// Those that a search starts with.
    pub fn first(&self) -> Vec<f64> {
        match self {
            Self::Given(values) => values.clone(),
            Self::Open(ladder) => vec![ladder.at(0.0)],
        }
    }
}

pub(super) struct Axes {
    pub c: Axis,
    pub gamma: Axis,
    /// The tube, or nu for the tasks that have one: how many rows a model may pass over.
    pub slack: Axis,
    /// What the points have in common.
    params: Params,
}

impl Axes {
    /// In the units of the `rows` of `data`.
    pub fn new(
        data: &Dataset,
        truth: &Truth,
        rows: &[u32],
        params: &Params,
        search: &Search,
    ) -> Self {
        let (task, grid) = (params.task, &search.grid);
        let positive_or_one = |value: f64| if value.is_normal() { value } else { 1.0 };
        let deviation = positive_or_one(deviation(truth, rows));
        let scaling = Scaling::fit(params.scale, data, rows.iter().copied());
        let variance = positive_or_one(Columns::new(data, rows).total_variance(scaling.as_ref()));

        let ladder =
            |unit, ratio, usual, limits| Ladder { unit, ratio, usual, limits, is_rounded: true };
        let for_targets = |ladder| Ladder { is_rounded: !task.is_regression(), ..ladder };
        let fixed = |value| Axis::Given(vec![value]);
        let c = match params.kernel {
            KernelKind::Linear => ladder(deviation / variance, 4.0, -1..=4, -5..=10),
            _ => ladder(deviation, 4.0, -1..=3, -5..=10),
        };
        let gamma = match params.kernel {
            KernelKind::Rbf => ladder(0.25 / variance, 4.0, -2..=3, -7..=7),
            _ => ladder(0.25 / variance, 4.0, -1..=1, -5..=3),
        };
        let has_gamma = params.kernel_for(1).gamma().is_some();
        let has_outliers = || truth.classes[..truth.real_rows].contains(&OUTLIER);
        let slack = match task {
            Task::EpsilonSvr => {
                Axis::new(&grid.tube, for_targets(ladder(0.1 * deviation, 3.0, -1..=1, -4..=2)))
            }
            Task::CSvc => fixed(0.0),
            _ if !search.nu.is_empty() || task == Task::OneClass && has_outliers() => {
                Axis::new(&search.nu, ladder(0.05, 3.0, -2..=2, -4..=2))
            }
            _ => fixed(params.nu),
        };
        Self {
            c: if task.has_cost() { Axis::new(&grid.c, for_targets(c)) } else { fixed(params.c) },
            gamma: if has_gamma { Axis::new(&grid.gamma, gamma) } else { fixed(0.0) },
            slack,
            // The gap is in the targets' unit.
            params: Params {
                tolerance: params.tolerance * deviation,
                probability: false,
                ..params.clone()
            },
        }
    }

    pub fn params(&self, Point { gamma, slack, c }: Point) -> Params {
        let Params { task, nu, tube, .. } = self.params;
        Params {
            c,
            gamma: self.params.kernel_for(1).gamma().map(|_| gamma),
            nu: if task.has_nu() { slack } else { nu },
            tube: if task == Task::EpsilonSvr { slack } else { tube },
            ..self.params.clone()
        }
    }

    /// The points that are tried whatever their scores.
    pub fn first_points(&self) -> Vec<Point> {
        let mut points = Vec::new();
        for gamma in self.gamma.first() {
            for slack in self.slack.first() {
                points.extend(self.c.first().into_iter().map(|c| Point { gamma, slack, c }));
            }
        }
        points
    }
}

/// A value on each of the [`Axes`]. The smoother model is the lesser point.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Point {
    pub gamma: f64,
    pub slack: f64,
    pub c: f64,
}

/// Of a regression's targets; 1 for other tasks.
fn deviation(truth: &Truth, rows: &[u32]) -> f64 {
    if truth.numbers.is_empty() {
        return 1.0;
    }
    let mean = truth.mean(rows, |target| target);
    let deviation = truth.mean(rows, |target| (target - mean).powi(2)).sqrt();
    // Equal targets differ from their mean by its rounding.
    if deviation > 1e-12 * mean.abs() { deviation } else { mean.abs() }
}
