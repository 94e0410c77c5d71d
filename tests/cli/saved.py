"""Results to feed to the subcommands that read them."""
import functools
import json
import subprocess
import tempfile

from harness import PROGRAM, SEED_OFFSET, Case

FORMATS = ["text", "json", "udev", "freebsd", "linux"]
CONSENT = "--destroy-data=SIM0001"


@functools.cache
def measured(*words):
    """The text of a simulated run, which is made once."""
    seed = () if "--seed" in words else ("--seed", str(1 + SEED_OFFSET))
    with tempfile.TemporaryDirectory() as folder:
        return subprocess.run([PROGRAM, *words, *seed, "--json"], capture_output=True, text=True,
                              cwd=folder, timeout=300).stdout


def real(*words, adapter=None, **device):
    """A simulated run that passes for a real one, with other values in `device`."""
    result = json.loads(measured(*words))
    result["device"].update(device, simulated=False)
    if {"model", "firmware"} & set(device):
        del result["device"]["inquiry_model"], result["device"]["inquiry_firmware"]
    if adapter is not None:
        result["path"]["adapter"] = adapter
    return result


def sweep(settings="", *options, **changes):
    return real("sweep", "sim:hdd" + (settings and "," + settings), *options, **changes)


def lossy(depth):
    """A run on a drive that loses large writes at any depth."""
    return real("run", "sim:hdd,size_kib=64,effect=loss", "--workload", "write", "--size", "128k",
                "--depth", str(depth), CONSENT)


def active(rules):
    """The lines of a udev file that are not comments."""
    return [line for line in rules.splitlines() if line and not line.startswith("#")]


class SavedCase(Case):
    def save(self, *results):
        """Writes each result to a file of its own, and returns their names."""
        names = [f"{number}.json" for number in range(len(results))]
        for name, result in zip(names, results):
            (self.folder / name).write_text(json.dumps(result))
        return names

    def export(self, form, *results):
        return self.tagdepth("recommend", "--format", form, *self.save(*results)).stdout

    def rows(self, *results):
        return json.loads(self.export("json", *results))["models"]

    def row(self, *results):
        [row] = self.rows(*results)
        return row

    def assert_has(self, row, **expected):
        self.assertEqual({key: row[key] for key in expected}, expected, row)
