CARGO ?= cargo
PREFIX ?= /usr/local
BUILD := $(or $(CARGO_TARGET_DIR),target)
VERSION := $(shell sed -n '/^version = /{s/.*"\(.*\)"/\1/p;q;}' Cargo.toml)
# It changes only when a program compiled against an earlier smo.h would break.
SONAME := libsmo.so.1
SOURCES := Cargo.toml Cargo.lock build.rs packaging/link $(wildcard packaging/*.map) $(shell find src -type f)
export PREFIX DESTDIR BINDIR LIBDIR INCLUDEDIR BUILD VERSION SONAME

.PHONY: all libsvm install install-libsvm uninstall
.DELETE_ON_ERROR:

# These targets are files, so that `sudo make install` after `make` has no need of cargo.
all: $(BUILD)/install/$(SONAME)
libsvm: $(BUILD)/libsvm/libsvm.so.3 $(BUILD)/libsvm/libsvm.so.4

# Cargo's own libsmo.so has no soname, so that programs can run against it where it lies.
$(BUILD)/install/$(SONAME): $(SOURCES)
	$(CARGO) build --release --locked --target-dir $(BUILD)
	packaging/link $(BUILD)/release/libsmo.a packaging/smo.map $@

# In a target folder of its own, so that libsmo has none of LIBSVM's names.
$(BUILD)/libsvm/build/release/libsmo.a: $(SOURCES)
	$(CARGO) rustc --release --locked --target-dir $(BUILD)/libsvm/build \
		--lib --crate-type staticlib --no-default-features --features libsvm
	touch $@

$(BUILD)/libsvm/libsvm.so.%: $(BUILD)/libsvm/build/release/libsmo.a
	packaging/link $< packaging/libsvm.map $@ smo_libsvm$*_

install: all
	packaging/install smo

install-libsvm: libsvm
	packaging/install libsvm

uninstall:
	packaging/install uninstall

.PHONY: demo headers

# Trains on the 8 published rows from C, or on the file DATA.
demo:
	$(CARGO) build --release --lib --target-dir $(BUILD)
	$(CC) -std=c99 -O2 -Iinclude examples/legacy_demo.c -o "$(BUILD)/release/legacy_demo" \
		-L"$(BUILD)/release" -lsmo -Wl,-rpath,'$$ORIGIN'
	@"$(BUILD)/release/legacy_demo" $(if $(DATA),"$(DATA)")

# Renews include/ after a change to an export.
headers:
	SMO_WRITE_HEADERS=1 $(CARGO) test --test legacy headers_match_the_exports
