"""No write reaches a drive that is in use, holds data, or was not consented to."""
from harness import BRISK, Case, Drive, Step, steps

WRITE = "tagdepth run --workload randwrite --depth 4 --time 0.3 --json"
REFUSED = Step(f"{WRITE} /dev/sg0 --destroy-data FIRST", status=3)
PARTITION = "echo ,8M | sfdisk -q /dev/sda"
MAKE_EXT2 = "mkfs.ext2 -qF -N 16"
ERASE = "wipefs -qfa /dev/sda?*; wipefs -qfa /dev/sda; blockdev --rereadpt /dev/sda"
WRITE_CACHE_OFF = ("tagdepth run /dev/sg0 --workload write --write-cache off --depth 4 --time 60 "
                   "--destroy-data FIRST")
# Whatever only asks, and reads.
HARMLESS = {"00", "03", "12", "1a", "25", "28", "4d", "5a", "5e", "88", "9e"}


def refused_by_scsi_debug(options, then=":"):
    return Step(f"""fresh_scsi_debug {options}; {then}
                    serial=$(tagdepth info /dev/sg4 --json | grep -oP '"serial":"\\K[^"]+')
                    {WRITE} /dev/sg4 --destroy-data $serial""", status=3)


class Guard(Case):
    disks = [
        Drive(serial="FIRST", gigabytes=1, physical=4096, **BRISK),
        Drive(serial="SECOND", gigabytes=1, **BRISK),
        Drive(serial="HUGE", gigabytes=20000, block=4096, **BRISK),
        Drive("sata", "serial=SATA1", serial="BEHIND", gigabytes=4000, **BRISK),
    ]

    def check_refusal(self, done, words):
        self.assertIn(words, done.stderr)
        for record in done.records:
            self.assertLessEqual(set(record["opcodes"]), HARMLESS)

    def check_written_within(self, done, first, end):
        [point] = done.result["points"]
        low, high = done.record["written_range"]
        self.assertTrue(first <= low and high < end, f"{low} to {high}")
        self.assertGreater(high - low, (end - first) / 2)
        self.assertGreater(point["trials"][0]["checked"], 0)
        self.assertEqual((point["errors"], done.result["mismatches"]), (0, []))

    @steps(Step(f"{WRITE} /dev/sg0", status=3))
    def test_no_consent(self, done):
        self.check_refusal(done, "--destroy-data")

    @steps(Step(f"{WRITE} /dev/sg0 --destroy-data SECOND", status=3),
           Step(f"{WRITE} /dev/sg0 --destroy-data ''", status=3),
           Step(f"{WRITE} /dev/sg0 /dev/sg1 --destroy-data FIRST", status=3))
    def test_wrong_or_empty_serial(self, *attempts):
        for done in attempts:
            self.check_refusal(done, "serial number")

    @steps(PARTITION, REFUSED)
    def test_bare_partition_table(self, _, done):
        self.check_refusal(done, "a partition table of type dos")

    @steps(f"{PARTITION}; {MAKE_EXT2} /dev/sda1 && mount /dev/sda1 /mnt && sync", REFUSED,
           f"umount /mnt; {ERASE}")
    def test_mounted_partition(self, _, done, __):
        self.check_refusal(done, "mounted on /mnt")

    @steps(f"{MAKE_EXT2} /dev/sda 4M", REFUSED, ERASE)
    def test_unmounted_file_system(self, _, done, __):
        self.check_refusal(done, "ext2 on /dev/sda")
        self.assertIn("wipefs", done.stderr)

    @steps("mkswap -q /dev/sda 4096 && swapon /dev/sda", REFUSED, f"swapoff /dev/sda; {ERASE}")
    def test_swap(self, _, done, __):
        self.check_refusal(done, "swap on /dev/sda")

    @steps("modprobe dm_mod; dmsetup --noudevsync create held --table '0 8 linear /dev/sda 0'",
           REFUSED, "dmsetup --noudevsync remove held")
    def test_device_mapper_member(self, _, done, __):
        self.check_refusal(done, "device-mapper held")

    @steps("modprobe raid0; MDADM_NO_UDEV=1 mdadm -CR /dev/md0 -l 0 --force -n 1 /dev/sda",
           REFUSED, "MDADM_NO_UDEV=1 mdadm --stop /dev/md0", REFUSED, ERASE)
    def test_md_member(self, _, running, __, stopped, ___):
        self.check_refusal(running, "part of md0")
        self.check_refusal(stopped, "linux_raid_member")

    @steps("blockdev --setro /dev/sda", REFUSED, "blockdev --setrw /dev/sda")
    def test_read_only(self, _, done, __):
        self.check_refusal(done, "read-only")

    @steps(Step(f"sleep 60 </dev/sda & {REFUSED.script}; status=$?; kill $!; exit $status", 3))
    def test_merely_open(self, done):
        self.check_refusal(done, "open in sleep")

    @steps(refused_by_scsi_debug("zbc=managed"), refused_by_scsi_debug("no_uld=1"),
           refused_by_scsi_debug("add_host=2 vpd_use_hostno=0",
                                 f"{MAKE_EXT2} /dev/sdf; mount /dev/sdf /srv"))
    def test_zoned_nodeless_and_multipath(self, zoned, nodeless, multipath):
        self.assertIn("host-managed", zoned.stderr)
        self.assertIn("no block node", nodeless.stderr)
        self.assertIn("mounted on /srv", multipath.stderr)

    @steps(f"{MAKE_EXT2} /dev/sda 4M; {ERASE}", REFUSED,
           "dd if=/dev/zero of=/dev/sda bs=1M count=9 oflag=direct")
    def test_what_wipefs_leaves(self, _, done, __):
        self.check_refusal(done, "--allow-nonblank")

    @steps(f"{WRITE} /dev/sg0 --destroy-data FIRST --range 1049088:3145216")
    def test_range_on_512e(self, done):
        self.check_written_within(done, 2056, 6136)
        self.assertEqual(done.record["write_alignment"], 8)

    @steps(Step(f"{WRITE} /dev/sg2 --destroy-data HUGE --range 16383GiB:16385GiB", drive=2))
    def test_range_on_4kn_across_32_bits(self, done):
        self.check_written_within(done, 16383 << 18, 16385 << 18)
        self.assertEqual({"2a", "8a"} & set(done.record["opcodes"]), {"8a"})

    @steps(Step(f"{WRITE} /dev/sg3 --destroy-data SATA1 --range 3TiB:3073GiB --commands ata --fua",
                drive=3))
    def test_range_through_ata_commands(self, done):
        self.check_written_within(done, 3 << 31, 3073 << 21)

    @steps(f"""{WRITE_CACHE_OFF} &
               await 'sdparm -q --get WCE /dev/sg0 | grep "WCE *0"'; await_load 0 100
               mount /dev/sda /mnt 2>&1
               kill -KILL $!; await_release 0""")
    def test_write_cache_comes_back_after_sigkill(self, done):
        self.assertRegex(done.stdout, r"WCE +0")
        self.assertIn("busy", done.stdout)
        self.assertEqual((done.record["wce"], done.record["events"]["mode_select_saved"]), (1, 0))

    @steps(Step(f"{WRITE} /dev/sg0 --destroy-data FIRST --fua", status=1,
                lose_write=2, one_in=10))
    def test_lost_write(self, done):
        self.assertEqual(done.result["mismatches"][0]["kind"], "stale")

    @steps("""tagdepth run /dev/sg0 /dev/sg1 --stripe 32 --workload write --depth 4 --time 0.5 \\
                  --range 100MiB:200MiB --destroy-data FIRST --destroy-data SECOND --json""")
    def test_stripe(self, done):
        [trial] = done.result["points"][0]["trials"]
        self.assertEqual((trial["checked"], done.result["mismatches"]), (trial["commands"], []))
        for record in done.records[:2]:
            self.assertEqual(record["blocks_changed"] * 512, trial["bytes"] / 2)
            self.assertGreaterEqual(record["written_range"][0], 100 << 11)

    @steps(Step("""tagdepth run /dev/sg{0..3} --depth 4 --time 6 --json &
                   await_load 1 100; echo 1 >$(sysfs 1)/delete; wait $!""", status=4))
    def test_four_at_once_and_one_fails(self, done):
        self.assertEqual([result["complete"] for result in done.results], [True, False, True, True])
        for result in (done.results[0], *done.results[2:]):
            self.assertGreaterEqual(result["points"][0]["trials"][0]["seconds"], 6)
        self.assertIn("/dev/sg1: the drive was removed", done.stderr)
