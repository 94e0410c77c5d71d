"""Each figure and each judgement is the same wherever it is shown."""
import copy
import csv
import json
import re

from harness import point_of
from saved import CONSENT, FORMATS, SavedCase, real, sweep

ATTRIBUTES = {"workload", "size", "stream_count", "same_blocks", "fua", "write_cache", "via",
              "scratch"}
BAD_CRC = "The host received a damaged frame (BadCRC), 40 times."


class Comparing(SavedCase):
    def compare(self, old, new, status):
        done = self.tagdepth("compare", "--json", *self.save(old, new), status=status)
        [drive] = json.loads(done.stdout)["drives"]
        return drive

    def failed(self, old, new):
        return {change["metric"] for change in self.compare(old, new, 1)["changes"]
                if change["grade"] == "fail"}


class Compare(Comparing):
    def test_another_range_is_not_comparable(self):
        drive = self.compare(sweep(), sweep("rpm=4500,stroke_ms=23", "--range=0:1%"), 5)
        self.assertEqual(drive["not_compared"][0]["cause"], "range")
        self.assertFalse([change for change in drive["changes"] if "workload" in change])

    def test_recovered_errors_fail_unless_they_are_few(self):
        self.assertEqual(self.failed(sweep(), sweep("recovered_rate=0.2")), {"recovered-errors"})
        once = sweep()
        once["points"][0]["trials"][0]["recovered"] = 1
        self.compare(sweep(), once, 0)

    def test_kernel_events_fail_as_codes_or_as_saved_words(self):
        for events in {"kernel_events": [BAD_CRC]}, {"kernel_event_counts": {"link-error": 40}}:
            self.assertEqual(self.failed(sweep(), sweep() | events), {"kernel-events"})
            self.compare(sweep() | events, sweep() | events, 0)
            self.assertIn("The link is bad", self.tagdepth("report", "0.json").stdout)
        self.compare(sweep(), sweep() | {"kernel_events": ["The kernel reset the link."]}, 0)
        self.assertEqual(self.failed(sweep(), sweep() | {"kernel_events": ["Words of its own."]}),
                         {"kernel-events"})

    def test_a_slower_path_through_the_block_layer_fails(self):
        old = sweep("", "--via=sg,direct", "--workload=randread")
        new = copy.deepcopy(old)
        for point in new["points"]:
            for trial in point["trials"] * (point["via"] == "direct"):
                trial["seconds"] *= 4
        self.assertEqual({change["via"] for change in self.compare(old, new, 1)["changes"]
                          if change["grade"] == "fail" and "via" in change}, {"direct"})


class Latency(Comparing):
    def test_a_cap_for_latency_does_not_hide_the_gain(self):
        row = self.row(real("sweep", "sim:sata", "--max-latency=250ms"))
        self.assert_has(row, verdict="helps", cause="max-latency", change=True)
        self.assertLess(row["depth"], 8)

    def test_an_applied_plan_meets_the_limit_and_compare_shows_its_price(self):
        before = self.result("sweep", "sim:sata", "--max-latency=250ms")
        keys = {"max_sectors_kb": "max_kib"}
        applied = ",".join(f"{keys.get(remedy['setting'], remedy['setting'])}={remedy['value']}"
                           for remedy in before["recommendation"]["remedies"])
        after = self.result("sweep", "sim:sata," + applied, "--max-latency=250ms")
        self.assert_has(after["recommendation"], action="keep", remedies=[])
        self.assertNotIn("Inconclusive", after["recommendation"]["reason"])
        advised = {change["metric"]: change for change in self.compare(before, after, 0)["changes"]
                   if change.get("advised") and change["workload"] != "read"}
        self.assertLess(advised["reader-wait"]["new"], 250e3)
        self.assertGreater(advised["reader-wait"]["baseline"], 1e6)
        self.assertLess(advised["depth-limit"]["new"], 0.7 * advised["depth-limit"]["baseline"])
        text = " ".join(self.tagdepth("compare", "0.json", "1.json").stdout.split())
        self.assertEqual(text.count("That is the price"), 1)
        self.assertIn("in force: the limit is met", self.tagdepth("report", "1.json").stdout)
        self.compare(sweep(), sweep("queue_depth=2"), 1)


