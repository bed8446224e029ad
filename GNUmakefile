VERSION ?= $(shell sed -n 's/^var version = "\(.*\)"/\1/p' main.go)
NAME := terraform-provider-sursa
PLATFORM = $(shell go env GOOS)_$(shell go env GOARCH)
PLUGINS ?= $(HOME)/.terraform.d/plugins
BINDIR ?= $(HOME)/.local/bin

export CHECKPOINT_DISABLE := 1

# As in .goreleaser.yml. Nothing of the checkout or the machine goes in, so the same source and Go give the same bytes.
BUILD = CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags '-s -w -X main.version=$(VERSION)'

.PHONY: build demo test testacc integration rehearsal lint conformance bench generate docs install dist

build:
	$(BUILD) -o $(NAME) .

demo:
	@go run ./internal/dev/demo

test:
	go test -count=1 -timeout 30m $(TESTFLAGS) ./...

# Only the packages with tests that drive a CLI.
testacc:
	go test -count=1 -timeout 30m $(TESTFLAGS) ./internal/provider/... ./internal/cli ./internal/dev/examples

# The recipes against real secret stores, and the commands against real receivers. It installs them with micromamba and npm.
integration:
	go test -count=1 -timeout 30m -tags integration $(TESTFLAGS) ./internal/dev/integration

# The release and the nightly job, step by step, on a clone of the last commit. The release runs make test, with TESTFLAGS.
rehearsal:
	TESTFLAGS='$(TESTFLAGS)' go test -count=1 -timeout 60m -v -tags integration,rehearsal -run Rehearsal ./internal/dev/integration

lint:
	go build ./...
	go vet -tags integration,rehearsal ./...
	CGO_ENABLED=0 GOOS=windows .ci/vet-shipped
	CGO_ENABLED=0 GOOS=darwin .ci/vet-shipped
	go mod tidy -diff
	"$$(.ci/tool golangci-lint)" run
	"$$(.ci/tool actionlint)" .github/workflows/*.yml examples/pipeline/nightly.yml
	"$$(.ci/tool cli)" fmt -check -diff -recursive examples

conformance:
	@go run . conformance $(ARGS)

bench:
	@go run ./internal/dev/bench $(ARGS)
	@go test -run '^$$' -bench . -benchmem ./internal/verify ./internal/sandbox

# tfplugindocs would download a Terraform if it found none on PATH.
generate docs:
	cli=$$(.ci/tool cli) && PATH="$$(dirname "$$cli"):$$PATH" "$$(.ci/tool tfplugindocs)" generate --provider-name sursa

install:
	$(BUILD) -o .build/install/$(NAME) .
	@for host in registry.terraform.io registry.opentofu.org; do \
	  dir="$(PLUGINS)/$$host/sursa/sursa/$(VERSION)/$(PLATFORM)"; \
	  mkdir -p "$$dir" && install .build/install/$(NAME) "$$dir/$(NAME)_v$(VERSION)" || exit; \
	done
	@mkdir -p "$(BINDIR)" && install .build/install/$(NAME) "$(BINDIR)/$(NAME)"
	@printf '%s\n' '' 'Installed for Terraform and OpenTofu in $(PLUGINS). Put this in your configuration:' '' \
	  'terraform {' '  required_providers {' '    sursa = { source = "sursa/sursa", version = "$(VERSION)" }' '  }' '}' '' \
	  'The command is $(BINDIR)/$(NAME). Try: $(NAME) -help'
	@case ":$$PATH:" in *":$(BINDIR):"*) ;; *) echo 'First put it on your PATH: export PATH="$(BINDIR):$$PATH"' ;; esac

# TARGETS=linux_amd64 builds for that platform alone.
dist:
	sed '$(if $(TARGETS),s/targets: .*/targets: [$(TARGETS)]/)' .goreleaser.yml | \
	  VERSION=$(VERSION) "$$(.ci/tool goreleaser)" release --config - --snapshot --clean
	cp terraform-registry-manifest.json dist/$(NAME)_$(VERSION)_manifest.json
	cd dist && shasum -a 256 sursa-commands_*.zip >sursa-commands_$(VERSION)_checksums.txt
