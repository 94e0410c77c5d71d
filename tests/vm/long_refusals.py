"""The rarer ways to use a disk, the other kinds of blank disk, and a dead network mount."""
import shlex

from harness import BRISK, Case, Drive, Step, steps
from refusals import CONFIGFS, FRESH, WRITE, ZERO, Checks, backstore, in_use, loopback, refused

ALIAS = "mknod /run/alias b 8 0"
MAP_AND_CLOSE = """import ctypes, os, time
fd = os.open("/dev/sda", os.O_RDWR)
ctypes.CDLL(None).mmap(None, 4096, 3, 1, fd, ctypes.c_long(0))
os.close(fd); open("/run/mapped", "w"); time.sleep(60)"""
# A FUSE server with one file, whose attributes are never cached.
SERVER = """import os, struct
def attributes(node):
    return struct.pack("=6Q10I", node, 1 << 20, *[0] * 7, 0o40755 if node == 1 else 0o100644,
                       1, 0, 0, 0, 4096, 0)
while True:
    _, opcode, unique, node = struct.unpack_from("=IIQQ", os.read(3, 1 << 18))
    body = {1: struct.pack("=Q32x", 2) + attributes(2), 3: bytes(16) + attributes(node),
            14: bytes(16), 15: b"", 26: struct.pack("=II12xI40x", 7, 31, 4096)}.get(opcode)
    if opcode not in (2, 42):
        os.write(3, struct.pack("=IiQ", 16 + len(body or b""), -38 * (body is None), unique)
                 + (body or b""))"""


class Users(Checks, Case):
    prepare = FRESH

    @steps(in_use("mknod /run/generic c 21 0; sleep 60 </run/generic &", "kill $!"),
           in_use("sleep 60 <$(echo /dev/bsg/*) &", "kill $!"),
           in_use(f"python3 -c {shlex.quote(MAP_AND_CLOSE)} & await test -e /run/mapped",
                  "kill $!"))
    def test_other_nodes_and_mappings(self, generic, bsg, mapped):
        self.check_in_use(generic, "open in sleep")
        self.check_in_use(bsg, "open in sleep")
        self.check_in_use(mapped, "open in python3")

    @steps(in_use(f"""mkfs.ext2 -q /dev/sda; {ALIAS}
                      unshare -m sh -c 'mount -r /run/alias /mnt; rm /run/alias; exec sleep 60' &
                      await test ! -e /run/alias""", f"kill $!; wait; {ZERO}"))
    def test_mount_in_another_namespace(self, done):
        self.check_in_use(done, "mounted on /mnt for sleep")

    @steps(in_use(backstore("iblock_0/b", "udev_path=/dev/sda"), "rmdir $core/iblock_0/b"),
           in_use(backstore("pscsi_0/c", "scsi_host_id=0,scsi_channel_id=0,scsi_target_id=0,"
                            "scsi_lun_id=0", "echo /dev/sda >$core/pscsi_0/c/udev_path"),
                  "rmdir $core/pscsi_0/c"),
           in_use(f"""{CONFIGFS} modprobe nvmet; space=$core/../../nvmet/subsystems/s/namespaces/1
                      space=$(realpath -m $space); mkdir -p $space
                      echo -n /dev/sda >$space/device_path; echo 1 >$space/enable""",
                  "rmdir $space"),
           refused(f"{ALIAS}; {backstore('fileio_0/a', 'fd_dev_name=/run/alias')}; rm /run/alias",
                   after="rmdir $core/fileio_0/a"))
    def test_exports(self, iblock, pscsi, nvmet, deleted):
        self.check_in_use(iblock, "exported by LIO iblock as b")
        self.check_in_use(pscsi, "exported by LIO pscsi as c")
        self.check_in_use(nvmet, "exported by nvmet")
        self.check_refusal(deleted, "LIO fileio as a is not at its path")

    @steps(f"set -e; {loopback(1)}; {loopback(2)}",
           *(Step(f"""{take}; tagdepth info /dev/sg1 --json
                      tagdepth sweep /dev/sg1; status=$?; {release}; exit $status""", 3)
             for take, release in [
                 ("sg_raw /dev/sg2 16 0 0 0 0 0", "sg_raw /dev/sg2 17 0 0 0 0 0"),
                 ("sg_persist -n -o -G -S 1 /dev/sg2; sg_persist -n -o -R -K 1 -T 3 /dev/sg2",
                  "sg_persist -n -o -C -K 1 /dev/sg2")]),
           "echo 1 | tee $(sysfs 1)/delete $(sysfs 2)/delete")
    def test_reservation_that_shuts_us_out(self, _, old_style, persistent, __):
        self.assertIn("a reservation that shuts this host out", old_style.stderr)
        self.assertIn("a persistent reservation", persistent.stderr)
        self.assertTrue(old_style.result["in_use"] and persistent.result["in_use"])

    @steps(Step("""modprobe dm-raid
                   dmsetup --noudevsync create lv \\
                       --table '0 8192 raid raid1 2 0 nosync 2 - /dev/sda - -'
                   tagdepth sweep /dev/sg0; status=$?
                   dmsetup --noudevsync remove lv; exit $status""", 3))
    def test_degraded_device_mapper_raid(self, done):
        self.assertIn("device-mapper lv (raid1, degraded)", done.stderr)

    @steps(f"""set -e; modprobe -a fuse loop; exec 3<>/dev/fuse
               mount -i -t fuse -o fd=3,rootmode=40000,user_id=0,group_id=0 dead /srv
               python3 -c {shlex.quote(SERVER)} & server=$!; exec 3<&-
               trap 'kill -KILL $server $!' EXIT
               losetup -r /dev/loop0 /srv/file; sleep 100 </srv/file &
               await test -e /proc/$!/fd/0; sleep 1; kill -STOP $server
               timeout -s KILL 2 stat /srv/file || echo dead=yes
               tagdepth list --json; {WRITE}""")
    def test_dead_mount_holds_nothing_up(self, done):
        self.assertEqual((done.said["dead"], done.result["in_use"]), ("yes", False))


