"""Make the two changes to a built site for which Quarto has no setting."""

import json
import re
import sys
from html import unescape
from pathlib import Path

API_PAGE = "reference/api.html"
WIDGET_SCRIPTS = re.compile(
    r"""<script src="https://[^"]*/(?:require|jquery)\.min\.js"[^>]*></script>"""
    r"""|<script[^>]*>define\('jquery'[^<]*</script>"""
)
API_ENTRY = re.compile(r'(?s)<section id="([^"]+)" class="[^"]*\bapi-entry\b[^"]*">.*?</h\d>(.*?)(?=</?section)')


def drop_widget_scripts(site: Path) -> None:
    """Quarto loads RequireJS and jQuery from the web on any page with HTML output. Ours is plain tables."""
    for page in site.rglob("*.html"):
        page.write_text(WIDGET_SCRIPTS.sub("", page.read_text(encoding="utf-8")), encoding="utf-8")


def plain_text(html: str) -> str:
    return " ".join(unescape(re.sub(r"<[^>]+>", "", html)).split())


def index_api_entries(site: Path) -> None:
    """Give each API entry a search record, in place of Quarto's one record for each of the page's long sections.

    The search puts first a record whose title is the very text sought, so the title is the bare name.
    """
    entries = API_ENTRY.findall((site / API_PAGE).read_text(encoding="utf-8"))
    if not entries:
        sys.exit(f"{API_PAGE} has no entries for the search.")
    index = site / "search.json"
    records = json.loads(index.read_text(encoding="utf-8"))
    records = [record for record in records if not record["href"].startswith(f"{API_PAGE}#")]
    for record in records:
        if record["href"] == API_PAGE:
            record["text"] = "Every public name."  # a page whose own text matches is listed above all its entries
    for name, html in entries:
        link = f"{API_PAGE}#{name}"
        description, _, _ = html.partition("<p><em>Example")
        records.append(
            {
                "objectID": link,
                "href": link,
                "title": name.split(".")[-1],
                "section": name,
                "text": plain_text(description),
                "crumbs": ["Reference", "API"],
            }
        )
    index.write_text(json.dumps(records, ensure_ascii=False), encoding="utf-8")


if __name__ == "__main__":
    drop_widget_scripts(Path(sys.argv[1]))
    index_api_entries(Path(sys.argv[1]))
