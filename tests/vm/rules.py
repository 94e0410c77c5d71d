"""From a drive with a cliff to a depth that udev sets."""
from harness import Drive, Step, found, steps

START_UDEV = """
    mkdir -p /run/udev /etc/udev/rules.d
    /usr/bin/python3 -IS udevd.py
"""
APPLY = """
    tagdepth recommend results --format udev --output /etc/udev/rules.d/99-tagdepth.rules
    cat /etc/udev/rules.d/99-tagdepth.rules >&2
    udevadm control --reload
    udevadm trigger --settle --subsystem-match=block
    udevadm settle
"""
DEPTHS = """
    for sg in $(ls /sys/class/scsi_generic | sort -V); do cat $(sysfs ${sg#sg})/queue_depth; done
"""
# Each neighbour differs from the drive before it in one letter of what INQUIRY shows.
CLIFF_DISKS = [
    Drive("raw"),
    "scsi:null:vendor=EXAMPLE,product=SPINDLE-7201,ver=A001",
    Drive("sata", "model=Example Spindle Drive 7200,ver=FW123456,rotation_rate=7200"),
    "sata:null:model=Example Spindly Drive 7200,ver=FW123456",
]


def volumes(other):
    """Makes md0 on sda and dm-0 on that, dm-1 on `other`, and a multipath map dm-2 on sdb."""
    return f"""
        modprobe -a dm_mod dm_multipath dm_service_time raid1; export DM_DISABLE_UDEV=1
        mdadm --build /dev/md0 -l1 -n2 --assume-clean /dev/sda missing
        dmsetup create home --noudevsync --table "0 1000 linear /dev/md0 0"
        dmsetup create other --noudevsync --table "0 1000 linear /dev/{other} 0"
        dmsetup create mpatha --noudevsync --table "0 1000 multipath 0 0 1 1 service-time 0 1 2 \
                                                    8:16 1 1"
        echo 4096 | tee /sys/block/{{md0,dm-?}}/queue/read_ahead_kb"""


def depths(done):
    """What the DEPTHS script printed, in order of sg node."""
    return [int(word) for word in done.stdout.split()]


def cliff_test(options, exact):
    """A test for a class with CLIFF_DISKS. Short sweeps need not find the `exact` edge."""

    def sweep(node, **how):
        return Step(f"""tagdepth sweep /dev/sg{node} {options} --output results/{node}.json >&2
                        status=$?; cat results/{node}.json; exit $status""", status=1, **how)

    @steps("mkdir results; " + DEPTHS, sweep(0, read_cliff=5), sweep(2, read_cliff=3, drive=1),
           "set -e" + START_UDEV + APPLY + DEPTHS)
    def test(self, before, scsi, sata, after):
        expected = depths(before)
        self.assertGreaterEqual(min(expected), 32)
        edges = [found(done.result)["read-collapse"]["depth"] for done in (scsi, sata)]
        self.assertLess(max(edges), 8)
        expected[0], expected[2] = [5, 3] if exact else edges
        self.assertEqual(depths(after), expected)
        self.assertIn('INQUIRY cuts the names to model "Example Spindle" and firmware "3456"',
                      after.stderr)

    return test
