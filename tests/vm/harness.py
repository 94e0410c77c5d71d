"""Runs the built program under a real kernel. A boot costs seconds, so each runs many steps.

    class Cliffs(Case):
        disks = [Drive("raw"), "uas:null"]

        @steps(Step("tagdepth sweep /dev/sg0 --json", read_cliff=5, status=1))
        def test_read_cliff(self, done):
            self.assertEqual(done.result["recommendation"]["depth"], 5)
            self.assertEqual(done.record["writes"], 0)

A class is one boot, in which the steps of its selected tests run in the order of the source.
GUEST_KERNEL names the kernel's Debian package. steps.sh has shell functions for the scripts.
"""
import contextlib
import dataclasses
import json
import multiprocessing
import os
import pathlib
import shutil
import subprocess
import tempfile
import time
import unittest

from documents import found, point_of  # noqa: F401 (for the tests)
from spindle import mechanism
from spindle.server import serve
from spindle.spec import Spec

HERE = pathlib.Path(__file__).resolve().parent
PROGRAM = os.path.abspath(os.environ.get("TAGDEPTH", HERE.parents[1] / "tagdepth"))
KERNEL = os.environ.get("GUEST_KERNEL", "linux-image-amd64")
BOOT_SECONDS = 300
# For a Drive whose record matters and whose timing does not. Its seeks take about 1 ms, so the
# host's speed decides whether its reads are marked `cached`.
BRISK = dict(rpm=60000, settle_ms=0.1, stroke_ms=0.5, media_mb_s=400)


class Drive:
    """A drive.py drive on one of the buses of `guest`.

    `options` are for QEMU's device, and `spec` has fields of Spec.
    """

    def __init__(self, bus="raw", options="", **spec):
        self.bus, self.options, self.spec = bus, options, Spec(**spec)


class Step:
    """A bash script, and the exit status expected of it (None for any).

    `faults` are fields of Spec that drive number `drive` has during this step alone.
    """

    def __init__(self, script, status=0, limit=240, drive=0, **faults):
        self.script, self.status, self.limit = script, status, limit
        self.drive, self.faults = drive, faults


@dataclasses.dataclass
class Done:
    """A finished step, with what each Drive recorded during it, and the kernel's log."""

    step: Step
    status: int
    stdout: str
    stderr: str
    log: str
    seconds: float
    records: list

    @property
    def record(self):
        return self.records[self.step.drive]

    @property
    def results(self):
        """The JSON documents on standard output, one a line."""
        return [json.loads(line) for line in self.stdout.splitlines() if line.startswith("{")]

    @property
    def result(self):
        [result] = self.results
        return result

    @property
    def said(self):
        """The NAME=VALUE lines on standard output."""
        pairs = (line.partition("=") for line in self.stdout.splitlines())
        return {name: value for name, equals, value in pairs if equals and name.isidentifier()}

    def __str__(self):
        return (f"$ {self.step.script}\n{self.stdout[-1500:]}{self.stderr[-3000:]}"
                f"{self.log[-1500:]}[status {self.status} after {self.seconds:.1f} s]")


def _serve(bus, spec, pipe):
    drive = mechanism.Drive(spec)
    pipe.send(serve(drive, bus))
    with contextlib.suppress(EOFError):
        while True:
            spec = pipe.recv()
            pipe.send(drive.report())
            drive.become(spec)


class _Server:
    """A Drive at work. Each has its own process, so that none waits for another's interpreter."""

    def __init__(self, drive, cleanup):
        context = multiprocessing.get_context("spawn")
        self.spec = drive.spec
        self.pipe, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(drive.bus, drive.spec, theirs), daemon=True)
        process.start()
        theirs.close()
        cleanup.callback(process.join)
        cleanup.callback(process.kill)
        self.disk = f"{drive.bus}:{self.pipe.recv()}:{drive.options}"

    def next_step(self, faults):
        """Returns the record so far, and starts a new one."""
        self.pipe.send(dataclasses.replace(self.spec, **faults))
        return self.pipe.recv()


