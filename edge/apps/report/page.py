"""Joins the markup, styles and scripts in `static/` with some data, as one file."""

import base64
import hashlib
import json
import re
import string
from collections.abc import Mapping
from pathlib import Path

_STATIC = Path(__file__).parent / "static"
_BASE64 = re.compile(rb"[A-Za-z0-9+/=]*")


def page_with(data: Mapping[str, bytes]) -> bytes:
    """Return the page's HTML. `data` has the content of each embedded file, in base64 and by its name."""
    # A browser imports no file into a page on a file:// path, but it does import a data: URL by a bare name.
    modules = {f"report/{path.name}": _module_url(path) for path in sorted(_STATIC.glob("*.js"))}
    import_map, start = json.dumps({"imports": modules}), 'import "report/main.js";'
    blocks = (
        f'<script type="text/plain" id="{name}">{text.decode()}</script>'
        for name, text in data.items()
        if _BASE64.fullmatch(text)  # It was read from disk, where it could have been altered to hold HTML.
    )
    page = string.Template((_STATIC / "page.html").read_text()).substitute(
        hashes=f"{_hash(import_map)} {_hash(start)}",
        styles="<style>" + "".join(path.read_text() for path in sorted(_STATIC.glob("*.css"))) + "</style>",
        data="\n".join(blocks),
        scripts=f'<script type="importmap">{import_map}</script>\n<script type="module">{start}</script>',
    )
    return page.encode()


def _module_url(path: Path) -> str:
    source = path.read_text().replace('from "./', 'from "report/') + f"//# sourceURL={path.name}"
    return f"data:text/javascript;base64,{base64.b64encode(source.encode()).decode()}"


def _hash(script: str) -> str:
    """Return the hash by which the page's Content-Security-Policy allows this script."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
