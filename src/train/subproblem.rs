//! Each task as the solver's dual problem.

use std::collections::HashMap;

use super::earlier::stretched_cost;
use super::example::{Example, class_weights, greatest_nu};
use super::machine::{Machine, SolveReport};
use super::params::Params;
use super::space::FeatureSpace;
use crate::error::{Error, Result};
use crate::kernel::{Id, Place, Terms};
use crate::memory::Buffer;
use crate::model::Task;
use crate::solver::{self, Dual, Patience, Solution, SolverOptions, Unit, Variable};
use crate::threads::Threads;

/// One task on some examples, such as a pair of classes or a fold, as a dual problem.
pub(crate) struct Subproblem<'a> {
    params: &'a Params,
    examples: &'a [Example],
    /// If repeated examples were merged, the row of the dual that each went into.
    places: Option<Vec<Place>>,
    dual: Dual,
    nu: f64,
}

impl<'a> Subproblem<'a> {
    pub fn new(space: &FeatureSpace, params: &'a Params, examples: &'a [Example]) -> Result<Self> {
        let merged = space.duplicates.as_ref().map(|duplicates| duplicates.merge(examples));
        // A fold can have less of a class than the rows that nu was checked on.
        let nu = match params.task {
            Task::NuSvc => params.nu.min(greatest_nu(class_weights(examples))),
            _ => params.nu,
        };
        let dual = pose(params, nu, merged.as_ref().map_or(examples, |merged| &merged.examples))?;
        Ok(Self { params, examples, places: merged.map(|merged| merged.places), dual, nu })
    }

    fn place(&self, example: usize) -> Place {
        self.places.as_ref().map_or(Place::new(example), |places| places[example])
    }

    /// The rows that sums are given for.
    pub fn rows(&self) -> &[u32] {
        &self.dual.rows
    }

    /// The solution as it stands.
    pub fn terms(&self) -> Terms {
        self.dual.terms()
    }

    /// Starts from a `machine` trained on the same examples with a smaller C. Returns the factor
    /// by which its coefficients were stretched.
    pub fn start_from(&mut self, machine: &Machine) -> f64 {
        let c = machine.c;
        let betas = self.betas(&machine.terms);
        let SolveReport { at_bound, support_vectors, .. } = machine.report;
        let stretched_to = stretched_cost(c, self.params.c, at_bound, support_vectors);
        // Of a row's two variables, only one can move the way of its coefficient.
        for (variable, beta) in self.dual.variables.iter_mut().zip(betas.iter().cycle()) {
            variable.advance(beta / c * stretched_to);
        }
        stretched_to / c
    }

    /// Starts as near as it can to `terms`, which may be any.
    pub fn start_near(&mut self, terms: &Terms) {
        let weights =
            HashMap::<u32, f64>::from_iter(terms.ids.iter().copied().zip(terms.weights.clone()));
        let known = self.examples.iter().filter_map(|e| Some((e.id, *weights.get(&e.id)?)));
        let (ids, weights): (Vec<u32>, _) = known.unzip();
        if !ids.is_empty() {
            self.dual.start_near(&self.betas(&Terms { ids, weights }));
        }
    }

    /// Each row's coefficient, from `terms` that are in the examples' order.
    fn betas(&self, terms: &Terms) -> Vec<f64> {
        let mut terms = terms.ids.iter().zip(&terms.weights).peekable();
        let mut betas = vec![0.0; self.dual.rows.len()];
        for (i, example) in self.examples.iter().enumerate() {
            betas[self.place(i)] +=
                terms.next_if(|term| *term.0 == example.id).map_or(0.0, |term| *term.1);
        }
        betas
    }

    /// See [`solver::solve_by_shape`].
    pub fn solve(
        &mut self,
        space: &FeatureSpace,
        sums: Option<Vec<f64>>,
        patience: Patience,
        threads: Threads,
    ) -> Result<Machine> {
        let options = self.options(patience);
        let solution =
            solver::solve_by_shape(&space.cache, &mut self.dual, sums, &options, threads)?;
        Ok(self.machine(solution))
    }

    /// See [`solver::draft`].
    pub fn draft(
        &mut self,
        space: &FeatureSpace,
        sums: Option<Vec<f64>>,
        threads: Threads,
    ) -> Result<(Machine, Vec<f64>)> {
        let options = self.options(Patience::Full);
        let (solution, sums) =
            solver::draft(&space.cache, &mut self.dual, sums, &options, threads)?;
        Ok((self.machine(solution), sums))
    }

