//! The variables still in play, and the choice of a block among them.

use std::hint::select_unpredictable;

use super::dual::{Dual, Extremes};
use crate::Result;
use crate::kernel::{Matrix, Terms, add_at, counting};
use crate::memory::Buffer;
use crate::threads::Threads;

/// The variables that have not been set aside, and their rows.
#[derive(Default)]
pub(super) struct Active {
    /// In rising order.
    pub variables: Vec<u32>,
    /// The places in [`Dual::rows`] of their rows, once each.
    pub places: Vec<u32>,
    /// Each variable's own extremes, as of the last survey.
    own: Buffer<Extremes>,
}

/// The state of the active variables.
#[derive(Clone, Copy, Default)]
pub(super) struct Survey {
    pub gap: f64,
    /// How many are free.
    pub free: usize,
    /// The residual that each group's free variables would share at the optimum: their mean or,
    /// with none, the middle of the range.
    pub levels: [f64; 2],
    /// The greatest residual among variables that can rise, in the last group.
    pub rise: f64,
}

impl Active {
    /// The rows at `places`, which rise, with all their variables.
    pub fn of(dual: &Dual, places: Vec<u32>) -> Self {
        let mut variables = places.clone();
        if dual.variables.len() > dual.rows.len() {
            variables.extend(places.iter().map(|place| place + dual.rows.len() as u32));
        }
        Self { variables, places, own: Buffer::default() }
    }

    pub fn all(dual: &Dual) -> Self {
        Self::of(dual, counting(dual.rows.len()))
    }

    pub fn extend(&mut self, dual: &Dual, more: Self) {
        if self.variables.is_empty() {
            *self = more;
            return;
        }
        self.variables.extend(&more.variables);
        // Two rising runs, which this sort merges in one pass.
        self.variables.sort();
        self.list_rows(dual);
    }

    fn list_rows(&mut self, dual: &Dual) {
        self.places = dual.places(&self.variables);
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
        if terms.len() == 0 {
            return Ok(());
        } else if self.places.len() == sums.len() {
            return matrix.add_sums(terms, &self.places, sums, threads);
        }
        add_at(&self.places, sums, |sums| matrix.add_sums(terms, &self.places, sums, threads))
    }

    /// Where each group lies among the active variables.
    fn groups(&self, dual: &Dual) -> [std::ops::Range<usize>; 2] {
        let split = self.variables.partition_point(|&v| dual.group(v) == 0);
        [0..split, split..self.variables.len()]
    }

    /// Reads every active variable's state, which the methods below then go by.
    pub fn survey(&mut self, dual: &Dual, sums: &[f64]) -> Survey {
        self.own.resize(self.variables.len(), Extremes::NONE);
        let mut survey = Survey::default();
        let groups = self.groups(dual).into_iter().take(dual.groups());
        for (range, level) in groups.zip(&mut survey.levels) {
            let (mut extremes, mut free, mut total) = (Extremes::NONE, 0, 0.0);
            for (own, &v) in self.own[range.clone()].iter_mut().zip(&self.variables[range]) {
                *own = Extremes::of(&dual.variables[v as usize], sums[dual.place(v)]);
                extremes.include(*own);
                free += usize::from(own.is_free());
                // On bits, because a choice between floats would compile to a branch.
                total += f64::from_bits(select_unpredictable(own.is_free(), own.rise.to_bits(), 0));
            }
            *level = match free {
                0 => extremes.middle(),
                _ => total / free as f64,
            };
            survey.gap = survey.gap.max(extremes.gap());
            survey.free += free;
            survey.rise = extremes.rise;
        }
        survey
    }

    /// How far each variable is from wanting to move, judged by its group's level.
    fn slacks(&self, dual: &Dual, levels: [f64; 2]) -> Buffer<f32> {
        let mut slacks = Buffer::with_capacity(self.own.len());
        for (range, level) in self.groups(dual).into_iter().zip(levels) {
            slacks.extend(self.own[range].iter().map(|own| own.slack(level) as f32));
        }
        slacks
    }

    /// How many variables want to move.
    pub fn violators(&self, dual: &Dual, levels: [f64; 2]) -> usize {
        self.slacks(dual, levels).iter().filter(|&&slack| slack < 0.0).count()
    }

