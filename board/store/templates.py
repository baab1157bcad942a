"""The files under `templates/`, which a wheel carries inside the package."""

import os

_PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def template_path(*name: str) -> str:
    installed = os.path.join(_PACKAGE, "templates")
    in_checkout = os.path.join(os.path.dirname(_PACKAGE), "templates")
    return os.path.join(installed if os.path.isdir(installed) else in_checkout, *name)


def template(*name: str) -> str:
    with open(template_path(*name), encoding="utf-8") as file:
        return file.read()
