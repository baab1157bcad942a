"""What an agent is told at the start of a turn. A new session gets all that it needs, and an old one what is new."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from board.actions.context import Context
from board.actions.page import SHOWN_BODY, Page
from board.actions.tasks.lookup import background_of, task_now
from board.agents.framing import framed
from board.document.model import Item, Post
from board.document.secrets import masked
from board.document.text import gist, printable
from board.runner.standing import exchanges
from board.state.task import Task
from board.store.store import View
from board.views.posts import page_text, post_text
from board.views.tasks import background_lines
from board.wording import listed

_MOST_DECISIONS = 12
# The codes of rejections that say nothing of the work itself.
NO_CHANGE, CUT_SHORT = "no-change", "cut-short"


class Brief(NamedTuple):
    """What the board has for a task's agent."""

    task: Task
    decisions: Page
    exchanges: Sequence[Post]

    @property
    def posts(self) -> list[Post]:
        return [*self.task.background, *self.decisions.posts, *self.exchanges]


class Setting(NamedTuple):
    """What the runner knows besides."""

    attempt: int
    attempts: int
    check: str
    # The other commands that a host's agent may run. None for an agent that may run any.
    allowed: Sequence[str] | None
    conflicts: Sequence[str]
    has_work: bool
    # Where the plan can be read, from the worktree.
    plan: str | None


def brief_for(agent: Context, view: View, item: Item) -> Brief:
    task = task_now(agent, view, item.id)
    background = background_of(agent, view, task)
    rejections = [post for post in background if post.kind == "rejection"]
    # What was last found wrong with the work still holds after an attempt that came to nothing.
    of_work = [post for post in rejections if post.fields.get("code") not in (NO_CHANGE, CUT_SHORT)]
    outdated = {post.id for post in rejections[:-1]}.difference(post.id for post in of_work[-1:])
    decisions, total = view.posts.latest_decisions_in_force(_MOST_DECISIONS, agent.now())
    return Brief(
        task._replace(background=[post for post in background if post.id not in outdated]),
        Page(decisions, omitted=total - len(decisions)),
        exchanges(agent, view),
    )


def prompt_for(name: str, brief: Brief, setting: Setting, told: Brief | None = None) -> str:
    """The prompt. `told` is what the session that goes on has had in earlier ones."""
    task = brief.task
    if told and (told.task.text, told.task.paths) == (task.text, task.paths):
        return _to_go_on(name, brief, setting, {post.id for post in told.posts})
    lines = [
        f"You are {name}. You do one task of a plan, in this git worktree, while other agents do the rest in theirs.",
        "This is your briefing. The board knows your name, so you need no join, leave or --as.",
        printable(f"Your task is {task.name}: {task.text}").replace("\n", "\n  "),
    ]
    if task.paths:
        lines.append(printable(f"Its files: {listed(task.paths, 20)}. You may change others if it needs that."))
    if setting.plan:
        lines.append(
            printable(f"The whole plan is in {setting.plan}. Read what it says for all tasks, and do not edit it.")
        )
    if said := _from_board(brief):
        lines += [framed("\n".join(said)), *_whose_word_counts(brief.posts)]
    return "\n".join([*lines, *_where_it_stands(setting), *_how_to_end(task, setting)]) + "\n"


def _to_go_on(name: str, brief: Brief, setting: Setting, known: Container[str]) -> str:
    task = brief.task
    decisions, background, replies = (
        [post for post in posts if post.id not in known]
        for posts in (brief.decisions.posts, task.background, brief.exchanges)
    )
    lines = [printable(f"You are {name}. Go on with {task.name}: {gist(task.title, 200)}")]
    said = [page_text(Page(decisions), SHOWN_BODY, "")] if decisions else []
    said += [*background_lines(task._replace(background=background, after=())), *map(post_text, replies)]
    if said:
        lines += [framed("\n".join(said)), *_whose_word_counts([*decisions, *background, *replies])]
    return (
        "\n".join([*lines, *_where_it_stands(setting), "When it is finished, end your turn as you were told."]) + "\n"
    )


def _from_board(brief: Brief) -> list[str]:
    lines = []
    if brief.decisions.posts:
        lines += ["Decisions in force:", page_text(brief.decisions, SHOWN_BODY, "board read --in-force")]
    if brief.task.background:
        lines += ["Before it:", *background_lines(brief.task)]
    if brief.exchanges:
        lines += ["What you asked, and the replies:", *map(post_text, brief.exchanges)]
    return lines


def _whose_word_counts(posts: Sequence[Post]) -> list[str]:
    ids = [post.id for post in posts if post.is_by_person]
    return [f"Of those posts, a person wrote {listed(ids, 20)}. Follow what they say."] if ids else []


def _where_it_stands(setting: Setting) -> list[str]:
    said = []
    if setting.attempt > 1:
        said.append(f"This is attempt {setting.attempt} of {setting.attempts}. Mend what was wrong with the last.")
    if setting.has_work:
        said.append("The work so far is in this worktree: go on from it.")
    if setting.conflicts:
        files = printable(listed(setting.conflicts, 20))
        said.append(f"It has been merged with the others' work. Resolve the conflicts in {files}, keeping both sides.")
    return [" ".join(said)] if said else []


def _how_to_end(task: Task, setting: Setting) -> list[str]:
    lines = []
    if setting.check:
        lines.append(f"Your work has to pass this check, so run it, and never weaken it: {masked(setting.check)}")
    if setting.allowed is not None:
        others = [f"`{masked(command)}`" for command in setting.allowed]
        ours = ", ".join(["board commands", "git status, diff, log and show", *others])
        lines.append(f"You may also run {ours}. Any other command may be denied.")
    if task.reviews:
        reviewed = task.name_of(task.reviews)
        for post in task.background:
            if post.re == task.reviews and "landed" in post.fields and post.fields.get("commit", "").isalnum():
                lines.append(f"To see what {reviewed} has changed: git show -m --first-parent {post.fields['commit']}")
        lines.append(f"You review {reviewed}. If it is not good enough: board task redo {reviewed} WHY")
    return [
        *lines,
        "When it is finished, end your turn with a sentence or two that those who build on it should know. "
        "Your changes are then committed, merged and checked for you.",
        f"If it is finished with no change to any file: board task done {task.name} TEXT",
        "Nobody reads along. If only a person can decide something, ask and end your turn, and you are started again "
        "with the answer: board post question TEXT --to human",
        f"If it cannot be done: board task fail {task.name} WHY",
    ]
