//! Newton's method in the primal, for tall rows.
//!
//! The hinge's corner is rounded over a width that falls from round to round. A variable is the
//! slope of its row's loss, so it crosses from bound to bound as the row crosses the corner, and
//! only the rows inside add to the Hessian. Each round centres the corners on the variables as it
//! finds them, which makes it a proximal step in the dual.

use fearless_simd::dispatch;

use super::hessian::newton_direction;
use super::state::{AHEAD, Iterate};
use super::{Method, Round};
use crate::error::Result;
use crate::kernel::{add_scaled, dot, simd};
use crate::memory::Buffer;
use crate::solver::dual::VariableId;

/// After the first round, the gap is this many times the corner's width. The last corner is this
/// share of the goal, because the gap spans a corner on each side of the level.
const NARROWING: f64 = 6.0;
const FINEST: f64 = 0.4;
/// A round takes the variables within this share of the gap of a violation, and at least this many
/// for each slot, without which the normal could run away between them.
const REACH: f64 = 0.5;
const LEAST_MEMBERS: usize = 16;
/// The rows for each slot that a round's first Hessians are judged from. Later ones take more.
const SAMPLE: usize = 30;
/// An approximate round ends when a step moves the rows by this mean square, in widths of the
/// corner.
const SETTLED: f64 = 0.03;
/// A fine round ends when the sums are true to this share of the goal.
const ACCURACY: f64 = 0.05;
/// A line search ends at this share of its first slope.
const FLAT: f64 = 0.2;
/// The most steps in a round, and trials in a line search.
const MOST_STEPS: usize = 100;
const MOST_TRIALS: usize = 30;
/// Each piece of a pass has a result of its own.
const MOST_PIECES: usize = 256;

pub(super) struct Primal {
    /// Of the primal objective: the normal behind the sums less that of the variables, and last,
    /// for the level, minus the variables' sum.
    gradient: Vec<f64>,
    /// The gap over the width of the next round's corners.
    narrowing: f64,
    /// The length of the longest point.
    longest: f64,
}

/// A variable in a round.
#[derive(Clone, Copy)]
struct Member {
    /// In the corner, which runs from 0 at the variable's lower bound to 1 at its upper.
    position: f64,
    /// The distance between those bounds.
    room: f64,
    /// How far a whole step moves the position.
    speed: f32,
    id: u32,
}

impl Member {
    /// The position after a step of `length`, and what that adds to the variable.
    #[inline(always)]
    fn after(&self, length: f64) -> (f64, f64) {
        let position = self.position + length * f64::from(self.speed);
        (position, self.room * (position.clamp(0.0, 1.0) - self.position.clamp(0.0, 1.0)))
    }
}

#[inline(always)]
fn is_inside(position: f64) -> bool {
    (position > 0.0) & (position < 1.0)
}

impl Primal {
    pub fn new(state: &Iterate) -> Self {
        let lengths = state.dual.rows.iter().map(|&id| state.points.squared_length(id));
        let longest = lengths.fold(0.0, f64::max).sqrt();
        Self { gradient: vec![0.0; state.width() + 1], narrowing: 1.0, longest }
    }

    /// Moves the members by a step of `length`, and the gradient with their variables.
    fn advance(&mut self, state: &Iterate, members: &mut [Member], length: f64) {
        let (points, width) = (state.points, state.width());
        let changes = by_pieces(state, members, |members| {
            let mut change = vec![0.0; width + 1];
            dispatch!(simd::level(), _simd => {
                for member in members {
                    let (position, step) = member.after(length);
                    member.position = position;
                    if step != 0.0 {
                        points.point(member.id).add_to(&mut change, step);
                        change[width] += step;
                    }
                }
            });
            change
        });
        changes.iter().for_each(|change| add_scaled(&mut self.gradient, -1.0, change));
    }

    /// The length of step at which the objective about stops falling along `direction`.
    fn search(
        &self,
        state: &Iterate,
        members: &mut [Member],
        direction: &[f64],
        corner: f64,
    ) -> f64 {
        let normal = &direction[..state.width()];
        let (first_slope, least_curvature) = (dot(&self.gradient, direction), dot(normal, normal));
        let (mut length, mut short, mut long) = (1.0, 0.0, f64::INFINITY);
        for _ in 0..MOST_TRIALS {
            let parts = by_pieces(state, members, |members| {
                members.iter().fold((0.0, 0.0), |(slope, curvature), member| {
                    let ((position, step), speed) = (member.after(length), f64::from(member.speed));
                    let room = member.room * f64::from(is_inside(position));
                    (slope + step * speed, curvature + room * speed * speed)
                })
            });
            let slope = first_slope
                + length * least_curvature
                + corner * parts.iter().map(|part| part.0).sum::<f64>();
            let curvature = least_curvature + corner * parts.iter().map(|part| part.1).sum::<f64>();
            if slope.abs() <= FLAT * first_slope.abs() {
                return length;
            }
            *(if slope < 0.0 { &mut short } else { &mut long }) = length;
            length = Some(length - slope / curvature)
                .filter(|&next| short < next && next < long)
                .unwrap_or(if long.is_finite() { short / 2.0 + long / 2.0 } else { 4.0 * short });
        }
        short
    }
}

