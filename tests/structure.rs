//! The folders of `src/` keep to the order in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each uses only those before it.
const ORDER: &str = "error limits control lock memory threads data kernel solver model classic metrics \
                     train tune formats interop ffi";
/// An error can carry an unfinished model.
const EXCEPTION: [&str; 2] = ["error", "model"];

/// A module's path within the crate, and the paths that its code names.
struct Module {
    path: Vec<String>,
    uses: Vec<Vec<String>>,
}

fn modules(folder: &Path, parent: &[String]) -> Vec<Module> {
    let mut all = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = entry.file_stem().unwrap().to_str().unwrap();
        let own = [parent, &[name.into()]].concat();
        if entry.is_dir() && name != "bin" {
            all.extend(modules(&entry, &own));
        } else if entry.extension().is_some_and(|extension| extension == "rs") && name != "tests" {
            let path = if ["mod", "lib", "main"].contains(&name) { parent.to_vec() } else { own };
            all.push(Module { uses: uses(&fs::read_to_string(entry).unwrap(), &path), path });
        }
    }
    all
}

/// The paths that start with `crate::` or `super::`, up to any braces, outside comments and tests.
fn uses(text: &str, module: &[String]) -> Vec<Vec<String>> {
    let code = text.split("#[cfg(test)]").next().unwrap();
    let lines = code.lines().map(|line| line.split("//").next().unwrap());
    let words =
        lines.flat_map(|line| line.split(|c: char| !(c.is_alphanumeric() || "_:".contains(c))));
    let resolve = |word: &str| {
        let (start, rest) = word.split_once("::")?;
        let base = match start {
            "crate" => &[],
            "super" => module.split_last()?.1,
            _ => return None,
        };
        Some(base.iter().cloned().chain(rest.split("::").map(String::from)).collect())
    };
    words.filter_map(resolve).collect()
}

fn source(folder: &str) -> Vec<Module> {
    modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &[])
}

#[test]
fn each_folder_imports_by_path_from_those_above_it() {
    let rank = |name: &str| ORDER.split_whitespace().position(|known| known == name);
    for Module { path, uses } in source("src").iter().filter(|module| !module.path.is_empty()) {
        let own = rank(&path[0]).unwrap_or_else(|| panic!("{path:?} has no place in the order"));
        for used in uses.iter().filter(|used| [&path[0], &used[0]] != EXCEPTION) {
            let other = rank(&used[0]).unwrap_or_else(|| panic!("{path:?} imports from the root"));
            assert!(other <= own, "{path:?} uses {used:?}");
        }
    }
}

#[test]
fn no_files_of_a_folder_import_from_each_other_in_a_circle() {
    for all in [source("src"), source("src/bin/smo")] {
        let mut uses = BTreeMap::<&[String], BTreeSet<&[String]>>::new();
        for module in &all {
            for used in &module.uses {
                let depth = module.path.iter().zip(used).take_while(|(a, b)| a == b).count() + 1;
                if let (Some(from), Some(to)) = (module.path.get(..depth), used.get(..depth))
                    && [&from[0], &to[0]] != EXCEPTION
                {
                    uses.entry(from).or_default().insert(to);
                }
            }
        }
        // Modules that use none of the rest, or that none uses, fall away until circles are left.
        while let Some((&loose, _)) = uses.iter().find(|(module, used)| {
            !used.iter().any(|used| uses.contains_key(used))
                || !uses.values().any(|used| used.contains(*module))
        }) {
            uses.remove(loose);
        }
        assert!(uses.is_empty(), "some of these form a circle: {:?}", uses.keys());
    }
}
