//! The optimality conditions of the five tasks, recomputed plainly from a model and its data.

use std::collections::BTreeMap;

use smo::{Decision, Hyperplane, Kernel, Model, Params, Task, pairs};

use crate::command::assert_close;
use crate::problem::{Entries, Problem, key};

/// All the copies of one row that have one target.
struct Point<'a> {
    row: &'a Entries,
    /// +1 or -1 for a class, 0 for one-class, or the regression target.
    target: f64,
    weight: f64,
    coefficient: f64,
    /// The decision value.
    f: f64,
}

/// Trains, and fails unless the model is optimal and says true things of itself.
pub fn assert_trains_to_optimum(problem: &Problem, params: &Params) -> Model {
    let model = problem.train(params);
    assert_optimal(problem, params, &model);
    model
}

/// Fails unless `model` is optimal for `problem`, whose weights include any class weights.
pub fn assert_optimal(problem: &Problem, params: &Params, model: &Model) {
    let (parts, planes) = (model.parts(), model.hyperplanes());
    assert_eq!(parts.kernel, params.kernel_for(problem.features));
    let predicted = problem.decision_values(model);
    let mut class_pairs = pairs(model.classes().len());
    let summary = parts.summary.unwrap();
    let is_raised = params.task == Task::NuSvc && summary.nu > params.nu;
    let (mut objective, mut gap) = (0.0, 0.0f64);
    for (d, decision) in parts.decisions.iter().enumerate() {
        let plane = planes.as_ref().map(|planes| &planes[d]);
        let values = decision_values(problem, model, decision, plane);
        let theirs = predicted.iter().skip(d).step_by(parts.decisions.len());
        let theirs: Vec<f64> = theirs.copied().collect();
        assert_close(&theirs, &values, 1e-4, ("decision values", params));
        let points = points(problem, model, decision, class_pairs.next(), &values);
        let (own_objective, own_gap) = assert_conditions(&points, params, decision.b, is_raised);
        (objective, gap) = (objective + own_objective, gap.max(own_gap));
    }
    let excess = (summary.kkt_gap - gap) / params.tolerance;
    // With no tube, a row's two multipliers can cancel, and the model does not show their gap.
    let may_overstate = is_raised || params.task == Task::NuSvr && summary.tube <= params.tolerance;
    assert!(
        excess > -0.01 && (excess < 0.01 || may_overstate),
        "{params:?}: {summary:?} and {gap}"
    );
    assert!(summary.kkt_gap <= params.tolerance, "{params:?}");
    // At the least nu, w is what is left when coefficients a million times its size cancel.
    let share = if is_raised { 1e-2 } else { params.tolerance.max(1e-3) / 100.0 };
    assert_close(&[summary.objective], &[objective], share, params);
}

pub fn kernel(kernel: Kernel, u: &[(u32, f64)], v: &[(u32, f64)]) -> f64 {
    let (mut dot, mut distance, mut i, mut j) = (0.0, 0.0, 0, 0);
    while i < u.len() || j < v.len() {
        let from_u = j == v.len() || (i < u.len() && u[i].0 <= v[j].0);
        let from_v = i == u.len() || (j < v.len() && v[j].0 <= u[i].0);
        let a = if from_u { u[i].1 } else { 0.0 };
        let b = if from_v { v[j].1 } else { 0.0 };
        dot += a * b;
        distance += (a - b) * (a - b);
        (i, j) = (i + usize::from(from_u), j + usize::from(from_v));
    }
    match kernel {
        Kernel::Linear | Kernel::Precomputed => dot,
        Kernel::Polynomial { gamma, coef0, degree } => (gamma * dot + coef0).powi(degree as i32),
        Kernel::Rbf { gamma } => (-gamma * distance).exp(),
        Kernel::Sigmoid { gamma, coef0 } => (gamma * dot + coef0).tanh(),
    }
}

fn decision_values(
    problem: &Problem,
    model: &Model,
    decision: &Decision,
    plane: Option<&Hyperplane>,
) -> Vec<f64> {
    let parts = model.parts();
    let vector = |&v: &u32| parts.vectors.row(v as usize).entries().collect::<Entries>();
    let vectors = decision.vectors.iter().map(vector);
    let mut terms: Vec<(Entries, f64)> = vectors.zip(decision.coefficients.clone()).collect();
    let mut b = decision.b;
    // A sum of linear kernel values cancels badly on large features. So go by the weights, once
    // they are seen to be the sum of the support vectors to within rounding.
    if let Some(plane) = plane {
        let mut sums = BTreeMap::<u32, (f64, f64)>::new();
        for (vector, factor) in terms.iter().chain([&(plane.weights.clone(), -1.0)]) {
            for &(column, value) in vector {
                let (sum, size) = sums.entry(column).or_default();
                *sum += factor * value;
                *size += (factor * value).abs();
            }
        }
        assert!(sums.values().all(|(sum, size)| sum.abs() <= 1e-11 * size));
        (terms, b) = (vec![(plane.weights.clone(), 1.0)], plane.b);
    }
    let value = |row: &Entries| {
        let each = terms.iter().map(|(v, c)| c * kernel(parts.kernel, row, v));
        // With what each addition loses, or a large C would bury a tight tolerance.
        let (sum, lost) = each.fold((-b, 0.0), |(sum, lost), term| {
            let (large, small) = if sum.abs() > term.abs() { (sum, term) } else { (term, sum) };
            (sum + term, lost + (large - (sum + term) + small))
        });
        sum + lost
    };
    problem.rows.iter().map(value).collect()
}

