//! How fast files are read: `cargo bench --bench formats [-- FILE...]`.
//!
//! Without files it reads seeded text of several kinds. Each figure is the best of several runs
//! from memory, in megabytes of unpacked text a second of processor time.

use std::error::Error;
use std::io::{Read, Write};

use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rustix::time::{ClockId, clock_gettime};
use smo::Control;
use smo::formats::{Labels, ReadOptions, Source, read_dataset};

/// 30,000 rows of 30 cells and a label; without a delimiter, LIBSVM text.
fn text(delimiter: Option<char>, cell: impl Fn(f64) -> String) -> Vec<u8> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut text = String::new();
    for row in 0..30_000 {
        let cells = (1..=30).map(|index| (index, cell(random.random_range(-9.0..9.0))));
        let cells = cells.map(|(index, cell)| match delimiter {
            Some(delimiter) => format!("{cell}{delimiter}"),
            None => format!(" {}:{cell}", 4 * index),
        });
        let (cells, label) = (cells.collect::<String>(), row % 2);
        text += &match delimiter {
            Some(_) => format!("{cells}{label}\n"),
            None => format!("{label}{cells}\n"),
        };
    }
    text.into_bytes()
}

/// 200,000 rows with a name, three columns of `categories` and six of numbers, a tenth of them gaps.
fn raw_table(categories: u32) -> Vec<u8> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut text = String::from("name,a,b,c,d,e,f,g,h,i,y\n");
    for row in 0..200_000 {
        text += &format!("r{row:06},");
        for column in 0..9 {
            text += &match column {
                _ if random.random_bool(0.1) => "NA,".into(),
                0..3 => format!("kind {},", random.random_range(0..categories)),
                _ => format!("{:.3},", random.random_range(0.0..99.0)),
            };
        }
        text += &format!("{}\n", row % 2);
    }
    text.into_bytes()
}

fn processor_seconds() -> f64 {
    let now = clock_gettime(ClockId::ProcessCPUTime);
    now.tv_sec as f64 + now.tv_nsec as f64 / 1e9
}

fn time(name: &str, bytes: &[u8]) -> Result<(), Box<dyn Error>> {
    let unpacked = MultiGzDecoder::new(bytes).read_to_end(&mut Vec::new());
    let megabytes = unpacked.unwrap_or(bytes.len()) as f64 / 1e6;
    let options = ReadOptions { labels: Labels::Numbers, ..ReadOptions::default() };
    let mut best = f64::INFINITY;
    for _ in 0..5 {
        let start = processor_seconds();
        read_dataset(Source::new(name, bytes), &options, &Control::default())?;
        best = best.min(processor_seconds() - start);
    }
    let (rate, ms) = (megabytes / best, best * 1e3);
    println!("{name:40} {megabytes:6.1} MB {ms:8.1} ms {rate:6.0} MB/s");
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let files = std::env::args().skip(1).filter(|a| !a.starts_with("--"));
    let files: Vec<String> = files.collect();
    if !files.is_empty() {
        return (files.iter()).try_for_each(|file| time(file, &std::fs::read(file)?));
    }
    let six = |value: f64| format!("{value:.6}");
    let digit = |value: f64| format!("{:.0}", value.abs());
    time("CSV, 6 decimals", &text(Some(','), six))?;
    time("CSV, full precision", &text(Some(','), |v| v.to_string()))?;
    time("CSV, single digits", &text(Some(','), digit))?;
    time("CSV, every cell quoted", &text(Some(','), |v| format!("\"{v:.6}\"")))?;
    time("semicolons and decimal commas", &text(Some(';'), |v| six(v).replace('.', ",")))?;
    let quoted_commas = |value| format!("\"{}\"", six(value).replace('.', ","));
    time("CSV, decimal commas in quotes", &text(Some(','), quoted_commas))?;
    time("CSV, true and false", &text(Some(','), |v| (v > 0.0).to_string()))?;
    time("CSV, padded cells", &text(Some(','), |v| format!("{v:<11.6}")))?;
    time("spaces", &text(Some(' '), six))?;
    time("CSV, names, gaps and 5 categories", &raw_table(5))?;
    time("CSV, names, gaps and 5,000 categories", &raw_table(5000))?;
    time("LIBSVM text, 6 decimals", &text(None, six))?;
    time("LIBSVM text, all ones", &text(None, |_| "1".into()))?;
    let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::default());
    packer.write_all(&text(None, six))?;
    time("LIBSVM text, 6 decimals, gzip", &packer.finish()?)
}
