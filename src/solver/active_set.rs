//! The active set: shrinking it, and selecting a working set from it.

use std::hint::select_unpredictable;

use super::dual::{Dual, Extremes, VariableId};
use crate::error::Result;
use crate::kernel::{Id, Matrix, Place, Terms, add_at};
use crate::memory::Buffer;
use crate::threads::Threads;

/// The variables that have not been set aside, and their rows.
#[derive(Default)]
pub(super) struct ActiveSet {
    /// In rising order.
    pub variables: Vec<VariableId>,
    /// The places in [`Dual::rows`] of their rows, once each.
    pub places: Vec<Place>,
    /// Each variable's own extremes, as of the last [`ActiveSet::kkt_state`].
    own: Buffer<Extremes>,
}

/// The state of the active variables.
#[derive(Clone, Copy, Default)]
pub(super) struct KktState {
    pub gap: f64,
    /// How many are free.
    pub free: usize,
    /// The gradient that each group's free variables would share at the optimum: their mean or,
    /// with none, the middle of the range.
    pub levels: [f64; 2],
    /// The greatest gradient among variables that can rise, in the last group.
    pub rise: f64,
}

impl ActiveSet {
    /// The rows at `places`, which rise, with all their variables.
    pub fn of(dual: &Dual, places: Vec<Place>) -> Self {
        Self { variables: dual.variables_at(&places), places, own: Buffer::default() }
    }

    pub fn all(dual: &Dual) -> Self {
        Self::of(dual, Place::all(dual.rows.len()))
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
        matrix: &impl Matrix<T, Place>,
        terms: &Terms<Place>,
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
    pub fn kkt_state(&mut self, dual: &Dual, sums: &[f64]) -> KktState {
        self.own.resize(self.variables.len(), Extremes::NONE);
        let mut state = KktState::default();
        let groups = self.groups(dual).into_iter().take(dual.groups());
        for (range, level) in groups.zip(&mut state.levels) {
            let (mut extremes, mut free, mut total) = (Extremes::NONE, 0, 0.0);
            for (own, &v) in self.own[range.clone()].iter_mut().zip(&self.variables[range]) {
                *own = Extremes::of(&dual.variables[v], sums[dual.place(v)]);
                extremes.include(*own);
                free += usize::from(own.is_free());
                // On bits, because a choice between floats would compile to a branch.
                total += f64::from_bits(select_unpredictable(own.is_free(), own.rise.to_bits(), 0));
            }
            *level = match free {
                0 => extremes.middle(),
                _ => total / free as f64,
            };
            state.gap = state.gap.max(extremes.gap());
            state.free += free;
            state.rise = extremes.rise;
        }
        state
    }

    /// How far each variable is from a KKT violation, judged by its group's level.
    fn slacks(&self, dual: &Dual, levels: [f64; 2]) -> Buffer<f32> {
        let mut slacks = Buffer::with_capacity(self.own.len());
        for (range, level) in self.groups(dual).into_iter().zip(levels) {
            slacks.extend(self.own[range].iter().map(|own| own.slack(level) as f32));
        }
        slacks
    }

    /// How many variables violate the KKT conditions.
    pub fn violators(&self, dual: &Dual, levels: [f64; 2]) -> usize {
        self.slacks(dual, levels).iter().filter(|&&slack| slack < 0.0).count()
    }

    /// Shrinking: sets aside the variables that meet the KKT conditions at a bound, except the
    /// `band` with the least slack and those within `reach` of a violation.
    pub fn shrink(&mut self, dual: &Dual, state: &KktState, band: usize, reach: f64) {
        let slacks = self.slacks(dual, state.levels);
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

    /// Replaces the last working set's `members` by up to `size` others: its newest free variables,
    /// to damp zigzags, and violators from each side.
    pub fn select(
        &mut self,
        dual: &Dual,
        state: &KktState,
        size: usize,
        members: &mut Vec<VariableId>,
    ) {
        if self.variables.len() <= size {
            members.clone_from(&self.variables);
            return;
        }
        let mut kept = std::mem::replace(members, Vec::with_capacity(size));
        kept.retain(|&v| dual.variables[v].is_free());
        kept.truncate(size / 2);
        for v in &kept {
            if let Ok(i) = self.variables.binary_search(v) {
                self.own[i] = Extremes::NONE;
            }
        }
        let quota = (size - kept.len()) / (2 * dual.groups());
        for (range, level) in self.groups(dual).into_iter().zip(state.levels) {
            let (own, variables) = (&mut self.own[range.clone()], &self.variables[range]);
            for is_rising in [true, false] {
                let slack =
                    |own: &Extremes| if is_rising { level - own.rise } else { own.fall - level };
                // The worst violators lie close together, and one step mends many. While most
                // variables are headed for a bound, a sample of all clear violators does more.
                let sampled = if state.free > 2 * size { 0 } else { 3 * quota / 5 };
                let start = (level.to_bits() >> 20) as usize % own.len().max(1);
                let clear = (start..own.len())
                    .chain(0..start)
                    .filter(|&i| slack(&own[i]) < -state.gap / 5.0);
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
