"""What a run prints by default: the answer on one screen, and what to do."""
import json
import re

from documents import screen_lines
from harness import Case, slow
from pages import row, unwrapped

CONSENT = "--destroy-data=SIM0001"
BAD_MEDIA = "bad_from=0.4,bad_to=0.42"


@slow
class Screen(Case):
    def check(self, most, action, *words):
        with self.subTest(" ".join(words)):
            done = self.tagdepth(*words, "--output=r.json", status=None)
            advice = json.loads((self.folder / "r.json").read_text())["recommendation"]
            self.assertLessEqual(screen_lines(done), most, done.stderr + done.stdout)
            self.assertEqual(re.findall(r"^Action: (\w+)\.", done.stdout, re.M), [action])
            self.assertEqual(advice["action"], action)
            for remedy in advice["remedies"] if action != "return" else []:
                undo = "# a reboot" if "usb" in remedy["setting"] else remedy["undo"]
                self.assertIn(f"  now:   {remedy['apply']}\n  undo:  {undo}", done.stdout)

    def test_a_sweep_takes_at_most_24_lines(self):
        for action, *words in (
                ("keep", "sim:ssd,queue_depth=256"), ("keep", "sim:sata", CONSENT),
                ("keep", "sim:hdd,task_set=64,queue_depth=254"),
                ("keep", "sim:hdd,bus=usb"), ("limit", "sim:sata,write_cliff=2", CONSENT),
                ("limit", "sim:hdd,task_set=8"), ("limit", "sim:sata,mounted=1,read_cliff=4"),
                ("limit", "sim:hdd,bus=uas,read_cliff=4"),
                ("limit", "sim:sata", "--max-latency=250ms"), ("return", "sim:hdd," + BAD_MEDIA),
                ("retest", "sim:sata,hang_above=8"), ("retest", "sim:hdd", "--range=0:1MiB")):
            self.check(24, action, "sweep", *words)

    def test_a_hunt_with_one_fault_takes_at_most_30(self):
        for action, *words in (
                ("keep", "sim:sata"), ("keep", "sim:raid", CONSENT),
                ("limit", "sim:sata,error_above=8"),
                ("limit", "sim:sata,garble_above=4"), ("limit", "sim:hdd,age_ms=0"),
                ("retest", "sim:sata,hang_above=8"), ("retest", "sim:sata,mixed=smart"),
                ("retest", "sim:sata,link_error_rate=0.001"), ("return", "sim:sata,failing=1")):
            self.check(30, action, "hunt", *words)

    def test_a_hunt_of_twelve_drives_takes_at_most_40(self):
        faults = ["", "", "", "error_above=8", "read_cliff=4", "garble_above=2", "mixed=smart",
                  BAD_MEDIA, "failing=1", "media_mb_s=120", "hang_above=8", "no_medium=1"]
        done = self.tagdepth(
            "hunt", *(f"sim:sata,serial=ZC1{n:05},{keys}" for n, keys in enumerate(faults)),
            "--probe=queued-errors,read-collapse,wrong-data,mixed-commands", "--output=shelf/",
            status=4)
        self.assertLessEqual(screen_lines(done), 40, done.stderr + done.stdout)
        self.assertEqual(len(re.findall(r"^sim:.* (keep|limit|return|retest) ", done.stdout, re.M)),
                         12)


