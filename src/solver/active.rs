//! The variables still in play, and the choice of a block among them.

use super::dual::{Dual, Extremes};

/// The variables that have not been set aside, and their rows.
#[derive(Default)]
pub(super) struct Active {
    /// In rising order.
    pub variables: Vec<u32>,
    /// The places in [`Dual::rows`] of their rows, once each, and those rows.
    pub places: Vec<u32>,
    pub ids: Vec<u32>,
}

impl Active {
    pub fn all(dual: &Dual) -> Self {
        Self {
            variables: (0..dual.variables.len() as u32).collect(),
            places: (0..dual.rows.len() as u32).collect(),
            ids: dual.rows.clone(),
        }
    }

    /// Each group's active variables.
    fn by_group(&self, dual: &Dual) -> [&[u32]; 2] {
        let split = self.variables.partition_point(|&v| dual.group(v) == 0);
        self.variables.split_at(split).into()
    }

    pub fn extremes(&self, dual: &Dual, sums: &[f64]) -> [Extremes; 2] {
        self.by_group(dual).map(|variables| {
            let mut extremes = Extremes::NONE;
            for &v in variables {
                extremes.include(own(dual, sums, v));
            }
            extremes
        })
    }

    /// Sets aside the variables at a bound that are further than `margin` from wanting to move.
    pub fn shrink(&mut self, dual: &Dual, sums: &[f64], extremes: &[Extremes; 2], margin: f64) {
        let mut kept = 0;
        for i in 0..self.variables.len() {
            let v = self.variables[i];
            let (own, group) = (own(dual, sums, v), extremes[dual.group(v)]);
            let free = own.rise == own.fall;
            self.variables[kept] = v;
            kept += usize::from(
                free | (own.rise >= group.fall - margin) | (own.fall <= group.rise + margin),
            );
        }
        if kept == self.variables.len() {
            return;
        }
        self.variables.truncate(kept);
        self.places.clear();
        self.places
            .extend(self.variables.iter().map(|&v| dual.place(v) as u32));
        if dual.variables.len() > dual.rows.len() {
            // Two rising runs, which this sort merges in one pass.
            self.places.sort();
            self.places.dedup();
        }
        self.ids.clear();
        (self.ids).extend(self.places.iter().map(|&place| dual.rows[place as usize]));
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
