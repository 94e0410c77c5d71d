"""More kinds of stack, and many random ones. STACK_SEED chooses those."""
import os

from harness import Case, Step, steps
from stacks import PREPARE, RandomStack, check_random_stacks, on, sparse_disks

SEED = int(os.environ.get("STACK_SEED", 1))
STACKS = [RandomStack(1000 * SEED + number, plain=number % 2 == 0) for number in range(30)]
MIRROR = "addpart /dev/sda 1 $M $((800 * M)); array 0 1 /dev/sda1 /dev/sdb"
READ = "tagdepth run /dev/sg0 --time 0.1"
LVM = """pvcreate -qffy /dev/sda /dev/sdb; vgcreate -q vg /dev/sda /dev/sdb
         trap 'umount /mnt; vgremove -qfy vg; pvremove -q /dev/sd[ab]; take_down' EXIT
"""
LV = LVM + "lvcreate -qy -L 800M -n home vg /dev/sda; mount_ext4 /dev/vg/home"
BTRFS = "trap 'take_down; wipefs -qa /dev/sd[ab]' EXIT; mkfs.btrfs -qKf"


def refused(build):
    return on(f"{build}; before=$(written)",
              "scratch; status=$?; sync; echo written=$(($(written) - before)); exit $status", 3)


class Random(Case):
    disks = sparse_disks(2)
    prepare = PREPARE

    @steps(*(stack.step() for stack in STACKS))
    def test_random_stacks(self, *finished):
        check_random_stacks(self, STACKS, finished)


