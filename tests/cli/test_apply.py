"""What `apply` refuses, or has no need to do, before it looks at the machine."""
import os

from harness import PROGRAM
from saved import CONSENT, SavedCase, measured, real, sweep

NOBODY = 65534


class Refusals(SavedCase):
    def run_apply(self, *words, status):
        """Never as root, so that a fault in a refusal cannot change this machine."""
        self.folder.chmod(0o755)
        for file in self.folder.iterdir():
            file.chmod(0o644)
        # That user may not be allowed into the build folder.
        with open(PROGRAM, "rb") as program:
            done = self.tagdepth("apply", *words, status=status, pass_fds=[program.fileno()],
                                 executable=f"/proc/self/fd/{program.fileno()}",
                                 user=os.geteuid() or NOBODY)
        self.assertLessEqual(max(map(len, done.stdout.splitlines()), default=0), 100)
        return done

    def apply(self, *results, status):
        return self.run_apply(*self.save(*results), status=status)

    def test_needs_root_and_shows_the_plan(self):
        done = self.apply(sweep("read_cliff=5"), sweep("hang_above=4", model="Other"), status=4)
        self.assertRegex(done.stdout, "(?m): depth 5$")
        self.assertRegex(done.stdout, "Other.*: nothing to set")
        self.assertIn("needs root", done.stderr)

    def test_simulated(self):
        (self.folder / "sim.json").write_text(measured("sweep", "sim:hdd,read_cliff=5"))
        done = self.run_apply("sim.json", *self.save(sweep("read_cliff=3")), status=3)
        self.assertIn(": depth 5", done.stdout)
        self.assertIn("refusing a simulated result", done.stderr)

    def test_unconfirmed(self):
        done = self.apply(sweep("hang_above=4"), status=3)
        self.assertIn("not confirmed", done.stderr)
        self.assertIn("nothing to set", done.stdout)

    def test_no_change(self):
        done = self.apply(sweep(), status=0)
        self.assertRegex(done.stdout, r"\A.*: nothing to set\n\Z")

    def test_boot_parameter(self):
        done = self.apply(sweep("bus=uas,read_cliff=2"), status=3)
        self.assertIn("no rule can set depth 2", done.stdout)
        self.assertIn("no udev rule can set", done.stderr)

    def test_command_to_turn_off(self):
        done = self.apply(real("hunt", "sim:sata,ignore_fua=1", "--probe=early-ack", CONSENT),
                          status=3)
        self.assertIn("--format linux", done.stdout)

    def test_an_unreadable_file_stops_all(self):
        (self.folder / "cut.json").write_text(measured("sweep", "sim:hdd")[:500])
        done = self.run_apply(*self.save(sweep()), "cut.json", status=2)
        self.assertRegex(done.stderr, "(?s)cut.json.*nothing was set")

    def test_usage(self):
        self.run_apply(status=2)
        done = self.run_apply("--undo", "disk.json", status=2)
        self.assertIn("takes no result", done.stderr)