class Contents(Case):
    def text(self, *words, status=0):
        return self.tagdepth(*words, status=status).stdout

    def test_clear_probes_share_a_line_and_a_finding_is_given_whole(self):
        text = self.text("hunt", "sim:hdd,read_cliff=5", "--output=r.json", status=1)
        findings = json.loads((self.folder / "r.json").read_text())["findings"]
        clear = [each for each in findings if each["verdict"] == "clear"]
        self.assertIn(f" {len(clear)};", row(text, "Probes clear"))
        for each in findings:
            self.assertEqual(each["summary"] in unwrapped(text), each["verdict"] == "found")
        self.assertEqual([line.split()[0] for line in text.splitlines() if "%  " in line],
                         ["1", "5", "64"])

    def test_a_probe_that_was_named_gives_its_figures(self):
        self.assertIn("clear: No error in", self.text("hunt", "sim:hdd", "--probe=queued-errors"))

    def test_the_bystander_appears_only_when_it_is_asked_about(self):
        self.assertNotIn("bystander", self.text("hunt", "sim:hdd"))
        for words in (["hunt", "--probe=starvation"], ["sweep", "--workload=randread,bystander"]):
            self.assertIn("a bystander waits", self.text(*words, "sim:hdd"))

    def test_a_note_that_limits_the_answer_is_printed(self):
        self.assertIn("The range is only", self.text("sweep", "sim:hdd", "--range=0:10%"))

    def test_the_sense_of_a_failure_is_given_unless_a_finding_explains_it(self):
        drive = "sim:hdd,error_above=4"
        self.assertIn("Aborted Command", self.text("run", drive, "--depth=8", status=1))
        self.assertNotIn("Aborted Command", self.text("sweep", drive, status=1))

    def test_a_drive_with_bad_media_gets_no_depth_and_is_not_called_clear(self):
        words = "sweep", "sim:hdd," + BAD_MEDIA
        self.assertNotRegex(self.text(*words, status=1), "helps:|recommended|Keep")
        self.assertNotRegex(self.text(*words, "--verbose", status=1), "clear|helps:|Keep")

    def test_depth_1_is_one_queued_command_and_ncq_off_is_called_so(self):
        sata = self.text("sweep", "sim:sata,garble_above=2", CONSENT, status=1)
        self.assertIn("<- recommended", row(sata, "NCQ off"))
        self.assertIn("Recommended: NCQ off.", unwrapped(sata))
        self.assertIn("Action: limit. Turn NCQ off", sata)
        scsi = self.text("sweep", "sim:hdd,garble_above=2", CONSENT, status=1)
        self.assertIn("<- recommended", row(scsi, 1))
        self.assertNotIn("NCQ", scsi)
        self.assertIn("NCQ is off", self.text("sweep", "sim:sata,queue_depth=1", status=5))

    def test_a_drive_whose_unmap_damages_data_is_not_kept(self):
        advice = self.result("hunt", "sim:ssd,trim_fault=neighbours,trim_when=always", CONSENT,
                             "--probe=trim", status=1)["recommendation"]
        self.assertEqual((advice["action"], advice["remedies"]), ("retest", []))

    def test_stalls_that_no_finding_explains_are_a_reason_to_retest(self):
        """The soak counts them in a load of its own, and only one that it repeats is a finding."""
        result = self.result("soak", "sim:hdd,stall_every_s=10", "--time=10m", status=None)
        self.assertEqual(result["recommendation"]["alerts"], [])
        self.assertEqual(result["recommendation"]["action"], "retest")

    def test_no_drive_of_a_stripe_is_named_for_the_fault_of_another(self):
        text = self.text("sweep", "sim:hdd,serial=GOOD", "sim:hdd,serial=BAD," + BAD_MEDIA,
                         "--stripe=64", status=1)
        self.assertIn("Action: retest. Test each drive of the stripe alone", text)
        self.assertNotIn("GOOD\n", text)

    def test_a_load_below_the_depth_in_force_does_not_clear_it(self):
        (self.folder / "s.seq").write_text("depth 8\nread random 8 x500\n")
        drive = "sim:sata,hang_above=10"
        self.assertIn("says nothing of other loads", self.text("replay", "s.seq", drive))
        for words in ("soak", drive, "--depth=8", "--time=1m"), ("sweep", drive, "--depths=1,4,8"):
            self.assertIn("up to depth 8, which says nothing of the depth in force",
                          unwrapped(self.text(*words)))
        for keys in "", ",queue_depth=254,can_queue=100", ",bus=usb":
            self.assertIn("no setting needs", self.text("soak", "sim:hdd" + keys, "--time=1m"))

    def test_the_retest_that_a_time_out_calls_for_confirms_a_limit(self):
        drive = "sim:sata,hang_above=4,fault_rate=0.1"
        text = self.text("hunt", drive, "--probe=queued-errors", status=4)
        [file] = self.folder.glob("*.seq")
        words = re.search("Run 'tagdepth (.*?)'", text)[1].split()
        result = self.result(*({"FILE.seq": file, "DISK": drive}.get(word, word) for word in words),
                             status=1)
        self.assertEqual((words[0], result["recommendation"]["action"]), ("replay", "limit"))

    def test_a_replay_that_times_out_is_retested_with_its_own_sequence(self):
        (self.folder / "s.seq").write_text("depth 16\nread random 8 x50000\n")
        text = self.text("replay", "s.seq", "sim:sata,hang_above=4,fault_rate=0.1", status=1)
        self.assertIn("Action: retest. Run 'tagdepth replay FILE.seq DISK --shrink", text)

    def test_the_page_for_the_vendor_has_the_serial_number_only_if_it_was_kept(self):
        for words in [], ["--keep-serials"]:
            self.text("sweep", "sim:hdd,serial=ZA1234," + BAD_MEDIA, "--output=r.json", *words,
                      status=1)
            self.assertEqual("ZA1234" in self.text("report", "r.json", "--format=html"),
                             bool(words))

    def test_the_page_says_ncq_off_and_has_the_action(self):
        self.text("sweep", "sim:sata,garble_above=2", CONSENT, "--output=r.json", status=1)
        page = self.text("report", "r.json", "--format=html")
        self.assertIn("turn NCQ<b>off</b>", page)
        self.assertIn("Action: limit.", page)


class BadReads(Case):
    def bad_reads(self, *words, status=1):
        result = self.result(*words, status=status)
        for read in result.get("bad_reads", []):
            self.assertEqual(read["sense"].split()[2], "03")
        return result.get("bad_reads", []), result["device"]["blocks"]

    def test_every_kind_of_run_names_blocks_in_the_bad_stretch(self):
        for status, command, keys in ((1, "sweep", ""), (1, "soak", ""), (4, "sweep", "mounted=1")):
            reads, blocks = self.bad_reads(command, f"sim:hdd,{BAD_MEDIA},{keys}", status=status)
            self.assertTrue(reads)
            for read in reads:
                self.assertTrue(0.4 <= read["lba"] / blocks < 0.42)
                self.assertEqual(read["blocks"], 1)

    def test_without_a_block_in_the_sense_data_the_whole_read_is_given(self):
        reads, _ = self.bad_reads("run", "sim:hdd,bad_from=0.9,bad_to=1", "--time=2")
        self.assertEqual({read["blocks"] for read in reads}, {8})

    def test_other_failures_name_no_block(self):
        for words in (["sim:hdd,error_above=4", "--depth=8"], ["sim:sata,link_error_rate=0.1"],
                      ["sim:hdd,bad_from=0,bad_to=0.5", "sim:hdd,serial=B", "--stripe=64"]):
            self.assertEqual(self.bad_reads("run", *words, "--time=3")[0], [])
