//! The one problem that every task becomes.

use crate::memory::Buffer;

use std::ops::{Index, IndexMut};

use crate::kernel::{Id, Place, Terms, id_type};

id_type!(
    /// A variable's number in [`Dual::variables`].
    VariableId
);

impl Index<VariableId> for [Variable] {
    type Output = Variable;

    #[inline(always)]
    fn index(&self, v: VariableId) -> &Variable {
        &self[v.get()]
    }
}

impl IndexMut<VariableId> for [Variable] {
    #[inline(always)]
    fn index_mut(&mut self, v: VariableId) -> &mut Variable {
        &mut self[v.get()]
    }
}

/// Maximise Σ tᵥβᵥ - ½ ΣΣ βᵤβᵥ K(u, v), with each β within its bounds and the sum over each
/// group kept at its starting value.
#[derive(Clone, Default)]
pub(crate) struct Dual {
    /// The rows of the kernel matrix that take part.
    pub rows: Vec<u32>,
    /// One for each row, or two: variables `v` and `v + rows.len()` then share row `v`.
    pub variables: Buffer<Variable>,
    /// Where the second group of variables starts, if there are two.
    pub second_group: Option<usize>,
    /// If the variables start at zero, each group must first move this far in all.
    pub to_fill: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Variable {
    /// t. It is what the row's decision value would be if this variable were free.
    pub linear_term: f64,
    pub low: f64,
    pub high: f64,
    pub beta: f64,
}

impl Variable {
    /// A variable at zero that may go as far as `bound`, on either side of zero.
    pub fn up_to(bound: f64, linear_term: f64) -> Self {
        Self { linear_term, low: bound.min(0.0), high: bound.max(0.0), beta: 0.0 }
    }

    #[inline(always)]
    pub fn can_rise(&self) -> bool {
        self.beta < self.high
    }

    #[inline(always)]
    pub fn can_fall(&self) -> bool {
        self.beta > self.low
    }

    #[inline(always)]
    pub fn is_free(&self) -> bool {
        self.can_rise() & self.can_fall()
    }

    /// Moves by as much of `excess` as there is room for, takes that from it, and returns the step.
    pub fn take_up(&mut self, excess: &mut f64) -> f64 {
        let step = excess.clamp(self.low - self.beta, self.high - self.beta);
        if step != 0.0 {
            self.advance(step);
        }
        *excess -= step;
        step
    }

    /// Has `variables` take up `excess` in turn, the free ones first.
    pub fn share_out(variables: &mut [Self], mut excess: f64) {
        for only_free in [true, false] {
            for variable in variables.iter_mut().filter(|v| v.is_free() || !only_free) {
                variable.take_up(&mut excess);
            }
        }
    }

    /// Moves by `step`, landing exactly on a bound that is passed or missed only by rounding.
    #[inline(always)]
    pub fn advance(&mut self, step: f64) {
        let bound = if step > 0.0 { self.high } else { self.low };
        let reaches = (bound - self.beta).abs() <= step.abs() * (1.0 + 4.0 * f64::EPSILON);
        self.beta = if reaches { bound } else { self.beta + step };
    }
}

impl Dual {
    /// Every variable, with its number.
    #[inline(always)]
    pub(super) fn numbered(&self) -> impl Iterator<Item = (VariableId, &Variable)> {
        self.variables.iter().enumerate().map(|(v, variable)| (VariableId::new(v), variable))
    }

    /// The place of variable `v`'s row.
    #[inline(always)]
    pub(super) fn place(&self, v: VariableId) -> Place {
        let (v, rows) = (v.get(), self.rows.len());
        Place::new(if v < rows { v } else { v - rows })
    }

    pub(super) fn places(&self, variables: &[VariableId]) -> Vec<Place> {
        variables.iter().map(|&v| self.place(v)).collect()
    }

    /// The variables of the rows at `places`: each row's first, and then any second ones.
    pub(super) fn variables_at(&self, places: &[Place]) -> Vec<VariableId> {
        let mut variables = Vec::from_iter(places.iter().map(|place| VariableId::new(place.get())));
        if self.variables.len() > self.rows.len() {
            variables.extend(places.iter().map(|p| VariableId::new(p.get() + self.rows.len())));
        }
        variables
    }

    /// Whether a variable of the row at `place` is free.
    pub(super) fn has_free(&self, place: Place) -> bool {
        self.variables[place.get()..].iter().step_by(self.rows.len()).any(Variable::is_free)
    }

    #[inline(always)]
    pub(super) fn group(&self, v: VariableId) -> usize {
        usize::from(v.get() >= self.second_group.unwrap_or(usize::MAX))
    }

    pub(super) fn groups(&self) -> usize {
        1 + usize::from(self.second_group.is_some())
    }

