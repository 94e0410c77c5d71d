"""`compare`: what fails, what passes, how results are paired, and its formats."""
import csv
import io
import json
import pathlib
import re
from xml.etree import ElementTree

from pages import unwrapped, words_of
from saved import CONSENT, SavedCase, measured

OLD = pathlib.Path(__file__).parent / "data/format-1"
STATUS = {"pass": 0, "fail": 1, "inconclusive": 5}


def disk(keys="", *options, seed=1, serial="SIM0001", command="sweep", **device):
    name = ",".join(filter(None, ["sim:hdd,queue_depth=16", f"serial={serial}", keys]))
    result = json.loads(measured(command, name, *options, "--seed", str(seed)))
    result["device"].update(device)
    return result


def again(keys="", *options, **how):
    return disk(keys, *options, seed=2, **how)


class CompareCase(SavedCase):
    def sides(self, *sides):
        for name, side in zip(("old.json", "new.json"), sides):
            results = side if isinstance(side, list) else [side]
            (self.folder / name).write_text("\n".join(map(json.dumps, results)))
        return "old.json", "new.json"

    def compare(self, old, new, grade, *options):
        done = self.tagdepth("compare", *self.sides(old, new), "--json", *options,
                             status=STATUS[grade])
        document = json.loads(done.stdout)
        self.assertEqual(document["grade"], grade)
        return document

    def objections(self, old, new, grade="fail", *options):
        """The changes that did not pass, by metric."""
        drive = self.compare(old, new, grade, *options)["drives"][0]
        return {c["metric"]: c for c in reversed(drive["changes"]) if c["grade"] != "pass"}

    def gaps(self, old, new, grade):
        return [gap["cause"] for gap in self.compare(old, new, grade)["drives"][0]["not_compared"]]


class Speed(CompareCase):
    def test_the_tolerance_decides_and_a_gain_passes(self):
        self.assertEqual(self.objections(disk(), again(), "pass"), {})
        self.assertEqual(self.objections(disk(), again("media_mb_s=186"), "pass"), {})
        change = self.objections(disk(), again("media_mb_s=186"), "fail", "--tolerance=5%")
        self.assertAlmostEqual(change["throughput"]["new"], 186e6, delta=2e6)
        self.objections(again("media_mb_s=186"), disk(), "pass", "--tolerance=5%")

    def test_a_loss_at_deep_queues_names_them(self):
        change = self.objections(disk(), again("window=2"))["throughput"]
        self.assertEqual((change["workload"], change["last_depth"]), ("randread", 16))
        self.assertGreater(change["first_depth"], 2)

    def test_a_loss_that_noise_may_explain_is_no_pass_and_no_fail(self):
        old, new = disk("", "--workload=randread"), again("", "--workload=randread")
        for point in new["points"]:
            for trial, factor in zip(point["trials"], (0.8, 1.2, 1.8)):
                trial["seconds"] *= factor
        self.assertIn("throughput", self.objections(old, new, "inconclusive"))

    def test_a_size_that_the_path_cut_is_compared_and_stated(self):
        old, new = (disk("wce=0" + keys, "--workload=write", CONSENT)
                    for keys in ("", ",max_kib=8"))
        change = self.objections(old, new)["throughput"]
        self.assertEqual((change["baseline_size"], change["size"]), (65536, 8192))
        text = unwrapped(self.tagdepth("report", "old.json", "new.json").stdout)
        self.assertIn("a transfer limit cut the size", text)
        self.assertIn("max_transfer was 1 MiB, and is 8 KiB", text)

    def test_a_size_that_the_user_chose_is_not_compared(self):
        old, new = disk("", "--workload=read"), disk("", "--workload=read", "--size=8k")
        self.assertIn("not-measured", self.gaps(old, new, "inconclusive"))

    def test_a_lower_depth_limit_fails_and_fewer_depths_do_not(self):
        self.assertIn("depth-limit", self.objections(disk(), again("queue_depth=2")))
        self.assertIn("depths", self.gaps(disk(), again("", "--depths=1,2"), "pass"))

    def test_a_longer_tail_fails_by_itself(self):
        new = again()
        for point in new["points"]:
            if point["workload"] == "read":
                point["latency_us"].update(p99=3 * point["latency_us"]["p99"],
                                           max=3 * point["latency_us"]["max"])
        self.assertEqual(list(self.objections(disk(), new)), ["p99"])

    def test_a_p99_that_is_one_rotation_longer_fails_no_stream_on_a_disk(self):
        def later(turns, **device):
            new = again(**device)
            for point in new["points"]:
                if point["workload"] == "read":
                    for figure in "p99", "max":
                        point["latency_us"][figure] += turns * 60e6 / 7200
            return new

        self.compare(disk(), later(1), "pass")
        self.compare(disk(rpm=None), later(1, rpm=None), "pass")
        self.assertEqual(list(self.objections(disk(), later(3))), ["p99"])
        flash = [side | {"rotating": False} for side in (disk(rpm=0), later(1, rpm=0))]
        self.assertEqual(list(self.objections(*flash)), ["p99"])

    def test_single_runs_compare(self):
        old = disk(command="run")
        self.compare(old, again(command="run"), "pass")
        self.assertIn("throughput", self.objections(old, again("rpm=3600", command="run")))


