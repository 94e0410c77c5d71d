"""Results that the releases saved open whole. The fixtures must never be written again."""
import csv
import json

import jsonschema

from harness import SOURCE, found
from saved import FORMATS, SavedCase

FOLDER = SOURCE / "tests/cli/data/format-1"


def words(text):
    return " ".join(text.split())


class Format1(SavedCase):
    def test_every_point_finding_and_note_is_shown(self):
        schema = json.loads((SOURCE / "docs/result.schema.json").read_text())
        commands = set()
        for path in sorted(FOLDER.iterdir()):
            with self.subTest(path.name):
                saved = json.loads(path.read_text())
                jsonschema.validate(saved, schema)
                commands.add(saved["command"])
                table = self.tagdepth("report", "--format=csv", path).stdout
                rows = list(csv.DictReader(table.splitlines()))
                self.assertEqual([(row["workload"], int(row["depth"])) for row in rows],
                                 [(point["workload"], point["depth"]) for point in saved["points"]])
                for row, point in zip(rows, saved["points"]):
                    # Today's speed leaves out a trial with a stall.
                    if not point.get("stalls"):
                        self.assertAlmostEqual(float(row["iops"]), point["iops"], delta=0.01)
                text = words(self.tagdepth("report", path).stdout)
                # That release also took a hung command for a starved one.
                probes = [finding["probe"] for finding in saved["findings"]
                          if finding.get("cause") != "fault-unconfirmed"]
                for shown in (probes + saved["notes"] + saved.get("kernel_events", [])
                              + [f"block {wrong['lba']}" for wrong in saved["mismatches"]]):
                    self.assertIn(words(shown), text)
                self.assertEqual("Rotation" in text,
                                 bool((saved["portrait"] or {}).get("rotation_ms")))
                self.assertIn("</html>", self.tagdepth("report", "--format=html", path).stdout)
                for form in FORMATS:
                    self.assertTrue(self.export(form, saved))
        self.assertEqual(commands, {"run", "sweep", "hunt", "soak"})

    def test_the_advice_follows_todays_rules(self):
        for name, verdict, depth in (
                ("sweep-dcas", "harms", 2), ("sweep-starvation", "harms", 2),
                ("hunt-wrong-data", "harms", 1), ("hunt", "helps", 8),
                ("sweep-small-loss", "no-effect", 1), ("run-wrong-data", "inconclusive", None),
                ("sweep-reset", "inconclusive", None), ("sweep-stripe", "inconclusive", None)):
            with self.subTest(name):
                saved = json.loads((FOLDER / f"{name}.json").read_text())
                row = self.row(saved)
                self.assert_has(row, verdict=verdict, depth=depth)
                if verdict == "harms":
                    self.assertEqual({quirk["probe"] for quirk in row["quirks"]}, set(found(saved)))

    def test_saved_resets_confirm_the_quirk_but_show_no_depth_to_be_clean(self):
        first, second = (json.loads((FOLDER / "sweep-reset.json").read_text()) for _ in "ab")
        second["device"]["id"] = "other"
        row = self.row(first, second)
        self.assert_has(row, verdict="inconclusive", change=False)
        self.assert_has(row["quirks"][0], confirmed=True, runs=2)

    def test_a_saved_time_out_is_one_finding(self):
        saved = json.loads((FOLDER / "29c9c6d-hunt-time-out.json").read_text())
        self.assertEqual([quirk["probe"] for quirk in self.row(saved)["quirks"]], ["queued-errors"])

    def test_a_saved_soak_counts_its_time_out_and_keeps_its_depth(self):
        saved = FOLDER / "29c9c6d-soak-time-out.json"
        self.assertIn("1 error", self.tagdepth("report", saved).stdout)
        self.assertIn("--depth 16", self.tagdepth("report", saved, "--format=html").stdout)

    def test_the_same_time_out_is_no_worse_than_a_saved_one(self):
        saved = json.loads((FOLDER / "29c9c6d-hunt-time-out.json").read_text())
        again = json.loads(json.dumps(saved))
        for point in saved["points"]:
            for trial in point["trials"]:
                trial.pop("overtakes", None), trial.pop("stalls", None)
        done = self.tagdepth("compare", *self.save(saved, again), "--json", status=5)
        [drive] = json.loads(done.stdout)["drives"]
        self.assertNotIn("errors", [change["metric"] for change in drive["changes"]])

    def test_saved_mismatches_beside_another_users_commands_accuse_no_drive(self):
        saved = json.loads((FOLDER / "hunt-wrong-data.json").read_text())
        for trial in (t for point in saved["points"] for t in point["trials"] if "wrong" in t):
            trial["foreign"] = 1
        self.assert_has(self.row(saved), change=False)
