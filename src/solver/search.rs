//! The search, a decomposition method: rounds of SMO on one working set at a time, in either
//! precision.

use super::active_set::{ActiveSet, KktState};
use super::dual::{Dual, Variable, VariableId};
use super::momentum::SweepMomentum;
use super::newton;
use super::options::SolverOptions;
use super::patience::{Effort, Review};
use super::progress::Progress;
use super::queue::Queue;
use super::schedule::Schedule;
use super::submatrix::{SearchMatrix, Storage, SubmatrixF64};
use super::working_set::WorkingSet;
use crate::error::Result;
use crate::kernel::{Id, KernelCache, Matrix, MatrixBuffer, Place, Real, Terms};
use crate::memory::{self, Buffer};
use crate::threads::Threads;

/// A gap says nothing unless it is this many times the rounding noise in the sums.
const ABOVE_NOISE: f64 = 10.0;
/// A Newton step may always have this much memory, however small the cache.
const NEWTON_BYTES: usize = 4 << 20;

/// Why a search ended.
#[derive(PartialEq, Debug)]
pub(super) enum End {
    /// The active variables are optimal as far as the running sums can tell.
    Settled,
    /// So much has been done since rows were set aside that they are worth another look.
    Stale,
    /// Rounding at this precision is as large as the steps.
    RoundingLimit,
    /// See [`Review`].
    GivenUp,
}

/// The state of one search.
pub(super) struct Decomposition<'a> {
    cache: &'a KernelCache<'a>,
    in_f64: SubmatrixF64<'a>,
    shrinking: bool,
    threads: Threads<'a>,
    pub dual: &'a mut Dual,
    /// Kβ for each row, kept up to date only for the active ones.
    pub sums: Buffer<f64>,
    active: ActiveSet,
    queue: Queue,
    schedule: Schedule,
    /// The variables of the last working set.
    members: Vec<VariableId>,
    /// How many variables are not zero.
    pub support: usize,
    /// While rows join: the places of those that are not at zero, and perhaps of more.
    touched: Vec<Place>,
    pub steps: u64,
    /// The steps, with those that each round's other work is worth.
    effort: u64,
    review: Review,
    progress: &'a Progress<'a>,
}

impl<'a> Decomposition<'a> {
    /// Given the `sums` at the start, every row takes part from the first.
    pub fn new(
        cache: &'a KernelCache<'a>,
        rows: &'a [u32],
        dual: &'a mut Dual,
        sums: Option<Vec<f64>>,
        options: &SolverOptions,
        progress: &'a Progress<'a>,
        threads: Threads<'a>,
    ) -> Self {
        let started = dual.numbered().filter(|(_, variable)| variable.beta != 0.0);
        let touched: Vec<Place> = started.map(|(v, _)| dual.place(v)).collect();
        let (mut queue, mut active) = (Queue::new(dual, touched.is_empty()), ActiveSet::default());
        if sums.is_some() {
            active = ActiveSet::of(dual, queue.take(dual.rows.len()));
        }
        Self {
            cache,
            in_f64: SubmatrixF64 { gram: cache.gram, rows },
            shrinking: options.shrinking,
            threads,
            sums: sums.map_or_else(|| Buffer::zeros(dual.rows.len()), Buffer::from_iter),
            active,
            queue,
            schedule: Schedule::new(cache.gram),
            members: Vec::new(),
            support: touched.len(),
            touched,
            steps: 0,
            effort: 0,
            review: Review::new(options.patience, options.max_steps),
            progress,
            dual,
        }
    }

    pub fn kkt_state(&mut self) -> KktState {
        self.active.kkt_state(self.dual, &self.sums)
    }

    /// The multiply-adds so far.
    pub fn work(&self) -> f64 {
        self.schedule.spent + self.schedule.spent_on_newton
    }

    /// Makes every row active again, and returns the places of those that were.
    pub fn activate_all(&mut self) -> Vec<Place> {
        std::mem::replace(&mut self.active, ActiveSet::all(self.dual)).places
    }

