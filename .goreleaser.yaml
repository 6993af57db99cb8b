# docs/contributing.md says how to release.
version: 2
project_name: easel

before:
  hooks:
    - bash packaging/extras

builds:
  - &build
    id: easel
    main: ./cmd/easel
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    # Go takes the version from the tag, as it does for go install.
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"
  # The usual Linux build needs glibc, to load ONNX Runtime. This one runs anywhere, without Easel's own vision worker.
  - <<: *build
    id: static
    goos: [linux]
    tags: [static]

# Only the bundle holds this binary. Its hook is the one that runs after every build and before the checksums.
universal_binaries:
  - id: universal
    ids: [easel]
    mod_timestamp: "{{ .CommitTimestamp }}"
    hooks:
      post:
        - bash packaging/bundle {{ .Version }} "{{ .Path }}" dist/easel_windows_amd64_v1/easel.exe

archives:
  - &archive
    id: easel
    ids: [easel]
    name_template: "easel_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs
      - src: packaging/out
        dst: .
  - <<: *archive
    id: static
    ids: [static]
    name_template: "easel_{{ .Version }}_{{ .Os }}_{{ .Arch }}_static"

checksum:
  name_template: checksums.txt
  extra_files: &bundle
    - glob: dist/*.mcpb

release:
  github: { owner: easel, name: easel }
  draft: true
  prerelease: auto
  extra_files: *bundle
