//! Which threads a call runs on, and that it ends however they are scheduled.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, mpsc};
use std::thread::{self, ThreadId};
use std::time::Duration;

use rayon::prelude::*;
use smo::{Control, Dataset, Params, Validation};

use crate::command::{Folder, Ran};
use crate::problem::{Problem, Shape};

/// Folds, pairs and sums, each shared among threads within the one before.
fn nested(data: &Dataset, threads: usize) -> (Validation, HashSet<ThreadId>) {
    let seen = Mutex::new(HashSet::new());
    let note = || {
        seen.lock().unwrap().insert(thread::current().id());
        false
    };
    let control = Control { threads, cancelled: Some(&note), ..Control::default() };
    let found = smo::cross_validate(data, &Params::default(), 3, &control).unwrap();
    (found, seen.into_inner().unwrap())
}

fn data() -> Dataset<'static> {
    Problem::with_classes(3, 900, Shape::Dense(50), 1).data()
}

fn pool(threads: usize) -> rayon::ThreadPool {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap()
}

#[test]
fn no_more_threads_run_than_the_process_may_use() {
    let cores = thread::available_parallelism().unwrap().get();
    assert!(nested(&data(), 64 * cores).1.len() <= cores);
}

#[test]
fn a_call_in_a_rayon_pool_stays_in_it() {
    for size in [1, 2, 3] {
        let pool = pool(size);
        let members = HashSet::from_iter(pool.broadcast(|_| thread::current().id()));
        for threads in [0, 8] {
            assert!(pool.install(|| nested(&data(), threads)).1.is_subset(&members));
        }
    }
}

/// Runs itself again as a process that believes in 8 cores, beside threads that only spin.
#[test]
fn calls_end_on_an_overloaded_machine() {
    if std::env::var_os("SMO_CORES").is_none() {
        let (folder, name) = (Folder::new(), thread::current().name().unwrap().to_owned());
        let mut command = folder.command(std::env::current_exe().unwrap(), &name);
        return assert!(Ran::of(command.env("SMO_CORES", "8")).ok().contains("1 passed"));
    }
    static ENDED: AtomicBool = AtomicBool::new(false);
    for _ in 0..thread::available_parallelism().unwrap().get() {
        thread::spawn(|| {
            while !ENDED.load(Relaxed) {
                std::hint::spin_loop()
            }
        });
    }
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let (data, pool) = (data(), pool(5));
        let expected = nested(&data, 1).0;
        let agrees = |threads| nested(&data, threads).0 == expected;
        let in_own_pools = (0..28).all(|round| agrees(2 + round % 7));
        sender.send(in_own_pools && pool.install(|| (0..16).into_par_iter().all(agrees)))
    });
    let agreed = receiver.recv_timeout(Duration::from_secs(600));
    ENDED.store(true, Relaxed);
    assert_eq!(agreed, Ok(true));
}
