//! Fitting probabilities to decision values.

use super::cost_path::{Start, train_machine};
use super::example::Example;
use super::machine::{Machine, SolveReport};
use super::params::Params;
use super::space::FeatureSpace;
use super::stratifier::CALIBRATION_FOLDS;
use crate::error::Result;
use crate::kernel::Matrix;
use crate::memory::Buffer;
use crate::model::Sigmoid;
use crate::threads::Threads;

/// The sigmoid's fit ends at this slope of the loss, or after this many steps. The values are those
/// of Lin, Lin and Weng (2007).
const FLAT_SLOPE: f64 = 1e-5;
const MOST_NEWTON_STEPS: usize = 100;
/// A step is halved, down to about 1e-10, until it gains this share of what its slope promises.
const MOST_HALVINGS: usize = 34;
const ENOUGH_DECREASE: f64 = 1e-4;

/// Up to this many rows, a held-out slope of the wrong sign says nothing about the model.
const FEW_ROWS: f64 = 10.0;

/// Each example's decision value from `machine`.
pub(super) fn own_values(
    space: &FeatureSpace,
    machine: &Machine,
    examples: &[Example],
    threads: Threads,
) -> Result<Vec<f64>> {
    let ids: Vec<u32> = examples.iter().map(|example| example.id).collect();
    let mut values = vec![-machine.report.b; ids.len()];
    space.gram.add_sums(&machine.terms, &ids, &mut values, threads)?;
    Ok(values)
}

/// Each example's decision value from a machine that did not see it, and those machines' reports.
pub(super) fn held_out_values(
    space: &FeatureSpace,
    params: &Params,
    examples: &[Example],
    folds: &[u32],
    threads: Threads,
) -> Result<(Vec<f64>, Vec<SolveReport>)> {
    let results = threads.map(&[1.0; CALIBRATION_FOLDS], |fold, threads| {
        let part = |held: bool| {
            let dealt = examples.iter().zip(folds);
            dealt.filter(move |pair| (*pair.1 as usize == fold) == held).map(|pair| *pair.0)
        };
        let seen: Buffer<Example> = part(false).collect();
        let unseen: Buffer<Example> = part(true).collect();
        let only_target = seen.first().map_or(0.0, |example| example.target);
        if seen.is_empty()
            || params.task.is_classification() && seen.iter().all(|e| e.target == only_target)
        {
            return Ok((vec![only_target; unseen.len()], None));
        }
        // A fold a little short of its optimum still shows how far to trust the model.
        let machine = train_machine(space, params, &seen, Start::Zero, threads)?;
        if !machine.gap.is_finite() {
            return Ok((vec![0.0; unseen.len()], None));
        }
        let values = own_values(space, &machine, &unseen, threads)?;
        Ok((values, Some(SolveReport { held_out: true, ..machine.report })))
    })?;
    let mut next: Vec<_> = results.iter().map(|result| result.0.iter()).collect();
    let values = folds.iter().filter_map(|&fold| next[fold as usize].next().copied());
    Ok((values.collect(), results.iter().filter_map(|result| result.1).collect()))
}

/// A sigmoid that never runs against the decision value.
///
/// Leaving a row out tilts a machine away from its class, so with few rows, or none that can be
/// told apart, the `held_out` values point the wrong way. The model's own values then give the
/// slope, and are trusted the less, the more rows spoke against them.
pub(super) fn rising_sigmoid(
    examples: &[Example],
    held_out: &[f64],
    own_values: impl FnOnce() -> Result<Vec<f64>>,
) -> Result<Sigmoid> {
    let rises = |sigmoid: &Sigmoid| sigmoid.a < 0.0;
    if let Some(sigmoid) = Some(sigmoid(examples, held_out, 1.0)).filter(rises) {
        return Ok(sigmoid);
    }
    let (values, trust) = (own_values()?, (FEW_ROWS / examples.len() as f64).min(1.0).powi(2));
    let own = Some(sigmoid(examples, &values, trust)).filter(rises);
    Ok(own.unwrap_or_else(|| sigmoid(examples, &values, 0.0)))
}

