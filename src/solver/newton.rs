//! A Newton step on the free variables, for problems so ill-conditioned that SMO crawls.
//!
//! With K + ridge = L Lᵀ, the step is L⁻ᵀ z, where z is L⁻¹ times the residuals less its part along
//! the constraints. A variable that meets a bound on the way becomes one more constraint, so one
//! factor serves the whole path. Where K is singular the tiny ridge makes the step run to a bound.

use super::dual::{Dual, Variable};
use super::matrix::Exact;
use crate::kernel::{Aligned, Gram, Matrix, add_scaled, dot};
use crate::threads::Threads;

/// The multiply-adds that a step on `free` variables usually takes.
pub(super) fn cost(gram: &Gram, free: usize) -> f64 {
    let free = free as f64;
    free * free * (2.0 * gram.cost() as f64 + 2.0 * free)
}

/// New values for the `free` variables, if better ones are found.
pub(super) fn step(
    matrix: &Exact,
    dual: &Dual,
    sums: &[f64],
    free: &[u32],
    threads: Threads,
) -> Option<Vec<Variable>> {
    let factor = Factor::of_block(matrix, &dual.places(free), threads)?;
    let mut variables: Vec<Variable> = free.iter().map(|&v| dual.variables[v as usize]).collect();
    let groups: Vec<usize> = free.iter().map(|&v| dual.group(v)).collect();
    let mut moving = vec![true; free.len()];

    let residual = |(&v, variable): (&u32, &Variable)| variable.target - sums[dual.place(v)];
    let mut pull: Vec<f64> = free.iter().zip(&variables).map(residual).collect();
    remove_means(&mut pull, &groups, &moving);
    factor.forward(&mut pull);
    let mut constraints = Vec::new();
    for group in 0..dual.groups() {
        let members = groups.iter().map(|&g| f64::from(g == group)).collect();
        constrain(&factor, members, &mut constraints, &mut pull);
    }
    while constraints.len() < free.len() && threads.control.check_cancelled().is_ok() {
        let mut direction = pull.clone();
        factor.backward(&mut direction);
        remove_means(&mut direction, &groups, &moving);
        if !direction.iter().all(|d| d.is_finite()) {
            return None;
        }
        let reach = |(variable, &d): (&Variable, &f64)| match d {
            0.0 => f64::INFINITY,
            d if d > 0.0 => (variable.high - variable.beta) / d,
            d => (variable.low - variable.beta) / d,
        };
        let length = variables
            .iter()
            .zip(&direction)
            .map(reach)
            .fold(1.0, f64::min);
        for (variable, &d) in variables
            .iter_mut()
            .zip(&direction)
            .filter(|pair| *pair.1 != 0.0)
        {
            variable.advance(length * d);
        }
        if length == 1.0 {
            break;
        }
        pull.iter_mut().for_each(|pull| *pull *= 1.0 - length);
        let known = constraints.len();
        for i in 0..free.len() {
            if moving[i] && !variables[i].is_free() {
                moving[i] = false;
                let unit = (0..free.len()).map(|k| f64::from(k == i)).collect();
                constrain(&factor, unit, &mut constraints, &mut pull);
            }
        }
        if constraints.len() == known {
            break;
        }
    }
    Some(variables)
}

/// Makes each group of `values` sum to zero, changing only those `moving` and zeroing the others.
fn remove_means(values: &mut [f64], groups: &[usize], moving: &[bool]) {
    let (mut sums, mut counts) = ([0.0; 2], [0.0; 2]);
    for i in (0..values.len()).filter(|&i| moving[i]) {
        sums[groups[i]] += values[i];
        counts[groups[i]] += 1.0;
    }
    for (i, value) in values.iter_mut().enumerate() {
        *value = if moving[i] {
            *value - sums[groups[i]] / counts[groups[i]]
        } else {
            0.0
        };
    }
}

/// Adds "the step is orthogonal to `normal`" to the orthonormal `constraints`, and applies it to `pull`.
fn constrain(
    factor: &Factor,
    mut normal: Vec<f64>,
    constraints: &mut Vec<Vec<f64>>,
    pull: &mut [f64],
) {
    factor.forward(&mut normal);
    let length = dot(&normal, &normal).sqrt();
    // Twice, because one pass loses orthogonality when much cancels.
    for other in constraints.iter().chain(constraints.iter()) {
        let along = dot(&normal, other);
        add_scaled(&mut normal, -along, other);
    }
    let left = dot(&normal, &normal).sqrt();
    if left > 1e-13 * length {
        normal.iter_mut().for_each(|x| *x /= left);
        let along = dot(pull, &normal);
        add_scaled(pull, -along, &normal);
        constraints.push(normal);
    }
}

/// The Cholesky factor L, by rows.
struct Factor {
    rows: Aligned<f64>,
    stride: usize,
}

impl Factor {
    /// `None` if the block is far from positive definite, as a sigmoid kernel's can be.
    fn of_block(matrix: &Exact, ids: &[u32], threads: Threads) -> Option<Self> {
        let mut factor = Self {
            rows: Aligned::default(),
            stride: 0,
        };
        for roundings in [2.0, 200.0, 2e4] {
            factor.stride = matrix.block(ids, &mut factor.rows, threads);
            if factor.decompose(ids.len(), roundings * f64::EPSILON * ids.len() as f64) {
                return Some(factor);
            }
        }
        None
    }

    fn decompose(&mut self, size: usize, relative_ridge: f64) -> bool {
        let stride = self.stride;
        let largest = (0..size)
            .map(|i| self.rows[i * stride + i])
            .fold(0.0, f64::max);
        for i in 0..size {
            let (done, row) = self.rows.split_at_mut(i * stride);
            substitute(done, stride, &mut row[..i]);
            let pivot = row[i] + relative_ridge * largest - dot(&row[..i], &row[..i]);
            if !(pivot > 0.0) {
                return false;
            }
            row[i] = pivot.sqrt();
        }
        true
    }

    /// x ← L⁻¹ x
    fn forward(&self, x: &mut [f64]) {
        substitute(&self.rows, self.stride, x);
    }

    /// x ← L⁻ᵀ x
    fn backward(&self, x: &mut [f64]) {
        for (i, row) in self.rows.chunks_exact(self.stride).enumerate().rev() {
            let (earlier, own) = x.split_at_mut(i);
            own[0] /= row[i];
            add_scaled(earlier, -own[0], row);
        }
    }
}

/// Solves the lower triangle of `rows` for `x`, in place.
fn substitute(rows: &[f64], stride: usize, x: &mut [f64]) {
    let first = x.iter().position(|&x| x != 0.0).unwrap_or(x.len());
    for i in first..x.len() {
        let row = &rows[i * stride..];
        x[i] = (x[i] - dot(&row[first..i], &x[first..i])) / row[i];
    }
}
