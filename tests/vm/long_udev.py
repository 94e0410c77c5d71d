"""Default sweeps, as far as a depth that udev sets."""
from harness import Case
from rules import CLIFF_DISKS, cliff_test


class WholeSweeps(Case):
    disks = CLIFF_DISKS
    test_rule_reaches_only_its_model = cliff_test("", exact=True)