class Waits(CompareCase):
    def test_a_longer_age_limit_fails_here_and_in_report(self):
        change = self.objections(disk(), again("age_ms=4000"))["longest-wait"]
        self.assertEqual((round(change["baseline"] / 1e5), round(change["new"] / 1e5)), (15, 40))
        text = unwrapped(self.tagdepth("report", "old.json", "new.json").stdout)
        self.assertIn("[2] is worse than [1]", text)
        self.assertNotIn("within noise", text)

    def test_a_late_host_does_not_hide_the_age_limit(self):
        drive = "sim:sata,media_mb_s=230,jitter_us=200,age_ms="
        old, new = (self.result("sweep", drive + age, seed=2) for age in ("1500", "3000"))
        self.assertIn("longest-wait", self.objections(old, new))

    def test_turns_that_ended_by_chance_show_no_age_limit(self):
        old = disk()
        old["points"] = [point for point in old["points"] if point["workload"] != "large-readers"]
        waits = iter((300e3, 700e3, 450e3, 900e3))
        for point in old["points"]:
            if point["workload"] == "readers" and point["latency_us"]["max"] > 1e6:
                for stream in point["streams"]:
                    point["latency_us"]["max"] = stream["latency_us"]["max"] = next(waits)
        self.assertIn("longest-wait", self.objections(old, again(), "inconclusive"))
        self.compare([old, disk(serial="B")], again(), "pass")
        self.assertIn("longest-wait",
                      self.objections([old, disk(serial="B")], again("age_ms=4000")))

    def test_a_speed_that_stalls_set_is_no_loss_of_throughput(self):
        new = again()
        for point in new["points"]:
            if point["workload"] == "randread" and point["depth"] > 2:
                for trial in point["trials"]:
                    trial.update(stalls=1, seconds=trial["seconds"] + 1.5)
        objections = self.objections(disk(), new)
        self.assertIn("stalls", objections)
        self.assertNotIn("throughput", objections)

    def test_the_age_limit_of_its_twins_is_no_longer_wait(self):
        old = disk()
        for point in old["points"]:
            for part in point, *point.get("streams", []):
                part["latency_us"]["max"] = min(part["latency_us"]["max"], 600e3)
        self.assertIn("longest-wait", self.objections(old, again()))
        twins = [disk(serial=serial) for serial in "BC"]
        grades = self.compare([old, *twins], [again(), *twins], "pass")["drives"]
        self.assertEqual(len(grades), 3)

    def test_one_long_wait_may_be_the_hosts_and_two_are_not(self):
        new = again()
        first, second = [point for point in new["points"] if point["workload"] == "read"][:2]
        first["latency_us"]["max"] = 600e3
        self.compare(disk(), new, "pass")
        second["latency_us"]["max"] = 600e3
        self.assertIn("longest-wait", self.objections(disk(), new))

    def test_freezes(self):
        short, long = "stall_every_s=4,stall_s=1.5", "stall_every_s=4,stall_s=3"
        self.compare(disk(short), again(short), "pass")
        self.assertIn("stalls", self.objections(disk(), again(short)))
        old, new = disk(short), again(long)
        self.assertIn("longest-stall", self.objections(old, new))
        del old["longest_stall_us"]
        self.assertIn("longest-stall", self.objections(old, new))

    def test_a_few_new_freezes_may_be_chance(self):
        new = again()
        for count, grade in ((1, "pass"), (2, "inconclusive"), (9, "fail")):
            new["points"][0]["trials"][0]["stalls"] = count
            self.compare(disk(), new, grade)


