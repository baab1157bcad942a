"""What a lead finds after an hour away: a dead agent, a false result, a question, a task to split and a failure."""

PLAN = """\
1. Read entries from a CSV file (day, amount, category, note) in `ledger/reader.py`, tested in `tests/test_reader.py`
2. Count the seconds in a day, in `ledger/days.py`
3. Format cents as money, such as 1,234.50 or -3.00, in `ledger/money.py`, tested in `tests/test_money.py`
4. Sum entries by category and by month in `ledger/totals.py`
5. Export to CSV and to PDF, in `ledger/export.py`
6. Print a table of totals, in `ledger/cli.py` (after 2, 3, 4)
7. Describe the commands in `README.md` (after 5, 6)
"""
QUESTION = "\n".join([*(f"Case {number} is rounded another way." for number in range(24)), "Cents or euros?"])


def set_scene(project, clock):
    """Returns the question. The clock is then an hour later."""
    project.write("reports.md", PLAN)
    project.commit()
    project.board("human", clock).tasks.plan("reports.md")
    ana, ben, cy = (project.board(name, clock) for name in ("Ana", "Ben", "Cy"))
    cy.tasks.take("4")
    for number, result in (("1", "It reads 10,000 rows a second."), ("2", "A day has 60*60*12 seconds.")):
        ana.tasks.take(number), ana.tasks.done(number, result)
    ben.tasks.take("3"), ben.tasks.fail("3", "No locale data here.")
    ben.reply("reports/3", "Only de_DE is missing.")
    asked = ana.post("question", QUESTION, to="human")
    ana.reply(asked.id, "I meant in the export.")
    clock.advance(hours=1)
    ana.heartbeat(), ben.heartbeat()
    return asked
