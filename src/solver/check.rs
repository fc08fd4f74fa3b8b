//! The check: every row's sum Kβ from the data, apart from the search's running values.
//!
//! Rows that could set the KKT gap are computed in f64. A row is left at f32 only when a proven
//! bound on its error shows that it cannot, so the gap is the one that f64 gives on all rows.

use super::dual::{Dual, Extremes, Variable};
use super::matrix::{Exact, Rough, SearchMatrix, Supply};
use super::progress::Progress;
use crate::Result;
use crate::kernel::{Matrix, Terms, add_at, counting};
use crate::memory::Buffer;
use crate::threads::Threads;

/// Rows screened at a time: in the largest problems, about a second's work.
const ROWS_PER_REPORT: usize = 1 << 16;

/// The sums at the last check, so that the next adds only the terms that have changed.
pub(super) struct Ledger<'a> {
    exact: Exact<'a>,
    progress: &'a Progress<'a>,
    threads: Threads<'a>,
    tolerance: f64,
    coefficients: Buffer<f64>,
    sums: Buffer<f64>,
    /// Bounds on the errors of `sums`: 0 for f64, and infinite where nothing is known.
    errors: Buffer<f64>,
}

/// The terms that one check adds.
struct Audit {
    whole: Terms,
    /// What has changed since the last check, if that is much the shorter.
    change: Option<Terms>,
}

impl<'a> Ledger<'a> {
    pub fn new(
        exact: Exact<'a>,
        tolerance: f64,
        progress: &'a Progress<'a>,
        threads: Threads<'a>,
    ) -> Self {
        Self {
            exact,
            progress,
            threads,
            tolerance,
            coefficients: Buffer::default(),
            sums: Buffer::default(),
            errors: Buffer::default(),
        }
    }

    /// Takes `sums`, made in f64 from the variables as they stand, as those of the last check.
    pub fn enter(&mut self, dual: &Dual, sums: &[f64]) {
        self.coefficients = dual.coefficients().collect();
        self.sums = sums.iter().copied().collect();
        // As good as none, but only the free rows are then kept in f64 as a matter of course.
        self.errors = Buffer::filled(f64::MIN_POSITIVE, sums.len());
        for (v, _) in (0..).zip(&dual.variables).filter(|pair| pair.1.is_free()) {
            self.errors[dual.place(v)] = 0.0;
        }
    }

    /// Brings the running `sums` up to date, except at the places `fresh`, where they already are.
    pub fn refresh(
        &mut self,
        dual: &Dual,
        sums: &mut [f64],
        fresh: &[u32],
        rough: &Rough,
    ) -> Result<()> {
        let audit = self.open(dual);
        let stale = without(sums.len(), fresh);
        self.screen(&audit, rough, &stale)?;
        stale.iter().for_each(|&place| sums[place as usize] = self.sums[place as usize]);
        fresh.iter().for_each(|&place| self.errors[place as usize] = f64::INFINITY);
        Ok(())
    }

    /// Overwrites the running `sums` with checked ones. `fresh` are the places of the active rows.
    pub fn check(
        &mut self,
        dual: &Dual,
        sums: &mut [f64],
        fresh: &[u32],
        rough: Option<&Rough>,
    ) -> Result<()> {
        let Some(rough) = rough else {
            self.coefficients.truncate(0);
            sums.fill(0.0);
            let whole = Terms::of(dual.coefficients());
            return self.exact.add_sums(&whole, &counting(sums.len()), sums, self.threads);
        };
        let audit = self.open(dual);
        // Free rows give b, and rows that needed f64 last time are likely to again.
        let is_near = |&place: &u32| {
            let mut variables = dual.variables[place as usize..].iter().step_by(sums.len());
            self.errors[place as usize] == 0.0 || variables.any(Variable::is_free)
        };
        // With stored rows the screen is free, and a single pass in f64 is the cheaper.
        let fresh =
            if rough.supply() >= Supply::Stored && audit.change.is_none() { &[] } else { fresh };
        let near: Vec<u32> = fresh.iter().copied().filter(is_near).collect();
        self.screen(&audit, rough, &without(sums.len(), &near))?;
        self.settle(&audit, &near)?;
        self.settle(&audit, &self.doubtful(dual))?;
        sums.copy_from_slice(&self.sums);
        Ok(())
    }

