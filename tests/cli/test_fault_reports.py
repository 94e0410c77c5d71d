"""What the reports, `recommend` and `compare` say of a fault that a soak, replay or hunt met."""
import csv
import json
import re

from harness import Case

CONSENT = "--destroy-data=SIM0001"
SATA = "sim:sata,media_mb_s=60,"
BAD_FUA = "on=fua,trigger_rate=0.5"
SSD = "sim:ssd,bus=sata,"
WRONG_WORDS = "compares no depths|no limit is shown to cure|may need a limit"


def one_line(text):
    return " ".join(word for word in text.split() if word != "*")


class Reports(Case):
    def said(self, *words, **how):
        return one_line(self.tagdepth(*words, **how).stdout)

    def saved(self, *words, name="r.json", status=1):
        return self.said(*words, "--output", name, status=status)

    def sequence(self, text):
        (self.folder / "s.seq").write_text(text)
        return "s.seq"

    def model(self, *files):
        [model] = json.loads(self.tagdepth("recommend", *files, "--json").stdout)["models"]
        return model


class NarrowRemedies(Reports):
    def check_recommendation(self, change, needs, flag):
        text = self.said("recommend", "r.json")
        self.assertRegex(text, rf"(inconclusive|helps) \S+ {change} ")
        self.assertIn("Needs " + needs, text)
        rows = self.said("recommend", "r.json", "--format=linux")
        self.assertIn(f"ATA_QUIRK_{flag} }},", rows)
        self.assertIn("The run's reproducer needs a", rows)
        self.assertNotRegex(text + rows + self.said("recommend", "r.json", "--format=udev"),
                            WRONG_WORDS)
        self.assertTrue(self.model("r.json")["change"])
        table = self.tagdepth("recommend", "r.json", "--format=csv").stdout.splitlines()
        self.assertEqual([row["change"] for row in csv.DictReader(table)], ["true"])

    def test_queued_trim_that_damages_data_in_a_soak(self):
        text = self.saved("soak", SSD + "trim_fault=start", CONSENT, "--time=1m")
        self.assertIn("Data is wrong, and the fault needs a ", text)
        self.assertIn("Queued TRIM is not safe", text)
        self.assertNotRegex(text, WRONG_WORDS)
        self.check_recommendation("noncqtrim", "queued TRIM turned off", "NO_NCQ_TRIM")
        self.assertEqual(self.model("r.json")["turn_off"], ["noncqtrim"])

    def test_queued_trim_that_fails_in_a_hunt(self):
        self.saved("hunt", SSD + "trim_fault=error", CONSENT, "--probe=trim")
        self.check_recommendation("noncqtrim", "queued TRIM turned off", "NO_NCQ_TRIM")
        self.assertIn("Queued TRIM is not safe", self.model("r.json")["reason"])

    def test_long_commands(self):
        text = self.saved("soak", SATA + "size_kib=512", "--time=5m")
        self.assertIn("Commands of over 512 KiB are not safe", text)
        self.assertRegex(text, r"echo 512 > \S+/max_sectors_kb")
        self.assertNotRegex(text, WRONG_WORDS)
        self.check_recommendation("size", "commands of at most 512 KiB", "MAX_SEC_1024")

    def test_fua_that_linux_does_not_send_needs_no_write_through(self):
        text = self.saved("replay", self.sequence("write random 8 fua x50"), SATA + BAD_FUA,
                          CONSENT, "--shrink")
        self.assertIn("A command fails, and the fault needs a FUA write", text)
        self.assertIn("libata.force=nofua", text)
        self.assertNotRegex(text, WRONG_WORDS + "|cache_type")
        self.check_recommendation("nofua", "FUA turned off", "NO_FUA")

    def test_fua_that_linux_sends_needs_write_through(self):
        self.assertIn("cache_type", self.saved("soak", "sim:hdd," + BAD_FUA, CONSENT))
        self.assertIn("needs FUA turned off, which no rule can set",
                      self.said("recommend", "r.json", "--format=udev"))

    def test_a_fault_with_no_remedy_is_still_called_uncured(self):
        self.saved("soak", SATA + "on=read,on_after=query,trigger_rate=0.5", "--time=5m")
        self.saved("soak", SATA.rstrip(","), "--time=2s", name="clean.json", status=0)
        model = self.model("clean.json", "r.json")
        self.assertEqual((model["change"], model["turn_off"]), (False, []))
        self.assertIn("the fault needs a read after a", model["reason"])
        self.assertIn("no limit is shown to cure", " ".join(model["warnings"]))
        self.assertIn("compares no depths", self.model("clean.json")["reason"])

    def test_bad_media_is_the_reason_of_its_soak(self):
        text = self.saved("soak", SATA + "on=read,on_address=last,trigger_rate=1", "--time=5m")
        self.assertNotIn("compares no depths", text)
        self.assertIn("The drive has bad media", self.model("r.json")["reason"])

    def test_a_reproducers_words_cannot_end_the_comment(self):
        result = self.result("soak", SATA + BAD_FUA, CONSENT, status=1)
        result["reproducer"]["needs"] = "a */ evil(); /* b\n*/ evil();"
        (self.folder / "r.json").write_text(json.dumps(result))
        rows = self.tagdepth("recommend", "r.json", "--format=linux").stdout
        self.assertIn("evil", rows)
        self.assertNotIn("evil", re.sub(r"/\*.*?\*/", "", rows, flags=re.S))