def _run_step(folder, guest, servers, number, step):
    for index, server in enumerate(servers):
        server.next_step(step.faults if index == step.drive else {})
    (folder / "limit").write_text(str(step.limit))
    (folder / "limit").rename(folder / f"{number}.go")
    _await(folder, guest, f"{number}.done", step.script)
    out, err, log, ending = ((folder / str(number) / part).read_text(errors="replace")
                             for part in ("out", "err", "log", "status"))
    status, start, end = ending.split()
    return Done(step, int(status), out, err, log, float(end) - float(start),
                [server.next_step({}) for server in servers])


def _await(folder, guest, name, what):
    while guest.poll() is None and not (folder / name).exists():
        time.sleep(0.05)
    if not (folder / name).exists():
        raise RuntimeError(f"the guest ended during: {what}\n{(folder / 'console').read_text()}")


def boot(disks, script, qemu=""):
    """Runs a dictionary of Steps in one guest, and returns a Done under each name.

    A disk is a Drive or an argument of `guest -d`. Steps share a working folder, and find
    tagdepth on the PATH.
    """
    with contextlib.ExitStack() as cleanup:
        folder = pathlib.Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        servers = {disk: _Server(disk, cleanup) for disk in disks if isinstance(disk, Drive)}
        shutil.copy(PROGRAM, folder / "tagdepth")
        for name in "steps.sh", "udevd.py":
            shutil.copy(HERE / name, folder)
        for number, step in enumerate(script.values()):
            (folder / f"{number}.sh").write_text(step.script)
        limit = BOOT_SECONDS + sum(step.limit for step in script.values())
        words = [HERE / "guest", "-k", KERNEL, "-t", str(limit), *(["-q", qemu] if qemu else [])]
        for disk in disks:
            words += ["-d", servers[disk].disk if disk in servers else disk]
        guest = subprocess.Popen(
            ["setpriv", "--pdeathsig", "TERM", *words, f": >up; bash steps.sh {len(script)}"],
            cwd=folder, stdout=cleanup.enter_context(open(folder / "console", "w")),
            stderr=subprocess.STDOUT)
        cleanup.callback(guest.wait)
        cleanup.callback(guest.terminate)
        _await(folder, guest, "up", "the boot")
        return {name: _run_step(folder, guest, list(servers.values()), number, step)
                for number, (name, step) in enumerate(script.items())}


def steps(*script):
    """Gives a test one Done for each Step or plain script, having checked their exit statuses."""
    script = [Step(step) if isinstance(step, str) else step for step in script]

    def decorate(test):
        def run(self):
            finished = [self.done[self._testMethodName, index] for index in range(len(script))]
            try:
                for done in finished:
                    if done.step.status is not None:
                        self.assertEqual(done.status, done.step.status, "exit status")
                test(self, *finished)
            except Exception as error:
                error.add_note("\n".join(map(str, finished)))
                raise

        run.script, run.__doc__ = script, test.__doc__
        return run

    return decorate


class Case(unittest.TestCase):
    """One boot. `prepare` is a script that runs before the tests' steps."""

    disks = []
    qemu = ""
    prepare = ":"
    selected = set()

    def __init__(self, name="runTest"):
        super().__init__(name)
        self.selected.add((type(self), name))

    @classmethod
    def setUpClass(cls):
        script = {"prepare": Step("set -e; " + cls.prepare)}
        for name, test in vars(cls).items():
            if (cls, name) in cls.selected:
                script |= {(name, index): step for index, step in enumerate(test.script)}
        cls.done = boot(cls.disks, script, cls.qemu)
        if cls.done["prepare"].status:
            raise RuntimeError(str(cls.done["prepare"]))

    def check_depth(self, done, depth):
        """Nine commands in ten reached the drive at `depth` or one less, and none deeper."""
        arrivals = done.record["arrivals_by_depth"]
        share = (arrivals.get(depth, 0) + arrivals.get(depth - 1, 0)) / sum(arrivals.values())
        self.assertEqual(max(arrivals), depth)
        self.assertGreaterEqual(share, 0.9, f"at depth {depth}")
        return share
