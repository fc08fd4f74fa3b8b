//! For tests and benchmarks only: writes the C headers and compiles the C to compare with.
//! Without the `c-checks` feature it does nothing, so no C enters the library.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "c-checks")]
    {
        let out = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("set by cargo"));
        headers::write(&out.join("include"));
    }
}

#[cfg(feature = "c-checks")]
mod headers {
    use std::fs;
    use std::path::Path;

    /// One C interface.
    struct Face {
        header: &'static str,
        /// The module whose exports the header declares, submodules included.
        module: &'static str,
        summary: &'static str,
    }

    const FACES: &[Face] = &[Face {
        header: "smo.h",
        module: "src/ffi/native/mod.rs",
        summary: "Support vector machines: training, prediction and model files.",
    }];

    /// Writes every face's header into `folder`. A test compares them with `include/`.
    pub fn write(folder: &Path) {
        println!("cargo::rerun-if-changed=src/ffi");
        fs::create_dir_all(folder).expect("OUT_DIR is writable");
        // Each header carries these, so that it stands alone and can be included with the other.
        let status = declarations("src/ffi/status.rs");
        for face in FACES.iter().filter(|face| Path::new(face.module).exists()) {
            let guard = face.header.to_uppercase().replace('.', "_");
            let (summary, own) = (face.summary, declarations(face.module));
            let text = format!(
                "/* {summary}\n * Written by cbindgen from src/ffi: `make headers` renews it. */\n\
                 #ifndef {guard}\n#define {guard}\n\n\
                 #include <stdbool.h>\n#include <stddef.h>\n#include <stdint.h>\n\n\
                 #ifndef SMO_STATUS_DECLARED\n#define SMO_STATUS_DECLARED\n\n{status}\n\n\
                 #endif /* SMO_STATUS_DECLARED */\n\n{own}\n\n#endif /* {guard} */\n"
            );
            fs::write(folder.join(face.header), text).expect("OUT_DIR is writable");
        }
    }

    /// The C declarations of one module's exports.
    fn declarations(module: &str) -> String {
        let config = cbindgen::Config {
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
            .include_item("smo_status")
            .generate()
            .unwrap_or_else(|error| panic!("cbindgen cannot read {module}: {error}"))
            .write(&mut text);
        String::from_utf8_lossy(&text).trim().to_owned()
    }
}
