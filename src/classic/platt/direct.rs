//! The lookup that remembers nothing, because callers may edit their data between steps.

use super::algorithm::Lookup;
use crate::classic::Sample;
use crate::classic::products::{fold_products, pair_products};
use crate::classic::scan::{Scan, scanned_sum};

pub(super) struct Direct<'a> {
    pub(super) sample: Sample<'a>,
    pub(super) c: f64,
}

impl Direct<'_> {
    fn free<'a>(&self, alpha: &'a [f64]) -> Scan<'a> {
        let limit = Some(self.c);
        Scan { alpha, limit }
    }
}

impl Lookup for Direct<'_> {
    #[inline(always)]
    fn sum(&mut self, alpha: &[f64], row: usize) -> f64 {
        scanned_sum(self.sample, alpha, self.sample.row(row))
    }

    #[inline(always)]
    fn pair_products(&mut self, i: usize, j: usize) -> [f64; 3] {
        pair_products(self.sample.row(i), self.sample.row(j))
    }

    #[inline(always)]
    fn next_free(&self, alpha: &[f64], start: usize) -> Option<usize> {
        (self.free(&alpha[start..]).find(|_| true)).map(|offset| start + offset)
    }

    #[inline(always)]
    fn each_free(&self, alpha: &[f64], mut visit: impl FnMut(usize)) {
        self.free(alpha).find(|row| {
            visit(row);
            false
        });
    }

    #[inline(always)]
    fn each_free_product(
        &mut self,
        alpha: &[f64],
        [i, j]: [usize; 2],
        mut visit: impl FnMut(usize, [f64; 2]),
    ) {
        let points = [self.sample.row(i), self.sample.row(j)];
        fold_products(self.sample, self.free(alpha), points, (), move |(), row, products| {
            visit(row, products)
        });
    }

    fn moved(&mut self, _row: usize, _old: f64, _new: f64) {}
}
