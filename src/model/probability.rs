//! From decision values to probabilities.

use super::{Task, pairs};
use crate::memory::Buffer;

/// The probability of a pair's later class is 1 / (1 + exp(a f + b)).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sigmoid {
    /// The slope, negative when larger decision values favour the later class.
    pub a: f64,
    /// The offset.
    pub b: f64,
}

impl Sigmoid {
    /// The probability at decision value `f`.
    pub fn at(self, f: f64) -> f64 {
        1.0 / (1.0 + (self.a * f + self.b).exp())
    }
}

/// What a model trained for probabilities has learnt about its decision values.
#[derive(Clone, Debug, PartialEq)]
pub enum Calibration {
    /// Classification: one for each pair of classes.
    Sigmoids(Vec<Sigmoid>),
    /// Regression: the scale of a Laplace distribution of the errors.
    Laplace(f64),
    /// One-class: rising decision values, at which the probability of "usual" steps up a tenth.
    Marks([f64; 10]),
}

impl Calibration {
    pub(super) fn suits(&self, task: Task, decisions: usize) -> bool {
        match self {
            Calibration::Sigmoids(sigmoids) => {
                task.is_classification()
                    && sigmoids.len() == decisions
                    && sigmoids.iter().all(|s| s.a.is_finite() && s.b.is_finite())
            }
            Calibration::Laplace(scale) => task.is_regression() && scale.is_finite(),
            Calibration::Marks(marks) => {
                task == Task::OneClass && marks.iter().all(|mark| mark.is_finite())
            }
        }
    }
}

/// The probability that a one-class model's decision value `f` comes from a usual row.
pub(crate) fn usual_probability(marks: &[f64], f: f64) -> f64 {
    match marks.iter().position(|&mark| f < mark) {
        Some(0) => 0.001,
        Some(tenths) => tenths as f64 / 10.0,
        None => 0.999,
    }
}

/// Fills `p` with the class probabilities that best agree with each pair's probability of its
/// later class (the second method of Wu, Lin and Weng, 2004).
pub(crate) fn couple(later: impl Iterator<Item = f64>, p: &mut [f64]) {
    const LEAST: f64 = 1e-7;
    let k = p.len();
    let mut later = later.map(|r| r.clamp(LEAST, 1.0 - LEAST));
    if let [first, second] = p {
        *second = later.next().unwrap_or(0.5);
        *first = 1.0 - *second;
        return;
    }
    // Minimise p'Qp, the sum over pairs of (p_i r_j - p_j r_i)², with p summing to 1.
    let mut q = Buffer::<f64>::zeros(k * k);
    for ((i, j), r_j) in pairs(k).zip(later) {
        let r_i = 1.0 - r_j;
        q[i * k + i] += r_j * r_j;
        q[j * k + j] += r_i * r_i;
        q[i * k + j] = -r_i * r_j;
        q[j * k + i] = -r_i * r_j;
    }
    p.fill(1.0 / k as f64);
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let mut slopes = vec![0.0; k];
    // The limit and the tolerance are LIBSVM's, so that both give the same probabilities.
    for _ in 0..k.max(100) {
        for (slope, row) in slopes.iter_mut().zip(q.chunks_exact(k)) {
            *slope = dot(row, p);
        }
        // At the minimum every slope equals their mean under p.
        let mean = dot(&slopes, p);
        if slopes.iter().all(|s| (s - mean).abs() < 0.005 / k as f64) {
            break;
        }
        for (i, row) in q.chunks_exact(k).enumerate() {
            let step = (dot(&slopes, p) - slopes[i]) / row[i];
            let shrink = 1.0 / (1.0 + step);
            p[i] += step;
            for ((p, slope), q) in p.iter_mut().zip(&mut slopes).zip(row) {
                *p *= shrink;
                *slope = (*slope + step * q) * shrink;
            }
        }
    }
}
