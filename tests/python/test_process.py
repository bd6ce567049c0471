"""Forks, signals and the interpreter's end, each in a process of its own."""

import subprocess
import sys

import pytest

PREAMBLE = """
import os, signal, threading, time, numpy as np, volute
def in_child(action):
    if (child := os.fork()) == 0:
        signal.alarm(60)
        action()
        os._exit(0)
    assert os.waitpid(child, 0)[1] == 0
"""
SCRIPTS = {
    "a fork after threaded code": """
f, x = volute.compile("DFT(2^15)", threads=2), np.ones(2**15)
assert f(x)[0] == 2**15 and "omp parallel" in f.source
in_child(lambda: f(x))
assert f(x)[0] == 2**15
""",
    "a fork while another thread compiles": """
f = volute.compile("DFT(2)", isa="scalar")
with f._lock:
    in_child(lambda: f([1, 2]))
""",
    "the end, while a daemon thread is in a call": """
f, x = volute.compile("DFT(2)", isa="scalar"), np.ones((100, 2), complex)
f(x)
threading.Thread(target=lambda: any(f(x) is None for _ in iter(int, 1)), daemon=True).start()
time.sleep(0.05)
""",
    "Ctrl-C during a search": """
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    volute.compile("DFT(960)", search="random", budget=10000).source
except KeyboardInterrupt:
    pass
""",
}


@pytest.mark.parametrize("event", SCRIPTS)
def test_the_interpreter_survives(event):
    subprocess.run([sys.executable, "-c", PREAMBLE + SCRIPTS[event]], check=True, timeout=200)
