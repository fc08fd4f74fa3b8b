//! The task and the scaling that a data set's shape suggests.

use super::columns::Columns;
use super::guess::squared_distance;
use crate::data::{Classes, Dataset, Label, Scale, Scaling};
use crate::error::Result;
use crate::memory;
use crate::model::first_greatest;

/// Rows are really sparse if they fill under this share of at least this many columns.
const SPARSE: (f64, usize) = (0.15, 50);
/// Up to this many different labels are always classes.
const FEW_LABELS: usize = 10;
/// The search for neighbours takes about this many multiply-adds, on a sample within these sizes.
const NEIGHBOUR_WORK: f64 = 1e7;
const SAMPLE: (usize, usize) = (100, 400);

/// [`Scale::Standard`], unless the rows are really sparse, as word counts and tf-idf are. Their
/// columns share a unit, and dividing by deviations would let the rarest outweigh the rest.
pub fn suggested_scale(data: &Dataset) -> Result<Scale> {
    let scale = || Ok(if is_really_sparse(data) { Scale::None } else { Scale::Standard });
    memory::guarded(data.rows().footprint(), scale)
}

fn is_really_sparse(data: &Dataset) -> bool {
    let columns = Columns::new(data, &Vec::from_iter(0..data.rows().len() as u32));
    let all: Vec<_> = columns.iter().map(|entry| entry.1).collect();
    // Thousands of categories do not make a table's few measurements sparse.
    let measured: Vec<_> = all.iter().copied().filter(|column| !column.is_binary()).collect();
    let judged = if measured.is_empty() { &all } else { &measured };
    let filled = judged.iter().map(|column| column.filled).sum::<f64>() / judged.len() as f64;
    let widest = all.iter().map(|column| column.variance).fold(0.0, f64::max);
    let is_sparse = judged.len() >= SPARSE.1 && filled < SPARSE.0;
    is_sparse && 2.0 * widest < columns.total_variance(None)
}

/// Whether the labels are more likely measurements, for a regression, than names of classes.
///
/// That takes more than ten different numbers. Some must be fractions, or a fifth occur only once,
/// or their order must mean something: like rows have close labels, or close labels are about
/// equally common.
pub fn labels_are_measurements(data: &Dataset) -> bool {
    let Ok(classes) = data.classes() else { return false };
    let mut sizes = vec![0.0; classes.labels().len()];
    classes.of_rows().iter().for_each(|&class| sizes[class as usize] += 1.0);
    let numbers: Vec<f64> = classes.labels().iter().filter_map(Label::number).collect();
    // A few words among them are more likely slips than classes.
    if numbers.len() <= (sizes.len() / 2).max(FEW_LABELS) {
        return false;
    }
    let single = sizes.iter().filter(|&&size| size == 1.0).count();
    if numbers.iter().any(|number| number.fract() != 0.0) || 5 * single > sizes.len() {
        return true;
    }
    let Some(Neighbours { agreement, closeness }) = Neighbours::of(data, &classes) else {
        return false;
    };
    let (least, most) =
        (sizes.iter().copied().fold(f64::INFINITY, f64::min), sizes[first_greatest(&sizes)]);
    let (is_uneven, is_ordered) = (most > 4.0 * least, closeness > 0.3);
    match agreement > 0.5 {
        // Rows can be told apart by label, as classes can.
        true => is_ordered && is_uneven,
        false => is_ordered || is_uneven && is_smooth(&sizes),
    }
}

/// Whether sizes that are next to each other are alike, as in a histogram.
fn is_smooth(sizes: &[f64]) -> bool {
    let logs: Vec<f64> = sizes.iter().map(|size| size.ln_1p()).collect();
    let mean = logs.iter().sum::<f64>() / logs.len() as f64;
    let steps: f64 = logs.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
    steps < logs.iter().map(|log| (log - mean).powi(2)).sum()
}

/// How rows' labels compare with their nearest neighbours'. Both are 0 by chance and at most 1.
struct Neighbours {
    /// How often they are the same.
    agreement: f64,
    /// How close in order they are, for the nearest row that has another label.
    closeness: f64,
}

impl Neighbours {
    fn of(data: &Dataset, classes: &Classes) -> Option<Self> {
        let all = data.rows();
        let affordable = (NEIGHBOUR_WORK * all.len() as f64 / all.stored_values() as f64).sqrt();
        let count = (affordable as usize).clamp(SAMPLE.0, SAMPLE.1).min(all.len());
        let ids = super::guess::sample(Vec::from_iter(0..all.len() as u32), count);
        let rows = Scaling::fit(Scale::Standard, data, ids.iter().copied())?
            .apply(&all.select(&ids))
            .ok()?;
        let class = |i: usize| f64::from(classes.of_rows()[ids[i] as usize]);
        // For neighbours and for any two rows: how many differ, and how far apart those that do are.
        let (mut near, mut any) = ([0.0; 2], [0.0; 2]);
        for i in 0..count {
            let others = (0..count).filter(|&j| j != i);
            let others: Vec<(f64, f64)> = others
                .map(|j| (squared_distance(rows.row(i), rows.row(j)), (class(i) - class(j)).abs()))
                .collect();
            let by_distance = |a: &&(f64, f64), b: &&(f64, f64)| a.0.total_cmp(&b.0);
            let unlike = || others.iter().filter(|other| other.1 > 0.0);
            near[0] += f64::from(others.iter().min_by(by_distance)?.1 > 0.0);
            near[1] += unlike().min_by(by_distance)?.1;
            any[0] += unlike().count() as f64 / others.len() as f64;
            any[1] += unlike().map(|other| other.1).sum::<f64>() / unlike().count() as f64;
        }
        Some(Self { agreement: 1.0 - near[0] / any[0], closeness: 1.0 - near[1] / any[1] })
    }
}
