//! The check: every row's sum Kβ from the data, apart from the search's running values.
//!
//! Rows that could set the KKT gap are computed in f64. A row is left at f32 only when a proven
//! bound on its error shows that it cannot, so the gap is the one that f64 gives on all rows.

use super::dual::{Dual, Extremes};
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
    pub fn new(rows: usize) -> Self {
        Self {
            coefficients: vec![0.0; rows],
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
        let stale = without(&counting(sums.len()), fresh);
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
        let all = counting(sums.len());
        if let Some(single) = single {
            // Free rows give b, and rows that needed f64 last time are likely to again.
            let is_near = |&place: &u32| {
                self.errors[place as usize] == 0.0
                    || variables_at(dual, sums, place).any(|(_, own)| own.is_free())
            };
            let near: Vec<u32> = fresh.iter().copied().filter(is_near).collect();
            self.screen(&audit, single, &without(&all, &near))?;
            self.settle(&audit, &near)?;
            self.settle(&audit, &self.could_set_gap(dual))?;
        } else {
            self.settle(&audit, &all)?;
        }
        sums.copy_from_slice(&self.sums);
        Ok(())
    }

    /// The rows known only roughly that, for all their error bounds can tell, hold an extreme.
    fn could_set_gap(&self, dual: &Dual) -> Vec<u32> {
        let places = 0..self.sums.len() as u32;
        let mut certain = [Extremes::NONE; 2];
        for (place, error) in places.clone().zip(&self.errors) {
            for (group, own) in variables_at(dual, &self.sums, place) {
                certain[group].include(Extremes {
                    rise: own.rise - error,
                    fall: own.fall + error,
                });
            }
        }
        let could = |&place: &u32| {
            let error = self.errors[place as usize];
            let is_clear = |(group, own): (usize, Extremes)| {
                own.rise + error <= certain[group].rise && own.fall - error >= certain[group].fall
            };
            error != 0.0 && !variables_at(dual, &self.sums, place).all(is_clear)
        };
        places.filter(could).collect()
    }

    fn open<'a>(&mut self, exact: &'a Exact<'a>, dual: &Dual, threads: Threads<'a>) -> Audit<'a> {
        let whole = Terms::of(dual.coefficients());
        let changes = dual.coefficients().zip(&self.coefficients);
        let change = Some(Terms::of(changes.map(|(now, then)| now - then)))
            .filter(|change| !exact.gram.is_linear() && 4 * change.len() < 3 * whole.len());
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
        let (kept, anew): (Vec<u32>, Vec<u32>) = (places.iter()).partition(|&&place| {
            audit.change.is_some() && good_enough(self.errors[place as usize])
        });
        for &place in &anew {
            (self.sums[place as usize], self.errors[place as usize]) = (0.0, 0.0);
        }
        let kept = audit.change.as_ref().map(|change| (change, kept));
        kept.into_iter().chain([(&audit.whole, anew)])
    }
}

/// The variables of the row at `place`, each as its group and its own extremes.
fn variables_at(dual: &Dual, sums: &[f64], place: u32) -> impl Iterator<Item = (usize, Extremes)> {
    let variables = (place as usize..dual.variables.len()).step_by(dual.rows.len());
    variables.map(move |v| {
        (
            dual.group(v as u32),
            Extremes::of(&dual.variables[v], sums[place as usize]),
        )
    })
}

/// `all` less `some`, both in rising order.
fn without(all: &[u32], some: &[u32]) -> Vec<u32> {
    let mut some = some.iter().peekable();
    all.iter()
        .copied()
        .filter(|place| some.next_if_eq(&place).is_none())
        .collect()
}
