"""Default sweeps and hunts of the test drive, whose truth is known.

The drive runs in real time, so these take most of an hour. Each class measures a few drives at
once, and prints how long each took.
"""
import sys

from harness import Case, Drive, Step, found, point_of, steps


def drives(*faults, bus="raw"):
    """Drives that can be told apart in a result, whatever nodes they get."""
    return [Drive(bus, "" if bus == "raw" else f"model=DRIVE{number},rotation_rate=7200",
                  product=f"DRIVE{number}", serial=f"SN{number}", **fault)
            for number, fault in enumerate(faults)]


def measure(command, status, writes=False):
    consent = "--destroy-data=SN{0..3}" if writes else ""
    return steps(Step(f"tagdepth {command} /dev/sg* --json {consent}; status=$?\n"
                      "echo depths=$(sort -u /sys/block/sd*/device/queue_depth); exit $status",
                      status=status, limit=900))


class Verdicts(Case):
    def results(self, done):
        results = sorted(done.results, key=lambda result: result["device"]["model"])
        self.assertEqual(len(results), len(self.disks))
        for result in results:
            advice = result["recommendation"]
            print(f"\n  {result['seconds']:.0f} s: {advice['verdict']}, depth {advice['depth']}",
                  {probe: finding["depth"] for probe, finding in found(result).items()},
                  end=" ", file=sys.stderr)
            self.assertEqual(done.said["depths"], str(result["device"]["queue_depth"]))
        return results

    def assert_advice(self, result, verdict, least, most):
        advice = result["recommendation"]
        self.assertIn(advice["verdict"], verdict.split(), advice)
        self.assertTrue(least <= advice["depth"] <= most, advice)

    def assert_only(self, result, probe, depth=None):
        self.assertEqual(list(found(result)), [probe], found(result))
        if depth:
            self.assertEqual(found(result)[probe]["depth"], depth)

    def assert_no_writes(self, done):
        self.assertEqual({record["writes"] for record in done.records}, {0})


class HealthySweep(Verdicts):
    disks = drives({})

    @measure("sweep", 0)
    def test_sweep(self, done):
        [healthy] = self.results(done)
        self.assert_advice(healthy, "helps", 32, 128)
        self.assert_no_writes(done)
        print(f"the whole command took {done.seconds:.1f} s", end=" ", file=sys.stderr)
        self.assertLessEqual(done.seconds, 40)


class LargeCacheSweep(Verdicts):
    disks = drives({"cache_kib": 32768, "cache_segments": 512, "write_cliff": 4,
                    "cliff_ratio": 0.7})

    @measure("sweep", 1, writes=True)
    def test_sweep(self, done):
        [cliff] = self.results(done)
        self.assert_advice(cliff, "harms", 4, 4)
        ratio = found(cliff)["write-collapse"]["figures"]["ratio"]
        print(f"ratio {ratio:.3f}", end=" ", file=sys.stderr)
        self.assertAlmostEqual(ratio, 0.7, delta=0.03)


class SmallLossSweep(Verdicts):
    disks = drives({"read_cliff": 5, "cliff_ratio": 0.86})

    @measure("sweep", 0)
    def test_sweep(self, done):
        [result] = self.results(done)
        self.assertEqual([finding["cause"] for finding in result["findings"]], ["trade-off"])
        self.assertFalse(result["recommendation"]["change"])


class ReadingSweeps(Verdicts):
    disks = drives({"window": 1}, {"window": 4}, {"read_cliff": 5}, {"task_set": 8})

    @measure("sweep", 1)
    def test_sweep(self, done):
        inert, narrow, cliff, ceiling = self.results(done)
        self.assert_advice(inert, "no-effect helps", 1, 2)
        self.assert_advice(narrow, "helps", 4, 8)
        self.assert_advice(cliff, "harms", 5, 5)
        self.assert_advice(ceiling, "helps", 8, 8)
        self.assert_no_writes(done)


class WritingSweeps(Verdicts):
    disks = drives({}, {"write_cliff": 2}, {"write_cliff": 9}, {"lose_write": 8})

    @measure("sweep", 1, writes=True)
    def test_sweep(self, done):
        healthy, two, nine, lossy = self.results(done)
        self.assert_advice(healthy, "helps", 32, 128)
        self.assertEqual(found(healthy), {})
        self.assert_advice(two, "harms", 2, 2)
        self.assert_advice(nine, "harms", 9, 9)
        for result in two, nine:
            advice = result["recommendation"]
            [row] = [row for row in advice["tests"] if row["figure"] == "random-reads"]
            self.assertEqual(row["settings"], {"queue_depth": advice["depth"]})
            self.assertGreater(advice["price"], 0)
            self.assertAlmostEqual(advice["price"], 1 - row["ratio"]["value"], places=4)
        self.assert_advice(lossy, "harms", 1, 1)
        self.assertIn("wrong-data", found(lossy))


class HealthyHunts(Verdicts):
    def assert_clear(self, result):
        self.assertLessEqual({finding["verdict"] for finding in result["findings"]},
                             {"clear", "skipped"}, result["findings"])
        self.assertRegex(result["recommendation"]["trade"], r"waits.* 2\.\d s.*depth is 2\b")
        self.assertLess(point_of(result, "bystander", 2)["latency_us"]["max"], 300e3)


class HealthySataHunt(HealthyHunts):
    disks = drives({}, bus="sata")

    @measure("hunt", 0)
    def test_hunt(self, done):
        self.assert_clear(*self.results(done))
        self.assert_no_writes(done)


class ReadingHunts(Verdicts):
    disks = drives({"window": 1}, {"window": 6}, {"task_set": 12}, {"read_cliff": 5})

    @measure("hunt", 1)
    def test_hunt(self, done):
        inert, narrow, ceiling, cliff = self.results(done)
        self.assert_only(inert, "inert-queue")
        self.assert_only(narrow, "reorder-window", 6)
        self.assert_only(ceiling, "depth-ceiling", 12)
        self.assert_only(cliff, "read-collapse", 5)
        self.assert_no_writes(done)


class FailingReadHunts(Verdicts):
    disks = drives({"age_ms": 0}, {"bad_from": 0.4, "bad_to": 0.42}, {"error_depth": 6},
                   {"wrong_read": 6})

    @measure("hunt", 1)
    def test_hunt(self, done):
        starving, bad, failing, garbling = self.results(done)
        self.assert_only(starving, "starvation", 2)
        self.assertEqual(found(bad), {})
        self.assertEqual(bad["recommendation"]["cause"], "bad-media")
        self.assert_advice(bad, "helps", 32, 128)
        self.assert_only(failing, "queued-errors", 6)
        self.assert_only(garbling, "wrong-data")


class RareHunts(Verdicts):
    disks = drives({"mixed_stall_ms": 1500}, {"size_limit_kib": 128})

    @measure("hunt", 1)
    def test_hunt(self, done):
        stalling, limited = self.results(done)
        self.assert_only(stalling, "mixed-commands")
        self.assert_only(limited, "size-fault")


class WritingHunts(HealthyHunts):
    disks = drives({}, {"write_cliff": 3}, {"lose_write": 8}, {"ignore_fua": 1})

    @measure("hunt", 1, writes=True)
    def test_hunt(self, done):
        healthy, cliff, lossy, early = self.results(done)
        self.assert_clear(healthy)
        self.assert_only(cliff, "write-collapse", 3)
        self.assert_only(lossy, "wrong-data", 8)
        self.assert_only(early, "early-ack")
