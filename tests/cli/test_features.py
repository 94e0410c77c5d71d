"""Priority, duration limits and actuators."""
import csv
import json

from harness import Case, finding_of, remedies

PRIORITY, LIMITS, TWO_ARMS = "sim:sata,priority=", "sim:hdd,cdl=", "sim:sata,actuators=2"
STALLS = "--max-latency=250ms", "--workload=randread"


def unwrapped(text):
    return " ".join(text.split())


class Info(Case):
    def test_claimed_carried_and_on(self):
        for drive, words in [
                ("sim:sata", "Not claimed NCQ priority, duration limits, several actuators"),
                (PRIORITY + "ignored", "NCQ priority claimed, carried by this path, and off"),
                (PRIORITY + "honoured,bus=hba,ncq_prio_enable=1", "and on (sas_ncq_prio_enable)"),
                (PRIORITY + "honoured,bus=uas", "bridge does not carry NCQ priority"),
                (LIMITS + "honoured", "off (cdl_enable) for reads, 1: 50 ms; cdladm"),
                (LIMITS + "honoured,bus=sata,cdl_aborts=1", "1: 50 ms (can fail a read"),
                (LIMITS + "honoured,old_kernel=1", "claimed, but the kernel lacks"),
                (LIMITS + "honoured,bus=hba", "does not carry duration limits"),
                (TWO_ARMS + ",scheduler=bfq", "2 claimed, carried by this path, and on"),
                (TWO_ARMS + ",bus=hba", "2 claimed, but this path does not give")]:
            self.assertIn(words, unwrapped(self.tagdepth("info", drive).stdout))


class Attributes(Case):
    def beside_stream(self, drive, *options):
        return self.result("run", drive, "--workload=bystander", "--depth=32", "--time=4", *options)

    def test_a_mark_shortens_the_wait_by_each_path(self):
        for drive, option in (PRIORITY, "--priority"), (LIMITS, "--duration-limit=1"):
            for via in "sg", "direct", "buffered":
                works, ignored = (self.beside_stream(f"{drive}{kind},scheduler=none", option,
                                                     "--via", via)
                                  for kind in ("honoured", "ignored"))
                self.assertLess(works["points"][0]["streams"][1]["latency_us"]["p99"], 1e5)
                self.assertGreater(ignored["points"][0]["streams"][1]["latency_us"]["p99"], 1e6)
                self.assertIsNone((works["portrait"] or {}).get("age_limit_ms"))

    def test_a_load_keeps_to_its_actuator(self):
        trace = self.tagdepth("run", TWO_ARMS, "--actuator=2", "--time=1", "--trace=-").stdout
        addresses = [int(row["lba"]) for row in csv.DictReader(trace.splitlines())
                     if row["workload"] == "randread"]
        self.assertGreaterEqual(min(addresses), 4e12 / 512 / 2)

    def test_refusals_name_the_cause(self):
        for drive, options, cause in [
                ("sim:sata", "--priority", "does not claim"),
                (PRIORITY + "honoured,bus=hba", "--priority", "use --via direct"),
                (PRIORITY + "honoured,mounted=1", "--priority", "a disk in use gets none"),
                (PRIORITY + "honoured,mounted=1", "--priority --via=direct", "enable is 0"),
                (PRIORITY + "honoured,cdl=honoured", "--priority --duration-limit=1", "either"),
                (LIMITS + "honoured,cdl_aborts=1", "--duration-limit=1", "can fail a read"),
                (LIMITS + "honoured", "--duration-limit=2", "cdladm sets one"),
                (LIMITS + "honoured", "--duration-limit=1 --workload=write", "that read"),
                (LIMITS + "honoured,bus=sata,mounted=1,cdl_enable=1", "--duration-limit=1",
                 "could not be read"),
                (TWO_ARMS, "--actuator=3", "lists 2 actuators"),
                (TWO_ARMS, "--actuator=2 --range=0:10%", "--range has under")]:
            self.assertIn(cause, self.tagdepth("run", drive, *options.split(), status=2).stderr)

    def test_the_speed_that_a_limit_gives_up_is_no_fault(self):
        result = self.result("sweep", LIMITS + "honoured", "--duration-limit=1",
                             "--workload=randread", status=5)
        self.assertEqual(remedies(result), {})


