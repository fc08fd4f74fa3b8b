//! What the methods share: the variables, every row's sum, and the work so far.

use fearless_simd::dispatch;

use crate::error::Result;
use crate::kernel::{Gram, GramIn, Normal, Points, simd};
use crate::solver::dual::{Dual, Extremes, Variable, VariableId};
use crate::solver::progress::Progress;
use crate::solver::{AIM, SolverOptions};
use crate::threads::{LEAST_PIECE_WORK, Threads};

/// A point is fetched this many visits ahead.
pub(super) const AHEAD: usize = 4;
/// A visit to a point waits for memory, and so costs as much as this many kernel values.
const VISIT: f64 = 4.0;
/// Points in f32 can bring the gap down to about this share of what it was.
const F32_SHARE: f64 = 3e-5;

pub(super) struct Iterate<'a> {
    gram: &'a Gram<'a>,
    pub points: &'a Points<'a, f32>,
    pub dual: &'a mut Dual,
    options: &'a SolverOptions,
    progress: Progress<'a>,
    pub threads: Threads<'a>,
    /// Each row's Kβ, but for a constant: the points are centred.
    pub sums: Vec<f64>,
    /// What the free variables' gradients tend to: minus b.
    pub level: f64,
    /// The KKT gap, by `sums`.
    pub gap: f64,
    /// The gap that this run is to reach.
    pub goal: f64,
    pub steps: u64,
    /// In multiply-adds.
    pub work: f64,
}

impl<'a> Iterate<'a> {
    pub fn new(
        &GramIn { gram, points }: &GramIn<'a, f32>,
        dual: &'a mut Dual,
        options: &'a SolverOptions,
        progress: Progress<'a>,
        threads: Threads<'a>,
    ) -> Result<Self> {
        let sums = vec![0.0; dual.rows.len()];
        let (level, gap, goal, steps, work) = (0.0, 0.0, 0.0, 0, 0.0);
        let mut state = Self {
            gram,
            points,
            dual,
            options,
            progress,
            threads,
            sums,
            level,
            gap,
            goal,
            steps,
            work,
        };
        state.make_sums_exact()?;
        Ok(state)
    }

    /// Sets the goal of a run that starts here.
    pub fn aim(&mut self) {
        self.goal = (AIM * self.options.tolerance).max(F32_SHARE * self.gap);
    }

    pub fn is_within_tolerance(&self) -> bool {
        self.gap <= self.options.tolerance
    }

    /// The number of slots in a point.
    pub fn width(&self) -> usize {
        self.points.coordinates.width
    }

    /// The number of variable `v`'s point.
    #[inline(always)]
    pub fn id(&self, v: VariableId) -> u32 {
        self.dual.rows[self.dual.place(v)]
    }

    /// The variables within `reach` of a violation, each with its gradient less the level.
    pub fn near(&self, reach: f64) -> impl Iterator<Item = (VariableId, &Variable, f64)> {
        let reach = if self.shrinks() { reach } else { f64::INFINITY };
        self.dual.numbered().filter_map(move |(v, variable)| {
            let sum = self.sums[self.dual.place(v)];
            let is_near = Extremes::of(variable, sum).slack(self.level) <= reach;
            is_near.then_some((v, variable, variable.linear_term - sum - self.level))
        })
    }

    pub fn shrinks(&self) -> bool {
        self.options.shrinking
    }

    /// How many points make a piece of work. It does not depend on the threads.
    pub fn piece(&self) -> usize {
        (2 * LEAST_PIECE_WORK).div_ceil(self.gram.cost())
    }

    /// Counts `visits` to points, and fails if the call has been cancelled.
    pub fn count(&mut self, visits: usize) -> Result<()> {
        self.work += self.work_of(visits);
        self.threads.control.check_cancelled()
    }

    fn work_of(&self, visits: usize) -> f64 {
        VISIT * visits as f64 * self.gram.cost() as f64
    }

    /// The work so far, in passes over all rows.
    pub fn passes(&self) -> f64 {
        self.work / self.work_of(self.sums.len())
    }

    pub fn steps_left(&self) -> u64 {
        self.options.max_steps.saturating_sub(self.steps)
    }

    /// Whether the caller allows no more.
    pub fn is_spent(&self) -> bool {
        self.steps_left() == 0 || self.options.patience.is_spent(self.work)
    }

    pub fn report(&self, gap: f64) {
        self.progress.closing(gap, AIM * self.options.tolerance);
    }

    /// Brings the sums up to date, after the normal has moved by `change`.
    pub fn follow(&mut self, change: &[f32]) -> Result<()> {
        let (points, rows, piece) = (self.points, &self.dual.rows[..], self.piece());
        self.threads.pieces(&mut self.sums, piece, |start, sums| {
            dispatch!(simd::level(), simd => {
                for (i, sum) in (start..).zip(sums) {
                    if let Some(&ahead) = rows.get(i + AHEAD) {
                        points.point(ahead).prefetch();
                    }
                    *sum += f64::from(points.point(rows[i]).dot(simd, change));
                }
            });
        });
        self.gap = self.extremes().gap();
        self.report(self.gap);
        self.count(self.sums.len())
    }

    fn extremes(&self) -> Extremes {
        let mut extremes = Extremes::NONE;
        for variables in self.dual.variables.chunks(self.sums.len()) {
            for (variable, &sum) in variables.iter().zip(&self.sums) {
                extremes.include(Extremes::of(variable, sum));
            }
        }
        extremes
    }

    /// Makes the sums anew, from the data in f64.
    pub fn make_sums_exact(&mut self) -> Result<()> {
        let terms = self.dual.terms();
        self.sums.fill(0.0);
        if terms.len() > 0 {
            let normal = Normal::in_parts(self.gram.rows, &terms, self.threads);
            self.gram.add_products(&normal, &self.dual.rows, &mut self.sums, self.threads);
        }
        let extremes = self.extremes();
        // Extremes pass over a sum that is not a number.
        let is_finite = self.sums.iter().all(|sum| sum.is_finite());
        self.gap = if is_finite { extremes.gap() } else { f64::INFINITY };
        self.level = extremes.middle();
        self.count(terms.len() + self.sums.len())
    }

    /// Makes the variables sum to zero. The free ones share the change, which then moves the normal
    /// least, because their points nearly cancel.
    pub fn make_feasible(&mut self) {
        let variables = &mut self.dual.variables[..];
        let mut lack = -variables.iter().map(|variable| variable.beta).sum::<f64>();
        let free = variables.iter().filter(|variable| variable.is_free()).count();
        let shares = variables.iter_mut().filter(|variable| variable.is_free());
        for (variable, left) in shares.zip((1..=free).rev()) {
            lack -= variable.take_up(&mut (lack / left as f64));
        }
        // What rounding leaves is not worth taking a variable off its bound.
        let dust = f64::EPSILON * variables.iter().map(|variable| variable.beta.abs()).sum::<f64>();
        if lack.abs() > dust {
            Variable::share_out(variables, lack);
        }
    }
}
