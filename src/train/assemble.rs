//! A whole model: a machine for each pair of classes, and the support vectors that they share.

use super::calibrate;
use super::cost_path::{Start, train_machine};
use super::example::Example;
use super::machine::{Machine, SolveReport};
use super::params::Params;
use super::shortfall::shortfall;
use super::space::FeatureSpace;
use super::stratifier::FoldSource;
use super::training_set::{Convention, Group, TrainingSet};
use crate::data::{Rows, Scaling};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::memory::{self, Buffer};
use crate::model::{
    Calibration, Decision, Model, ModelParts, Summary, Task, Training, pair_count, pairs,
};
use crate::solver::Ending;
use crate::threads::Threads;

/// The most bytes that a decision function takes in a plan or a model, besides its terms.
const PROBLEM_BYTES: usize = 256;

/// A model with the details of its training.
#[cfg_attr(not(feature = "libsvm"), allow(dead_code, reason = "for LIBSVM's face"))]
pub(crate) struct Trained {
    pub model: Model,
    /// Whether [`Params::max_steps`] stopped a decision function short.
    pub is_unfinished: bool,
    /// Every problem solved: for each decision function, its calibration folds and then itself.
    pub reports: Vec<SolveReport>,
    /// For LIBSVM's callers: why the model is not the optimum, if it is not.
    pub shortfall: Option<String>,
}

/// The problems of one model.
pub(crate) struct Plan<'a> {
    pub set: &'a TrainingSet<'a>,
    pub params: &'a Params,
    pub groups: &'a [Group],
}

/// One decision function, with what it adds to the model's probabilities.
pub(crate) struct Part {
    pub machine: Machine,
    calibration: Option<Calibration>,
    fold_reports: Vec<SolveReport>,
    shortfall: Option<Error>,
}

impl Part {
    pub fn of(machine: Machine) -> Self {
        Self { machine, calibration: None, fold_reports: Vec::new(), shortfall: None }
    }
}

