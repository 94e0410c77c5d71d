"""No output replaces a result, a trace, a log or an input."""
import gzip
import json
import subprocess

import made_dumps
import made_logs
from harness import PROGRAM, SOURCE, Case

RUN = ["run", "sim:hdd", "--time=1"]
WRITERS = {"result": [*RUN, "--output"], "trace": [*RUN, "--trace"],
           "report": ["report", "input.json", "--output"],
           "rule": ["recommend", "input.json", "--format=udev", "--output"],
           "comparison": ["compare", "input.json", "input.json", "--output"]}
FORMATS = {"report": "text csv html", "recommend": "text json udev freebsd linux csv html"}


class Overwrite(Case):
    def precious(self):
        """Each file's name, contents, and the one writer that may replace it."""
        result = self.tagdepth(*RUN, "--json", "--output=input.json", "--trace=t.csv").stdout
        sorted_keys = json.dumps(json.loads(result), indent=2, sort_keys=True)
        return [("a result", result.encode(), "result"),
                ("a result", sorted_keys.encode("utf-16"), "result"),
                ("a result", result[:400].encode(), "result"),
                ("a result", result.replace('"format":1', '"format":2').encode(), "result"),
                ("a trace", (self.folder / "t.csv").read_bytes(), "trace"),
                ("a kernel log", "\n".join(made_logs.exception(3, "timeout")).encode(), None),
                ("a kernel log", b"[    0.000000] Linux version 6.1.0\n", None),
                ("a kernel log", b"It began at noon:\nata3: hard resetting link\n", None),
                ("a drive's saved identity", made_dumps.smartctl_i().encode(), None),
                ("a file that is not text", gzip.compress(result.encode(), mtime=0), None)]

    def test_only_a_file_of_the_same_kind_replaces_one(self):
        file = self.folder / "kept"
        (self.folder / "link").symlink_to("kept")
        for name, contents, replacer in self.precious():
            for writer, words in WRITERS.items():
                file.write_bytes(contents)
                if writer == replacer:
                    self.tagdepth(*words, "link")
                    continue
                done = self.tagdepth(*words, "link", status=2)
                self.assertIn(f"would replace {name}", done.stderr)
                self.assertEqual(file.read_bytes(), contents)

    def test_a_trace_replaces_an_empty_file_but_no_other_text(self):
        (self.folder / "notes").write_text("bay 3 clicks\n")
        self.assertIn("not a trace", self.tagdepth(*RUN, "--trace=notes", status=2).stderr)
        (self.folder / "empty").touch()
        self.tagdepth(*RUN, "--trace=empty")

    def test_an_input_is_kept_even_if_it_cannot_be_read(self):
        (self.folder / "odd").write_text("no result\n")
        self.tagdepth("report", "odd", "--output=./odd", status=2)
        self.assertEqual((self.folder / "odd").read_text(), "no result\n")

    def test_every_report_can_be_replaced(self):
        for result in SOURCE.glob("tests/cli/data/format-1/*.json"):
            for command, formats in FORMATS.items():
                for name in formats.split():
                    self.tagdepth(command, result, "--format", name, "--output=out")

    def test_a_result_saved_during_a_trace_is_kept(self):
        process = subprocess.Popen([PROGRAM, "run", "sim:hdd", "--time=300d", "--trace=out"],
                                   cwd=self.folder, stdout=subprocess.DEVNULL,
                                   stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.kill)
        while process.poll() is None and not any(self.open_traces()):
            pass
        saved = self.tagdepth(*RUN, "--json", "--output=out").stdout
        process.terminate()
        self.assertIn("out-2", process.communicate(timeout=60)[1])
        self.assertEqual((self.folder / "out").read_text(), saved)
        with open(self.folder / "out-2") as trace:
            self.assertTrue(trace.readline().startswith("drive,workload"))

    def open_traces(self):
        for file in self.folder.glob(".tagdepth-*"):
            try:
                yield file.stat().st_size > 1
            except FileNotFoundError:
                pass
