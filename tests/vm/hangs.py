"""Ends runs on several libata drives with a hang, and checks what each leaves behind."""
import dataclasses

from harness import BRISK, Drive, Step

SETTINGS = """settings() (
                  cd $(sysfs $1)
                  echo $(cat timeout scsi_disk/*/cache_type) \\
                       $(cd block/*/queue; cat scheduler nr_requests max_sectors_kb read_ahead_kb)
              )"""
LARGE_READ = "sg_raw -r 1m -o /dev/null /dev/sg$node 28 0 0 0 0 0 0 8 0 0 &>/dev/null"


@dataclasses.dataclass(frozen=True)
class Run:
    via: str
    killed: bool
    drops_ncq: bool  # three errors come first, so that the hang is the fourth
    depth: int  # queue_depth before the run, which raises it to 16 if it is lower
    baseline: bool = False  # the hang comes while the run has NCQ off

    def drive(self, node):
        hang = dict(hang_from=0.5, hang_to=0.51) if self.baseline else dict(hang_depth=8)
        return Drive("libata", serial=f"HANG{node}", gigabytes=1, hang_all=1, size_limit_kib=512,
                     **hang, **BRISK)

    def script(self, node):
        # Commands that stay outstanding while none completes show that the drive has hung.
        kill = """await_load $node 20; done=$(sysfs $node)/iodone_cnt
                  await 'count=$(<$done); sleep 1
                         (( $(<$done) == count && $(<$(sysfs $node)/device_busy) ))'
                  kill -KILL $!"""
        return f"""(set +m; node={node}; queue=$(echo $(sysfs $node)/block/*/queue)
                    for try in {"1 2 3" * self.drops_ncq}; do {LARGE_READ}; done; sleep 1
                    echo {self.depth} >$(sysfs $node)/queue_depth; echo 6 >$(sysfs $node)/timeout
                    echo 256 >$queue/max_sectors_kb; echo 32 >$queue/read_ahead_kb
                    echo before$node=$(settings $node)
                    tagdepth run /dev/sg$node --workload randwrite --write-cache off --time 40 \\
                        --depth {"off" if self.baseline else "16 --raise-depth"} --via {self.via} \\
                        --destroy-data HANG$node --allow-nonblank >/dev/null &
                    {kill * self.killed}
                    wait $!; echo status$node=$?
                    flock -w 150 /dev/sg$node true; sleep 1
                    echo after$node=$(settings $node); say_depth depth$node $node
                    tagdepth info /dev/sg$node --json >/run/info$node) &"""

    def check(self, case, node, done):
        said, info, record = done.said, done.results[node], done.records[node]
        # Any depth above 1 would turn NCQ on again.
        depth = 1 if self.drops_ncq and self.depth < 16 else self.depth
        case.assertEqual(int(said[f"status{node}"]), 137 if self.killed else 4)
        case.assertGreater(record["events"]["resets"], 0)
        case.assertEqual(said[f"after{node}"], said[f"before{node}"])
        case.assertEqual((int(said[f"depth{node}"]), info["path"]["ncq"], record["wce"]),
                         (depth, not self.drops_ncq, 1))


def drives(runs):
    return [run.drive(node) for node, run in enumerate(runs)]


def hang_all(runs):
    return Step("\n".join([SETTINGS, *(run.script(node) for node, run in enumerate(runs)), "wait",
                           *(f"cat /run/info{node}" for node in range(len(runs)))]))


def check_all(case, runs, done):
    for node, run in enumerate(runs):
        with case.subTest(run):
            run.check(case, node, done)
