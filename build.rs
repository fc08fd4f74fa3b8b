//! Sets one linker option. With the `c-checks` feature, for tests and benchmarks, it also writes the
//! C headers and compiles the C to compare with. No C enters the library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(legacy_source)");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // A thread that has called us runs our destructors when it ends, even after `dlclose`.
        println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
    }
    #[cfg(feature = "c-checks")]
    {
        let out = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("set by cargo"));
        headers::write(&out.join("include"));
        modules::compile(&out);
    }
}

#[cfg(feature = "c-checks")]
mod headers {
    use std::fs;
    use std::path::Path;

    const SAMPLE: &str = "s_Sample";

    /// One C interface.
    struct Face {
        header: &'static str,
        /// The module whose exports the header declares, submodules included.
        module: &'static str,
        summary: &'static str,
        /// Gives C text that comes before the exports.
        opening: fn() -> String,
    }

    const FACES: &[Face] = &[
        Face {
            header: "smo_legacy.h",
            module: "src/ffi/legacy/mod.rs",
            summary: "The legacy SMO module's eight functions, and calls for moving on from them.",
            opening: sample_or_its_check,
        },
        Face {
            header: "smo.h",
            module: "src/ffi/native/mod.rs",
            summary: "Support vector machines: training, prediction and model files.",
            opening: String::new,
        },
    ];

    /// Writes every face's header into `folder`. A test compares them with `include/`.
    pub fn write(folder: &Path) {
        println!("cargo::rerun-if-changed=src/ffi");
        fs::create_dir_all(folder).expect("OUT_DIR is writable");
        // Each header carries these, so that it stands alone and can be included with the other.
        let status = declarations("src/ffi/status.rs", None);
        for face in FACES {
            let guard = face.header.to_uppercase().replace('.', "_");
            let summary = face.summary;
            let own = (face.opening)() + &declarations(face.module, Some(SAMPLE));
            // Old programs often define a `bool` of their own.
            let stdbool = if own.contains("bool") { "#include <stdbool.h>\n" } else { "" };
            let text = format!(
                "/* {summary}\n * Written by cbindgen from src/ffi: `make headers` renews it. */\n\
                 #ifndef {guard}\n#define {guard}\n\n\
                 {stdbool}#include <stddef.h>\n#include <stdint.h>\n\n\
                 #ifndef SMO_STATUS_DECLARED\n#define SMO_STATUS_DECLARED\n\n{status}\n\n\
                 #endif /* SMO_STATUS_DECLARED */\n\n{own}\n\n#endif /* {guard} */\n"
            );
            fs::write(folder.join(face.header), text).expect("OUT_DIR is writable");
        }
    }

    /// The legacy header's `s_Sample`, or a check of the program's own.
    fn sample_or_its_check() -> String {
        let ours = declarations("src/ffi/legacy/sample.rs", None);
        let check = include_str!("src/ffi/legacy/own_sample.h");
        format!("#ifndef SMO_LEGACY_OWN_SAMPLE\n\n{ours}\n\n#else\n\n{check}\n#endif\n\n")
    }

    /// The C declarations of one module's exports.
    fn declarations(module: &str, except: Option<&str>) -> String {
        let config = cbindgen::Config {
            export: cbindgen::ExportConfig {
                include: vec!["smo_status".into(), SAMPLE.into()],
                exclude: except.into_iter().map(String::from).collect(),
                ..Default::default()
            },
            language: cbindgen::Language::C,
            cpp_compat: true,
            no_includes: true,
            usize_is_size_t: true,
            ..Default::default()
        };
        let mut text = Vec::new();
        cbindgen::Builder::new()
            .with_config(config)
            .with_src(module)
            .generate()
            .unwrap_or_else(|error| panic!("cbindgen cannot read {module}: {error}"))
            .write(&mut text);
        String::from_utf8_lossy(&text).trim().to_owned()
    }
}

#[cfg(feature = "c-checks")]
mod modules {
    use std::path::Path;

    /// Compiles the C reference, and the real module if `SMO_LEGACY_SOURCE` names a copy of it.
    pub fn compile(out: &Path) {
        println!("cargo::rerun-if-changed=c_ref");
        println!("cargo::rerun-if-env-changed=SMO_LEGACY_SOURCE");
        println!("cargo::rustc-link-search=native={}", out.display());
        let reference = Path::new("reference.c");
        table(out, "reference", reference, &[]);
        // The same values as `EDITED` in tests/legacy/module.rs.
        table(out, "edited", reference, &["-DC=0.3", "-DT=0.05", "-DEPS=1e-6"]);
        if let Some(name) = std::env::var_os("SMO_LEGACY_SOURCE").filter(|name| !name.is_empty()) {
            let source = std::fs::canonicalize(&name)
                .unwrap_or_else(|error| panic!("SMO_LEGACY_SOURCE is {name:?}: {error}"));
            println!("cargo::rerun-if-changed={}", source.display());
            println!("cargo::rustc-cfg=legacy_source");
            table(out, "original", &source, &[]);
        }
    }

    fn table(out: &Path, name: &str, source: &Path, macros: &[&str]) {
        cc::Build::new()
            .file("c_ref/table.c")
            .include(out.join("include"))
            .define("TABLE", name)
            .define("SOURCE", format!("\"{}\"", source.display()).as_str())
            .flags(macros)
            .opt_level(3)
            .flag("-ffp-contract=off")
            // Lets the functions inline each other, as they do inside a program.
            .flag("-fvisibility=hidden")
            .warnings(false)
            // Only the tests link it, with `#[link]`.
            .cargo_metadata(false)
            .compile(name);
    }
}