/// Platt's fit: the sigmoid of least weighted cross-entropy against softened labels, which with
/// less `trust` than 1 are moved towards the classes' shares.
fn sigmoid(examples: &[Example], values: &[f64], trust: f64) -> Sigmoid {
    // A weight counts as that many rows, but weights that average below 1 are only proportions.
    let mean = examples.iter().map(|e| e.weight).sum::<f64>() / examples.len() as f64;
    let count = |e: &Example| e.weight / mean.min(1.0);
    let total = |sign: f64| examples.iter().filter(|e| e.target == sign).map(count).sum::<f64>();
    let (earlier, later) = (total(-1.0), total(1.0));
    let share = (later + 1.0) / (earlier + later + 2.0);
    let softened = |e: &Example| {
        let label =
            if e.target > 0.0 { (later + 1.0) / (later + 2.0) } else { 1.0 / (earlier + 2.0) };
        trust * label + (1.0 - trust) * share
    };
    let points = || examples.iter().zip(values).map(|(e, &f)| (f, softened(e), count(e)));
    let loss = |s: Sigmoid| -> f64 {
        let term = |(f, label, count): (f64, f64, f64)| {
            let z = s.a * f + s.b;
            count * (z.max(0.0) + (-z.abs()).exp().ln_1p() - (1.0 - label) * z)
        };
        points().map(term).sum()
    };

    let mut best = Sigmoid { a: 0.0, b: ((earlier + 1.0) / (later + 1.0)).ln() };
    if trust == 0.0 {
        return best;
    }
    let mut least = loss(best);
    for _ in 0..MOST_NEWTON_STEPS {
        // The ridge keeps the Hessian invertible when all values are equal.
        let (mut slope_a, mut slope_b, mut aa, mut ab, mut bb) = (0.0, 0.0, 1e-12, 0.0, 1e-12);
        for (f, label, count) in points() {
            let p = best.at(f);
            let (slope, curvature) = (count * (label - p), count * p * (1.0 - p));
            (slope_a, slope_b) = (slope_a + f * slope, slope_b + slope);
            (aa, ab, bb) = (aa + f * f * curvature, ab + f * curvature, bb + curvature);
        }
        if slope_a.abs().max(slope_b.abs()) < FLAT_SLOPE {
            break;
        }
        let determinant = aa * bb - ab * ab;
        let step_a = (ab * slope_b - bb * slope_a) / determinant;
        let step_b = (ab * slope_a - aa * slope_b) / determinant;
        let promised = ENOUGH_DECREASE * (slope_a * step_a + slope_b * step_b);
        let halvings = std::iter::successors(Some(1.0), |length| Some(length / 2.0));
        let better = halvings.take(MOST_HALVINGS).find_map(|length: f64| {
            let tried = Sigmoid { a: best.a + length * step_a, b: best.b + length * step_b };
            Some((tried, loss(tried))).filter(|tried| tried.1 < least + length * promised)
        });
        let Some(better) = better else { break };
        (best, least) = better;
    }
    best
}

/// The weighted mean size of the errors, leaving out those beyond five standard deviations.
pub(super) fn laplace_scale(examples: &[Example], values: &[f64]) -> f64 {
    let mean_within = |limit: f64| {
        let errors = examples.iter().zip(values).map(|(e, f)| ((e.target - f).abs(), e.weight));
        let kept = errors.filter(|error| error.0 <= limit);
        let (sum, weight) =
            kept.fold((0.0, 0.0), |sums, (error, w)| (sums.0 + w * error, sums.1 + w));
        sum / weight
    };
    mean_within(5.0 * std::f64::consts::SQRT_2 * mean_within(f64::INFINITY))
}

/// Marks that cut the negative training values into five equal parts by weight, and the others
/// into five. A side without rows mirrors the other.
pub(super) fn marks(examples: &[Example], values: &[f64]) -> [f64; 10] {
    let mut sorted: Vec<(f64, f64)> =
        values.iter().zip(examples).map(|(&f, e)| (f, e.weight)).collect();
    sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (negative, others) = sorted.split_at(sorted.partition_point(|value| value.0 < 0.0));
    let mirrored = Vec::from_iter(sorted.iter().rev().map(|&(f, weight)| (-f, weight)));
    let [negative, others] =
        [negative, others].map(|side| if side.is_empty() { &mirrored } else { side });
    // How many of a side's values lie wholly within its first `fifths`.
    let within = |side: &[(f64, f64)], fifths: usize| {
        let mut left =
            side.iter().map(|value| value.1).sum::<f64>() * fifths as f64 / 5.0 * (1.0 + 1e-12);
        let fits = |value: &&(f64, f64)| {
            left -= value.1;
            left >= 0.0
        };
        side.iter().take_while(fits).count()
    };
    let edge = |i: usize| match i {
        0..5 => negative[within(negative, i).min(negative.len() - 1)].0,
        5 => 0.0,
        _ => others[within(others, i - 5).saturating_sub(1)].0,
    };
    std::array::from_fn(|i| (edge(i) + edge(i + 1)) / 2.0)
}
