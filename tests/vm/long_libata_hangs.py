"""After a hang the settings are as they were, and NCQ that libata dropped stays off."""
from hangs import Run, check_all, drives, hang_all
from harness import Case, steps

BOTH = (False, True)
RUNS = [run for killed in BOTH for run in (
    Run("sg", killed, drops_ncq=False, depth=4),
    Run("sg", killed, drops_ncq=True, depth=4),
    Run("sg", killed, drops_ncq=True, depth=32),
    Run("sg", killed, drops_ncq=False, depth=32, baseline=True),
    Run("direct", killed, drops_ncq=False, depth=4),
    Run("direct", killed, drops_ncq=True, depth=4))]


class Hangs(Case):
    disks = drives(RUNS)

    @steps(hang_all(RUNS))
    def test_what_a_hang_leaves(self, done):
        check_all(self, RUNS, done)
