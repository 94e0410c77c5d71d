"""`recommend` on a shelf: speeds, the odd drive, CSV, and the page for the vendor."""
import csv
import io
import json
import re
import shlex
from xml.etree import ElementTree

from harness import found
from pages import words_of
from saved import CONSENT, SavedCase, measured
from test_compare import disk

SLOW = "rpm=4320,media_mb_s=120,stroke_ms=25,settle_ms=4.2"


def shelf():
    return [disk(serial=name) for name in "ABCD"]


class Twins(SavedCase):
    def odd(self, *results):
        return {odd["id"]: odd["metric"] for odd in self.row(*results)["odd_drives"]}

    def test_each_kind_of_worse_drive_is_named(self):
        self.assertEqual(self.odd(*shelf()), {})
        self.assertEqual(self.odd(*shelf(), disk(SLOW, id="slow"), disk("age_ms=4000", id="waits"),
                                  disk("link_error_rate=0.002", id="errs")),
                         {"slow": "throughput", "waits": "longest-wait", "errs": "errors"})
        self.assertEqual(self.odd(disk(), disk(SLOW, id="slow")), {"slow": "throughput"})

    def test_the_drive_with_the_median_speed_is_judged_too(self):
        others = disk("media_mb_s=184", id="1"), disk("media_mb_s=216", id="2")
        self.assertEqual(self.odd(*others, disk("age_ms=4000", id="waits")),
                         {"waits": "longest-wait"})

    def test_a_fast_twin_accuses_no_other(self):
        self.assertEqual(self.odd(*shelf(), disk("media_mb_s=280", id="fast")), {})

    def test_what_is_not_the_drives_fault_names_no_drive(self):
        for other in (disk(SLOW, id="1", write_cache=False), disk("max_kib=8", id="1"),
                      disk("queue_depth=2", id="1"), disk("host_us=400", id="1")):
            self.assertEqual(self.odd(*shelf(), other), {})
        self.assertEqual(self.odd(disk(), disk(SLOW)), {})
        self.assertEqual(self.odd(disk(raid_volume=True), disk(SLOW, id="1", raid_volume=True)), {})

    def test_a_slow_ssd_is_told_from_a_slow_host(self):
        def ssd(name, keys, depths):
            return disk(f"rpm=0,overhead_us=4,{keys}", "--workload=randread", depths, id=name)

        def odd(keys, depths="--depths=1,2,4,8,16"):
            return self.odd(*[ssd(name, "read_us=54", depths) for name in "12"],
                            ssd("3", keys, depths))

        for host in ("jitter_us=20", "jitter_us=50", "jitter_us=300", "host_us=200"):
            self.assertEqual(odd(f"read_us=54,{host}"), {}, host)
            self.assertEqual(odd(f"read_us=54,{host}", "--depths=1,4"), {}, host)
        for drive in ("read_us=250", "read_us=250,jitter_us=20", "read_us=54,channels=2"):
            self.assertEqual(odd(drive), {"3": "throughput"}, drive)

    def test_a_late_host_that_makes_a_stream_miss_rotations_names_no_drive(self):
        for keys in ("ahead_kib=0", "ahead_kib=64,queue_depth=1", "ahead_kib=0,queue_depth=4"):
            keys += ",stream_ahead_kib=0"
            self.assertEqual(self.odd(disk(keys, id="1"), disk(keys, id="2"),
                                      disk(f"{keys},host_us=900", id="3")), {}, keys)

    def test_a_loss_that_no_host_explains_is_named_at_depth_1(self):
        def single(name, keys=""):
            return disk(keys, "--workload=randread", "--depth=1", command="run", id=name)

        self.assertEqual(self.odd(single("1"), single("2"), single("3", SLOW)), {"3": "throughput"})

    def test_speed_and_spread_agree_in_every_format(self):
        results = [*shelf(), disk(SLOW, id="slow")]
        [speed] = [s for s in self.row(*results)["speeds"] if s["workload"] == "read"]
        self.assertEqual(speed["drives"], 5)
        self.assertAlmostEqual(speed["bytes_per_second"], 200e6, delta=2e6)
        self.assertAlmostEqual(speed["spread"], 0.4, delta=0.02)
        text = self.export("text", *results)
        self.assertRegex(text, r" 200 +40% +1\n")
        self.assertRegex(text, r"Odd one out .*\(slow\)")
        [row] = csv.DictReader(io.StringIO(self.export("csv", *results)), strict=True)
        self.assertNotIn(None, [*row, *row.values()])
        self.assertEqual((row["odd_drives"], row["write_spread"]), ("slow", ""))
        self.assertAlmostEqual(float(row["read_spread"]), speed["spread"], places=3)


class Page(SavedCase):
    def page(self, *results):
        return ElementTree.fromstring(
            re.sub(r"(<meta [^>]*)>", r"\1/>", self.export("html", *results)))

    def test_a_hundred_drives_have_a_row_and_a_curve_each(self):
        results = [disk(serial="ABCD"[n % 4], id=f"n{n}") for n in range(99)]
        page = self.page(*results, disk(SLOW, id="<u>"), results[0])
        self.assertIn("(<u>): It is worse than its twins", words_of(page.find("body/section")))
        self.assertEqual(len(page.findall(".//div[@class='glance shelf long']//tr")), 101)
        chart = page.find(".//figure")
        self.assertEqual(len(chart.findall(".//path[@class='curve muted']")), 99)
        self.assertEqual([key.text for key in chart.iterfind("figcaption/span")], ["<u>"])
        for element in page.iter():
            self.assertNotIn(element.tag, ("script", "link", "img", "u"))

    def test_the_command_of_each_finding_repeats_it(self):
        for result in (disk("write_cliff=2", "--workload=write", "--size=128k", CONSENT),
                       disk("age_ms=0", "--probe=starvation", command="hunt"),
                       disk("task_set=4", "--range=0:50%")):
            [command] = [code.text for code in self.page(result).iter("code")]
            again = self.tagdepth(*shlex.split(command)[1:], "--json", status=1, seeded=False)
            again = json.loads(again.stdout)
            self.assertEqual(list(found(again)), list(found(result)))
            self.assertEqual(again["conditions"]["range"], result["conditions"]["range"])

    def test_the_command_of_a_soak_meets_its_fault_again(self):
        result = disk("error_above=8", command="soak")
        words = shlex.split(self.page(result).findtext(".//code"))[1:]
        again = json.loads(self.tagdepth(*words, "--json", status=1, seeded=False).stdout)
        self.assertEqual(again["failure"], result["failure"])

    def test_a_command_has_no_real_serial_and_no_unquoted_text(self):
        result = disk("write_cliff=2", "--workload=write", "--size=128k", CONSENT, simulated=False)
        self.assertNotIn("SIM0001", self.export("html", result))
        result["serial"] = "ZC1234"
        for node, word in (("/dev/x'; id #", "/dev/x'; id #"), ("--allow-nonblank", "DEVICE")):
            result["path"]["node"] = node
            page = self.page(result)
            words = shlex.split(page.findtext(".//code"))
            self.assertEqual((words[3], words[-2:]), (word, ["--destroy-data", "SERIAL"]))
        self.assertIn("ZC1234", words_of(page))

    def test_a_drive_that_was_not_opened_has_a_row_and_no_model(self):
        results = [json.loads(line) for line in
                   measured("run", "sim:hdd", "sim:hdd,no_medium=1,serial=B").splitlines()]
        self.assertEqual(len(self.rows(*results)), 1)
        table = self.page(*results).find(".//div[@class='glance shelf']")
        self.assertIn("not opened", words_of(table))
