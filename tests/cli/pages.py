"""Takes reports apart, as a spreadsheet or a browser would."""
import csv
import io
import re
from xml.etree import ElementTree

from harness import Case

MEASURE = re.compile(r"([\d.]+) +(?:±|\+-)(\d+)%")


def row(text, label):
    """The first line of a table that starts with `label`."""
    return re.search(rf"^ *{re.escape(str(label))}  .*", text, re.MULTILINE)[0]


def measures(line):
    """Each figure of a row, with its interval in percent."""
    return [(float(figure), int(percent)) for figure, percent in MEASURE.findall(line)]


def unwrapped(text):
    return " ".join(text.split())


def words_of(element):
    return "".join(element.itertext())


class ReportCase(Case):
    def save(self, name, *words, status=0, seed=1):
        """Measures into a file, and returns the whole text that was printed meanwhile."""
        return self.tagdepth(*words, "--seed", seed, "--output", name, "--verbose",
                             status=status).stdout

    def text(self, *files):
        return self.tagdepth("report", *files).stdout

    def rows(self, *files):
        done = self.tagdepth("report", *files, "--format", "csv")
        return list(csv.DictReader(io.StringIO(done.stdout), strict=True))

    def page(self, *files):
        """Parsed as XML, so that a stray or unclosed tag is an error."""
        html = self.tagdepth("report", *files, "--format", "html").stdout
        return ElementTree.fromstring(re.sub(r"(<meta [^>]*)>", r"\1/>", html))

    def section(self, page, title):
        [section] = [s for s in page.iter("section") if s.findtext("h2") == title]
        return section

    def assert_fits(self, text):
        for line in text.splitlines():
            self.assertLessEqual(len(line), 100, line)
            self.assertEqual(line, line.rstrip())
