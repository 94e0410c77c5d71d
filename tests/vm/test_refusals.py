"""Mistyped commands, hidden users and data without a signature leave the disk as it was."""
from harness import BRISK, Case, Drive, Step, steps
from refusals import CHECKSUM, FRESH, WRITE, ZERO, Checks, backstore, in_use, loopback, refused

ALIAS = "mknod /run/alias b 8 0"
COMMANDS = "$(<$(sysfs 0)/iorequest_cnt)"
FAIL_UNTIL_NCQ_IS_OFF = """await 'sg_raw -r 512 /dev/sg2 28 0 0 11 0 0 0 0 1 0 &>/dev/null
                                  dmesg | grep -q "NCQ disabled"'"""
SHARED = "152D00539000"


def slip(words):
    return refused(write=f"""count={COMMANDS}; {WRITE} {words}; status=$?
                             echo commands=$(({COMMANDS} - count)); (exit $status)""", status=2)


class Refusals(Checks, Case):
    prepare = FRESH

    @steps(slip("--range 0: 1MiB"), slip("\N{EN DASH}range 0:1MiB"), slip("/dev/sg9"))
    def test_slips(self, blank, dash, missing):
        for done, words in (blank, "1MiB: is neither"), (dash, "neither"), (missing, "no such"):
            self.check_refusal(done, words)
            self.assertEqual(done.said["commands"], "0")

    @steps(slip(">&-"), slip(">/dev/sg0"), slip("2>&-"))
    def test_standard_streams(self, closed, drive, errors):
        self.check_refusal(closed, "standard output is closed")
        self.check_refusal(drive, "standard output is a drive")
        self.assertIn("standard error is closed", errors.stdout)
        self.assertEqual([done.said["commands"] for done in (closed, drive, errors)], ["0"] * 3)

    @steps(in_use("""unshare -mpf --kill-child sh -c 'mount -t tmpfs none /dev
                         mknod /dev/xvda b 8 0; exec 3</dev/xvda; rm /dev/xvda
                         : >/run/opened; exec sleep 60' &
                     await test -e /run/opened""", "kill -KILL $!; wait"))
    def test_deleted_node_open_in_a_container(self, done):
        self.check_in_use(done, "open in sleep")

    @steps(in_use(f"modprobe loop; {ALIAS}; losetup /dev/loop0 /run/alias; rm /run/alias",
                  "losetup -d /dev/loop0"))
    def test_loop_device_on_a_deleted_node(self, done):
        self.check_in_use(done, "behind loop0")

    @steps(in_use(backstore("fileio_0/a", "fd_dev_name=/dev/sda"), "rmdir $core/fileio_0/a"))
    def test_lio_fileio(self, done):
        self.check_in_use(done, "exported by LIO fileio as a")

    @steps(refused(write=f"unshare -pf --mount-proc {WRITE}"))
    def test_own_pid_namespace(self, done):
        self.check_refusal(done, "outside this PID namespace")

    @steps(refused("mkfs.ext4 -qF -E offset=1048576 /dev/sda 8M 2>/dev/null", after=ZERO),
           refused("""modprobe -a dm-crypt xts; key=$(printf %064x 12345 | tr 0 7)
                      dmsetup --noudevsync create plain \\
                          --table "0 32768 crypt aes-xts-plain64 $key 0 /dev/sda 0"
                      dd if=/dev/zero of=/dev/dm-0 bs=64k count=1 oflag=direct status=none
                      dmsetup --noudevsync remove plain""", after=ZERO),
           refused("tar -cf /dev/sda -C /etc passwd; sync /dev/sda"),
           f"{WRITE} --allow-nonblank; {ZERO}")
    def test_data_without_a_signature_at_the_start(self, ext4, crypt, tar, allowed):
        self.check_refusal(ext4, "type ext4 on /dev/sda at byte 1048576.*--allow-nonblank")
        self.check_refusal(crypt, "did not write at byte 0.*--allow-nonblank")
        self.check_refusal(tar, "at byte 0, starting 'passwd")
        self.assertIn("random write", allowed.stdout)

    @steps(f"""set -e; echo zeroed={CHECKSUM}; {WRITE}; {WRITE}; echo written={CHECKSUM}
               badblocks -w -t random /dev/sda
               {WRITE} --no-verify --size 64k --range 0:50%; {WRITE}""")
    def test_blank_disks_need_only_consent(self, done):
        self.assertNotEqual(done.said["zeroed"], done.said["written"])

    @steps(f"""set -e; {loopback(1)}; tagdepth list --json | grep -w /dev/sg1
               sg_persist -n --out --register --param-sark=1 /dev/sg1
               sg_persist -n --out --reserve --param-rk=1 --prout-type=5 /dev/sg1
               tagdepth list --json | grep -w /dev/sg1; tagdepth info /dev/sg1 --json""",
           Step("""echo before=$(cksum </dev/sdb)
                   tagdepth run /dev/sg1 --workload write --destroy-data LUN1; status=$?
                   echo after=$(cksum </dev/sdb); exit $status""", 3))
    def test_persistent_reservation(self, shown, written):
        self.assertEqual([(each["in_use"], "a persistent reservation" in each["users"])
                          for each in shown.results], [(False, False), (True, True), (True, True)])
        self.check_refusal(written, "shared between hosts, as it has a persistent reservation")


