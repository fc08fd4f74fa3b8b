//! Exact sums among rows that are both sources and targets.

use super::{Aligned, Gram, Panels, Points, Terms, add_scaled, counting, dot};
use crate::Result;
use crate::threads::Threads;

/// The targets whose values are held at once.
const BATCH: usize = 24;

impl Gram<'_> {
    /// Each of `terms`' sum over all of them, from half of their kernel values.
    pub fn sums_among(&self, terms: &Terms, threads: Threads) -> Result<Vec<f64>> {
        let size = (terms.len() / 8).clamp(1, 1000).next_multiple_of(48);
        let points = Points::<f64>::with_threads(self.frame, self.rows, Some(&terms.ids), threads);
        let all = counting(terms.len());
        let lengths: Vec<f64> =
            (0..all.len()).step_by(size).map(|start| (all.len() - start) as f64).collect();
        // Each stretch of sources meets itself and the later rows, and adds to the sums of both.
        let stretches = threads.quiet().map(&lengths, |stretch, _| {
            let (later, weights) = (&all[stretch * size..], &terms.weights[stretch * size..]);
            let count = size.min(later.len());
            let panels = Panels::new(&points, &later[..count], Threads::ONE);
            let (mut sums, mut values) =
                (vec![0.0; later.len()], Aligned::zeros(BATCH * panels.stride()));
            for (batch, targets) in later.chunks(BATCH).enumerate() {
                let mut rows: Vec<&mut [f64]> = values.chunks_exact_mut(panels.stride()).collect();
                panels.values(self.sources, &points, targets, &mut rows);
                for (i, row) in (BATCH * batch..later.len()).zip(rows) {
                    sums[i] += dot(&row[..count], &weights[..count]);
                    if i >= count {
                        add_scaled(&mut sums[..count], weights[i], row);
                    }
                }
            }
            Ok(sums)
        })?;
        let mut sums = vec![0.0; all.len()];
        for (stretch, part) in stretches.iter().enumerate() {
            add_scaled(&mut sums[stretch * size..], 1.0, part);
        }
        Ok(sums)
    }
}
