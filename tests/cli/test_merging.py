"""The rules by which results become one row for each model."""
import itertools
import json
import os
import re
import subprocess

from harness import PROGRAM, SOURCE, point_of
from saved import CONSENT, FORMATS, SavedCase, active, lossy, measured, real, sweep

AMD, INTEL = "1022:7901", "8086:a352"


def disputes(row):
    return [disagreement["between"] for disagreement in row["disagreements"]]


def garbled(**changes):
    return real("hunt", "sim:hdd,garble_above=8", "--probe", "wrong-data", **changes)


class Counting(SavedCase):
    def test_drives_runs_and_copies(self):
        row = self.row(sweep(), sweep(), sweep("", "--seed", "2"), sweep("serial=B"))
        self.assert_has(row, drives=2, runs=3, verdict="helps", change=False, quirks=[],
                        workloads=["randread", "read"], disagreements=[])

    def test_healthy_twins_never_disagree(self):
        for drive in "sim:hdd", "sim:sata", "sim:ssd", "sim:hdd,window=4":
            twins = [real("sweep", drive, "--seed", str(seed), id=str(seed)) for seed in range(6)]
            self.assert_has(self.row(*twins), drives=6, change=False, disagreements=[])

    def test_order_does_not_matter(self):
        results = [sweep(id="a"), sweep("read_cliff=5", id="b"), sweep("read_cliff=5", id="c"),
                   sweep(firmware="S002")]
        self.assertEqual(len({self.export("text", *order)
                              for order in itertools.permutations(results)}), 1)

    def test_simulated_results_stay_apart(self):
        simulated = json.loads(measured("hunt", "sim:hdd,garble_above=8", "--probe", "wrong-data"))
        rows = self.rows(simulated, sweep())
        self.assertEqual([(row["simulated"], row["change"]) for row in rows],
                         [(False, False), (True, True)])
        self.assertEqual(disputes(rows[0]), [])
        for form in set(FORMATS) - {"json"}:
            self.assertIn("SIMULATED", self.export(form, simulated))
            self.assertNotIn("SIMULATED", self.export(form, garbled()))
        self.assertEqual(active(self.export("udev", simulated)), [])

    def test_gain_price_and_known_quirks(self):
        result = real("sweep", "sim:dcas", CONSENT)
        row = self.row(result)
        self.assert_has(row, depth=2, gain=result["recommendation"]["gain"],
                        price=result["recommendation"]["price"])
        self.assertIn("no-queuing", [quirk["effect"] for quirk in row["known_quirks"]])

    def test_annotated_copy_confirms_no_reset(self):
        first = sweep("reset_above=9")
        without_tool = {key: value for key, value in first.items() if key != "tool"}
        row = self.row(first, {**first, "notes": ["Bay 3."]}, without_tool)
        self.assert_has(row, runs=1, change=False)

    def test_padding_and_case_split_nothing(self):
        row = self.row(sweep("error_above=4", adapter=INTEL.upper(), model="Disk  ", id="a"),
                       sweep("error_above=4", adapter=INTEL, model="Disk", id="b"))
        self.assert_has(row, model="Disk", drives=2,
                        limits=[{"depth": 4, "tested": True, "scope": "adapter", "adapter": INTEL}])


