"""Ordinary adapters, bridges, volumes and caches, which must not be taken for faults."""
import csv
import json

from harness import Case, finding_of, found, point_of, remedies

WRITES = "--destroy-data=SIM0001"


class Healthy(Case):
    def test_a_raid_volume_is_measured_and_called_one(self):
        result = self.result("sweep", "sim:raid,disks=24", "--workload=randread", "--output=r.json")
        self.assertTrue(result["device"]["raid_volume"])
        self.assertGreater(max(point["iops"] for point in result["points"]), 2500)
        self.assertEqual([flag for point in result["points"] for flag in point["flags"]], [])
        self.assertEqual(result["recommendation"]["verdict"], "helps")
        self.assertIn("RAID volume", self.tagdepth("report", "r.json").stdout)

    def test_a_disk_is_not_called_a_volume(self):
        for drive in "sim:hdd", "sim:sata,model=ST8000 RAID Edition", "sim:hdd,bus=uas,model=RAID":
            info = json.loads(self.tagdepth("info", drive, "--json").stdout)
            self.assertNotIn("raid_volume", info["device"])

    def test_streams_that_share_a_volumes_disks_are_normal(self):
        result = self.result("hunt", "sim:raid,queue_depth=32,stream_ahead_kib=0,segments=1",
                             "--probe=stream-collapse")
        finding = finding_of(result, "stream-collapse")
        self.assertEqual((finding["verdict"], finding["cause"]),
                         ("observed", "streams-share-disks"))

    def test_a_volumes_fault_gets_a_remedy_and_no_rule(self):
        result = self.result("sweep", "sim:raid,task_set=8", "--workload=randread", status=1)
        self.assertEqual(result["recommendation"]["remedies"][0]["value"], 8)
        # As a result that was saved before volumes were recognised.
        del result["device"]["raid_volume"]
        result["device"]["simulated"] = False
        (self.folder / "r.json").write_text(json.dumps(result))
        for form in "udev", "linux", "freebsd":
            text = self.tagdepth("recommend", "r.json", "--format", form).stdout
            self.assertIn("RAID volume", text)
            self.assertNotRegex(text, r'"MR9361')

    def test_a_non_volatile_cache_leaves_the_verdict_to_reads(self):
        drive = "sim:hdd,nv_cache=1,wce=0,queue_depth=16"
        result = self.result("hunt", drive, WRITES, "--probe=write-collapse,early-ack")
        self.assertEqual([(each["verdict"], each["cause"]) for each in result["findings"]],
                         [("observed", "cache-hides-writes"),
                          ("observed", "like-non-volatile-cache")])
        self.assertEqual(result["recommendation"]["verdict"], "helps")
        self.assertNotIn("--write-cache", json.dumps(result))

    def test_a_non_volatile_cache_gets_no_advice_that_a_hunt_rejects(self):
        text = self.tagdepth("hunt", "sim:hdd,nv_cache=1,queue_depth=4", WRITES,
                             "--probe=write-collapse").stdout
        self.assertIn("non-volatile", text)
        self.assertNotIn("--write-cache", text)

    def test_a_sas_disk_may_hold_fewer_commands_than_its_host_offers(self):
        result = self.result("hunt", "sim:hdd,rpm=15000,age_ms=2400,queue_depth=254,task_set=128",
                             "--probe=depth-ceiling")
        self.assertEqual(finding_of(result, "depth-ceiling")["verdict"], "observed")
        self.assertEqual(remedies(result), {})

    def test_a_delay_in_the_host_does_not_hide_instant_flushes(self):
        drive = "sim:hdd,nv_cache=1,wce=0,queue_depth=16,jitter_us=400"
        for seed in range(3):
            result = self.result("hunt", drive, WRITES, "--probe=write-collapse", seed=seed)
            self.assertEqual(result["findings"][0]["cause"], "cache-hides-writes")

    def test_cached_reads_are_named_before_cached_writes(self):
        result = self.result("sweep", "sim:hdd,nv_cache=1", WRITES, "--range=0:32MiB",
                             "--workload=randread,randwrite", "--depths=1,2,8", status=5)
        self.assertIn("wider --range", result["recommendation"]["reason"])

    def test_a_controller_may_honour_fua_and_not_flushes(self):
        result = self.result("hunt", "sim:raid,nv_cache=0,wce=1,ignore_flush=1,queue_depth=8",
                             WRITES, "--probe=early-ack")
        self.assertEqual(finding_of(result, "early-ack")["verdict"], "observed")

    def test_two_actuators_work_in_parallel(self):
        one, two = (self.result("run", f"sim:hdd,actuators={count}", "--depth=32")["points"][0]
                    for count in (1, 2))
        self.assertGreater(two["iops"], 1.6 * one["iops"])

    def test_an_exhausted_slc_cache_is_no_loss_with_depth(self):
        result = self.result("sweep", "sim:ssd,slc_mib=1024", WRITES, "--workload=write")
        rates = [t["bytes"] / t["seconds"] for point in result["points"] for t in point["trials"]]
        self.assertGreater(max(rates), 3 * min(rates))
        self.assertFalse(found(result) or remedies(result))

    def test_a_small_slc_cache_is_no_loss_where_only_random_writes_are_measured(self):
        drive = ("sim:ssd,queue_depth=256,channels=4,media_mb_s=231,cache_kib=65536,slc_mib=32,"
                 "slc_ratio=0.165")
        result = self.result("sweep", drive, WRITES, "--workload=randwrite", "--depths=1,4,32",
                             status=None)
        self.assertFalse(found(result) or remedies(result))

    def test_every_depth_sends_an_ssd_as_many_random_writes(self):
        drive = "sim:ssd,channels=4,media_mb_s=194,cache_kib=65536,slc_mib=32,slc_ratio=0.3"
        result = self.result("sweep", drive, WRITES, "--workload=read,randwrite", "--depths=1,4,32")
        self.assertFalse(found(result) or remedies(result))
        shallow, deep = (point_of(result, "randwrite", depth)["trials"][-1] for depth in (1, 32))
        self.assertAlmostEqual(shallow["commands"] / deep["commands"], 1, delta=0.01)
        self.assertAlmostEqual(shallow["seconds"] / deep["seconds"], 1, delta=0.1)

    def test_an_slc_cache_that_runs_out_in_round_1_needs_no_confirming_at_each_depth(self):
        drive = "sim:ssd,queue_depth=16,media_mb_s=100,slc_mib=250,slc_ratio=0.2,cache_kib=32768"
        result = self.result("sweep", drive, WRITES, "--workload=write")
        confirmed = [point["depth"] for point in result["points"]
                     if any(trial.get("confirming") for trial in point["trials"])]
        self.assertIn(len(confirmed), (2, 3), confirmed)
        self.assertFalse(found(result) or remedies(result))

    def test_a_write_cliff_is_found_although_the_slc_cache_runs_out(self):
        drive = ("sim:ssd,queue_depth=16,media_mb_s=100,slc_mib=250,slc_ratio=0.7,write_cliff=4,"
                 "cliff_ratio=0.4")
        result = self.result("sweep", drive, WRITES, "--workload=write", status=1)
        self.assertEqual(finding_of(result, "write-collapse")["depth"], 4)

    def test_two_streams_slump_only_without_read_ahead(self):
        for keys, least, most in ("", 0.5, 0.8), (",stream_ahead_kib=0", 0.01, 0.05):
            result = self.result("sweep", "sim:hdd" + keys, "--workload=read,readers",
                                 "--depths=1,8")
            one, two = (point_of(result, name, 1)["iops"] for name in ("read", "readers"))
            self.assertTrue(least < two / one < most, two / one)


