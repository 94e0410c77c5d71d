"""A sweep finds the exact depth of a cliff. It runs in real time."""
from harness import Case, Drive, Step, found, steps
from test_depth import UNHURRIED


class Cliff(Case):
    disks = [Drive()]

    @steps(Step("tagdepth sweep /dev/sg0 --workload read --json", status=1, read_cliff=5,
                **UNHURRIED))
    def test_read_cliff(self, done):
        advice = done.result["recommendation"]
        self.assertEqual((advice["verdict"], advice["change"]), ("harms", True))
        self.assertEqual(found(done.result)["read-collapse"]["depth"], 5)
        self.assertEqual(advice["depth"], 5)
        self.assertEqual(done.record["writes"], 0)
