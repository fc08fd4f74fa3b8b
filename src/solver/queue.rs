//! The rows that have yet to join the search.
//!
//! Rows join a few at a time, in an order that samples the whole set evenly. The solution so far
//! then predicts most of them correctly, so they are placed once and set aside, where starting
//! from all rows would carry every one through the long early rounds.

use super::dual::{Dual, Variable, VariableId};
use crate::kernel::{Id, Place};
use crate::memory::Buffer;

/// The first rows to join include this many of each sign, however rare one is.
const FIRST_OF_EACH_SIGN: usize = 16;

pub(super) struct Queue {
    /// Rows that start out able to fall and able to rise, or all rows: runs of places.
    runs: [Run; 2],
    rows: usize,
    /// For each group, the room in the variables that are still waiting, and what they must fill.
    room: [f64; 2],
    owed: [f64; 2],
}

/// Walks a range in steps of about 0.618 of its length, which spreads any stretch of the walk
/// evenly.
struct Run {
    start: usize,
    len: usize,
    stride: usize,
    taken: usize,
}

impl Run {
    fn new(start: usize, len: usize) -> Self {
        let coprime = |&stride: &usize| {
            let (mut a, mut b) = (stride, len);
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a == 1
        };
        let stride = ((len as f64 * 0.618) as usize..).find(coprime).unwrap_or(1);
        Self { start, len, stride, taken: 0 }
    }
}

impl Queue {
    /// Unless the variables are `at_zero`, they have been filled already.
    pub fn new(dual: &Dual, at_zero: bool) -> Self {
        let to_fill = if at_zero { dual.to_fill } else { 0.0 };
        let rows = dual.rows.len();
        let split = dual.variables[..rows].iter().take_while(|v| v.low < 0.0).count();
        let mut room = [0.0; 2];
        for (v, variable) in dual.numbered().filter(|_| to_fill > 0.0) {
            room[dual.group(v)] += variable.high - variable.low;
        }
        Self {
            runs: [Run::new(0, split), Run::new(split, rows - split)],
            rows,
            room,
            owed: [to_fill; 2],
        }
    }

    pub fn joined(&self) -> usize {
        self.runs[0].taken + self.runs[1].taken
    }

    pub fn waiting(&self) -> usize {
        self.rows - self.joined()
    }

    /// The places of about `count` more rows, in rising order.
    pub fn take(&mut self, count: usize) -> Vec<Place> {
        if count >= self.rows && self.joined() == 0 {
            self.runs.iter_mut().for_each(|run| run.taken = run.len);
            return Place::all(self.rows);
        }
        let joined = self.joined() + count;
        // A bit for each place, which sorts them.
        let mut is_taken = vec![0u64; self.rows.div_ceil(64)];
        for run in &mut self.runs {
            // In 64 bits, which hold the product of any two counts of rows.
            let (len, stride) = (run.len as u64, run.stride as u64);
            let share = (joined as u64 * len).div_ceil(self.rows as u64) as usize;
            let end = share.max(FIRST_OF_EACH_SIGN).min(run.len).max(run.taken);
            for place in (run.taken..end).map(|i| run.start + (i as u64 * stride % len) as usize) {
                is_taken[place / 64] |= 1 << (place % 64);
            }
            run.taken = end;
        }

        let mut places = Vec::with_capacity(count.min(self.rows) + FIRST_OF_EACH_SIGN);
        for (word, mut bits) in (0..).zip(is_taken) {
            while bits != 0 {
                places.push(Place::new(64 * word + bits.trailing_zeros() as usize));
                bits &= bits - 1;
            }
        }
        places
    }

    /// Gives the variables that have just joined their share of [`Dual::to_fill`], those that most
    /// want to move first. Returns the variables that move, and their new values.
    pub fn fill(
        &mut self,
        dual: &Dual,
        sums: &[f64],
        joining: &[VariableId],
    ) -> (Vec<VariableId>, Buffer<Variable>) {
        let mut filled = (Vec::new(), Buffer::default());
        let owed = self.owed;
        for group in (0..dual.groups()).filter(|&group| owed[group] > 0.0) {
            let wish = |&v: &VariableId| {
                let variable = dual.variables[v];
                let bound = variable.low + variable.high;
                (bound.signum() * (variable.linear_term - sums[dual.place(v)]), v, bound)
            };
            let mut wishes: Vec<_> =
                joining.iter().filter(|&&v| dual.group(v) == group).map(wish).collect();
            wishes.sort_by(|a, b| b.0.total_cmp(&a.0));
            let room: f64 = wishes.iter().map(|wish| wish.2.abs()).sum();
            let is_last = self.waiting() == 0 || room >= self.room[group];
            let mut left = self.owed[group] * if is_last { 1.0 } else { room / self.room[group] };
            self.room[group] -= room;
            self.owed[group] -= left;
            for (_, v, bound) in wishes {
                if left <= 0.0 {
                    break;
                }
                let mut variable = dual.variables[v];
                variable.advance(left.copysign(bound));
                filled.extend([(v, variable)]);
                left -= bound.abs();
            }
        }
        filled
    }
}