class AsTheKernelDoes(Case):
    def test_a_disk_over_2_tib_gets_no_10_byte_read(self):
        self.result("run", "sim:hdd,bus=uas,read10_hangs=1", "--range=0:1%")

    def test_usb_capacity_is_the_kernels(self):
        for bus in "usb", "uas":
            info = self.tagdepth("info", f"sim:hdd,bus={bus},capacity_wraps=1", "--json")
            self.assertEqual(json.loads(info.stdout)["device"]["blocks"], 4e12 / 512)

    def test_usb_storage_is_asked_only_what_the_kernel_asks(self):
        result = self.result("run", "sim:hdd,bus=usb,query_hangs=1", WRITES, "--write-cache=off",
                             "--workload=randwrite")
        self.assertTrue(result["device"]["write_cache"])

    def test_a_bridge_that_rejects_fua_is_sent_none(self):
        for known in 1, 2:
            result = self.result("hunt", f"sim:hdd,bus=uas,broken_fua={known}", WRITES,
                                 "--probe=early-ack")
            self.assertFalse(result["device"]["supports_fua"])
            self.assertEqual(finding_of(result, "early-ack")["cause"], "waits-for-medium")

    def test_bad_media_behind_a_sas_adapter_is_not_blamed_on_queuing(self):
        for aborts in "fail", "retry":
            for seed in range(3):
                result = self.result(
                    "hunt", f"sim:sata,bus=hba,aborts={aborts},bad_from=0.5,bad_to=0.51",
                    "--probe=depth-ceiling,queued-errors,read-collapse", status=1, seed=seed)
                advice = result["recommendation"]
                self.assertEqual((advice["cause"], advice["remedies"]), ("bad-media", []))
                self.assertFalse(found(result))
                self.assertTrue(any(point.get("aborted") for point in result["points"]))

    def test_queued_errors_behind_a_sas_adapter_are_still_found(self):
        for aborts in "fail", "retry":
            result = self.result("hunt", f"sim:sata,bus=hba,aborts={aborts},error_above=4",
                                 "--probe=depth-ceiling,queued-errors", status=1)
            finding = finding_of(result, "queued-errors")
            self.assertEqual((finding["cause"], finding["depth"]), ("errors-when-queued", 4))
            self.assertEqual(finding_of(result, "depth-ceiling")["verdict"], "clear")

    def test_older_libatas_illegal_request_is_a_failure(self):
        # Every FUA read that asks whether NCQ is on may fail, too.
        result = self.result("run", "sim:sata,old_libata=1,link_error_rate=0.6", "--depth=8",
                             status=1)
        self.assertEqual((result["complete"], result["path"]["ncq"]), (True, True))
        self.assertIn("bad-link", result["recommendation"]["alerts"])

    def test_older_libatas_illegal_request_is_no_refusal_to_flush(self):
        result = self.result("sweep", "sim:sata,old_libata=1,link_error_rate=0.3", WRITES,
                             "--workload=randwrite", "--depths=1,2,4", "--trace=t.csv", status=1)
        with open(self.folder / "t.csv") as file:
            flushes = {row["outcome"] for row in csv.DictReader(file) if row["workload"] == "flush"}
        self.assertGreater(len(flushes), 1)
        self.assertNotIn("refuses to flush", " ".join(result["notes"]))

    def test_a_mounted_disk_under_older_libata_has_its_full_name(self):
        info = json.loads(self.tagdepth("info", "sim:sata,old_libata=1,mounted=1", "--json").stdout)
        self.assertEqual(info["device"]["model"], "Simulated SATA Disk 7200")

    def test_size_fault_goes_up_to_what_the_kernel_sends(self):
        hunt = "hunt", "--probe=size-fault"
        result = self.result(*hunt, "sim:sata,max_kib=4096,size_kib=1280", status=1)
        self.assertEqual(finding_of(result, "size-fault")["size"], 2**20)
        result = self.result(*hunt, "sim:sata,max_kib=4096,size_kib=2048,effect=stall,"
                             "fault_rate=0.2", status=1)
        self.assertEqual(finding_of(result, "size-fault")["cause"], "stalls-when-large")
        result = self.result(*hunt, "sim:sata,max_kib=5376")
        self.assertIn("up to 5376 KiB", finding_of(result, "size-fault")["summary"])

    def test_a_time_out_of_a_large_command_ends_with_a_size_to_try(self):
        result = self.result("hunt", "sim:sata,max_kib=4096,size_kib=2048,effect=hang",
                             "--probe=size-fault", status=4)
        [remedy] = result["recommendation"]["remedies"]
        self.assertEqual((remedy["setting"], remedy["value"], remedy["confirmed"]),
                         ("max_sectors_kb", 2048, False))

    def test_a_drive_that_cannot_be_read_is_named_for_what_it_is(self):
        for drive, words, status in [("sim:sata,locked=1", "locked", 4),
                                     ("sim:hdd,locked=1", "locked", 4),
                                     ("sim:sata,locked=1,old_libata=1,asleep=1", "locked", 4),
                                     ("sim:sata,locked=1,old_libata=1,mounted=1", "locked", 4),
                                     ("sim:hdd,alua_standby=1", "ALUA standby", 4),
                                     ("sim:hdd,reserved=2,mounted=1", "reservation", 3)]:
            message = self.tagdepth("sweep", drive, status=status).stderr
            self.assertIn(words, message.replace(drive, ""))
        for drive, words in ("sim:sata,locked=1", "locked"), ("sim:hdd,alua_standby=1", "ALUA"):
            info = json.loads(self.tagdepth("info", drive, "--json").stdout)
            self.assertIn(words, info["path"]["obstacle"])

    def test_a_run_wakes_a_disk_before_it_times_anything(self):
        for drive in ("sim:sata,asleep=1", "sim:hdd,standby=1",
                      "sim:sata,asleep=1,bus=uas,mounted=1"):
            self.result("run", drive, "--trace=t.csv")
            with open(self.folder / "t.csv") as file:
                self.assertLess(max(int(row["latency_us"]) for row in csv.DictReader(file)), 1e6)


