//! The range and the ticks of an axis.

/// A named range of values.
#[derive(Clone)]
pub struct Axis {
    pub name: String,
    least: f64,
    greatest: f64,
}

impl Axis {
    /// An axis that holds `values` with a little room on each side.
    pub fn around(name: String, values: impl Iterator<Item = f64> + Clone) -> Self {
        let least = values.clone().reduce(f64::min).unwrap_or(0.0);
        let greatest = values.reduce(f64::max).unwrap_or(0.0);
        let room = match 0.06 * greatest - 0.06 * least {
            0.0 => (0.5 * least.abs()).max(0.5),
            room => room,
        };
        Self { name, least: least - room, greatest: greatest + room }
    }

    /// The value at a share (0 to 1) of the way along.
    pub fn at(&self, share: f64) -> f64 {
        self.least * (1.0 - share) + self.greatest * share
    }

    /// How far along a value lies, from 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        (value - self.least) / (self.greatest - self.least)
    }

    /// Round values on the axis, at most `most` steps apart in all, each with its text.
    pub fn ticks(&self, most: u32) -> Vec<(f64, String)> {
        let rough = (self.greatest - self.least) / f64::from(most);
        let power = 10f64.powf(rough.log10().floor());
        let steps = [1.0, 2.0, 5.0].map(|times| times * power);
        let step = (steps.into_iter().find(|&step| step >= rough)).unwrap_or(10.0 * power);
        let first = (self.least / step).ceil();
        let values = (0..=most).map(|k| (first + f64::from(k)) * step);
        let values = values.filter(|&value| value <= self.greatest);
        values.map(|v| (v, crate::report::digits(v, 12))).collect()
    }
}
