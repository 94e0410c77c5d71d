"""Looks things up in a result. The guest's tests use this too, through a link."""


def point_of(result, workload, depth, queuing=True):
    """The one point of a workload at a depth."""
    [point] = [p for p in result["points"]
               if (p["workload"], p["depth"], p["queuing"]) == (workload, depth, queuing)]
    return point


def found(result):
    """The findings that were found, by probe."""
    return {f["probe"]: f for f in result["findings"] if f["verdict"] == "found"}


def finding_of(result, probe):
    [finding] = [f for f in result["findings"] if f["probe"] == probe]
    return finding


def remedies(result):
    """The value of each remedy, by its setting."""
    return {r["setting"]: r["value"] for r in result["recommendation"]["remedies"]}


def screen_lines(done):
    """As a terminal of 100 columns shows both outputs."""
    return sum(max(1, -(-len(line) // 100)) for line in (done.stderr + done.stdout).splitlines())
