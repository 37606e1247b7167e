# Flags for the tests. CI passes -race.
TESTFLAGS ?=

.PHONY: test web console python python-bench unit e2e lint proto reference cluster bench chaos opentsdb clients fuzz

# possible is the target $(1) if the command $(2) works here, or if this is CI, which may skip nothing.
possible = $(if $(or $(filter true,$(CI)),$(shell ($(2)) >/dev/null 2>&1 && echo yes)),$(1))
PYTHON_TESTS := $(call possible,python,python3 -c 'import ensurepip; import tomllib')
JAVA_TESTS := $(call possible,java,command -v mvn && javac --release 17 --version)
WEB_TESTS := $(call possible,web,command -v npm && command -v "$${CHROMIUM:-chromium}")

## test: every test, those on real Kafka and HBase included; it says which it skipped for want of a tool
test: unit $(PYTHON_TESTS) $(JAVA_TESTS) $(WEB_TESTS) e2e
	@$(if $(PYTHON_TESTS),:,echo "The Python package's tests were SKIPPED: they need Python 3.11 with venv.")
	@$(if $(JAVA_TESTS),:,echo "The tests of Hadoop, Pig, Flink and Storm were SKIPPED: they need JDK 17 and Maven.")
	@$(if $(WEB_TESTS),:,echo "The console's tests were SKIPPED: they need Node 20 and Chromium.")

## unit: the tests that need only Go
# Those that fail a call at every step go without TESTFLAGS: the race detector makes minutes of them, on code that it sees in the others.
unit:
	proto/generate.sh --check
	go test $(TESTFLAGS) -skip=FailsAtAnyStep ./...
	go test -run=FailsAtAnyStep ./server

## e2e: the tests that run weft as processes, on real Kafka and HBase if Java and Maven are installed
# The crash points go without TESTFLAGS: under the race detector they take five times as long, and check a third as much.
# Some faults that take half a minute or more, mostly in waiting for Java, are left to make chaos.
SLOW_FAULTS = the master|all of HBase|every broker|power|freeze a region server|repartition with
e2e:
	cd e2e && go test -count=1 -v -run='^TestStandaloneCrashPoints$$'
	cd e2e && go test $(TESTFLAGS) -count=1 -timeout=50m -v -skip='^TestStandaloneCrashPoints$$' -skip-kinds='$(SLOW_FAULTS)'

## python: the tests of the Python package, which need Python 3.11, and Java 17 for Spark
# Spark starts Python many times, so what that compiles must be kept.
python: python/.venv/installed
	cd python && PYTHONDONTWRITEBYTECODE= .venv/bin/pytest -q

python/.venv/installed: python/requirements-dev.txt python/pyproject.toml
	python3 -m venv python/.venv
	python/.venv/bin/pip install -q --no-compile -r python/requirements-dev.txt -e python
	touch $@

## python-bench: PySpark reads 50 million points from a cluster; Arrow against JSON
python-bench: python/.venv/installed
	cd e2e && go test -run='^$$' -bench='^BenchmarkPython$$' -benchtime=1x -timeout=1h

## java: Hadoop, Pig, Flink and Storm, each in its local mode, read and write a standalone server; needs JDK 17 and Maven
.PHONY: java java-cluster java-bench
java:
	cd e2e && go test -run='^TestJava$$' -count=1 -timeout=30m -v -java=standalone

## java-cluster: the same on real Kafka and HBase
java-cluster:
	cd e2e && go test -run='^TestJava$$' -count=1 -timeout=30m -v -java=cluster

## java-bench: Hadoop's InputFormat reads 50 million points from a cluster, against the bare Arrow stream
java-bench:
	cd e2e && go test -run='^$$' -bench='^BenchmarkJava$$' -benchtime=1x -timeout=1h

## web: the tests of the console, which need Node 20 and chromium on the PATH or in CHROMIUM
web: web/node_modules/installed
	cd web && npm test

## web-everywhere: the console's main paths in Firefox, as firefox-esr or FIREFOX, and in Chromium on a cluster with daemons down
.PHONY: web-everywhere
web-everywhere: web/node_modules/installed
	cd web && BROWSER=firefox npm test
	cd e2e && go test -run='^TestTheConsoleOnACluster' -count=1 -timeout=1h -v -console

## console: build web/ into egress/internal/console/static, which is committed
console: web/node_modules/installed
	cd web && npm run format && npm run build

web/node_modules/installed: web/package-lock.json
	cd web && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

## lint: go vet and golangci-lint, on every module; ruff and mypy; google-java-format and Checkstyle; Biome, tsc, and that the built console matches its source
.PHONY: lint-others lint-go
lint: lint-others lint-go

