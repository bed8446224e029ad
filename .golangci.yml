version: "2"

run:
  build-tags: [integration, rehearsal]

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, nilerr, noctx, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    gocritic:
      disabled-checks: [mapKey] # tests use stray spaces on purpose
    # Imports run one way. In lax mode, a longer prefix under allow wins over one under deny.
    depguard:
      rules:
        leaves:
          files: ["**/internal/verify/*.go", "**/internal/duration/*.go", "**/internal/publichost/*.go", "**/internal/scrub/*.go", "!$test"]
          allow: [$gostd]
        rotation:
          files: ["**/internal/rotation/*.go", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/google/uuid, github.com/sursa/terraform-provider-sursa/internal/duration]
          deny:
            - pkg: net/http
        client:
          files: ["**/internal/sursa/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/sursa/terraform-provider-sursa/internal/duration
            - github.com/sursa/terraform-provider-sursa/internal/scrub
            - github.com/sursa/terraform-provider-sursa/internal/publichost
            - github.com/sursa/terraform-provider-sursa/internal/sursa/transport
          deny:
            - pkg: github.com/sursa
            - pkg: github.com/hashicorp/terraform-plugin-framework
        transport:
          files: ["**/internal/sursa/transport/*.go", "!$test"]
          deny:
            - pkg: github.com/sursa
            - pkg: github.com/hashicorp/terraform-plugin-framework
        inventory:
          files: ["**/internal/inventory/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/sursa/terraform-provider-sursa/internal/duration
            - github.com/sursa/terraform-provider-sursa/internal/scrub
            - github.com/sursa/terraform-provider-sursa/internal/sursa
          deny:
            - pkg: github.com/sursa
            - pkg: github.com/hashicorp/terraform
        recovery:
          files: ["**/internal/recovery/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/sursa/terraform-provider-sursa/internal/duration
            - github.com/sursa/terraform-provider-sursa/internal/scrub
            - github.com/sursa/terraform-provider-sursa/internal/inventory
            - github.com/sursa/terraform-provider-sursa/internal/sursa
          deny:
            - pkg: github.com/sursa
            - pkg: github.com/hashicorp/terraform
            - pkg: github.com/urfave
        receiver:
          files: ["**/internal/receiver/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/sursa/terraform-provider-sursa/internal/duration
            - github.com/sursa/terraform-provider-sursa/internal/scrub
            - github.com/sursa/terraform-provider-sursa/internal/sursa
            - github.com/sursa/terraform-provider-sursa/internal/verify
          deny:
            - pkg: github.com/sursa
            - pkg: github.com/hashicorp/terraform
            - pkg: github.com/urfave
        command:
          files: ["**/internal/command/*.go", "!$test"]
          deny:
            - pkg: github.com/sursa/terraform-provider-sursa/internal/cli
            - pkg: github.com/hashicorp/terraform
            - pkg: github.com/urfave
        forward:
          files: ["**/internal/forward/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/sursa/terraform-provider-sursa/internal/duration
            - github.com/sursa/terraform-provider-sursa/internal/receiver
            - github.com/sursa/terraform-provider-sursa/internal/recovery
            - github.com/sursa/terraform-provider-sursa/internal/sursa
            - github.com/sursa/terraform-provider-sursa/internal/verify
          deny:
            - pkg: github.com/sursa
            - pkg: github.com/hashicorp/terraform
            - pkg: github.com/urfave
        sandbox:
          files: ["**/internal/sandbox/*.go"]
          list-mode: lax
          allow:
            - github.com/sursa/terraform-provider-sursa/internal/duration
            - github.com/sursa/terraform-provider-sursa/internal/publichost
            - github.com/sursa/terraform-provider-sursa/internal/verify
          deny:
            - pkg: github.com/sursa
        provider:
          files: ["**/internal/provider/**", "!$test"]
          deny:
            - pkg: github.com/sursa/terraform-provider-sursa/internal/sandbox
            - pkg: github.com/sursa/terraform-provider-sursa/internal/conformance
            - pkg: github.com/sursa/terraform-provider-sursa/internal/cli
        commands:
          files: ["**/internal/cli/*.go", "**/internal/conformance/*.go", "!$test"]
          deny:
            - pkg: github.com/sursa/terraform-provider-sursa/internal/provider
            - pkg: github.com/hashicorp/terraform
        shipped:
          files: [$all, "!$test", "!**/internal/dev/**", "!**/internal/acctest/**"]
          deny:
            - pkg: github.com/sursa/terraform-provider-sursa/internal/dev
            - pkg: github.com/sursa/terraform-provider-sursa/internal/acctest
        examples:
          files: ["**/examples/receiver/**"]
          deny:
            - pkg: github.com/sursa

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