    /// The sum of the variables of the row at `place`.
    #[inline(always)]
    pub(super) fn coefficient(&self, place: Place) -> f64 {
        let place = place.get();
        let second = self.variables.get(place + self.rows.len());
        self.variables[place].beta + second.map_or(0.0, |other| other.beta)
    }

    /// The objective, given each row's sum Kβ.
    pub(super) fn objective(&self, sums: &[f64]) -> f64 {
        let gain =
            |(variable, sum): (&Variable, &f64)| variable.beta * (variable.linear_term - sum / 2.0);
        self.variables.iter().zip(sums.iter().cycle()).map(gain).sum()
    }

    /// Moves the variables from zero to a feasible point near each row's coefficient in `betas`.
    pub fn start_near(&mut self, betas: &[f64]) {
        let (split, to_fill) = (self.second_group.unwrap_or(0), self.to_fill);
        let mut betas = betas.iter().cycle();
        let (first, second) = self.variables.split_at_mut(split);
        for group in [first, second].into_iter().filter(|group| !group.is_empty()) {
            // Of a row's two variables, only one can move the way of its coefficient.
            let own = |(v, &beta): (&Variable, &f64)| {
                if beta * (v.low + v.high) > 0.0 { beta } else { 0.0 }
            };
            let wishes = Vec::from_iter(group.iter().zip(&mut betas).map(own));
            let total = to_fill.copysign(group[0].low + group[0].high);
            let stretch = Some(total / wishes.iter().sum::<f64>()).filter(|s| s.is_normal());
            for (variable, wish) in group.iter_mut().zip(wishes) {
                let (wish, bound) = (wish * stretch.unwrap_or(1.0), variable.low + variable.high);
                // One that rounding left just short of its bound would take a step of its own.
                variable.advance(if wish / bound > 1.0 - 1e-9 { bound } else { wish });
            }
            let excess = total - group.iter().map(|variable| variable.beta).sum::<f64>();
            Variable::share_out(group, excess);
        }
    }

    /// The rows whose coefficients are not zero.
    pub fn terms(&self) -> Terms {
        Terms::<Place>::of(self.coefficients()).renamed(&self.rows)
    }

    /// Every row's [`Dual::coefficient`].
    pub fn coefficients(&self) -> impl ExactSizeIterator<Item = f64> {
        (0..self.rows.len()).map(|place| self.coefficient(Place::new(place)))
    }
}

/// The KKT gap of one group of variables, each with its row's sum Kβ.
pub(crate) fn kkt_gap(variables: impl Iterator<Item = (Variable, f64)>) -> f64 {
    let mut extremes = Extremes::NONE;
    variables.for_each(|(variable, sum)| extremes.include(Extremes::of(&variable, sum)));
    extremes.gap()
}

/// The extremes of the gradient t - Kβ in one group: m and M of Fan, Chen and Lin (2005). The KKT
/// conditions hold when `rise` is at most `fall`.
#[derive(Clone, Copy)]
pub(super) struct Extremes {
    /// The greatest among variables that can rise.
    pub rise: f64,
    /// The least among variables that can fall.
    pub fall: f64,
}

impl Extremes {
    pub const NONE: Self = Self { rise: f64::NEG_INFINITY, fall: f64::INFINITY };

    /// Those of a single variable.
    #[inline(always)]
    pub fn of(variable: &Variable, sum: f64) -> Self {
        let gradient = variable.linear_term - sum;
        // Looked up, because a branch here would be mispredicted half of the time.
        Self {
            rise: gradient + [f64::NEG_INFINITY, 0.0][usize::from(variable.can_rise())],
            fall: gradient + [f64::INFINITY, 0.0][usize::from(variable.can_fall())],
        }
    }

    #[inline(always)]
    pub fn include(&mut self, other: Self) {
        self.rise = if other.rise > self.rise { other.rise } else { self.rise };
        self.fall = if other.fall < self.fall { other.fall } else { self.fall };
    }

    pub fn gap(self) -> f64 {
        (self.rise - self.fall).max(0.0)
    }

    /// Of a single variable: whether it can move either way.
    #[inline(always)]
    pub fn is_free(self) -> bool {
        self.rise == self.fall
    }

    /// Of a single variable: how far it is from violating the KKT conditions. A free one has none.
    #[inline(always)]
    pub fn slack(self, level: f64) -> f64 {
        let (above, below) = (level - self.rise, self.fall - level);
        if above < below { above } else { below }
    }

    /// Halfway between them, or the only one there is.
    pub fn middle(self) -> f64 {
        match (self.rise.is_finite(), self.fall.is_finite()) {
            (true, true) => self.rise / 2.0 + self.fall / 2.0,
            (true, false) => self.rise,
            (false, true) => self.fall,
            (false, false) => 0.0,
        }
    }
}
