"""Refusing symbolic links that came with a repository and lead out of it. A link that the user made is followed."""

import os
from collections.abc import Iterator

from board.errors import Unavailable
from board.git.folders import repository_around
from board.store.place import Place

# The most that Linux follows on one path.
_MOST_LINKS = 40


class ForeignLink(Unavailable):
    def __init__(self, link: str, why: str) -> None:
        advice = "Delete it. If you want it, take it out of git first: git rm --cached"
        super().__init__("foreign-link", f"{link} is a link {why}, so it is not followed. {advice} {link}")


def check_place(place: Place) -> None:
    """Raises `ForeignLink` unless the board and the archive folder may be used."""
    check_links(place.board)
    check_links(place.archive_folder)


def may_follow(path: str, *, to_untracked_file: bool = False) -> bool:
    """Whether `check_links` passes."""
    try:
        check_links(path, to_untracked_file=to_untracked_file)
    except ForeignLink:
        return False
    return True


def check_links(path: str, *, to_untracked_file: bool = False) -> None:
    """Raises `ForeignLink` if the way to this path leaves a repository through a link that the repository tracks.

    Git's own folder is no part of a repository, nor, unless that is allowed, is a file such as an untracked `.env`.
    """
    for link in _links_on_way(path):
        top = repository_around(os.path.dirname(link))
        if top is None:
            continue
        target = os.path.realpath(link)
        is_inside = os.path.join(target, "").startswith(os.path.join(top, ""))
        stays = is_inside and ".git" not in target.removeprefix(top).casefold().split(os.sep)
        if stays and (to_untracked_file or os.path.isdir(target) or _is_tracked(top, target, link)):
            continue
        if _is_tracked(top, link, link):
            raise ForeignLink(link, "that came with the repository and leads out of it")


def _links_on_way(path: str) -> Iterator[str]:
    """Each link that opening the path would pass, by its real folder."""
    rest = path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
    for _ in range(_MOST_LINKS):
        starts = [rest]
        while (above := os.path.dirname(starts[-1])) != starts[-1]:
            starts.append(above)
        first = next(filter(os.path.islink, reversed(starts)), None)
        if first is None:
            return
        link = os.path.normpath(first)
        yield link
        target = os.readlink(link).rstrip(os.sep) or os.sep
        rest = os.path.join(os.path.dirname(link), target) + rest.removeprefix(first)


def _is_tracked(top: str, path: str, link: str) -> bool:
    from board.git.run import Git, GitFailed

    pathspec = ":(literal,icase)" + os.path.relpath(path, top).replace(os.sep, "/")
    try:
        return bool(Git(top).run("ls-files", "--", pathspec))
    except GitFailed as error:
        raise ForeignLink(link, f"that may have come with the repository ({error})") from None
