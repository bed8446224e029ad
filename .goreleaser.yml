version: 2
project_name: terraform-provider-sursa

builds:
  - &plugin
    id: plugin
    binary: "{{ .ProjectName }}_v{{ .Version }}"
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64, windows_amd64]
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
  # The same program under the name that its messages give, for those who run the commands.
  - <<: *plugin
    id: commands
    binary: "{{ .ProjectName }}"

archives:
  - id: plugin
    ids: [plugin]
    formats: [zip]
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
  - id: commands
    ids: [commands]
    formats: [zip]
    name_template: "sursa-commands_{{ .Version }}_{{ .Os }}_{{ .Arch }}"

checksum:
  ids: [plugin] # the Registry takes each file that is listed here for a plugin
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  algorithm: sha256
  extra_files: &manifest
    - glob: terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

# The Registry wants a detached signature that is not ASCII-armoured.
signs:
  - artifacts: checksum
    args: [--batch, --local-user, "{{ .Env.GPG_FINGERPRINT }}", --output, "${signature}", --detach-sign, "${artifact}"]

release:
  extra_files: *manifest

# No pre-release suffix, since Terraform picks such a version only when told its exact name.
snapshot:
  version_template: "{{ .Env.VERSION }}"

changelog:
  disable: true
