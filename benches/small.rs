//! Small fits and one-row prediction, against the system's LIBSVM: `cargo bench --bench small`.
//!
//! Each figure is LIBSVM's time over ours, so above 1 is faster. Every call starts from the form in
//! which its interface takes rows, and a fit includes freeing its model.
#![allow(unsafe_code, reason = "it calls C")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::hint::black_box;
use std::ptr::{null, null_mut};
use std::time::Instant;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use smo::ffi::libsvm::abi::{svm_node, svm_parameter, svm_problem};
use smo::ffi::native::{data, model, params, predict, rows, train};
use smo::ffi::status::smo_status::SMO_OK;
use smo::{Dataset, KernelKind, Params, Rows, Task};

/// The part of LIBSVM's interface that is timed.
struct Libsvm {
    train: unsafe extern "C" fn(*const svm_problem, *const svm_parameter) -> *mut c_void,
    predict: unsafe extern "C" fn(*const c_void, *const svm_node) -> f64,
    free: unsafe extern "C" fn(*mut *mut c_void),
    set_hook: unsafe extern "C" fn(extern "C" fn(*const c_char)),
}

unsafe extern "C" {
    fn smo_libsvm3_svm_train(_: *const svm_problem, _: *const svm_parameter) -> *mut c_void;
    fn smo_libsvm3_svm_predict(_: *const c_void, _: *const svm_node) -> f64;
    fn smo_libsvm3_svm_free_and_destroy_model(_: *mut *mut c_void);
    fn smo_libsvm3_svm_set_print_string_function(_: extern "C" fn(*const c_char));
}

const DROP_IN: Libsvm = Libsvm {
    train: smo_libsvm3_svm_train,
    predict: smo_libsvm3_svm_predict,
    free: smo_libsvm3_svm_free_and_destroy_model,
    set_hook: smo_libsvm3_svm_set_print_string_function,
};

/// # Safety
/// `F` is the type of the function `name`.
unsafe fn system<F>(name: &CStr) -> F {
    // SAFETY: both names are C strings, and the caller vouches for the type.
    unsafe {
        let library = libc::dlopen(c"libsvm.so.3".as_ptr(), libc::RTLD_NOW);
        assert!(!library.is_null(), "this needs LIBSVM's libsvm.so.3");
        std::mem::transmute_copy(&libc::dlsym(library, name.as_ptr()))
    }
}

#[derive(Clone, Copy)]
struct Shape {
    name: &'static str,
    features: usize,
    /// The share of values that are not zero.
    density: f64,
    /// None for regression.
    classes: Option<usize>,
    linear: bool,
    /// Added to every stored value.
    offset: f64,
}

const fn rbf(name: &'static str, features: usize) -> Shape {
    Shape { name, features, density: 1.0, classes: Some(2), linear: false, offset: 0.0 }
}

#[rustfmt::skip]
const SHAPES: [Shape; 8] = [
    rbf("RBF, 2 features", 2),
    rbf("RBF, 13 features", 13),
    rbf("RBF, 100 features", 100),
    Shape { density: 0.1, ..rbf("RBF, 12 of 120 features", 120) },
    Shape { offset: 1e4, ..rbf("RBF, 13 far from zero", 13) },
    Shape { classes: Some(4), ..rbf("RBF, 4 classes", 13) },
    Shape { classes: None, ..rbf("RBF regression", 13) },
    Shape { linear: true, ..rbf("linear, 13 features", 13) },
];

/// Overlapping clouds, in each interface's form.
struct Sample {
    x: Vec<f64>,
    y: Vec<f64>,
    nodes: Vec<Vec<svm_node>>,
}

