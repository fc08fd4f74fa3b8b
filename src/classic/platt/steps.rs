//! Single steps, for callers that own their loop.

use super::State;
use super::algorithm::{Anchor, Platt};
use super::direct::Direct;
use crate::classic::{Sample, Settings};
use crate::error::Error;

/// The legacy module's step functions. Each says whether it moved a pair of alphas.
///
/// They check only the rows that they are given, and pass over a partner whose label is not ±1.
/// `random` stands for the C's `rand`, and is called exactly when the C calls it.
pub struct Steps<'a>(Platt<'a, Direct<'a>>);

impl<'a> Steps<'a> {
    /// Checks the settings and lengths, in constant time.
    #[inline(always)]
    pub fn new(sample: Sample<'a>, settings: Settings, state: State<'a>) -> Result<Self, Error> {
        settings.check()?;
        sample.check_length(state.alpha, "alpha")?;
        sample.check_length(state.errors, "the error cache")?;
        let c = settings.c;
        Ok(Self(Platt { sample, settings, state, lookup: Direct { sample, c } }))
    }

    /// Optimises the alphas of two rows together: `svm_smo`.
    #[inline(always)]
    pub fn optimize_pair(&mut self, row: usize, partner: usize) -> Result<bool, Error> {
        let mut anchor = self.anchor(row)?;
        self.0.sample.check_row(partner)?;
        Ok(self.0.step(&mut anchor, partner))
    }

    /// If `row` breaks the optimality conditions, tries the three ways of finding it a partner:
    /// `svm_alpha_choice`.
    #[inline(always)]
    pub fn examine(&mut self, row: usize, mut random: impl FnMut() -> u32) -> Result<bool, Error> {
        self.0.sample.check_row(row)?;
        Ok(self.0.examine(row, &mut random))
    }

    /// Tries the free row whose error is furthest from `error`: `svm_alpha_choice_first`.
    #[inline(always)]
    pub fn try_best_partner(&mut self, row: usize, error: f64) -> Result<bool, Error> {
        let mut anchor = self.anchor(row)?;
        Ok(self.0.try_best_partner(&mut anchor, error))
    }

    /// Tries each free row from a random place: `svm_alpha_choice_second`.
    #[inline(always)]
    pub fn try_free_partners(
        &mut self,
        row: usize,
        random: impl FnOnce() -> u32,
    ) -> Result<bool, Error> {
        let mut anchor = self.anchor(row)?;
        Ok(self.0.try_free_partners(&mut anchor, random()))
    }

    /// Tries every row from a random place: `svm_alpha_choice_random`.
    #[inline(always)]
    pub fn try_all_partners(
        &mut self,
        row: usize,
        random: impl FnOnce() -> u32,
    ) -> Result<bool, Error> {
        let mut anchor = self.anchor(row)?;
        Ok(self.0.try_all_partners(&mut anchor, random()))
    }

    #[inline(always)]
    fn anchor(&self, row: usize) -> Result<Anchor, Error> {
        self.0.sample.check_row(row).map(|()| Anchor::new(row))
    }
}
