GOLANGCI_LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0

.PHONY: build test lint docs

build: ## build the command; bin/bench-submit also does so on demand
	bin/bench-submit --version

test: ## run the tests, under the race detector
	go test -race -timeout 20m ./...

lint: ## check formatting, types, style and import directions
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	go vet ./...
	$(GOLANGCI_LINT) run

docs: ## remake the manual's tables from the declarations in the code
	go test ./cli -run TestManualTablesAreCurrent -update
