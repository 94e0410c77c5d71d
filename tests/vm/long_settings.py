"""Settings that are tried, advised and exported on a disk with layers above it."""
from documents import remedies
from harness import Case, Drive, Step, steps
from made_results import STALLS, save
from peer import READER, job
from rules import APPLY, START_UDEV

QUEUE = "/sys/block/sda/queue"
MKFS = "mkfs.ext4 -q -N 512 -O ^has_journal,sparse_super2 -E nodiscard,lazy_itable_init=1"
SEARCH = "--workload randread --depths 1,2,32 --allow-stalls --try-settings --max-latency"
DM = """export DM_DISABLE_UDEV=1
        dm() { dmsetup create $1 --noudevsync -u $2 --table "$3"; dmsetup mknodes; }
     """


def watching(command, *files):
    """Runs tagdepth, and says each value that the files had meanwhile."""
    return Step(f"""{command} --json & while kill -0 $! 2>/dev/null; do
                        for file in {" ".join(files)}; do echo $(<$file); done; sleep 0.3
                    done >/run/seen; wait $!; echo seen=$(sort -u /run/seen | tr '\\n' ,)""",
                limit=600)


def during_test(condition, action, target="/dev/sg0"):
    """Acts once tagdepth has changed a setting, and waits for it and its guardian."""
    return f"""tagdepth sweep {target} {SEARCH} 20ms --json &
               until {condition}; do kill -0 $! || exit; sleep 0.1; done
               {action}; wait $!; echo status=$?; await_release 0; """


def commands(label):
    return f"""set -e; tagdepth report results | sed -n 's/^ *{label}:* *//p' >commands
               cat commands >&2; . ./commands; """


class Multipath(Case):
    disks = [Drive()]
    prepare = DM + f"""
        modprobe -a dm_mod dm_multipath dm_service_time; mkdir results
        echo 32 >/sys/block/sda/device/queue_depth
        dm mpatha mpath-1 "0 $(blockdev --getsz /dev/sda) multipath 0 0 1 1 service-time 0 1 2 \
                           8:0 1 1"
        cat {QUEUE}/max_sectors_kb >/run/limit"""
    STATE = f"""dd if=/dev/mapper/mpatha of=/dev/null bs=512k count=1 iflag=direct
                cmp /run/limit {QUEUE}/max_sectors_kb && dmsetup status mpatha"""

    @steps(watching(f"tagdepth sweep /dev/sg0 {SEARCH} 20ms", f"{QUEUE}/max_sectors_kb",
                    f"{QUEUE}/scheduler"), STATE)
    def test_the_search_leaves_the_path_its_limit(self, done, state):
        self.assertEqual(done.said["seen"].count(","), 2)
        self.assertIn("No other max_sectors_kb or scheduler was tried", str(done.result["notes"]))
        self.assertTrue(any(point.get("settings") for point in done.result["remedy_points"]))
        self.assertIn("8:0 A 0", state.stdout)

    @steps(Step("""echo 'sd 0:0:0:0: [sda] tag#1 timing out command, waited 180s
                         sd 0:0:0:0: [sda] tag#1 CDB: Read(10) 28 00 00 00 00 00 00 20 00 00' |
                   tagdepth diagnose --log - /dev/sda --json""", status=1))
    def test_diagnose_advises_no_write(self, done):
        self.assertIn("multipath.conf", done.stdout)
        self.assertNotIn("queue/max_sectors_kb", done.stdout)


class Zoned(Case):
    prepare = "fresh_scsi_debug zbc=managed dev_size_mb=256 zone_size_mb=4 delay=1 max_queue=32"

    @steps(watching(f"exec 3</dev/sda; tagdepth sweep /dev/sg0 {SEARCH} 1ms 3<&-",
                    f"{QUEUE}/scheduler", f"{QUEUE}/max_sectors_kb"))
    def test_the_scheduler_stays(self, done):
        self.assertEqual(done.said["seen"].count(","), 2)
        self.assertIn("host-managed", str(done.result["notes"]))
        self.assertTrue(done.result["remedy_points"])


class Btrfs(Case):
    """btrfs on a logical volume. It reads ahead 4 MiB, whatever the disk and the volume say."""

    disks = [Drive()]
    prepare = DM + f"""
        modprobe -a dm_mod btrfs; echo 32 >/sys/block/sda/device/queue_depth
        echo 100 >{QUEUE}/iosched/read_expire; echo 128 >{QUEUE}/read_ahead_kb
        dm home LVM-home "0 1000000 linear /dev/sda 0"; mkfs.btrfs -qK /dev/mapper/home
        mkdir /run/fs; mount /dev/mapper/home /run/fs; sync"""
    FILES = "$(cat /sys/fs/btrfs/*/bdi/read_ahead_kb)"
    STATE = f"""echo files={FILES}; echo disk=$(<{QUEUE}/read_ahead_kb)
                echo scheduler=$(grep -o '\\[.*\\]' {QUEUE}/scheduler); say_depth depth 0"""
    AS_FOUND = dict(files="4096", disk="128", scheduler="[mq-deadline]", depth="32")

    @steps(Step(during_test(f"(( $(<{QUEUE}/read_ahead_kb) == 4096 ))", "kill -KILL $!") + STATE,
                limit=600))
    def test_the_copy_reads_ahead_as_far_as_a_file(self, done):
        self.assertEqual(done.said, dict(self.AS_FOUND, status="137"))

    @steps(Step(during_test(f"(( {FILES} < 4096 ))", "kill -KILL $!") + STATE, limit=600))
    def test_the_file_systems_value_is_tried_and_comes_back_after_sigkill(self, done):
        self.assertEqual(done.said, dict(self.AS_FOUND, status="137"))


