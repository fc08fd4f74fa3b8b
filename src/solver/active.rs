//! The variables still in play, and the choice of a block among them.

use std::hint::select_unpredictable;

use super::dual::{Dual, Extremes};
use crate::Result;
use crate::kernel::{Matrix, Terms, counting};
use crate::threads::Threads;

/// The variables that have not been set aside, and their rows.
#[derive(Default)]
pub(super) struct Active {
    /// In rising order.
    pub variables: Vec<u32>,
    /// The places in [`Dual::rows`] of their rows, once each.
    pub places: Vec<u32>,
}

/// The state of the active variables.
pub(super) struct Survey {
    pub gap: f64,
    /// How many are free.
    pub free: usize,
    /// The residual that each group's free variables would share at the optimum: their mean or,
    /// with none, the middle of the range.
    pub levels: [f64; 2],
}

impl Active {
    /// The rows at `places`, which rise, with all their variables.
    pub fn of(dual: &Dual, places: Vec<u32>) -> Self {
        let mut variables = places.clone();
        if dual.variables.len() > dual.rows.len() {
            variables.extend(places.iter().map(|place| place + dual.rows.len() as u32));
        }

        Self { variables, places }
    }

    pub fn all(dual: &Dual) -> Self {
        Self::of(dual, counting(dual.rows.len()))
    }

    pub fn extend(&mut self, dual: &Dual, more: &Self) {
        self.variables.extend(&more.variables);
        // Two rising runs, which this sort merges in one pass.
        self.variables.sort();
        self.list_rows(dual);
    }

    fn list_rows(&mut self, dual: &Dual) {
        self.places.clear();
        self.places
            .extend(self.variables.iter().map(|&v| dual.place(v) as u32));
        if dual.variables.len() > dual.rows.len() {
            self.places.sort();
            self.places.dedup();
        }
    }

    /// Adds `terms` to these rows' `sums`.
    pub fn add_sums<T>(
        &self,
        matrix: &impl Matrix<T>,
        terms: &Terms,
        sums: &mut [f64],
        threads: Threads,
    ) -> Result<()> {
        if terms.len() > 0 {
            let mut changes = vec![0.0; self.places.len()];
            matrix.add_sums(terms, &self.places, &mut changes, threads)?;
            for (&place, change) in self.places.iter().zip(changes) {
                sums[place as usize] += change;
            }
        }
        Ok(())
    }

    /// Each group's active variables.
    fn by_group(&self, dual: &Dual) -> [&[u32]; 2] {
        let split = self.variables.partition_point(|&v| dual.group(v) == 0);
        self.variables.split_at(split).into()
    }

    pub fn survey(&self, dual: &Dual, sums: &[f64]) -> Survey {
        let mut survey = Survey {
            gap: 0.0,
            free: 0,
            levels: [0.0; 2],
        };
        for (variables, level) in self.by_group(dual).into_iter().zip(&mut survey.levels) {
            let (mut extremes, mut free, mut total) = (Extremes::NONE, 0, 0.0);
            for &v in variables {
                let own = own(dual, sums, v);
                extremes.include(own);
                free += usize::from(own.is_free());
                total += select_unpredictable(own.is_free(), own.rise, 0.0);
            }
            *level = match free {
                0 => extremes.middle(),
                _ => total / free as f64,
            };
            survey.gap = survey.gap.max(extremes.rise - extremes.fall);
            survey.free += free;
        }
        survey
    }

    /// How many variables want to move, judged by their groups' `levels`.
    pub fn violators(&self, dual: &Dual, sums: &[f64], levels: [f64; 2]) -> usize {
        let violates = |&&v: &&u32| own(dual, sums, v).slack(levels[dual.group(v)]) < 0.0;
        self.variables.iter().filter(violates).count()
    }

