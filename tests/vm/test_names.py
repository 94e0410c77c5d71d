"""Mount points, volumes and ATA ports lead to their disks, and paths are told from disks."""
from harness import BRISK, Case, Drive, Step, steps

DM = "dmsetup --noudevsync"
WRITE = "tagdepth run --workload write --time 0.1"
COMMANDS = "$(cat /sys/class/scsi_generic/*/device/iorequest_cnt | cksum)"


def blocks(done):
    return [each["path"]["block"] for each in done.results]


class Names(Case):
    """sda and sdb have one placeholder WWN, and sdb has BLIST_NOTQ. sdc and sdd are SATA."""

    disks = [Drive("scsi", f"wwn=0x5000000000000001,{names}", gigabytes=1, **BRISK)
             for names in ("serial=BAY1", "serial=BAY2,product=UNTAGGED")]
    qemu = "-device ich9-ahci,id=ahci " + " ".join(
        f"-blockdev node-name=n{n},driver=null-co,read-zeroes=on "
        f"-device ide-hd,bus=ahci.{n},drive=n{n}" for n in (0, 2))
    prepare = f"""rmmod virtio_scsi sd_mod sg scsi_mod
                  modprobe scsi_mod scan=sync dev_flags=QEMU:UNTAGGED:0x20
                  modprobe -a sg sd_mod virtio_scsi ahci raid1 dm-mod; await test -e /dev/sdd
                  MDADM_NO_UDEV=1 mdadm -qB /dev/md0 -l 1 -n 2 --assume-clean /dev/sd[cd]
                  printf '0 4096 linear /dev/sda 0\\n4096 4096 linear /dev/md0 0' | {DM} create lv
                  mkfs.ext2 -q /dev/dm-0 1M; mount -r /dev/dm-0 /mnt"""

    @steps("tagdepth info /mnt --json", "tagdepth info /dev/md0 ata3.00 /dev/sdc --json",
           "tagdepth run /dev/md0 --time 0.1 --json", "tagdepth list; tagdepth info ata1.00")
    def test_names_lead_to_each_disk_once(self, mount, mixed, run, text):
        self.assertEqual([(d["path"]["block"], d["path"].get("ata_port"), d["path"].get("array"))
                          for d in mount.results],
                         [("sdc", "ata1.00", "md0"), ("sdd", "ata3.00", "md0"),
                          ("sda", None, None)])
        self.assertIn("/mnt: stands for /dev/sg2 (sdc), /dev/sg3 (sdd), /dev/sg0", mount.stderr)
        self.assertEqual((blocks(mixed), blocks(run)), (["sdc", "sdd"],) * 2)
        self.assertRegex(text.stdout, r"(?m)^/dev/sg3 +sdd .* ata3\.00 .* md0")
        self.assertRegex(text.stdout, r"(?ms)^Bus +sata, port ata1\.00.*^Array +md0$")

    @steps(f"""echo before={COMMANDS}
               for name in /mnt /dev/md0 /dev/dm-0 ata1.00; do
                   {WRITE} /dev/sg1 $name --destroy-data BAY2 --destroy-data C; printf %s $? >&2
               done
               echo after={COMMANDS}""")
    def test_such_names_destroy_nothing(self, done):
        self.assertEqual(done.stderr.count("Nothing was written\n3"), 4)
        self.assertEqual(done.said["before"], done.said["after"])

    @steps(Step("tagdepth info /mnt/lost+found", 2), Step("tagdepth info /run", 2),
           Step("tagdepth info ata2.00", 2))
    def test_names_that_lead_to_no_disk(self, directory, tmpfs, port):
        self.assertIn("for the disks that hold it, name /mnt", directory.stderr)
        self.assertIn("of type tmpfs that has no disk", tmpfs.stderr)
        self.assertIn("no disk has this libata name", port.stderr)

    @steps(Step(f"{WRITE} /dev/sg1 --destroy-data BAY2", drive=1),
           Step(f"{WRITE} /dev/sg0 --destroy-data BAY1", 3))
    def test_placeholder_wwn(self, blank, mounted):
        self.assertGreater(blank.record["writes"], 0)
        self.assertIn("mounted on /mnt", mounted.stderr)
        self.assertEqual(mounted.record["writes"], 0)

    consent = '--destroy-data "$(tail -c +5 $(sysfs 4)/vpd_pg80)"'

    @steps(f"""fresh_scsi_debug add_host=2 vpd_use_hostno=0 delay=0
               {WRITE} /dev/sg4 /dev/sg5 {consent} --json""",
           Step(f"""echo 0 4096 linear /dev/sde 0 | {DM} create one_path
                    {WRITE} /dev/sg5 {consent}; status=$?; {DM} remove one_path; exit $status""",
                3),
           f"""set -e; modprobe -a dm-multipath dm-round-robin
               echo 0 4096 multipath 0 0 1 1 round-robin 0 2 1 /dev/sde 1 /dev/sdf 1 |
                   {DM} create both
               echo offline >$(sysfs 4)/state; tagdepth info /dev/dm-1 --json
               echo running >$(sysfs 4)/state; {DM} remove both""")
    def test_multipath(self, together, other_path, mapped):
        self.assertEqual((blocks(together), blocks(mapped)), (["sde"], ["sdf"]))
        self.assertIn("/dev/sg5: is the same disk as /dev/sg4, and counts once", together.stderr)
        self.assertIn("in use (part of device-mapper one_path)", other_path.stderr)

    @steps("""set -e; power=$(sysfs 1)/power
               echo 0 >$power/autosuspend_delay_ms; echo auto >$power/control
               await grep -q suspended $power/runtime_status
               echo before=$(<$(sysfs 1)/iorequest_cnt)
               tagdepth list >/dev/null; tagdepth info /dev/sg1 --json
               echo after=$(<$(sysfs 1)/iorequest_cnt); echo status=$(<$power/runtime_status)
               tagdepth run /dev/sg1 --time 0.1 >/dev/null; echo on >$power/control""")
    def test_a_suspended_disk_sleeps_on(self, done):
        self.assertEqual((done.said["after"], done.said["status"]),
                         (done.said["before"], "suspended"))
        self.assertEqual(done.result["device"]["serial"], "BAY2")

    @steps(Step("""echo type=$(<$(sysfs 1)/queue_type); tagdepth info /dev/sg1 --json
                   tagdepth run /dev/sg1 --depth 8 --time 0.3 --json""", drive=1, rpm=3000))
    def test_a_driver_that_ignores_blist_notq(self, done):
        info, run = done.results
        self.assertEqual((done.said["type"], info["path"]["depth_limit"]), ("none", 128))
        self.assertEqual((run["points"][0]["depth"], max(done.record["arrivals_by_depth"])), (8, 8))
