//! One row's kernel values against every support vector, all given as the caller's nodes.

use super::abi::{Nodes, svm_node};
use super::problem::own_column;
use crate::error::Error;
use crate::ffi::status::Failure;
use crate::kernel::{Kernel, Real, kernel_of_each};

/// Runs `body` on `len` zeros. Allocating them would be a good part of a small model's time.
#[inline(always)]
pub fn with_zeros<T>(
    len: usize,
    body: impl FnOnce(&mut [f64]) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let (mut few, mut more, mut many);
    body(if len <= 16 {
        few = [0.0; 16];
        &mut few[..len]
    } else if len <= 128 {
        more = [0.0; 128];
        &mut more[..len]
    } else {
        many = Vec::new();
        many.try_reserve_exact(len).map_err(|_| Error::OutOfMemory)?;
        many.resize(len, 0.0);
        &mut many
    })
}

/// The support vectors, each checked as it is reached.
pub trait Vectors<'a>: Iterator<Item = Result<Nodes<'a>, Failure>> {}

impl<'a, I: Iterator<Item = Result<Nodes<'a>, Failure>>> Vectors<'a> for I {}

/// Fills `out` with a value for each of `vectors`.
#[inline(always)]
pub fn fill<'a>(
    kernel: Kernel,
    row: Nodes,
    vectors: impl Vectors<'a>,
    out: &mut [f64],
) -> Result<(), Failure> {
    let row = row.as_slice();
    match (kernel, table_size(row, out.len())) {
        (Kernel::Precomputed, _) => {
            for (vector, out) in vectors.zip(out) {
                let node = own_column(vector?).and_then(|column| row.get(column as usize + 1));
                let cause = "x has no value at a support vector's serial number";
                *out = node.ok_or_else(|| Failure::argument(cause))?.value;
            }
            return Ok(());
        }
        (Kernel::Rbf { gamma }, size) => {
            let length = || row.iter().map(|node| node.value * node.value).sum::<f64>();
            match size.map(|size| (size, length())) {
                // Far from zero, |x|² + v·(v - 2x) would lose the distance's digits.
                Some((size, length)) if gamma * length <= f64::FAR => {
                    by_table(row, size, vectors, out, length, |x, v| v * (v - 2.0 * x))
                }
                _ => by_merging(row, vectors, out, |x, v| (x - v) * (x - v)),
            }
        }
        (_, Some(size)) => by_table(row, size, vectors, out, 0.0, |x, v| x * v),
        (_, None) => by_merging(row, vectors, out, |x, v| x * v),
    }?;
    kernel_of_each(kernel, out);
    Ok(())
}

/// The size of a table of `row` by index, if one pays: merging a row that has gaps mispredicts at
/// every other step, and a table does not.
#[inline(always)]
fn table_size(row: &[svm_node], vectors: usize) -> Option<usize> {
    /// Clearing this many places takes as long as one step of a merge.
    const PLACES_PER_STEP: usize = 32;
    const MOST_PLACES: usize = 1 << 22;
    let last = usize::try_from(row.last()?.index).ok()?;
    let affordable = vectors.saturating_mul(row.len() * PLACES_PER_STEP);
    (last > row.len() && last < affordable.min(MOST_PLACES)).then_some(last + 1)
}

/// For each vector, `start` plus the sum of `term` over the vector's own columns.
#[inline(always)]
fn by_table<'a>(
    row: &[svm_node],
    size: usize,
    vectors: impl Vectors<'a>,
    out: &mut [f64],
    start: f64,
    term: impl Fn(f64, f64) -> f64,
) -> Result<(), Failure> {
    with_zeros(size, |table| {
        for node in row {
            if let Some(place) = table.get_mut(node.index as usize) {
                *place = node.value;
            }
        }
        let term = |(index, v)| term(table.get(index as usize).copied().unwrap_or(0.0), v);
        for (vector, out) in vectors.zip(out) {
            *out = vector?.fold(start, |sum, node| sum + term(node));
        }
        Ok(())
    })
}

/// For each vector, the sum of `term` over the columns that either row stores. This is the merge of
/// [`Kernel::value`], in the form that is quickest on nodes.
#[inline(always)]
fn by_merging<'a>(
    row: &[svm_node],
    vectors: impl Vectors<'a>,
    out: &mut [f64],
    term: impl Fn(f64, f64) -> f64,
) -> Result<(), Failure> {
    for (vector, out) in vectors.zip(out) {
        // Two sums take turns, so that no addition waits for the one before.
        let (mut vector, mut sum, mut other) = (vector?, 0.0, 0.0);
        // Dense rows match node for node, and a straight run of four spares most branches.
        let mut matched = 0;
        'run: for four in row.as_chunks::<4>().0 {
            for (i, node) in four.iter().enumerate() {
                // SAFETY: `row` has no index of -1.
                let Some((_, v)) = (unsafe { vector.next_if(|index| index == node.index) }) else {
                    matched += i;
                    break 'run;
                };
                (sum, other) = (other, sum + term(node.value, v));
            }
            matched += 4;
        }
        for node in &row[matched..] {
            let (at, below) = (|i| i == node.index, |i| (i as u32) < node.index as u32);
            // SAFETY: `row` has no index of -1, and as an unsigned number -1 is below none.
            let shared = unsafe {
                vector.next_if(at).or_else(|| {
                    while let Some((_, v)) = vector.next_if(below) {
                        sum += term(0.0, v);
                    }
                    vector.next_if(at)
                })
            };
            (sum, other) = (other, sum + term(node.value, shared.map_or(0.0, |(_, v)| v)));
        }
        *out = vector.fold(sum + other, |sum, (_, v)| sum + term(0.0, v));
    }
    Ok(())
}
