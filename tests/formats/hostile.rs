//! The command line on a machine short of memory or disk, with files that claim too much.
#![cfg(all(target_os = "linux", feature = "cli"))]

use std::fs;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output};

use tempfile::TempDir;

use crate::fuzz_checks::sealed;
use crate::packed::pack;
use crate::support::gzip;

/// A folder of files, and a shell in it with 400 MB of address space.
struct Machine(TempDir);

impl Machine {
    fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in files {
            fs::write(folder.path().join(name), bytes).unwrap();
        }
        Self(folder)
    }

    fn run(&self, script: &str) -> Output {
        let script = format!("ulimit -v 400000; ulimit -c 0; {script}");
        let mut shell = Command::new("timeout");
        (shell.args(["300", "sh", "-c", &script]).current_dir(&self.0))
            .env("SMO", env!("CARGO_BIN_EXE_smo"))
            .env("OMP_NUM_THREADS", "2");
        shell.output().unwrap()
    }

    #[track_caller]
    fn prints(&self, script: &str) -> String {
        let output = self.run(script);
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn refuses(&self, script: &str, cause: &str) {
        let output = self.run(script);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(cause), "{script}: {output:?}");
    }

    fn file(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }
}

#[test]
fn an_index_of_two_billion_trains_and_predicts() {
    let data = b"-1 1:9\n-1 1:8\n1 2000000000:9\n1 2000000000:8\n";
    let machine = Machine::with(&[("data", data)]);
    for options in ["-t 0", "-g 0.1", "-g 0.1 --scale standard", "-t 0 --format libsvm"] {
        machine.prints(&format!("$SMO train --json {options} data model && $SMO inspect model"));
        machine.prints("$SMO predict data model out");
        assert_eq!(machine.file("out"), b"-1\n-1\n1\n1\n", "{options}");
    }
}

#[test]
fn a_regression_target_is_not_taken_for_classes() {
    let data: String = (0..100_000).map(|i| format!("{},{i}.5\n", i % 7)).collect();
    let machine = Machine::with(&[("data", data.as_bytes())]);
    machine.refuses("$SMO train data model", "train a regression");
}

#[test]
fn gzip_bombs_end_in_an_error() {
    // Members of about a megabyte each, 8 GB in all.
    let bomb = |piece: &str| gzip(piece.repeat((1 << 20) / piece.len())).repeat(8_000);
    let comment = format!("# {}\n", "-".repeat(999));
    for (piece, cause) in [
        ("\0", "longer than the limit"),
        ("\n", "unpacks to more than"),
        (&comment, "unpacks to more than"),
        ("1 1:1 2:1 3:1 4:1\n", "not enough memory"),
        ("1,1,1,1,1,1,1,1,1\n", "not enough memory"),
    ] {
        let machine = Machine::with(&[("bomb", &bomb(piece))]);
        machine.refuses("$SMO train bomb model", cause);
    }
    let endless = gzip(b"smo model 1\n\xff\xff\xff\xff\xff\xff\0\0");
    let machine = Machine::with(&[("bomb", &[endless, bomb("\0")].concat())]);
    machine.refuses("$SMO inspect bomb", "not enough memory");
}

#[test]
fn bzip2_and_xz_bombs_end_in_an_error() {
    for packer in ["bzip2", "xz"] {
        for (byte, cause) in [(b'\0', "longer than the limit"), (b'\n', "unpacks to more than")] {
            if let Some(stream) = pack(packer, &[], vec![byte; 1 << 20]) {
                let machine = Machine::with(&[("bomb", &stream.repeat(8_000))]);
                machine.refuses("$SMO train bomb model", cause);
            }
        }
    }
}

#[test]
fn a_file_that_cannot_be_replaced_is_overwritten() {
    let machine = Machine::with(&[("data", b"1 1:1\n2 1:2\n")]);
    machine.prints("$SMO train -q data model; mkdir folder; touch folder/model");
    if !machine.run("unshare -rm mount --bind model folder/model").status.success() {
        // Some containers forbid mounts to everyone, so this is no failure even in CI.
        _ = writeln!(std::io::stderr(), "skipped the test of mount points: none is allowed");
        return;
    }
    let bind = "mount --bind outside folder/model";
    let read_only = format!("mount --bind -o ro folder folder && {bind}");
    for mounts in [bind, &read_only] {
        for old in ["echo old", "yes old | head -999"] {
            let train = "$SMO train -q data folder/model";
            machine.prints(&format!("{old} > outside; unshare -rm sh -c '{mounts} && {train}'"));
            assert_eq!(machine.file("outside"), machine.file("model"));
            assert_eq!(machine.prints("ls -A folder"), "model\n");
        }
    }
}

#[test]
fn a_file_in_a_protected_folder_is_whole_or_unchanged() {
    let data: String = (0..400).map(|i| format!("{} 1:{i}.5\n", i % 2)).collect();
    let machine = Machine::with(&[("data", data.as_bytes())]);
    machine.prints(
        "$SMO train -q data model; mkdir folder; echo old > folder/model; chmod a-w folder",
    );
    let user = "$([ $(id -u) = 0 ] && echo setpriv --bounding-set=-dac_override)";
    machine.refuses(&format!("{user} $SMO train data folder/new"), "Permission denied");
    let train = format!("{user} $SMO train data folder/model");
    machine.refuses(&format!("trap '' XFSZ; ulimit -f 2; {train}"), "File too large");
    assert_eq!(machine.file("folder/model"), b"old\n");
    machine.prints(&format!("{train} && chmod u+w folder"));
    assert_eq!(machine.file("folder/model"), machine.file("model"));
}

#[test]
fn models_with_lying_counts_are_refused() {
    let theirs = "svm_type nu_svr\nkernel_type linear\ntotal_sv 2000000000\nrho 0\nSV\n1 1:1\n";
    // The task and kernel, and then the number of classes.
    let ours = sealed(&[&[0; 22][..], &2_000_000_000u64.to_le_bytes()].concat());
    let machine = Machine::with(&[("theirs", theirs.as_bytes()), ("ours", &ours)]);
    machine.refuses("$SMO inspect theirs", "promises 2000000000 support vectors, 1 found");
    machine.refuses("$SMO inspect ours", "a count runs past its end");
}

#[test]
fn a_full_disk_or_a_kill_while_saving_leaves_the_old_model() {
    let data: String = (0..400).map(|i| format!("{} 1:{i}.5\n", i % 2)).collect();
    for format in ["smo", "libsvm"] {
        let machine = Machine::with(&[("data", data.as_bytes()), ("model", b"old")]);
        // The first kilobyte of the model fits. The next write fails, or kills.
        let train = format!("ulimit -f 2; exec $SMO train --format {format} data model");
        machine.refuses(&format!("trap '' XFSZ; {train}"), "model: File too large");
        assert_eq!(machine.prints("ls -A"), "data\nmodel\n");
        assert_eq!(machine.run(&train).status.signal(), Some(libc::SIGXFSZ));
        assert_eq!(machine.file("model"), b"old");
    }
}

#[test]
fn standard_output_by_name_is_written_in_place() {
    let machine = Machine::with(&[("data", b"1 1:1\n2 1:2\n")]);
    let train = "$SMO train -q --format libsvm data";
    machine.prints(&format!("{train} model"));
    let model = String::from_utf8(machine.file("model")).unwrap();
    assert_eq!(machine.prints(&format!("{train} /dev/stdout")), model);
    let between = format!("(echo a; {train} /dev/stdout; echo b) > log; cat log");
    assert_eq!(machine.prints(&between), format!("a\n{model}b\n"));
}
