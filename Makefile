GOLANGCI_LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
TARGETS ?= linux-amd64 linux-arm64 darwin-amd64 darwin-arm64
RELEASE = -trimpath -ldflags "-s -w -X github.com/millrace-bench/millrace/bench.version=$(VERSION)"

.PHONY: build install dist test lint docs bench

build: ## build the command; bin/bench-submit also does so on demand
	bin/bench-submit --version

install: ## put the command where go install does; it needs no checkout from then on
	CGO_ENABLED=0 go install $(RELEASE) ./cmd/bench-submit

dist: $(TARGETS:%=dist-%) ## build an archive for each of TARGETS, in dist/
	cd dist && shasum -a 256 millrace-$(VERSION)-*.tar.gz > millrace-$(VERSION).sha256

# The command lies where the manual's examples expect it. The licences are those of the modules linked into it.
dist-%: export CGO_ENABLED = 0
dist-%: export GOOS = $(word 1,$(subst -, ,$*))
dist-%: export GOARCH = $(word 2,$(subst -, ,$*))
dist-%: name = millrace-$(VERSION)-$*
dist-%:
	rm -rf .build/$(name) && mkdir -p dist .build/$(name)/bin
	go build $(RELEASE) -o .build/$(name)/bin/bench-submit ./cmd/bench-submit
	git ls-files README.md LICENSE docs data examples | tar -cf - -T - | tar -xf - -C .build/$(name)
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{else}}go {{.Root}}{{end}}' ./cmd/bench-submit | sort -u | \
	while read -r module folder; do \
		find "$$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec printf '\n==> %s\n' "$$module" \; -exec cat {} \; ; \
	done > .build/$(name)/THIRD-PARTY-LICENSES
	tar -czf dist/$(name).tar.gz -C .build $(name)
	rm -rf .build/$(name)

# Go's cache of results cannot see which servers are up, hence -count=1.
test: ## run the tests under the race detector, and name the servers whose tests were skipped
	@down=$$(bin/services status | awk '$$2 == "down" { printf " %s", $$1 }'); \
	(set -x; go test -race -count=1 -timeout 20m ./...); status=$$?; \
	test -z "$$down" || echo "skipped the tests of:$$down (to run them: bin/services start$$down)"; \
	exit $$status

lint: ## check formatting, types, style and import directions
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	$(GOLANGCI_LINT) run

docs: ## remake the manual's tables from the declarations in the code
	go test ./cli -run TestManualTablesAreCurrent -update

bench: build ## time every application with one thing varied at a time, in about an hour; ARGS=--help for less
	go run ./internal/cmd/sweep --submit .build/bench-submit $(ARGS)