class Kinds(Case):
    disks = sparse_disks(2)
    prepare = PREPARE + """modprobe -a btrfs xfs dm-raid dm-mirror dm-delay dm-writecache brd
                           echo 'activation { udev_sync = 0 udev_rules = 0 monitoring = 0 }
                                 global { thin_check_executable = "" }' >/etc/lvm/lvm.conf"""

    @steps(refused(f"{LV}; lvcreate -qs -L 16M -n backup vg/home"),
           refused(f"""{LVM} lvcreate -qy -L 48M -T vg/pool -V 800M -n home
                       mount_ext4 /dev/vg/home"""),
           refused("""dm below 0 $((800 * M)) linear /dev/sda 0; blank /dev/sdb
                      dm above 0 $((800 * M)) linear /dev/mapper/below 0
                      mount_ext4 /dev/mapper/above
                      dm copy 0 $((800 * M)) snapshot /dev/mapper/below /dev/sdb N 8"""),
           refused("""mount_ext4 /dev/sda 100M; mkdir -p /run/outer; mount --bind /mnt /run/outer
                      umount /mnt; truncate -s 1G /run/outer/image
                      trap 'take_down; await umount /run/outer' EXIT
                      mount_ext4 $(losetup -f --show /run/outer/image); sync"""),
           refused("""dm slow 0 $((800 * M)) delay /dev/sda 0 0
                      array 0 1 /dev/mapper/slow /dev/sdb; mount_ext4 /dev/md0; sleep 1"""),
           refused("""dm mixed "0 $((800 * M)) linear /dev/sda 0
                                $((800 * M)) $M delay /dev/sdb 0 0"
                      mount_ext4 /dev/mapper/mixed"""),
           refused("""dm both "0 $((800 * M)) linear /dev/sda 0
                               $((800 * M)) $M linear /dev/ram0 0"
                      mount_ext4 /dev/mapper/both"""))
    def test_scratch_is_refused(self, *finished):
        for done, words in zip(finished, [
                "vg-home, the origin of a snapshot", "vg-home, a thin volume",
                "change device-mapper copy, a snapshot", "a loop device on a file",
                "slow, a volume with an unknown target (delay)", "unknown target (delay)",
                "ram0, a block device of an unknown kind"]):
            self.assertIn(words, done.stderr)
            self.assertEqual(done.said["written"], "0")

    @steps(on(LV, "scratch --json"),
           on(f"""{LVM} lvcreate -qy --type raid1 --nosync -L 800M -n home vg
                  mount_ext4 /dev/vg/home""", "scratch --json"),
           on(f"{LVM} lvcreate -qy -i 2 -L 800M -n home vg; mount_ext4 /dev/vg/home",
              "scratch --json"),
           on("""printf key >/run/key; trap 'take_down; wipefs -qa /dev/sda' EXIT
                 cryptsetup -q luksFormat --pbkdf pbkdf2 --pbkdf-force-iterations 1000 \\
                     /dev/sda /run/key
                 cryptsetup open -d /run/key /dev/sda secret; mount_ext4 /dev/mapper/secret 800M""",
              "scratch --json"),
           on("mount_ext4 $(losetup -f --show /dev/sda) 800M", "scratch --json"))
    def test_scratch_is_accepted(self, plain, *indirect):
        self.assertNotIn("scratch_indirect", plain.result["conditions"])
        self.assertIn("written only through a scratch file and no setting", plain.stderr)
        self.assertNotIn("only read", plain.stderr)
        for done in indirect:
            self.assertTrue(done.result["complete"])
            self.assertTrue(done.result["conditions"]["scratch_indirect"])

    @steps(on(LV, """scratch --time 20 & await_load 0 100
                     after_event 0 lvcreate -qs -L 800M -n backup vg/home /dev/sdb""", 4))
    def test_a_snapshot_taken_during_the_run_ends_it(self, done):
        self.assertIn("it is now device-mapper vg-home, the origin of a snapshot", done.stderr)
        self.assertEqual(done.said["late"], "0")

    @steps(on(f"{MIRROR}; mount_ext4 /dev/md0",
              """scratch --time 20 --via buffered &
                 after_event 0 mdadm -q /dev/md0 --fail /dev/sdb""", 4),
           on("""addpart /dev/sdb 2 $((1024 * M)) $((800 * M)); addpart /dev/sdb 1 $M $((800 * M))
                  array 0 1 /dev/sda /dev/sdb1 /dev/sdb2""",
              f"""{READ} --time 20 --via direct &
                  after_event 0 mdadm -q /dev/md0 --fail /dev/sdb2 --remove /dev/sdb2""", 4),
           on(f"{MIRROR}; echo 1000 >/sys/block/md0/md/sync_speed_max",
              f"""{READ} --time 20 &
                  after_event 0 eval 'echo check >/sys/block/md0/md/sync_action'""", 4),
           on(MIRROR, f"""{READ} --time 4 --allow-degraded &
                          after_event 0 mdadm -q /dev/md0 --fail /dev/sdb"""))
    def test_changes_to_an_array_during_the_run(self, scratch, removed, check, allowed):
        for done in scratch, removed:
            self.assertIn("during the run: md0 (raid1, degraded)", done.stderr)
            self.assertEqual(done.said["late"], "0")
        self.assertIn("a check or scrub began during the run", check.stderr)
        self.assertNotIn("was ended", allowed.stderr)

    @steps(on(f"""{LVM} lvcreate -qy --type raid1 --nosync -L 800M -n home vg
                  lvchange -q --maxrecoveryrate 1000k vg/home
                  lvchange -q --syncaction check vg/home""",
              f"""{READ} 2>/run/said; echo refused=$?; cat /run/said >&2
                  eval "$(cut -d '"' -f 2 -s /run/said)"; {READ} >&2"""),
           on(f"""dm slow 0 $((800 * M)) delay /dev/sda 0 0; {BTRFS} /dev/mapper/slow
                  mount /dev/mapper/slow /mnt; head -c 32M /dev/urandom >/mnt/file; sync
                  echo 1000000 >/sys/fs/btrfs/*-*/devinfo/1/scrub_speed_max
                  btrfs scrub start -B /mnt >/dev/null & sleep 2""",
              f"""tagdepth list --json; {READ} 2>/run/said; echo refused=$?; cat /run/said >&2
                  eval "$(cut -d '"' -f 2 -s /run/said)"; wait; {READ} >&2"""))
    def test_scrubs_of_lvm_and_btrfs(self, lvm, btrfs):
        self.assertEqual((lvm.said["refused"], btrfs.said["refused"]), ("3", "3"))
        self.assertIn("running: device-mapper vg-home", lvm.stderr)
        self.assertEqual([each["scrubbing"] for each in btrfs.results], [True, False])

    @steps(on(f"""{BTRFS} -b 1G /dev/sda; mount /dev/sda /mnt; chattr +c /mnt; chmod g+s /mnt
                  chgrp 100 /mnt; free() {{ sync; echo $(($(stat -fc '%a * %S' /mnt))); }}
                  before=$(free); least=$before""",
              """tagdepth run --scratch /mnt --workload randwrite --size 256k --time 8 --json &
                 while kill -0 $! 2>/dev/null; do
                     now=$(free); ((now > least)) || least=$now
                     stat -Lc group=%g $(find /proc/$!/fd -lname '/mnt/#*') 2>/dev/null; sleep 0.3
                 done; echo taken=$((before - least)); wait $!"""),
           on(f"""{BTRFS} /dev/sda; mount /dev/sda /mnt; btrfs quota enable /mnt
                  btrfs qgroup limit 100M /mnt""", "scratch", 3))
    def test_btrfs_takes_only_its_share(self, done, quota):
        stated = done.result["conditions"]["scratch_bytes"]
        print(f"\nbtrfs: {int(done.said['taken']) / stated:.2f} of the stated size")
        self.assertLess(int(done.said["taken"]), 1.1 * stated)
        self.assertEqual(done.said["group"], "0")
        self.assertRegex(quota.stderr, "needs 640 MiB free; there is (99|100) MiB")

    @steps(on("dm slow 0 $((800 * M)) delay /dev/sda 0 0; dm top 0 $M linear /dev/mapper/slow 0",
              "tagdepth sweep /dev/sg0 --try-settings", 3),
           on("mount_ext4 /dev/sda 100M",
              "tagdepth sweep /dev/sg0 --try-settings --depths 1,2 --workload randread", None))
    def test_settings_under_an_unknown_layer_and_a_known_one(self, unknown, known):
        self.assertRegex(unknown.stderr, r"refusing to change settings.*unknown target \(delay\)")
        self.assertIn("only read and its queue settings are changed only while", known.stderr)

    @steps(on("""mkfs.ext4 -qF -b 4096 -O journal_dev /dev/sdb 8M
                 mkfs.ext4 -qF -b 4096 -N 64 -E nodiscard -J device=/dev/sdb /dev/sda 100M
                 mount /dev/sda /mnt; trap 'take_down; wipefs -qa /dev/sd[ab]' EXIT""",
              "tagdepth list --json"),
           on("""mkfs.xfs -qfK -d size=320m -l logdev=/dev/sdb,size=64m /dev/sda
                 mount -o logdev=/dev/sdb /dev/sda /mnt
                 trap 'take_down; wipefs -qa /dev/sd[ab]' EXIT""", "tagdepth list --json"))
    def test_an_external_journal_is_in_use(self, *finished):
        for done in finished:
            self.assertEqual([each["users"] for each in done.results], ["mounted on /mnt"] * 2)

    @steps(on("""mkfs.ext4 -qF -N 64 -O encrypt -E nodiscard /dev/sda 800M; mount /dev/sda /mnt
                 mkdir /mnt/secret; e4crypt add_key -S 0x01 -k @u /mnt/secret <<<word""",
              "tagdepth run --scratch /mnt/secret --workload write --time 0.1 --json"))
    def test_an_encrypted_folder_gives_no_figures_for_the_drive(self, done):
        self.assertIn("encrypts", done.result["conditions"]["scratch_indirect"])


