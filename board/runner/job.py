"""What all parts of one run share."""

import os
import threading
from binascii import crc32
from collections.abc import Callable

from board.actions.context import Context
from board.actions.landing.config import Config
from board.actions.landing.job_branch import JobBranch
from board.runner.options import Options
from board.state.jobs import Job
from board.store.place import Place
from board.store.store import Store

# Takes the name of a task or a host, or "" for the whole run, and a line about it.
Say = Callable[[str, str], None]


def mark_of(place: Place, job: str) -> str:
    """How the mark begins on each process that a run of this job has ever started."""
    return f"{crc32(os.fsencode(place.file)):08x}/{job}/"


class RunningJob:
    def __init__(self, context: Context, job: Job, options: Options, config: Config, say: Say) -> None:
        self.context, self.name, self.options, self.config, self.say = context, job.name, options, config, say
        # For acting in an agent's name, whose notices are not for the person.
        store = Store(context.place)
        store.allows_secrets = context.store.allows_secrets
        self.quiet_context = Context(store, syncer=context.syncer)
        self.mark = f"{mark_of(context.place, job.name)}{os.urandom(4).hex()}/"
        self.is_interrupted = threading.Event()
        # Work that has been paid for still lands then.
        self.is_out_of_tokens = threading.Event()
        self._branch = JobBranch(context, job, config)

    def tip(self) -> str:
        """The commit of the branch on which the job's work lands."""
        return self._branch.local_tip() or self._branch.tips()[0]
