//! The command line. Each subcommand has a module of its name; the rest are what they share.

mod completions;
mod export;
mod inspect;
mod plot;
mod predict;
mod train;
mod tune;

mod advice;
mod describe;
mod destination;
mod input;
mod output;
mod progress;
mod report;
mod scores;
mod settings;
#[cfg(unix)]
mod signals;
mod streams;
mod validation;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{Args, Parser};
use smo::Error;

use report::Report;

/// Support vector machines: from a table of measurements to a model, a picture and a C header
#[derive(Parser)]
#[command(name = "smo", version, args_override_self = true, max_term_width = 100)]
#[command(after_help = "\
Examples:
  smo tune data.csv model.smo               Find good settings and save the model
  smo predict new.csv model.smo labels.txt  Label new rows
  smo plot data.csv model.smo > model.svg   See what it learnt
  smo export model.smo > model.h            Use it from C

Exit status: 0 for success, 1 for bad data or a fit that did not converge, 2 for bad usage.")]
enum Command {
    Tune(tune::Tune),
    Train(train::Train),
    Predict(predict::Predict),
    Inspect(inspect::Inspect),
    Plot(plot::Plot),
    Export(export::Export),
    Completions(completions::Completions),
}

/// How a command that computes and reports runs.
#[derive(Args, Default)]
#[command(next_help_heading = None)]
struct Manner {
    /// Threads to use [default: OMP_NUM_THREADS, or one per core]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    threads: usize,
    /// Report as one JSON object
    #[arg(long)]
    json: bool,
    /// No report, hints or progress; --json still reports
    #[arg(short, long)]
    quiet: bool,
}

impl Manner {
    /// Prints the report: on standard error, if another result has standard output.
    fn report(&self, report: Report, displaced: bool) -> smo::Result<()> {
        if self.quiet && !self.json {
            Ok(())
        } else if displaced {
            _ = std::io::stderr().write_all(report.render(self.json).as_bytes());
            Ok(())
        } else {
            report.print(self.json)
        }
    }

    fn hint(&self, hint: impl std::fmt::Display) {
        if !self.quiet {
            report::say(hint);
        }
    }
}

fn main() -> ExitCode {
    let outcome = match Command::parse_from(settings::respell(std::env::args_os())) {
        Command::Tune(command) => command.run(),
        Command::Train(command) => command.run(),
        Command::Predict(command) => command.run(),
        Command::Inspect(command) => command.run(),
        Command::Plot(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::Completions(command) => command.run(),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has all that it wants, as `head` has.
        Err(Error::Io { cause, .. }) if cause.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            report::say(input::explain(&error));
            let usage = matches!(error, Error::Parameter(_));
            ExitCode::from(if usage { 2 } else { 1 })
        }
    }
}
