project:
  type: website

format:
  html:
    theme: [cosmo, theme.scss]
    css: styles.css
    toc: true
    html-math-method:
      method: katex
      url: /site_libs/katex/ # .ci/site puts it there, and Quarto makes the path relative to each page
    code-overflow: wrap
    html-table-processing: none
    grid:
      sidebar-width: 290px
      body-width: 920px
      margin-width: 220px

filters: [readme_links.lua, chapters.lua]

website:
  search:
    collapse-after: 3 # several API entries may share a name
  page-navigation: true
  # A chapter's folder and number give its place, so only a new reference page needs an entry here.
  sidebar:
    style: docked
    collapse-level: 1
    contents:
      - text: Overview
        href: index.ipynb
      - section: Rankings and agreement
        contents: "book/1_rankings/*.ipynb"
      - section: Models of one population
        contents: "book/2_models/*.ipynb"
      - section: Bayesian inference
        contents: "book/3_bayesian_inference/*.ipynb"
      - section: Comparing groups
        contents: "book/4_comparing_groups/*.ipynb"
      - section: Mixtures
        contents: "book/5_mixtures/*.ipynb"
      - section: In practice
        contents: "book/6_in_practice/*.ipynb"
      - section: Appendices
        contents: "book/7_appendices/*.ipynb"
      - section: Reference
        contents:
          - reference/choosing.ipynb
          - reference/limits.ipynb
          - reference/reading_files.ipynb
          - reference/model_files.ipynb
          - reference/coming_from_r.ipynb
          - reference/differences.ipynb
          - reference/speed.ipynb
          - reference/glossary.ipynb
          - reference/notation.ipynb
          - reference/syllabus.ipynb
          - reference/references.ipynb
          - reference/api.ipynb
      - section: Internals
        contents:
          - section: numerics
            contents: "internals/numerics/*.ipynb"
          - section: base
            contents: "internals/base/*.ipynb"
          - section: io
            contents: "internals/io/*.ipynb"
          - section: likelihood
            contents: "internals/likelihood/*.ipynb"
          - section: data
            contents: "internals/data/*.ipynb"
          - section: models
            contents: "internals/models/*.ipynb"
          - section: mle
            contents: "internals/mle/*.ipynb"
          - section: bayes
            contents: "internals/bayes/*.ipynb"
          - section: compare
            contents: "internals/compare/*.ipynb"
          - section: plots
            contents: "internals/plots/*.ipynb"
          - section: saving
            contents: "internals/saving/*.ipynb"
          - internals/datasets.ipynb
          - internals/main.ipynb

metadata-files: [nbdev.yml]
