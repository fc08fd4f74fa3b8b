//! One row's kernel values against every support vector, all given as the caller's nodes.

use super::abi::Nodes;
use super::problem::own_column;
use crate::Kernel;
use crate::ffi::status::Failure;
use crate::kernel::Real;

/// Runs `body` on `len` zeros. Allocating them would be a good part of a small model's time.
#[inline(always)]
pub fn with_zeros<T>(len: usize, body: impl FnOnce(&mut [f64]) -> T) -> T {
    let (mut few, mut many) = ([0.0; 32], Vec::new());
    body(few.get_mut(..len).unwrap_or_else(|| {
        many = vec![0.0; len];
        &mut many
    }))
}

/// Fills `out` with a value for each of `vectors`.
#[inline(always)]
pub fn fill<'a>(
    kernel: Kernel,
    row: Nodes,
    vectors: impl Iterator<Item = Result<Nodes<'a>, Failure>>,
    out: &mut [f64],
) -> Result<(), Failure> {
    if kernel == Kernel::Precomputed {
        let given: Vec<f64> = row.skip(1).map(|node| node.1).collect();
        return each(vectors, out, |vector| {
            let value = own_column(vector).and_then(|column| given.get(column as usize));
            let missing =
                || Failure::argument("x has no value at a support vector's serial number");
            value.copied().ok_or_else(missing)
        });
    }
    let (mut stored, mut last, mut length) = (0, 0, 0.0);
    for (index, value) in row.clone() {
        (stored, last) = (stored + 1, last.max(index as u32 as usize));
        length += value * value;
    }
    // Merging two rows by index mispredicts at every other step. A table of this row by index does
    // not, but it must cost less to clear than the merges would, and keep a distance's digits.
    let is_near = match kernel {
        Kernel::Rbf { gamma } => gamma * length <= f64::FAR,
        _ => true,
    };
    if !is_near || last > 8 * out.len().saturating_mul(stored) {
        return each(vectors, out, |vector| Ok(kernel.value(row.clone(), vector)));
    }
    with_zeros(last + 1, |table| {
        row.for_each(|(index, value)| table[index as u32 as usize] = value);
        let at = |index: i32| table.get(index as u32 as usize).copied().unwrap_or(0.0);
        match kernel {
            Kernel::Rbf { .. } => each(vectors, out, |vector| {
                Ok(length + sum(vector, |index, v| v * (v - 2.0 * at(index))))
            }),
            _ => each(vectors, out, |vector| Ok(sum(vector, |i, v| v * at(i)))),
        }
    })?;
    out.iter_mut().for_each(|value| *value = kernel.of(*value));
    Ok(())
}

#[inline(always)]
fn each<'a>(
    vectors: impl Iterator<Item = Result<Nodes<'a>, Failure>>,
    out: &mut [f64],
    value: impl Fn(Nodes) -> Result<f64, Failure>,
) -> Result<(), Failure> {
    for (vector, out) in vectors.zip(out) {
        *out = value(vector?)?;
    }
    Ok(())
}

/// The sum of `term` over a row, in two halves that do not wait for each other.
#[inline(always)]
fn sum(mut row: Nodes, term: impl Fn(i32, f64) -> f64) -> f64 {
    let (mut even, mut odd) = (0.0, 0.0);
    while let Some((index, value)) = row.next() {
        even += term(index, value);
        let Some((index, value)) = row.next() else {
            break;
        };
        odd += term(index, value);
    }
    even + odd
}