impl Method for Primal {
    fn round(&mut self, state: &mut Iterate) -> Result<Round> {
        let width = state.width();
        let finest = FINEST * state.goal;
        let corner = (state.gap / std::mem::replace(&mut self.narrowing, NARROWING)).max(finest);
        let (mut members, variables) = members(state, corner);
        self.advance(state, &mut members, 1.0);

        let (mut change, mut round) = (vec![0.0; width + 1], Round::Stuck);
        let mut inside = Buffer::with_capacity(members.len());
        for step in 0..MOST_STEPS {
            // How far the sums of the variables can be from those that are kept.
            let normal = &self.gradient[..width];
            let error = self.longest
                * (dot(normal, normal).sqrt() + self.longest * self.gradient[width].abs());
            if error <= ACCURACY * state.goal {
                round = Round::Fine;
                break;
            } else if state.is_spent() {
                break;
            }
            inside.truncate(0);
            let is_curved = |member: &&Member| is_inside(member.position);
            inside.extend(members.iter().filter(is_curved).map(|m| (m.id, m.room / corner)));
            let sample = (SAMPLE * (width + 1)) << (step / 2).min(16);
            let Some(direction) = newton_direction(state, &inside, sample, &self.gradient) else {
                break;
            };
            let rounded = Vec::from_iter(direction.iter().map(|&x| x as f32));
            let direction = Vec::from_iter(rounded.iter().map(|&x| f64::from(x)));
            set_speeds(state, &mut members, &rounded, corner);
            let length = self.search(state, &mut members, &direction, corner);
            let gain = -length.max(1.0) * dot(&self.gradient, &direction);
            add_scaled(&mut change, length, &direction);
            add_scaled(&mut self.gradient[..width], length, &direction);
            self.advance(state, &mut members, length);
            state.steps += 1;
            state.count(2 * members.len() + inside.len().min(sample) * width / 16)?;
            let stiffness: f64 = inside.iter().map(|row| row.1).sum();
            let moved = gain / (stiffness * corner * corner);
            if corner > finest && moved < SETTLED {
                round = Round::Approximate;
                break;
            } else if length == 0.0 {
                break;
            }
        }
        for (member, &v) in members.iter().zip(&variables) {
            let variable = &mut state.dual.variables[v];
            variable.beta = match member.position {
                position if position >= 1.0 => variable.high,
                position => (variable.low + member.room * position.max(0.0)).min(variable.high),
            };
        }
        state.level += change[width];
        state.follow(&Vec::from_iter(change.iter().map(|&x| x as f32)))?;
        Ok(round)
    }
}

/// The variables of a round, each at the centre of its corner, and a whole step from its place.
fn members(state: &Iterate, corner: f64) -> (Buffer<Member>, Buffer<VariableId>) {
    let least = (LEAST_MEMBERS * (state.width() + 1)).min(state.dual.variables.len());
    let mut reach = REACH * state.gap.max(corner);
    while reach.is_normal() && state.near(reach).take(least).count() < least {
        reach *= 4.0;
    }
    let mut members = Buffer::with_capacity(state.dual.variables.len());
    let mut variables = Buffer::with_capacity(state.dual.variables.len());
    for (v, variable, gradient) in state.near(reach) {
        let room = variable.high - variable.low;
        let (position, speed) = ((variable.beta - variable.low) / room, gradient / corner);
        members.push(Member { position, room, speed: speed as f32, id: state.id(v) });
        variables.push(v);
    }
    (members, variables)
}

/// Sets how fast each member moves along `direction`, whose last value is the level's.
fn set_speeds(state: &Iterate, members: &mut [Member], direction: &[f32], corner: f64) {
    let (points, width) = (state.points, state.width());
    let rate = (-1.0 / corner) as f32;
    by_pieces(state, members, |members| {
        dispatch!(simd::level(), simd => {
            for i in 0..members.len() {
                if let Some(ahead) = members.get(i + 2 * AHEAD) {
                    points.point(ahead.id).prefetch();
                }
                let product = points.point(members[i].id).dot(simd, direction);
                members[i].speed = rate * (product + direction[width]);
            }
        });
    });
}

/// The results of `job` on each piece of `members`, in order.
fn by_pieces<R: Send + Default>(
    state: &Iterate,
    members: &mut [Member],
    job: impl Fn(&mut [Member]) -> R + Sync,
) -> Vec<R> {
    let pieces = members.chunks_mut(state.piece().max(members.len() / MOST_PIECES));
    let mut pieces = Vec::from_iter(pieces.map(|piece| (piece, R::default())));
    state.threads.pieces(&mut pieces, 1, |_, piece| piece[0].1 = job(piece[0].0));
    pieces.into_iter().map(|piece| piece.1).collect()
}
