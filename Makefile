CARGO ?= cargo

.PHONY: headers

# Renews include/ after a change to an export.
headers:
	SMO_WRITE_HEADERS=1 $(CARGO) test --test legacy headers_match_the_exports
