"""What `bootstrap` and `make deb` ask a package manager for. The package managers are stand-ins."""
import pathlib
import shutil
import subprocess

import harness


class Packages(harness.Case):
    def stand_in(self, name, script):
        (self.folder / name).write_text("#!/bin/sh\n" + script + "\n")
        (self.folder / name).chmod(0o755)

    def fresh_machine(self, manager, status=0):
        """Returns an environment whose PATH has no compiler, and no other package manager."""
        for tool in "sh cat cut dirname env grep xargs echo".split():
            (self.folder / tool).symlink_to(shutil.which(tool))
        self.stand_in("id", "echo 0")
        self.stand_in(manager, f'echo "$@" >>"{self.folder}/asked"; exit {status}')
        return {"PATH": str(self.folder)}

    def bootstrap(self, environment, *sets):
        return subprocess.run([harness.SOURCE / "bootstrap", "install-for", *sets], text=True,
                              env=environment, capture_output=True)

    def asked(self):
        return set((self.folder / "asked").read_text().split())

    def test_dnf_is_given_its_own_names(self):
        done = self.bootstrap(self.fresh_machine("dnf"), "build", "test")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertLessEqual({"install", "json-c-devel", "libuuid-devel", "libcmocka-devel"},
                             self.asked())
        self.assertEqual([name for name in self.asked() if name.endswith("-dev")], [])

    def test_apt_is_given_debians_names(self):
        self.assertEqual(self.bootstrap(self.fresh_machine("apt-get"), "build").returncode, 0)
        self.assertLessEqual({"install", "libjson-c-dev", "uuid-dev"}, self.asked())
        self.assertEqual([name for name in self.asked() if name.endswith("-devel")], [])

    def test_a_failure_of_dnf_names_the_repositories(self):
        done = self.bootstrap(self.fresh_machine("dnf", status=1), "build")
        self.assertEqual(done.returncode, 1)
        self.assertIn("CRB and EPEL", done.stderr)

    def test_a_set_that_needs_debian_is_not_given_to_dnf(self):
        done = self.bootstrap(self.fresh_machine("dnf"), "deb")
        self.assertEqual(done.returncode, 1)
        self.assertIn("needs Debian", done.stderr)
        self.assertFalse((self.folder / "asked").exists())

    def test_make_deb_installs_what_it_needs_first(self):
        environment = self.fresh_machine("apt-get", status=1)
        # With -o, make does not try to bring its Makefile up to date.
        subprocess.run([shutil.which("make"), "-o", "Makefile", "deb"], env=environment,
                       cwd=pathlib.Path(harness.PROGRAM).parent, capture_output=True)
        self.assertLessEqual({"debhelper", "build-essential"}, self.asked())
