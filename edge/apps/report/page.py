"""Fills the report's template and writes it."""

import functools
from datetime import datetime, tzinfo
from pathlib import Path

import jinja2

from edge import __version__
from edge.apps.report.samples import PictureOf, pictured
from edge.apps.report.section import Section
from edge.apps.report.summary import summarise
from edge.store.files import write_whole
from edge.store.results import REPORT, Results


def write_report(
    results: Results, zone: tzinfo | None, picture_of: PictureOf = lambda _: None, threads: int = 1
) -> None:
    """Where `picture_of` has no frame, the samples are bare masks."""
    cameras = summarise(results)
    samples = functools.partial(pictured, results.folder, picture_of, threads)
    sections = [Section(*name, summary, zone, share=1 / len(cameras)) for name, summary in cameras.items()]
    page = _template(zone).render(sections=sections, pictured=samples, version=__version__, zone=zone)
    write_whole(results.folder / REPORT, page.encode())


def _template(zone: tzinfo | None) -> jinja2.Template:
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters["local"] = lambda at: f"{datetime.fromisoformat(at).astimezone(zone):%Y-%m-%d %H:%M}"
    pages.filters["figure"] = _figure
    return pages.get_template("report.html")


def _figure(value: float | None, spelling: str = "") -> str:
    if value is None:
        return "\N{EN DASH}"
    spelling = spelling or (",.0f" if value >= 100 or isinstance(value, int) else ".1f")
    return format(value, f"z{spelling}")  # z: no minus before a zero
