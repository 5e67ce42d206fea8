"""The worker answers each request once, whatever becomes of the action."""

import json
import os
import subprocess
import sys

import pytest

PROGRAM = """
import os, time
from qemu.worker import serve

def act(words):
    print("in", words[0])
    return {"green": lambda: 0, "red": lambda: 3, "raise": lambda: 1 // 0,
            "die": lambda: os.kill(os.getpid(), 9), "hang": lambda: time.sleep(600)}[words[0]]()

serve(act)
"""


@pytest.fixture
def ask():
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", PROGRAM], env=environment, **pipes) as worker:

        def ask(*requests):
            print(*map(json.dumps, requests), sep="\n", file=worker.stdin, flush=True)
            return json.loads(worker.stdout.readline())

        yield ask


def test_only_an_action_that_returns_0_succeeds(ask):
    assert ask({"arguments": ["red"]}) == {"exitCode": 3, "output": "in red\n"}
    raised = ask({"arguments": ["raise"]})
    assert raised["exitCode"]
    assert "ZeroDivisionError" in raised["output"]
    assert ask({"arguments": ["die"]})["exitCode"]
    assert ask({"arguments": ["green"]}) == {"exitCode": 0, "output": "in green\n"}


def test_a_cancelled_action_ends_and_the_next_one_runs(ask):
    assert ask({"arguments": ["hang"]}, {"cancel": True}) == {"wasCancelled": True}
    assert ask({"cancel": True}, {"arguments": ["red"]})["exitCode"] == 3
