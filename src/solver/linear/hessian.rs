//! The Newton direction of the primal, from the rows inside the hinge's rounded corner.

use super::state::Iterate;
use crate::kernel::dot;
use crate::memory::Buffer;
use crate::solver::cholesky::Factor;
use crate::threads::LEAST_PIECE_WORK;

/// Rows are turned into columns this many at a time, which then stay in the cache.
const BATCH: usize = 128;

/// Minus the inverse Hessian times `gradient`, whose last value is the level's. The Hessian is
/// judged from about `sample` of the rows `inside`, which each have a point and a curvature.
pub(super) fn newton_direction(
    state: &Iterate,
    inside: &[(u32, f64)],
    sample: usize,
    gradient: &[f64],
) -> Option<Vec<f64>> {
    let size = gradient.len();
    let mut hessian = curvature(state, inside, inside.len().div_ceil(sample).max(1));
    (0..size - 1).for_each(|i| hessian[i * size + i] += 1.0);
    // With no row inside, nothing curves along the level, and the line search finds its step.
    if inside.is_empty() {
        hessian[size * size - 1] = 1.0;
    }
    // A diagonal of ones keeps the factor's ridge below every feature's own scale.
    let scales = Vec::from_iter((0..size).map(|i| hessian[i * size + i].sqrt().recip()));
    let scaled = |i: usize, j: usize| hessian[i * size + j] * scales[i] * scales[j];
    let factor = Factor::of_lower_triangle(size, scaled, state.threads)?;
    let mut direction = Vec::from_iter(gradient.iter().zip(&scales).map(|(g, scale)| -g * scale));
    factor.forward(&mut direction);
    factor.backward(&mut direction);
    direction.iter_mut().zip(&scales).for_each(|(x, scale)| *x *= scale);
    direction.iter().all(|&x| (x as f32).is_finite()).then_some(direction)
}

/// The lower triangle of Σ curvature × x xᵀ, with a 1 after each point x, judged from one of every
/// `stride` rows.
fn curvature(state: &Iterate, rows: &[(u32, f64)], stride: usize) -> Buffer<f64> {
    let size = state.width() + 1;
    let (mut sums, mut columns) = (Buffer::zeros(size * size), Buffer::zeros(size * BATCH));
    let mut values = vec![0.0; size];
    for rows in rows.chunks(BATCH * stride) {
        if state.threads.control.check_cancelled().is_err() {
            break;
        }
        columns.fill(0.0);
        for (k, &(id, curvature)) in rows.iter().step_by(stride).enumerate() {
            let root = (curvature * stride as f64).sqrt();
            values.fill(0.0);
            values[size - 1] = root;
            state.points.point(id).add_to(&mut values, root);
            for (column, &value) in columns.chunks_exact_mut(BATCH).zip(&values) {
                column[k] = value;
            }
        }
        let columns = columns.as_chunks::<BATCH>().0;
        let lines = (4 * LEAST_PIECE_WORK).div_ceil(size * BATCH);
        state.threads.pieces(&mut sums, lines * size, |start, sums| {
            for (i, sums) in (start / size..).zip(sums.chunks_exact_mut(size)) {
                for (sum, column) in sums.iter_mut().zip(&columns[..=i]) {
                    *sum += dot(&columns[i], column);
                }
            }
        });
    }
    sums
}
