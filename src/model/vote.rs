//! One class against one: the order of the pairs, and the vote.

use crate::memory::Few;

/// The pairs of `classes` classes in the order of decision values: (0, 1), (0, 2) … (1, 2) …
pub fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..classes).flat_map(move |i| (i + 1..classes).map(move |j| (i, j)))
}

/// How many [`pairs`] there are.
pub(crate) fn pair_count(classes: usize) -> usize {
    classes * classes.saturating_sub(1) / 2
}

/// The class with most votes, the earliest on a tie. `later_wins` has an item for each pair.
pub(crate) fn vote(classes: usize, mut later_wins: impl Iterator<Item = bool>) -> usize {
    if classes == 2 {
        return usize::from(later_wins.next() == Some(true));
    }
    let mut votes = Few::<u32, 16>::zeros(classes);
    for i in 0..classes {
        for (j, later) in (i + 1..classes).zip(&mut later_wins) {
            votes[if later { j } else { i }] += 1;
        }
    }
    first_greatest(&votes)
}

/// The place of the greatest value, the earliest on a tie.
pub(crate) fn first_greatest<T: PartialOrd>(values: &[T]) -> usize {
    (0..values.len()).fold(0, |best, i| if values[i] > values[best] { i } else { best })
}
