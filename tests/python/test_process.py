"""Threads, signals, forks and terminals."""

import os
import pty
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import julesz
import numpy as np
import pytest
from numpy.testing import assert_array_equal

ENDLESS = {"shape": 256, "sweeps": 10**12, "measure_every": 0, "device": "cpu"}


class EnoughError(Exception):
    pass


def test_threads_get_their_own_results(exemplar):
    def texture(seed):
        return julesz.synthesize(exemplar, 48, seed=seed)

    with ThreadPoolExecutor(4) as pool:
        assert_array_equal(list(pool.map(texture, range(8))), [texture(seed) for seed in range(8)])


def test_other_threads_run_between_reports():
    ticks, seen, stop = [0], [], threading.Event()

    def tick():
        while not stop.wait(0.001):
            ticks[0] += 1

    def report(share):
        seen.append(ticks[0])
        # A thread that ran only during the reports would tick once or twice for each.
        if seen[-1] - seen[0] > 5 * len(seen) or len(seen) == 100:
            raise EnoughError

    threading.Thread(target=tick).start()
    with pytest.raises(EnoughError):
        julesz.lattice(**ENDLESS, threads=1, progress=report)
    stop.set()
    assert len(seen) < 100


def test_a_progress_function_may_call_julesz():
    def report(share):
        assert 0 <= share <= 1
        raise EnoughError(julesz.kmeans([[1], [3]], 1, device="cpu").centres.item())

    with pytest.raises(EnoughError, match="2"):
        julesz.lattice(**ENDLESS, progress=report)


def test_ctrl_c_stops_a_call_and_the_next_one_works():
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        julesz.lattice(**ENDLESS)
    assert julesz.kmeans([[1], [3]], 1, device="cpu").centres == 2
    signal.signal(signal.SIGINT, previous)


def test_a_handler_that_does_not_raise_stops_nothing():
    handled = []

    def report(share):
        if len(handled) == 2:
            raise EnoughError
        os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, lambda *_: handled.append(True))
    with pytest.raises(EnoughError):
        julesz.lattice(**ENDLESS, progress=report)
    signal.signal(signal.SIGINT, previous)


def test_a_terminal_gets_a_bar_that_is_erased():
    terminal, childs_end = pty.openpty()
    script = f"""
import julesz, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
julesz.lattice(**{ENDLESS})
"""
    with subprocess.Popen([sys.executable, "-c", script], stderr=childs_end) as child:
        os.close(childs_end)
        shown = b""
        while b"0%" not in shown:
            shown += os.read(terminal, 1024)
        child.send_signal(signal.SIGINT)
        while b"KeyboardInterrupt" not in shown:
            shown += os.read(terminal, 1024)
    os.close(terminal)
    assert b"%\r" + b" " * 37 + b"\rTraceback" in shown


def test_a_stderr_that_is_not_a_file_does_no_harm(monkeypatch):
    monkeypatch.setattr("julesz._progress._QUIET_SECONDS", 0)
    monkeypatch.setattr(sys, "stderr", object())
    bar = julesz._progress.ProgressBar()
    bar(0.5)
    assert bar.erase() is None


def test_few_sessions_are_kept():
    for extra in range(5):
        julesz.kmeans([[0]], 1, device="cpu", memory_limit=2**30 + extra)
    assert len(julesz._sessions._process.idle) == 2


def test_forked_children_compute_the_parents_results(python):
    python("""
import multiprocessing, numpy, julesz
points = numpy.random.default_rng(0).normal(size=(50_000, 16))
def inertia(k):
    return julesz.kmeans(points, k, iterations=2).inertia
expected = [inertia(k) for k in (3, 4, 5)]
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(inertia, (3, 4, 5)) == expected
""")


def test_a_forked_child_exits_in_the_usual_way(python):
    python("""
import os, sys, numpy, julesz
julesz.synthesize(numpy.eye(32), 256)
if os.fork() == 0:
    sys.exit()
assert os.wait()[1] == 0
""")


def test_python_exits_while_a_daemon_thread_computes(python):
    done = python(f"""
import threading, time, julesz
class SlowToExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.4)
started = threading.Event()
threading.Thread(target=julesz.lattice, kwargs={ENDLESS} | dict(progress=lambda _: started.set()), daemon=True).start()
started.wait()
time.slow = SlowToExit()
""")
    assert done.stderr == ""


def test_results_outlive_their_session(blobs):
    result = julesz.kmeans(blobs[0], 3)
    julesz.release_memory()
    assert_array_equal(np.bincount(result.labels), result.counts)
