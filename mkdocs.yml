site_name: skfer
theme:
  name: readthedocs
  highlightjs: false
use_directory_urls: false
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_section_style: list
            docstring_options:
              warn_missing_types: false
            show_root_heading: true
            show_source: false
            merge_init_into_class: true
nav:
  - Quick start: index.md
  - your-data.md
  - model-files.md
  - datasets.md
  - video.md
  - model-card.md
  - estimators.md
  - flows.md
  - comparing.md
  - papers.md
  - real-scores.md
  - plugins.md
  - clusters.md
  - synthetic-faces.md
  - limits.md
  - performance.md
  - api.md
  - architecture.md