class Faults(SavedCase):
    def test_one_data_fault_outweighs_any_speed(self):
        row = self.row(garbled(id="bad"), *(sweep(id=str(n), adapter=AMD) for n in range(5)))
        self.assert_has(row, verdict="harms", depth=1,
                        limits=[{"depth": 1, "tested": True, "scope": "model"}])

    def test_lowest_limit_wins_and_twins_are_shown(self):
        row = self.row(sweep("read_cliff=9", id="a"), sweep("read_cliff=5", id="b"), sweep(id="c"))
        self.assert_has(row, verdict="harms", depth=5)
        self.assertEqual(disputes(row), ["twins"])
        self.assertRegex(row["disagreements"][0]["summary"], "drive b .*above depth 5.*drive c")

    def test_run_without_random_reads_gives_the_last_good_depth(self):
        streams = sweep("read_cliff=5", "--workload", "read")
        self.assertEqual(streams["recommendation"]["depth"], 5)
        for results in [streams], [streams, sweep("read_cliff=5")]:
            self.assert_has(self.row(*results),
                            limits=[{"depth": 5, "tested": True, "scope": "model"}])
            self.assertNotIn("BLIST_NOTQ", self.export("linux", *results))

    def test_wrong_data_at_depth_1(self):
        self.assertIn("wrong data at depth 1", self.row(lossy(1), sweep())["warnings"][0])
        row = self.row(lossy(1), garbled())
        self.assert_has(row, depth=1, change=True)
        self.assertEqual(disputes(row), ["runs"])
        self.assertIn("at depth 1 too", row["disagreements"][0]["summary"])

    def test_failed_commands_are_warned_of_unless_a_limit_cures_them(self):
        failing = real("run", "sim:hdd,error_above=4", "--depth", "8")
        self.assertIn("failed commands", self.row(failing, sweep())["warnings"][0])
        self.assert_has(self.row(sweep("error_above=4")), warnings=[])

    def test_twins_that_gain_differently(self):
        row = self.row(sweep(id="a"), sweep("window=1", id="b"))
        self.assert_has(row, verdict="helps", change=False)
        self.assertEqual(disputes(row), ["twins"])

    def test_how_far_twins_may_differ(self):
        self.assertEqual(disputes(self.row(sweep(id="a"), sweep("window=4", id="b"))), ["twins"])
        for factor, disputed in (1.25, []), (1.4, ["twins"]):
            one, other = (real("sweep", "sim:ssd", id=name) for name in "ab")
            for trial in point_of(other, "randread", 1)["trials"]:
                trial["seconds"] *= factor
            self.assertEqual(disputes(self.row(one, other)), disputed)

    def test_a_path_of_under_31_tags_gives_a_lower_bound(self):
        for tags in 30, 31:
            row = self.row(real("sweep", f"sim:ssd,queue_depth={tags}"))
            self.assert_has(row, depth=16, lower_bound=tags == 30)

    def test_reads_do_not_dispute_a_write_fault(self):
        row = self.row(sweep("write_cliff=2", CONSENT, id="a"), sweep(id="b", adapter=AMD))
        self.assert_has(row, limits=[{"depth": 2, "tested": True, "scope": "model"}],
                        disagreements=[])

    def test_firmwares(self):
        old, new = self.rows(sweep("read_cliff=5"), sweep("firmware=S002"))
        self.assertEqual((old["change"], new["change"]), (True, False))
        self.assertEqual(disputes(old) + disputes(new), ["firmwares"] * 2)
        self.assertEqual([disputes(row) for row in self.rows(sweep(), sweep("firmware=S002"))],
                         [[], []])

    def test_fault_that_follows_an_adapter(self):
        results = [sweep("read_cliff=5", adapter=AMD), sweep(adapter=INTEL)]
        row = self.row(*results)
        self.assert_has(row,
                        limits=[{"depth": 5, "tested": True, "scope": "adapter", "adapter": AMD}])
        self.assertEqual(disputes(row), ["adapters"])
        for third in sweep("read_cliff=5", adapter=INTEL, id="b"), sweep(adapter=AMD, id="b"):
            self.assert_has(self.row(*results, third),
                            limits=[{"depth": 5, "tested": True, "scope": "model"}])

    def test_errors_belong_to_their_adapter(self):
        row = self.row(sweep("error_above=4", adapter=AMD), sweep("read_cliff=5", adapter=INTEL))
        self.assert_has(row, depth=4, limits=[{"depth": 5, "tested": True, "scope": "model"},
                                              {"depth": 4, "tested": True, "scope": "adapter",
                                               "adapter": AMD}])

    def test_reset_is_confirmed_by_a_second_run(self):
        first = sweep("reset_above=9,fault_rate=1")
        second = sweep("reset_above=5,fault_rate=1", id="b")
        row = self.row(first, first)
        self.assert_has(row, verdict="inconclusive", depth=None, change=False)
        self.assertFalse(row["quirks"][0]["confirmed"])
        row = self.row(first, second)
        self.assert_has(row, verdict="harms", depth=1, change=True)
        self.assert_has(row["quirks"][0], probe="queued-errors", confirmed=True, runs=2, drives=2)

    def test_resets_at_depth_1_give_no_limit(self):
        results = [sweep("reset_above=9", id=name) for name in "ab"]
        for result in results:
            result["failure"]["depth"] = 1
        self.assert_has(self.row(*results), change=False)

    def test_limit_from_a_host_that_already_has_one(self):
        row = self.row(sweep("read_cliff=5,queue_depth=2", "--raise-depth", "--depths", "1,2,4,8"))
        self.assert_has(row, depth=5, change=True)

    def test_latency_limit(self):
        result = sweep("", "--max-latency", "200ms")
        self.assert_has(self.row(result, sweep(id="b")), change=True, disagreements=[],
                        depth=result["recommendation"]["depth"])

    def test_latency_limit_that_nothing_meets_hides_no_fault(self):
        result = sweep("read_cliff=5")
        result["conditions"]["max_latency_us"] = 1
        self.assert_has(self.row(result), verdict="harms", depth=5)


