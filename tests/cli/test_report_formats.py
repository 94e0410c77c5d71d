"""`report`: CSV, the page, comparisons, and files that are bad or odd."""
import copy
import json
import random
import re

from harness import point_of
from pages import ReportCase, row, unwrapped, words_of

FORMATS = ("text", "csv", "html")
AWKWARD = ['a"b\'c', "*[x]?", "$(id)`id`", "<script>x", "</title><b>", "&lt;%s%n", "=1+1", "+1",
           "-1", "@SUM(A1)", "a\nb", "\r=1", "\x1b[2J\x07"]


class Formats(ReportCase):
    def load(self, name):
        return json.loads((self.folder / name).read_text())

    def store(self, name, result):
        (self.folder / name).write_text(json.dumps(result))

    def test_csv_has_each_point(self):
        self.save("r.json", "sweep", "sim:sata")
        result, rows = self.load("r.json"), self.rows("r.json")
        self.assertEqual(len(rows), len(result["points"]))
        for line in rows:
            point = point_of(result, line["workload"], int(line["depth"]),
                             line["queuing"] == "true")
            self.assertEqual(line["simulated"], "true")
            self.assertNotIn(None, [*line, *line.values()])
            for key in ("iops", "iops_low", "iops_high", "bytes_per_second"):
                self.assertAlmostEqual(float(line[key]), point[key], delta=point[key] / 1000)
            self.assertAlmostEqual(float(line["max_us"]), point["latency_us"]["max"], delta=1)

    def test_a_wide_table_of_the_page_is_split_and_loses_nothing(self):
        self.save("r.json", "sweep", "sim:hdd", "--size=4k,8k,16k,64k,256k", "--depths=1,8")
        tables = self.section(self.page("r.json"), "Throughput").findall(".//table")
        self.assertGreater(len(tables), 1)
        self.assertEqual(sum(words_of(table).count("±") for table in tables),
                         len(self.rows("r.json")))

    def test_the_page_stands_alone_and_opens_with_the_verdict(self):
        self.save("r.json", "hunt", "sim:dcas", self.consent("sim:dcas"), status=1)
        page = self.page("r.json")
        sections = list(page.iter("section"))
        self.assertIn("Queuing harms", words_of(sections[0]))
        self.assertEqual([section.findtext("h2") for section in sections[1:]],
                         ["Findings", "Throughput", "Latency", "Each stream's share",
                          "Completion order", "Other probes", "Conditions"])
        for element in page.iter():
            self.assertNotIn(element.tag, ("script", "link", "img", "iframe"))
            self.assertFalse({"src", "href"} & set(element.attrib))
        self.assertNotRegex(page.findtext("head/style"), r"url\(|@import")
        captions = self.section(page, "Findings").iterfind(".//figcaption/b")
        self.assertIn("write 64 KiB", [caption.text for caption in captions])

    def test_a_chart_puts_points_intervals_and_advice_where_its_axes_say(self):
        self.save("r.json", "sweep", "sim:hdd")
        result = self.load("r.json")
        svg = self.section(self.page("r.json"), "Throughput").find(".//svg")
        ticks = svg.findall("text[@class='end']")
        heights = {float(t.text): float(t.get("y")) - 3.5 for t in ticks}
        places = {t.text: float(t.get("x")) for t in svg.findall("text[@class='middle']")}
        top = max(heights)

        def value(y):
            return top * (float(y) - heights[0]) / (heights[top] - heights[0])

        points = [p for p in result["points"] if p["workload"] == "randread"]
        circles, bars = svg.findall(".//circle"), svg.findall(".//path[@class='interval']")
        self.assertEqual((len(circles), len(bars)), (len(points), len(points)))
        for point, circle, bar in zip(points, circles, bars):
            low, high = re.search(r" ([\d.]+)h.*V([\d.]+)", bar.get("d")).groups()
            self.assertEqual(float(circle.get("cx")), places[str(point["depth"])])
            for y, key in ((circle.get("cy"), "iops"), (low, "iops_low"), (high, "iops_high")):
                self.assertAlmostEqual(value(y), point[key], delta=top / 500)
        advice = svg.find(".//path[@class='advice alone']").get("d")
        self.assertTrue(advice.startswith(f"M{places[str(result['recommendation']['depth'])]} "))

    def test_only_simulated_results_are_marked_so(self):
        self.save("r.json", "sweep", "sim:hdd")
        result = self.load("r.json")
        result["device"]["simulated"] = False
        self.store("real.json", result)
        self.assertIn("(simulated)", self.text("r.json"))
        self.assertNotIn("simulated", self.text("real.json"))
        self.assertEqual(self.rows("real.json")[0]["simulated"], "false")
        self.assertIn("Simulated", words_of(self.page("r.json").find("body/header")))
        self.assertNotIn("imulated", words_of(self.page("real.json").find("body/header")))
        self.assertIn("Partly", words_of(self.page("r.json", "real.json").find("body/header")))
        self.assertIn("simulated was true, and is false", self.text("r.json", "real.json"))

    def test_two_seeds_of_one_drive_differ_by_noise(self):
        real = noise = 0
        for pair in range(10):
            self.save("a.json", "sweep", "sim:hdd", seed=2 * pair)
            self.save("b.json", "sweep", "sim:hdd", seed=2 * pair + 1)
            text = self.text("a.json", "b.json")
            real, noise = real + text.count("%  REAL"), noise + text.count("% noise")
        self.assertGreaterEqual(noise, 150)
        # Without the correction, about ten would be.
        self.assertLessEqual(real, 3)

    def test_a_changed_drive_differs_where_it_was_changed(self):
        load = "--workload=randread", "--depths=1,2,4,8,16,32,64"
        self.save("a.json", "sweep", "sim:hdd", *load)
        self.save("b.json", "sweep", "sim:hdd,window=4,firmware=S002", *load, seed=2)
        text = self.text("a.json", "b.json")
        self.assert_fits(text)
        self.assertIn("noise", row(text, 1))
        self.assertRegex(row(text, 32), r"-[34]\d\.\d%  REAL")
        self.assertIn("firmware was S001, and is S002.", text)
        throughput = self.section(self.page("a.json", "b.json"), "Throughput")
        self.assertEqual(len(throughput.findall(".//path[@class='curve']")), 2)
        self.assertEqual(words_of(throughput).count("REAL"), text.count("%  REAL"))

    def test_flagged_points_are_not_compared(self):
        self.save("a.json", "sweep", "sim:hdd")
        self.save("b.json", "sweep", "sim:hdd,task_set=8", status=1)
        self.assertTrue(row(self.text("a.json", "b.json"), 16).endswith("queue full"))

    def assert_stays_text(self, name, expected):
        for files in ([name], [name, name]):
            text, page = self.text(*files), self.page(*files)
            self.assertIn(f"{expected} {expected}", unwrapped(text))
            self.assertNotRegex(text, r"[\x00-\x09\x0b-\x1f\x7f]")
            self.assertIn(f"{expected} {expected}", words_of(page.find("body")))
            self.assertEqual(list(page.iter("script")), [])
        for line in self.rows(name):
            safe = "'" + expected if expected[0] in "=+-@" else expected
            self.assertEqual((line["model"], line["firmware"]), (safe, safe))

    def test_awkward_names_in_a_file_stay_text(self):
        self.save("r.json", "sweep", "sim:hdd", "--depths", "1,4")
        result = self.load("r.json")
        for name in AWKWARD:
            with self.subTest(name):
                result["device"].update(model=name, firmware=name)
                self.store("odd.json", result)
                self.assert_stays_text(
                    "odd.json", re.sub(r"[\x00-\x1f]", lambda c: f"\\x{ord(c[0]):02x}", name))

    def test_awkward_names_from_a_drive_stay_text(self):
        for name in AWKWARD:
            with self.subTest(name):
                drive = f"sim:sata,model={name},firmware={name[:8]}"
                shown = self.save("r.json", "sweep", drive, "--depths", "1,4")
                shown += self.tagdepth("info", drive).stdout
                self.assertNotRegex(shown, r"[\x00-\x09\x0b-\x1f\x7f]")
                model = self.load("r.json")["device"]["model"]
                self.assertEqual(model, name if name.isprintable() else model.strip())
                self.assertIn(model, shown)
                self.assertIn(model, self.page("r.json").findtext("body/header/h1"))
                self.assertEqual(self.rows("r.json")[0]["model"],
                                 "'" + model if model[0] in "=+-@" else model)

    def test_no_text_in_a_file_or_its_name_becomes_markup(self):
        names = {"fault", "verdict", "workload", "layer", "fix", "scope", "bus", "zoning", "kind",
                 "write_cache", "layout", "flags", "cause", "omitted", "via", "scheduler", "grade",
                 "reasons"}

        def spoil(value, key=None):
            if key in names:
                return value
            if isinstance(value, dict):
                return {key: spoil(inner, key) for key, inner in value.items()}
            if isinstance(value, list):
                return [spoil(inner) for inner in value]
            return '="><u>\x1b' if isinstance(value, str) else value

        self.save("r.json", "hunt", "sim:sata,lose_write=8", self.consent("sim:sata"), status=1)
        name = '="><u>\x1b.json'
        self.store(name, spoil(self.load("r.json")))
        for files in ([name], [name, name]):
            self.assertEqual(list(self.page(*files).iter("u")), [])
            self.assertNotIn("\x1b", self.text(*files))
        self.assertFalse([cell for cell in self.rows(name)[0].values() if cell.startswith("=")])

    def test_a_bad_file_is_named_and_the_rest_are_shown(self):
        self.save("r.json", "sweep", "sim:hdd")
        (self.folder / "cut.json").write_text((self.folder / "r.json").read_text()[:500])
        for form in FORMATS:
            done = self.tagdepth("report", "cut.json", "r.json", "absent.json", "--format", form,
                                 status=2)
            self.assertRegex(done.stderr, "cut.json.*\n.*absent.json")
            alone = self.tagdepth("report", "r.json", "--format", form)
            self.assertEqual(done.stdout, alone.stdout)

    def test_output_replaces_neither_a_result_nor_a_report_with_nothing(self):
        self.save("r.json", "run", "sim:hdd")
        self.tagdepth("report", "r.json", "--format", "html", "--output", "page.html")
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        self.assertIn(b"</html>", before[self.folder / "page.html"])
        self.tagdepth("report", "r.json", "--output", "./r.json", status=2)
        self.tagdepth("report", "absent.json", "--output", "page.html", status=2)
        self.assertEqual({path: path.read_bytes() for path in self.folder.iterdir()}, before)

    def test_only_csv_takes_more_than_64_results(self):
        self.save("r.json", "run", "sim:hdd")
        self.assert_fits(self.text(*["r.json"] * 64))
        self.assertIn("[64]", words_of(self.page(*["r.json"] * 64)))
        self.assertIn("at most 64", self.tagdepth("report", *["r.json"] * 65, status=2).stderr)
        self.assertEqual(len(self.rows(*["r.json"] * 65)), 65)

    def test_results_with_missing_parts_and_extreme_figures_still_show(self):
        def maim(value, dice):
            keys = list(value) if isinstance(value, dict) else range(len(value) - 1, -1, -1)
            for key in keys:
                inner = value[key]
                if isinstance(inner, list) and dice.random() < 0.1:
                    del inner[dice.randrange(2):]
                elif isinstance(inner, (dict, list)):
                    maim(inner, dice)
                elif isinstance(inner, float) and dice.random() < 0.05:
                    value[key] = dice.choice([0, 0, 1e-9, 1] + [1e12] * (inner > 256))
                elif key in ("commands", "bytes") and dice.random() < 0.1:
                    value[key] = 0

        consent = self.consent("sim:sata")
        self.save("0.json", "hunt", "sim:sata,write_cliff=3", consent, status=1)
        self.save("1.json", "run", "sim:sata", "--workload", "readers")
        for index, suite in enumerate(("two-readers", "bonnie", "lmdd"), 2):
            self.save(f"{index}.json", "sweep", "sim:sata", "--suite", suite, consent)
        originals = [self.load(f"{index}.json") for index in range(5)]
        for seed in range(40):
            result = copy.deepcopy(originals[seed % 5])
            maim(result["points"], random.Random(seed))
            self.store("odd.json", result)
            for files in (["odd.json"], ["odd.json", f"{seed % 5}.json"]):
                self.page(*files)
                for form in FORMATS:
                    shown = self.tagdepth("report", *files, "--format", form).stdout
                    self.assertEqual(re.findall(r".*(?<![a-z])(?:nan|inf)(?![a-z]).*", shown), [])
