"""Shell functions and steps that build storage stacks in the guest, on sparse disks."""
import atexit
import random
import shlex
import tempfile

from harness import Step

_images = tempfile.TemporaryDirectory()
atexit.register(_images.cleanup)


def sparse_disks(count, gibibytes=8):
    names = [tempfile.mkstemp(dir=_images.name)[1] for _ in range(count)]
    for name in names:
        with open(name, "wb") as image:
            image.truncate(gibibytes << 30)
    return [f"scsi:{name}" for name in names]


FUNCTIONS = r"""
export DM_DISABLE_UDEV=1 MDADM_NO_UDEV=1
M=2048 # sectors in a MiB
dm() { dmsetup create $1 --noudevsync --table "${*:2}"; dmsetup mknodes $1; }
blank() { dd if=/dev/zero of=$1 bs=64k count=1 oflag=direct status=none; }
# array NUMBER LEVEL MEMBER...: the members hold no superblock, so nothing is left on them.
array() { mdadm -qB /dev/md$1 -l $2 -n $(($# - 2)) --assume-clean --force "${@:3}"; }
mount_ext4() {
    mkfs.ext4 -qF -N 64 -O ^has_journal,^resize_inode,sparse_super2 -E nodiscard $1 $2
    mount -o noinit_itable $1 /mnt; sync
}
scratch() { tagdepth run --scratch /mnt --workload write --time 0.1 "$@"; }
written() { awk '{ sum += $7 } END { print sum }' /sys/block/sd?/stat; }
take_down() {
    umount -q /mnt; losetup -D
    for _ in 1 2 3 4; do
        dmsetup remove_all --noudevsync
        for each in /sys/block/md*; do [ ! -e $each ] || mdadm -qS /dev/${each##*/}; done
    done 2>/dev/null
    for each in /dev/sd?; do partx -d $each; done 2>/dev/null
}
# after_event N COMMAND...: runs the command once the newest job loads /dev/sgN, and says how many
# commands that disk completes from 2 s later on. Returns the job's status.
after_event() {
    local job=$! count; count=$(sysfs $1)/iodone_cnt
    await_load $1 100; "${@:2}"; sleep 2; local early=$(<$count)
    wait $job; local status=$?
    echo late=$(($(<$count) - early))
    return $status
}
# Runs tagdepth with the files of /run/made in /proc, and with a tmpfs named tank shown as ZFS.
with_made_up_proc() {
    unshare -m bash -c 'mkdir -p /run/proc; mount --bind /proc /run/proc
        mount -t tmpfs none /proc; cp -r /run/made/. /proc; mkdir /proc/$$
        ln -s /run/proc/{1,sys,swaps} /proc; ln -s /run/proc/$$/{fdinfo,ns} /proc/$$
        ln -s $$ /proc/self
        sed "s/ - tmpfs tank/ - zfs tank/" /run/proc/$$/mountinfo >/proc/$$/mountinfo
        exec tagdepth "$@"' - "$@"
}
"""
PREPARE = f"""echo {shlex.quote(FUNCTIONS)} >/run/stacks.sh
              modprobe -a ext4 loop raid1 dm-snapshot dm-thin-pool dm-crypt
              echo 1 >/sys/module/dm_thin_pool/parameters/no_space_timeout
"""


def on(build, attempt, status=0):
    """Builds a stack, makes the attempt, and takes the stack down."""
    return Step(f""". /run/stacks.sh; trap take_down EXIT; set -e; {build}
                    set +e; {attempt}""", status)


