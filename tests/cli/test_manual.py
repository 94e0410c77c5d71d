"""The manual is short, its links lead somewhere, and its examples are what the program does."""
import platform
import re
import shlex
import subprocess
import unittest

from harness import SOURCE, Case
from manual import BLOCK, COMMAND, PAGES, blocks_of, excerpt, missing_from, rewritten

MOST_PAGES, MOST_WORDS = 14, 24000
MANUAL_PAGES = sorted((SOURCE / "man").glob("*.scd"))


def prose_of(page):
    return BLOCK.sub("", page.read_text())


def anchors_of(page):
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose_of(page), re.M)}


def blocks_in(language):
    return [block for page in PAGES for block in blocks_of(page) if block.language == language]


class Pages(Case):
    def test_the_manual_is_short(self):
        self.assertLessEqual(len(PAGES[1:]), MOST_PAGES)
        self.assertLessEqual(sum(len(page.read_text().split()) for page in PAGES[1:]), MOST_WORDS)

    def test_links_lead_to_a_file_and_a_heading(self):
        for page in PAGES:
            for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose_of(page)):
                target = page.parent / name if name else page
                with self.subTest(page=page.name, link=f"{name}#{anchor}"):
                    self.assertTrue(target.is_file())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_readme_links_every_page(self):
        for page in PAGES[1:]:
            self.assertIn(f"(docs/{page.name})", PAGES[0].read_text())

    def test_other_files_name_only_pages_that_exist(self):
        patterns = ["src/**/*.[ch]", "cdb/*.[ch]", "tests/**/*.py", "data/*", "examples/*", "NEWS"]
        files = [path for pattern in patterns for path in SOURCE.glob(pattern)]
        named = {name for path in files
                 for name in re.findall(r"docs/([\w-]+\.md)", path.read_text())}
        named |= {name for path in [*MANUAL_PAGES, SOURCE / "docs/result.schema.json"]
                  for name in re.findall(r"[\w-]+\.md", path.read_text())}
        self.assertIn("method.md", named)
        self.assertEqual(named - {page.name for page in PAGES}, set())

    def test_every_simulator_key_is_listed(self):
        keys = re.findall(r"(?:X|KEY)\((\w+)[,)]", "".join(
            path.read_text() for path in SOURCE.glob("src/drive/sim/spec.[ch]")))
        listed = re.findall(r"`(\w+)`", (SOURCE / "docs/simulator.md").read_text())
        self.assertIn("read_cliff", keys)
        self.assertEqual(set(keys) - {"name", "member", *listed}, set())


class Examples(Case):
    maxDiff = None

    @unittest.skipUnless(platform.machine() == "x86_64",
                         "other processors may round differently, which changes a simulated run")
    def test_output_is_what_the_program_prints(self):
        for page in PAGES:
            with self.subTest(page.name):
                self.assertEqual(page.read_text(), rewritten(page), "run 'make manual-examples'")

    def test_no_block_escapes_a_check(self):
        for page in PAGES:
            with self.subTest(page.name):
                self.assertNotRegex(prose_of(page), r"```|~~~|<pre|<!--|\n\n( {4}|\t)")
                for block in blocks_of(page):
                    self.assertIn((block.language, block.comment),
                                  [("console", ""), ("console", "show"), ("console", "guest"),
                                   ("sh", ""), ("seq", "")])
                    if block.comment == "guest":
                        self.assertRegex((SOURCE / "tests/vm" / block.argument).read_text(),
                                         rf'missing_from\(.*"{page.name}"\)')

    def test_every_excerpt_shows_something_and_no_command_is_refused(self):
        for block in blocks_in("console"):
            self.assertRegex(COMMAND.sub("", block.text), r"\w", block.text)
            self.assertNotRegex(block.text, r"--help'|command not found|No such file")

    def test_commands_without_output_are_commands_with_known_options(self):
        scripts = [block.text for block in blocks_in("sh")]
        for page in MANUAL_PAGES:
            scripts += re.findall(r"^```\n(.*?)^```", page.read_text(), re.M | re.S)
        for script in scripts:
            subprocess.run(["bash", "-n"], input=script, text=True, check=True)
            for line in script.replace("\\\n", "").splitlines():
                with self.subTest(line):
                    self.assertRegex(line, r"^(\./)?[a-z][\w/.-]*( \S|$)")
                    for words in re.findall(r"(?:^|[ /'])tagdepth ([^|>#']*)", line):
                        self.tagdepth(*shlex.split(words), "--help", seeded=False)

    def test_sequence_files_pass(self):
        self.assertTrue(blocks_in("seq"))
        for block in blocks_in("seq"):
            self.tagdepth("replay", "-", "sim:hdd", "--destroy-data=SIM0001", input=block.text)

    def test_an_excerpt_marks_what_it_leaves_out(self):
        self.assertEqual(excerpt("a\nb\n\nc\nd\n\n", "/[ad]/p"), "a\n...\nd\n")
        self.assertEqual(excerpt("a\nb\n", "/c/p"), "...\n")

    def test_a_guests_output_must_have_the_words_of_its_block(self):
        [block] = [block for block in blocks_of(SOURCE / "docs/errors.md")
                   if block.comment == "guest"]
        self.assertEqual(missing_from(re.sub(r"\d", "7", block.text), "errors.md"), [])
        self.assertTrue(missing_from(block.text.replace("smartd", "udisks"), "errors.md"))
