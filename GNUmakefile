VERSION ?= 0.1.0
NAME := terraform-provider-sursa
PLATFORM = $(shell go env GOOS)_$(shell go env GOARCH)
PLUGINS ?= $(HOME)/.terraform.d/plugins

export CHECKPOINT_DISABLE := 1

.PHONY: demo test lint conformance bench docs install dist

demo:
	@go run ./internal/dev/demo

test:
	go test -count=1 $(TESTFLAGS) ./...

lint:
	go build ./...
	go vet ./...
	go mod tidy -diff
	"$$(.ci/tool golangci-lint)" run
	"$$(.ci/tool cli)" fmt -check -diff -recursive examples

conformance:
	@go run ./internal/conformance $(ARGS)

bench:
	@go run ./internal/dev/bench $(ARGS)
	@go test -run '^$$' -bench . -benchmem ./internal/verify

# tfplugindocs would download a Terraform if it found none on PATH.
docs:
	cli=$$(.ci/tool cli) && PATH="$$(dirname "$$cli"):$$PATH" "$$(.ci/tool tfplugindocs)" generate --provider-name sursa

install:
	go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o .build/install/$(NAME) .
	@for host in registry.terraform.io registry.opentofu.org; do \
	  dir="$(PLUGINS)/$$host/sursa/sursa/$(VERSION)/$(PLATFORM)"; \
	  mkdir -p "$$dir" && install .build/install/$(NAME) "$$dir/$(NAME)_v$(VERSION)" || exit; \
	done
	@printf '%s\n' '' 'Installed for Terraform and OpenTofu in $(PLUGINS). Put this in your configuration:' '' \
	  'terraform {' '  required_providers {' '    sursa = { source = "sursa/sursa", version = "$(VERSION)" }' '  }' '}' '' \
	  'Start the sandbox with: $(CURDIR)/.build/install/$(NAME) sandbox'

# TARGETS=linux_amd64 builds for that platform alone.
dist:
	sed '$(if $(TARGETS),s/targets: .*/targets: [$(TARGETS)]/)' .goreleaser.yml | \
	  VERSION=$(VERSION) "$$(.ci/tool goreleaser)" release --config - --snapshot --clean --skip sign
	cp terraform-registry-manifest.json dist/$(NAME)_$(VERSION)_manifest.json
