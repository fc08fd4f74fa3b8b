//! A progress bar on standard error, for work that turns out to be long.

use std::io::{IsTerminal, stderr};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use smo::Control;

use crate::Manner;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);
const STEPS: u64 = 1000;

/// Shown only on a terminal, and wiped when dropped.
pub struct Progress {
    bar: ProgressBar,
    start: Instant,
    wanted: bool,
}

impl Progress {
    /// A bar that shows the share done.
    fn share(verb: &str, quiet: bool) -> Self {
        Self::new(&format!("{verb} {{wide_bar}} {{percent}}% {{elapsed}}"), quiet)
    }

    /// A count of rows, for a stream whose length is not known.
    pub fn rows(verb: &str, quiet: bool) -> Self {
        Self::new(&format!("{verb}: {{human_pos}} rows in {{elapsed}}"), quiet)
    }

    fn new(template: &str, quiet: bool) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are ours");
        let bar = ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden());
        Self {
            bar: bar.with_style(style),
            start: Instant::now(),
            wanted: !quiet && stderr().is_terminal(),
        }
    }

    /// Moves the bar on; it never goes back.
    pub fn reach(&self, position: u64) {
        if self.wanted && self.start.elapsed() > PATIENCE {
            if self.bar.is_hidden() {
                self.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            self.bar.set_position(position.max(self.bar.position()));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Runs `work` under a bar, and returns its result with the seconds that it took.
pub fn timed<T>(
    verb: &str,
    manner: &Manner,
    work: impl FnOnce(&Control) -> smo::Result<T>,
) -> smo::Result<(T, f64)> {
    let progress = Progress::share(verb, manner.quiet);
    let report = |share: f64| progress.reach((share * STEPS as f64) as u64);
    let control = Control {
        threads: manner.threads,
        progress: progress.wanted.then_some(&report),
        cancelled: None,
    };
    let start = Instant::now();
    let result = work(&control)?;
    Ok((result, start.elapsed().as_secs_f64()))
}
