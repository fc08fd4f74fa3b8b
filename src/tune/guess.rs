//! A quick look at whether a trained model is any better than a constant guess.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::folds::Split;
use super::score::Scorer;
use super::splits::Splits;
use super::truth::{Answer, Truth};
use crate::control::Control;
use crate::data::{Dataset, Row};
use crate::error::Result;
use crate::kernel::Kernel;
use crate::metrics::Metric;
use crate::model::{Model, Task};
use crate::train::Params;

/// The rows that are predicted: a few clear most models, and more are needed to blame one.
const SAMPLES: [usize; 2] = [64, 1024];
/// This many support vectors are searched for a neighbour, whose kernel value is at least this.
const SEARCHED: usize = 16;
const NEIGHBOURLY: f64 = 0.01;

/// Whether `model`, trained on `data` with `params`, looks no better than always guessing the
/// commonest class or the mean: even on a sample of its own rows, or because its kernel is so
/// narrow that it knows only those. This costs a small part of the training.
pub fn seems_to_guess(
    model: &Model,
    data: &Dataset,
    params: &Params,
    control: &Control,
) -> Result<bool> {
    if params.task == Task::OneClass {
        return Ok(false);
    } else if only_memorises(model, data.rows().len()) {
        return Ok(true);
    }
    let metric = match params.task == Task::CSvc && !params.class_weights.is_empty() {
        true => Metric::BalancedAccuracy,
        false => params.usual_metric(),
    };
    for size in SAMPLES {
        let mut truth = Truth::new(data, params.task)?;
        // A class without weight is not the model's, which then numbers the others differently.
        if truth.class_count != model.classes().len() {
            return Ok(false);
        }
        let test = stratified_sample(&mut truth, size);
        let splits = Splits::listed(&[Split { train: test.clone(), test }], truth.real_rows)?;
        let predictions = model.predict_with(&data.rows().select(&splits.tests()[0]), control)?;
        let answers = [predictions.into_iter().map(Answer::from).collect()];
        let estimate = Scorer::new(&truth, &splits, metric)?.estimate(&answers);
        if estimate.beats_guess() || metric.loss(estimate.guess) == 0.0 {
            return Ok(false);
        }
    }
    Ok(true)
}

/// About `size` rows, as many of each class, with their weights raised to stand for the rest.
fn stratified_sample(truth: &mut Truth, size: usize) -> Vec<u32> {
    let mut strata = vec![Vec::new(); truth.class_count.max(1)];
    for row in (0..truth.real_rows as u32).filter(|&row| truth.weight(row) > 0.0) {
        strata[truth.class_of(row)].push(row);
    }
    let (each, mut rows) = (size.div_ceil(strata.len()), Vec::new());
    for stratum in strata {
        let (whole, some) = (stratum.len() as f64, sample(stratum, each));
        some.iter().for_each(|&row| truth.weights[row as usize] *= whole / some.len() as f64);
        rows.extend(some);
    }
    rows
}

/// Up to `count` of `rows`, the same ones every time.
pub(super) fn sample(mut rows: Vec<u32>, count: usize) -> Vec<u32> {
    rows.partial_shuffle(&mut Xoshiro256PlusPlus::seed_from_u64(0), count).0.to_vec()
}

/// Whether nearly every row is a support vector, and most of those reach no other.
fn only_memorises(model: &Model, rows: usize) -> bool {
    let (Kernel::Rbf { gamma }, vectors) = (model.parts().kernel, &model.parts().vectors) else {
        return false;
    };
    let is_alone = |&i: &usize| {
        let mut others = (0..vectors.len()).filter(|&j| j != i);
        others.all(|j| gamma * squared_distance(vectors.row(i), vectors.row(j)) > -NEIGHBOURLY.ln())
    };
    let searched = (0..vectors.len()).step_by(vectors.len() / SEARCHED + 1);
    rows >= SEARCHED
        && 10 * vectors.len() >= 9 * rows
        && 4 * searched.clone().filter(is_alone).count() > 3 * searched.len()
}

pub(super) fn squared_distance(u: Row, v: Row) -> f64 {
    if let (Row::Dense(u), Row::Dense(v)) = (u, v) {
        return u.iter().zip(v).map(|(a, b)| (a - b).powi(2)).sum();
    }
    let only_in_v = v.entries().filter(|&(column, _)| u.get(column) == 0.0).map(|entry| entry.1);
    let in_u = u.entries().filter(|entry| entry.1 != 0.0).map(|(column, a)| a - v.get(column));
    in_u.chain(only_in_v).map(|difference| difference.powi(2)).sum()
}
