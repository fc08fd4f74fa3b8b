//! `smo completions`

use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::{Command, output};

/// Print a script that completes smo's commands and options in a shell
#[derive(Args)]
#[command(after_help = "\
Examples:
  source <(smo completions bash)
  smo completions fish > ~/.config/fish/completions/smo.fish")]
pub struct Completions {
    /// The shell to write for
    shell: Shell,
}

impl Completions {
    pub fn run(self) -> smo::Result<()> {
        // Through memory, because the generator panics if a write fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Command::command(), "smo", &mut script);
        output::write(None, |out| out.write_all(&script))
    }
}
