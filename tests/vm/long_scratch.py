"""Write tests in a scratch file on a mounted file system. These run in real time."""
from harness import BRISK, Case, Drive, Step, found, steps

FILES = "echo files=$(cd /run/fs; ls -A | xargs; cat kept* | md5sum)"
FREE = "sync; echo free=$(stat -fc %f /run/fs)"
SWEEP = "tagdepth sweep /run/fs --scratch /run/fs --json"


class Ext4(Case):
    disks = [Drive(write_cliff=2)]
    prepare = """echo 32 >/sys/block/sda/device/queue_depth; modprobe ext4
                 mkfs.ext4 -q -N 256 -J size=16 /dev/sda 3G \
                     -E lazy_itable_init=0,lazy_journal_init=0,nodiscard
                 mkdir /run/fs; mount /dev/sda /run/fs
                 for n in 1 2 3; do head -c 3M /dev/urandom >/run/fs/kept$n; done; sync"""

    @steps(f"{FILES}; {FREE}", Step(SWEEP, 1, 900),
           f"""{SWEEP} --workload write & await_load 0 3000; kill -KILL $!; wait $!
               await_release 0; {FREE}""",
           Step(f"""{SWEEP} --workload write --depths 1,2 & await_load 0 100
                    fallocate -l 3G /run/fs/full; echo available=$(stat -fc %a /run/fs)
                    wait $!; {SWEEP}; echo refused=$?; rm /run/fs/full""", limit=600),
           f"""set -e; umount /run/fs; e2fsck -fn /dev/sda >&2; mount /dev/sda /run/fs
               {FILES}; {FREE}""")
    def test_the_cliff_is_found_and_no_file_changes(self, before, swept, killed, full, after):
        print(f"\n{swept.seconds:.0f} s:", found(swept.result)["write-collapse"]["summary"])
        advice = swept.result["recommendation"]
        self.assertEqual((advice["verdict"], advice["depth"]), ("harms", 2))
        self.assertEqual(killed.said["free"], before.said["free"])
        self.assertEqual((full.said["available"], full.said["refused"]), ("0", "3"))
        self.assertTrue(full.result["complete"])
        self.assertEqual(after.said, before.said)


class Indirect(Case):
    disks = [Drive(serial=f"SN{n}", gigabytes=1, **BRISK) for n in range(3)]
    prepare = """modprobe -a ext4 btrfs raid1; mkdir /run/mirror /run/cow
                 mdadm --create /dev/md0 --run -l 1 -n 2 --assume-clean /dev/sda /dev/sdb
                 mkfs.ext4 -q -N 64 -J size=4 -E lazy_itable_init=0,nodiscard /dev/md0
                 mount /dev/md0 /run/mirror
                 mkfs.btrfs -q -K /dev/sdc; mount /dev/sdc /run/cow"""

    @steps(*(f"""tagdepth sweep /run/{name} --scratch /run/{name} --workload write --depths 1,4 \
                     --output {name}.json >&2 && cat {name}.json &&
                 tagdepth recommend {name}.json --format udev >&2""" for name in ("mirror", "cow")))
    def test_nothing_is_claimed_about_a_model(self, mirror, cow):
        for done, why in (mirror, "several disks"), (cow, "copy on write"):
            self.assertIn(why, done.result["conditions"]["scratch_indirect"])
            self.assertIn("nothing about this drive or its model", " ".join(done.stderr.split()))
            self.assertEqual(done.result["recommendation"]["cause"], "file-system")
            self.assertNotIn("ATTR{", done.stderr)
