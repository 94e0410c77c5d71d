"""Help, and options as people type and mistype them."""
import re
import shlex
import subprocess

from harness import PROGRAM, SOURCE, Case

SUBCOMMANDS = ["diagnose", "watch", "list", "info", "sweep", "hunt", "run", "soak", "replay",
               "report", "apply", "recommend", "compare"]


class Help(Case):
    def help_of(self, subcommand):
        return self.tagdepth(subcommand, "--help").stdout

    def test_overview_names_every_subcommand(self):
        overview = self.tagdepth("--help").stdout
        self.assertEqual(re.findall(r"^  (\w+)  ", overview, re.M), SUBCOMMANDS)
        self.assertEqual(self.tagdepth(status=2).stderr, overview)
        self.assertRegex(self.tagdepth("--version").stdout, r"^tagdepth \d")

    def test_options_stand_once_in_short_groups_with_the_common_ones_first(self):
        for subcommand in SUBCOMMANDS:
            groups = [(group.partition("\n")[0], re.findall(r"^  (--[\w-]+)", group, re.M))
                      for group in self.help_of(subcommand).split("\n\n")[1:-1]]
            self.assertEqual(groups[0][0], "Common options:" if groups[1:] else "Options:")
            options = [option for _, group in groups for option in group]
            self.assertEqual(len(options), len(set(options)), subcommand)
            for heading, group in groups:
                self.assertIn(len(group), range(1, 13), (subcommand, heading))
            for option in groups[0][1]:
                refusal = self.tagdepth(subcommand, option + "=1", "--no-such", status=2).stderr
                self.assertNotIn("does not take", refusal)

    def test_every_subcommand_has_examples_and_fits_a_terminal(self):
        for subcommand in SUBCOMMANDS:
            text = self.help_of(subcommand)
            self.assertIn("tagdepth " + subcommand, text.partition("Examples:")[2])
            self.assertLessEqual(max(map(len, text.splitlines())), 80, subcommand)
            self.assertEqual(self.tagdepth("help", subcommand).stdout, text)

    def test_simulated_examples_run(self):
        examples = [line for subcommand in SUBCOMMANDS[:7]
                    for line in self.help_of(subcommand).splitlines()
                    if line.startswith("  tagdepth") and " sim:" in line]
        self.assertGreater(len(examples), 4)
        for example in examples:
            faulty = re.search("dcas|age_ms|error_above", example)
            self.tagdepth(*shlex.split(example)[1:], status=1 if faulty else 0)

    def test_manual_page_has_every_option(self):
        manual = (SOURCE / "man/tagdepth.8.scd").read_text()
        for subcommand in SUBCOMMANDS:
            for option in re.findall(r"^  (--[\w-]+)", self.help_of(subcommand), re.M):
                self.assertIn(f"*{option}*", manual)


class Values(Case):
    def run_with(self, *options):
        return self.result("run", "sim:hdd", "--time=1", *options)

    def test_spellings_give_one_result(self):
        for spellings in (["--size=64k", "--size=64K", "--size=64 KiB", "--size=65536",
                           "--size=64KB,"],
                          ["--time=90", "--time=1m30s", "--time=1.5m", "--time= 90 s"],
                          ["--workload=read", "--workload= READ ", "--workload=read,read"],
                          ["--range=0:50%", "--range=:50%", "--range=0%:50 %"],
                          ["--depth=8", "--depths=8", "--depth=08"]):
            first, *others = map(self.run_with, spellings)
            for other in others:
                self.assertEqual(other, first, spellings)

    def test_bad_values_name_the_option_and_the_cause(self):
        for option, cause in [
                ("--depth=0", "1 to 256"), ("--depth=257", "1 to 256"), ("--depth=-1", "1 to 256"),
                ("--depths=", "needs a value"), ("--depths=1,x", "'x'"),
                ("--size=1000", "512-byte blocks"), ("--size=33M", "32 MiB"), ("--size=4q", "unit"),
                ("--time=0", "more than zero"), ("--time=soon", "not a number"),
                ("--max-latency=250", "needs a unit"), ("--workload=reed", "randread"),
                ("--range=50%:10%", "END must be after"), ("--range=5", "START:END"),
                ("--range=0:9T", "past the end"), ("--range=0:500GB", "GiB"),
                ("--commands=nvme", "scsi, ata"), ("--commands=ata", "not an ATA drive"),
                ("--streams=65", "1 to 64"), ("--layout=near", "apart, same"),
                ("--suite=fio", "bonnie"), ("--seed=1e3", "number"), ("--stripe=8", "two drives"),
                ("--write-cache=maybe", "on, off, both"), ("--fua", "workloads that write"),
                ("--output=", "needs a file"), ("--json=yes", "takes no value"),
                ("--probe=starvation", "does not take"), ("--frob", "not an option")]:
            done = self.tagdepth("sweep", "sim:hdd", option, status=2)
            self.assertIn(option.partition("=")[0], done.stderr)
            self.assertIn(cause, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_bad_operands(self):
        (self.folder / "file").touch()
        for words, status, cause in [
                (["frob"], 2, "not a command"), (["sweep"], 2, "needs DEVICE"),
                (["list", "sim:hdd"], 2, "one too many"), (["info"], 2, "needs DEVICE"),
                (["run", "sim:hdd", "--depths=1,2"], 2, "run takes one"),
                (["sweep", "sim:tape"], 2, "no such simulated drive"),
                (["sweep", "sim:hdd,rpm=fast"], 2, "rpm must be a number"),
                (["sweep", "sim:ssd,slc_mib=1e3"], 2, "from 0 to 1000000, with no exponent"),
                (["sweep", "file"], 2, "not a device node"),
                (["sweep", "absent"], 2, "neither a device nor an option"),
                (["sweep", "/dev/absent"], 4, "no such node"),
                (["sweep", "sim:hdd,no_medium=1"], 4, "no medium")]:
            self.assertIn(cause, self.tagdepth(*words, status=status).stderr)

    def test_messages_hold_no_escape_codes(self):
        self.assertNotIn("\033", self.tagdepth("sweep", "\033[2J", status=2).stderr)


class Completion(Case):
    def complete(self, *words):
        script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                  '_tagdepth "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
        return subprocess.check_output(["bash", "-c", script, "-", SOURCE / "completions/tagdepth",
                                        PROGRAM, *words], text=True).split()

    def test_commands_and_options(self):
        self.assertEqual(self.complete("s"), ["sweep", "soak"])
        self.assertEqual(self.complete("hunt", "--pr"), ["--probe"])
        self.assertEqual(self.complete("run", "--pro"), [])
        self.assertEqual(self.complete("run", "--workload", "=", "read,by"), ["read,bystander"])
        self.assertEqual(self.complete("run", "--destroy-data", ""), [])

    def test_values_are_those_that_the_program_takes(self):
        for command, option in [("sweep", "--workload"), ("sweep", "--suite"), ("hunt", "--probe"),
                                ("run", "--write-cache"), ("report", "--format"),
                                ("recommend", "--format"), ("compare", "--format"),
                                ("sweep", "--via")]:
            taken = self.tagdepth(command, option, "?", status=2).stderr.partition("one of ")[2]
            self.assertCountEqual(self.complete(command, option, ""), taken.strip().split(", "))