class Blank(Case):
    disks = [Drive(serial="ROTATING", gigabytes=4000),
             *(Drive(serial=serial, gigabytes=1, **BRISK) for serial in "AB")]
    on_scsi_debug = WRITE.replace("sg0", "sg3").replace("sysfs 0", "sysfs 3") + " --json"

    @steps(*(f"""set -e; fresh_scsi_debug dev_size_mb=32 delay=0 sector_size={size}
                 badblocks -w {options} /dev/sdd
                 {write} --size 64k --no-verify --time 0.02; {write}; {write}"""
             for write in [on_scsi_debug]
             for size, options in [(512, ""), (512, "-t 0xaa"), (512, "-t 0x123456"),
                                   (4096, "-b 4096 -t random")]))
    def test_after_badblocks(self, *runs):
        for done in runs:
            self.assertEqual([result["complete"] for result in done.results], [True] * 3)

    @steps(Step("""set -e; consent='--range 0:4MiB --destroy-data A --destroy-data B --json'
                   tagdepth run /dev/sg[12] --stripe 3 --workload write --no-verify --time 1 \\
                       $consent
                   tagdepth run /dev/sg[12] --workload write --time 0.2 $consent""", drive=1))
    def test_after_a_stripe(self, done):
        self.assertEqual([result["complete"] for result in done.results], [True] * 3)

    @steps(Step("""view() { echo $1=$(cat $(sysfs 1)/scsi_disk/*/cache_type); }
                   echo 1 >$(sysfs 1)/rescan; view before
                   tagdepth run /dev/sg1 --workload write --write-cache on --time 3 --json \\
                       --destroy-data A &
                   await_load 1 600; view during; wait; view after""", drive=1, wce=0))
    def test_kernel_flushes_a_cache_that_was_turned_on(self, done):
        self.assertEqual([done.said[time] for time in ("before", "during", "after")],
                         ["write through", "write back", "write through"])
        self.assertNotIn("foreign", done.result["points"][0])

    @steps("tagdepth sweep /dev/sg0 --json",
           Step("tagdepth sweep /dev/sg0 --json --destroy-data ROTATING", limit=600))
    def test_default_sweeps_give_a_verdict(self, reading, writing):
        for done in reading, writing:
            self.assertEqual(done.result["recommendation"]["verdict"], "helps")
        self.assertEqual(reading.record["writes"], 0)
        self.assertGreater(writing.record["writes"], 0)
