//! The training options that `train` and `tune` share. The short ones are svm-train's.

use std::ffi::OsString;

use clap::builder::{BoolishValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{ArgAction, Args};
use smo::{Error, Kernel, KernelKind, Label, Params, Scale, Task};

/// Values with their names, of which the first is the one shown.
pub type Names<T> = &'static [(T, &'static [&'static str])];

pub const TASKS: Names<Task> = &[
    (Task::CSvc, &["c-svc", "0", "classification"]),
    (Task::NuSvc, &["nu-svc", "1"]),
    (Task::OneClass, &["one-class", "2"]),
    (Task::EpsilonSvr, &["epsilon-svr", "3", "regression"]),
    (Task::NuSvr, &["nu-svr", "4"]),
];
const KERNELS: Names<KernelKind> = &[
    (KernelKind::Linear, &["linear", "0"]),
    (KernelKind::Polynomial, &["polynomial", "1", "poly"]),
    (KernelKind::Rbf, &["rbf", "2"]),
    (KernelKind::Sigmoid, &["sigmoid", "3"]),
    (KernelKind::Precomputed, &["precomputed", "4"]),
];
pub const SCALES: Names<Scale> =
    &[(Scale::None, &["none"]), (Scale::Standard, &["standard"]), (Scale::Range, &["range"])];

/// Parses any of the names.
pub fn named<T: Copy + Send + Sync>(names: Names<T>) -> impl TypedValueParser<Value = T> {
    let possible = |(_, names): &(T, &'static [&'static str])| {
        PossibleValue::new(names[0]).aliases(names[1..].iter().copied())
    };
    PossibleValuesParser::new(names.iter().map(possible)).map(move |name| {
        let found = names.iter().find(|(_, names)| names.contains(&&*name));
        found.expect("the parser lets only these names through").0
    })
}

pub fn name_of<T: PartialEq>(names: Names<T>, value: T) -> &'static str {
    let found = names.iter().find(|(known, _)| *known == value);
    found.expect("every value has a name").1[0]
}

pub fn kernel_name(kernel: Kernel) -> &'static str {
    name_of(KERNELS, KernelKind::of(kernel))
}

#[derive(Args)]
#[command(next_help_heading = MODEL)]
pub struct ModelFlags {
    /// What to learn, by name or as 0 to 4; `regression` means epsilon-svr [default: c-svc]
    #[arg(short = 's', long, value_parser = named(TASKS))]
    pub task: Option<Task>,
    /// The kernel, by name or as 0 to 4 [default: rbf]
    #[arg(short = 't', long, value_parser = named(KERNELS))]
    pub kernel: Option<KernelKind>,
    /// The power of the polynomial kernel
    #[arg(short, long, default_value_t = Params::default().degree)]
    degree: u32,
    /// The constant in the polynomial and sigmoid kernels
    #[arg(short = 'r', long, allow_hyphen_values = true, default_value_t = Params::default().coef0)]
    coef0: f64,
    /// Bounds the share of margin errors in nu-svc, one-class and nu-svr [default: 0.5]
    #[arg(short, long)]
    pub nu: Option<f64>,
    /// Multiply the cost of errors on one class; `-w1 5` is `-w 1 5`
    #[arg(short, long, num_args = 2, value_names = ["LABEL", "WEIGHT"], allow_hyphen_values = true)]
    weight: Vec<String>,
    /// Give every class the same total weight
    #[arg(long)]
    balanced: bool,
    /// Also learn to give probabilities
    #[arg(long)]
    probability: bool,
    /// svm-train's form of --probability
    #[arg(short, value_name = "0|1", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    b: Option<bool>,

    /// The largest KKT gap that counts as converged
    #[arg(short = 'e', long, help_heading = SOLVER, default_value_t = Params::default().tolerance)]
    tolerance: f64,
    /// Memory for stored kernel values
    #[arg(short = 'm', long, value_name = "MiB", help_heading = SOLVER, default_value_t = Params::default().cache_mb)]
    cache: f64,
    /// Whether to set settled rows aside while solving
    #[arg(short = 'h', long, value_name = "0|1", help_heading = SOLVER, default_value = "1")]
    #[arg(action = ArgAction::Set, value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    shrinking: bool,
    /// Seeds the folds of cross-validation and of probabilities
    #[arg(long, help_heading = SOLVER, default_value_t = Params::default().seed)]
    seed: u64,
    /// Print help
    #[arg(long, action = ArgAction::Help, help_heading = None)]
    help: Option<bool>,
}

pub const MODEL: &str = "Model options";
pub const SOLVER: &str = "Solver options";

impl ModelFlags {
    /// These settings, and the defaults for the rest.
    pub fn params(&self) -> smo::Result<Params> {
        let class_weight = |pair: &[String]| match pair[1].parse() {
            Ok(weight) => Ok((Label::new(&pair[0]), weight)),
            Err(_) => Err(Error::Parameter(format!(
                "the weight of class {}, {:?}, is not a number",
                pair[0], pair[1]
            ))),
        };
        Ok(Params {
            task: self.task.unwrap_or_default(),
            kernel: self.kernel.unwrap_or_default(),
            degree: self.degree,
            coef0: self.coef0,
            nu: self.nu.unwrap_or(Params::default().nu),
            tolerance: self.tolerance,
            cache_mb: self.cache,
            shrinking: self.shrinking,
            probability: self.probability || self.b == Some(true),
            class_weights: (self.weight.chunks(2).map(class_weight)).collect::<smo::Result<_>>()?,
            balanced: self.balanced,
            seed: self.seed,
            ..Params::default()
        })
    }
}

/// Respells what clap cannot parse: svm-train's `-wLABEL` becomes two arguments, and a last `-h`,
/// which has no value and so is not shrinking, becomes `--help`.
pub fn respell(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let (mut arguments, mut respelt) = (arguments.peekable(), Vec::new());
    while let Some(argument) = arguments.next_if(|argument| argument != "--") {
        match argument.to_str().unwrap_or_default() {
            "-h" if arguments.peek().is_none() => respelt.push("--help".into()),
            text if text.starts_with("-w") && text != "-w" => {
                respelt.extend(["-w".into(), text[2..].into()]);
            }
            _ => respelt.push(argument),
        }
    }
    respelt.extend(arguments);
    respelt
}
