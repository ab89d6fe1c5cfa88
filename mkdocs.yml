# `make site` builds this, and `mkdocs serve` shows it. Either first builds the examples' reports.
site_name: reportgen
site_dir: out/site
use_directory_urls: false  # so that it also opens from a disk
hooks: [docs/site.py]
exclude_docs: |
  *.py
  __pycache__
extra:
  # A folder that already holds each example's report, in a subfolder of its name.
  reports: !ENV [EXAMPLE_REPORTS, ""]
theme:
  name: material
  font: false  # no request to a font service
  features: [content.code.copy, navigation.sections, navigation.footer]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}
markdown_extensions:
  - attr_list
  - pymdownx.superfences
  - toc: {permalink: true}
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn
nav:
  - Start: index.md
  - Guides:
      - guide-review.md
      - guide-gate.md
      - guide-publish.md
      - reading.md
      - gallery.md
  - Reference:
      - commands.md
      - python.md
      - spec.md
      - data.md
      - exporting.md
      - kinds.md
      - errors.md
      - changes.md
      - scorecards.md
      - audit.md
      - publishing.md
      - scale.md
      - metrics.md
      - checks.md
  - Methods and evidence:
      - methods.md
      - methods-kinds.md
      - trial.md
      - trial-findings.md
      - trial-changes.md
      - study.md
      - coverage.md
      - coverage-kinds.md
      - speed.md
  - architecture.md
