"""Every command that tagdepth prints parses back to the same load and range."""
import html
import json
import random
import re
import shlex

from harness import SEED_OFFSET
from saved import CONSENT, SavedCase

LOAD = "workload", "size", "stream_count", "same_blocks", "fua", "write_cache", "via"
OPTIONS = [[], ["--size=8k"], ["--streams=3"], ["--fua"], ["--write-cache=off"], ["--via=direct"],
           ["--no-verify"], ["--write-cache=both"]]


def load_of(point):
    return {key: point.get(key) for key in LOAD}


class Repeat(SavedCase):
    def commands(self, result):
        """Those in the findings and on the vendor's page, as lists of words."""
        page = self.export("html", result)
        texts = [finding.get("advice", "") for finding in result["findings"]]
        texts += [html.unescape(text) for text in re.findall(r"<code>(.*?)</code>", page)]
        names = {"DEVICE": result["path"]["node"], "SERIAL": "SIM0001"}
        return [[names.get(word, word) for word in shlex.split(command)]
                for text in texts for command in re.findall(r"tagdepth ((?:run|sweep|hunt|soak) "
                                                            r"\S+ .*--seed .*)", text)]

    def again(self, words):
        done = self.tagdepth(*words, "--json", status=None, seeded=False)
        return json.loads(done.stdout)

    def test_a_fault_that_ends_a_sweep(self):
        chance = random.Random(SEED_OFFSET)
        for _ in range(12):
            options = [word for option in chance.sample(OPTIONS, 3) for word in option]
            first = chance.randrange(4)
            with self.subTest(options):
                result = self.result("sweep", "sim:hdd,hang_above=8,fault_rate=0.5",
                                     "--workload=write", "--depths=16",
                                     f"--range={first}GiB:{first + 1}GiB", *options, CONSENT,
                                     status=4)
                self.assertEqual(len(self.commands(result)), 2)
                for words in self.commands(result):
                    again = self.again(words)
                    self.assertEqual(load_of(again["failure"]), load_of(result["failure"]))
                    for key in "range", "verify", "seed":
                        self.assertEqual(again["conditions"][key], result["conditions"][key])

    def test_a_loss_that_a_sweep_found(self):
        result = self.result("sweep", "sim:hdd,media_mb_s=40,write_cliff=2",
                             "--workload=read,write",
                             "--size=128k", "--depths=1,2,4", "--range=1%:9%", CONSENT, status=1)
        [words] = self.commands(result)
        again = self.again(words)
        self.assertEqual(again["conditions"]["range"], result["conditions"]["range"])
        self.assertEqual({(point["workload"], point["size"]) for point in again["points"]},
                         {("write", 131072)})

    def test_a_soak_and_a_hunt_repeat_whole(self):
        for words in (["soak", "--time=7m", "--size=8k,1M", "--depths=2,16", "--fua"],
                      ["hunt", "--time=4m", "--depths=4,16", "--probe=wrong-data"]):
            result = self.result(*words, "sim:hdd,lose_write=8", "--range=0:1GiB", CONSENT,
                                 status=1)
            self.assertTrue(self.commands(result))
            for command in self.commands(result):
                self.assertEqual(self.again(command), result)

    def test_a_stripe_has_no_command(self):
        drives = [f"sim:hdd,hang_above=2,serial={serial}" for serial in ("A1", "B2")]
        result = self.result("run", *drives, "--stripe=128", "--depth=16", status=4)
        self.assertEqual(self.commands(result), [])
