"""What an exchange knows of the remote's branch, read with as few git processes as can be."""

from typing import NamedTuple

from board.storage.boardfile.archives import is_archive_name
from board.storage.boardfile.store import Store
from board.storage.git.remote import Remote
from board.storage.git.revisions import BOARD, list_branch
from board.storage.git.run import Git
from board.sync import own_archives


class Head(NamedTuple):
    """The branch at one commit."""

    commit: str | None
    board: bytes | None
    # By the archive's name.
    archive_blobs: dict[str, str]
    # The board as both sides last knew it. A rewritten history has none.
    ancestor: bytes | None
    # Whether pushes go to another address than this came from.
    has_other_push_url: bool = False


NO_BRANCH = Head(commit=None, board=None, archive_blobs={}, ancestor=None)


def fetch_head(store: Store, remote: Remote, known: str | None) -> Head:
    """`known` is the commit of the last exchange."""
    fetched = remote.fetch(known)
    if fetched is None:
        return NO_BRANCH._replace(has_other_push_url=remote.has_other_push_url)
    listing = list_branch(remote.git, fetched.commit)
    ancestor = None
    if fetched.follows_known:
        ancestor = listing.board if fetched.commit == known else f"{known}:{BOARD}"
    contents = remote.git.contents([blob for blob in {listing.board, ancestor} if blob])
    return Head(
        commit=fetched.commit,
        board=contents.get(listing.board or ""),
        archive_blobs={name: blob for name, blob in listing.archives.items() if is_archive_name(store.place, name)},
        ancestor=contents.get(ancestor or ""),
        has_other_push_url=remote.has_other_push_url,
    )


def archives_of(store: Store, git: Git, head: Head) -> dict[str, bytes]:
    """By name. Git is asked only for those that are not the same here."""
    ours = own_archives.blobs(store, like=head.commit or "")
    others = {name: blob for name, blob in head.archive_blobs.items() if ours.get(name) != blob}
    contents = git.contents(list(others.values()))
    archives = own_archives.read(store.place, head.archive_blobs.keys() - others.keys())
    archives |= {name: contents[blob] for name, blob in others.items() if blob in contents}
    return dict(sorted(archives.items()))
