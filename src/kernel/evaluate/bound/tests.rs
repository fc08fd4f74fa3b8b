//! The bound against sums in plain f64, on rows built so that every rounding goes the same way.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::data::Rows;
use crate::kernel::{
    CacheMemory, Coordinates, Expansion, Gram, GramIn, Id, Kernel, KernelCache, Matrix,
    PackedExpansion, Place, Points, SignedTerms, Terms, pick,
};
use crate::threads::Threads;

/// Added to 1 in f32, this is just lost.
const LOST: f64 = 0.99 / (1 << 24) as f64;
/// With this gamma a point's coordinates are its row's values, and K = 2^(-|u - v|² / 2).
const RBF: Kernel = Kernel::Rbf { gamma: std::f64::consts::LN_2 / 2.0 };
const WIDTH: usize = 400;

/// A sum over the rows `1..=weights.len()`, at the rows after those. Row 0 is the centre.
struct Case {
    kernel: Kernel,
    rows: Vec<Vec<f64>>,
    weights: Vec<f64>,
}

impl Case {
    /// There are enough queries for a whole tile and one more.
    fn new(kernel: Kernel, source: &[f64], query: &[f64], weights: Vec<f64>) -> Self {
        let mut rows = vec![vec![0.0; source.len()]];
        rows.extend(weights.iter().map(|_| source.to_vec()));
        rows.extend(vec![query.to_vec(); 7]);
        Self { kernel, rows, weights }
    }

    /// The same sum, with so many empty columns in between that its points are sparse.
    fn spread(mut self) -> Self {
        for row in &mut self.rows {
            *row = row.iter().flat_map(|&x| [x, 0.0, 0.0, 0.0, 0.0, 0.0]).collect();
        }
        self
    }

    fn truth(&self, query: u32) -> f64 {
        let term = |(source, weight): (&Vec<f64>, &f64)| {
            let pairs = source.iter().zip(&self.rows[query as usize]);
            let dot: f64 = pairs.clone().map(|(u, v)| u * v).sum();
            let distance: f64 = pairs.map(|(u, v)| (u - v).powi(2)).sum();
            weight
                * match self.kernel {
                    Kernel::Rbf { gamma } => (-gamma * distance).exp(),
                    Kernel::Polynomial { gamma, coef0, degree } => {
                        (gamma * dot + coef0).powi(degree as i32)
                    }
                    Kernel::Sigmoid { gamma, coef0 } => (gamma * dot + coef0).tanh(),
                    _ => unreachable!(),
                }
        };
        self.rows[1..].iter().zip(&self.weights).map(term).sum()
    }

    /// The greatest share of its bound that an error takes, with values computed or stored. Also
    /// checks that prediction, which goes by the bound, tells each sum from levels just beside it.
    fn closeness(&self) -> f64 {
        let rows = Rows::dense(self.rows.concat(), self.rows[0].len()).unwrap();
        let (ids, count) = (u32::all(rows.len()), self.weights.len());
        let (sources, queries) = ids[1..].split_at(count);
        let first = rows.select(&ids[..ids.len().min(31)]);
        let coordinates = Coordinates::new(self.kernel, if count < 100 { &rows } else { &first });
        let gram = Gram::new(&coordinates, &rows, &rows, Threads::ONE).unwrap();
        let matrix = GramIn { gram: &gram, points: &Points::<f32>::new(&coordinates, &rows, None) };
        let places = Place::all(ids.len());
        let cache = KernelCache::new(&gram, CacheMemory::new(1 << 24));
        let cached = cache.own_rows(&matrix, &ids, &places, Threads::ONE);
        let terms = Terms { ids: pick(&places, sources), weights: self.weights.clone() };
        let terms = SignedTerms::for_one_pass(&terms, matrix.points, |place| ids[place]);
        let mut closeness: f64 = 0.0;
        for is_stored in [false, true] {
            let add_sums = |sign: usize, sums: &mut [f64]| match (is_stored, &terms.signs[sign]) {
                (true, terms) => {
                    cached.add_sums(&matrix, terms, &pick(&places, queries), sums, Threads::ONE)
                }
                (false, terms) => {
                    matrix.add_sums(&terms.renamed(&ids), queries, sums, Threads::ONE)
                }
            };
            let sums = terms.bounded_sums(matrix.points, queries, add_sums).unwrap();
            for (&query, &super::Bounded { sum, error: bound }) in queries.iter().zip(sums.iter()) {
                let share = (sum - self.truth(query)).abs() / bound;
                assert!(share <= 1.0, "{:?}: an error is {share} times its bound", self.kernel);
                closeness = closeness.max(share);
            }
        }
        let sum = Expansion {
            coordinates: &coordinates,
            rows: &rows,
            ids: sources,
            weights: &self.weights,
        };
        let truth = self.truth(queries[0]);
        let step = 1e-9 * self.weights.iter().fold(truth.abs(), |most, w| most.max(w.abs()));
        for level in [truth - step, truth + step] {
            let mut found = [0.0];
            PackedExpansion::default().write_clear_of(level, sum, &rows, &queries[..1], &mut found);
            assert_eq!(found[0] > level, truth > level, "{:?}", self.kernel);
        }
        closeness
    }

