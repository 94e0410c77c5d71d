"""The libata test drive has each of its ATA features, as the kernel and other tools see them."""
import json
import struct
import unittest

from harness import BRISK, KERNEL, Case, Drive, Step, steps

ROUND_TRIP = """dd if=/dev/urandom of=/run/data bs=1M count=3 status=none
                dd if=/run/data of=/dev/$disk bs=1M oflag=direct status=none
                dd if=/dev/$disk bs=1M count=3 iflag=direct status=none | cmp - /run/data"""
DISK = "disk=$(ls $(sysfs %d)/block); "
TRIM = DISK % 0 + f"""{ROUND_TRIP}; blkdiscard -f -o 1M -l 1M /dev/$disk
                      dd if=/dev/zero of=/run/data bs=1M seek=1 count=1 conv=notrunc status=none
                      dd if=/dev/$disk bs=1M count=3 iflag=direct status=none | cmp - /run/data"""
BESIDE_A_BACKLOG = DISK % 1 + """
    echo none >/sys/block/$disk/queue/scheduler; echo 1 >$(sysfs 1)/ncq_prio_enable
    fio --output-format=json --filename=/dev/$disk --direct=1 --ioengine=libaio --rw=randread \\
        --runtime=3 --name=urgent --prioclass=1 --name=backlog --iodepth=24
    echo 0 >$(sysfs 1)/ncq_prio_enable"""


def no_data(node, opcode):
    return f"sg_raw /dev/sg{node} 85 06 0 0 0 0 0 0 0 0 0 0 0 40 {opcode} 0"


def limited_read(policy):
    """Gives the first descriptor for reads an inactive limit of 50 ms, and reads under it."""
    page = (bytes(64) + struct.pack("<3I", policy << 8, 0, 50000)).ljust(512, b"\0")
    return Step(f"""echo 1 >$(sysfs 1)/cdl_enable
                    python3 -c 'import os; os.write(1, bytes.fromhex("{page.hex()}"))' >/run/page
                    sg_raw -s 512 -i /run/page /dev/sg1 85 0b 06 0 0 0 1 0 18 0 0 0 0 40 3f 0
                    sg_raw -r 512 -o /dev/null /dev/sg1 88 0 0 0 0 0 0 0 0 8 0 0 0 1 40 0
                    echo 0 >$(sysfs 1)/cdl_enable""", drive=1, spin_up_ms=300)


