"""Several test drives on one adapter, and a drive that others are reading."""
import re
import sys

from harness import Case, Drive, Step, found, steps

BESIDE_A_READER = """
for number in 0 1; do
    fio --name other --filename /dev/$(ls $(sysfs $number)/block) --readonly --direct 1 \\
        --rw randread --bs 4k --rate_iops 5 --time_based --runtime 900 >/dev/null &
    await_load $number 10
done
tagdepth sweep /dev/sg[01] --json; status=$?
kill $(jobs -p); wait; exit $status"""


def advice_of(done):
    advice = [(result["recommendation"]["verdict"], result["recommendation"]["depth"],
               list(found(result))) for result in done.results]
    print("\n ", advice, [(round(result["seconds"]), result["notes"]) for result in done.results],
          end=" ", file=sys.stderr)
    return advice


def own_seconds(result):
    """What the drive would have taken with the adapter to itself."""
    waits = re.findall(r"waited (\d+) s for its turns", " ".join(result["notes"]))
    return result["seconds"] - sum(map(int, waits))


class Shelf(Case):
    # Each disk would otherwise get an adapter of its own.
    disks = [Drive("raw", f"bus=c1.0,scsi-id={number}", serial=f"SN{number}")
             for number in range(3)]

    def assert_healthy(self, advice):
        verdict, depth, findings = advice
        self.assertEqual((verdict, findings), ("helps", []))
        self.assertGreaterEqual(depth, 32)

    @steps(Step("""tagdepth sweep /dev/sg[012] /dev/sg9 --workload read --depths 1 --output out/
                   echo status=$?; cat out/*"""))
    def test_turns_and_saving(self, done):
        opened = [result for result in done.results if result["complete"]]
        self.assertEqual((done.said["status"], len(done.results), len(opened)), ("4", 4, 3))
        self.assertEqual([len(result["siblings"]) for result in opened], [2] * 3)
        self.assertRegex(done.stdout, r"(?m)^node +serial.*\n/dev/sg9 .*not opened\n.* SN0 ")

    @steps(Step(BESIDE_A_READER, status=None, limit=600, read_cliff=5))
    def test_beside_five_foreign_reads_a_second(self, done):
        cliff, healthy = advice_of(done)
        self.assertEqual(cliff, ("harms", 5, ["read-collapse"]))
        self.assert_healthy(healthy)
        for result in done.results:
            self.assertGreater(sum(point.get("foreign", 0) for point in result["points"]), 50)

    @steps(Step("tagdepth sweep /dev/sg[012] --json --destroy-data=SN{0..2}", status=None,
                limit=900, drive=1, write_cliff=2))
    def test_three_disks_on_one_adapter(self, done):
        first, cliff, last = advice_of(done)
        self.assertEqual(cliff, ("harms", 2, ["write-collapse"]))
        self.assert_healthy(first)
        self.assert_healthy(last)
        self.assertLessEqual(max(result["seconds"] for result in done.results),
                             sum(map(own_seconds, done.results)) / 2)