    fn options(&self, patience: Patience) -> SolverOptions {
        let Params { task, tolerance, shrinking, max_steps, .. } = *self.params;
        let unit = match task {
            // The model is divided by the margin, and its errors with it.
            Task::NuSvc => Unit::Margin,
            // Its decision values span only -b to about 0, and a small nu makes b small.
            Task::OneClass => Unit::Offset,
            _ => Unit::One,
        };
        SolverOptions {
            tolerance,
            unit,
            shrinking,
            patience,
            max_steps: max_steps.unwrap_or(u64::MAX),
        }
    }

    fn machine(&self, solution: Solution) -> Machine {
        let Params { task, c, .. } = *self.params;
        let unit = if task == Task::NuSvc && solution.margin > 0.0 { solution.margin } else { 1.0 };

        // Rows that were merged take their coefficient in turn, each up to its own bound.
        let cost = if task.has_cost() { c } else { 1.0 };
        let mut left: Buffer<f64> = self.dual.coefficients().collect();
        let (mut terms, mut at_bound) =
            (Terms::with_capacity(left.iter().filter(|&&beta| beta != 0.0).count()), 0);
        for (i, example) in self.examples.iter().enumerate() {
            let (left, bound) = (&mut left[self.place(i)], cost * example.weight);
            if *left != 0.0 {
                let beta = left.clamp(-bound, bound);
                // What rounding leaves over belongs to no row.
                let dust = if self.places.is_some() { 1e-12 * bound } else { 0.0 };
                let beta = if beta.abs() >= bound - dust { bound.copysign(beta) } else { beta };
                *left = if (*left - beta).abs() > dust { *left - beta } else { 0.0 };
                terms.push(example.id, beta / unit);
                at_bound += usize::from(beta.abs() == bound);
            }
        }
        let report = SolveReport {
            held_out: false,
            rows: self.examples.len(),
            steps: solution.steps,
            objective: solution.objective / (unit * unit),
            b: solution.b / unit,
            margin: if task == Task::NuSvr { -solution.margin } else { solution.margin },
            total: terms.weights.iter().map(|beta| beta.abs()).sum(),
            support_vectors: terms.len(),
            at_bound,
        };
        let Solution { ending, inclusive_b, work, gap, .. } = solution;
        Machine { terms, gap: gap / unit, report, c, nu: self.nu, ending, inclusive_b, work }
    }
}

fn pose(params: &Params, nu: f64, examples: &[Example]) -> Result<Dual> {
    let Params { c, tube, .. } = *params;
    let each = |variable: &dyn Fn(&Example) -> Variable| -> Buffer<Variable> {
        examples.iter().map(variable).collect()
    };
    let both_sides = |tube: f64| {
        let side = |sign: f64| {
            examples
                .iter()
                .map(move |e| Variable::up_to(sign * c * e.weight, e.target - sign * tube))
        };
        side(1.0).chain(side(-1.0)).collect()
    };
    let earlier = examples.partition_point(|e| e.target < 0.0);
    let total: f64 = examples.iter().map(|e| e.weight).sum();
    let (variables, second_group, to_fill): (Buffer<Variable>, _, _) = match params.task {
        Task::CSvc => (each(&|e| Variable::up_to(e.target * c * e.weight, e.target)), None, 0.0),
        Task::NuSvc => {
            (each(&|e| Variable::up_to(e.target * e.weight, 0.0)), Some(earlier), nu * total / 2.0)
        }
        Task::OneClass => (each(&|e| Variable::up_to(e.weight, 0.0)), None, nu * total),
        Task::EpsilonSvr => (both_sides(tube), None, 0.0),
        Task::NuSvr => (both_sides(0.0), Some(examples.len()), c * nu * total / 2.0),
    };
    if !(variables.iter()).all(|v| (v.high - v.low).is_finite() && v.linear_term.is_finite())
        || !to_fill.is_finite()
    {
        return Err(Error::Parameter(
            "C, a weight or the tube is too large to compute with".into(),
        ));
    }
    let rows = examples.iter().map(|e| e.id).collect();
    Ok(Dual { rows, variables, second_group, to_fill })
}