    #[track_caller]
    fn comes_near_the_bound(&self) {
        let closeness = self.closeness();
        assert!(closeness > 0.2, "{:?}: only {closeness} of the bound", self.kernel);
    }
}

/// Values whose squares are lost beside a partial sum of `size`, and then `last`.
fn faint_then(size: f64, last: f64) -> Vec<f64> {
    [vec![(size * LOST).sqrt(); WIDTH], vec![last]].concat()
}

fn dense_and_sparse(kernel: Kernel, source: &[f64], query: &[f64]) {
    // The signs of many terms are summed apart.
    for terms in [1, 250] {
        for sign in [1.0, -1.0] {
            let case = Case::new(kernel, source, query, vec![sign; terms]);
            case.comes_near_the_bound();
            case.spread().comes_near_the_bound();
        }
    }
}

#[test]
fn products_lost_in_a_polynomial() {
    let row = faint_then(1.0, 1e-4);
    for degree in [1, 2, 5] {
        dense_and_sparse(Kernel::Polynomial { gamma: 1.0, coef0: 1.0, degree }, &row, &row);
    }
}

#[test]
fn products_lost_in_a_sigmoid() {
    let row = faint_then(1.0, 1.0);
    dense_and_sparse(Kernel::Sigmoid { gamma: 1.0, coef0: -1.001 }, &row, &row);
}

#[test]
fn products_lost_far_from_the_centre_of_an_rbf() {
    let row = faint_then(128.0, 128.5f64.sqrt());
    dense_and_sparse(RBF, &row, &row);
}

/// The query is at the centre, so only the source's distance makes the partial sums large.
#[test]
fn products_lost_far_from_the_source_of_an_rbf() {
    let case = |depth: f64, terms| {
        let source = faint_then(depth, (2.01 * depth).sqrt());
        Case::new(RBF, &source, &faint_then(depth, 0.0), vec![1.0; terms])
    };
    for (depth, terms) in [(1.0, 1), (2.0, 1), (1.0, 250), (32.0, 250)] {
        case(depth, terms).comes_near_the_bound();
    }
}

#[test]
fn terms_lost_in_a_sum() {
    let weights = [vec![1.0], vec![LOST; 600]].concat();
    for kernel in [RBF, Kernel::Polynomial { gamma: 1.0, coef0: 1.0, degree: 1 }] {
        Case::new(kernel, &[1e-9, 2e-9], &[1e-9, 2e-9], weights.clone()).comes_near_the_bound();
    }
}

/// Dense, sparse and 0/1 rows, with weights of any size that mostly cancel.
#[test]
fn the_bound_holds_on_random_sums() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    for round in 0..90 {
        let (width, share) =
            [(3, 1.0), (60, 1.0), (600, 0.03), (90, 0.1), (2000, 0.004)][round % 5];
        let gamma = 10f64.powf(random.random_range(-2.0..1.0)) / (width as f64 * share);
        let kernel = match round % 3 {
            0 => Kernel::Rbf { gamma },
            1 => Kernel::Polynomial { gamma, coef0: random.random_range(-1.0..1.0), degree: 3 },
            _ => Kernel::Sigmoid { gamma, coef0: random.random_range(-1.0..1.0) },
        };
        let unit = 10f64.powf(random.random_range(-45.0..10.0));
        let weights: Vec<f64> = (0..90).map(|_| unit * random.random_range(-1.0..1.0)).collect();
        let mut value = || match random.random_bool(share) {
            false => 0.0,
            true if round % 5 >= 3 => 1.0,
            true => random.random_range(-1.0..2.0),
        };
        let rows = (0..110).map(|_| (0..width).map(|_| value()).collect()).collect();
        Case { kernel, rows, weights }.closeness();
    }
}
