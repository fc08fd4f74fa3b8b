//! The coordinates in which kernels are evaluated.
//!
//! Rows are centred (where the kernel allows it), scaled and renumbered, so that every kernel
//! becomes a function of `bias(u) + bias(v) + u·v`: see [`Coordinates::bias`].

use std::f64::consts::LOG2_E;

use crate::data::{ColumnMap, Floats, Rows, StoredRow};
use crate::kernel::function::Kernel;
use crate::kernel::vector::Real;
use crate::memory::Buffer;

/// Rows with at least this share of non-zeros are multiplied as dense ones.
const DENSE_SHARE: f64 = 0.25;
/// Such rows are sparse after all if less than this share of values differs from its column's
/// median.
const CENTRED_SHARE: f64 = 1.0 / 6.0;
/// A sparse column is kept in panels if at least this share of rows has it; rarer ones are indexed.
const COMMON_SHARE: f64 = 1.0 / 16.0;
/// Bounds the size of a packed source, however thinly its entries are spread.
const MOST_COMMON: usize = 1024;
/// So few values cost less to multiply than to index,
const FEW_VALUES: usize = 4096;
/// and so do full rows that are narrower than this.
const LEAST_SPARSE_WIDTH: usize = 32;
/// The rows that a centre is the median of: fewer, if they would have more than this many values.
const CENTRE_SAMPLE: usize = 31;
const CENTRE_VALUES: usize = 1 << 15;

/// The sources across one line of indicators.
pub(crate) const LINE: usize = 64;

pub(crate) const NO_SLOT: u32 = u32::MAX;

/// How rows become [`Points`](crate::kernel::layout::Points). A column's place in a point is its
/// slot.
pub(crate) struct Coordinates {
    pub kernel: Kernel,
    pub scale: f64,
    /// Subtracted from the first slots.
    pub centre: Vec<f64>,
    /// Each column's slot, commonest first; `None` for dense points, whose slots are the columns.
    pub slots: Option<ColumnMap<u32>>,
    /// The number of slots.
    pub width: usize,
    /// The slots below this are kept in panels.
    pub common: usize,
    /// The only value besides zero, in rows such as one-hot codes: see
    /// [`Indicators`](super::indicators::Indicators).
    pub indicator: Option<f64>,
    /// The multiply-adds in a typical dot product.
    pub cost: usize,
}

impl Coordinates {
    /// Those that suit `rows`, judged by their values and not by how they are stored.
    pub fn new(kernel: Kernel, rows: &Rows) -> Self {
        let mut coordinates = Self {
            kernel,
            scale: match kernel {
                Kernel::Rbf { gamma } => gamma.sqrt() * (2.0 * LOG2_E).sqrt(),
                _ => kernel.gamma().map_or(1.0, f64::sqrt),
            },
            centre: Vec::new(),
            slots: None,
            width: 0,
            common: 0,
            indicator: None,
            cost: 1,
        };
        if kernel == Kernel::Precomputed || rows.is_empty() {
            return coordinates;
        }
        coordinates.indicator = (rows.len() > LINE).then(|| only_value(rows)).flatten();
        let features = rows.features();
        let is_few = rows.len().max(8) * features <= FEW_VALUES;
        if coordinates.indicator.is_some() || !(is_few || is_dense(rows)) {
            coordinates.number_slots(rows);
            return coordinates;
        }
        coordinates.centre_on(rows, 0..features as u32);
        (coordinates.width, coordinates.common, coordinates.cost) = (features, features, features);
        // Standardised counts and codes are sparse again, once their medians are taken away.
        if !is_few && (LEAST_SPARSE_WIDTH..=MOST_COMMON).contains(&features) {
            let centre = &coordinates.centre;
            let if_empty = centre.iter().filter(|&&centre| centre != 0.0).count();
            let off_centre = |row: StoredRow| {
                row.entries().fold(if_empty, |count, (column, value)| {
                    let centre = centre[column as usize];
                    count + usize::from(value != centre) - usize::from(centre != 0.0)
                })
            };
            let entries = sampled_mean(rows, off_centre);
            if entries < CENTRED_SHARE * features as f64 {
                coordinates.number_slots(rows);
                coordinates.cost = sparse_cost(entries);
            }
        }
        coordinates
    }

    fn number_slots(&mut self, rows: &Rows) {
        let mut counts = ColumnMap::new(rows, 0u32);
        let mut count = |column, value: f64| *counts.at(column) += u32::from(value != 0.0);
        if let (Floats::F64(values), [_, ..], columns) = rows.arrays() {
            // Much quicker than row by row.
            for (&column, &value) in columns.iter().zip(values) {
                count(column, value);
            }
        } else {
            rows.stored_rows().flat_map(StoredRow::entries).for_each(|(j, value)| count(j, value));
        }
        let used: Buffer<(u32, u32)> = counts.entries().filter(|used| used.1 > 0).collect();
        let share = |used: &(u32, u32)| f64::from(used.1) / rows.len() as f64;
        let common_share = match self.indicator {
            None => COMMON_SHARE,
            // A line of indicators costs so little that, with few columns, every one gets its own.
            Some(_) if used.len() <= MOST_COMMON / 2 => 0.0,
            Some(_) => COMMON_SHARE / 32.0,
        };
        // Only the common columns need an order.
        let mut common = Vec::from_iter(used.iter().filter(|used| share(used) >= common_share));
        common.sort_by_key(|used| std::cmp::Reverse(used.1));
        let rare = used.iter().filter(|used| share(used) < common_share);
        let ordered = common.iter().copied().chain(rare);
        let mut slots = ColumnMap::new(rows, NO_SLOT);
        for (slot, &(column, _)) in (0..).zip(ordered.clone()) {
            *slots.at(column) = slot;
        }
        self.slots = Some(slots);
        self.width = used.len();
        self.common = common.len().min(MOST_COMMON);
        let entries: f64 = ordered.map(share).sum();
        // Indicators are bytes, four to a lane.
        self.cost = sparse_cost(if self.indicator.is_some() { entries / 4.0 } else { entries });
        // Any other column's median is zero.
        let usual = common.iter().take_while(|used| share(used) > 0.5);
        self.centre_on(rows, usual.map(|used| used.0));
    }

