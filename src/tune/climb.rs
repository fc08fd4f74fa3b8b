//! Which points a search tries. It climbs each open axis from the best point so far, for as long
//! as that looks worthwhile, and for each gamma follows a path of rising C in the same way.

use super::Candidate;
use super::axes::{Axes, Axis, Ladder, Point};
use super::paths::Path;
use super::score::{Estimate, Scorer};
use super::validate::Validator;
use crate::control::Control;
use crate::error::{Error, Result};
use crate::threads::Threads;
use crate::train::space::FeatureSpace;

/// A line that trails the best point goes on if this many more of its last gain would catch up.
const STEPS_TO_CATCH_UP: f64 = 3.0;
/// A line has begun to learn once it beats the guess by this many standard errors.
const CLEAR_OF_GUESS: f64 = 3.0;
/// The share of the loss that counts as a gain, and the standard errors that make a clear lead.
/// Steps get dearer with the rows, so both grow from the first value to the second, at so many.
const LEAST_GAIN: (f64, f64) = (0.002, 0.006);
const CLEAR_LEAD: (f64, f64) = (0.1, 2.0);
const MANY_ROWS: f64 = 5000.0;
/// If the tube or nu cuts the loss by this share, the best gamma may have moved too.
const GREAT_GAIN: f64 = 0.1;
/// About how many values an open axis gets, for reports of progress.
const TYPICAL_STEPS: usize = 4;

/// The axes other than C, as their places in a [`Point`].
type Coordinate = fn(&mut Point) -> &mut f64;
const GAMMA: Coordinate = |point| &mut point.gamma;
const SLACK: Coordinate = |point| &mut point.slack;

struct Trial {
    point: Point,
    estimate: Result<Estimate>,
}

pub(super) struct Climb<'a> {
    validator: Validator<'a>,
    scorer: &'a Scorer<'a>,
    axes: &'a Axes,
    control: &'a Control<'a>,
    /// In the order in which they were made. Other fields and arguments name them by place.
    trials: Vec<Trial>,
}

impl<'a> Climb<'a> {
    /// Every point tried, smoothest first. Fails if none has a score.
    pub fn run(
        validator: Validator<'a>,
        scorer: &'a Scorer<'a>,
        axes: &'a Axes,
        control: &'a Control<'a>,
    ) -> Result<Vec<Candidate>> {
        let mut climb = Self { validator, scorer, axes, control, trials: Vec::new() };
        let first = axes.first_points();
        first.iter().try_for_each(|&point| axes.params(point).check())?;
        for same_kernel in first.chunk_by(|a, b| a.gamma == b.gamma) {
            climb.try_kernel(same_kernel[0], 0)?;
        }
        climb.along(&axes.gamma, GAMMA)?;
        let before = climb.loss(climb.best());
        climb.along(&axes.slack, SLACK)?;
        if climb.loss(climb.best()) < (1.0 - GREAT_GAIN) * before {
            climb.along(&axes.gamma, GAMMA)?;
        }
        climb.refine()?;

        let mut trials = climb.trials;
        trials.sort_by(|a, b| a.point.partial_cmp(&b.point).unwrap_or(std::cmp::Ordering::Equal));
        if trials.iter().all(|trial| trial.estimate.is_err()) {
            return Err(trials.swap_remove(0).estimate.err().unwrap_or(Error::Cancelled));
        }
        let candidate = |Trial { point, estimate }| Candidate {
            params: axes.params(point),
            estimate: estimate.ok(),
        };
        Ok(trials.into_iter().map(candidate).collect())
    }

