"""The sidecar's tables.

Each table is part of the *records*, which nothing else holds, or of the *index*, which is rebuilt from the board and
the records. Paths are stored as they read where the sidecar was made: see `stored` and `here` in `db.py`.
"""

import sqlite3

RECORDS = (
    "meta",
    "posts",
    "shown",
    "receipts",
    "notices",
    "dead_letters",
    "sessions",
    "agents",
    "waiters",
    "holds",
    "last_edits",
    "runs",
    "unreleased",
    "submissions",
    "branches",
)
INDEX = ("snapshot", "checks", "mail", "verdicts", "steps")

_FIRST = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE snapshot (part TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE posts (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, presence INT NOT NULL, depth INT NOT NULL,
    section INT NOT NULL, line INT NOT NULL, kind TEXT NOT NULL, re TEXT, text TEXT NOT NULL, heading TEXT NOT NULL,
    sealed INT NOT NULL, expires REAL, is_typed INT NOT NULL, author TEXT NOT NULL, thread TEXT, key TEXT, original TEXT
);
CREATE INDEX threads ON posts (thread) WHERE thread IS NOT NULL;
CREATE INDEX gone ON posts (presence) WHERE presence = 1;
CREATE INDEX edited ON posts (seq) WHERE original IS NOT NULL;
CREATE INDEX keys ON posts (key) WHERE key IS NOT NULL;
CREATE INDEX decisions ON posts (presence, depth) WHERE kind = 'decision';
CREATE INDEX requests ON posts (author) WHERE kind = 'request';
CREATE TABLE checks (seq INTEGER PRIMARY KEY, presence INT, kind TEXT, author TEXT, thread TEXT, sum INT);

CREATE TABLE mail (address TEXT, seq INT, author TEXT, expires REAL, PRIMARY KEY (address, seq)) WITHOUT ROWID;
CREATE TABLE shown (agent TEXT, seq INT, PRIMARY KEY (agent, seq)) WITHOUT ROWID;
CREATE TABLE receipts (post TEXT NOT NULL, agent TEXT NOT NULL, name TEXT NOT NULL, UNIQUE (post, agent));
CREATE TABLE notices (agent TEXT, about TEXT, text TEXT, PRIMARY KEY (agent, about)) WITHOUT ROWID;
CREATE TABLE dead_letters (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, post TEXT UNIQUE, time REAL NOT NULL, sender TEXT NOT NULL, type TEXT,
    reason TEXT NOT NULL, message TEXT NOT NULL
);

CREATE TABLE sessions (
    id TEXT PRIMARY KEY, name TEXT, is_name_made_up INT NOT NULL DEFAULT 0, aliases TEXT NOT NULL DEFAULT '[]',
    former_names TEXT NOT NULL DEFAULT '[]', inherited_name TEXT, host TEXT, began REAL NOT NULL DEFAULT 0,
    process TEXT, parent TEXT, has_ended INT NOT NULL DEFAULT 0, was_cleared INT NOT NULL DEFAULT 0, successor TEXT,
    news_since INT NOT NULL DEFAULT 0, is_briefed INT NOT NULL DEFAULT 0, printed TEXT NOT NULL DEFAULT '[]',
    idle_since REAL, was_stop_held INT NOT NULL DEFAULT 0, waker TEXT, running_subagents INT NOT NULL DEFAULT 0,
    last_step TEXT, stopped_by TEXT
) WITHOUT ROWID;
CREATE INDEX subagents ON sessions (parent) WHERE parent IS NOT NULL;
CREATE INDEX processes ON sessions (process) WHERE process IS NOT NULL;
CREATE TABLE agents (
    agent TEXT PRIMARY KEY, name TEXT NOT NULL, seen REAL NOT NULL DEFAULT 0, worktree TEXT,
    branch TEXT NOT NULL DEFAULT '', wants_work INT NOT NULL DEFAULT 0, offered TEXT NOT NULL DEFAULT '[]',
    posted_at TEXT NOT NULL DEFAULT '[]', woken_at TEXT NOT NULL DEFAULT '[]', read_to INT NOT NULL DEFAULT 0,
    worktree_id TEXT
) WITHOUT ROWID;

CREATE TABLE waiters (
    ticket INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, paths TEXT NOT NULL, post TEXT, lock TEXT,
    beat REAL NOT NULL
);
CREATE TABLE holds (
    path TEXT, worktree TEXT, agent TEXT, name TEXT NOT NULL, expires REAL NOT NULL, PRIMARY KEY (path, worktree, agent)
) WITHOUT ROWID;
CREATE TABLE last_edits (
    agent TEXT NOT NULL, path TEXT NOT NULL, worktree TEXT NOT NULL, name TEXT NOT NULL, branch TEXT NOT NULL,
    head TEXT NOT NULL, time REAL NOT NULL, PRIMARY KEY (agent, path, worktree)
);
CREATE TABLE runs (
    session TEXT NOT NULL, worktree TEXT NOT NULL, began REAL NOT NULL, ended REAL NOT NULL, is_open INT NOT NULL,
    words TEXT NOT NULL, head_before TEXT, head_after TEXT, stash_before TEXT, stash_after TEXT
);
CREATE INDEX run_ends ON runs (ended);
CREATE INDEX open_runs ON runs (session) WHERE is_open;
CREATE TABLE unreleased (
    agent TEXT NOT NULL, path TEXT NOT NULL, worktree TEXT NOT NULL, name TEXT NOT NULL, time REAL NOT NULL,
    PRIMARY KEY (path, worktree)
);

CREATE TABLE submissions (task TEXT PRIMARY KEY, submission TEXT NOT NULL);
CREATE TABLE verdicts (session TEXT, purpose TEXT, grounds TEXT NOT NULL, PRIMARY KEY (session, purpose)) WITHOUT ROWID;
CREATE TABLE steps (session TEXT, path TEXT, began REAL, ended REAL, versions TEXT)
"""
# The triggers keep a row of `checks` for each post. Its sum is -1 until `posts.py` has worked it out.
_CHECK = "INSERT OR REPLACE INTO checks VALUES (NEW.seq, NEW.presence, NEW.kind, NEW.author, NEW.thread, -1)"
_TRIGGERS = (
    f"CREATE TRIGGER check_added AFTER INSERT ON posts BEGIN {_CHECK}; END",
    f"CREATE TRIGGER check_changed AFTER UPDATE ON posts BEGIN {_CHECK}; END",
    "CREATE TRIGGER check_deleted AFTER DELETE ON posts BEGIN DELETE FROM checks WHERE seq = OLD.seq; END",
)
_BRANCHES = """
CREATE TABLE branches (
    agent TEXT NOT NULL, name TEXT NOT NULL, branch TEXT NOT NULL, path TEXT NOT NULL, time REAL NOT NULL,
    PRIMARY KEY (branch, path)
)
"""
# To change the schema, add an entry at the end. `user_version` counts those that a file has had.
_MIGRATIONS = ((*_FIRST.split(";"), *_TRIGGERS), (_BRANCHES,))

# An entry of `meta`, for a sidecar whose copies of posts have no mail yet.
MAIL_IS_LOST = "mail is lost"
JSON_COLUMNS = {
    "meta": ("value",),
    "dead_letters": ("message",),
    "sessions": ("aliases", "former_names", "printed"),
    "agents": ("offered", "posted_at", "woken_at"),
    "waiters": ("paths",),
    "submissions": ("submission",),
    "verdicts": ("grounds",),
}


def version_of(db: sqlite3.Connection) -> int:
    """How many migrations the file has had. 0 for a new one."""
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def is_up_to_date(db: sqlite3.Connection) -> bool:
    """Whether the file needs no migration. That is so too if a later release has migrated it further."""
    return version_of(db) >= len(_MIGRATIONS)


def migrate(db: sqlite3.Connection) -> None:
    """Add what the file lacks. The caller has begun a transaction."""
    for number in range(version_of(db), len(_MIGRATIONS)):
        for statement in _MIGRATIONS[number]:
            db.execute(statement)
        db.execute(f"PRAGMA user_version = {number + 1}")
