//! Dual coordinate descent (Hsieh and others, 2008), for sparse or wide rows.
//!
//! One variable moves at a time, so their sum is kept near zero by the method of multipliers: the
//! objective is penalised by its square, and after each pass the level takes the penalty's slope.

use fearless_simd::{Simd, dispatch};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;

use super::state::{AHEAD, Iterate};
use super::{Method, Round};
use crate::error::Result;
use crate::kernel::{Point, simd};
use crate::memory::Buffer;
use crate::solver::dual::VariableId;

/// A round takes the variables within this share of the gap of a violation, and sets aside those
/// that get further from one.
const REACH: f64 = 0.25;
/// It ends when their gap has fallen to this share, or to this share of the goal.
const ROUND_SHARE: f64 = 0.03;
const GOAL_SHARE: f64 = 0.85;
/// A violation below this share of the gap is not worth a move.
const TRIFLE: f32 = 0.03;
/// Each move goes this many times as far as is best for its own variable.
const OVER_RELAXATION: f32 = 1.3;
/// The penalty on the squared sum, as a share of a point's squared length. A large one slows every
/// move, but it must be this many times the least with which the level keeps up.
const PENALTY: f64 = 0.02;
const PENALTY_MARGIN: f64 = 10.0;
/// Progress is reviewed after the work of this many passes, and each time that it has doubled.
const FIRST_REVIEW: f64 = 32.0;
/// So few variables fit in one working set of the general solver, which is then the quicker.
const FEW: usize = 1000;
/// Cancellation is polled after this many visits.
const VISITS_PER_POLL: usize = 1 << 16;

pub(super) struct Descent {
    random: Xoshiro256PlusPlus,
    /// The sum of the variables.
    excess: f64,
    /// The passes at which progress is next reviewed, and the gaps to judge it by.
    review: f64,
    reviewed_gap: f32,
    least_gap: f32,
}

/// A variable in a round. Its step and its bounds are measured from where the round found it.
#[derive(Clone, Copy)]
struct Member<'a> {
    point: Point<'a>,
    v: VariableId,
    gradient: f32,
    /// The step for each unit of gradient.
    rate: f32,
    step: f32,
    low: f32,
    high: f32,
}

/// What a round has changed.
struct Walk {
    normal: Buffer<f32>,
    level: f64,
    excess: f64,
    penalty: f64,
    /// Members at a bound are set aside with more slack than this,
    reach: f32,
    /// and none moves for a smaller violation than this.
    trifle: f32,
    /// The extremes of the gradient in this pass, and how many members moved.
    rise: f32,
    fall: f32,
    moves: u64,
}

impl Descent {
    pub fn new(state: &Iterate) -> Self {
        Self {
            random: Xoshiro256PlusPlus::seed_from_u64(state.steps),
            excess: 0.0,
            review: state.passes() + FIRST_REVIEW,
            reviewed_gap: state.gap as f32,
            least_gap: f32::INFINITY,
        }
    }

    /// The gap must halve each time that the work doubles.
    fn is_stuck(&mut self, gap: f32, passes: f64, members: usize) -> bool {
        self.least_gap = self.least_gap.min(gap);
        if passes < self.review {
            return !gap.is_finite();
        }
        self.review *= 2.0;
        let before = std::mem::replace(&mut self.reviewed_gap, self.least_gap);
        std::mem::replace(&mut self.least_gap, f32::INFINITY) >= before / 2.0 || members <= FEW
    }
}