    /// Climbs an open axis from the best point: upwards, and unless that clearly paid, downwards.
    fn along(&mut self, axis: &Axis, coordinate: Coordinate) -> Result<()> {
        let Some(ladder) = axis.ladder() else { return Ok(()) };
        let origin = self.best();
        for direction in [1, -1] {
            let (mut line, mut point) = (vec![origin], self.trials[origin].point);
            while let Some(next) = ladder.beside(*coordinate(&mut point), direction)
                && self.is_promising(&line, ladder.is_usual(next))
            {
                let gamma = point.gamma;
                *coordinate(&mut point) = next;
                // A narrower kernel does best with the same C or less, and a wider one with more.
                let found = self.try_kernel(point, if point.gamma < gamma { 0 } else { -1 })?;
                point.c = self.trials[found].point.c;
                line.push(found);
            }
            if self.loss(self.best()) + self.noise() < self.loss(origin) && self.has_learnt(&line) {
                break;
            }
        }
        Ok(())
    }

    /// Where the best gamma stands out from its neighbours, tries half a step towards the better.
    fn refine(&mut self) -> Result<()> {
        let Some(ladder) = self.axes.gamma.ladder() else { return Ok(()) };
        let best = self.trials[self.best()].point;
        let [below, above] = [-1, 1].map(|direction| {
            let gamma = ladder.beside(best.gamma, direction);
            let beside =
                (0..self.trials.len()).filter(|&i| Some(self.trials[i].point.gamma) == gamma);
            beside.map(|i| self.loss(i)).fold(f64::INFINITY, f64::min)
        });
        if below.max(above) > self.loss(self.best()) + self.noise() && below.min(above).is_finite()
        {
            let (half, c_steps) = if below < above { (-0.5, 0) } else { (0.5, -1) };
            let gamma = ladder.at(f64::from(ladder.step_of(best.gamma)) + half);
            self.try_kernel(Point { gamma, ..best }, c_steps)?;
        }
        Ok(())
    }

    /// Tries the gamma of `point`, with the given values of the other axes or else from its own,
    /// and returns the best of those trials. An open C starts `c_steps` from the point's.
    fn try_kernel(&mut self, point: Point, c_steps: i32) -> Result<usize> {
        let Self { validator, axes, control, .. } = *self;
        let slacks = axes.slack.ladder().map_or_else(|| axes.slack.first(), |_| vec![point.slack]);
        let cs =
            axes.c.ladder().map_or_else(|| axes.c.first(), |c| c.pair_beside(point.c, c_steps));
        let before = self.trials.len();
        validator.run(control, slacks.len() * cs.len(), |threads| {
            validator.in_shared_space(&axes.params(point), threads, |space| {
                let mut follow =
                    |&slack| self.follow(space, Point { slack, ..point }, &cs, threads);
                slacks.iter().try_for_each(&mut follow)
            })
        })?;
        Ok(self.best_of(before..self.trials.len()))
    }

    /// Tries `point` at each of `cs`, and on an open axis further up and down.
    fn follow(
        &mut self,
        space: &FeatureSpace,
        point: Point,
        cs: &[f64],
        threads: Threads,
    ) -> Result<()> {
        let mut path = Path::new(self.validator, space);
        let mut line = self.extend(&mut path, point, cs, threads)?;
        let Some(ladder) = self.axes.c.ladder() else { return Ok(()) };
        while let Some(c) = self.next_c(ladder, &line, 1).filter(|_| !path.has_ended()) {
            line.extend(self.extend(&mut path, point, &[c], threads)?);
        }
        line.reverse();
        while line.last() == Some(&self.best_of(line.iter().copied()))
            && self.has_learnt(&line)
            && let Some(c) = self.next_c(ladder, &line, -1)
        {
            line.extend(self.extend(
                &mut Path::new(self.validator, space),
                point,
                &[c],
                threads,
            )?);
        }
        Ok(())
    }

    fn next_c(&self, ladder: &Ladder, line: &[usize], direction: i32) -> Option<f64> {
        let last = self.trials.get(*line.last()?).filter(|trial| trial.estimate.is_ok())?;
        ladder
            .beside(last.point.c, direction)
            .filter(|&c| self.is_promising(line, ladder.is_usual(c)))
    }

