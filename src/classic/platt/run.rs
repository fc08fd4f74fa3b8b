//! A whole run: the C's outer loop, the check of its answer, and the finisher if that fails.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::State;
use super::algorithm::{Lookup, Platt};
use super::tracked::Tracked;
use crate::classic::finish::{Fit, optimum, worst_violation};
use crate::classic::watch::Watch;
use crate::classic::{Sample, Settings};
use crate::control::Control;
use crate::error::Error;

/// A source of random numbers that gives the same ones for a seed on every machine.
pub fn seeded(seed: u64) -> impl FnMut() -> u32 {
    let mut generator = Xoshiro256PlusPlus::seed_from_u64(seed);
    move || generator.next_u32()
}

/// Trains with Platt's SMO. If the C's loop ends within the tolerance, the alphas and b are the
/// C's to the bit. If it ends elsewhere or stalls, the main solver finishes from there.
///
/// `random` stands for the C's `rand`: see [`seeded`].
pub fn train_platt(
    sample: Sample,
    settings: Settings,
    mut random: impl FnMut() -> u32,
    control: &Control,
) -> Result<Fit, Error> {
    settings.check()?;
    sample.check_for_loop()?;
    let (mut alpha, mut b) = (vec![0.0; sample.rows()], 0.0);
    let mut platt = Platt {
        sample,
        settings,
        state: State { alpha: &mut alpha, b: &mut b, errors: &mut vec![0.0; sample.rows()] },
        lookup: Tracked::new(sample, settings.c),
    };
    let ended = outer_loop(&mut platt, &mut random, Watch::new(sample, settings, control))?;
    let mut lookup = platt.lookup;
    let decision = |row| lookup.sum(&alpha, row) - b;
    if ended && worst_violation(sample, settings, &alpha, decision) <= settings.tolerance {
        return Ok(Fit::new(sample, alpha, b, false));
    }
    drop(lookup);
    optimum(sample, settings, &alpha, control)
}

/// Passes over all rows, with passes over the unbound ones in between until those settle.
/// Says whether it ended by itself.
fn outer_loop(
    platt: &mut Platt<Tracked>,
    random: &mut impl FnMut() -> u32,
    mut watch: Watch,
) -> Result<bool, Error> {
    let rows = platt.sample.rows();
    let mut all_rows = true;
    loop {
        let (mut start, mut moved) = (0, false);
        while let Some(row) = match all_rows {
            true => (start < rows).then_some(start),
            false => platt.lookup.next_unbound(start),
        } {
            moved |= platt.examine(row, random);
            if watch.has_stalled(platt.state.alpha)? {
                return Ok(false);
            }
            start = row + 1;
        }
        if all_rows && !moved {
            return Ok(true);
        }
        all_rows = !moved;
    }
}
