"""Exported rules and printed remedies, applied to disks with layers above them."""
from harness import Case, steps
from made_results import STALLS, TOO_LARGE, save
from rules import APPLY, START_UDEV, volumes


class Stacks(Case):
    """sda, sdb and sdc are of one model, and sdd of another."""

    disks = ["scsi:null:product=SAME"] * 3 + ["scsi:null:product=OTHER"]
    prepare = ("mkdir results; mount -t tmpfs none /lib/udev/rules.d" + volumes(other="sdd")
               + START_UDEV)
    VALUES = "echo values=$(cat /sys/block/{%s}/queue/%s)"

    @steps("set -e; " + save("sda", STALLS) + APPLY + VALUES % ("md0,dm-0,dm-1", "read_ahead_kb"),
           """DM_DISABLE_UDEV=1 dmsetup create late --noudevsync --table "0 900 linear 9:0 1000"
              udevadm settle; echo 4096 >/sys/block/dm-3/queue/read_ahead_kb
              udevadm trigger --settle /sys/block/dm-3
              """ + VALUES % ("dm-1,dm-3", "read_ahead_kb"))
    def test_read_ahead_reaches_the_volumes_on_the_model(self, installed, later):
        self.assertEqual(installed.said["values"], "64 64 4096")
        self.assertEqual(later.said["values"], "4096 64")
        self.assertRegex(installed.stderr, "(?s)rescan.*tuned")

    SIZES = VALUES % ("sdb,sdc", "max_sectors_kb")

    @steps(SIZES, "set -e; " + save("sdb", TOO_LARGE) + """
                  tagdepth report results | sed -n 's/^ *now:* *//p' >commands
                  cat commands >&2; . ./commands""" + APPLY + SIZES)
    def test_the_path_of_a_multipath_map_keeps_its_limit(self, before, after):
        self.assertEqual(after.said["values"], before.said["values"].split()[0] + " 64")
        self.assertRegex(after.stderr, "(?m)^# set it in multipath.conf")
