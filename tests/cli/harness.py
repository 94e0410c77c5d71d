"""Runs the built program, on simulated drives only."""
import json
import os
import pathlib
import subprocess
import tempfile
import unittest

from documents import finding_of, found, point_of, remedies  # noqa: F401 (for the tests)

SOURCE = pathlib.Path(__file__).resolve().parents[2]
PROGRAM = os.path.abspath(os.environ.get("TAGDEPTH", SOURCE / "tagdepth"))
# The tests hold for any seed. SEED_OFFSET=1000 runs them with other ones.
SEED_OFFSET = int(os.environ.get("SEED_OFFSET", 0))
# SKIP_SLOW=1 is for a build with the sanitizers, which runs several times slower.
slow = unittest.skipIf(os.environ.get("SKIP_SLOW"), "SKIP_SLOW is set")


class Case(unittest.TestCase):
    """Each test has an empty folder, in which the program runs."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)

    def tagdepth(self, *words, status=0, seeded=True, **how):
        """Returns the finished process, having checked its exit status."""
        # A later --seed overrides this one, which keeps every test repeatable.
        if words and words[0] in ("run", "sweep", "hunt", "soak", "replay") and seeded:
            words = words[0], f"--seed={1 + SEED_OFFSET}", *words[1:]
        done = subprocess.run([PROGRAM, *map(str, words)], cwd=self.folder, text=True,
                              capture_output=True, timeout=300, **how)
        # None stands for any status of a run that measured.
        self.assertIn(done.returncode, (0, 1, 4, 5) if status is None else (status,),
                      f"{words}\n{done.stdout[-2000:]}{done.stderr}")
        return done

    def results(self, *words, status=0, seed=1):
        """The documents of a measuring command, one for each drive."""
        done = self.tagdepth(*words, "--json", "--seed", seed + SEED_OFFSET, status=status)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def result(self, *words, **how):
        [result] = self.results(*words, **how)
        return result

    def consent(self, drive):
        """The option that allows writes to a simulated drive."""
        serial = json.loads(self.tagdepth("info", drive, "--json").stdout)["device"]["serial"]
        return "--destroy-data=" + serial