class Probes(Case):
    def probe(self, name, drive, *options):
        result = self.result("hunt", drive, "--probe", name, "--depths=32", *options, status=None)
        return finding_of(result, name)

    def test_each_cause(self):
        for drive, options, *causes in [
                (PRIORITY + "honoured,scheduler=bfq,cdl=honoured,cdl_enable=1", "",
                 "priority-works", "limit-works"),
                (PRIORITY + "ignored,scheduler=bfq", "", "priority-ignored", None),
                (PRIORITY + "honoured,cdl=ignored", "", "limit-ignored", "priority-works"),
                (PRIORITY + "honoured,cdl=honoured,old_kernel=1", "", "priority-works",
                 "limit-needs-kernel"),
                ("sim:sata", "", "not-claimed", None),
                (PRIORITY + "honoured,bus=uas", "", "priority-not-carried", None),
                (PRIORITY + "honoured,host_managed=1", "", "needs-no-scheduler", None),
                (PRIORITY + "honoured,queue_depth=4", "", "needs-deep-queue", None),
                (PRIORITY + "honoured,mounted=1", "--allow-stalls", "needs-try-settings", None),
                (PRIORITY + "honoured,mounted=1,cdl=honoured", "--allow-stalls --try-settings",
                 "priority-works", "limits-unread"),
                (LIMITS + "honoured,cdl_ms=300", "", "limit-works", None),
                (LIMITS + "honoured,cdl_ms=5000", "", "limit-not-reached", None),
                (LIMITS + "honoured,cdl_aborts=1", "", "no-usable-limit", None)]:
            finding = self.probe("priority", drive, *options.split())
            self.assertEqual([finding["cause"], finding.get("also")], causes, drive)

    def test_a_mark_that_fails_beside_a_stream_is_not_clear(self):
        result = self.result("hunt", PRIORITY + "honoured", "--probe=priority", "--depths=32")
        for point in result["remedy_points"]:
            if point["workload"] == "bystander":
                point["streams"][1]["latency_us"].update(p50=1.5e6, p99=1.5e6)
        report = self.tagdepth("report", "-", input=json.dumps(result)).stdout
        self.assertIn("observed: NCQ priority works beside only one", report)

    def test_uneven_waits_do_not_make_an_ignored_limit_clear(self):
        result = self.result("hunt", LIMITS + "ignored,cdl_ms=300", "--probe=priority",
                             "--depths=32")
        for point in result["remedy_points"]:
            if point.get("duration_limit"):
                point["streams"][1]["latency_us"]["p50"] = 1e4
        self.assertIn("300 ms, is ignored", self.tagdepth("report", "-",
                                                          input=json.dumps(result)).stdout)

    def test_a_limit_that_is_honoured_interrupts_a_long_read_ahead(self):
        finding = self.probe("priority",
                             "sim:hdd,cdl=honoured,media_mb_s=40,stream_ahead_kib=16384")
        self.assertEqual(finding["cause"], "limit-works")
        self.assertLess(finding["figures"]["limit_stream_marked_p99_ms"], 100)

    def test_a_starved_read_gives_a_lower_bound(self):
        finding = self.probe("priority", PRIORITY + "honoured,age_ms=0")
        self.assertIn("lower bounds", finding["summary"])

    def test_a_short_hunt_spends_its_time_on_the_advice_first(self):
        plain, works = (self.result("hunt", PRIORITY + kind + ",read_cliff=5", "--time=200",
                                    status=1) for kind in ("none", "honoured"))
        for key in "verdict", "depth", "remedies":
            self.assertEqual(works["recommendation"][key], plain["recommendation"][key])

    def test_features_change_nothing_else(self):
        plain, works, ignored = (self.result("hunt", PRIORITY + kind)
                                 for kind in ("none", "honoured", "ignored"))
        self.assertNotIn("remedy_points", plain)
        self.assertNotRegex(self.tagdepth("report", "-", input=json.dumps(plain)).stdout,
                            "(?i)priority[^=]|actuator")
        for result in works, ignored:
            self.assertEqual(result["recommendation"], plain["recommendation"])
        figures = finding_of(works, "priority")["figures"]
        self.assertLess(20 * figures["stream_marked_p99_ms"], figures["stream_unmarked_p99_ms"])
        figures_ignored = finding_of(ignored, "priority")["figures"]
        self.assertLess(10 * figures_ignored["scheduler_alone_p99_ms"],
                        figures_ignored["stream_marked_p99_ms"])
        self.assertGreater(figures["random_loss"], 0.3)
        self.assertEqual(finding_of(ignored, "priority")["verdict"], "observed")

    def test_actuators(self):
        for keys, options, *causes in [
                (",parallel=0", "", "actuators-not-parallel", None),
                (",scheduler=bfq", "", "actuators-parallel", "actuator-not-starved"),
                (",mounted=1", "", "actuators-parallel", None),
                ("", "--range=0:40%", "needs-all-actuators", None)]:
            finding = self.probe("actuators", TWO_ARMS + keys, *options.split())
            self.assertEqual([finding["cause"], finding.get("also")], causes, keys)


