"""Check that a built site stands alone, wherever it is published.

Every link within it must lead to a file, and to an anchor in it if it names one. No page or stylesheet may load
anything from another host.
"""

import re
import sys
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

CSS_ADDRESS = re.compile(r"""(?:url\(|@import(?=\s*["']))\s*(?:"([^"]*)"|'([^']*)'|([^\s)]*))""", re.IGNORECASE)
SCRIPT_IMPORT = re.compile(r"""\b(?:import|from)\s*\(?\s*["']((?:https?:)?//[^"']+)""")
NOT_LOADED = {"canonical", "alternate", "prev", "next", "license", "author"}  # kinds of <link>


def loaded_by_css(css: str) -> set[str]:
    without_comments = re.sub(r"(?s)/\*.*?\*/", "", css)
    return {"".join(groups) for groups in CSS_ADDRESS.findall(without_comments)}


class Page(HTMLParser):
    """A page's anchors, the links that a reader may follow, and the addresses that the browser loads unasked."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.anchors = {""}
        self.links: set[str] = set()
        self.loads: set[str] = set()
        self.open_tag = ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.open_tag = tag
        values = {name: value for name, value in attrs if value}
        self.anchors.add(values.get("id", ""))
        self.loads |= loaded_by_css(values.get("style", ""))
        if "src" in values:
            self.loads.add(values["src"])
        if "href" in values:
            if tag == "link" and values.get("rel") not in NOT_LOADED:
                self.loads.add(values["href"])
            else:
                self.links.add(values["href"])

    def handle_endtag(self, tag: str) -> None:
        self.open_tag = ""

    def handle_data(self, data: str) -> None:
        if self.open_tag == "style":
            self.loads |= loaded_by_css(data)
        elif self.open_tag == "script":
            self.loads.update(SCRIPT_IMPORT.findall(data))


def is_broken(link: str, source: Path, site: Path, pages: dict[Path, Page]) -> bool:
    url = urlsplit(link)
    if url.scheme or url.netloc:
        return False
    target = (source.parent / unquote(url.path)).resolve() if url.path else source
    if not target.exists() or not target.is_relative_to(site) or target.suffix == ".ipynb":
        return True
    return target in pages and unquote(url.fragment) not in pages[target].anchors


def link_faults(site: Path) -> Iterator[str]:
    pages = {path: Page(path) for path in sorted(site.rglob("*.html"))}
    files = [(path, page.links, page.loads) for path, page in pages.items()]
    files += [(path, set(), loaded_by_css(path.read_text(encoding="utf-8"))) for path in sorted(site.rglob("*.css"))]
    for path, links, loads in files:
        for link in sorted(links | loads):
            if link in loads and urlsplit(link).netloc:
                yield f"{path.relative_to(site)}: loads {link} from another host"
            elif is_broken(link, path, site, pages):
                yield f"{path.relative_to(site)}: broken link to {link}"


if __name__ == "__main__":
    site = Path(sys.argv[1]).resolve()
    faults = [f"{name} is missing" for name in ("index.html", "search.json") if not (site / name).exists()]
    faults += link_faults(site)
    if faults:
        sys.exit("\n".join(faults))
    print(f"The links on all {len(list(site.rglob('*.html')))} pages work, and nothing loads from another host.")
