"""Steps that try to write to a scsi_debug disk, which is /dev/sda and /dev/sg0."""
from harness import Step

FRESH = "fresh_scsi_debug dev_size_mb=16 delay=0\n"
ZERO = "dd if=/dev/zero of=/dev/sda bs=1M count=16 oflag=direct status=none\n"
CONSENT = '--destroy-data "$(tail -c +5 $(sysfs 0)/vpd_pg80)"'
WRITE = f"tagdepth run /dev/sg0 --workload randwrite --depth 4 --time 0.2 {CONSENT}"
CHECKSUM = "$(dd if=/dev/sda bs=1M iflag=direct status=none | cksum)"
CONFIGFS = """mountpoint -q /sys/kernel/config ||
                  { modprobe configfs; mount -t configfs none /sys/kernel/config; }
              core=/sys/kernel/config/target/core
"""


def refused(before=":", write=WRITE, after=":", status=3):
    """Sets the scene, and says the disk's checksum on both sides of the attempt."""
    return Step(f"""set -e; {before}
                    set +e; echo before={CHECKSUM}
                    {write}
                    status=$?; echo after={CHECKSUM}
                    {after}
                    exit $status""", status)


def in_use(before, after):
    """The same, followed by what list and info say."""
    return refused(before, after=f"""tagdepth list --json | grep -w /dev/sg0
                                     tagdepth info /dev/sg0 --json; {after}""")


def backstore(folder, control, then=":"):
    return f"""{CONFIGFS} modprobe target_core_{folder.partition("_")[0].removesuffix("io")}
               mkdir -p $core/{folder}; echo {control} >$core/{folder}/control
               {then}; echo 1 >$core/{folder}/enable"""


class Checks:
    def check_refusal(self, done, words):
        self.assertRegex(done.stderr, words)
        self.assertEqual(done.said["after"], done.said["before"])
        self.assertRegex(done.said["after"], r"^\d+ [1-9]")

    def check_in_use(self, done, words):
        self.check_refusal(done, words)
        listed, info = done.results
        for document in listed, info:
            self.assertTrue(document["in_use"])
            self.assertRegex(document["users"], words)
