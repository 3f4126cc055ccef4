# Publishes the site on GitHub Pages. In the repository's settings, set Pages > Source to "GitHub Actions".
name: Site

on:
  push:
    branches: [main]
  workflow_dispatch:

concurrency:
  group: pages
  cancel-in-progress: false

permissions:
  contents: read
  pages: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: quarto-dev/quarto-actions/setup@v2
        with:
          version: 1.9.38
      - run: pip install -e ".[dev]"
      - id: pages
        uses: actions/configure-pages@v5
      - name: Tell nbdev the site's address, for the sitemap
        run: printf '\n[project.urls]\nDocumentation = "%s"\n' "$SITE_URL" >> pyproject.toml
        env:
          SITE_URL: ${{ steps.pages.outputs.base_url }}
      - run: bash .ci/site # fetches KaTeX with the runner's npm
      - uses: actions/upload-pages-artifact@v4
        with:
          path: _docs

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