class WeakEvidence(SavedCase):
    def test_capped_run_gives_a_lower_bound(self):
        capped = real("sweep", "sim:ssd,can_queue=4")
        self.assert_has(self.row(capped), verdict="helps", depth=4, lower_bound=True, change=False)
        whole = real("sweep", "sim:ssd")
        self.assert_has(self.row(capped, whole), depth=whole["recommendation"]["depth"],
                        lower_bound=False, disagreements=[])

    def test_capped_run_cannot_show_no_effect(self):
        self.assert_has(self.row(sweep("window=1,can_queue=4")), verdict="inconclusive", depth=None)

    def test_capped_run_does_not_lift_a_limit(self):
        row = self.row(sweep("read_cliff=5"), sweep("read_cliff=5,queue_depth=5", adapter=AMD))
        self.assert_has(row, limits=[{"depth": 5, "tested": True, "scope": "model"}],
                        disagreements=[])

    def test_interrupted_run_counts_only_for_faults(self):
        self.assert_has(self.row({**sweep(), "complete": False}), verdict="inconclusive")
        self.assert_has(self.row({**sweep("read_cliff=5"), "complete": False}, sweep()), depth=5)

    def test_flagged_points_are_no_evidence(self):
        result = sweep("read_cliff=5")
        result["findings"] = []
        for point in result["points"]:
            point["flags"] = ["cpu-bound"]
        self.assert_has(self.row(result), verdict="inconclusive", change=False, gain=None)
        self.assert_has(self.row(result, sweep()), verdict="helps", disagreements=[])

    def test_stripe_is_no_evidence(self):
        result = sweep("read_cliff=5")
        result["conditions"].update(stripe_blocks=128, stripe_members=2)
        self.assert_has(self.row(result), verdict="inconclusive", quirks=[])


class Fleet(SavedCase):
    def test_recipe_in_the_docs(self):
        [recipe] = re.findall(r"### A fleet\n.*?```sh\n(.*?)```",
                              (SOURCE / "docs/results.md").read_text(), re.S)
        stand_ins = {"ssh": '[ "$1" != down ] || exit 255; shift; exec sh -c "$*"',
                     "sudo": 'exec "$@"'}
        for name, script in stand_ins.items():
            (self.folder / name).write_text(f"#!/bin/sh\n{script}\n")
            (self.folder / name).chmod(0o755)
        (self.folder / "tagdepth").symlink_to(PROGRAM)
        (self.folder / "drives.tsv").write_text(
            "nas1\tsim:hdd,serial=A sim:ssd,serial=B\ndown\tsim:hdd\n"
            "nas2\tsim:hdd,serial=C,read_cliff=5\n")
        home = str(self.folder)
        done = subprocess.run(["sh", "-c", recipe], cwd=home, capture_output=True, text=True,
                              env={"PATH": f"{home}:{os.environ['PATH']}", "HOME": home})
        self.assertEqual(done.returncode, 0, done.stderr)
        rows = json.loads(self.tagdepth("recommend", "--json", "results").stdout)["models"]
        self.assertEqual([(row["model"], row["drives"], row["change"]) for row in rows],
                         [("HDD-7200", 2, True), ("SSD", 1, False)])
        self.assertIn('ATTRS{model}=="HDD-7200"', (self.folder / "99-tagdepth.rules").read_text())
        statuses = [line.split("\t")[6] for line in
                    (self.folder / "fleet.log").read_text().splitlines()[1:]]
        self.assertEqual(sorted(statuses), ["0", "1", "255"])
