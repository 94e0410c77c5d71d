"""What a run prints by default about real disks, and that its commands do what it says."""
import re

from applying import BARE_UDEV, PREPARE, script
from documents import screen_lines
from harness import Case, Drive, Step, steps


def printed(label):
    return f"""eval "$(sed -n 's/^  {label}: *//p' answer)" """


class OneCommand(Case):
    disks = [Drive(serial="CLIFF", read_cliff=5)]
    prepare = PREPARE + BARE_UDEV

    @steps(Step("set -o pipefail; tagdepth sweep /dev/sg0 --output disk.json | tee answer",
                status=1),
           script(f"""echo before=$(values CLIFF)
                      {printed("apply")}; echo applied=$(values CLIFF)
                      {printed("undo")}; echo undone=$(values CLIFF)"""))
    def test_the_printed_command_applies_the_limit(self, sweep, done):
        self.assertLessEqual(screen_lines(sweep), 24, sweep.stdout)
        self.assertIn("Action: limit. Set the depth to 5", sweep.stdout)
        self.assertEqual(done.said["applied"].split()[0], "5")
        self.assertEqual(done.said["undone"], done.said["before"])


class UnderLibata(Case):
    disks = [Drive("libata", serial="GOOD"), Drive("libata", serial="ABORTS", error_depth=8),
             Drive("libata", serial="BAD", bad_from=0.5, bad_to=0.52)]

    @steps(Step("tagdepth hunt /dev/sg[0-2] --probe queued-errors --output shelf/", status=1))
    def test_a_shelf_gets_its_actions_and_the_drives_own_sense_data(self, done):
        rows = re.findall(r"^/dev/sg\d +(\w+) +(\w+)", done.stdout, re.M)
        self.assertEqual(rows, [("BAD", "return"), ("ABORTS", "limit"), ("GOOD", "keep")],
                         done.stdout)
        block, sense = re.search(r"Failing blocks +(\d+).*Medium Error(?s:.*)Sense data +(.*)",
                                 done.stdout).groups()
        self.assertEqual(int.from_bytes(bytes.fromhex(sense)[3:7], "big"), int(block))
        self.assertLessEqual(screen_lines(done), 30, done.stdout)
        self.assertNotIn("  apply:", done.stdout)
