"""The text of a board that has no posts yet."""

import os
from datetime import datetime

from board.document.edit import Editor
from board.document.model import FormatComment
from board.document.parse import Document
from board.document.text import gist
from board.store.place import Place
from board.store.templates import template


def blank_board(project: str, now: datetime, comment: FormatComment) -> Document:
    # The name must neither open HTML nor pass for one of the template's placeholders.
    name = gist(project, 100).replace("\\", "\\\\").replace("<", "\\<").replace("{{", "{\\{")
    text = template("BOARD_TEMPLATE.md").replace("{{DATE}}", str(now.date())).replace("{{PROJECT}}", name)
    editor = Editor(Document(text.encode(errors="replace")))
    editor.set_format_comment(comment)
    return Document(editor.result())


def default_project(place: Place) -> str:
    """The name of the project's folder."""
    return os.path.basename(os.path.dirname(place.agent_folder)).removesuffix(".git")
