"""--output, --trace, the progress bar, and endings that nobody planned."""
import csv
import json
import os
import pty
import resource
import signal
import subprocess

from harness import PROGRAM, Case

RUN = ["run", "sim:hdd", "--time=2", "--seed=1"]
ENDLESS = ["run", "sim:hdd", "--time=300d", "--depth=4"]


class Output(Case):
    def test_file_holds_what_json_prints(self):
        done = self.tagdepth(*RUN, "--output=a.json", "--json")
        self.assertEqual((self.folder / "a.json").read_text(), done.stdout)
        self.assertEqual(self.tagdepth(*RUN, "--output=-").stdout, done.stdout)
        self.assertEqual(os.listdir(self.folder), ["a.json"])

    def test_folder_gets_a_new_file_for_each_drive(self):
        for _ in range(2):
            self.tagdepth(*RUN, "sim:hdd,model=../$(x)", "--output=new/")
        files = list(self.folder.glob("new/*"))
        self.assertEqual(len(files), 4)
        for file in files:
            self.assertRegex(file.name, r"^\w[\w-]+\.json$")
            self.assertTrue(json.loads(file.read_text())["complete"])

    def test_link_is_followed_and_mode_kept(self):
        (self.folder / "real").touch(0o600)
        (self.folder / "link").symlink_to("real")
        self.tagdepth(*RUN, "--output=link")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertEqual(json.loads((self.folder / "real").read_text())["format"], 1)
        self.assertEqual((self.folder / "real").stat().st_mode & 0o777, 0o600)

    def test_unwritable_path_is_refused_before_measuring(self):
        for option, cause in [("--output=no/such.json", "No such file"),
                              ("--output=no/such/", "No such file"),
                              ("--output=/dev/zero", "device"), ("--trace=.", "folder")]:
            self.assertIn(cause, self.tagdepth(*ENDLESS, option, status=2).stderr)

    def test_trace_and_result_cannot_share_a_file(self):
        (self.folder / "here").symlink_to(".")
        for exists in False, True:
            for name in "same.json", "./same.json", "here/same.json", self.folder / "same.json":
                done = self.tagdepth(*RUN, "--output=same.json", "--trace", name, status=2)
                self.assertIn("cannot share a file", done.stderr)
                self.assertEqual((self.folder / "same.json").exists(), exists)
            self.tagdepth(*RUN, "--output=same.json", "--trace=here/other.json")

    def test_a_report_replaces_a_report_but_no_result(self):
        (self.folder / "all").mkdir()
        saved = self.tagdepth(*RUN, "--output=all/a.json", "--json").stdout
        for command in "report", "recommend":
            done = self.tagdepth(command, "all", "--output=all/a.json", status=2)
            self.assertIn("would replace a result", done.stderr)
            self.assertEqual((self.folder / "all/a.json").read_text(), saved)
        for _ in range(2):
            self.tagdepth("recommend", "all", "--json", "--output=all/summary.json")

    def test_closed_standard_streams_are_refused(self):
        done = self.tagdepth(*RUN, "--output=a.json", status=2, preexec_fn=lambda: os.close(1))
        self.assertIn("standard output is closed", done.stderr)
        done = self.tagdepth(*RUN, "--output=a.json", status=2, preexec_fn=lambda: os.close(2))
        self.assertIn("standard error is closed", done.stdout)
        self.assertEqual(os.listdir(self.folder), [])

    def test_failed_save_keeps_the_earlier_result(self):
        (self.folder / "a.json").write_text("earlier")
        done = self.tagdepth(
            *RUN, "--output=a.json", "--json", status=4,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertIn("File too large", done.stderr)
        self.assertEqual((self.folder / "a.json").read_text(), "earlier")
        self.assertEqual(os.listdir(self.folder), ["a.json"])
        self.assertTrue(json.loads(done.stdout)["complete"])

    def test_result_that_cannot_be_saved_is_put_aside(self):
        done = self.tagdepth(*RUN, "--output=/dev/full", status=4,
                             env={**os.environ, "TMPDIR": str(self.folder)})
        [file] = self.folder.iterdir()
        self.assertIn("No space left", done.stderr)
        self.assertIn(file.name, done.stderr)
        self.assertTrue(json.loads(file.read_text())["complete"])

    def test_trace_agrees_with_the_result(self):
        [point] = self.result(*RUN[:3], "--depth=4", "--trace=t.csv")["points"]
        with open(self.folder / "t.csv") as file:
            rows = list(csv.DictReader(file))
        self.assertEqual(len(rows), point["trials"][0]["sent"])
        self.assertEqual({row["tag"] for row in rows}, set("0123"))
        self.assertEqual({(row["operation"], row["blocks"]) for row in rows}, {("read", "8")})
        self.assertGreaterEqual(max(int(row["latency_us"]) for row in rows) + 1,
                                point["latency_us"]["max"])


class Endings(Case):
    def start(self, *words, **how):
        process = subprocess.Popen([PROGRAM, *words, "--output=a.json"], cwd=self.folder, **how)
        self.addCleanup(process.kill)
        return process

    def saved(self):
        return json.loads((self.folder / "a.json").read_text())

    def on_hang_up(self, action):
        """Sets what the program inherits, whether or not the tests run under nohup."""
        self.addCleanup(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, action))

    def test_under_nohup_a_run_outlives_its_terminal(self):
        self.on_hang_up(signal.SIG_IGN)
        process = self.start(*ENDLESS, "--trace=-", stdout=subprocess.PIPE,
                             stderr=subprocess.DEVNULL)
        process.stdout.read(50000)
        process.send_signal(signal.SIGHUP)
        self.assertEqual(len(process.stdout.read(5000000)), 5000000)
        process.terminate()
        process.communicate(timeout=60)
        self.assertEqual(process.returncode, 128 + signal.SIGTERM)

    def test_signal_keeps_what_was_measured(self):
        self.on_hang_up(signal.SIG_DFL)
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
            process = self.start(*ENDLESS, "--trace=-", stdout=subprocess.PIPE,
                                 stderr=subprocess.DEVNULL)
            process.stdout.read(50000)
            process.send_signal(number)
            process.communicate(timeout=60)
            self.assertEqual(process.returncode, 128 + number)
            self.assertFalse(self.saved()["complete"])
            self.assertGreater(self.saved()["points"][0]["iops"], 50)

    def test_closed_pipe_loses_nothing(self):
        for words in RUN, [*ENDLESS, "--trace=-"]:
            reader, writer = os.pipe()
            os.close(reader)
            process = self.start(*words, stdout=writer, stderr=subprocess.PIPE)
            os.close(writer)
            self.assertIn(b"Broken pipe", process.communicate(timeout=60)[1])
            self.assertEqual(process.returncode, 128 + signal.SIGPIPE)
            self.assertEqual(len(self.saved()["points"]), 1)

    def test_bar_is_drawn_on_a_terminal_only(self):
        self.assertEqual(self.tagdepth(*RUN).stderr, "")
        screen, terminal = pty.openpty()
        process = self.start(*ENDLESS, stdout=subprocess.DEVNULL, stderr=terminal)
        os.close(terminal)
        shown = b""
        while b"randread" not in shown:
            shown += os.read(screen, 100)
        process.terminate()
        process.wait(60)
        os.close(screen)
        self.assertRegex(shown, rb"\[[# ]+\] +\d+%")