class Agreement(Comparing):
    def test_one_speed(self):
        stalled = 0
        for seed in range(1, 9):
            result = sweep("stall_every_s=8,stall_s=3", "--workload=randread", "--depths=1,32",
                           "--seed", str(seed))
            [speed] = self.row(result)["speeds"]
            point = point_of(result, "randread", speed["depth"])
            self.assertAlmostEqual(speed["iops"], point["iops"], delta=0.01)
            stalled += "stalls" in point
        self.assertTrue(stalled)

    def test_one_judgement_and_one_action(self):
        for settings, action, mood in (
                ("", "keep", "good"), ("read_cliff=5", "limit", "bad"),
                ("bad_sectors=5", "retest", "bad"), ("hang_above=8", "retest", "bad"),
                ("queue_depth=2", "retest", "unsure"),
                ("bad_from=0.4,bad_to=0.45", "return", "bad"),
                ("failing=1", "return", "bad")):
            with self.subTest(settings):
                result = sweep(settings)
                self.assertEqual(result["recommendation"]["action"], action)
                [name] = self.save(result)
                for command in "report", "recommend":
                    page = self.tagdepth(command, name, "--format=html").stdout
                    self.assertEqual(re.findall(r'class="verdict (\w+)"', page), [mood])
                    self.assertEqual("health is poor" in page,
                                     result["health_after"]["overall"] not in ("GOOD", None))

    def test_rows_have_every_attribute(self):
        result = sweep("", "--workload=randwrite", "--write-cache=both", "--depths=1,8", CONSENT)
        changes = [change for change in self.compare(result, result, 0)["changes"]
                   if change["metric"] == "throughput"]
        table = self.tagdepth("compare", "--format=csv", "0.json", "1.json").stdout
        rows = [row for row in csv.DictReader(table.splitlines()) if row["metric"] == "throughput"]
        for items in changes, self.row(result)["speeds"]:
            self.assertLessEqual(ATTRIBUTES, set(items[0]))
        for items in changes, self.row(result)["speeds"], rows:
            self.assertCountEqual([item["write_cache"] for item in items], ["on", "off"])


class Edited(Comparing):
    def test_a_probe_that_was_omitted_for_no_reason_is_bad_input(self):
        result = real("hunt", "sim:hdd", "--probe=depth-ceiling")
        result["probes"][0]["omitted"] = "unconfirmed"
        names = self.save(result, result)
        for words in ["report", names[0]], ["compare", *names]:
            self.assertIn("probes[0].omitted", self.tagdepth(*words, status=2).stderr)

    def renamed(self, name):
        result = sweep()
        for point in result["points"]:
            if point["workload"] == "randread":
                point["workload"] = name
        return result

    def test_an_unknown_workload_is_shown_and_judged_by_its_traits(self):
        result = self.renamed("from-a-file")
        row = self.row(result)
        self.assert_has(row, verdict="helps", depth=result["recommendation"]["depth"],
                        workloads=["read", "from-a-file"])
        self.compare(result, result, 0)
        for point in result["points"]:
            del point["traits"]
        self.assertEqual(self.row(result)["workloads"], ["read"])
        for form in "text", "csv", "html":
            self.assertIn("from-a-file", self.tagdepth("report", "--format", form, "0.json").stdout)
        for form in FORMATS:
            self.assertTrue(self.export(form, result))

    def test_a_workloads_name_is_plain_and_there_are_few_unknown_ones(self):
        many = sweep()
        for number, point in enumerate(many["points"]):
            point["workload"] = f"w{number}"
        for result, cause in (self.renamed("=cmd,x"), "must be letters"), (many, "more than 16"):
            self.assertIn(cause, self.tagdepth("report", *self.save(result), status=2).stderr)

    def test_diagnose_keeps_a_bridges_own_flags(self):
        log = ("usb 2-1: New USB device found, idVendor=152d, idProduct=2329, bcdDevice= 1.00\n"
               "scsi host6: uas\nsd 6:0:0:0: [sdb] Attached SCSI disk\n"
               + 3 * ("sd 6:0:0:0: [sdb] tag#1 uas_eh_abort_handler 0 uas-tag 2 inflight: CMD IN\n"
                      "sd 6:0:0:0: [sdb] tag#1 CDB: Read(10) 28 00 00 00 10 00 00 00 08 00\n"))
        done = self.tagdepth("diagnose", "--log=-", input=log, status=1)
        self.assertIn("usb-storage.quirks=152d:2329:aru", done.stdout)
