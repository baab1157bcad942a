"""A pytest plugin by which several runs share one suite: each test is run by whichever comes to it first.

xdist cannot do this for `.ci/windows`, because its workers would all be in one Wine.
"""

import os
from itertools import chain, pairwise


def pytest_addoption(parser):
    parser.addoption("--share", metavar="FOLDER", help="an empty folder, the same for all the runs")


def pytest_runtestloop(session):
    if session.config.getoption("collectonly"):
        return True
    folder = session.config.getoption("share")
    mine = (test for number, test in enumerate(session.items) if is_first_to_take(folder, number))
    for test, following in pairwise(chain(mine, [None])):
        test.ihook.pytest_runtest_protocol(item=test, nextitem=following)
        if session.shouldfail:
            raise session.Failed(session.shouldfail)
    return True


def is_first_to_take(folder, number):
    try:
        os.mkdir(os.path.join(folder, str(number)))
    except FileExistsError:
        return False
    return True
