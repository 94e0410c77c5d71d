"""The manual's pages and their examples. Run it to rewrite the output that they show.

Each block of a page is fenced, and has one of these languages:

console  Lines that start with "$ " are run, and the rest is what they print. All such blocks of a
         page run in one shell, in a folder that holds only `examples`. A comment on the line above
         the block changes that:
           <!-- show: SCRIPT -->  Of each command's output, only the lines that `sed -n SCRIPT`
                                  prints are shown. "..." stands for the others.
           <!-- guest: FILE -->   The output needs a real kernel, and that file in tests/vm
                                  checks it. It is not rewritten.
sh       Commands without their output. They are not run, but tagdepth must take their options.
seq      A sequence file, which must pass on a simulated drive.
"""
import dataclasses
import os
import pathlib
import re
import subprocess
import tempfile

from harness import PROGRAM

SOURCE = pathlib.Path(__file__).resolve().parents[2]
PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
BLOCK = re.compile(r"^(?:<!-- (\w+): ([^\n]*) -->\n)?```(\w*)\n(.*?)^```\n", re.M | re.S)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*\n)", re.M)
END_OF_OUTPUT = "\f"


@dataclasses.dataclass
class Block:
    comment: str
    argument: str
    language: str
    text: str
    span: tuple

    @property
    def is_run(self):
        return self.language == "console" and self.comment != "guest"


def blocks_of(page):
    return [Block(*match.groups(""), match.span(4)) for match in BLOCK.finditer(page.read_text())]


def excerpt(output, script):
    """The lines that the sed script prints, with "..." for any others that are not blank."""
    printed = subprocess.run(["sed", "-n", script], input=output, capture_output=True, text=True,
                             check=True).stdout.splitlines()
    shown = []
    for line in output.splitlines():
        if printed[:1] == [line]:
            shown.append(printed.pop(0))
        elif line and shown[-1:] != ["..."]:
            shown.append("...")
    return "\n".join(shown).strip("\n").replace("\n\n...", "\n...") + "\n" if shown else ""


def run_commands(commands):
    """What each command prints, on standard output and standard error together."""
    script = 'tagdepth() { "$PROGRAM" "$@"; }\n' + "".join(
        f"{command}status=$?; printf '{END_OF_OUTPUT}'; (exit $status)\n" for command in commands)
    with tempfile.TemporaryDirectory() as folder:
        pathlib.Path(folder, "examples").symlink_to(SOURCE / "examples")
        done = subprocess.run(["bash", "-c", script], cwd=folder, encoding="utf-8", timeout=300,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                              env={**os.environ, "PROGRAM": PROGRAM, "LC_ALL": "C.UTF-8"})
    return done.stdout.split(END_OF_OUTPUT)


def rewritten(page):
    """The page's text, with the output that the program gives now."""
    blocks = [block for block in blocks_of(page) if block.is_run]
    outputs = iter(run_commands([command for block in blocks
                                 for command in COMMAND.findall(block.text)]))
    old, new, done = page.read_text(), "", 0
    for block in blocks:
        new += old[done:block.span[0]]
        done = block.span[1]
        for command in COMMAND.findall(block.text):
            new += "$ " + command + excerpt(next(outputs), block.argument or "p")
    return new + old[done:]


def without_figures(text):
    """The words of a text, for output whose figures, disk names and line breaks vary."""
    return " ".join(re.sub(r"\d[\d.,]*(\s+m?s\b)?|\bsd[a-z]\b", "N", text).split())


def missing_from(output, page):
    """The parts of a page's one block from a guest that the output lacks."""
    [block] = [block for block in blocks_of(SOURCE / "docs" / page) if block.comment == "guest"]
    parts = COMMAND.sub("", block.text).split("...")
    return [part for part in parts if without_figures(part) not in without_figures(output)]


if __name__ == "__main__":
    for each in PAGES:
        each.write_text(rewritten(each))
