//! Folds drawn from libc's `rand()` call for call as LIBSVM draws them, so that a program that
//! seeds it gets the folds that it always got.

use crate::train::stratifier::CALIBRATION_FOLDS;

/// Shuffles each group in turn. Fold `f` joins the `f`th part of every group.
pub fn draw(groups: Vec<Vec<u32>>, folds: usize) -> Vec<Vec<u32>> {
    let mut drawn = vec![Vec::new(); folds];
    for mut group in groups {
        let size = group.len();
        for i in 0..size {
            // SAFETY: `rand` has no preconditions.
            let random = unsafe { libc::rand() } as usize;
            group.swap(i, i + random % (size - i));
        }
        for (f, fold) in drawn.iter_mut().enumerate() {
            fold.extend_from_slice(&group[f * size / folds..(f + 1) * size / folds]);
        }
    }
    drawn
}

/// The [`FoldSource`](crate::train::stratifier::FoldSource) behind probabilities: one shuffle, whatever the classes.
pub fn deal(sizes: &[usize]) -> Vec<u32> {
    let rows: usize = sizes.iter().sum();
    let mut fold_of = vec![0; rows];
    let all = vec![(0..rows as u32).collect()];
    for (fold, members) in (0..).zip(draw(all, CALIBRATION_FOLDS)) {
        for row in members {
            fold_of[row as usize] = fold;
        }
    }
    fold_of
}
