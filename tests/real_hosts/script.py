"""Plays a script: answers each request with the next step, and writes down what came of the last."""

import itertools
import json
import threading
import time
from collections import Counter, deque

from tests.real_hosts.refusals import Refusal
from tests.real_hosts.steps import Meanwhile, Say, Siblings, Subagent, Tool
from tests.real_hosts.transcript import Outcome, Transcript

SECONDS_TO_REPEAT_A_CALL = 20
_numbers = itertools.count(1)


class Conversation:
    """Where a session works, and the text of its last request, by which we tell what is new in the next."""

    def __init__(self, folder):
        self.folder = folder
        self._sent = Counter()

    def forget(self):
        self._sent = Counter()

    def news_in(self, request):
        old, self._sent = self._sent, Counter(request.texts)
        news = []
        for text in request.texts:
            if old[text]:
                old[text] -= 1
            else:
                news.append(text)
        return "\n".join(news)


class Script:
    def __init__(self, steps, driver, conversation, ending):
        """`ending` is played last, unless the steps end the turn themselves."""
        # Every request repeats the prompt, so its number tells the model which script a request belongs to.
        self.prompt = f"Carry out script #{next(_numbers)}#"
        self.transcript = Transcript()
        self.subscripts = []
        # Set once the last step is sent, and also by an error.
        self.finished = threading.Event()
        self.error = None
        self.replies = 0
        self._steps = deque(steps)
        self._ending = ending
        self._driver = driver
        self.conversation = conversation
        self._moves = iter(())
        self._outcome = None
        # Those of the last reply, by id.
        self._calls = {}

    def answer(self, request):
        """The model's reply, as a stream of events in the host's format, or a `Refusal`."""
        self._record(request)
        try:
            move = next(self._moves, None) or self._start_next_step()
        except BaseException as error:
            # This is the server's thread. `check` raises the error in the test's.
            self.error, move = error, Say()
            self._steps.clear()
        if (isinstance(move, Say) or move is self._ending) and not self._steps:
            self.finished.set()
        if isinstance(move, Refusal):
            return move
        self.replies += 1
        reply_id = f"reply_{next(_numbers)}"
        if isinstance(move, Say):
            self._calls = {}
            return self._driver.wire.say(reply_id, move.text)
        tools = move if isinstance(move, list) else [move]
        self._calls = {f"call_{next(_numbers)}": tool for tool in tools}
        return self._driver.wire.call(reply_id, self._calls)

    def check(self):
        """Fail unless the script ran to its end."""
        if self.error:
            raise self.error
        for script in self.subscripts:
            script.check()
        assert self.finished.is_set(), f"the host stopped early, with {list(self._steps)} left\n{self.transcript}"

    def _record(self, request):
        news = self.conversation.news_in(request)
        if self._outcome is None:
            self.transcript.first_request = "\n".join(request.texts)
            self.transcript.opening_news = news
            self.transcript.tools = json.dumps(request.tools, ensure_ascii=False, separators=(",", ":"))
        else:
            self._outcome.news = f"{self._outcome.news}\n{news}".strip()
            self._outcome.result = "\n".join(request.results.get(call_id, "") for call_id in self._calls)

    def _start_next_step(self):
        while not self.finished.is_set():
            step = self._steps.popleft() if self._steps else self._ending
            if callable(step):
                step = step(self.transcript)
            self._outcome = Outcome(step)
            self.transcript.outcomes.append(self._outcome)
            if isinstance(step, Meanwhile):
                self._outcome.result = step.function()
                continue
            self._moves = self._moves_for(step)
            return next(self._moves)
        # The host went on after the last step. What it sends is added to that step's news.
        return Say()

    def _moves_for(self, step):
        match step:
            case Say() | Refusal():
                moves = [step]
            case Subagent():
                moves = self._driver.subagent(self._add_subscript(step.steps))
            case Siblings():
                moves = self._driver.siblings([self._add_subscript(steps) for steps in step.scripts])
            case _:
                moves = self._driver.calls_for(step, self.conversation.folder)
        for move in moves:
            deadline = time.monotonic() + SECONDS_TO_REPEAT_A_CALL
            yield move
            while self._must_repeat(move) and time.monotonic() < deadline:
                time.sleep(0.5)
                yield move

    def _must_repeat(self, move):
        return isinstance(move, Tool) and move.again_if and move.again_if in self._outcome.result

    def _add_subscript(self, steps):
        """Gives the prompt that picks it."""
        script = Script(steps, self._driver, Conversation(self.conversation.folder), self._driver.end_of_subagent)
        self.subscripts.append(script)
        self._outcome.subagents.append(script.transcript)
        return script.prompt
