"""Jobs: the plans on a board, and their names."""

import re
from collections.abc import Container, Mapping
from typing import NamedTuple

from board.document.model import Post

_LONGEST_NAME = 48
# So many plans have one of these names that their folder says more.
_COMMON_NAME = (
    r"(?i)(?:(?:implementation|fix|task)[-_ ]?)?(?:plan|tasks?|todos?|roadmap|backlog|checklist|readme|index)"
)


class Job(NamedTuple):
    """A named set of tasks. `posts` has the ids of the posts that began it and changed it."""

    name: str
    posts: tuple[str, ...] = ()
    # The file of its plan, and the `--order` in which that is read, if one was given.
    plan: str = ""
    order: str = ""
    # Where it was added: the commit, the branch, and the key of the checkout.
    commit: str = ""
    branch: str = ""
    checkout: str = ""
    # Whether one of its tasks has been taken anywhere else.
    is_spread: bool = False
    # The branch on which its work has last landed, and that commit.
    landed_on: str = ""
    landed: str = ""
    # The last commit that was finished where it started and did not land, and whether that commit itself was checked.
    early: str = ""
    is_early_checked: bool = False

    def is_where(self, fields: Mapping[str, str]) -> bool:
        """Whether a post with these fields was made where the job started."""
        return (fields.get("checkout", ""), fields.get("branch", "")) == (self.checkout, self.branch)

    def after(self, post: Post) -> "Job":
        """The job as a `job` post leaves it. Only the first says where it started."""
        names = ("plan", "order") if self.posts else ("plan", "order", "commit", "branch", "checkout")
        changes = {name: post.fields[name] for name in names if name in post.fields}
        return Job(**{**self._asdict(), **changes, "posts": (*self.posts, post.id)})


def job_name(given: str) -> str:
    """The words as a name that git accepts for a branch, and that needs no quotes. Empty if nothing is left."""
    name = re.sub(r"[\W]+", "-", given.lower()).strip("-_")
    return name[:_LONGEST_NAME].rstrip("-")


def name_for_plan(path: str, taken: Container[str]) -> str:
    """A free name for the job of the plan at this path: that of its file or of its folder."""
    *folders, file = path.split("/")
    stem = re.sub(r"(?i)(?:\.plan)?\.\w+$", "", file)
    folder = job_name(folders[-1]) if folders else ""
    first = (folder if re.fullmatch(_COMMON_NAME, stem) else "") or job_name(stem) or "plan"
    name, number = first, 1
    while name in taken:
        number += 1
        name = f"{first[: _LONGEST_NAME - 6]}-{number}"
    return name
