site_name: inkplane
site_dir: out/manual
use_directory_urls: false # so that the pages open straight from the folder
theme:
  name: readthedocs
  highlightjs: false # which would be fetched from another site
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: null
            merge_init_into_class: true
            members_order: source
            separate_signature: true
            show_root_heading: true
            show_source: false
            filters: ["!^_"]
nav:
  - index.md
  - tutorial.md
  - gallery.md
  - Drawing: [drawing.md, paths.md, effects.md, text.md, density.md, live.md, matplotlib.md]
  - Documents: [app.md, documents.md, export.md, foreign.md]
  - Worlds: [turtle.md, pen.md, circles.md, wireframe.md, mode7.md]
  - Details: [api.md, reference.md, format.md, gpu.md, performance.md, architecture.md]