    /// Scores `point` at each of `cs`, and returns those trials.
    fn extend(
        &mut self,
        path: &mut Path,
        point: Point,
        cs: &[f64],
        threads: Threads,
    ) -> Result<Vec<usize>> {
        let points: Vec<Point> = cs.iter().map(|&c| Point { c, ..point }).collect();
        let params: Vec<_> = points.iter().map(|&point| self.axes.params(point)).collect();
        let before = self.trials.len();
        let (control, axes) = (self.control, self.axes);
        let report =
            |done: f64| control.report(share_done(axes, before as f64 + done * cs.len() as f64));
        let mut threads = threads;
        threads.control.progress = control.progress.map(|_| &report as _);
        for (point, answers) in points.into_iter().zip(path.extend(&params, threads)?) {
            let estimate = answers.map(|answers| self.scorer.estimate(&answers));
            let estimate = estimate.map(|estimate| self.scorer.penalised(estimate, point.slack));
            self.trials.push(Trial { point, estimate });
        }
        Ok((before..self.trials.len()).collect())
    }

    /// Whether a `line` of trials along one axis deserves a next step, which `is_usual` or not.
    fn is_promising(&self, line: &[usize], is_usual: bool) -> bool {
        let [.., previous, last] = *line else { return true };
        if is_usual && !self.has_learnt(line) {
            return true;
        }
        let rows = self.validator.splits.rows().len() as f64;
        let for_rows = |(least, most): (f64, f64)| (most * rows / MANY_ROWS).clamp(least, most);
        let gained_at = |place: usize| {
            let earlier = line[..place].iter().map(|&i| self.loss(i)).fold(f64::INFINITY, f64::min);
            self.loss(line[place]) < (1.0 - for_rows(LEAST_GAIN)) * earlier
        };
        let gain = self.loss(previous) - self.loss(last);
        let behind = self.loss(last) - self.loss(self.best());
        match (gained_at(line.len() - 1), is_usual) {
            (true, true) => behind <= self.noise().max(STEPS_TO_CATCH_UP * gain),
            // Such steps are costly, so the same gain again must give a clear lead.
            (true, false) => gain - behind > for_rows(CLEAR_LEAD) * self.noise(),
            // One step without a gain may be chance.
            (false, true) => gained_at(line.len() - 2) && behind <= self.noise(),
            (false, false) => false,
        }
    }

    fn has_learnt(&self, line: &[usize]) -> bool {
        let mut estimates = line.iter().filter_map(|&i| self.trials[i].estimate.as_ref().ok());
        estimates.any(|estimate| estimate.beats_guess_by(CLEAR_OF_GUESS))
    }

    fn loss(&self, trial: usize) -> f64 {
        self.trials[trial].estimate.as_ref().map_or(f64::INFINITY, Estimate::loss)
    }

    /// The standard error of the best score.
    fn noise(&self) -> f64 {
        self.trials[self.best()].estimate.as_ref().map_or(0.0, Estimate::noise)
    }

    fn best(&self) -> usize {
        self.best_of(0..self.trials.len())
    }

    /// Of equal scores, the smoothest.
    fn best_of(&self, trials: impl Iterator<Item = usize>) -> usize {
        let key = |trial: usize| (self.loss(trial), self.trials[trial].point);
        trials.reduce(|best, trial| if key(trial) < key(best) { trial } else { best }).unwrap_or(0)
    }
}

/// The share of a search that so many `trials` are: exact for a given grid, and else short of 1.
fn share_done(axes: &Axes, trials: f64) -> f64 {
    let open = [&axes.c, &axes.gamma].iter().filter(|axis| axis.ladder().is_some()).count();
    let share = trials / (axes.first_points().len() * TYPICAL_STEPS.pow(open as u32)) as f64;
    if open > 0 || axes.slack.ladder().is_some() { share.tanh() } else { share }
}
