//! What the search does next, and how much of it. Only speed depends on this file.
//!
//! Work is counted in multiply-adds, never timed, so that every run takes the same path. The
//! constants were fitted to timings of dense, sparse, easy and hard problems. Each optimum is
//! broad: half or twice the value costs a few percent.

use super::active_set::KktState;
use super::submatrix::Storage;
use super::working_set;
use crate::kernel::{Gram, KernelCache, STRIDE_UNIT};

/// Rows join in batches that bring about this many violators,
const JOINING_VIOLATORS: f64 = 240.0;
/// but at least this many, at least this share of those present, and at most as many again.
const LEAST_JOINING: f64 = 128.0;
const LEAST_GROWTH: f64 = 0.125;
/// If, with this many present, this share of the last batch were violators, few rows will ever be
/// set aside. Where values are worth storing, the rest then join at once.
const FUTILE: (usize, f64) = (1000, 0.6);
/// Between batches the gap falls to this share, unless that costs this many passes over the rows.
const JOINING_SHARE: f64 = 0.18;
const JOINING_PASSES: f64 = 16.0;

/// Rows set aside get another look after this many passes' work, and then ever less often.
const PASSES_PER_LOOK: f64 = 2.2;
const PATIENCE_GROWTH: f64 = 4.0;
/// The first comes, at the latest, when the gap is this many times the goal.
const FIRST_LOOK: f64 = 100.0;
/// Variables with slack that stay active: some always, and some per free variable and support
/// vector.
const BAND: [f64; 3] = [128.0, 0.65, 0.15];
/// Also kept: all that are within this share of the gap of a violation.
const REACH: f64 = 0.28;

/// The least working set, and the least where a working set's matrix is costly: from
/// [`COSTLY_VALUE`] a value.
const LEAST_SET: f64 = 128.0;
const LEAST_COSTLY_SET: f64 = 80.0;
const COSTLY_VALUE: f64 = 200.0;
const LARGEST_SET: f64 = 1600.0;
/// What a round costs for each active row, in values of a working set's matrix: usually, when its
/// sum is computed from sparse points, and when no kernel value is computed at all.
const ROUND_OVERHEAD: f64 = 60.0;
const SPARSE_ROUND_OVERHEAD: f64 = 120.0;
const COMPLETE_ROUND_OVERHEAD: f64 = 24.0;
/// Working sets grow after more steps than this for each variable that moved, and shrink after
/// fewer.
const EVEN_COUPLING: f64 = 0.95;
/// A working set is solved until its gap is this share of the whole, or for this many steps a
/// variable.
const SET_SHARE: f64 = 0.12;
const STEPS_PER_VARIABLE: usize = 16;

/// SMO crawls when it takes this many steps for each variable that moves.
const CRAWLING: f64 = 3.0;
/// A Newton step follows once crawling has cost this many times as much.
const NEWTON_PATIENCE: f64 = 2.5;
/// Less work than this is never worth a change of plan.
const TRIFLE: f64 = 1e6;

pub(super) struct Schedule {
    /// The work of one kernel value.
    cost: f64,
    is_linear: bool,
    is_sparse: bool,
    /// The work so far, apart from that of Newton steps.
    pub spent: f64,
    pub spent_on_newton: f64,
    /// The work of crawling since the last Newton step.
    crawled: f64,
    /// The share of the last rows to join that were violators.
    pub violating: f64,
    /// The variables moved since the last sweep ended.
    moved: usize,
    set_size: f64,
    patience: f64,
}

impl Schedule {
    pub fn new(gram: &Gram) -> Self {
        Self {
            cost: gram.cost() as f64,
            is_linear: gram.is_linear(),
            is_sparse: gram.is_sparse() && !gram.is_linear(),
            spent: 0.0,
            spent_on_newton: 0.0,
            crawled: 0.0,
            violating: 1.0,
            moved: 0,
            set_size: 0.0,
            patience: 1.0,
        }
    }

    /// The work of adding `terms` to the sums of `rows`.
    pub fn sums_work(&self, terms: usize, rows: usize) -> f64 {
        // A linear sum is a single dot product, but a scalar one.
        self.cost * rows as f64 * if self.is_linear { 16.0 } else { terms as f64 }
    }

    pub fn count_sums(&mut self, terms: usize, rows: usize) {
        self.spent += self.sums_work(terms, rows);
    }

    /// Notes a round of `steps` on a working set of `size` variables, of which some `moved`.
    pub fn count_round(&mut self, size: usize, steps: usize, moved: usize) {
        // A step reads the working set twice on one thread, after a fixed latency.
        let stepping = steps as f64 * (20 * size + 2000) as f64;
        self.spent += (size * size) as f64 * self.cost + stepping;
        self.moved += moved;
        // Many steps for each variable mean that they are tightly coupled, and best taken together.
        let coupling = steps as f64 / moved.max(1) as f64;
        self.set_size *= (coupling / EVEN_COUPLING).clamp(0.7, 1.5);
        if coupling > CRAWLING || steps < size / 16 {
            self.crawled += stepping + TRIFLE / 100.0;
        }
    }