    /// Searches until every row has joined and the active variables' gap is within `goal`.
    pub fn run<T: Real>(&mut self, matrix: &mut impl SearchMatrix<T>, goal: f64) -> Result<End> {
        let mut set = Default::default();
        let rows = self.dual.rows.len();
        // A warm start has placed its rows already, and stored rows serve all rows at once.
        let gradually = self.shrinking && self.support == 0 && matrix.storage() < Storage::Stored;
        while self.queue.waiting() > 0 {
            let count = self.schedule.joining(self.queue.joined(), self.queue.waiting());
            let is_futile = self.schedule.is_joining_futile(self.cache, self.queue.joined(), rows);
            if is_futile {
                matrix.focus(&Place::all(rows), rows / 2, self.threads);
            }
            self.admit(matrix, if gradually && !is_futile { count } else { rows })?;
            if self.queue.waiting() > 0 {
                let state = self.kkt_state();
                let (loose, budget) =
                    self.schedule.between_joins(state.gap, self.support, self.queue.joined());
                let end = self.rounds(matrix, &mut set, state, goal.max(loose), budget)?;
                if matches!(end, End::RoundingLimit | End::GivenUp) {
                    self.admit(matrix, rows)?;
                    return Ok(end);
                }
            }
        }
        let (state, budget) = (self.kkt_state(), self.schedule.until_next_look(self.support, rows));
        self.rounds(matrix, &mut set, state, goal, budget)
    }

    /// The rows that are not at zero, with their coefficients.
    fn terms(&mut self) -> Terms<Place> {
        let dual = &*self.dual;
        self.touched.sort();
        self.touched.dedup();
        self.touched.retain(|&place| dual.coefficient(place) != 0.0);
        let weights = self.touched.iter().map(|&place| dual.coefficient(place));
        Terms { ids: self.touched.clone(), weights: weights.collect() }
    }

    /// Lets about `count` more rows join.
    fn admit<T: Real>(&mut self, matrix: &impl Matrix<T, Place>, count: usize) -> Result<()> {
        let mut joining = ActiveSet::of(self.dual, self.queue.take(count));
        if self.support > 0 {
            let terms = self.terms();
            joining.add_sums(matrix, &terms, &mut self.sums, self.threads)?;
            joining.kkt_state(self.dual, &self.sums);
            let levels = self.kkt_state().levels;
            self.schedule.violating =
                joining.violators(self.dual, levels) as f64 / joining.places.len() as f64;
        }
        let (members, variables) = self.queue.fill(self.dual, &self.sums, &joining.variables);
        self.active.extend(self.dual, joining);
        self.accept(matrix, &members, &variables)
    }

    /// Goes on until the gap is within `goal`, or with rows set aside, until `budget` is spent.
    fn rounds<T: Real>(
        &mut self,
        matrix: &mut impl SearchMatrix<T>,
        set: &mut (WorkingSet<T>, MatrixBuffer<T>),
        mut state: KktState,
        goal: f64,
        budget: f64,
    ) -> Result<End> {
        // The variance that rounding has added to the running sums.
        let (mut variance, mut momentum) = (0.0, None);
        loop {
            self.threads.control.check_cancelled()?;
            let joined = self.queue.joined() as f64 / self.dual.rows.len() as f64;
            self.progress.searching(joined, state.gap, goal);
            let resolution = f64::EPSILON * state.levels[0].abs().max(state.levels[1].abs());
            let is_settled =
                state.gap <= goal.max(resolution) || (state.gap / ABOVE_NOISE).powi(2) < variance;
            if self.shrinking && matrix.storage() < Storage::Stored && self.steps > 0 {
                let (band, reach) = self.schedule.band(&state, self.support);
                self.active.shrink(self.dual, &state, band, reach);
            }
            if is_settled {
                return Ok(End::Settled);
            }
            let pass = self.schedule.sums_work(self.support, self.dual.rows.len());
            let effort = Effort { steps: self.steps, worth: self.effort, work: self.work(), pass };
            if self.review.gives_up(effort, self.in_f64, self.dual, &state, goal) {
                return Ok(End::GivenUp);
            }
            let is_close =
                self.queue.waiting() == 0 && state.gap <= self.schedule.first_look_gap(goal);
            let has_set_aside = self.active.variables.len() < self.dual.variables.len();
            if has_set_aside && (is_close || self.schedule.is_spent(budget)) {
                return Ok(End::Stale);
            }
            if self.schedule.wants_newton(state.free) {
                self.newton_step()?;
            } else if let Some(added) = self.round(matrix, set, &state, goal)? {
                // Linear sums are exact, whatever the precision of the working set.
                variance += if self.in_f64.gram.is_linear() { 0.0 } else { added };
            } else {
                return Ok(End::RoundingLimit);
            }
            if self.schedule.ends_sweep(state.free, self.members.len()) {
                self.extrapolate(matrix, &mut momentum)?;
            }
            state = self.kkt_state();
        }
    }

    fn extrapolate<T>(
        &mut self,
        matrix: &impl Matrix<T, Place>,
        momentum: &mut Option<SweepMomentum>,
    ) -> Result<()> {
        let Some(momentum) = momentum else {
            *momentum =
                Some(SweepMomentum::new(self.active.variables.clone(), self.dual, &self.sums));
            return Ok(());
        };
        let (variables, lacking) = momentum.extrapolate(self.dual, &mut self.sums);
        self.assign(&momentum.members, &variables);
        self.schedule.count_sums(lacking.len(), self.active.places.len());
        self.active.add_sums(matrix, &lacking, &mut self.sums, self.threads)
    }

