//! A Newton step on the free variables, for problems so ill-conditioned that SMO crawls.
//!
//! With K + ridge = L Lᵀ, the step is L⁻ᵀ z, where z is L⁻¹ times the gradient less its part along
//! the constraints. A variable that meets a bound on the way becomes one more constraint, so one
//! factor serves the whole path. Where K is singular the tiny ridge makes the step run to a bound.

use super::cholesky::Factor;
use super::dual::{Dual, Variable, VariableId};
use super::submatrix::SubmatrixF64;
use crate::kernel::{add_scaled, dot};
use crate::memory;
use crate::threads::Threads;

/// The memory that a step on `free` variables can take: the factor and the constraints.
pub(super) fn bytes(free: usize) -> usize {
    free.saturating_mul(free).saturating_mul(2 * size_of::<f64>())
}

/// New values for the `free` variables, if better ones are found.
pub(super) fn step(
    matrix: &SubmatrixF64,
    dual: &Dual,
    sums: &[f64],
    free: &[VariableId],
    threads: Threads,
) -> Option<Vec<Variable>> {
    let factor = Factor::of_block(matrix, &dual.places(free), threads)?;
    let mut variables: Vec<Variable> = free.iter().map(|&v| dual.variables[v]).collect();
    let groups: Vec<usize> = free.iter().map(|&v| dual.group(v)).collect();
    let mut moving = vec![true; free.len()];

    let gradient =
        |(&v, variable): (&VariableId, &Variable)| variable.linear_term - sums[dual.place(v)];
    let mut pull: Vec<f64> = free.iter().zip(&variables).map(gradient).collect();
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
        let length = variables.iter().zip(&direction).map(reach).fold(1.0, f64::min);
        for (variable, &d) in variables.iter_mut().zip(&direction).filter(|pair| *pair.1 != 0.0) {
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
        *value = if moving[i] { *value - sums[groups[i]] / counts[groups[i]] } else { 0.0 };
    }
}

/// Adds "the step is orthogonal to `normal`" to the orthonormal `constraints`, and applies it to
/// `pull`.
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
        memory::claim(size_of_val(&normal[..]));
        constraints.push(normal);
    }
}
