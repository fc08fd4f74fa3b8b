//! A whole model: a machine for each pair of classes, and the support vectors that they share.

use super::pose::{Example, Machine, Posed};
use super::study::{Group, Space, Study};
use super::{Dealer, Fit, Params, Report, calibrate};
use crate::Result;
use crate::kernel::Matrix;
use crate::model::{Calibration, Decision, Model, ModelParts, Summary, Task, pairs};
use crate::threads::Threads;

/// The problems of one model.
pub(super) struct Plan<'a> {
    pub study: &'a Study<'a>,
    pub params: &'a Params,
    pub groups: &'a [Group],
    pub weighted_sigmoid: bool,
}

/// One decision function, with what it adds to the model's probabilities.
pub(super) struct Part {
    pub machine: Machine,
    calibration: Option<Calibration>,
    fold_reports: Vec<Report>,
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
    pub fn deal(&self, dealer: &mut Dealer) -> Vec<Vec<u32>> {
        if !self.params.probability || self.params.task == Task::OneClass {
            return Vec::new();
        }
        let sizes = |groups: Vec<&Group>| groups.iter().map(|g| g.ids.len()).collect::<Vec<_>>();
        self.problems().into_iter().map(|groups| dealer(&sizes(groups))).collect()
    }

    /// Trains every decision function. `guess` is the same plan's result at another C.
    pub fn solve(
        &self,
        space: &Space,
        folds: &[Vec<u32>],
        guess: Option<(&[Part], f64)>,
        threads: Threads,
    ) -> Result<Vec<Part>> {
        let problems = self.problems();
        let size = |groups: &Vec<&Group>| groups.iter().map(|g| g.ids.len() as f64).sum();
        let sizes: Vec<f64> = problems.iter().map(size).collect();
        threads.map(&sizes, |p, threads| {
            let examples = self.study.examples(&problems[p]);
            let mut posed = Posed::new(space, self.params, &examples)?;
            if let Some((parts, c)) = guess {
                posed.start_from(&parts[p].machine, c);
            }
            let machine = posed.solve(space, None, threads)?;
            drop(posed);
            let mut part = Part { machine, calibration: None, fold_reports: Vec::new() };
            if self.params.probability {
                self.calibrate(space, &mut part, examples, folds.get(p), threads)?;
            }
            Ok(part)
        })
    }

    fn calibrate(
        &self,
        space: &Space,
        part: &mut Part,
        mut examples: Vec<Example>,
        folds: Option<&Vec<u32>>,
        threads: Threads,
    ) -> Result<()> {
        let Some(folds) = folds else {
            let ids: Vec<u32> = examples.iter().map(|example| example.id).collect();
            let mut values = vec![-part.machine.report.b; ids.len()];
            space.gram.add_sums(&part.machine.terms, &ids, &mut values, threads)?;
            part.calibration = calibrate::marks(&examples, &values).map(Calibration::Marks);
            return Ok(());
        };
        let (values, reports) =
            calibrate::held_out_values(space, self.params, &examples, folds, threads)?;
        part.fold_reports = reports;
        if !self.weighted_sigmoid {
            examples.iter_mut().for_each(|example| example.weight = 1.0);
        }
        part.calibration = Some(if self.params.task.is_regression() {
            Calibration::Laplace(calibrate::laplace_scale(&examples, &values))
        } else {
            Calibration::Sigmoids(vec![calibrate::sigmoid(&examples, &values)])
        });
        Ok(())
    }

    /// The model that `parts` make up.
    pub fn assemble(&self, space: &Space, parts: &[Part]) -> Result<Fit> {
        const UNUSED: u32 = u32::MAX;
        let mut places = vec![UNUSED; space.vectors.len()];
        for &id in parts.iter().flat_map(|part| &part.machine.terms.ids) {
            places[id as usize] = 0;
        }
        let (mut support_rows, mut class_sizes, mut classes) = (Vec::new(), Vec::new(), Vec::new());
        for group in self.groups {
            let before = support_rows.len();
            support_rows.extend(group.ids.iter().filter(|&&id| places[id as usize] != UNUSED));
            if let Some(label) = self.study.labels().get(group.class) {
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
        let Params { task, c, nu, tube, tolerance, .. } = *self.params;
        // Unused parameters are not checked, and a model holds only finite numbers.
        let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
        let model = Model::new(ModelParts {
            task,
            kernel: space.kernel,
            classes,
            vectors: space.vectors.select(&support_rows),
            class_sizes,
            decisions: decisions.collect(),
            scaling: space.scaling.cloned(),
            calibration,
            schema: self.study.data.schema().clone(),
            summary: Some(Summary {
                rows: self.study.data.rows().len(),
                c: finite(c),
                nu: finite(nu),
                tube: finite(tube),
                tolerance,
                objective: machines().map(|machine| machine.report.objective).sum(),
                kkt_gap: machines().map(|machine| machine.gap).fold(0.0, f64::max),
            }),
        })?;
        let reports =
            parts.iter().flat_map(|part| part.fold_reports.iter().chain([&part.machine.report]));
        Ok(Fit { model, support_rows, reports: reports.copied().collect() })
    }
}
