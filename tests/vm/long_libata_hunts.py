"""Under the real libata, a hunt and diagnose name the right cause by every path."""
from harness import Case, steps
from hunts import ATA, BLOCK, FAULTS, SCSI, check_all, drives, hunt_all

WORDS = "--time 75"


class Hunts(Case):
    # Slow streams keep seven hunts within the means of one emulated CPU.
    disks = drives(FAULTS, media_mb_s=12)

    @steps(hunt_all(FAULTS, SCSI, WORDS))
    def test_by_scsi_commands(self, done):
        check_all(self, FAULTS, SCSI, done)

    @steps(hunt_all(FAULTS, ATA, WORDS))
    def test_by_ata_commands(self, done):
        check_all(self, FAULTS, ATA, done)

    @steps(hunt_all(FAULTS, BLOCK, WORDS))
    def test_through_the_block_layer(self, done):
        check_all(self, FAULTS, BLOCK, done)