    /// The rows known only roughly that give b or, for all their error bounds can tell, hold an
    /// extreme. If the objective could be noticeably off, the support vectors too.
    fn doubtful(&self, dual: &Dual) -> Vec<u32> {
        let states = || {
            (0..).zip(&dual.variables).map(|(v, variable)| {
                let place = dual.place(v);
                (v, variable.beta, Extremes::of(variable, self.sums[place]), self.errors[place])
            })
        };
        let (mut certain, mut variance) = ([Extremes::NONE; 2], 0.0);
        for (v, beta, own, error) in states() {
            certain[dual.group(v)]
                .include(Extremes { rise: own.rise - error, fall: own.fall + error });
            variance += (beta * error).powi(2);
        }
        // Actual errors are near a thousandth of their bounds.
        let is_accurate =
            variance.sqrt() <= 5.0 * self.tolerance * dual.objective(&self.sums).abs();
        let mut places = Vec::new();
        for (v, beta, own, error) in states() {
            let group = certain[dual.group(v)];
            let is_clear = (own.rise + error <= group.rise) & (own.fall - error >= group.fall);
            if (error != 0.0) & !(is_clear & !own.is_free() & (is_accurate | (beta == 0.0))) {
                places.push(dual.place(v) as u32);
            }
        }
        places.sort();
        places.dedup();
        places
    }

    fn open(&mut self, dual: &Dual) -> Audit {
        let whole = Terms::of(dual.coefficients());
        let changes = dual.coefficients().zip(&self.coefficients).map(|(now, then)| now - then);
        let change = (!self.coefficients.is_empty()).then(|| Terms::of(changes));
        self.coefficients.truncate(0);
        self.coefficients.extend(dual.coefficients());
        self.sums.resize(dual.rows.len(), 0.0);
        self.errors.resize(dual.rows.len(), f64::INFINITY);
        Audit { change: change.filter(|change| 4 * change.len() < 3 * whole.len()), whole }
    }

    /// Brings the rows at `places` up to date in f32.
    fn screen(&mut self, audit: &Audit, rough: &Rough, places: &[u32]) -> Result<()> {
        for (terms, places) in self.plan(audit, places, f64::is_finite) {
            for places in places.chunks(ROWS_PER_REPORT) {
                let results = rough.bounded_sums(terms, places, self.threads)?;
                for (&place, (sum, error)) in places.iter().zip(&results) {
                    self.sums[place as usize] += sum;
                    self.errors[place as usize] += error;
                }
                let pass = self.sums.len() * audit.whole.len().max(terms.len());
                self.progress.passing((places.len() * terms.len()) as f64 / pass as f64);
            }
        }
        Ok(())
    }

    /// Brings the rows at `places` up to date in f64.
    fn settle(&mut self, audit: &Audit, places: &[u32]) -> Result<()> {
        for (terms, places) in self.plan(audit, places, |error| error == 0.0) {
            add_at(&places, &mut self.sums, |sums| {
                self.exact.add_sums(terms, &places, sums, self.threads)
            })?;
        }
        Ok(())
    }

    /// Splits `places` into those that only lack the change, and those that start again from zero.
    fn plan<'t>(
        &mut self,
        audit: &'t Audit,
        places: &[u32],
        good_enough: fn(f64) -> bool,
    ) -> impl Iterator<Item = (&'t Terms, Vec<u32>)> + use<'t> {
        let (kept, anew): (Vec<u32>, Vec<u32>) = match audit.change {
            Some(_) => places.iter().partition(|&&place| good_enough(self.errors[place as usize])),
            None => (Vec::new(), places.to_vec()),
        };
        for &place in &anew {
            (self.sums[place as usize], self.errors[place as usize]) = (0.0, 0.0);
        }
        let kept = audit.change.as_ref().map(|change| (change, kept));
        let parts = kept.into_iter().chain([(&audit.whole, anew)]);
        parts.filter(|(terms, places)| terms.len() > 0 && !places.is_empty())
    }
}

/// The places below `count` other than `some`, which rise.
fn without(count: usize, some: &[u32]) -> Buffer<u32> {
    let (mut others, mut next) = (Buffer::with_capacity(count - some.len()), 0);
    for &place in some.iter().chain(&[count as u32]) {
        others.extend(next..place);
        next = place + 1;
    }
    others
}