impl Sample {
    fn new(shape: Shape, rows: usize, seed: u64) -> Self {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (mut x, mut y, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
        for i in 0..rows {
            let classes = shape.classes.unwrap_or(2);
            let shift = 1.0 / (shape.features as f64 * shape.density).sqrt();
            let mut row = Vec::new();
            for j in 0..shape.features {
                let centre = if j % classes == i % classes { shift } else { 0.0 };
                let centre = centre + shape.offset;
                let stored = random.random_bool(shape.density);
                let value = f64::from(stored) * (centre + random.random_range(-1.0..1.0));
                let index = j as c_int + 1;
                row.extend(stored.then_some(svm_node { index, value }));
                x.push(value);
            }
            let noise = f64::from(shape.classes.is_none()) * random.random_range(-0.3..0.3);
            y.push((i % classes) as f64 + noise);
            row.push(svm_node::END);
            nodes.push(row);
        }
        Self { x, y, nodes }
    }
}

/// Prints LIBSVM's time for the first call, and the others' ratios. The calls take turns, and each
/// keeps its best batch, so that other work on the machine counts for little.
fn race(what: &str, per_call: usize, mut calls: [&mut dyn FnMut(); 4]) {
    let time = |call: &mut dyn FnMut(), repeats: usize| {
        let start = Instant::now();
        (0..repeats).for_each(|_| call());
        start.elapsed().as_secs_f64() / repeats as f64
    };
    let repeats = (3e-4 / time(calls[0], 3)) as usize + 1;
    let mut best = [f64::INFINITY; 4];
    for _ in 0..25 {
        for (best, call) in best.iter_mut().zip(&mut calls) {
            *best = best.min(time(*call, repeats));
        }
    }
    let [_, rust, c, drop_in] = best.map(|seconds| best[0] / seconds);
    let micros = best[0] * 1e6 / per_call as f64;
    println!("| {what:34} | {micros:11.2} | {rust:5.2} | {c:5.2} | {drop_in:7.2} |");
}

/// # Safety
/// `libsvm` is LIBSVM.
unsafe fn measure(libsvm: &Libsvm, shape: Shape, count: usize, predicting: bool) {
    const QUERIES: usize = 64;
    let (sample, queries) = (Sample::new(shape, count, 1), Sample::new(shape, QUERIES, 2));
    let (features, what) = (shape.features, format!("{}, {count} rows", shape.name));

    let (mut rust_params, mut c_params) = (Params::default(), params::smo_default_params());
    if shape.linear {
        (rust_params.kernel, c_params.kernel) = (KernelKind::Linear, params::SMO_LINEAR);
    }
    if shape.classes.is_none() {
        (rust_params.task, c_params.task) = (Task::EpsilonSvr, params::SMO_EPSILON_SVR);
    }
    let param = svm_parameter {
        svm_type: c_params.task,
        kernel_type: c_params.kernel,
        gamma: 1.0 / features as f64,
        cache_size: c_params.cache_mb,
        eps: c_params.tolerance,
        c: c_params.c,
        p: c_params.tube,
        shrinking: 1,
        ..svm_parameter::default()
    };
    let pointers: Vec<_> = sample.nodes.iter().map(|row| row.as_ptr()).collect();
    let problem = svm_problem { l: count as c_int, y: sample.y.as_ptr(), x: pointers.as_ptr() };
    let fit_rust = || {
        let data = Dataset::new(Rows::dense(&sample.x, features).unwrap(), &sample.y);
        smo::train(&data.unwrap(), &rust_params).unwrap()
    };
    // SAFETY: every pointer is to a live value of the size that the call expects.
    unsafe {
        let fit_c = || {
            let (mut data, mut model) = (null_mut(), null_mut());
            let rows = rows::smo_dense(sample.x.as_ptr(), count, features);
            data::smo_data_new(rows, sample.y.as_ptr(), &mut data);
            assert_eq!(train::smo_train(data, &c_params, null(), &mut model), SMO_OK);
            data::smo_data_free(data);
            model
        };
        let fit_nodes = |library: &Libsvm| {
            let model = (library.train)(&problem, &param);
            assert!(!model.is_null());
            model
        };
        if !predicting {
            let calls: [&mut dyn FnMut(); 4] = [
                &mut || (libsvm.free)(&mut fit_nodes(libsvm)),
                &mut || drop(black_box(fit_rust())),
                &mut || model::smo_model_free(fit_c()),
                &mut || (DROP_IN.free)(&mut fit_nodes(&DROP_IN)),
            ];
            return race(&what, 1, calls);
        }
        let (rust_model, c_model, mut their_model) = (fit_rust(), fit_c(), fit_nodes(libsvm));
        let dense = || queries.x.chunks(features);
        let predict_nodes = |library: &Libsvm| {
            for row in &queries.nodes {
                black_box((library.predict)(their_model, row.as_ptr()));
            }
        };
        let calls: [&mut dyn FnMut(); 4] = [
            &mut || predict_nodes(libsvm),
            &mut || {
                for row in dense() {
                    let row = Rows::dense(row, features).unwrap();
                    black_box(rust_model.predict(&row).unwrap());
                }
            },
            &mut || {
                for row in dense() {
                    let ended = predict::smo_predict_row(c_model, row.as_ptr(), features, &mut 0.0);
                    assert_eq!(ended, SMO_OK);
                }
            },
            &mut || predict_nodes(&DROP_IN),
        ];
        race(&what, QUERIES, calls);
        model::smo_model_free(c_model);
        (libsvm.free)(&mut their_model);
    }
}

fn main() {
    extern "C" fn quiet(_: *const c_char) {}
    let tables =
        [("fit", false, &[8, 20, 50, 200][..]), ("one-row prediction", true, &[8, 50, 200, 1000])];
    // SAFETY: these are LIBSVM's functions, with their types.
    unsafe {
        let libsvm = Libsvm {
            train: system(c"svm_train"),
            predict: system(c"svm_predict"),
            free: system(c"svm_free_and_destroy_model"),
            set_hook: system(c"svm_set_print_string_function"),
        };
        (libsvm.set_hook)(quiet);
        (DROP_IN.set_hook)(quiet);
        for (title, predicting, counts) in tables {
            println!("\n| {title:34} | LIBSVM (µs) |  Rust |     C | drop-in |");
            println!("|---|--:|--:|--:|--:|");
            for shape in SHAPES {
                for &count in counts {
                    measure(&libsvm, shape, count, predicting);
                }
            }
        }
    }
}
