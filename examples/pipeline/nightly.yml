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
    steps:
      - uses: actions/checkout@v5
      - uses: hashicorp/setup-terraform@v4
        with:
          terraform_wrapper: false # which would stand between Terraform and a cancellation

      - name: Install the provider
        working-directory: ${{ runner.temp }}
        env:
          VERSION: 0.4.0
          GH_REPO: ${{ vars.SURSA_PROVIDER_REPOSITORY }}
          GH_TOKEN: ${{ secrets.SURSA_PROVIDER_TOKEN || github.token }}
          PUBLIC_KEY: ${{ vars.SURSA_PROVIDER_PUBLIC_KEY }}
        run: |
          gh release download "v$VERSION" --pattern '*_linux_amd64.zip' --pattern '*_SHA256SUMS*' --pattern '*_checksums.txt*'
          gpg --dearmor <<<"$PUBLIC_KEY" >sursa.gpg
          for list in "terraform-provider-sursa_${VERSION}_SHA256SUMS" "sursa-commands_${VERSION}_checksums.txt"; do
            gpgv --keyring ./sursa.gpg "$list.sig" "$list"
            sha256sum --check --ignore-missing "$list"
          done
          install -D -t ~/.terraform.d/plugins/registry.terraform.io/sursa/sursa "terraform-provider-sursa_${VERSION}_linux_amd64.zip"
          unzip -q -d bin "sursa-commands_${VERSION}_linux_amd64.zip"
          echo "$PWD/bin" >>"$GITHUB_PATH"

      - name: Install Conftest
        working-directory: ${{ runner.temp }}
        env:
          GH_REPO: open-policy-agent/conftest
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download v0.68.0 --pattern '*_Linux_x86_64.tar.gz' --pattern checksums.txt
          sha256sum --check --ignore-missing checksums.txt
          tar -xzf conftest_*.tar.gz -C bin conftest

      # A cancellation signals only the shell. With exec that is Terraform, which then saves its state and gives up its lock.
      - name: Plan
        env:
          SURSA_API_KEY: ${{ secrets.SURSA_API_KEY }}
        run: |
          terraform init
          exec terraform plan -out=nightly.plan

      # The plan and its JSON hold secrets, so neither is printed or uploaded.
      - name: Check the plan
        run: terraform show -json nightly.plan | conftest test --parser json --namespace nightly -

      # Also without changes, since this saves the end of an overlap.
      - name: Apply
        env:
          SURSA_API_KEY: ${{ secrets.SURSA_API_KEY }}
        run: exec terraform apply nightly.plan

      - name: Check that every event arrives
        if: ${{ !cancelled() }}
        env:
          SURSA_API_KEY: ${{ secrets.SURSA_API_KEY }}
        run: terraform-provider-sursa status -failing-for 10m -max-secret-age 100d
