//! Memory is the data, the cache and a little for each row.

use smo::{KernelKind, Task};

use crate::command::{Folder, Ran, SMO};
use crate::problem::{Problem, Shape};

/// Kernel values for every pair of these rows would take 576 MB, even as f32.
#[test]
fn it_never_grows_as_rows_times_rows() {
    let folder = Folder::new();
    for (task, kernel, shape) in [
        (Task::CSvc, KernelKind::Rbf, Shape::Dense(5)),
        (Task::CSvc, KernelKind::Linear, Shape::Dense(5)),
        (Task::CSvc, KernelKind::Rbf, Shape::Sparse(100_000, 8)),
        (Task::EpsilonSvr, KernelKind::Rbf, Shape::Dense(5)),
    ] {
        let problem = Problem::new(task, 12_000, shape, 1);
        folder.write("data", problem.libsvm_text());
        let options = problem.options(task, kernel);
        let limited = format!(
            "ulimit -d 80000; '{SMO}' train --threads 1 -m 10 {options} data model && \
             '{SMO}' predict --threads 1 data model"
        );
        Ran::of(folder.command("sh", "-c").arg(limited)).ok();
    }
}
