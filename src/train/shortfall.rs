//! Why a decision function fell short of its optimum, in the user's own terms.

use super::cost_path::kernel_scale;
use super::example::Example;
use super::machine::Machine;
use super::params::Params;
use super::space::FeatureSpace;
use crate::data::{Label, Scale};
use crate::error::Error;
use crate::kernel::Kernel;
use crate::model::Task;
use crate::solver::Ending;

/// Kernel values beyond this come from features that were not scaled.
const LARGE_VALUES: f64 = 1e4;
/// A tolerance beyond this is no remedy.
const LOOSEST_TOLERANCE: f64 = 0.1;

/// `None` if `machine` is optimal, or stopped where it was asked to. `pair` names its classes.
pub(crate) fn shortfall(
    machine: &Machine,
    space: &FeatureSpace,
    params: &Params,
    examples: &[Example],
    pair: &[&Label],
) -> Option<Error> {
    let Params { task, tolerance, .. } = *params;
    let (cause, enough) = match machine.ending {
        Ending::Optimal | Ending::StepLimit => return None,
        Ending::NoMargin => return Some(overlap(machine, params, pair)),
        Ending::Unprovable(times) => {
            let least = round_up(2.0 * times * tolerance);
            (format!("the least tolerance that f64 can prove for it is {least:e}"), least)
        }
        Ending::Stalled if machine.gap.is_finite() => {
            ("it has stopped making headway".into(), round_up(2.0 * machine.gap))
        }
        Ending::Stalled => ("its sums are too large for f64".into(), f64::INFINITY),
    };

    let size = kernel_scale(space, examples).size;
    let mut remedies = Vec::new();
    if size > LARGE_VALUES {
        let remedy = match space.kernel {
            Kernel::Precomputed => "scale the matrix down",
            Kernel::Polynomial { .. } if params.scale != Scale::None => "lower gamma or the degree",
            _ => "scale the features",
        };
        remedies.push(format!("{remedy} (kernel values are about {size:.0e})"));
    }
    if enough <= LOOSEST_TOLERANCE
        || task.is_regression() && enough.is_finite() && size <= LARGE_VALUES
    {
        remedies.push(format!("try a tolerance of {enough:e}"));
    }
    if task.has_cost() {
        remedies.push(format!("try a C well below {}", readable(machine.c)));
    } else if task == Task::NuSvc {
        remedies.push(format!("try a nu above {}", params.nu));
    }
    if remedies.is_empty() {
        remedies.push("scale the row weights down".into());
    }
    let advice = format!("{cause}: {}", remedies.join(", or "));
    Some(Error::NotConverged { gap: machine.gap, tolerance, advice })
}

fn overlap(machine: &Machine, params: &Params, pair: &[&Label]) -> Error {
    let (rows, c) = (machine.report.at_bound, readable(machine.c));
    Error::data(match pair {
        [earlier, later] => format!(
            "classes {earlier} and {later} overlap, or all but, so they have no hard margin: \
             {rows} rows still violate it at C = {c}; use a finite C"
        ),
        _ => format!(
            "an infinite C needs every row within the tube of {}, \
             but {rows} are still outside at C = {c}; use a finite C or a wider tube",
            params.tube
        ),
    })
}

/// To one digit.
fn round_up(value: f64) -> f64 {
    let exponent = value.log10().floor();
    format!("{}e{exponent}", (value / 10f64.powf(exponent)).ceil()).parse().unwrap_or(value)
}

/// A short number as it is, and any other to two digits.
fn readable(value: f64) -> String {
    Some(value.to_string()).filter(|text| text.len() <= 6).unwrap_or_else(|| format!("{value:.1e}"))
}
