project:
  output-dir: _docs

website:
  title: "rankbook"
  site-url: "/"
  description: "Statistical models of ranking data: a book that you can import"
  repo-branch: main
  repo-url: ""

format-links:
  - html
  - format: commonmark
    text: Markdown