    /// Solves one working set, and returns the variance that its rounding adds to the sums. If that
    /// would hide the gap, or no step is possible, nothing changes.
    fn round<T: Real>(
        &mut self,
        matrix: &mut impl SearchMatrix<T>,
        (set, buffer): &mut (WorkingSet<T>, MatrixBuffer<T>),
        state: &KktState,
        goal: f64,
    ) -> Result<Option<f64>> {
        let active = self.active.variables.len();
        let all = self.dual.variables.len();
        let is_one_set = matrix.is_one_set() && active == all && all == self.dual.rows.len();
        let size = if is_one_set && self.steps == 0 {
            active
        } else {
            self.schedule.set_size(state, active, matrix.storage())
        };
        if self.queue.waiting() == 0 && active > 2 * size {
            matrix.focus(&self.active.places, state.free, self.threads);
        }
        let mut members = std::mem::take(&mut self.members);
        self.active.select(self.dual, state, size, &mut members);
        let rows = matrix.rows(&self.dual.places(&members), buffer, self.threads);
        set.load(&rows, self.dual, &self.sums, &members, state.levels);
        let size = members.len();
        let (goal, limit) =
            Schedule::set_goal(state.gap, goal, size, size == active, is_one_set && size == all);
        let limit = self.review.steps_left(self.steps).min(limit as u64) as usize;
        let steps = set.solve(&rows, goal, limit);

        let (mut variance, mut moved) = (0.0, 0);
        for (i, (&v, now)) in members.iter().zip(&set.variables).enumerate() {
            let step = now.beta - self.dual.variables[v].beta;
            variance += (2.0 * T::ROUNDING * step * set.diagonal(i)).powi(2);
            moved += usize::from(step != 0.0);
        }
        self.steps += steps as u64;
        self.effort += (steps + size) as u64;
        self.schedule.count_round(size, steps, moved);
        let is_clear = variance < (state.gap / ABOVE_NOISE).powi(2);
        // f64 has nothing to fall back on, and later steps may mend its errors.
        if moved == 0 || !(is_clear || T::ROUNDING == f64::ROUNDING) {
            return Ok(None);
        }
        if size == active
            && self.queue.waiting() == 0
            && !(self.in_f64.gram.is_linear() && steps == limit)
        {
            // The working set has kept every active sum up to date already.
            self.assign(&members, &set.variables);
            for (i, (&v, variable)) in members.iter().zip(&set.variables).enumerate() {
                self.sums[self.dual.place(v)] =
                    variable.linear_term - state.levels[self.dual.group(v)] - set.gradient(i);
            }
        } else {
            self.accept(matrix, &members, &set.variables)?;
        }
        self.members = members;
        Ok(Some(variance))
    }

    fn newton_step(&mut self) -> Result<()> {
        let is_free = |&v: &VariableId| self.dual.variables[v].is_free();
        let free: Vec<VariableId> = self.active.variables.iter().copied().filter(is_free).collect();
        let bytes = newton::bytes(free.len());
        if bytes > NEWTON_BYTES && (bytes > self.cache.limit() || !memory::has_room(2 * bytes)) {
            return Ok(());
        }
        match newton::step(&self.in_f64, self.dual, &self.sums, &free, self.threads) {
            Some(variables) => self.accept(&{ self.in_f64 }, &free, &variables),
            None => Ok(()),
        }
    }

    /// Gives `members` their new values, and returns the steps of those that moved.
    fn assign(&mut self, members: &[VariableId], variables: &[Variable]) -> Terms<Place> {
        let mut terms = Terms::with_capacity(members.len());
        for (&v, now) in members.iter().zip(variables) {
            let before = std::mem::replace(&mut self.dual.variables[v].beta, now.beta);
            if now.beta != before {
                terms.push(self.dual.place(v), now.beta - before);
                self.support =
                    self.support + usize::from(before == 0.0) - usize::from(now.beta == 0.0);
            }
        }
        if self.queue.waiting() > 0 {
            self.touched.extend(&terms.ids);
        }
        terms
    }

    /// [`Decomposition::assign`], which also brings the active rows' sums up to date.
    fn accept<T>(
        &mut self,
        matrix: &impl Matrix<T, Place>,
        members: &[VariableId],
        variables: &[Variable],
    ) -> Result<()> {
        let terms = self.assign(members, variables);
        self.schedule.count_sums(terms.len(), self.active.places.len());
        self.active.add_sums(matrix, &terms, &mut self.sums, self.threads)
    }
}