class Shingles(Case):
    def test_an_instant_flush_does_not_hide_a_media_cache(self):
        """With the write cache off, a flush returns at once, as from a non-volatile cache."""
        result = self.result("hunt", "sim:hdd,wce=0,smr_mib=1500", "--probe=smr-cliff",
                             "--destroy-data=SIM0001", status=1)
        self.assertEqual(result["findings"][-1]["cause"], "media-cache-full")

    def test_slow_flushes_from_a_full_media_cache_are_no_fault(self):
        """A scattered write takes a quarter of a second, so a flush after a few takes seconds."""
        for probe, seeds, words in ("mixed-commands", 3, ["--time=30m"]), ("patterns", 24, []):
            for seed in range(seeds):
                with self.subTest(probe=probe, seed=seed):
                    result = self.result("hunt", "sim:hdd,rpm=5400,smr_mib=1", "--probe", probe,
                                         WRITES, *words, seed=seed)
                    self.assertFalse(found(result) or result.get("reproducer"))


class Health(Case):
    def test_a_failing_mounted_sata_disk_gets_no_load(self):
        done = self.tagdepth("sweep", "sim:sata,mounted=1,failing=1", status=3)
        self.assertIn("its own failure", done.stderr)

    def test_the_verdict_says_when_health_is_unknown(self):
        for drive, unknown in ("sim:sata,mounted=1", False), ("sim:sata,mounted=1,bus=uas", True):
            text = self.tagdepth("sweep", drive, "--workload=randread").stdout
            self.assertEqual("health could not be read" in text, unknown)