class Features(Case):
    disks = [Drive("libata", serial="PLAIN", gigabytes=1, **BRISK),
             Drive("libata", serial="LIMITS", cdl=1),
             Drive("libata", serial="ARMS", gigabytes=1, actuators=2, media_mb_s=0.5),
             "libata:",
             "libata:model=Samsung SSD 860 EVO 1TB,firmware=RVT04B6Q,flash_ms=0.1",
             "libata:block=4096,ncq_depth=0,trim=none,smart=none"]

    @steps("""for node in 3 4 5; do tagdepth info /dev/sg$node --json; done
              echo trim=$(cat /sys/class/ata_device/dev[456].0/trim)
              echo priority=$(<$(sysfs 3)/ncq_prio_supported)""")
    def test_identity_and_libatas_quirks(self, done):
        self.assertEqual(done.said, {"trim": "queued forced_unqueued unsupported", "priority": "1"})
        plain, samsung, old = (result["device"] for result in done.results)
        self.assertEqual((plain["ncq_depth"], plain["rpm"]), (32, 7200))
        names = ("firmware", "inquiry_model", "inquiry_firmware")
        self.assertEqual([samsung[name] for name in names],
                         ["RVT04B6Q", "Samsung SSD 860", "4B6Q"])
        self.assertEqual((old["block_size"], old["ncq_depth"]), (4096, None))
        self.assertEqual([result["health"]["overall"] for result in done.results],
                         ["GOOD", "GOOD", None])

    @steps(DISK % 5 + ROUND_TRIP, TRIM,
           f"echo 1 >$(sysfs 0)/queue_depth; {TRIM} && echo 32 >$(sysfs 0)/queue_depth")
    def test_transfers_and_trims(self, _, queued, unqueued):
        self.assertLessEqual({"60", "61", "64"}, set(queued.record["opcodes"]))
        self.assertLessEqual({"25", "35", "06"}, set(unqueued.record["opcodes"]))
        self.assertFalse({"60", "61", "64"} & set(unqueued.record["opcodes"]))
        for done in (queued, unqueued):
            self.assertEqual(done.record["trimmed_range"], [2048, 4095])

    @steps("""sg_raw -s 512 -i /dev/zero /dev/sg0 2a 08 0 0 0 0 0 0 1 0 && sg_sync /dev/sg0 &&
              sdparm --clear WCE /dev/sg0""")
    def test_fua_flush_and_the_write_cache(self, done):
        self.assertEqual((done.record["marks"], done.record["opcodes"]["e7"], done.record["wce"]),
                         ({"fua": 1}, 1, 0))

    @steps(f"""{no_data(0, "e0")}; tagdepth info /dev/sg0 --json
               tagdepth diagnose /dev/sg0 >/dev/null""",
           f"{no_data(0, 'e6')}; sg_raw -r 512 -o /dev/null /dev/sg0 28 0 0 0 0 0 0 0 1 0")
    def test_power_modes(self, standby, sleep):
        self.assertIn("asleep", standby.result["health"]["missing"])
        self.assertEqual(standby.record["events"]["spin_ups"], 0)
        self.assertIn("waking up from sleep", sleep.log)
        self.assertEqual(sleep.record["events"], {"resets": 1, "spin_ups": 1})

    @steps(Step("sg_raw -s 512 -i /dev/zero /dev/sg0 2a 0 0 0 0 0 0 0 1 0", None, crc_one_in=1),
           Step("""sg_raw -r 4096 /dev/sg0 28 0 0 0 10 0 0 0 8 0; tagdepth info /dev/sg0 --json
                   sg_sat_phy_event /dev/sg0""", bad_block=4099, bad_ms=1500),
           Step("tagdepth info /dev/sg0 --json", smart="failing"))
    def test_errors_reach_smart_and_the_logs(self, link, medium, failing):
        health = medium.result["health"]
        self.assertIn("error: { ICRC ABRT }", link.log)
        self.assertIn("error: { UNC }", medium.log)
        self.assertGreater(medium.seconds, 1.5)
        self.assertEqual((health["bad_sectors"], health["crc_errors"]), (1, 1))
        self.assertIn("at block 4099: status 0x41, error 0x40", health["ncq_error"])
        self.assertRegex(medium.stdout, r"ICRC.*: 1\n")
        self.assertEqual(failing.result["health"]["overall"], "BAD_STATUS")

    @steps(*(Step(BESIDE_A_BACKLOG, drive=1, priority=kind) for kind in ("honoured", "ignored")))
    def test_priority(self, honoured, ignored):
        def share(done):
            urgent, backlog = (job["read"]["total_ios"] for job in json.loads(done.stdout)["jobs"])
            self.assertEqual(done.record["marks"]["priority"], urgent)
            return urgent / backlog

        self.assertGreater(share(honoured), 3 * share(ignored))

    @unittest.skipIf(KERNEL == "linux-image-amd64", "Linux has duration limits from 6.5")
    @steps(limited_read(0x0), limited_read(0xD), limited_read(0xF))
    def test_duration_limits(self, hurried, completed, aborted):
        for done in (hurried, completed, aborted):
            self.assertEqual(done.record["marks"], {"limit": 1})
        self.assertIn("Writing 512 bytes", hurried.stderr)
        self.assertIn("no data received", completed.stderr)
        self.assertNotIn("Check Condition", completed.stderr)
        self.assertIn("Command timeout before processing", aborted.stderr)

    @steps("""echo ranges=$(cat $(sysfs 2)/block/*/queue/independent_access_ranges/*/sector)
              sg_raw -r 1m -o /dev/null /dev/sg2 28 0 0 0 10 0 0 8 0 0 &
              await '(( $(<$(sysfs 2)/device_busy) ))'
              sg_raw -r 512 -o /dev/null /dev/sg2 28 0 0 18 0 0 0 0 1 0
              echo busy=$(<$(sysfs 2)/device_busy); wait""")
    def test_one_actuator_does_not_wait_for_the_other(self, done):
        self.assertEqual(done.said, {"ranges": "0 1048576", "busy": "1"})


class FailingAddress(Case):
    disks = [Drive("libata", bad_block=0x41988D8, **BRISK)]

    @steps(*(Step(f"""echo {depth} >$(sysfs 0)/queue_depth
                      sg_raw -r 512 /dev/sg0 28 0 04 19 88 d8 0 0 1 0 2>&1; :""")
             for depth in (32, 1)))
    def test_queued_and_28_bit_reads_report_all_of_it(self, queued, unqueued):
        for done, opcode in ((queued, "60"), (unqueued, "c8")):
            self.assertIn(opcode, done.record["opcodes"])
            self.assertIn("Info fld=0x41988d8", done.stdout)
