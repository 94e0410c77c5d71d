"""What is written holds to the schema and the docs, and reads back the same."""
import json
import re

import jsonschema

from harness import SOURCE
from saved import CONSENT, SavedCase, measured

SCHEMA = json.loads((SOURCE / "docs/result.schema.json").read_text())
RUNS = [
    ("run", "sim:ssd", "--depth", "4", "--time", "1"),
    ("run", "sim:hdd", "--time", "1", "--seed", str(2**53 - 1)),
    ("sweep", "sim:hdd"),
    ("sweep", "sim:sata,read_cliff=5"),
    ("sweep", "sim:hdd,actuators=2,bus=uas", "--max-latency", "200ms"),
    ("sweep", "sim:hdd,reset_above=9"),
    ("sweep", "sim:hdd,task_set=8"),
    ("sweep", "sim:hdd,unwritten=1", "--workload", "randread"),
    ("sweep", "sim:dcas", CONSENT),
    ("sweep", "sim:dcas", CONSENT, "--suite", "bonnie"),
    ("sweep", "sim:hdd", CONSENT, "--workload", "randwrite,randread", "--size", "64k,4k", "--fua",
     "--write-cache", "both", "--depths", "1,4"),
    ("sweep", "sim:hdd", "sim:hdd,serial=B", "--stripe", "128", "--depths", "1,4"),
    ("sweep", "sim:hdd,shared=1", "sim:ssd,shared=1,serial=B", "--depths", "1,4"),
    ("hunt", "sim:hdd"),
    ("hunt", "sim:sata,priority=honoured,cdl=ignored,actuators=2", "--probe=priority,actuators"),
    ("sweep", "sim:sata,priority=honoured,cdl=honoured,cdl_enable=1", "--max-latency=250ms",
     "--workload=randread"),
    ("run", "sim:hdd,cdl=honoured,actuators=2", "--duration-limit=1", "--actuator=2", "--time=1"),
    ("hunt", "sim:sata,lose_write=8", CONSENT),
    ("hunt", "sim:hdd,size_kib=128,bad_from=0.4,bad_to=0.42"),
    ("soak", "sim:hdd", "--time", "20"),
    ("soak", "sim:hdd,error_above=4", "--time", "20"),
]


def objects_in(schema):
    """Each part of a schema that describes an object's keys."""
    if isinstance(schema, dict):
        if "properties" in schema and "type" in schema:
            yield schema
        for inner in schema.values():
            yield from objects_in(inner)


def closed_schema():
    """The schema allows for later keys; this release may write none that it lacks."""
    schema = json.loads(json.dumps(SCHEMA))
    for part in list(objects_in(schema)):
        part["additionalProperties"] = False
    return jsonschema.Draft202012Validator(schema)


def documents(words):
    return [json.loads(line) for line in measured(*words).splitlines()]


class Format(SavedCase):
    def test_output_holds_to_the_schema(self):
        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        validator = closed_schema()
        for words in RUNS:
            with self.subTest(words):
                self.assertTrue(documents(words))
                for result in documents(words):
                    validator.validate(result)

    def test_schema_refuses_what_is_wrong(self):
        validator = jsonschema.Draft202012Validator(SCHEMA)
        for part, key, value in [("device", "serial", "SIM0001"), ("recommendation", "depth", None),
                                 ("recommendation", "verdict", "fine")]:
            [result] = documents(("sweep", "sim:hdd"))
            result[part][key] = value
            self.assertFalse(validator.is_valid(result), key)

    def test_schema_describes_every_key(self):
        """A key that a point has too is described there, and a setting is a file in sysfs."""
        shared = {*SCHEMA["$defs"]["point"]["properties"],
                  *SCHEMA["$defs"]["settings"]["properties"]}
        bare = {key for part in objects_in(SCHEMA) for key, value in part["properties"].items()
                if "description" not in value
                and (key not in shared or part is SCHEMA["$defs"]["point"])}
        self.assertEqual(bare, set())

    def test_manual_page_names_every_cause(self):
        causes = set(re.findall(r'X\(\w+,\s+"([\w-]+)"', (SOURCE / "src/core/cause.h").read_text()))
        named = set(re.findall(r"\*([\w-]+)\*", (SOURCE / "man/tagdepth-result.5.scd").read_text()))
        self.assertIn("throughput-step", causes)
        self.assertEqual(causes - named, set())

    def test_nothing_private(self):
        for command in "sweep", "hunt":
            text = measured(command, "sim:hdd,serial=PRIVATE77,reset_above=4",
                            "--destroy-data=PRIVATE77")
            self.assertIn('"points"', text)
            self.assertNotIn("PRIVATE77", text)

    def test_large_seed_survives_doubles(self):
        result = json.loads(measured(*RUNS[1]), parse_int=float)
        self.assertEqual(result["conditions"]["seed"], 2**53 - 1)

    def test_numbers_beyond_doubles_are_read_from_digits(self):
        result = json.loads(measured("sweep", "sim:hdd,read_cliff=5"))
        result["conditions"]["seed"] = str(2**64 - 1)
        self.assertIn(f"seed {2**64 - 1}", self.export("udev", result))

    def test_points_are_in_order(self):
        [result] = documents(RUNS[10])
        keys = [(p["workload"], p["size"], p.get("write_cache") == "off", p["depth"])
                for p in result["points"]]
        self.assertEqual(keys, sorted(keys))

    def test_trials_give_the_same_advice_again(self):
        for words in (words for words in RUNS if words[0] in ("sweep", "hunt")):
            with self.subTest(words):
                result = documents(words)[0]
                advice = result.pop("recommendation")
                for point in result["points"]:
                    point.update(iops=0, iops_low=0, iops_high=0, bytes_per_second=0)
                text = " ".join(self.tagdepth("report", *self.save(result)).stdout.split())
                for sentence in re.split(r"(?<=\.) ", advice["reason"]):
                    self.assertIn(sentence, text)
                for remedy in advice["remedies"]:
                    self.assertIn(remedy["apply"], text)