class Faults(CompareCase):
    def test_new_errors_fail_and_old_ones_do_not(self):
        some = "link_error_rate=0.002"
        self.assertLessEqual({"errors", "crc-errors"}, set(self.objections(disk(), again(some))))
        self.compare(disk(some), again(some), "pass")
        self.assertIn("errors", self.objections(disk(some), again("link_error_rate=0.02")))
        self.assertIn("commands failed", self.tagdepth("report", "old.json", "new.json").stdout)

    def test_wrong_data_comes_first(self):
        old, new = (disk(keys, "--workload=write", CONSENT) for keys in ("", "lose_write=4"))
        self.assertEqual(self.compare(old, new, "fail")["drives"][0]["changes"][0]["metric"],
                         "wrong-data")

    def test_a_finding_fails_if_it_is_new_or_sets_in_earlier(self):
        self.assertEqual(self.objections(disk(), again("task_set=8"))["finding"]["probe"],
                         "depth-ceiling")
        self.compare(disk("task_set=8"), again("task_set=8"), "pass")
        self.assertIn("finding", self.objections(disk("task_set=8"), again("task_set=3")))
        self.assertEqual(self.objections(disk(), again("reset_above=8"))["finding"]["cause"],
                         "reset")

    def test_a_finding_that_the_baseline_could_not_show_is_not_new(self):
        old, new = disk("read_cliff=5", "--depths=1,2,4"), again("read_cliff=5")
        self.assertIn("finding", self.objections(old, new, "inconclusive"))

    def test_health_counters_belong_to_one_drive(self):
        old, new, other = disk(), again(), disk(serial="B")
        for result, count in ((old, 0), (new, 3), (other, 3)):
            for reading in ("health_before", "health_after"):
                result[reading].update(overall="GOOD", bad_sectors=count)
        self.assertEqual(list(self.objections(old, new)), ["bad-sectors"])
        self.compare(old, other, "pass")
        other["health_after"]["overall"] = "BAD_STATUS"
        self.assertEqual(list(self.objections(old, other)), ["health"])


class Pairing(CompareCase):
    def test_the_same_drive_then_its_firmware_then_its_model(self):
        old = [disk("media_mb_s=150", serial="A"), disk(serial="B"),
               disk(serial="C", firmware="F2"), disk(serial="D", model="GONE")]
        new = [again("media_mb_s=150", serial="A", firmware="F2"), again(id="1", firmware="F2"),
               again(id="2", firmware="F3"), again(id="3", model="OTHER")]
        document = self.compare(old, new, "inconclusive")
        rows = {drive["file"]: (drive["pairing"], drive["baseline"] and drive["baseline"]["file"])
                for drive in document["drives"]}
        self.assertEqual(rows, {"new.json": ("same-drive", "old.json"),
                                "new.json:2": ("same-model", "old.json:3"),
                                "new.json:3": ("other-firmware", "old.json:2"),
                                "new.json:4": ("none", None)})
        self.assertEqual([drive["model"] for drive in document["missing"]], ["GONE"])
        self.assertEqual(document["drives"][1]["conditions"],
                         [{"key": "firmware", "baseline": "S001", "new": "F2"}])

    def test_one_bad_twin_in_the_baseline_excuses_nothing(self):
        old = [disk("media_mb_s=150", serial="A"), disk("link_error_rate=0.002"),
               disk(serial="B"), disk(serial="C")]
        for keys in ("media_mb_s=150", "link_error_rate=0.002"):
            self.compare(old, again(keys, id="1"), "fail")

    def test_simulated_drives_and_raid_volumes_stand_for_no_other(self):
        self.assertEqual(self.gaps(disk(), again(simulated=False), "inconclusive"), ["no-baseline"])
        self.compare(disk(raid_volume=True), again(raid_volume=True), "pass")
        self.compare(disk(raid_volume=True), again(raid_volume=True, id="1"), "inconclusive")

    def test_a_drive_that_was_not_opened_does_not_pass(self):
        new = [json.loads(line) for line in
               measured("run", "sim:hdd", "sim:hdd,no_medium=1,serial=B").splitlines()]
        self.assertEqual(self.gaps(new[0] if new[0]["points"] else new[1], new, "inconclusive"),
                         ["incomplete"])

    def test_a_shelf_passes_unchanged_and_fails_for_one_drive(self):
        old = [disk(serial=name) for name in "ABCD"]
        new = [again(serial=name) for name in "ABCD"]
        self.compare(old, new, "pass")
        new[2] = again("rpm=5760,media_mb_s=160,stroke_ms=18.75,settle_ms=3.125", serial="C")
        self.assertEqual([(drive["grade"], drive["id"]) for drive in
                          self.compare(old, new, "fail")["drives"]][:2],
                         [("fail", new[2]["device"]["id"]), ("pass", new[0]["device"]["id"])])

    def test_released_results_compare(self):
        for path in OLD.iterdir():
            done = self.tagdepth("compare", path, path, "--json",
                                 status=0 if json.loads(path.read_text())["complete"] else 5)
            self.assertEqual(json.loads(done.stdout)["drives"][0]["pairing"], "same-drive")
        text = self.tagdepth("compare", OLD / "sweep-small-loss.json", OLD / "sweep-reset.json",
                             status=1).stdout
        self.assertIn("(reset)", text)


