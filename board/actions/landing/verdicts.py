"""The two posts with which a submission ends: the task's result, or a rejection."""

from board.actions.claims.own_claims import append_release, paths_of
from board.actions.context import Context
from board.actions.identity import NOBODY, giving_name
from board.actions.tasks.finish import append_result
from board.actions.tasks.giving_up import free_files
from board.document.model import ATTEMPT
from board.document.names import TOOL, name_key
from board.document.secrets import masked
from board.document.text import longest_backtick_run
from board.state.paths import RESOURCE
from board.store.sidecar.submissions import Submission
from board.store.transaction import Transaction
from board.wording import as_option

# The codes of a rejection.
CONFLICT = "conflict"
CHECK_FAILED = "check-failed"
WORK_GONE = "work-gone"


class Rejected(Exception):
    """Why work does not count as done, with the end of the output. `merge` is what its owner has to merge."""

    def __init__(self, code: str, why: str, output: str = "", merge: str | None = None) -> None:
        self.code = code
        self.why, self.output, self.merge = why, output, merge


def accept(context: Context, submission: Submission, fields: dict[str, str], remark: str, tx: Transaction) -> None:
    item, owner = tx.state.items[submission.task], tx.state.takings.of(submission.task).owner
    as_owner = Context(context.store, giving_name(NOBODY, owner))
    append_result(as_owner, tx, item, "\n\n".join(filter(None, (submission.text, remark))), fields)
    free_files(as_owner, tx, item, owner)
    if "landed" in fields and not tx.state.takings.owned_by(owner):
        # What was claimed along the way has landed too, and others may be waiting for it.
        first = min(post.depth for post in tx.posts.thread(tx.posts.find(item.id)) if post.kind == "taking")
        claims = [claim for claim in tx.state.claims_of(owner) if claim.sealed and claim.depth > first]
        files = [
            claim._replace(paths=[path for path in claim.paths if not path.startswith(RESOURCE)]) for claim in claims
        ]
        if paths_of(files):
            append_release(as_owner, tx, files)


def reject(context: Context, submission: Submission, rejected: Rejected, tx: Transaction) -> None:
    """Give the task back to its owner for a whole lease, with the evidence and the next step."""
    item, work = tx.state.items[submission.task], tx.state.takings.of(submission.task)
    fence = "`" * max(3, longest_backtick_run(rejected.output) + 1)
    evidence = f"{fence}text\n{rejected.output}\n{fence}" if rejected.output else ""
    mend = f"Run `git merge {rejected.merge}`, mend it" if rejected.merge else "Mend it"
    commit = " and commit" if submission.commit else ""
    step = f"{mend}{commit}, and then: `board task done {item.name} TEXT{as_option(work.owner)}`"
    if ATTEMPT in submission.where:
        # The runner has handed it in, and sees to the next step.
        step = ""
    named = {"of": work.taking, "code": rejected.code}
    member = tx.state.members.get(name_key(work.owner))
    context.append(
        tx,
        "rejection",
        author=TOOL,
        ttl=None if member and member.left else round(work.lease),
        re=item.id,
        to=(work.owner,),
        body=masked("\n\n".join(filter(None, (rejected.why, evidence, step)))),
        fields={name: value for name, value in submission.where.items() if name != "checkout"} | named,
    )
