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
    "the end, while a daemon thread is in a call that has no plan": """
def work():
    while True:
        volute.fft.fft([1, 2, 3])
volute.fft.compile_at_once()
threading.Thread(target=work, daemon=True).start()
time.sleep(0.05)
""",
    "a fork after a call with workers": """
volute.fft.compile_at_once()
x = np.ones((64, 1024), complex)
assert volute.fft.fft(x, workers=2)[63, 0] == 1024
in_child(lambda: volute.fft.fft(x, workers=2))
""",
    "Ctrl-C during a search": """
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    volute.compile("DFT(960)", search="random", budget=10000).source
except KeyboardInterrupt:
    pass
""",
    "the end, while a daemon thread generates": """
f = volute.compile("DFT(960)", search="random", objective="ops", budget=10000)
threading.Thread(target=lambda: f.source, daemon=True).start()
time.sleep(0.5)
""",
    # The generator is held up in reading its rules from a pipe, for as long as the test likes.
    "Ctrl-C while the generator reaches no checkpoint": """
os.mkfifo("rules")
def interrupt():
    global pipe
    pipe = open("rules", "w")
    os.kill(os.getpid(), signal.SIGINT)
threading.Thread(target=interrupt).start()
try:
    parsed = volute.Formula("DFT(8)")._parsed
    volute._native.compile(parsed, {"rules": "rules"})
    raise AssertionError
except KeyboardInterrupt:
    pipe.close()
""",
    "Ctrl-C while code is generated": """
threads = len(os.listdir("/proc/self/task"))
def interrupt():
    global spent
    while time.process_time() < start + 0.3:
        time.sleep(0.01)
    spent = time.process_time()
    os.kill(os.getpid(), signal.SIGINT)
f, start = volute.compile("RDFT(181440)", search="dp", objective="ops"), time.process_time()
threading.Thread(target=interrupt).start()
try:
    f.source
    raise AssertionError
except KeyboardInterrupt:
    while len(os.listdir("/proc/self/task")) > threads:
        time.sleep(0.01)
    # The whole of it takes the processor over ten times as long.
    assert time.process_time() < spent + 1
assert volute.compile("DFT(2)", isa="scalar")([1, 2])[0] == 3
""",
    "an address outlives its transform": """
import ctypes, gc
address = volute.compile("DCT2(8)").address
for n in range(9, 30):
    volute.compile(f"DCT2({n})", search="quick")(np.ones(n))
gc.collect()
x, y = np.ones(8), np.empty(8)
function = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(address)
assert function(x.ctypes.data, y.ctypes.data) == 0 and y[0] == 16
""",
}
WITH_A_COMPILER = {
    "a fork after threaded code": SCRIPTS["a fork after threaded code"]
    + """
in_child(lambda: volute.compile("DFT(2^14)", threads=2)(x[::2]))
assert "_work:" in f.assembly
""",
    "no compiler either": """
for os.environ["CC"] in "no-such-compiler", "false":
    try:
        volute.compile("DFT(2)")([1, 2])
        raise AssertionError
    except volute.Unavailable as failure:
        assert "apt install gcc" in str(failure)
""",
    "Ctrl-C while code is compiled": """
os.mkfifo("alive")
open("slow", "w").write('''grep -qs include.*dft "$3" || exec cc "$@"
(sleep 1; kill -INT $PPID; exec sleep 1000) >alive & wait''')
os.environ["CC"] = "sh slow"
alive = os.open("alive", os.O_RDONLY | os.O_NONBLOCK)
try:
    volute.compile("DFT(2)", isa="scalar").source
    raise AssertionError
except KeyboardInterrupt:
    os.set_blocking(alive, True)
    assert os.read(alive, 1) == b""  # the compiler's child has ended
""",
    "a kill while code is compiled": """
os.environ["TMPDIR"] = os.getcwd()
if (child := os.fork()) == 0:
    os.environ["CC"] = "sh -c 'kill -KILL $PPID'"
    volute.compile("DCT2(3)", isa="scalar").source
os.waitpid(child, 0)
assert os.listdir()
volute.compile("DCT2(3)", isa="scalar").assembly
assert not os.listdir()
""",
}


@pytest.mark.parametrize("event", SCRIPTS)
def test_the_interpreter_survives(event, tmp_path):
    command = [sys.executable, "-c", PREAMBLE + SCRIPTS[event]]
    subprocess.run(command, check=True, timeout=200, cwd=tmp_path)


@pytest.mark.parametrize("event", WITH_A_COMPILER)
def test_it_survives_without_executable_memory(event, tmp_path, without_executable_memory):
    command = [*without_executable_memory, sys.executable, "-c", PREAMBLE + WITH_A_COMPILER[event]]
    subprocess.run(command, check=True, timeout=200, cwd=tmp_path)
