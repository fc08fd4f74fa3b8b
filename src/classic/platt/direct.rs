//! The lookup that remembers nothing, because callers may edit their data between steps.

use fearless_simd::dispatch;

use super::algorithm::Lookup;
use crate::classic::Sample;
use crate::classic::products::{each_product, pair_products};
use crate::classic::scan::{positive, scanned_sum};
use crate::kernel::simd::level;

pub(super) struct Direct<'a> {
    pub(super) sample: Sample<'a>,
    pub(super) c: f64,
}

impl Lookup for Direct<'_> {
    fn sum(&mut self, alpha: &[f64], row: usize) -> f64 {
        scanned_sum(self.sample, alpha, self.sample.row(row))
    }

    fn pair_products(&mut self, i: usize, j: usize) -> [f64; 3] {
        pair_products(self.sample.row(i), self.sample.row(j))
    }

    fn next_free(&self, alpha: &[f64], start: usize) -> Option<usize> {
        dispatch!(level(), simd => positive(simd, &alpha[start..], Some(self.c)).next())
            .map(|offset| start + offset)
    }

    fn each_free(&self, alpha: &[f64], mut visit: impl FnMut(usize)) {
        dispatch!(level(), simd => for row in positive(simd, alpha, Some(self.c)) {
            visit(row);
        });
    }

    fn each_free_product(
        &mut self,
        alpha: &[f64],
        pair: [usize; 2],
        visit: impl FnMut(usize, [f64; 2]),
    ) {
        let points = pair.map(|row| self.sample.row(row));
        dispatch!(level(), simd => {
            each_product(simd, self.sample, positive(simd, alpha, Some(self.c)), points, visit)
        });
    }

    fn moved(&mut self, _row: usize, _old: f64, _new: f64) {}
}
