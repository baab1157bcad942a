"""A handwritten reply acts on what stood above it where it was typed, and stays there."""

import random
import shutil

import pytest

from board.document.parse import Document
from board.state.replay import Replay
from tests.lint.helpers import edit
from tests.sync.network import Network

HEADER = "**human — 2026-03-02 10:30**"


def typed_under(text, post_id, words, header=HEADER):
    document = Document(text.encode())
    end = document.by_id[post_id].last_line
    return "\n".join([*document.lines[:end], "", header, words, *document.lines[end:], ""])


def type_under(project, post, words, header=HEADER, copy=None):
    project.write(project.file, typed_under(copy or project.text, post.id, words, header))


def replies(text):
    """From the file alone, by each handwritten reply's words: its target, and the post above its run of replies."""
    document = Document(text.encode())
    meanings = Replay(document).meanings
    found, above = {}, None
    for post in document.posts:
        if post.id in meanings:
            found[post.body] = (*meanings[post.id].targets, above)
        elif post.kind != "note":
            above = post.id
    return found


@pytest.fixture
def clones(tmp_path):
    network = Network(tmp_path)
    return network, network.clone("one", settings=""), network.clone("two", settings="")


@pytest.mark.parametrize("is_read_first", [False, True])
@pytest.mark.parametrize(("kind", "marker"), [("question", "A:"), ("blocker", "Unblocked:"), ("blocker", "Resolved:")])
def test_a_reply_typed_in_a_stale_copy(project, ana, ben, visitor, kind, marker, is_read_first):
    first = ana.post(kind, "Add tomli?", to="human")
    copy = project.text
    second = ben.post(kind, "Delete the shim?", to="human")
    type_under(project, first, f"{marker} Yes.", copy=copy)
    if is_read_first:
        visitor.status()
    ben.post("status", "Anything.")
    assert replies(project.text) == {"Yes.": (first.id, first.id)}
    assert [post.id for post in (*visitor.status().questions, *visitor.status().blockers)] == [second.id]


def test_a_release_typed_in_a_stale_copy_frees_no_later_claim(project, ana, visitor):
    first = ana.claim("a.py")
    copy = project.text
    ana.claim("b.py")
    type_under(project, first, "RELEASE: all", header="**Ana — 2026-03-02 10:30**", copy=copy)
    ana.post("status", "Anything.")
    assert [list(claim.paths) for claim in visitor.status().claims] == [["b.py"]]


def test_an_answer_that_is_moved_by_hand_follows(project, ana):
    first, second = ana.post("question", "First?", to="human"), ana.post("question", "Second?", to="human")
    copy = project.text
    type_under(project, second, "A: Yes.")
    ana.status()
    type_under(project, first, "A: Yes.", copy=copy)
    assert [post.id for post in ana.status().questions] == [second.id]


def test_an_answer_does_not_slide_up_when_its_question_is_deleted(project, ana):
    first = ana.post("question", "First?", to="human")
    question = "**Cy — 2026-03-02 10:00**\nQ: Second?\n\n"
    type_under(project, first, "A: Yes.", header=question + HEADER)
    ana.status()
    edit(project, question, "")
    ana.post("status", "Anything.")
    assert list(Replay(Document(project.file.read_bytes())).state.items) == [first.id]


def test_an_answer_keeps_its_question_when_that_is_mended(project, ana):
    first = ana.post("question", "First?", to="human")
    type_under(project, first, "A: Yes.", header=f"**Cy — 2026-03-02 10:00**\nQ: Second?\n\n{HEADER}")
    ana.status()
    edit(project, "**Cy — ", "**Cyd — ")
    assert [post.id for post in ana.status().questions] == [first.id]


def test_a_new_answer_does_not_inherit_the_record_of_one_with_its_header(project, ana):
    first, second = ana.post("question", "First?", to="human"), ana.post("question", "Second?", to="human")
    copy = project.text
    project.handwrite(f"\n{HEADER}\nA: Yes.\n")
    ana.post("status", "This records that the second is answered.")
    type_under(project, first, "A: No.", copy=copy)
    ana.post("status", "Anything.")
    assert replies(project.text)["No."] == (first.id, first.id)
    assert replies(project.text)["Yes."][0] == second.id


def test_fix_puts_a_lost_answer_back_under_its_question(project, ana):
    first = ana.post("question", "First?", to="human")
    copy = project.text
    type_under(project, first, "A: Yes.")
    ana.status()
    project.write(project.file, copy.replace("## Questions\n", "## Questions\n\n**Cy — 2026-03-02**\nQ: Higher up?\n"))
    second = ana.post("question", "Second?", to="human")
    ana.lint(fix=True)
    assert replies(project.text) == {"Yes.": (first.id, first.id)}
    assert second.id in [post.id for post in ana.status().questions]


def test_fix_keeps_both_wordings_of_an_answer_with_their_question(project, ana):
    ana.init(track=True)
    first, second, third = (ana.post("question", f"{n}?", to="human") for n in range(3))
    type_under(project, second, "A: Yes.")
    project.commit()
    edit(project, "A: Yes.", "A: No.")
    ana.lint(fix=True, against="HEAD")
    assert replies(project.text) == {"Yes.": (second.id, second.id), "No.": (second.id, second.id)}
    assert [post.id for post in ana.status().questions] == [first.id, third.id]


def test_fix_keeps_an_answer_through_a_conflict(project, ana):
    ana.init(track=True)
    first = ana.post("question", "First?", to="human")
    project.commit()
    project.git("checkout", "-q", "-b", "answer")
    type_under(project, first, "A: Yes.")
    project.commit()
    project.git("checkout", "-q", "main")
    ana.post("question", "Second?", to="human")
    project.commit()
    project.git("merge", "answer", check=False)
    assert "<<<<<<<" in project.text
    ana.lint(fix=True)
    assert replies(project.text) == {"Yes.": (first.id, first.id)}