impl Method for Descent {
    fn round(&mut self, state: &mut Iterate) -> Result<Round> {
        let points = state.points;
        let (mut length, mut room) = (0.0, 0.0);
        let mut members = Buffer::with_capacity(state.dual.variables.len());
        members.extend(state.near(REACH * state.gap).map(|(v, variable, gradient)| {
            let squared_length = points.squared_length(state.id(v));
            length += squared_length;
            room += variable.high - variable.low;
            Member {
                point: points.point(state.id(v)),
                v,
                gradient: gradient as f32,
                rate: squared_length as f32,
                step: 0.0,
                low: (variable.low - variable.beta) as f32,
                high: (variable.high - variable.beta) as f32,
            }
        }));
        let count = members.len() as f64;
        let length = length / count;
        let least_penalty = (length / count).max(state.gap / room);
        let penalty = (PENALTY * length).max(PENALTY_MARGIN * least_penalty);
        members
            .iter_mut()
            .for_each(|member| member.rate = OVER_RELAXATION / (member.rate + penalty as f32));

        let fine = GOAL_SHARE * state.goal;
        let goal = Some(state.gap * ROUND_SHARE).filter(|&g| g > 2.0 * fine).unwrap_or(fine);
        let mut walk = Walk {
            normal: Buffer::zeros(state.width()),
            level: 0.0,
            excess: self.excess,
            penalty,
            reach: f32::INFINITY,
            trifle: 0.0,
            rise: 0.0,
            fall: 0.0,
            moves: 0,
        };
        let round = loop {
            members.shuffle(&mut self.random);
            let gap = walk.pass(&mut members, state)?;
            let is_balanced = (penalty * walk.excess).abs() <= goal / 10.0;
            if f64::from(gap) <= goal && is_balanced || members.is_empty() {
                break if goal == fine { Round::Fine } else { Round::Approximate };
            } else if state.is_spent() || self.is_stuck(gap, state.passes(), members.len()) {
                break Round::Stuck;
            }
        };
        members.iter().for_each(|member| member.leave(state));
        self.excess = walk.excess;
        state.level += walk.level;
        state.follow(&walk.normal)?;
        Ok(round)
    }
}

impl Walk {
    /// Visits each member once, and returns the gap that they showed.
    fn pass(&mut self, members: &mut Buffer<Member>, state: &mut Iterate) -> Result<f32> {
        (self.rise, self.fall) = (f32::NEG_INFINITY, f32::INFINITY);
        let (mut visited, mut kept) = (0, 0);
        while visited < members.len() && !state.is_spent() {
            let allowed = state.steps_left().saturating_mul(2).min(VISITS_PER_POLL as u64);
            let end = members.len().min(visited + allowed as usize);
            let members = &mut members[..end];
            kept =
                dispatch!(simd::level(), simd => self.visit(simd, members, visited, kept, state));
            // A step of SMO moves two variables.
            state.steps += std::mem::take(&mut self.moves).div_ceil(2);
            state.count(end - visited)?;
            visited = end;
        }
        members.copy_within(visited.., kept);
        members.truncate(kept + members.len() - visited);
        self.level += self.penalty * self.excess;
        let gap = (self.rise - self.fall).max(0.0);
        state.report(gap.into());
        if state.shrinks() {
            self.reach = REACH as f32 * gap;
        }
        self.trifle = TRIFLE * gap;
        Ok(gap)
    }

    /// Visits the members from `start` on, and moves those that stay up behind the `kept` ones.
    /// Returns how many are kept then.
    #[inline(always)]
    fn visit<S: Simd>(
        &mut self,
        simd: S,
        members: &mut [Member],
        start: usize,
        mut kept: usize,
        state: &mut Iterate,
    ) -> usize {
        let normal = &mut self.normal[..];
        let mut level = (self.level + self.penalty * self.excess) as f32;
        for i in start..members.len() {
            if let Some(ahead) = members.get(i + AHEAD) {
                ahead.point.prefetch();
            }
            let mut member = members[i];
            let gradient = member.gradient - member.point.dot(simd, normal) - level;
            let rise = if member.step < member.high { gradient } else { f32::NEG_INFINITY };
            let fall = if member.step > member.low { gradient } else { f32::INFINITY };
            self.rise = if rise > self.rise { rise } else { self.rise };
            self.fall = if fall < self.fall { fall } else { self.fall };
            let violation = if rise > -fall { rise } else { -fall };
            if violation > self.trifle {
                let step = (member.step + member.rate * gradient).max(member.low).min(member.high);
                let change = step - std::mem::replace(&mut member.step, step);
                member.point.add_to(normal, change);
                self.excess += f64::from(change);
                level = (self.level + self.penalty * self.excess) as f32;
                self.moves += 1;
            } else if violation < -self.reach {
                member.leave(state);
                continue;
            }
            members[kept] = member;
            kept += 1;
        }
        kept
    }
}

impl Member<'_> {
    /// Gives its variable the step.
    #[inline(always)]
    fn leave(&self, state: &mut Iterate) {
        if self.step != 0.0 {
            let variable = &mut state.dual.variables[self.v];
            variable.beta = match self.step {
                step if step == self.low => variable.low,
                step if step == self.high => variable.high,
                step => (variable.beta + f64::from(step)).clamp(variable.low, variable.high),
            };
        }
    }
}
