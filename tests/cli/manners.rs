//! Help, completions, pipes, signals and the terminal.

use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::command::{Folder, Ran, SMO};
use crate::common::program;
use crate::predict::SIGN;

const COMMANDS: [&str; 7] =
    ["tune", "train", "predict", "inspect", "plot", "export", "completions"];
/// Generous, so that a busy machine passes. A process that ignores a signal never ends.
const PATIENCE: Duration = Duration::from_secs(20);

fn wait_until(mut done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !done() {
        assert!(start.elapsed() < PATIENCE);
        std::thread::sleep(Duration::from_millis(5));
    }
}

#[test]
fn help_has_examples_and_the_reference_has_every_option() {
    let folder = Folder::new();
    let reference = include_str!("../../docs/command-line.md");
    assert!(folder.smo("--help").ok().contains("Examples:"));
    for command in COMMANDS {
        let help = folder.smo(&format!("{command} --help")).ok();
        assert_eq!(folder.smo(&format!("{command} -h")).ok(), help);
        let (options, examples) = help.split_once("Examples:").unwrap();
        assert!(examples.contains(&format!("smo {command} ")));
        for option in options.split([' ', '\n']).filter(|w| w.starts_with("--")) {
            let option = option.trim_end_matches([',', ';']);
            assert!(reference.contains(option), "{command} {option}");
        }
    }
    folder.smo("").refused(2, &["Usage"]);
}

#[test]
fn completions_offer_the_options() {
    let Some(bash) = program("bash") else { return };
    let folder = Folder::new();
    folder.write("smo.bash", folder.smo("completions bash").ok());
    let script = "source smo.bash; COMP_WORDS=(smo train --ker); COMP_CWORD=2; \
                  _smo smo --ker train; echo ${COMPREPLY[@]}";
    assert_eq!(Ran::of(folder.command(bash, "-c").arg(script)).ok(), "--kernel\n");
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::new();
    folder.write("model", SIGN);
    folder.write("data", "-1,1\n3,2\n");
    for arguments in [
        "predict data model -",
        "predict data model",
        "train data other",
        "inspect model",
        "export model",
        "plot data model",
        "completions zsh",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(folder.command(SMO, arguments).stdout(writer));
        assert_eq!((ran.status, &*ran.err), (Some(0), ""), "{arguments}");
    }
}

/// Starts a program, and gives it more rows than one batch without ever ending its input.
fn start_with_endless_input(folder: &Folder, signals: &str, arguments: &str) -> Child {
    folder.write("model", SIGN);
    let mut command = folder.command("env", &format!("--default-signal {signals}"));
    command.arg(SMO).args(arguments.split(' '));
    let command = command.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    std::thread::spawn(move || while input.write_all(&b"1,2\n".repeat(10_000)).is_ok() {});
    child
}

#[test]
fn predictions_stream_before_the_input_ends() {
    let folder = Folder::new();
    let mut child = start_with_endless_input(&folder, "", "predict - model -");
    let mut first = [0; 4];
    child.stdout.take().unwrap().read_exact(&mut first).unwrap();
    assert_eq!(&first, b"2\n2\n");
    assert!(child.wait().unwrap().success());
}

#[cfg(unix)]
#[test]
fn an_interruption_leaves_the_old_file_and_no_other() {
    use std::os::unix::process::ExitStatusExt;
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
        let folder = Folder::new();
        folder.write("out", "old");
        let mut child = start_with_endless_input(&folder, "", "predict - model out");
        let written = |name: &String| folder.path(name).metadata().is_ok_and(|m| m.len() > 9999);
        wait_until(|| folder.list().iter().any(written));
        let kill = format!("kill -{signal} {}", child.id());
        Ran::of(folder.command("sh", "-c").arg(kill)).ok();
        wait_until(|| child.try_wait().unwrap().is_some());
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(folder.list(), ["model", "out"]);
        assert_eq!(folder.read("out"), "old");
    }
}

#[cfg(unix)]
#[test]
fn an_ignored_signal_stays_ignored() {
    use std::os::unix::process::ExitStatusExt;
    let folder = Folder::new();
    let mut child =
        start_with_endless_input(&folder, "--ignore-signal=HUP,INT", "predict - model out");
    wait_until(|| folder.list().len() > 1);
    for signal in ["HUP", "INT", "TERM"] {
        Ran::of(folder.command("sh", "-c").arg(format!("kill -{signal} {}", child.id()))).ok();
    }
    wait_until(|| child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
}

#[test]
fn commands_run_where_no_thread_can_start() {
    let folder = crate::folder();
    for arguments in ["tune motors.csv model", "predict motors.csv model out", "export model h"] {
        // No system has room for such a stack.
        Ran::of(folder.command(SMO, arguments).env("RUST_MIN_STACK", (1u64 << 60).to_string()))
            .ok();
    }
    assert_eq!(folder.read("out").lines().count(), 180);
}

#[cfg(target_os = "linux")]
#[test]
fn progress_shows_only_on_a_terminal() {
    let Some(script) = program("script") else {
        return;
    };
    let folder = Folder::new();
    folder.write("model", SIGN);
    folder.write("data", "1,2\n".repeat(400_000));
    // The file outlasts the pipe's buffer, so the pause starts only once `smo` is predicting.
    let slowly = format!("(cat data; sleep 0.6; cat data) | '{SMO}' predict - model out");
    let mut on_terminal = folder.command(script, "--quiet --return /dev/null --command");
    let shown = Ran::of(on_terminal.arg(&slowly).env("TERM", "xterm")).ok();
    assert!(shown.contains("predicting"), "{shown}");
    assert_eq!(Ran::of(folder.command("sh", "-c").arg(slowly)).err, "");
}
