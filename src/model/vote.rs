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

/// The same class as [`vote`], from only those pairs that can change it. `later_wins` gets a pair's
/// place among the [`pairs`]. Where one class beats all others, that takes two pairs for each class.
pub(crate) fn vote_lazily(classes: usize, later_wins: impl Fn(usize) -> bool) -> usize {
    let beats = |a: usize, b: usize| {
        let (i, j) = (a.min(b), a.max(b));
        later_wins(pair_count(classes) - pair_count(classes - i) + (j - i - 1)) == (a == j)
    };
    // The winners of a knockout are the likeliest to beat any class, so they are asked first.
    let mut order = vec![0];
    for class in 1..classes {
        order.push(class);
        if beats(order[class - 1], class) {
            order.swap(class - 1, class);
        }
    }
    order.reverse();
    // The fewest losses are the most votes.
    let mut best = (usize::MAX, 0);
    for &class in &order {
        let (mut losses, mut rivals) = (0, order.iter().filter(|&&rival| rival != class));
        while (losses, class) < best
            && let Some(&rival) = rivals.next()
        {
            losses += usize::from(beats(rival, class));
        }
        best = best.min((losses, class));
    }
    best.1
}

/// The place of the greatest value, the earliest on a tie.
pub(crate) fn first_greatest<T: PartialOrd>(values: &[T]) -> usize {
    (0..values.len()).fold(0, |best, i| if values[i] > values[best] { i } else { best })
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_lazy_vote_elects_the_same_class_ties_included() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
        for classes in (2..12).cycle().take(2000) {
            let wins = Vec::from_iter(pairs(classes).map(|_| random.random_bool(0.5)));
            assert_eq!(
                vote_lazily(classes, |pair| wins[pair]),
                vote(classes, wins.iter().copied())
            );
        }
    }
}