class Alternatives(Case):
    def offered(self, *words):
        self.tagdepth(*words, "--output=disk.json")
        advice = json.loads((self.folder / "disk.json").read_text())["recommendation"]
        return advice, [{remedy["setting"]: remedy["value"] for remedy in other["remedies"]}
                        for other in advice.get("alternatives", [])]

    def rules(self, *options):
        return self.tagdepth("recommend", "disk.json", "--format=udev", *options).stdout

    def test_priority_stands_beside_the_cap(self):
        advice, others = self.offered("sweep", PRIORITY + "honoured", *STALLS)
        self.assertEqual(others, [{"ncq_prio_enable": "1"}])
        self.assertEqual(advice["remedies"][0]["setting"], "queue_depth")
        for rows in advice["tests"], advice["alternatives"][0]["tests"]:
            self.assertEqual(sum(row["ratio"] is not None for row in rows), 3)
        report = unwrapped(self.tagdepth("report", "disk.json").stdout)
        for words in "Only marked programs gain", "ionice -c1", "IOSchedulingClass=realtime":
            self.assertIn(words, report)
        self.assertIn("queue_depth}=", self.rules())
        self.assertNotIn("ncq_prio_enable", self.rules())
        self.assertIn('ATTR{device/ncq_prio_enable}="1"', self.rules("--with=priority"))
        self.assertNotIn("queue_depth", self.rules("--with=priority"))

    def test_priority_brings_what_it_needs(self):
        drive = PRIORITY + "honoured,cdl=honoured,cdl_enable=1,scheduler=none,read_ahead_kb=65536"
        [plan] = self.offered("sweep", drive, "--max-latency=150ms", "--workload=randread")[1]
        self.assertEqual(list(plan.items()), [("scheduler", "mq-deadline"), ("cdl_enable", "0"),
                                              ("ncq_prio_enable", "1")])

    def test_an_ignored_priority_is_not_offered(self):
        """mq-deadline alone would meet the limit."""
        self.assertEqual(self.offered("sweep", PRIORITY + "ignored", *STALLS)[1], [])
        done = self.tagdepth("recommend", "disk.json", "--format=udev", "--with=priority")
        self.assertIn("does not offer priority", done.stderr)
        self.assertEqual(done.stdout, self.rules())

    def test_bfq_is_offered_only_where_it_cures(self):
        hunt = "--probe=actuators", "--depths=32"
        self.assertEqual(self.offered("hunt", TWO_ARMS + ",old_kernel=1", *hunt)[1], [])
        advice, others = self.offered("hunt", TWO_ARMS, *hunt)
        self.assertEqual((others, advice["action"]), ([{"scheduler": "bfq"}], "keep"))
        self.assertNotIn("bfq", self.rules())
        self.assertIn('ATTR{queue/scheduler}="bfq"', self.rules("--with=bfq"))
