"""The paths through the simulated block layer, tested remedies, and the search against stalls."""
from harness import Case, finding_of, remedies
from saved import CONSENT

DISK = "sim:hdd,media_mb_s=40,queue_depth=32"
# The 7,200 rpm test drive of the guest, with the settings that it starts with there.
GUEST = ("sim:hdd,gigabytes=68,media_mb_s=24,settle_ms=1,age_ms=2000,cache_kib=4096,ahead_kib=0,"
         "stream_ahead_kib=0,queue_depth=32,read_ahead_kb=2048")


def rows(result):
    return {row["figure"]: row for row in result["recommendation"]["tests"]}


class Paths(Case):
    def point(self, drive, *words):
        return self.result("run", drive, "--time=4", *words)["points"][0]

    def test_requests_are_merged_only_while_the_drive_is_full(self):
        words = "--via=direct", "--workload=read", "--depth=16"
        self.assertEqual(self.point(DISK, *words)["drive_command_size"], 65536)
        result = self.result("sweep", DISK, "--max-latency=250ms")
        [merged] = [point for point in result["remedy_points"]
                    if (point["workload"], point["via"], point.get("settings"))
                    == ("bystander", "direct", {"queue_depth": 2})]
        self.assertGreater(merged["drive_command_size"], 4 * 65536)
        self.assertLessEqual(merged["drive_depth"], 2)

    def test_read_ahead_sets_the_size_of_a_copys_commands(self):
        for kib in 128, 256:
            point = self.point(f"{DISK},read_ahead_kb={kib}", "--via=buffered", "--workload=read")
            self.assertAlmostEqual(point["drive_command_size"], 2048 * kib, delta=2048)

    def test_a_scheduler_that_sorts_speeds_up_a_shallow_drive(self):
        iops = {name: self.point(f"{DISK},queue_depth=1,scheduler={name}", "--via=direct",
                                 "--depth=1")["iops"] for name in ("none", "mq-deadline")}
        self.assertAlmostEqual(iops["none"], iops["mq-deadline"], delta=1)
        backlog = {name: rows(self.result("sweep", f"{DISK},read_cliff=2,scheduler={name}",
                                          status=1))["random-reads"]["after"]["value"]
                   for name in ("none", "mq-deadline", "bfq")}
        self.assertGreater(min(backlog["mq-deadline"], backlog["bfq"]), 1.2 * backlog["none"])

    def test_merged_and_buffered_writes_read_back_right_and_lost_ones_do_not(self):
        for via in "direct", "buffered":
            for workload in "write", "randwrite", "rewrite", "seeks", "clients":
                with self.subTest(via=via, workload=workload):
                    words = f"--via={via}", f"--workload={workload}", "--depth=2", CONSENT
                    point = self.point(DISK + ",queue_depth=2,max_kib=256", "--range=0:64MiB",
                                       *words)
                    self.assertGreater(point["checked"], 0)
                    self.assertNotIn("wrong", point)
            lossy = self.result("run", DISK + ",lose_write=0.5", f"--via={via}", "--workload=write",
                                CONSENT, status=1)
            self.assertEqual(lossy["mismatches"][0]["kind"], "stale")

    def test_a_small_max_sectors_kb_is_found_in_the_block_layer(self):
        words = "--via=sg,direct", "--workload=read", "--depths=1,8"
        split = self.result("sweep", "sim:hdd,max_kib=8,overhead_us=200", *words, status=1)
        self.assertEqual(finding_of(split, "block-layer")["cause"], "split-by-block-layer")
        self.assertEqual(finding_of(self.result("sweep", "sim:hdd", *words),
                                    "block-layer")["cause"],
                         "paths-agree")


class Remedies(Case):
    def test_each_kind_of_remedy_is_tested(self):
        for fault, probe, setting in (("read_cliff=5", "read-collapse", "queue_depth"),
                                      ("error_above=4", "queued-errors", "queue_depth"),
                                      ("age_ms=0", "starvation", "queue_depth"),
                                      ("size_kib=128", "size-fault", "max_sectors_kb"),
                                      ("media_cache=1", "cache-inversion", "cache_type")):
            with self.subTest(fault):
                result = self.result("hunt", f"{DISK},{fault}", f"--probe={probe}", CONSENT,
                                     status=1)
                self.assertIn(setting, remedies(result))
                advised = result["recommendation"]["remedies"]
                self.assertTrue(all(each["tested"] for each in advised))

    def test_a_disk_in_use_is_tested_only_with_try_settings(self):
        for words, tested in ([], False), (["--try-settings"], True):
            result = self.result("sweep", DISK + ",mounted=1,read_cliff=5", *words, status=1)
            self.assertEqual([each["tested"] for each in result["recommendation"]["remedies"]],
                             [tested])

    def test_the_stall_plan_agrees_with_the_guest(self):
        """docs/figures.md has the guest's figures."""
        result = self.result("sweep", GUEST, "--max-latency=250ms")
        self.assertEqual(remedies(result), {"queue_depth": 2, "read_ahead_kb": 512})
        for figure in "p99-beside-copy", "p99-beside-stream":
            self.assertAlmostEqual(rows(result)[figure]["before"]["value"], 2e6, delta=0.2e6)
            self.assertAlmostEqual(rows(result)[figure]["after"]["value"], 125e3, delta=20e3)
        self.assertAlmostEqual(rows(result)["stream"]["ratio"]["value"], 0.76, delta=0.08)
        self.assertAlmostEqual(rows(result)["random-reads"]["ratio"]["value"], 0.71, delta=0.12)
