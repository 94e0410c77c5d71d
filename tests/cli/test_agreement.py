"""On seeded random drives and options, a run and all that is made from its file agree."""
import json
import random
import re
import subprocess

from harness import PROGRAM, found, remedies, slow
from saved import CONSENT, FORMATS, SavedCase, active

FAULTS = ["", "read_cliff={n}", "write_cliff={n}", "read_cliff=1,cliff_span=5,cliff_ratio={r}",
          "task_set={n}", "error_above={n}", "garble_above={n}", "lose_write={n}", "age_ms=0",
          "window={n}", "window=1", "hang_above={n}", "reset_above={n}", "ignore_fua=1",
          "error_above={n},ncq_errors=4", "size_kib=128", "size_kib=32,effect=loss", "failing=1",
          "link_error_rate=0.002", "bad_from=0.4,bad_to=0.42", "mixed=inquiry", "unwritten=1",
          "stall_every_s=30", "drift=0.2", "mounted=1", "foreign_write_rate=0.001"]
OPTIONS = {"sweep": [[], [], ["--workload=read"], ["--depths=1,4,16"], ["--time=40"],
                     ["--max-latency=300ms"], ["--raise-depth"]],
           "hunt": [[], [], ["--time=90"], ["--probe=size-fault,wrong-data"],
                    ["--max-latency=300ms"]],
           "run": [["--depth=16", "--time=3"], ["--workload=read", "--time=3"]],
           "soak": [["--time=20"]]}


def draw(seed):
    dice = random.Random(seed)
    faults = [fault.format(n=dice.randint(2, 20), r=dice.choice([0.6, 0.85]))
              for fault in [FAULTS[seed % len(FAULTS)], *dice.sample(FAULTS, dice.randrange(2))]]
    drive = ",".join([dice.choice(["sim:hdd", "sim:hdd", "sim:sata", "sim:hdd,bus=uas", "sim:ssd"]),
                      "media_mb_s=40", f"queue_depth={dice.choice([4, 30, 30, 30])}", *faults])
    command = dice.choice(["sweep"] * 4 + ["hunt"] * 4 + ["run", "soak"])
    consent = [CONSENT] * (dice.random() < 0.4 and "mounted" not in drive and "ssd" not in drive)
    return [command, drive, *dice.choice(OPTIONS[command]), *consent, f"--seed={seed}"]


@slow
class Agreement(SavedCase):
    def outputs(self, result):
        """Every report and export of a result."""
        names = self.save(result)
        return ({f"report {form}": self.tagdepth("report", "--format", form, *names).stdout
                 for form in ("text", "csv", "html")}
                | {form: self.export(form, result) for form in FORMATS})

    def check_row(self, result, row):
        advice = result["recommendation"]
        self.assert_has(row, verdict=advice["verdict"], depth=advice["depth"])
        self.assertLessEqual(set(found(result)), {quirk["probe"] for quirk in row["quirks"]})
        self.assertEqual({quirk["probe"] for quirk in row["quirks"] if quirk["confirmed"]},
                         {probe for probe, finding in found(result).items()
                          if finding["cause"] != "wrong-data-unconfirmed"})

    def check_exports(self, result, outputs):
        advice = result["recommendation"]
        confirmed = {remedy["setting"]: remedy["value"] for remedy in advice["remedies"]
                     if remedy["confirmed"] and remedy["cause"] != "gain"}
        in_force = {"queue_depth": result["device"]["queue_depth"],
                    "max_sectors_kb": result["path"]["max_sectors_kb"]}
        ruled = re.findall(r'/(\w+)\}="(\d+)"', "\n".join(active(outputs["udev"])))
        self.assertEqual({name: int(value) for name, value in ruled if int(value) < in_force[name]},
                         {name: confirmed[name] for name in in_force if name in confirmed})
        self.assertEqual("usb-storage.quirks" in outputs["udev"], "usb-storage.quirks" in confirmed)
        cap = advice["depth"] if advice["capped"] else None
        if cap and result["conditions"]["max_latency_us"]:
            return
        tags = re.findall(r"camcontrol (?:tags \w+ -N (\d+)|negotiate)", outputs["freebsd"])
        self.assertEqual([int(depth or 1) for depth in tags], [cap] if cap else [])
        noncq = (cap and result["path"]["bus"] == "sata" and
                 advice["cause"] == "errors-when-queued")
        self.assertEqual(bool(re.search(r"^ \* \S.*: depth \d", outputs["linux"], re.M)),
                         cap == 1 or bool(noncq) or "usb-storage.quirks" in confirmed)

    def test_runs_reports_and_exports_agree(self):
        settings = set()
        for seed in range(3 * len(FAULTS)):
            with self.subTest(" ".join(draw(seed))):
                run = subprocess.run([PROGRAM, *draw(seed), "--output=run.json", "--verbose"],
                                     text=True, cwd=self.folder, capture_output=True, timeout=300)
                if run.returncode == 3:
                    self.assertIn("mounted", draw(seed)[1])
                    continue
                result = json.loads((self.folder / "run.json").read_text())
                self.assertEqual(self.tagdepth("report", "run.json").stdout, run.stdout)
                result["device"]["simulated"] = False
                outputs = self.outputs(result)
                bare = {key: value for key, value in result.items()
                        if key not in ("findings", "recommendation", "portrait")}
                self.assertEqual(self.outputs(bare), outputs)
                self.check_row(result, json.loads(outputs["json"])["models"][0])
                self.check_exports(result, outputs)
                settings |= set(remedies(result))
        self.assertLessEqual({"queue_depth", "max_sectors_kb", "usb-storage.quirks"}, settings)