    /// Sets aside the variables that are content at a bound, except the `band` that are least so
    /// and those within `reach` of wanting to move.
    pub fn shrink(&mut self, dual: &Dual, survey: &Survey, band: usize, reach: f64) {
        let slacks = self.slacks(dual, survey.levels);
        let beyond = |edge: f32| slacks.iter().filter(|&&slack| slack > edge).count();
        let kept = slacks.len() - beyond(0.0) + band;
        let worth_it = slacks.len() / 8;
        if kept + worth_it >= slacks.len() || beyond(reach as f32) <= worth_it {
            return;
        }
        let edge = about_nth_least(slacks.len(), kept, |i| slacks[i].into()).max(reach) as f32;
        let mut kept = 0;
        for (i, &slack) in slacks.iter().enumerate() {
            (self.variables[kept], self.own[kept]) = (self.variables[i], self.own[i]);
            kept += usize::from(slack <= edge);
        }
        self.variables.truncate(kept);
        self.own.truncate(kept);
        self.list_rows(dual);
    }

    /// Replaces the last block's `members` by up to `size` others: its newest free variables, to
    /// damp zigzags, and violators from each side.
    pub fn choose(&mut self, dual: &Dual, survey: &Survey, size: usize, members: &mut Vec<u32>) {
        if self.variables.len() <= size {
            members.clone_from(&self.variables);
            return;
        }
        let mut kept = std::mem::replace(members, Vec::with_capacity(size));
        kept.retain(|&v| dual.variables[v as usize].is_free());
        kept.truncate(size / 2);
        for v in &kept {
            if let Ok(i) = self.variables.binary_search(v) {
                self.own[i] = Extremes::NONE;
            }
        }
        let quota = (size - kept.len()) / (2 * dual.groups());
        for (range, level) in self.groups(dual).into_iter().zip(survey.levels) {
            let (own, variables) = (&mut self.own[range.clone()], &self.variables[range]);
            for is_rising in [true, false] {
                let slack =
                    |own: &Extremes| if is_rising { level - own.rise } else { own.fall - level };
                // The worst violators lie close together, and one step mends many. While most
                // variables are headed for a bound, a sample of all clear violators does more.
                let sampled = if survey.free > 2 * size { 0 } else { 3 * quota / 5 };
                let start = (level.to_bits() >> 20) as usize % own.len().max(1);
                let clear = (start..own.len())
                    .chain(0..start)
                    .filter(|&i| slack(&own[i]) < -survey.gap / 5.0);
                let sample: Vec<usize> = clear.take(sampled).collect();
                sample.iter().for_each(|&i| own[i] = Extremes::NONE);
                for i in least(own, quota - sample.len(), slack).chain(sample) {
                    members.push(variables[i]);
                    own[i] = Extremes::NONE;
                }
            }
        }
        members.extend(kept);
    }
}

/// The value that about `n` of `count` values are below, judged from a sample.
fn about_nth_least(count: usize, n: usize, value: impl Fn(usize) -> f64) -> f64 {
    // About 24 sampled values lie below the answer, which puts it within a fifth or so.
    let step = (n / 24).max(1) | 1;
    let mut sample: Vec<u64> = (0..count).step_by(step).map(|i| ordered(value(i))).collect();
    if n / step >= sample.len() {
        return f64::INFINITY;
    }
    let bits = *sample.select_nth_unstable(n / step).1;
    f64::from_bits(if bits >> 63 == 1 { bits ^ (1 << 63) } else { !bits })
}

/// Bits that are ordered as the numbers are. Integers select faster.
#[inline(always)]
fn ordered(value: f64) -> u64 {
    value.to_bits() ^ ((value.to_bits() as i64 >> 63) as u64 | 1 << 63)
}

/// The places of up to `quota` items with the least finite scores, the least of all among them.
fn least<F: Fn(&Extremes) -> f64>(
    items: &[Extremes],
    quota: usize,
    score: F,
) -> impl Iterator<Item = usize> + use<F> {
    let edge = about_nth_least(items.len(), quota + quota / 2, |i| score(&items[i])).min(f64::MAX);
    // A score's leading bits and its place, in one number.
    let mut keys = Vec::with_capacity(2 * quota);
    for (chunk, items) in items.chunks(64).enumerate() {
        let mut found = 0u64;
        for (i, item) in items.iter().enumerate() {
            found |= u64::from(score(item) <= edge) << i;
        }
        while found != 0 {
            let i = found.trailing_zeros() as usize;
            keys.push(ordered(score(&items[i])) >> 32 << 32 | (64 * chunk + i) as u64);
            found &= found - 1;
        }
    }
    if keys.len() > quota {
        keys.select_nth_unstable(quota);
        keys.truncate(quota);
    }
    keys.into_iter().map(|key| key as u32 as usize)
}