class RandomStack:
    """Two to four layers on /dev/sda, with other volumes beside each. /dev/sdb has md's members."""

    PLAIN = "partition", "md", "linear", "crypt"
    UNSAFE = "origin", "snapshot", "thin"

    def __init__(self, seed, plain):
        self.random = random.Random(seed)
        self.device, self.size = "/dev/sda", 1000  # MiB
        self.kinds, self.script, self.others = [], [], []
        depth = self.random.randint(2, 4)
        unsafe_at = None if plain else self.random.randrange(depth)
        for level in range(depth):
            kinds = (self.UNSAFE if level == unsafe_at else
                     self.PLAIN if plain else self.PLAIN + self.UNSAFE)
            # The kernel makes partitions only on a disk or an md array.
            whole = not self.kinds or self.kinds[-1] == "md"
            kind = self.random.choice([each for each in kinds if whole or each != "partition"])
            getattr(self, kind)(level)
            self.kinds.append(kind)
        self.plain = plain

    def map(self, name, size, target):
        self.script.append(f"dm {name} 0 $(({size} * M)) {target}")
        return f"/dev/mapper/{name}"

    def part(self, name, start, size):
        return self.map(name, size, f"linear {self.device} $(({start} * M))")

    def add_other(self, device):
        self.script.append(f"dd if=/dev/urandom of={device} bs=1M count=1 conv=fsync status=none")
        self.others.append(device)

    def partition(self, _):
        self.size -= 4
        prefix = self.device + "p" * self.device[-1].isdigit()
        for number, start, size in (1, 1, 1), (2, 2, self.size), (3, 2 + self.size, 1):
            self.script.append(f"addpart {self.device} {number} $(({start} * M)) $(({size} * M))")
        self.add_other(f"{prefix}1")
        self.add_other(f"{prefix}3")
        self.device = f"{prefix}2"

    def linear(self, level):
        self.size -= 2
        self.add_other(self.part(f"before{level}", 0, 1))
        self.add_other(self.part(f"after{level}", 1 + self.size, 1))
        self.device = self.part(f"linear{level}", 1, self.size)

    def md(self, level):
        members = [self.device, f"/dev/sdb{level + 1}"]
        self.random.shuffle(members)
        self.script += [f"addpart /dev/sdb {level + 1} {level << 21} $(({self.size} * M))",
                        f"array {level} 1 {' '.join(members)}"]
        self.device = f"/dev/md{level}"

    def crypt(self, level):
        key = self.random.randbytes(32).hex()
        self.device = self.map(f"crypt{level}", self.size,
                               f"crypt aes-xts-plain64 {key} 0 {self.device} 0")

    def snapshot_pair(self, level):
        self.size -= 16
        store = self.part(f"cow{level}", 0, 16)
        real = self.part(f"real{level}", 16, self.size)
        self.script.append(f"blank {store}")
        snapshot = self.map(f"snapshot{level}", self.size, f"snapshot {real} {store} P 8")
        return snapshot, self.map(f"origin{level}", self.size, f"snapshot-origin {real}")

    def origin(self, level):
        snapshot, self.device = self.snapshot_pair(level)
        self.add_other(snapshot)

    def snapshot(self, level):
        self.device, origin = self.snapshot_pair(level)
        self.add_other(origin)

    def thin(self, level):
        metadata, data = self.part(f"metadata{level}", 0, 4), self.part(f"data{level}", 4, 48)
        self.script.append(f"blank {metadata}")
        pool = self.map(f"pool{level}", 48, f"thin-pool {metadata} {data} 128 0")
        self.script += [f"dmsetup message {pool} 0 create_thin {number}" for number in (0, 1)]
        self.add_other(self.map(f"other{level}", 1, f"thin {pool} 1"))
        self.device = self.map(f"thin{level}", self.size, f"thin {pool} 0")

    def step(self):
        """Says the other volumes' checksums and every status, before --scratch and after it."""
        state = f"""$(sync; dmsetup status >/dev/null; {{ dmsetup status | sort
                      cat /sys/block/md*/md/degraded 2>/dev/null
                      for each in {' '.join(self.others)}; do
                          dd if=$each bs=1M count=1 iflag=direct status=none | cksum
                      done; }} | xargs)"""
        build = "\n".join([*self.script, f"mount_ext4 {self.device} {self.size}M"])
        return on(build, f'echo "before={state}"; scratch >&2; status=$?\n'
                         f'echo "after={state}"; exit $status', None)


def check_random_stacks(test, stacks, finished):
    for stack, done in zip(stacks, finished):
        with test.subTest(" under ".join(stack.kinds)):
            test.assertEqual(done.status, 0 if stack.plain else 3, done)
            test.assertEqual(done.said["after"], done.said["before"], done)
