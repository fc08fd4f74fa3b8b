//! Sums in f64 among rows that are both sources and queries, where symmetry halves the work.

use super::gram::Gram;
use crate::error::Result;
use crate::kernel::index::Id;
use crate::kernel::layout::{Panels, Points, STRIDE_UNIT};
use crate::kernel::vector::{add_scaled, dot};
use crate::memory::Buffer;
use crate::threads::Threads;

/// The queries whose values are held at once.
const BATCH: usize = 24;

/// Sources are cut into about this many stretches. Values within one are computed twice.
const STRETCHES: usize = 16;
const LONGEST_STRETCH: usize = 1000;

impl Gram<'_> {
    /// The sum at each of the rows `ids` over the first of them, which have `weights`. A value
    /// between two of those is computed once.
    pub fn symmetric_sums(
        &self,
        ids: &[u32],
        weights: &[f64],
        threads: Threads,
    ) -> Result<Vec<f64>> {
        let size =
            (weights.len() / STRETCHES).clamp(1, LONGEST_STRETCH).next_multiple_of(STRIDE_UNIT);
        let points = Points::<f64>::with_threads(self.coordinates, self.rows, Some(ids), threads);
        let all = u32::all(ids.len());
        let starts = (0..weights.len()).step_by(size);
        let lengths: Vec<f64> = starts.map(|start| (all.len() - start) as f64).collect();
        // Each stretch of sources meets itself and the later rows, and adds to the sums of both.
        let stretches = threads.quiet().map(&lengths, |stretch, _| {
            let (later, weights) = (&all[stretch * size..], &weights[stretch * size..]);
            let count = size.min(weights.len());
            let panels = Panels::new(&points, &later[..count], Threads::ONE);
            let mut sums = Buffer::<f64>::zeros(later.len());
            let mut values = Buffer::zeros(BATCH * panels.stride());
            for (batch, queries) in later.chunks(BATCH).enumerate() {
                let mut rows: Vec<&mut [f64]> = values.chunks_exact_mut(panels.stride()).collect();
                panels.values(self.sources, &points, queries, &mut rows);
                for (i, row) in (BATCH * batch..later.len()).zip(rows) {
                    sums[i] += dot(&row[..count], &weights[..count]);
                    if (count..weights.len()).contains(&i) {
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
