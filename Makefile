# Every Go module in the tree. The nested ones keep test data and generators out of `go install`.
MODULES := $(patsubst %/go.mod,%,$(shell find . -name go.mod))
GOLANGCI_VERSION := 2.12.2
GOLANGCI_LINT ?= go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI_VERSION)

.PHONY: build test bench lint golangci-version

build:
	CGO_ENABLED=0 go build -trimpath -o bin/ ./tools/warpsim

test:
	go test ./...
	go test -C tools/corpus ./...
	@if [ "$$(go env CGO_ENABLED)" = 1 ]; then \
		set -x; go test -C tools/corpus -race -run 'Jobs' .; \
	else \
		echo "Skipping the race detector, which needs a C compiler."; \
	fi

bench:
	go test -run '^$$' -bench . ./...

lint:
	@unformatted=$$(gofmt -l .) && [ -z "$$unformatted" ] || { echo "Run gofmt on:" $$unformatted; exit 1; }
	for module in $(MODULES); do (cd $$module && go vet ./... && $(GOLANGCI_LINT) run ./...) || exit 1; done

golangci-version:
	@echo $(GOLANGCI_VERSION)
