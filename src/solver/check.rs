//! The check: every row's sum Kβ from the data, apart from the search's running values.
//!
//! Rows that could set the KKT gap are computed in f64. A row is left at f32 only when a proven
//! bound on its error shows that it cannot, so the gap is the one that f64 gives on all rows.

use super::dual::{Dual, Extremes, Variable};
use super::matrix::{Exact, Rough};
use crate::Result;
use crate::kernel::{Matrix, Terms, counting};
use crate::threads::Threads;

/// The sums at the last check, so that the next adds only the terms that have changed.
pub(super) struct Ledger {
    coefficients: Vec<f64>,
    sums: Vec<f64>,
    /// Bounds on the errors of `sums`: 0 for f64, and infinite where nothing is known.
    errors: Vec<f64>,
    tolerance: f64,
}

/// One check's view of the problem.
struct Audit<'a> {
    exact: &'a Exact<'a>,
    whole: Terms,
    /// What has changed since the last check, if that is much the shorter.
    change: Option<Terms>,
    threads: Threads<'a>,
}

impl Ledger {
    pub fn new(rows: usize, tolerance: f64) -> Self {
        Self {
            tolerance,
            coefficients: Vec::new(),
            sums: vec![0.0; rows],
            errors: vec![f64::INFINITY; rows],
        }
    }

    /// Brings the running `sums` up to date, except at the places `fresh`, where they already are.
    pub fn refresh(
        &mut self,
        exact: &Exact,
        dual: &Dual,
        sums: &mut [f64],
        fresh: &[u32],
        single: &Rough,
        threads: Threads,
    ) -> Result<()> {
        let audit = self.open(exact, dual, threads);
        let stale = without(sums.len(), fresh);
        self.screen(&audit, single, &stale)?;
        stale
            .iter()
            .for_each(|&p| sums[p as usize] = self.sums[p as usize]);
        fresh
            .iter()
            .for_each(|&p| self.errors[p as usize] = f64::INFINITY);
        Ok(())
    }

    /// Overwrites the running `sums` with checked ones. `fresh` are the places of the active rows.
    pub fn check(
        &mut self,
        exact: &Exact,
        dual: &Dual,
        sums: &mut [f64],
        fresh: &[u32],
        single: Option<&Rough>,
        threads: Threads,
    ) -> Result<()> {
        let audit = self.open(exact, dual, threads);

        if let Some(single) = single {
            // Free rows give b, and rows that needed f64 last time are likely to again.
            let is_near = |&place: &u32| {
                self.errors[place as usize] == 0.0
                    || dual.variables[place as usize..]
                        .iter()
                        .step_by(sums.len())
                        .any(Variable::is_free)
            };
            let near: Vec<u32> = fresh.iter().copied().filter(is_near).collect();
            self.screen(&audit, single, &without(sums.len(), &near))?;
            self.settle(&audit, &near)?;
            self.settle(&audit, &self.doubtful(dual))?;
        } else {
            self.settle(&audit, &counting(sums.len()))?;
        }
        sums.copy_from_slice(&self.sums);
        Ok(())
    }

    /// The rows known only roughly that, for all their error bounds can tell, hold an extreme. If
    /// the objective could be noticeably off, the support vectors too.
    fn doubtful(&self, dual: &Dual) -> Vec<u32> {
        let mut certain = [Extremes::NONE; 2];
        let (mut objective, mut variance) = (0.0, 0.0);
        for (v, variable) in (0..).zip(&dual.variables) {
            let (sum, error) = (self.sums[dual.place(v)], self.errors[dual.place(v)]);
            let own = Extremes::of(variable, sum);
            certain[dual.group(v)].include(Extremes {
                rise: own.rise - error,
                fall: own.fall + error,
            });
            objective += variable.beta * (variable.target - sum / 2.0);
            variance += (variable.beta * error).powi(2);
        }
        // Actual errors are near a thousandth of their bounds.
        let is_accurate = variance.sqrt() <= 5.0 * self.tolerance * objective.abs();
        let mut places = Vec::new();
        for (v, variable) in (0..).zip(&dual.variables) {
            let (place, group) = (dual.place(v), certain[dual.group(v)]);
            let (own, error) = (Extremes::of(variable, self.sums[place]), self.errors[place]);
            let is_clear = (own.rise + error <= group.rise) & (own.fall - error >= group.fall);
            if (error != 0.0) & !(is_clear & (is_accurate | (variable.beta == 0.0))) {
                places.push(place as u32);
            }
        }
        places.sort();
        places.dedup();
        places
    }

    fn open<'a>(&mut self, exact: &'a Exact<'a>, dual: &Dual, threads: Threads<'a>) -> Audit<'a> {
        let rows = dual.rows.len();
        let whole = Terms::of(dual.coefficients(), rows);
        let changes = dual.coefficients().zip(&self.coefficients);
        let has_base = !self.coefficients.is_empty() && !exact.gram.is_linear();
        let change = has_base.then(|| Terms::of(changes.map(|(now, then)| now - then), rows));
        let change = change.filter(|change| 4 * change.len() < 3 * whole.len());
        self.coefficients.clear();
        self.coefficients.extend(dual.coefficients());
        Audit {
            exact,
            whole,
            change,
            threads,
        }
    }

    /// Brings the rows at `places` up to date in f32.
    fn screen(&mut self, audit: &Audit, single: &Rough, places: &[u32]) -> Result<()> {
        for (terms, places) in self.plan(audit, places, f64::is_finite) {
            super::count(8, terms.len() * places.len());
            let results = single.bounded_sums(terms, &places, audit.threads)?;
            for (&place, (sum, error)) in places.iter().zip(results) {
                self.sums[place as usize] += sum;
                self.errors[place as usize] += error;
            }
        }
        Ok(())
    }

    /// Brings the rows at `places` up to date in f64.
    fn settle(&mut self, audit: &Audit, places: &[u32]) -> Result<()> {
        for (terms, places) in self.plan(audit, places, |error| error == 0.0) {
            let mut sums: Vec<f64> = places.iter().map(|&p| self.sums[p as usize]).collect();
            audit
                .exact
                .add_sums(terms, &places, &mut sums, audit.threads)?;
            for (&place, sum) in places.iter().zip(sums) {
                self.sums[place as usize] = sum;
            }
        }
        Ok(())
    }

    /// Splits `places` into those that only lack the change, and those that start again from zero.
    fn plan<'a>(
        &mut self,
        audit: &'a Audit,
        places: &[u32],
        good_enough: fn(f64) -> bool,
    ) -> impl Iterator<Item = (&'a Terms, Vec<u32>)> + use<'a> {
        let (kept, anew): (Vec<u32>, Vec<u32>) = match audit.change {
            Some(_) => places
                .iter()
                .partition(|&&place| good_enough(self.errors[place as usize])),
            None => (Vec::new(), places.to_vec()),
        };
        for &place in &anew {
            (self.sums[place as usize], self.errors[place as usize]) = (0.0, 0.0);
        }
        let kept = audit.change.as_ref().map(|change| (change, kept));
        kept.into_iter().chain([(&audit.whole, anew)])
    }
}

/// The places below `count` other than `some`, which rise.
fn without(count: usize, some: &[u32]) -> Vec<u32> {
    let (mut others, mut next) = (Vec::with_capacity(count - some.len()), 0);
    for &place in some.iter().chain(&[count as u32]) {
        others.extend(next..place);
        next = place + 1;
    }
    others
}
