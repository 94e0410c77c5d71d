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


def loopback(number):
    """Attaches one LIO RAM disk, whose serial number is LUN1, through another initiator port."""
    return f"""{CONFIGFS} modprobe tcm_loop; mkdir -p /var/target/pr; disk=$core/rd_mcp_0/r
               if [ ! -e $disk ]; then
                   mkdir -p $disk; echo rd_pages=2048 >$disk/control; echo 1 >$disk/enable
                   echo LUN1 >$disk/wwn/vpd_unit_serial
               fi
               port=$core/../loopback/naa.500140500000000{number}/tpgt_1; mkdir -p $port/lun/lun_0
               echo naa.500140500000001{number} >$port/nexus; ln -s $disk $port/lun/lun_0/r
               await test -e /dev/sd{"abc"[number]}"""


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