class Formats(CompareCase):
    def test_each_format_has_the_verdict_and_keeps_text_as_text(self):
        name = '=<u>"x'
        files = self.sides([disk(serial=serial, model=name) for serial in "AB"],
                           [again("media_mb_s=150", serial="A", model=name),
                            again(serial="B", model=name)])
        text, table, page = (self.tagdepth("compare", *files, "--format", form, status=1).stdout
                             for form in ("text", "csv", "html"))
        self.assertIn("FAIL: 1 of 2 results is worse than the baseline.", text)
        rows = list(csv.DictReader(io.StringIO(table), strict=True))
        self.assertEqual({(row["model"], row["drive_grade"]) for row in rows},
                         {("'" + name, "fail"), ("'" + name, "pass")})
        self.assertNotIn(None, [cell for row in rows for cell in (*row, *row.values())])
        page = ElementTree.fromstring(re.sub(r"(<meta [^>]*)>", r"\1/>", page))
        self.assertEqual(list(page.iter("u")), [])
        self.assertIn("FAIL: 1 of 2", words_of(page.find("body/section")))
        self.assertIn("--workload read ", page.findtext(".//code"))

    def test_a_page_of_many_drives_has_every_objection_and_the_charts_of_some(self):
        def copies(result, numbers):
            return [result | {"device": result["device"] | {"id": f"{n:012x}"}} for n in numbers]
        files = self.sides(copies(disk(), range(100)),
                           copies(again(), range(30))
                           + copies(again("media_mb_s=150"), range(30, 100)))
        page = self.tagdepth("compare", *files, "--format=html", status=1).stdout
        page = ElementTree.fromstring(re.sub(r"(<meta [^>]*)>", r"\1/>", page))
        drives = page.findall(".//details[@class='drive']")
        self.assertEqual([drive.find(".//code") is not None for drive in drives], [True] * 70)
        self.assertEqual([drive.find(".//table") is not None for drive in drives],
                         [True] * 64 + [False] * 6)
        self.assertIn("The first 64 drives are shown in full", words_of(page))
        self.assertGreater(len(page.findall(".//div[@class='glance grades long']//tr")), 100)

    def test_an_unread_file_leaves_no_pass(self):
        (self.folder / "new").mkdir()
        self.sides(disk(), again())
        (self.folder / "new.json").rename(self.folder / "new/a.json")
        self.tagdepth("compare", "old.json", "new", "--json", "--output", "new/verdict.json")
        self.tagdepth("compare", "old.json", "new")
        (self.folder / "new/cut.json").write_text('{"format": 1, ')
        self.assertIn("INCONCLUSIVE", self.tagdepth("compare", "old.json", "new", status=2).stdout)
        for words in (["old.json"], ["old.json", "absent"],
                      ["old.json", "new", "--output=old.json"]):
            self.assertEqual(self.tagdepth("compare", *words, status=2).stdout, "")