class Administrator(Case):
    disks = [Drive()]
    prepare = f"echo 32 >/sys/block/sda/device/queue_depth; echo 2048 >{QUEUE}/read_ahead_kb"
    STATE = f"""echo settings=$(grep -o '\\[.*\\]' {QUEUE}/scheduler
                                cat {QUEUE}/read_ahead_kb /sys/block/sda/device/queue_depth)"""

    @steps(Step(during_test(f"(( $(<{QUEUE}/read_ahead_kb) != 2048 ))",
                            f"echo 776 >{QUEUE}/read_ahead_kb") + STATE, limit=600),
           Step(during_test(f"grep -q '\\[bfq' {QUEUE}/scheduler",
                            f"echo none >{QUEUE}/scheduler") + STATE, limit=600),
           Step(during_test("(( $(</sys/block/sda/device/queue_depth) < 8 ))",
                            "sleep 0.3; echo 12 >/sys/block/sda/device/queue_depth") + STATE,
                limit=600))
    def test_a_change_during_a_test_stays_and_ends_the_run(self, *runs):
        expected = [("[mq-deadline] 776 32", "read_ahead_kb was changed to 776"),
                    ("[none] 776 32", "scheduler was changed to none"),
                    ("[none] 776 12", "to 12 during the run")]
        for done, (settings, cause) in zip(runs, expected):
            self.assertEqual(done.said, dict(status="4", settings=settings))
            self.assertIn(cause, done.result["ended"])


class Mirror(Case):
    """A reader of one file beside a copy of another, far from it. This runs in real time."""

    disks = [Drive(), Drive(serial="SN0002")]
    prepare = f"""
        modprobe -a raid1 ext4; mkdir results /run/fs
        mdadm --create /dev/md0 --run -l1 -n2 --assume-clean --bitmap=none /dev/sda /dev/sdb
        echo 32 | tee /sys/block/sd?/device/queue_depth
        echo 4096 >/sys/block/md0/queue/read_ahead_kb
        {MKFS} /dev/md0; mount -o noatime,noinit_itable /dev/md0 /run/fs; cd /run/fs
        mkdir d{{1..20}}; set -- $(ls -id d* | sort -n | cut -c1-10 | awk '{{ print $2 }}')
        mv $1 near; mv ${{20}} far
        for file in near/copied:256 far/read:32; do
            dd if=/dev/zero of=${{file%:*}} bs=1M count=${{file#*:}} oflag=direct
        done; sync"""
    READ_AHEAD = "echo md0=$(</sys/block/md0/queue/read_ahead_kb)"

    # md mostly sends the reader to the idle disk. With a write-mostly member, there is none.
    BESIDE_COPY = [f"""echo {state} >/sys/block/md0/md/dev-sdb/state
                       while :; do
                           dd if=/run/fs/near/copied iflag=nocache count=0 status=none
                           cp /run/fs/near/copied /dev/null
                       done & sleep 1
                       fio --filename=/run/fs/far/read --readonly --time_based --runtime=20 \
                           --output-format=json {READER}; kill -- -$!; sleep 2"""
                   for state in ("-writemostly", "writemostly")]

    @steps(*BESIDE_COPY,
           Step(f"""tagdepth sweep /run/fs --max-latency 250ms --allow-stalls --try-settings \
                        --output results/ >&2; cat results/*; {READ_AHEAD}""", limit=900),
           commands("now") + READ_AHEAD, *BESIDE_COPY,
           commands("undo") + READ_AHEAD, "set -e" + START_UDEV + APPLY + READ_AHEAD)
    def test_files_get_the_promised_wait(self, *done):
        swept, applied, undone, by_udev = done[2], done[3], done[6], done[7]
        plans = [remedies(result) for result in swept.results]
        waits = [job(each, "reader")["read"]["clat_ns"]["percentile"]["99.000000"] / 1e9
                 for each in (*done[:2], *done[4:6])]
        print(f"\n{swept.seconds:.0f} s: {plans}\np99 on both disks and on one: {waits[0]:.3f} "
              f"and {waits[1]:.3f} s before, {waits[2]:.3f} and {waits[3]:.3f} s after")
        self.assertGreater(waits[1], 0.25)
        self.assertLessEqual(max(waits[2:]), 0.25)
        for result in swept.results:
            self.assertTrue(all(each["tested"] for each in result["recommendation"]["remedies"]))
        self.assertEqual([swept.said, undone.said], [{"md0": "4096"}] * 2)
        self.assertLess(int(applied.said["md0"]), 4096)
        self.assertEqual(by_udev.said, applied.said)


class BtrfsRule(Case):
    """btrfs sets its read-ahead when it is mounted, which is no event of a block device."""

    disks = [Drive()]
    prepare = """modprobe btrfs; mkdir results /run/fs; mkfs.btrfs -qK -b 200M /dev/sda
                 mount -t tmpfs none /lib/udev/rules.d""" + START_UDEV
    FILES = f"echo files={Btrfs.FILES}"

    @steps("set -e; mount /dev/sda /run/fs; " + save("sda", STALLS) + APPLY + FILES,
           "set -e; umount /run/fs; udevadm settle; mount /dev/sda /run/fs; udevadm settle; "
           + FILES)
    def test_it_is_lowered_now_and_at_each_mount(self, *runs):
        self.assertEqual([done.said for done in runs], [{"files": "64"}] * 2)