    /// Medians, unlike means, ignore outliers, keep whole numbers whole and make 0/1 data sparser.
    fn centre_on(&mut self, rows: &Rows, columns: impl Iterator<Item = u32>) {
        let shifts_freely = matches!(self.kernel, Kernel::Linear | Kernel::Rbf { .. });
        let affordable = (CENTRE_VALUES / columns.size_hint().0.max(1)).clamp(5, CENTRE_SAMPLE);
        let count = (rows.len() / 16).min(affordable) | 1;
        let median = |column| {
            let mut sample = [0.0; CENTRE_SAMPLE];
            let sample = &mut sample[..count];
            for (i, value) in sample.iter_mut().enumerate() {
                *value = rows.stored_row(i * rows.len() / count).get(column);
            }
            *sample.select_nth_unstable_by(count / 2, f64::total_cmp).1
        };
        let centre = |column| if shifts_freely { median(column) } else { 0.0 };
        self.centre = columns.map(centre).collect();
    }

    /// A point's own share of the sum that the kernel is a function of. For RBF the sum is
    /// log2 K; for the others it is `gamma u·v + coef0`.
    #[inline(always)]
    pub fn bias(&self, squared_length: f64) -> f64 {
        match self.kernel {
            Kernel::Rbf { .. } => -squared_length / 2.0,
            _ => self.kernel.coef0().map_or(0.0, |coef0| coef0 / 2.0),
        }
    }

    /// That same sum straight from two rows, for RBF and precomputed kernels.
    pub fn plain_product(&self, query: StoredRow, source: StoredRow) -> f64 {
        match self.kernel {
            Kernel::Rbf { gamma } => {
                Kernel::squared_distance(query.entries(), source.entries()) * -gamma * LOG2_E
            }
            _ => source.entries().map(|(j, one)| one * query.get(j)).sum(),
        }
    }

    pub fn is_rbf(&self) -> bool {
        matches!(self.kernel, Kernel::Rbf { .. })
    }

    /// The work of one kernel value, in multiply-adds.
    pub fn cost(&self) -> usize {
        const FUNCTION: usize = 10;
        self.cost + FUNCTION
    }

    /// A point's size: no kernel value exceeds the product of its two points' sizes.
    #[inline]
    pub fn size(&self, squared_length: f64) -> f64 {
        match self.kernel {
            Kernel::Linear => squared_length.sqrt(),
            Kernel::Polynomial { coef0, degree, .. } => {
                (squared_length + coef0.abs()).sqrt().powi(degree as i32)
            }
            Kernel::Sigmoid { coef0, .. } => (squared_length + coef0.abs() + 1.0).sqrt(),
            Kernel::Rbf { .. } | Kernel::Precomputed => 1.0,
        }
    }

    /// With an indicator: what a slot in common adds to the dot product of two points.
    #[inline(always)]
    pub fn indicator_product<T: Real>(&self) -> f64 {
        T::of(self.indicator.unwrap_or_default() * self.scale).wide().powi(2)
    }

    /// With an indicator: the one coordinate that sources can have at `slot`.
    #[inline(always)]
    pub fn indicator_at(&self, slot: u32) -> f64 {
        let indicator = self.indicator.unwrap_or_default() * self.scale;
        match self.centre.get(slot as usize) {
            Some(&centre) if centre != 0.0 => -indicator,
            _ => indicator,
        }
    }
}

/// The one value other than zero, if there is just one and rows have few enough to count in a byte.
fn only_value(rows: &Rows) -> Option<f64> {
    let mut values = rows
        .stored_rows()
        .flat_map(StoredRow::entries)
        .map(|entry| entry.1)
        .filter(|&value| value != 0.0);
    let first = values.next()?;
    const MOST_PER_ROW: usize = 200;
    let count = values.try_fold(1, |count, value| (value == first).then_some(count + 1))?;
    (count <= MOST_PER_ROW * rows.len()).then_some(first)
}

fn is_dense(rows: &Rows) -> bool {
    let enough = DENSE_SHARE * rows.features() as f64;
    let non_zeros = |row: StoredRow| row.entries().filter(|entry| entry.1 != 0.0).count();
    // The sample could mislead, but never into a copy far larger than the rows.
    rows.stored_values() as f64 >= enough / 2.0 * rows.len() as f64
        && sampled_mean(rows, non_zeros) >= enough
}

/// The mean of `count` over an even sample of the rows.
fn sampled_mean(rows: &Rows, count: impl Fn(StoredRow) -> usize) -> f64 {
    const SAMPLE: usize = 128;
    const SAMPLED_VALUES: usize = 1 << 16;
    let step = rows.len().div_ceil(SAMPLE).max(rows.stored_values() / SAMPLED_VALUES);
    let sample = (0..rows.len()).step_by(step.min(rows.len().div_ceil(8)));
    sample.clone().map(|i| count(rows.stored_row(i))).sum::<usize>() as f64 / sample.len() as f64
}

/// An entry of a sparse point costs two multiply-adds, because each needs a load of its own.
fn sparse_cost(entries: f64) -> usize {
    1 + (2.0 * entries) as usize
}
