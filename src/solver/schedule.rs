//! What the search does next, and how much of it. Only speed depends on this file.
//!
//! Work is counted in multiply-adds, never timed, so that every run takes the same path. The
//! factors come from timing dense, sparse, easy and hard problems; all have broad optima.

use super::active::Survey;
use super::{block, knob};
use crate::kernel::Gram;

pub(super) struct Schedule {
    /// The work of one kernel value.
    cost: f64,
    is_linear: bool,
    is_sparse: bool,
    /// The work so far.
    spent: f64,
    /// The work on SMO steps since the last Newton step.
    crawled: f64,
    /// The share of the last rows to join that wanted to move.
    pub violating: f64,
    block_size: f64,
    /// How often the rows set aside have been looked at again.
    looks: i32,
}

impl Schedule {
    pub fn new(gram: &Gram) -> Self {
        Self {
            cost: gram.cost() as f64,
            is_linear: gram.is_linear(),
            is_sparse: gram.is_sparse(),
            spent: 0.0,
            crawled: 0.0,
            violating: 1.0,
            block_size: 0.0,
            looks: 0,
        }
    }

    /// The work of adding `terms` to the sums of `rows`.
    fn sums_work(&self, terms: usize, rows: usize) -> f64 {
        // A linear sum is a single dot product, but a scalar one.
        self.cost * rows as f64 * if self.is_linear { 16.0 } else { terms as f64 }
    }

    pub fn count_sums(&mut self, terms: usize, rows: usize) {
        self.spent += self.sums_work(terms, rows);
    }

    /// Notes a round of `steps` on a block of `size` variables, of which some `moved`.
    pub fn count_round(&mut self, size: usize, steps: usize, moved: usize) {
        let stepping = (steps * (20 * size + 2000)) as f64;
        self.spent += (size * size) as f64 * self.cost + stepping;
        // Many steps for each variable mean that they are tightly coupled, and best taken together.
        let coupling = steps as f64 / moved.max(1) as f64;
        self.block_size *= (coupling / knob("CPL", 1.0)).clamp(0.7, knob("UP", 1.5));
        if coupling > knob("CRAWL", 3.0) || steps < size / 16 {
            self.crawled += stepping + 1e4;
        }
    }

    pub fn is_spent(&self, budget: f64) -> bool {
        self.spent > budget
    }

    /// How many more rows join: enough to bring a block's worth of violators.
    pub fn joining(&self, joined: usize, waiting: usize) -> usize {
        let joined = joined as f64;
        let count = (knob("VIOL", 200.0) / self.violating).clamp(
            if self.is_linear {
                knob("LLEAST", 0.125)
            } else {
                knob("LEAST", 0.125)
            } * joined,
            knob("MOST", 1.0) * joined,
        );
        let count = count.max(knob("FIRST", 128.0)) as usize;
        if 2 * waiting < 3 * count {
            waiting
        } else {
            count
        }
    }

    /// The gap to reach, and the budget for it, before more rows join.
    pub fn between_joins(&self, gap: f64, support: usize, joined: usize) -> (f64, f64) {
        (
            knob("ROUGH", 0.25) * gap,
            self.spent + knob("AB", 16.0) * self.sums_work(support, joined) + 1e7,
        )
    }

    /// The budget until the rows set aside get another look, which is worth little at first and
    /// ever less after that.
    pub fn until_next_look(&mut self, support: usize, rows: usize) -> f64 {
        let patience = knob("GROW", 4.0).powi(self.looks.min(20));
        self.looks += 1;
        self.spent + (knob("STALE", 3.0) * self.sums_work(support, rows) + 1e6) * patience
    }

    /// How many content variables stay active, and within what distance of moving all do. Rows
    /// set aside too eagerly hold the solution where it was, until a costly look frees them.
    pub fn band(&self, survey: &Survey, support: usize) -> (usize, f64) {
        let drifting =
            knob("BANDS", 0.15) * support as f64 * survey.gap.min(1.0).powf(knob("BP", 0.3));
        let band = knob("BAND", 1.0) * survey.free as f64 + drifting + knob("BAND0", 100.0);
        (band as usize, knob("KG", 0.35) * survey.gap)
    }

    /// At least the size at which a block's matrix costs as much as choosing it, and at most
    /// enough for the free variables.
    pub fn block_size(&mut self, survey: &Survey, active: usize) -> usize {
        let least = (if self.is_sparse && !self.is_linear {
            knob("QS", 100.0)
        } else {
            knob("QA", 32.0)
        } * active as f64)
            .sqrt()
            .max(knob("Q0", 128.0));
        let least = if self.cost > 200.0 {
            knob("QH", 80.0)
        } else {
            least
        };
        let most =
            (knob("QF", 1.1) * survey.free as f64 + knob("QP", 64.0)).min(knob("QMAX", 1280.0));
        self.block_size = self.block_size.min(most).max(least);
        let size = (self.block_size as usize).next_multiple_of(32);
        if active as f64 <= knob("WHOLE", 1.3) * size as f64 {
            active
        } else {
            size
        }
        .min(block::LARGEST)
    }

    /// The gap at which a block has done its part, and the most steps it may take.
    pub fn block_goal(
        &self,
        gap: f64,
        goal: f64,
        size: usize,
        is_everything: bool,
        on_demand: bool,
    ) -> (f64, usize) {
        let own = if is_everything {
            0.9 * goal
        } else {
            (knob("INNER", 0.12) * gap).max(0.5 * goal)
        };
        // Steps on all rows are the quickest start, but a smaller block is the quicker finish.
        (
            own,
            if on_demand {
                (knob("LSTEPS", 1.0) * size as f64 + knob("L0", 200.0)) as usize
            } else {
                knob("STEPS", 16.0) as usize * size
            },
        )
    }

    /// Whether SMO has crawled for as long as a Newton step on `free` variables would take.
    pub fn wants_newton(&mut self, free: usize) -> bool {
        let free = free as f64;
        let work = free * free * (2.0 * self.cost + 2.0 * free) + 1e6;
        let wanted = free >= 3.0 && self.crawled > knob("NEWTON", 2.0) * work;
        if wanted {
            self.crawled = 0.0;
        }
        wanted
    }
}
