GOLANGCI_LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build test lint docs

build: ## build the command; bin/bench-submit also does so on demand
	bin/bench-submit --version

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