def pulled(build):
    """Removes the second disk under an idle array, and tries a load before and after that."""
    return Step(f""". /run/stacks.sh; set -e; host=$(realpath $(sysfs 1)/../../scsi_host/*)
                    trap 'take_down; echo - - - >$host/scan' EXIT; await test -e /dev/sdb
                    {build}; set +e
                    {READ} --time 20 & after_event 0 eval "echo 1 >$(sysfs 1)/delete"
                    echo during=$?; {READ}""", 3)


class Pulled(Case):
    disks = sparse_disks(2)
    prepare = PREPARE + "modprobe -a btrfs dm-raid"

    @steps(pulled(MIRROR),
           pulled("dm both 0 8192 raid raid1 2 0 nosync 2 - /dev/sda - /dev/sdb; sleep 1"),
           pulled("mkfs.btrfs -qKf -d raid1 /dev/sd[ab]; mount /dev/sda /mnt; sync"))
    def test_a_removed_disk_degrades_an_array_that_has_not_noticed(self, *finished):
        for done in finished:
            self.assertEqual((done.said["during"], done.said["late"]), ("4", "0"))
            self.assertRegex(done.stderr, "refusing to load.*, degraded")


def made_up(script, status=0):
    return Step(f""". /run/stacks.sh; rm -rf /run/made /run/udev; mkdir -p /run/made /run/udev/data
                    {script}""", status)