def test_answers_with_one_header_in_two_clones(clones):
    network, one, two = clones
    asked = [one.board("Ana").post("question", f"{n}?", to="human") for n in range(3)]
    network.converge(one, two)
    type_under(one, asked[2], "A: Yes.")
    type_under(two, asked[1], "A: No.")
    network.converge(one, two)
    assert replies(one.text) == {"Yes.": (asked[2].id, asked[2].id), "No.": (asked[1].id, asked[1].id)}


def test_an_answer_above_one_with_its_header_is_not_taken_for_a_correction(clones):
    network, one, two = clones
    asked = [one.board("Ana").post("question", f"{n}?", to="human") for n in range(2)]
    type_under(one, asked[1], "A: Yes.")
    network.converge(one, two)
    type_under(two, asked[0], "A: No.")
    one.board("Ana").post("status", "The remote moves on.")
    network.converge(one, two)
    assert replies(one.text) == {"Yes.": (asked[1].id, asked[1].id), "No.": (asked[0].id, asked[0].id)}


@pytest.mark.parametrize("is_typed_in_old_copy", [False, True])
def test_an_answer_with_the_header_of_an_archived_one(project, ana, is_typed_in_old_copy):
    ana.post("question", "Archived?", to="human")
    project.handwrite(f"\n{HEADER}\nA: Yes.\n")
    carried = ana.post("question", "This records the answer, and is carried?", to="human")
    copy = project.text
    ana.archive(carry=True)
    type_under(project, carried, "A: No.", copy=copy if is_typed_in_old_copy else None)
    assert ana.status().questions == []
    ana.post("status", "Anything.")
    assert replies(project.text) == {"No.": (carried.id, carried.id)}


class Team:
    """Two clones at work. The model is `expected`: each answer's words, and the question that it was typed under."""

    def __init__(self, clones, seed):
        self.network, *self.clones = clones
        self.random = random.Random(seed)
        self.expected = {}
        self.asked = []
        # What the editor in each clone has open. It knows of all that was typed there, or it would delete that.
        self.buffers = {}
        for clone in self.clones:
            clone.settings("rate_limit = 0")
            self.ask(clone)

    def step(self):
        clone = self.random.choice(self.clones)
        moves = [self.ask] * 4 + [self.answer_by_hand] * 4 + [self.open_editor] * 2 + [self.sync] * 2
        self.random.choice([*moves, self.reply, self.read, self.archive, self.lose_file, self.answer_at_the_end])(clone)

    def ask(self, clone):
        author = self.random.choice(["Ada", "Ben"])
        self.asked.append(clone.board(author).post("question", f"Question {len(self.asked)}?", to="human").id)

    def reply(self, clone):
        if questions := clone.board().status().questions:
            clone.board("human").reply(self.random.choice(questions).id, "By the tool.")

    def read(self, clone):
        clone.board().status()

    def lose_file(self, clone):
        self.ask(clone)
        clone.file.unlink()
        if self.random.random() < 0.5:
            shutil.rmtree(clone.root / ".git" / "board-spare")
        self.ask(clone)

    def answer_at_the_end(self, clone):
        text = self.buffers.pop(clone, clone.text)
        document = Document(text.encode())
        if still_open := Replay(document).state.items:
            words = f"Answer {len(self.expected)}, at the end."
            clone.write(clone.file, f"{text}\n{self.next_header()}\nA: {words}\n")
            self.expected[words] = max(still_open, key=lambda question: document.by_id[question].line)
            self.settle_ids(clone)

    def next_header(self):
        """Some have no time, and so repeat."""
        return self.random.choice(["**human — 2026-03-02**", f"**human — 2026-03-02 10:{len(self.expected):02}**"])

    def open_editor(self, clone):
        self.buffers[clone] = clone.text

    def answer_by_hand(self, clone):
        text = self.buffers.pop(clone, clone.text)
        if still_open := list(Replay(Document(text.encode())).state.items):
            question, words = self.random.choice(still_open), f"Answer {len(self.expected)}."
            clone.write(clone.file, typed_under(text, question, f"A: {words}", self.next_header()))
            self.expected[words] = question
            self.settle_ids(clone)

    def settle_ids(self, clone):
        """A repeated header repeats or moves ids, and the file alone misreads their records until the next write."""
        if "**human — 2026-03-02**" in clone.text:
            self.ask(clone)

    def sync(self, clone):
        before = replies(clone.text)
        clone.board().sync()
        if replies(clone.text).keys() - before.keys():
            self.buffers.pop(clone, None)

    def archive(self, clone):
        clone.board("Ada").archive(carry=True)

    def check(self, clone):
        texts = [clone.text, *(path.read_text(encoding="utf-8") for path in clone.root.glob(".agent/archive/*"))]
        for text in texts:
            for words, (target, above) in replies(text).items():
                assert target == self.expected[words], words
                assert above == target or "at the end" in words or f"· `{target}`" not in text, words
        return texts


@pytest.mark.parametrize("seed", range(5))
def test_random_posts_stale_saves_syncs_and_archives(clones, seed):
    team = Team(clones, seed)
    for _ in range(30):
        team.step()
        for clone in team.clones:
            team.check(clone)
    team.network.converge(*team.clones)
    texts = team.check(team.clones[0])
    assert {words for text in texts for words in replies(text)} == set(team.expected)
    assert all(any(f"· `{question}`" in text for text in texts) for question in team.asked)
    still_open = {post.id for post in team.clones[0].board().status().questions}
    assert still_open.isdisjoint(team.expected.values())
