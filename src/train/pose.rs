//! Each task as the solver's dual problem.

use super::{Params, Report};
use crate::kernel::{Gram, Terms};
use crate::model::Task;
use crate::solver::{self, Dual, LEAST_MARGIN, Settings, Variable};
use crate::threads::Threads;
use crate::{Error, Result};

/// One row of a problem with a single decision function.
#[derive(Clone, Copy)]
pub(super) struct Example {
    pub id: u32,
    /// A regression target; -1 or +1 for a pair's earlier or later class, earlier rows first.
    pub target: f64,
    pub weight: f64,
}

/// One trained decision function.
pub(super) struct Machine {
    /// The support vectors' rows and coefficients, in the examples' order.
    pub terms: Terms,
    pub gap: f64,
    pub report: Report,
}

/// Solves the task of `params` on `examples`. `guess` is a machine trained on the same examples,
/// with the C that it was trained with.
pub(super) fn solve(
    gram: &Gram,
    params: &Params,
    examples: &[Example],
    guess: Option<(&Machine, f64)>,
    threads: Threads,
) -> Result<Machine> {
    let mut dual = pose(params, examples)?;
    if let Some((machine, c)) = guess {
        start_from(&mut dual, &machine.terms, c, params.c);
    }
    let settings = Settings {
        tolerance: params.tolerance,
        // The model is divided by the margin, and its errors with it.
        relative_to_margin: params.task == Task::NuSvc,
        shrinking: params.shrinking,
    };
    let solution = solver::solve(gram, &mut dual, &settings, threads)?;
    let unit = if params.task == Task::NuSvc {
        solution.margin
    } else {
        1.0
    };
    if unit < LEAST_MARGIN {
        return Err(Error::Parameter(format!(
            "nu = {} leaves no margin between classes that overlap this much; try a larger nu",
            params.nu
        )));
    }

    let mut terms = Terms::of(dual.coefficients().map(|beta| beta / unit));
    terms.ids = terms
        .ids
        .iter()
        .map(|&place| examples[place as usize].id)
        .collect();
    terms.weights.shrink_to_fit();
    let bounds = dual.variables.iter().map(|v| v.high - v.low);
    let report = Report {
        held_out: false,
        rows: examples.len(),
        steps: solution.steps,
        objective: solution.objective / (unit * unit),
        b: solution.b / unit,
        margin: if params.task == Task::NuSvr {
            -solution.margin
        } else {
            solution.margin
        },
        total: terms.weights.iter().map(|beta| beta.abs()).sum(),
        support_vectors: terms.len(),
        at_bound: bounds
            .zip(dual.coefficients())
            .filter(|(bound, beta)| beta.abs() >= *bound)
            .count(),
    };
    Ok(Machine {
        terms,
        gap: solution.gap / unit.min(1.0),
        report,
    })
}

fn pose(params: &Params, examples: &[Example]) -> Result<Dual> {
    let Params { c, nu, tube, .. } = *params;
    let each = |variable: &dyn Fn(&Example) -> Variable| -> Vec<Variable> {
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
    let (variables, second_group, to_fill): (Vec<Variable>, _, _) = match params.task {
        Task::CSvc => (
            each(&|e| Variable::up_to(e.target * c * e.weight, e.target)),
            None,
            0.0,
        ),
        Task::NuSvc => (
            each(&|e| Variable::up_to(e.target * e.weight, 0.0)),
            Some(earlier),
            nu * total / 2.0,
        ),
        Task::OneClass => (each(&|e| Variable::up_to(e.weight, 0.0)), None, nu * total),
        Task::EpsilonSvr => (both_sides(tube), None, 0.0),
        Task::NuSvr => (both_sides(0.0), Some(examples.len()), c * nu * total / 2.0),
    };
    if !(variables.iter()).all(|v| (v.high - v.low).is_finite() && v.target.is_finite()) {
        return Err(Error::Parameter(
            "C, a weight or the tube is too large to compute with".into(),
        ));
    }
    let (first, second) = variables.split_at(second_group.unwrap_or(0));
    let has_room = |group: &[Variable]| {
        group.is_empty()
            || group.iter().map(|v| v.high - v.low).sum::<f64>() >= to_fill * (1.0 - 1e-9)
    };
    if !(has_room(first) && has_room(second)) {
        return Err(Error::Parameter(format!(
            "nu = {nu} is infeasible: it can be at most twice the smaller class's share of each pair"
        )));
    }
    let rows = examples.iter().map(|e| e.id).collect();
    Ok(Dual {
        rows,
        variables,
        second_group,
        to_fill,
    })
}

/// Starts from the solution for `old_c`, stretched to the bounds of `new_c`.
fn start_from(dual: &mut Dual, old: &Terms, old_c: f64, new_c: f64) {
    let mut terms = old.ids.iter().zip(&old.weights).peekable();
    for (place, id) in dual.rows.iter().enumerate() {
        let Some((_, &beta)) = terms.next_if(|term| term.0 == id) else {
            continue;
        };
        for variable in dual.variables[place..].iter_mut().step_by(dual.rows.len()) {
            variable.advance(beta / old_c * new_c);
        }
    }
}
