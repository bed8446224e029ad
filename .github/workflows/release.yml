name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          # The latest patch. go.mod names only the oldest Go that builds the provider.
          go-version: 1.26.x
          check-latest: true
      - uses: mamba-org/setup-micromamba@v3
      - name: Find micromamba
        run: dirname "$MAMBA_EXE" >>"$GITHUB_PATH"

      - name: Check that the tag is the version
        run: test "$GITHUB_REF_NAME" = "v$(go run . version)"

      - name: Test
        run: make test

      - name: Build
        run: make dist

      # The Registry wants a detached signature that is not ASCII-armoured.
      - name: Sign
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
          GPG_PASSPHRASE: ${{ secrets.GPG_PASSPHRASE }}
        run: |
          export GNUPGHOME="$RUNNER_TEMP/gnupg"
          mkdir -m 700 "$GNUPGHOME"
          trap 'gpgconf --kill gpg-agent; rm -rf "$GNUPGHOME"' EXIT
          gpg --batch --import <<<"$GPG_PRIVATE_KEY"
          for list in dist/*_SHA256SUMS dist/*_checksums.txt; do
            gpg --batch --pinentry-mode loopback --passphrase-fd 0 --detach-sign "$list" <<<"$GPG_PASSPHRASE"
          done

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          gh release create "$GITHUB_REF_NAME" --title "$GITHUB_REF_NAME" --notes "See CHANGELOG.md." \
            dist/*.zip dist/*_SHA256SUMS* dist/*_checksums.txt* dist/*_manifest.json