class Drives(Case):
    disks = [Drive(serial="CACHED", gigabytes=1, **BRISK),
             Drive(serial="LARGE", gigabytes=1, block=8192, **BRISK),
             Drive("sata", "serial=MEMBER", gigabytes=1, **BRISK),
             *(Drive("uas", f"serial={SHARED}", gigabytes=1, **BRISK) for _ in range(2))]
    write = "tagdepth run --workload write --time 0.2"

    @steps(Step(f"{write} /dev/sg1 --size 8k --destroy-data LARGE --allow-nonblank", 3, drive=1))
    def test_sector_size_that_the_kernel_rejects(self, done):
        self.assertIn("sector size of 8192", done.stderr)
        self.assertEqual(done.record["writes"], 0)

    @steps(Step(f"{write} /dev/sg3 /dev/sg4 --destroy-data {SHARED}", 3),
           Step(f"{write} /dev/sg4 --destroy-data {SHARED}", 3),
           f"""token() {{ tagdepth info /dev/sg$1 | grep -o 'token-[0-9a-f]*'; }}
               {write} /dev/sg3 /dev/sg4 --destroy-data $(token 3) --destroy-data $(token 4)""")
    def test_shared_serial(self, both, one, tokens):
        for done in both, one:
            self.assertIn("share the serial number", done.stderr)
            self.assertEqual([record["writes"] for record in done.records], [0] * 5)
        self.assertTrue(all(record["writes"] for record in tokens.records[3:]))

    @steps(*(Step(f"""view() {{ echo $1=$(cat $(sysfs 0)/scsi_disk/*/cache_type \\
                                              /sys/block/sda/queue/write_cache); }}
                      tagdepth run /dev/sg0 --workload write --write-cache off --time 60 \\
                          --destroy-data CACHED --allow-nonblank &
                      await 'sdparm -q --get WCE /dev/sg0 | grep -q "WCE *0"'
                      echo 1 >$(sysfs 0)/rescan; view during
                      kill -{signal} $!; await_release 0; view after""")
             for signal in ("INT", "KILL")))
    def test_kernel_learns_that_the_write_cache_is_back(self, interrupted, killed):
        for done in interrupted, killed:
            self.assertEqual((done.said["during"], done.said["after"], done.record["wce"]),
                             ("write through write through", "write back write back", 1))

    @steps("""set -e; modprobe -a loop raid456; truncate -s 16M /run/member
              losetup /dev/loop0 /run/member
              MDADM_NO_UDEV=1 mdadm -qCR /dev/md0 -l 5 -n 3 -z 8M /dev/sdc /dev/loop0 missing
              mkfs.ext2 -q /dev/md0; mount -r /dev/md0 /mnt; tagdepth list""",
           Step("tagdepth hunt /dev/sg2", 3, drive=2),
           Step("tagdepth hunt /dev/sg2 --allow-degraded --json", 4, drive=2,
                bad_from=0.3, bad_to=0.9),
           """tagdepth info /dev/sg2 --json
              umount /mnt; MDADM_NO_UDEV=1 mdadm -q --stop /dev/md0""")
    def test_degraded_array(self, listed, plain, allowed, after):
        self.assertIn("part of md0 (raid5, degraded), mounted on /mnt", listed.stdout)
        self.assertRegex(plain.stderr, "degraded or rebuilding array.*--allow-degraded")
        self.assertFalse(plain.record["arrivals_by_depth"])
        self.assertEqual(allowed.record["events"]["medium_errors"], 1)
        self.assertIn("a command failed at depth 1 on a disk in use", allowed.result["ended"])
        self.assertEqual((after.result["path"]["ncq"], after.result["degraded"]), (True, True))

    @steps(*(Step(f"""echo 1 >$(sysfs 2)/queue_depth; echo 2 >$(sysfs 2)/queue_depth
                      tagdepth run /dev/sg2 --depth 4 --raise-depth --time 60 --range 0:10% &
                      await_load 2; kill -STOP $!; {errors}
                      kill -KILL $!; await_release 2
                      say_depth after 2; tagdepth info /dev/sg2 --json""",
                  drive=2, bad_from=0.5, bad_to=0.6)
             for errors in (":", FAIL_UNTIL_NCQ_IS_OFF)))
    def test_guardian_leaves_dropped_ncq_off(self, healthy, dropped):
        self.assertEqual((healthy.said["after"], healthy.result["path"]["ncq"]), ("2", True))
        self.assertIn("NCQ disabled", dropped.log)
        self.assertEqual((dropped.said["after"], dropped.result["path"]["ncq"]), ("1", False))
