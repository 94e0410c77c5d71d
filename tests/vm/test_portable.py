"""The portable download, in a guest that has only busybox and the kernel's modules."""
import contextlib
import json
import os
import pathlib
import shutil
import subprocess
import tempfile
import unittest

from harness import BOOT_SECONDS, HERE, KERNEL, PROGRAM, Drive, _Server

CACHE = pathlib.Path(os.environ.get("XDG_CACHE_HOME") or pathlib.Path.home() / ".cache")
KERNEL_FILES = CACHE / "scsi-guest" / KERNEL

# The output goes to the second serial port, apart from the kernel's messages.
INIT = """#!/bin/busybox sh
/bin/busybox --install -s /bin
mkdir -p /dev /proc /sys
mount -t devtmpfs none /dev; mount -t proc none /proc; mount -t sysfs none /sys
exec >/dev/ttyS1 2>&1
for module in /modules/*; do insmod $module; done
for _ in $(seq 200); do [ -e /dev/sda ] && break; sleep 0.1; done
echo "libraries=$(find / -xdev -name '*.so*' | wc -l)"
mkdir '/my tools' && tar -C '/my tools' -xzf /download.tar.gz
ln -s '/my tools/download/tagdepth' /bin
tagdepth sweep /dev/sda --workload randread --depth 1,8 --json >/result.json 2>/errors
echo "sweep=$?"
cat /result.json /errors
{ printf '\\377\\376'; sed 's/./&~/g' /result.json | tr -d '\\n' | tr '~' '\\0'; } >/utf-16.json
tagdepth report /utf-16.json >/report.txt
echo "report=$(grep -c SPINDLE-7200 /report.txt)"
sleep 0.5; poweroff -f
"""


def make_initramfs(folder):
    tree = folder / "tree"
    for name in "bin", "modules":
        (tree / name).mkdir(parents=True)
    shutil.copy("/bin/busybox", tree / "bin")
    subprocess.run([HERE.parents[1] / "debian/portable/pack", PROGRAM, tree / "download"],
                   check=True, stdout=subprocess.DEVNULL)
    [release] = os.listdir(KERNEL_FILES / "lib/modules")
    loads = subprocess.check_output(
        ["modprobe", "-d", KERNEL_FILES, "-S", release, "-a", "--show-depends", "sg", "sd_mod",
         "virtio_pci", "virtio_scsi"], text=True).splitlines()
    modules = dict.fromkeys(line.split()[1] for line in loads if line.startswith("insmod"))
    for order, module in enumerate(modules):
        (tree / f"modules/{order:02}.ko").write_bytes(
            subprocess.check_output(["xz", "-dcf", module]))
    (tree / "init").write_text(INIT)
    (tree / "init").chmod(0o755)
    subprocess.run("find . | cpio --quiet -o -H newc >../initrd", shell=True, cwd=tree, check=True)


def boot(folder, port):
    """Unlike tests/vm/guest, this shares none of the host's files."""
    subprocess.run(
        ["qemu-system-x86_64", "-accel", "tcg", "-cpu", "max", "-m", "512", "-nodefaults",
         "-nic", "none", "-display", "none", "-no-reboot", "-serial", "file:console",
         "-serial", "file:output", "-kernel", next(KERNEL_FILES.glob("boot/vmlinuz-*")),
         "-initrd", "initrd", "-append", "console=ttyS0 quiet panic=-1 mitigations=off",
         "-blockdev", "node-name=d,driver=iscsi,transport=tcp,lun=0,"
         f"portal=127.0.0.1:{port},target=iqn.2000-01.test:drive",
         "-device", "virtio-scsi-pci", "-device", "scsi-generic,drive=d"],
        cwd=folder, check=True, timeout=BOOT_SECONDS)
    return (folder / "output").read_text()


class Portable(unittest.TestCase):
    def test_the_download_sweeps_a_disk(self):
        with contextlib.ExitStack() as cleanup:
            folder = pathlib.Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
            if not (KERNEL_FILES / "initrd").exists():
                subprocess.run([HERE / "guest", "-k", KERNEL, "true"], cwd=folder, check=True)
            make_initramfs(folder)
            server = _Server(Drive(), cleanup)
            output = boot(folder, server.disk.split(":")[1].removeprefix("iscsi@"))
            record = server.next_step({})
            seen = output + (folder / "console").read_text()[-2000:]
        self.assertIn("libraries=0", output, seen)
        # On a busy host the timing may be too uneven for a verdict.
        self.assertRegex(output, r"sweep=[05]\n", seen)
        self.assertRegex(output, r"report=[1-9]", seen)
        [result] = [json.loads(line) for line in output.splitlines() if line.startswith("{")]
        self.assertTrue(result["complete"])
        self.assertEqual({point["depth"] for point in result["points"]}, {1, 8})
        self.assertEqual((max(record["arrivals_by_depth"]), record["writes"]), (8, 0))
