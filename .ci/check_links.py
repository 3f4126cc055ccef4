"""Check that every link within a built site leads to a file, and to an anchor in it if it names one."""

import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.anchors, self.links = {""}, set()
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.anchors.update(value for name, value in attrs if name == "id")
        self.links.update(value for name, value in attrs if name in ("href", "src") and value)


def broken_links(site):
    pages = {path: Page(path) for path in sorted(site.rglob("*.html"))}
    for path, page in pages.items():
        for link in sorted(page.links):
            url = urlsplit(link)
            if url.scheme or url.netloc:
                continue
            target = (path.parent / unquote(url.path)).resolve() if url.path else path
            found = target.exists() and target.is_relative_to(site) and target.suffix != ".ipynb"
            if not found or (target in pages and unquote(url.fragment) not in pages[target].anchors):
                yield f"{path.relative_to(site)}: broken link to {link}"


if __name__ == "__main__":
    site = Path(sys.argv[1]).resolve()
    faults = [f"{name} is missing" for name in ("index.html", "search.json") if not (site / name).exists()]
    faults += broken_links(site)
    if faults:
        sys.exit("\n".join(faults))
    print(f"The links on all {len(list(site.rglob('*.html')))} pages work.")