    /// Whether as many variables have moved as are `free`, when those are more than a working
    /// `set`.
    pub fn ends_sweep(&mut self, free: usize, set: usize) -> bool {
        let ends = self.moved >= free;
        if ends {
            self.moved = 0;
        }
        ends && free > set
    }

    pub fn is_spent(&self, budget: f64) -> bool {
        self.spent > budget
    }

    /// How many more rows join.
    pub fn joining(&self, joined: usize, waiting: usize) -> usize {
        let joined = joined as f64;
        let count = (JOINING_VIOLATORS / self.violating).clamp(LEAST_GROWTH * joined, joined);
        let count = count.max(LEAST_JOINING) as usize;
        if 2 * waiting < 3 * count { waiting } else { count }
    }

    /// Whether the rest of the `rows` had best join at once, with their kernel values stored.
    pub fn is_joining_futile(&self, cache: &KernelCache, joined: usize, rows: usize) -> bool {
        let half_fits = cache.fits(rows, rows, 0.5);
        joined >= FUTILE.0 && self.violating > FUTILE.1 && cache.is_worth_storing() && half_fits
    }

    /// The gap to reach, and the budget for it, before more rows join.
    pub fn between_joins(&self, gap: f64, support: usize, joined: usize) -> (f64, f64) {
        let allowance = JOINING_PASSES * self.sums_work(support, joined) + 10.0 * TRIFLE;
        (JOINING_SHARE * gap, self.spent + allowance)
    }

    /// The budget until the rows set aside get another look.
    pub fn until_next_look(&mut self, support: usize, rows: usize) -> f64 {
        let allowance = (PASSES_PER_LOOK * self.sums_work(support, rows) + TRIFLE) * self.patience;
        self.patience *= PATIENCE_GROWTH;
        self.spent + allowance
    }

    /// The gap at which the rows set aside get a first look. It nearly always finds violators, and
    /// any finer work before it would be done again.
    pub fn first_look_gap(&self, goal: f64) -> f64 {
        if self.patience > PATIENCE_GROWTH { 0.0 } else { FIRST_LOOK * goal }
    }

    /// How many variables with slack stay active, and within what distance of moving all do. Rows
    /// set aside too eagerly hold the solution where it was, until a costly look frees them.
    pub fn band(&self, state: &KktState, support: usize) -> (usize, f64) {
        // The solution goes on drifting long after the gap has become small.
        let drifting = support as f64 * state.gap.min(1.0).cbrt();
        let band = BAND[0] + BAND[1] * state.free as f64 + BAND[2] * drifting;
        (band as usize, REACH * state.gap)
    }

    /// At least the size at which a working set's matrix costs as much as the rest of a round, and
    /// at most a little more than the free variables. All `active`, if they are not many more.
    pub fn set_size(&mut self, state: &KktState, active: usize, storage: Storage) -> usize {
        let overhead = match storage {
            Storage::Complete => COMPLETE_ROUND_OVERHEAD,
            Storage::Computed if self.is_sparse => SPARSE_ROUND_OVERHEAD,
            _ => ROUND_OVERHEAD,
        };
        let balanced = (overhead * active as f64).sqrt();
        let least =
            if self.cost > COSTLY_VALUE { LEAST_COSTLY_SET } else { balanced.max(LEAST_SET) };
        let most = (1.1 * state.free as f64 + 64.0).min(LARGEST_SET);
        self.set_size = self.set_size.min(most).max(least);
        let size = (self.set_size as usize).next_multiple_of(STRIDE_UNIT);
        if 10 * active <= 13 * size { active } else { size }.min(working_set::LARGEST)
    }

    /// The gap at which a working set has done its part, and the most steps it may take.
    pub fn set_goal(
        gap: f64,
        goal: f64,
        size: usize,
        is_everything: bool,
        on_demand: bool,
    ) -> (f64, usize) {
        let own = if is_everything { goal } else { (SET_SHARE * gap).max(0.8 * goal) };
        // Steps on all rows are the quickest start, but a smaller working set is the quicker
        // finish.
        (own, if on_demand { size + 200 } else { STEPS_PER_VARIABLE * size })
    }

    /// Whether SMO has crawled for long enough to try a Newton step on `free` variables.
    pub fn wants_newton(&mut self, free: usize) -> bool {
        let free = free as f64;
        let work = 2.0 * free * free * (self.cost + free) + TRIFLE;
        let wanted = free >= 3.0 && self.crawled > NEWTON_PATIENCE * work;
        if wanted {
            self.crawled = 0.0;
            self.spent_on_newton += work;
        }
        wanted
    }
}
