version: 2
project_name: terraform-provider-sursa

builds:
  - &plugin
    id: plugin
    binary: "{{ .ProjectName }}_v{{ .Version }}"
    targets: [linux_amd64, linux_arm64, linux_arm_6, darwin_amd64, darwin_arm64, windows_amd64] # those that the Registry recommends
    env: [CGO_ENABLED=0]
    flags: [-trimpath, -buildvcs=false]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    mod_timestamp: "946684800" # any fixed time, so that the zips are the same too
  # The same program under the name that its messages give, for those who run the commands.
  - <<: *plugin
    id: commands
    binary: "{{ .ProjectName }}"

archives:
  - id: plugin
    ids: [plugin]
    formats: [zip]
    files: [none*] # just the program, so that a lock file also fits what make install puts in place
    name_template: "{{ .ProjectName }}_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
  - id: commands
    ids: [commands]
    formats: [zip]
    files: [none*]
    name_template: "sursa-commands_{{ .Version }}_{{ .Os }}_{{ .Arch }}"

checksum:
  ids: [plugin] # the Registry takes each file that is listed here for a plugin, so make dist lists the other zips apart
  name_template: "{{ .ProjectName }}_{{ .Version }}_SHA256SUMS"
  algorithm: sha256
  extra_files:
    - glob: terraform-registry-manifest.json
      name_template: "{{ .ProjectName }}_{{ .Version }}_manifest.json"

# No pre-release suffix, since Terraform picks such a version only when told its exact name.
snapshot:
  version_template: "{{ .Env.VERSION }}"

changelog:
  disable: true
