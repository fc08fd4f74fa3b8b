//! What the data suggests about the options.

use std::collections::BTreeMap;

use smo::{Dataset, Label, Model, Params, Row, Task};

use crate::describe;
use crate::report::{digits, one_line};

/// A column this many times wider than another drowns it out.
const UNEVEN: f64 = 100.0;

/// An even sample of this many values is enough for a hint.
const SAMPLED_VALUES: usize = 500_000;

/// A hint, if some columns cover far wider ranges than others.
pub fn uneven_scales(data: &Dataset) -> Option<String> {
    let rows = data.rows();
    let mut ranges = BTreeMap::<u32, (f64, f64, usize)>::new();

    let sample = rows.iter().step_by(rows.stored_values() / SAMPLED_VALUES + 1);
    let count = sample.len();
    for (column, value) in sample.flat_map(Row::entries) {
        let (least, greatest, seen) = ranges.entry(column).or_insert((value, value, 0));
        (*least, *greatest, *seen) = (least.min(value), greatest.max(value), *seen + 1);
    }
    // Columns that are mostly left out, such as rare words, are narrow by chance.
    let common = (ranges.into_iter()).filter(|(_, (.., seen))| 2 * seen > count);
    let widths = common.map(|(column, (least, greatest, seen))| match seen < count {
        true => (column, greatest.max(0.0) - least.min(0.0)),
        // What varies only by rounding is constant.
        false if greatest - least < 1e-11 * greatest.abs().max(1.0) => (column, 0.0),
        false => (column, greatest - least),
    });
    let widths: Vec<_> = widths.filter(|&(_, width)| width > 0.0).collect();
    let narrowest = widths.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let widest = widths.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let [wide, narrow] = [widest, narrowest].map(|&(column, width)| {
        let name = one_line(&describe::feature(data.schema(), column));
        format!("{name} spans {}", digits(width, 3))
    });
    (widest.1 >= UNEVEN * narrowest.1).then(|| {
        format!("the columns have very different scales ({wide}, {narrow}); try --scale standard")
    })
}

/// What a model that has learnt nothing is no better than.
pub fn guess(task: Task) -> &'static str {
    match task.is_regression() {
        true => "always guessing the mean",
        false => "always guessing the commonest class",
    }
}

/// A warning for each weighted class that the data does not have.
pub fn absent_classes(labels: &[Label], params: &Params) -> Vec<String> {
    let named = params.class_weights.iter().map(|(label, _)| label);
    let absent = named.filter(|named| !labels.iter().any(|label| label.same_class(named)));
    let warning = |label: &Label| format!("there is no class {:?} to weight", label.text());
    absent.map(warning).collect()
}

/// A note, if nu-SVC could not keep to the nu that it was given.
pub fn raised_nu(model: &Model, params: &Params) -> Option<String> {
    let used = model.parts().summary.filter(|_| params.task == Task::NuSvc)?.nu;
    (used > params.nu).then(|| {
        let (asked, used) = (params.nu, digits(used, 3));
        format!(
            "nu = {asked} leaves no margin to speak of where the classes overlap, \
             so it was raised there, to at most {used}"
        )
    })
}
