version: "2"

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, nilerr, noctx, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
  settings:
    gocritic:
      disabled-checks: [mapKey] # tests use stray spaces on purpose
    # Imports run one way.
    depguard:
      rules:
        verify:
          files: ["**/internal/verify/*.go", "!$test"]
          allow: [$gostd]
        client:
          files: ["**/internal/sursa/*.go", "!$test"]
          deny:
            - pkg: github.com/sursa
            - pkg: github.com/hashicorp/terraform-plugin-framework
        sandbox:
          files: ["**/internal/sandbox/*.go"]
          deny:
            - pkg: github.com/sursa/terraform-provider-sursa/internal/sursa
            - pkg: github.com/sursa/terraform-provider-sursa/internal/provider
        provider:
          files: ["**/internal/provider/**"]
          deny:
            - pkg: github.com/sursa/terraform-provider-sursa/internal/sandbox
        examples:
          files: ["**/examples/**"]
          deny:
            - pkg: github.com/sursa

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
