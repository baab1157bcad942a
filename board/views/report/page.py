"""The report as one HTML page.

Jinja2 escapes every value but a post's text, which `text.py` renders.
"""

from __future__ import annotations

import base64
import hashlib
import os
from typing import TYPE_CHECKING

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from board import __version__
from board.document.headline import headline
from board.document.kinds import KINDS
from board.document.names import name_key
from board.document.text import gist, printable
from board.document.times import write_duration
from board.store.templates import template, template_path
from board.views.report.text import line_html, post_html
from board.views.report.timeline import ZOOMS, axis_of, lanes
from board.views.report.words import Words
from board.views.tasks import remark_on
from board.wording import listed

if TYPE_CHECKING:
    from board.actions.team.report import Report

_SCRIPTS = ("entries.js", "paths.js", "filter.js", "timeline.js", "history.js", "page.js")


def report_page(report: Report) -> str:
    environment = Environment(
        loader=FileSystemLoader(template_path("report")),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"gist": gist, "headline": headline, "listed": listed, "duration": write_duration}
    environment.filters |= {"markdown": post_html, "remark_on": remark_on, "line": line_html, "name_key": name_key}
    numbers = {id(stretch): number for number, stretch in enumerate((*report.held, *report.waits))}
    environment.filters["bar_number"] = lambda stretch: numbers[id(stretch)]
    script, axis = "\n".join(template("report", name) for name in _SCRIPTS), axis_of(report)
    drawn = lanes(report, axis)
    environment.globals |= {"report": report, "words": Words(report, [lane.name for lane in drawn])}
    # A file can name any kind, and that must not pick a class of the page.
    environment.globals["styled_kinds"] = {*KINDS, "done"}
    return environment.get_template("page.html").render(
        source=os.path.basename(report.source),
        version=__version__,
        style=Markup(template("report", "page.css")),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        axis=axis,
        zooms=ZOOMS,
        lanes=drawn,
    )