impl Plan<'_> {
    /// The groups behind each decision function.
    fn problems(&self) -> Vec<Vec<&Group>> {
        if self.params.task.is_classification() {
            pairs(self.groups.len()).map(|(i, j)| vec![&self.groups[i], &self.groups[j]]).collect()
        } else {
            vec![self.groups.iter().collect()]
        }
    }

    /// The folds that each decision function's probabilities need, if any.
    pub fn deal(&self, draw_folds: &mut FoldSource) -> Result<Vec<Vec<u32>>> {
        if !self.params.probability || self.params.task == Task::OneClass {
            return Ok(Vec::new());
        }
        let (rows, classes) = (self.set.data.rows(), self.groups.len());
        let folds = classes * rows.len() * size_of::<u32>() + pair_count(classes) * PROBLEM_BYTES;
        memory::require(folds + rows.footprint().vectors)?;
        let sizes = |groups: Vec<&Group>| groups.iter().map(|g| g.ids.len()).collect::<Vec<_>>();
        Ok(self.problems().into_iter().map(|groups| draw_folds(&sizes(groups))).collect())
    }

    /// Trains every decision function. `guess` is the same plan's result at another C.
    pub fn solve(
        &self,
        space: &FeatureSpace,
        folds: &[Vec<u32>],
        guess: Option<&[Part]>,
        threads: Threads,
    ) -> Result<Vec<Part>> {
        memory::claim(pair_count(self.groups.len()) * PROBLEM_BYTES);
        let problems = self.problems();
        let size = |groups: &Vec<&Group>| groups.iter().map(|g| g.ids.len() as f64).sum();
        let sizes: Vec<f64> = problems.iter().map(size).collect();
        let is_own = self.set.convention == Convention::Own;
        let parts = threads.map(&sizes, |p, threads| {
            let examples = self.set.examples(&problems[p]);
            let labels = problems[p].iter().filter_map(|g| self.set.labels().get(g.class));
            let labels = Vec::from_iter(labels);
            let earlier = self.set.earlier.as_ref().and_then(|e| e.terms(&labels, self.params.c));
            let start = guess.map(|parts| Start::SmallerCost(&parts[p].machine));
            let start = start.or(earlier.as_ref().map(Start::Near)).unwrap_or(Start::Zero);
            let mut machine = train_machine(space, self.params, &examples, start, threads)?;
            let is_fatal = is_own && unprovable(&machine) == 0.0 || !machine.gap.is_finite();
            let shortfall = match shortfall(&machine, space, self.params, &examples, &labels) {
                Some(error) if is_fatal => return Err(error),
                error => error,
            };
            if is_own && self.params.task == Task::OneClass {
                // Only rows at their bound are then outliers, and they weigh at most a share nu.
                machine.report.b = machine.inclusive_b;
            }
            let mut part = Part { shortfall, ..Part::of(machine) };
            if self.params.probability {
                self.calibrate(space, &mut part, examples, folds.get(p), threads)?;
            }
            Ok(part)
        });
        // The tolerance that an error names must do for every pair.
        let mut parts: Vec<Part> = parts?;
        let by_need = |a: &&mut Part, b: &&mut Part| {
            unprovable(&a.machine).total_cmp(&unprovable(&b.machine))
        };
        let neediest = parts.iter_mut().filter(|_| is_own).max_by(by_need);
        neediest.and_then(|part| part.shortfall.take()).map_or(Ok(parts), Err)
    }

    fn calibrate(
        &self,
        space: &FeatureSpace,
        part: &mut Part,
        mut examples: Buffer<Example>,
        folds: Option<&Vec<u32>>,
        threads: Threads,
    ) -> Result<()> {
        let Some(folds) = folds else {
            let values = calibrate::own_values(space, &part.machine, &examples, threads)?;
            let outliers = values.iter().filter(|&&value| value < 0.0).count();
            if self.set.convention == Convention::Own || outliers.min(values.len() - outliers) >= 5
            {
                part.calibration = Some(Calibration::Marks(calibrate::marks(&examples, &values)));
            }
            return Ok(());
        };
        let (values, reports) =
            calibrate::held_out_values(space, self.params, &examples, folds, threads)?;
        part.fold_reports = reports;
        // Class weights move the boundary, but do not change how often a class occurs.
        examples.iter_mut().for_each(|e| e.weight = self.set.data.weight(e.id as usize));
        part.calibration = Some(if self.params.task.is_regression() {
            Calibration::Laplace(calibrate::laplace_scale(&examples, &values))
        } else {
            let own_values = || calibrate::own_values(space, &part.machine, &examples, threads);
            Calibration::Sigmoids(vec![calibrate::rising_sigmoid(&examples, &values, own_values)?])
        });
        Ok(())
    }

    /// The model that `parts` make up.
    pub fn assemble(&self, space: &FeatureSpace, parts: &[Part]) -> Result<Trained> {
        self.assemble_from(space.kernel, space.scaling, space.vectors, parts)
    }

    /// `vectors` are all the rows, as the model would keep them.
    pub fn assemble_from(
        &self,
        kernel: Kernel,
        scaling: Option<&Scaling>,
        vectors: &Rows,
        parts: &[Part],
    ) -> Result<Trained> {
        const UNUSED: u32 = u32::MAX;
        let bytes = |part: &Part| {
            let reports = (part.fold_reports.len() + 1) * 2 * size_of::<SolveReport>();
            PROBLEM_BYTES + reports + part.machine.terms.len() * size_of::<(u32, f64)>()
        };
        memory::claim(parts.iter().map(bytes).sum());
        let mut places = vec![UNUSED; vectors.len()];
        for &id in parts.iter().flat_map(|part| &part.machine.terms.ids) {
            places[id as usize] = 0;
        }
        let (mut support_rows, mut class_sizes, mut classes) = (Vec::new(), Vec::new(), Vec::new());
        for group in self.groups {
            let before = support_rows.len();
            support_rows.extend(group.ids.iter().filter(|&&id| places[id as usize] != UNUSED));
            if let Some(label) = self.set.labels().get(group.class) {
                classes.push(label.clone());
                class_sizes.push(support_rows.len() - before);
            }
        }
        for (place, &id) in (0..).zip(&support_rows) {
            places[id as usize] = place;
        }
        let machines = || parts.iter().map(|part| &part.machine);
        let decisions = machines().map(|Machine { terms, report, .. }| Decision {
            vectors: terms.ids.iter().map(|&id| places[id as usize]).collect(),
            coefficients: terms.weights.clone(),
            b: report.b,
        });
        let calibrations = parts.iter().filter_map(|part| part.calibration.clone());
        let calibration = calibrations.reduce(|mut all, one| {
            if let (Calibration::Sigmoids(all), Calibration::Sigmoids(one)) = (&mut all, one) {
                all.extend(one);
            }
            all
        });
        let Params { task, tube, tolerance, .. } = *self.params;
        let greatest = |value: fn(&Machine) -> f64| machines().map(value).fold(0.0, f64::max);
        let tube = if task == Task::NuSvr { greatest(|m| -m.report.margin) } else { tube };
        // Unused parameters are not checked, and a model holds only finite numbers.
        let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
        let model = Model::new(ModelParts {
            task,
            kernel,
            classes,
            vectors: vectors.select(&support_rows),
            class_sizes,
            decisions: decisions.collect(),
            scaling: scaling.cloned(),
            calibration,
            schema: self.set.data.schema().clone(),
            summary: Some(Summary {
                rows: self.set.data.rows().len(),
                c: finite(greatest(|machine| machine.c)),
                nu: finite(greatest(|machine| machine.nu)),
                tube: finite(tube),
                tolerance,
                objective: machines().map(|machine| machine.report.objective).sum(),
                kkt_gap: greatest(|machine| machine.gap),
            }),
        })?;
        let steps = machines().map(|machine| machine.report.steps).collect();
        let model = model.with_training(Training { support_rows, steps });
        let reports =
            parts.iter().flat_map(|part| part.fold_reports.iter().chain([&part.machine.report]));
        let shortfall = parts.iter().find_map(|part| part.shortfall.as_ref().map(Error::to_string));
        let is_unfinished = machines().any(|machine| machine.ending == Ending::StepLimit);
        Ok(Trained { model, is_unfinished, reports: reports.copied().collect(), shortfall })
    }
}

/// See [`Ending::Unprovable`]; 0 for any other ending.
fn unprovable(machine: &Machine) -> f64 {
    if let Ending::Unprovable(times) = machine.ending { times } else { 0.0 }
}