lint-others: python/.venv/installed web/node_modules/installed
	cd web && npm run lint
	cd python && .venv/bin/ruff check && .venv/bin/ruff format --check && .venv/bin/mypy
	cd java && mvn --batch-mode --quiet spotless:check checkstyle:check

lint-go:
	for module in . e2e bench conformance; do (cd $$module && go vet ./... && golangci-lint run) || exit 1; done

## proto: write the Go code for proto/weft.thrift
proto:
	proto/generate.sh

## reference: write docs/functions and docs/reference from the code
reference:
	go test ./pkg/warpscript/reference -update
	go test ./internal/cli ./internal/dev/manual ./server -run='^TestTheReferenceHas' -update

## cluster: Kafka, HBase and the four daemons on loopback, until Ctrl-C
cluster:
	go build -o .cluster/bin/cluster ./e2e/cmd/cluster
	@exec .cluster/bin/cluster

## bench: the comparisons with VictoriaMetrics, QuestDB and OpenTSDB, and the other figures of docs/performance.md; BENCH picks some
BENCH ?= .
bench:
	for module in bench e2e; do (cd $$module && go test -run='^$$' -bench='$(BENCH)' -benchtime=1x -timeout=3h) || exit 1; done

## chaos: FAULTS seeded faults on several nodes of Kafka and HBase, and as many without the BulkDelete coprocessor; needs Linux and 5 GB
FAULTS ?= 500
SEED ?= 1
chaos:
	cd e2e && go test -run='^Test(Chaos|TheCheckerCanFail)$$' -count=1 -timeout=3h -v -faults=$(FAULTS) -seed=$(SEED)

## upgrade-test: a cluster of the commit RELEASED is upgraded under load, on real Kafka and HBase; needs this repository's history
RELEASED ?= 0ae27c4
.PHONY: upgrade-test
upgrade-test: .tools/weft-$(RELEASED)
	cd e2e && go test -run='^TestUpgrade$$' -count=1 -timeout=1h -v -released=$(CURDIR)/$< -seed=$(SEED)

.tools/weft-%:
	source=$$(mktemp -d) && trap 'rm -rf "$$source"' EXIT && git archive $* | tar -x -C "$$source" && \
		GOWORK=off go build -C "$$source" -o $(CURDIR)/$@ ./cmd/weft

## opentsdb: QUERIES random queries, each asked of Weft and of a real OpenTSDB; those that differ are saved as cases
QUERIES ?= 5000
opentsdb:
	cd e2e && go test -run='^TestSameAnswersAsOpenTSDB$$' -count=1 -timeout=1h -v -queries=$(QUERIES) -seed=$(SEED)

## conformance: Prometheus's acceptance tests, and PROMQL random queries, each asked of Weft and of Prometheus's engine on its own storage
PROMQL ?= 20000
.PHONY: conformance
conformance:
	cd conformance && go test -count=1 -timeout=1h -queries=$(PROMQL)

## clients: collectd and Prometheus, which must be installed, and Telegraf, which is built once, write to Weft; Prometheus and promtool read back
clients:
	cd e2e && go test -run='^TestReal(Clients|Prometheus|Promtool)$$' -count=1 -timeout=1h -v -clients

## fuzz: every fuzz target, for FUZZTIME each
FUZZTIME ?= 10s
fuzz:
	for package in $$(go list ./...); do for target in $$(go test -list='^Fuzz' $$package | grep '^Fuzz'); do \
		go test -run='^$$' -fuzz="^$$target$$" -fuzztime=$(FUZZTIME) $$package || exit 1; done; done

## dist: an archive for each of TARGETS, the Python wheel, the jars and their checksums, in dist/; VERSION is from git describe unless given
TARGETS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
.PHONY: dist
dist:
	go run ./internal/dev/dist -version='$(VERSION)' $(TARGETS)

## install-test: the last commit, installed outside the checkout from an archive, by go install and as a wheel; needs bash-completion, zsh and fish
.PHONY: install-test
install-test:
	cd e2e && go test -run='^TestInstall$$' -count=1 -timeout=1h -v -install

## deploy-test: the alert rules and the systemd units; needs promtool and systemd-analyze
.PHONY: deploy-test
deploy-test:
	cd e2e && go test -run='^TestDeploy' -count=1 -v -deploy

## schema: EXAMPLES seeded requests to each operation of docs/openapi.yaml, whose answers must be as it says
EXAMPLES ?= 50
.PHONY: schema
schema: .tools/schema/installed
	cd e2e && go test -run='^TestSchema$$' -count=1 -timeout=1h -v -schemathesis=$(CURDIR)/.tools/schema/bin/schemathesis -examples=$(EXAMPLES) -seed=$(SEED)

.tools/schema/installed: e2e/schema/requirements.txt
	python3 -m venv .tools/schema
	.tools/schema/bin/pip install -q -r e2e/schema/requirements.txt
	touch $@
