VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
LDFLAGS := -s -w -X github.com/bench/bench/internal/version.release=$(VERSION)
BUILD   := CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)'
TOOLS   := $(CURDIR)/.tools
# Other people's programs run only where there is no network but loopback.
OFFLINE := bwrap --dev-bind / / --unshare-net

GOLANGCI_LINT := v2.15.0
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

.PHONY: build demo test race install lint e2e calibrate perf cluster dist clean

build: ## bin/bench
	$(BUILD) -o bin/bench ./cmd/bench

demo: build ## a simulated experiment, offline
	bin/bench --suite demo --agent demo --html

test: ## needs only Go, git and make
	go test -timeout 30m ./...
	@test -d ../shared/data || echo 'Skipped, since ../shared/data is absent: the tests on published transcripts, recordings, skills and suites. "go test -v ./..." names each.'

race:
	go test -race -timeout 40m ./...

install: ## into Go's bin folder
	CGO_ENABLED=0 go install -trimpath -ldflags '$(LDFLAGS)' ./cmd/bench

lint: $(TOOLS)/golangci-lint-$(GOLANGCI_LINT)/golangci-lint
	go vet -tags e2e,cluster ./...
	$< run

$(TOOLS)/golangci-lint-%/golangci-lint:
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*

e2e: build ## real agent CLIs, browser and containers; .ci/tools installs them
	PATH="$(TOOLS)/node_modules/.bin:$(TOOLS)/bin:$$PATH" TEST_BENCH=$(CURDIR)/bin/bench \
		go test -tags e2e -count 1 -timeout 40m -exec '$(OFFLINE)' ./cmd/bench/e2e $(ARGS)

calibrate: ## error rates and power of the verdicts, by simulation
	go run ./cmd/bench/calibrate $(ARGS)

perf: build ## speed against baselines; needs bwrap, python3 and GNU time
	go build -o bin/perf ./cmd/bench/perf
	$(OFFLINE) bin/perf $(ARGS)

cluster: build ## the example Job on a Kubernetes of its own, as root; see cmd/bench/cluster/node.sh
	TEST_BENCH=$(CURDIR)/bin/bench go test -tags cluster -count 1 -timeout 40m -v -exec 'sh node.sh' ./cmd/bench/cluster $(ARGS)

dist: ## archives and checksums, in dist/
	BUILD="$(BUILD)" VERSION="$(VERSION)" sh .ci/dist $(PLATFORMS)

clean:
	rm -rf bin dist
