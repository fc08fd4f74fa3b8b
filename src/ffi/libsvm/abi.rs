//! LIBSVM's structs, byte for byte.

use std::ffi::c_int;
use std::marker::PhantomData;
use std::ptr::null_mut;

use crate::ffi::pointer;
use crate::ffi::status::Failure;
use crate::kernel::Kernel;
use crate::model::Task;

/// In the order of `svm_type`.
pub const TASKS: [Task; 5] =
    [Task::CSvc, Task::NuSvc, Task::OneClass, Task::EpsilonSvr, Task::NuSvr];

/// One value of a row. An index of -1 ends the row.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct svm_node {
    pub index: c_int,
    pub value: f64,
}

impl svm_node {
    pub const END: Self = Self { index: -1, value: 0.0 };
}

/// The (index, value) pairs of a caller's row.
#[derive(Clone)]
pub struct Nodes<'a> {
    next: *const svm_node,
    row: PhantomData<&'a svm_node>,
}

impl<'a> Nodes<'a> {
    /// # Safety
    /// `row` is NULL, or points to nodes that end with an index of -1.
    #[inline(always)]
    pub unsafe fn new(row: *const svm_node, name: &str) -> Result<Self, Failure> {
        // SAFETY: a row has at least its last node.
        unsafe { pointer::reference(row, name) }?;
        Ok(Self { next: row, row: PhantomData })
    }

    /// The nodes that are left, without the last.
    #[inline(always)]
    pub fn as_slice(&self) -> &'a [svm_node] {
        // SAFETY: they have just been counted.
        unsafe { std::slice::from_raw_parts(self.next, self.clone().count()) }
    }

    /// The next node, if `wanted` accepts its index.
    ///
    /// # Safety
    /// `wanted` refuses -1. Testing for it here too would slow every prediction.
    #[inline(always)]
    pub unsafe fn next_if(&mut self, wanted: impl Fn(c_int) -> bool) -> Option<(c_int, f64)> {
        // SAFETY: `next` never passes the last node, whose value callers may leave unset.
        unsafe {
            let index = (*self.next).index;
            if !wanted(index) {
                return None;
            }
            let value = (*self.next).value;
            self.next = self.next.add(1);
            Some((index, value))
        }
    }
}

impl Iterator for Nodes<'_> {
    type Item = (c_int, f64);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        // SAFETY: this refuses -1.
        unsafe { self.next_if(|index| index != svm_node::END.index) }
    }
}

#[repr(C)]
pub struct svm_problem {
    pub l: c_int,
    pub y: *const f64,
    pub x: *const *const svm_node,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct svm_parameter {
    pub svm_type: c_int,
    pub kernel_type: c_int,
    pub degree: c_int,
    pub gamma: f64,
    pub coef0: f64,
    pub cache_size: f64,
    pub eps: f64,
    pub c: f64,
    pub nr_weight: c_int,
    pub weight_label: *mut c_int,
    pub weight: *mut f64,
    pub nu: f64,
    pub p: f64,
    pub shrinking: c_int,
    pub probability: c_int,
}

impl svm_parameter {
    /// Zeros, but for the kernel's fields.
    pub fn of_kernel(kernel: Kernel) -> Self {
        let (kernel_type, degree) = match kernel {
            Kernel::Linear => (0, 0),
            Kernel::Polynomial { degree, .. } => (1, degree as c_int),
            Kernel::Rbf { .. } => (2, 0),
            Kernel::Sigmoid { .. } => (3, 0),
            Kernel::Precomputed => (4, 0),
        };
        Self {
            kernel_type,
            degree,
            gamma: kernel.gamma().unwrap_or(0.0),
            coef0: kernel.coef0().unwrap_or(0.0),
            ..Self::default()
        }
    }

    #[inline]
    pub fn task(&self) -> Result<Task, Failure> {
        let task = TASKS.get(self.svm_type as usize).copied();
        task.ok_or_else(|| Failure::argument("unknown svm type"))
    }

    /// Reads only the fields that the kernel uses, since callers leave the others unset.
    #[inline]
    pub fn kernel(&self) -> Result<Kernel, Failure> {
        let Self { gamma, coef0, .. } = *self;
        Ok(match self.kernel_type {
            0 => Kernel::Linear,
            1 => Kernel::Polynomial { gamma, coef0, degree: self.degree.max(0) as u32 },
            2 => Kernel::Rbf { gamma },
            3 => Kernel::Sigmoid { gamma, coef0 },
            4 => Kernel::Precomputed,
            _ => return Err(Failure::argument("unknown kernel type")),
        })
    }
}

/// What tells LIBSVM's two model structs apart: the field for one-class probability marks.
pub trait Layout: Copy {
    /// The release that the layout is taken from.
    const VERSION: c_int;
    /// Whether the field exists.
    const HAS_MARKS: bool;
    fn new(marks: *mut f64) -> Self;
    fn marks(self) -> *mut f64;
}

/// Up to LIBSVM 3.25: 184 bytes.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct WithoutMarks(());

impl Layout for WithoutMarks {
    const VERSION: c_int = 324;
    const HAS_MARKS: bool = false;

    fn new(_: *mut f64) -> Self {
        Self(())
    }

    fn marks(self) -> *mut f64 {
        null_mut()
    }
}

/// From LIBSVM 3.30: 192 bytes.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct WithMarks(*mut f64);

impl Layout for WithMarks {
    const VERSION: c_int = 337;
    const HAS_MARKS: bool = true;

    fn new(marks: *mut f64) -> Self {
        Self(marks)
    }

    fn marks(self) -> *mut f64 {
        self.0
    }
}

#[repr(C)]
pub struct svm_model<L> {
    pub param: svm_parameter,
    pub nr_class: c_int,
    pub l: c_int,
    pub sv: *mut *const svm_node,
    pub sv_coef: *mut *mut f64,
    pub rho: *mut f64,
    pub prob_a: *mut f64,
    pub prob_b: *mut f64,
    pub prob_density_marks: L,
    pub sv_indices: *mut c_int,
    pub label: *mut c_int,
    pub n_sv: *mut c_int,
    pub free_sv: c_int,
}

#[cfg(target_pointer_width = "64")]
const _: () = {
    assert!(size_of::<svm_parameter>() == 104);
    assert!(size_of::<svm_model<WithoutMarks>>() == 184);
    assert!(size_of::<svm_model<WithMarks>>() == 192);
};
