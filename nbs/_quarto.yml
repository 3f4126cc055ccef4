project:
  type: website

format:
  html:
    theme: cosmo
    css: styles.css
    toc: true
    html-math-method:
      method: katex
      url: https://cdn.jsdelivr.net/npm/katex@0.19.6/dist/
    # Quarto adds RequireJS to any page with HTML output, and KaTeX would then register with it and never run.
    include-after-body:
      text: <script>window.define = undefined;</script>
    code-overflow: wrap
    html-table-processing: none
    grid:
      sidebar-width: 290px
      body-width: 920px
      margin-width: 220px

filters: [readme_links.lua]

website:
  search: true
  page-navigation: true
  # A notebook's number puts it in its part, so a new one needs no entry here.
  sidebar:
    style: docked
    collapse-level: 1
    contents:
      - text: Overview
        href: index.ipynb
      - section: Rankings and distances
        contents: "1*.ipynb"
      - section: The angle model
        contents: "2*.ipynb"
      - section: Comparing groups
        contents: "3*.ipynb"
      - section: Distance and stage models
        contents: "4*.ipynb"
      - section: Mixtures
        contents: "5*.ipynb"
      - section: Real data
        contents: "6*.ipynb"
      - section: Reference
        contents: "9*.ipynb"
      - section: "Inside: data and plots"
        contents: "7*.ipynb"
      - section: "Inside: machinery"
        contents: "8*.ipynb"

metadata-files: [nbdev.yml]
