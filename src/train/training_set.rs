//! A data set read as one task: its classes, their weights, and its feature space.

use std::borrow::Cow;
use std::sync::Arc;

use super::duplicates::Duplicates;
use super::earlier::Earlier;
use super::example::{Example, greatest_nu};
use super::params::{KernelKind, Params};
use super::precomputed::Precomputed;
use super::space::FeatureSpace;
use crate::data::{Classes, Dataset, Label, Rows, Scaling};
use crate::error::{Error, Result};
use crate::kernel::{CacheMemory, Coordinates, Gram, Kernel, KernelCache};
use crate::memory::{self, Buffer};
use crate::model::{Model, Task, pairs};
use crate::threads::Threads;

/// Whose habits a fit follows, where ours and LIBSVM's differ.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Convention {
    Own,
    /// One-class puts its boundary through the free support vectors. Since LIBSVM has no way to
    /// fail, a fit gives the nearest model that it can.
    #[cfg_attr(not(feature = "libsvm"), allow(dead_code, reason = "for LIBSVM's face"))]
    Libsvm,
}

/// A data set, read as one task.
pub(crate) struct TrainingSet<'a> {
    pub convention: Convention,
    pub data: &'a Dataset<'a>,
    /// For classification.
    pub classes: Option<Cow<'a, Classes>>,
    /// For regression.
    pub numbers: Cow<'a, [f64]>,
    pub earlier: Option<Earlier<'a>>,
    cache_memory: Arc<CacheMemory>,
}

/// How often a job trains on each row.
#[derive(Clone, Copy)]
pub(crate) enum Passes<'a> {
    One,
    Several,
    /// Several times, leaving out one of these folds each time.
    Folds(&'a [u32]),
}

impl Passes<'_> {
    /// Those of one model.
    pub fn of(params: &Params) -> Self {
        if params.probability && params.task != Task::OneClass { Self::Several } else { Self::One }
    }
}

/// The rows of one class that take part in a fit. Other tasks have a single group.
pub(crate) struct Group {
    pub class: usize,
    pub ids: Vec<u32>,
    /// Multiplies the rows' own weights.
    pub weight: f64,
}

impl<'a> TrainingSet<'a> {
    pub fn new(data: &'a Dataset<'a>, params: &Params) -> Result<Self> {
        Self::with_convention(data, params, Convention::Own)
    }

    pub fn with_convention(
        data: &'a Dataset<'a>,
        params: &Params,
        convention: Convention,
    ) -> Result<Self> {
        params.check()?;
        memory::require(data.rows().footprint().vectors)?;
        let task = params.task;
        let set = Self {
            convention,
            data,
            classes: task.is_classification().then(|| data.classes()).transpose()?,
            numbers: if task.is_regression() { data.numbers()? } else { Cow::default() },
            earlier: None,
            cache_memory: CacheMemory::new(params.cache_bytes()),
        };
        let is_known = |label: &Label| set.labels().iter().any(|known| known.same_class(label));
        match params.class_weights.iter().find(|(label, _)| !is_known(label)) {
            Some((label, _)) if task == Task::CSvc => Err(Error::Parameter(format!(
                "a weight is given for class {label}, but no row has that label"
            ))),
            _ => Ok(set),
        }
    }

    pub fn starting_from(self, model: &'a Model, params: &Params) -> Result<Self> {
        let as_kept = match (params.kernel, model.scaling()) {
            (KernelKind::Precomputed, _) => Some(Precomputed::new(self.data)?.markers()?),
            (_, scaling) => scaling.map(|scaling| scaling.apply(self.data.rows())).transpose()?,
        };
        let vectors = as_kept.as_ref().unwrap_or(self.data.rows());
        let label = |id| self.labels().get(self.class_of(id));
        Ok(Self { earlier: Some(Earlier::new(model, params.task, vectors, label)?), ..self })
    }

    pub fn labels(&self) -> &[Label] {
        self.classes.as_ref().map_or(&[], |classes| classes.labels())
    }

    pub fn class_of(&self, id: u32) -> usize {
        self.classes.as_ref().map_or(0, |classes| classes.of_rows()[id as usize] as usize)
    }

    /// About the multiply-adds of one fit, to judge whether threads pay.
    pub fn work(&self) -> f64 {
        let rows = self.data.rows();
        rows.len() as f64 * (rows.stored_values() + 30 * rows.len()) as f64
    }

    /// The rows `ids` by class, without the rows and classes that weigh nothing.
    pub fn groups(&self, params: &Params, ids: impl Iterator<Item = u32>) -> Vec<Group> {
        let empty = |class| Group { class, ids: Vec::new(), weight: 1.0 };
        let mut groups: Vec<Group> = (0..self.labels().len().max(1)).map(empty).collect();
        for id in ids.filter(|&id| self.data.weight(id as usize) > 0.0) {
            groups[self.class_of(id)].ids.push(id);
        }
        groups.retain(|group| !group.ids.is_empty());
        if params.balanced {
            let total = |group: &Group| self.row_weight(group);
            let mean = groups.iter().map(total).sum::<f64>() / groups.len() as f64;
            groups.iter_mut().for_each(|group| group.weight = mean / total(group));
        }
        for (label, weight) in params.class_weights.iter().filter(|_| params.task == Task::CSvc) {
            let named =
                groups.iter_mut().filter(|group| self.labels()[group.class].same_class(label));
            named.for_each(|group| group.weight *= weight);
        }
        groups.retain(|group| group.weight > 0.0);
        groups
    }