class Wording(Reports):
    def test_the_repeat_command_allows_as_many_resets(self):
        done = self.tagdepth("soak", SATA + "hang_above=8", "--allow-resets=30", status=1)
        self.assertRegex(done.stderr, "to repeat this run: .* --allow-resets 30 ")

    def test_a_short_soak_says_only_what_it_did(self):
        words = "soak", "sim:sata", CONSENT, "--time=1s"
        text = self.saved(*words, status=0)
        deepest = re.search(r"Bound at depth (\d+)", text)
        self.assertLess(int(re.search(r"at depths up to (\d+)", text)[1]), 32)
        self.assertTrue(not deepest or f"at depths up to {deepest[1]}," in text, text)
        self.assertNotRegex(text, "up to 0 us|unknown share")
        self.assertRegex(text, "Not covered .*trims, .*commands with priority")
        self.assertIn("Nothing was measured", self.said(*words, "--time=0.01s", status=5))

    def test_a_replay_times_the_commands_that_move_no_blocks(self):
        [point] = self.result("replay", self.sequence("log 0"), "sim:hdd")["points"]
        self.assertEqual([trial["commands"] for trial in point["trials"]], [1])
        flushes = self.sequence("beside randwrite 4\nrepeat 5\nflush\nidle 20ms\nend\nend")
        [point] = self.result("replay", flushes, "sim:hdd", CONSENT)["points"]
        self.assertGreater(point["streams"][0]["latency_us"]["mean"], 0)
        self.assertEqual(point["streams"][0]["bytes_per_second"], 0)

    def test_time_outs_in_place_of_errors_are_no_pass(self):
        self.saved("soak", SATA + "error_above=8", name="errors.json")
        self.saved("soak", SATA + "hang_above=8", name="hangs.json", status=4)
        text = self.said("compare", "errors.json", "hangs.json", status=1)
        self.assertIn("(time-out)", text)
        self.assertNotRegex(text, r"failed commands \d+ 0")


class TraceFiles(Reports):
    ROWS = ["operation,lba,blocks,sent_us", "read,800,8,0", "read,1600,16,5000"]

    def replay(self, text, **how):
        (self.folder / "t.csv").write_bytes(text.encode())
        return self.tagdepth("replay", "t.csv", "sim:hdd", **how)

    def test_as_spreadsheets_and_old_macs_save_them(self):
        clean = self.replay("\n".join(self.ROWS)).stdout
        self.assertIn("2 sent", clean)
        for text in ("\r".join(self.ROWS), "\r\n".join(["sep=,", *self.ROWS]),
                     "\n".join(["Trace of sdb,,,", ",,,", *self.ROWS]),
                     "\r".join(["sep=;", *self.ROWS, ""]).replace(",", ";")):
            with self.subTest(text):
                self.assertEqual(self.replay(text).stdout, clean)

    def test_a_mistake_has_its_line_with_any_line_ends(self):
        rows = self.ROWS + ["read,8,8,9000"] * 2000 + ["read,8,0,9999"]
        for end in "\n", "\r", "\r\n":
            self.assertIn("line 2004: its length must be 1 block or more",
                          self.replay(end.join(rows), status=2).stderr)
