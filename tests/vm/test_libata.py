"""A short form of long_libata_hunts.py: errors under the real libata."""
import hunts
from harness import BRISK, Case, steps

HUNTED = ["media", "link", "aborts", "ncq_off"]


class Hunts(Case):
    disks = hunts.drives(HUNTED, **BRISK)

    @steps(hunts.hunt_all(HUNTED, hunts.SCSI, "--probe queued-errors --depths 8,16 --time 30"))
    def test_by_scsi_commands(self, done):
        hunts.check_all(self, HUNTED, hunts.SCSI, done)