    /// [`TrainingSet::groups`] of all rows, if there are enough to train on.
    pub fn all_groups(&self, params: &Params) -> Result<Vec<Group>> {
        let groups = self.groups(params, 0..self.data.rows().len() as u32);
        match &groups[..] {
            [] if self.data.rows().is_empty() => Err(Error::data("there are no rows to train on")),
            [] => Err(Error::data("every row has weight 0")),
            [only] if self.classes.is_some() => Err(Error::data(format!(
                "the rows hold only class {}, and classification needs two",
                self.labels()[only.class]
            ))),
            _ if params.task == Task::NuSvc && self.convention == Convention::Own => {
                self.check_nu(params.nu, &groups).map(|()| groups)
            }
            _ => Ok(groups),
        }
    }

    fn row_weight(&self, group: &Group) -> f64 {
        group.ids.iter().map(|&id| self.data.weight(id as usize)).sum()
    }

    fn check_nu(&self, nu: f64, groups: &[Group]) -> Result<()> {
        let weights = Vec::from_iter(groups.iter().map(|g| g.weight * self.row_weight(g)));
        let limits =
            pairs(groups.len()).map(|(i, j)| (greatest_nu([weights[i], weights[j]]), i, j));
        match limits.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((greatest, i, j)) if nu * (1.0 - 1e-9) > greatest => {
                let [earlier, later] = [i, j].map(|i| &self.labels()[groups[i].class]);
                Err(Error::Parameter(format!(
                    "nu = {nu} is infeasible: it can be at most twice the smaller class's share \
                     of each pair, which for classes {earlier} and {later} comes to {greatest:.3e}"
                )))
            }
            _ => Ok(()),
        }
    }

    /// The rows of one problem's `groups`.
    pub fn examples(&self, groups: &[&Group]) -> Buffer<Example> {
        let mut examples = Buffer::with_capacity(groups.iter().map(|group| group.ids.len()).sum());
        for (group, sign) in groups.iter().zip([-1.0, 1.0]) {
            examples.extend(group.ids.iter().map(|&id| Example {
                id,
                target: self.numbers.get(id as usize).copied().unwrap_or(sign),
                weight: group.weight * self.data.weight(id as usize),
            }));
        }
        examples
    }

    /// Runs `job` in the space of `params`, with the scaling fitted to the rows of `groups`.
    pub fn in_space<R>(
        &self,
        params: &Params,
        groups: &[Group],
        passes: Passes,
        threads: Threads,
        job: impl FnOnce(&FeatureSpace) -> Result<R>,
    ) -> Result<R> {
        self.in_space_then(params, groups, passes, threads, job, |_, _, _, result| Ok(result))
    }

    /// [`TrainingSet::in_space`], and `then` with what a model keeps of the space. By then the rest
    /// has given its memory back.
    pub fn in_space_then<R, S>(
        &self,
        params: &Params,
        groups: &[Group],
        passes: Passes,
        threads: Threads,
        job: impl FnOnce(&FeatureSpace) -> Result<R>,
        then: impl FnOnce(Kernel, Option<&Scaling>, &Rows, R) -> Result<S>,
    ) -> Result<S> {
        let ids = groups.iter().flat_map(|group| &group.ids).copied();
        let scaling = Scaling::fit(params.scale, self.data, ids);
        let scaled = scaling.as_ref().map(|s| s.apply(self.data.rows())).transpose()?;
        let rows = scaled.as_ref().unwrap_or(self.data.rows());
        let (mut markers, mut averaged) = (None, None);
        if params.kernel == KernelKind::Precomputed {
            let matrix = Precomputed::new(self.data)?;
            let asymmetry = matrix.asymmetry(threads)?;
            if self.convention == Convention::Own {
                matrix.refuse_unless_slight(asymmetry)?;
            }
            (markers, averaged) = (Some(matrix.markers()?), matrix.averaged(asymmetry)?);
        }
        let vectors = markers.as_ref().unwrap_or(rows);
        let [rows, sources] = averaged.as_ref().map_or([rows, vectors], |both| both.each_ref());
        let kernel = params.kernel_on(rows);
        let scaling = scaling.as_ref();
        let result = {
            let (coordinates, duplicates) =
                threads.both(|| Coordinates::new(kernel, rows), || Duplicates::find(rows));
            let gram = &Gram::new(&coordinates, rows, sources, threads)?;
            let mut cache = KernelCache::new(gram, self.cache_memory.clone());
            let repeats = !matches!(passes, Passes::One);
            if repeats || groups.len() > 2 {
                let mut lists: Vec<Vec<u32>> =
                    groups.iter().map(|group| group.ids.clone()).collect();
                if lists.len() == 2 {
                    lists = vec![lists.concat()];
                }
                if let Passes::Folds(fold_of) = passes {
                    // A fold then skips one stretch of each stored row.
                    lists.iter_mut().for_each(|ids| ids.sort_by_key(|&id| fold_of[id as usize]));
                }
                cache.share(&lists, repeats, threads);
            }
            job(&FeatureSpace { kernel, scaling, vectors, gram, cache, duplicates })?
        };
        then(kernel, scaling, vectors, result)
    }
}
