name: Nightly rotation

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Never cancel an apply, and never run two at once.
concurrency:
  group: sursa-webhooks
  cancel-in-progress: false

env:
  TF_IN_AUTOMATION: "1"
  TF_INPUT: "0"

defaults:
  run:
    shell: bash # which also fails when the first command of a pipe does

jobs:
  rotate:
    runs-on: ubuntu-latest
    environment: production
    env:
      SURSA_API_KEY: ${{ secrets.SURSA_API_KEY }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.SURSA_PROVIDER_REPOSITORY }}
          ref: v0.3.0
          path: .provider
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
      - uses: hashicorp/setup-terraform@v3
        with:
          terraform_wrapper: false

      - name: Install
        run: |
          make -C "$GITHUB_WORKSPACE/.provider" install BINDIR="$(go env GOPATH)/bin"
          go install github.com/open-policy-agent/conftest@v0.68.0
          terraform init

      - name: Plan
        run: terraform plan -out=nightly.plan

      # The plan and its JSON hold secrets, so neither is printed or uploaded.
      - name: Check the plan
        run: terraform show -json nightly.plan | conftest test --parser json --namespace nightly -

      # Also without changes, since this saves the end of an overlap.
      - name: Apply
        run: terraform apply nightly.plan

      - name: Check that every event arrives
        if: ${{ !cancelled() }}
        run: terraform-provider-sursa status -failing-for 10m -max-secret-age 100d