    /// Sets aside the variables that are content at a bound, except the `band` that are least so.
    pub fn shrink(&mut self, dual: &Dual, sums: &[f64], survey: &Survey, band: usize, reach: f64) {
        let worth_it = band + band / 4;
        if self.variables.len() <= survey.free + worth_it {
            return;
        }
        let slack = |&v: &u32| own(dual, sums, v).slack(survey.levels[dual.group(v)]) as f32;
        let slacks: Vec<f32> = self.variables.iter().map(slack).collect();
        // Positive floats are ordered as their bits are, and integers select faster.
        let mut content: Vec<u32> = slacks
            .iter()
            .filter(|&&slack| slack > 0.0)
            .map(|slack| slack.to_bits())
            .collect();
        if content.len() <= worth_it {
            return;
        }
        let edge = f32::from_bits(*content.select_nth_unstable(band).1).max(reach as f32);
        let mut kept = 0;
        for (i, slack) in slacks.into_iter().enumerate() {
            self.variables[kept] = self.variables[i];
            kept += usize::from(slack < edge);
        }
        self.variables.truncate(kept);
        self.list_rows(dual);
    }

    /// Replaces the last block's `members` by up to `size` others: its newest free variables, to
    /// damp zigzags, and then the worst violators on each side.
    pub fn choose(
        &self,
        dual: &Dual,
        sums: &[f64],
        size: usize,
        members: &mut Vec<u32>,
        chosen: &mut [bool],
    ) {
        let last = std::mem::replace(members, Vec::with_capacity(size));
        if self.variables.len() <= size {
            members.extend(&self.variables);
            return;
        }
        let free = last
            .iter()
            .filter(|&&v| dual.variables[v as usize].is_free());
        let kept: Vec<u32> = free
            .copied()
            .take((size as f64 * super::knob("KEEP", 0.5)) as usize)
            .collect();
        kept.iter().for_each(|&v| chosen[v as usize] = true);
        let quota = (size - kept.len()) / (2 * dual.groups());
        for variables in self.by_group(dual) {
            let (mut risers, mut fallers) = (Leaders::new(quota), Leaders::new(quota));
            for &v in variables {
                let own = own(dual, sums, v);
                if own.rise > risers.threshold && !chosen[v as usize] {
                    risers.push(own.rise, v);
                }
                if -own.fall > fallers.threshold && !chosen[v as usize] {
                    fallers.push(-own.fall, v);
                }
            }
            for v in risers.finish().chain(fallers.finish()) {
                if !std::mem::replace(&mut chosen[v as usize], true) {
                    members.push(v);
                }
            }
        }
        members.extend(kept);
        members.iter().for_each(|&v| chosen[v as usize] = false);
    }
}

#[inline(always)]
fn own(dual: &Dual, sums: &[f64], v: u32) -> Extremes {
    Extremes::of(&dual.variables[v as usize], sums[dual.place(v)])
}

/// The `quota` greatest of a stream of scores, found in linear time.
struct Leaders {
    quota: usize,
    threshold: f64,
    entries: Vec<(f64, u32)>,
}

impl Leaders {
    fn new(quota: usize) -> Self {
        Self {
            quota,
            threshold: f64::NEG_INFINITY,
            entries: Vec::with_capacity(3 * quota),
        }
    }

    #[inline(always)]
    fn push(&mut self, score: f64, v: u32) {
        self.entries.push((score, v));
        if self.entries.len() == 3 * self.quota {
            self.trim();
        }
    }

    fn trim(&mut self) {
        if self.entries.len() > self.quota {
            let order = |a: &(f64, u32), b: &(f64, u32)| b.0.total_cmp(&a.0);
            self.threshold = self
                .entries
                .select_nth_unstable_by(self.quota - 1, order)
                .1
                .0;
            self.entries.truncate(self.quota);
        }
    }

    fn finish(mut self) -> impl Iterator<Item = u32> {
        self.trim();
        self.entries.into_iter().map(|entry| entry.1)
    }
}
