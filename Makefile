# `make` builds the commands into bin/. The recipes are in scripts/.
.PHONY: all test test-race test-arm64 build-macos lint lint-python generate bench install dist clean
all: commands

include scripts/corpus.mk scripts/slovenian.mk scripts/slovenian-pipe.mk scripts/bert.mk scripts/polish.mk

export CGO_ENABLED := 0
PREFIX ?= /usr/local
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
$(call jsieve.text,PREFIX DESTDIR DOLMA DATAMAP ONLY PASSES SIZE)
# These may come from the environment instead, as JSIEVE_CORPUS and so on.
$(foreach name,CORPUS PYTHON TOKENIZERS,$(if $(value $(name)),$(call jsieve.text,$(name))))

# Go would cache a result without knowing that the commands under test have changed.
test:
	go test -count=1 -timeout 20m ./...

# The packages that start goroutines. The race detector needs a C compiler.
test-race:
	CGO_ENABLED=1 go test -race -trimpath $$(grep -rlE --include='*.go' '^\s*go |\.Go\(|Run(Tasks|Each)\(' internal | xargs -n 1 dirname | sort -u | sed 's,^,./,')

# Runs the portable fallbacks of the amd64 assembly. It needs Debian's qemu-user.
test-arm64:
	GOARCH=arm64 go test -trimpath -short -exec qemu-aarch64 ./internal/...

build-macos:
	GOOS=darwin GOARCH=arm64 go build -trimpath ./cmd/...

# golangci-lint's cache holds the paths of whichever checkout filled it, so each run gets its own.
lint:
	@unformatted=$$(gofmt -l .); test -z "$$unformatted" || { echo "gofmt would change: $$unformatted"; exit 1; }
	cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && GOLANGCI_LINT_CACHE=$$cache golangci-lint run ./...
	go vet ./...

# Four older scripts are exempt. Tests need no type annotations.
python_files = $(filter-out scripts/bench/peers.py scripts/check/polish.py internal/tokenizer/testdata/compare.py internal/tokenizer/testdata/generate.py,\
  $(shell find cmd internal scripts test testdata -name '*.py'))
typed_python_files = $(filter scripts/%,$(python_files))
lint-python:
	$(if $(python_files),ruff check --no-cache $(python_files) && ruff format --no-cache --check --line-length 120 $(python_files))
	$(if $(typed_python_files),mypy --strict --ignore-missing-imports --cache-dir /dev/null $(typed_python_files))

generate: commands
	go run ./scripts/manual bin >docs/commands.md

# docs/speed.md explains the variables.
bench: commands
	go build -trimpath -o .bench/bin/ ./scripts/bench/...
	.bench/bin/bench

install: commands
	scripts/install.sh "$$JSIEVE_DESTDIR$$JSIEVE_PREFIX"

dist: commands
	scripts/dist.sh $(PLATFORMS)

clean:
	rm -rf bin dist .bench