/// The rows that one decision function was trained on, with their coefficients.
fn points<'a>(
    problem: &'a Problem,
    model: &Model,
    decision: &Decision,
    pair: Option<(usize, usize)>,
    values: &[f64],
) -> Vec<Point<'a>> {
    let parts = model.parts();
    let label = |class: usize| model.classes()[class].number().unwrap();
    let mut points = BTreeMap::new();
    for (i, row) in problem.rows.iter().enumerate() {
        let target = match (pair, problem.targets[i]) {
            (Some((earlier, _)), target) if target == label(earlier) => -1.0,
            (Some((_, later)), target) if target == label(later) => 1.0,
            (Some(_), _) => continue,
            (None, _) if parts.task == Task::OneClass => 0.0,
            (None, target) => target,
        };
        let later = pair.is_some() && target > 0.0;
        let point = points.entry((later, key(row.clone()))).or_insert(Point {
            row,
            target,
            weight: 0.0,
            coefficient: 0.0,
            f: values[i],
        });
        point.weight += problem.weights[i];
    }
    let ranges = parts.class_ranges();
    for (&v, coefficient) in decision.vectors.iter().zip(&decision.coefficients) {
        let later = pair.is_some_and(|(_, later)| ranges[later].contains(&(v as usize)));
        let point = points.get_mut(&(later, key(parts.vectors.row(v as usize).entries())));
        point.expect("a training row of its class").coefficient += coefficient;
    }
    points.into_values().collect()
}

/// Checks one dual problem, and returns its objective and its gap. If nu `is_raised`, the problem
/// is nu-SVC at the nu that its coefficients show, which must not be lower.
///
/// A row has a multiplier on the upper side, the lower side or both. Its excess on a side is how
/// far its target lies beyond f in that direction. At the optimum a multiplier that could rise has
/// an excess of at most the tube, and one that could fall has at least that.
fn assert_conditions(points: &[Point], params: &Params, b: f64, is_raised: bool) -> (f64, f64) {
    let Params { task, tolerance, .. } = *params;
    let sum = |term: &dyn Fn(&Point) -> f64| points.iter().map(term).sum::<f64>();
    let (balance, size) = (sum(&|p| p.coefficient), sum(&|p| p.coefficient.abs()));
    let nu_share = params.nu * sum(&|p| p.weight);
    // nu-SVC's coefficients are divided by its margin.
    let c = match task {
        Task::NuSvc if is_raised => {
            points.iter().map(|p| p.coefficient.abs() / p.weight).fold(0.0, f64::max)
        }
        Task::NuSvc => size / nu_share,
        Task::OneClass => 1.0,
        _ => params.c,
    };
    assert!(!is_raised || size / c >= nu_share * (1.0 - 1e-9), "{params:?}");
    let wanted = if task == Task::OneClass { nu_share } else { 0.0 };
    assert!((balance - wanted).abs() <= 1e-9 * size, "{params:?}");

    let [upper, lower] = [1.0, -1.0].map(|side: f64| {
        let (mut rise, mut fall) = (f64::NEG_INFINITY, f64::INFINITY);
        for p in points {
            let (alpha, bound) = (side * p.coefficient, c * p.weight);
            let has_side = match task {
                Task::CSvc | Task::NuSvc => p.target == side,
                Task::OneClass => side > 0.0,
                Task::EpsilonSvr | Task::NuSvr => true,
            };
            let most = if has_side { bound * (1.0 + 1e-9) } else { 0.0 };
            assert!(alpha <= most, "{params:?}: {alpha} for {:?}", p.row);
            if has_side && alpha.max(0.0) < bound * (1.0 - 1e-9) {
                rise = rise.max(side * (p.target - p.f));
            }
            if alpha > 0.0 {
                fall = fall.min(side * (p.target - p.f));
            }
        }
        (rise, fall)
    });
    let (rise, fall) = (upper.0.max(lower.0), upper.1.min(lower.1));
    let tube = match task {
        Task::EpsilonSvr => params.tube,
        Task::NuSvr => rise.midpoint(fall),
        _ => 0.0,
    };
    let gap = match task {
        Task::NuSvc | Task::NuSvr => (upper.0 - upper.1).max(lower.0 - lower.1),
        _ => (upper.0 - tube).max(tube - lower.1) + (lower.0 - tube).max(tube - upper.1),
    };
    assert!(gap <= 1.01 * tolerance, "{params:?}: the gap is {gap}");
    let worst = (rise - tube).max(tube - fall);
    assert!(worst <= 1.01 * tolerance, "{params:?}: b is {worst} out");
    // With no tube, a row's two multipliers can cancel.
    if task == Task::NuSvr && tube > tolerance {
        assert_close(&[size], &[c * nu_share], 1e-9, ("nu", params));
    }

    let linear = match task {
        Task::CSvc | Task::NuSvr => sum(&|p| p.target * p.coefficient),
        Task::EpsilonSvr => sum(&|p| p.target * p.coefficient) - tube * size,
        Task::NuSvc | Task::OneClass => 0.0,
    };
    (linear - (sum(&|p| p.coefficient * p.f) + b * wanted) / 2.0, gap)
}