def unraid(status):
    return f"""printf '%s\\n' mdState=STARTED mdNumDisabled=1 mdNumInvalid=1 mdResync=0 \\
                   rdevName.0=sda rdevStatus.0={status} diskName.1=md1p1 rdevName.1=sdb \\
                   rdevStatus.1=DISK_OK rdevName.29= rdevStatus.29=DISK_NP_DSBL >/run/made/mdstat
            """


def zfs(state, labels=True):
    """The program that claims /dev/sda is not in the made-up /proc, and so stands for ZFS."""
    label = "printf 'E:ID_FS_TYPE=zfs_member\\nE:ID_FS_LABEL=tank\\n' >/run/udev/data/b8:0"
    return f"""pool=/run/made/spl/kstat/zfs/tank; mkdir -p $pool; echo {state} >$pool/state
               {label + "; : >/run/udev/data/b8:16" if labels else ":"}
               python3 -c 'import os, time; os.open("/dev/sda", os.O_EXCL); os.mkdir("/run/held")
time.sleep(60)' & trap 'kill $!; wait' EXIT; await rmdir /run/held 2>/dev/null
            """


class MadeUp(Case):
    disks = [f"{disk}:serial=DISK{n}" for n, disk in enumerate(sparse_disks(2))]
    prepare = PREPARE + "mkdir /tank; mount -t tmpfs tank /tank"

    @steps(made_up(f"""{unraid("DISK_OK")} echo , | sfdisk -q /dev/sdb
                       with_made_up_proc list --json
                       with_made_up_proc run /dev/sg1 --time 0.1 >&2 &&
                       with_made_up_proc run /dev/sg1 --workload write --destroy-data DISK1""", 3),
           made_up(f"{unraid('DISK_INVALID')} with_made_up_proc run /dev/sg1 --time 0.1", 3))
    def test_unraid(self, sound, invalid):
        self.assertEqual([each["users"] for each in sound.results],
                         ["part of the Unraid array (unraid, clean)"] * 2)
        self.assertIn("refusing to write: the disk is in use", sound.stderr)
        self.assertNotIn("wipefs", sound.stderr)
        self.assertIn("Unraid array (unraid, degraded)", invalid.stderr)

    @steps(made_up(f"""{zfs("ONLINE")} with_made_up_proc list --json
                       with_made_up_proc run /tank --time 0.1 >&2 &&
                       with_made_up_proc diagnose /tank"""),
           made_up(f"{zfs('DEGRADED')} with_made_up_proc run /dev/sg0 --time 0.1", 3),
           made_up(f"""{zfs("DEGRADED", labels=False)} with_made_up_proc list --json
                       with_made_up_proc list; with_made_up_proc run /dev/sg1 --time 0.1 >&2 &&
                       with_made_up_proc run /dev/sg0 --time 0.1""", 3))
    def test_zfs(self, online, degraded, without_udev):
        self.assertEqual([each["users"] for each in online.results],
                         ["part of ZFS pool tank (zfs, clean), mounted on /tank", ""])
        self.assertIn("sda", online.stdout.splitlines()[2])
        for done in degraded, without_udev:
            self.assertIn("rebuilding array, ZFS pool tank (zfs, degraded)", done.stderr)
        self.assertEqual([each["in_use"] for each in without_udev.results], [None, None])
        self.assertRegex(without_udev.stdout, r"(?m)^/dev/sg0 .* unknown ")
