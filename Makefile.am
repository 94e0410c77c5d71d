AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(top_srcdir) -I$(top_srcdir)/src \
	-I$(top_builddir)/src $(DEPS_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(SANITIZERS)
ARFLAGS = cr
LDADD = libtagdepth.a $(DEPS_LIBS)

# Everything but the command line, so that tests link what the program links.
noinst_LIBRARIES = libtagdepth.a
libtagdepth_a_SOURCES =

BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST =
EXTRA_PROGRAMS =
TESTS =
check_PROGRAMS =

include cdb/Makemodule.am
include src/core/Makemodule.am
include src/linux/Makemodule.am
include src/sim/Makemodule.am
include src/device/Makemodule.am
include src/dump/Makemodule.am
include src/tags/Makemodule.am
include src/workload/Makemodule.am
include src/analysis/Makemodule.am
include src/sequencer/Makemodule.am
include src/probe/Makemodule.am
include src/result/Makemodule.am
include src/tuning/Makemodule.am
include src/merge/Makemodule.am
include src/compare/Makemodule.am
include src/diagnose/Makemodule.am
include src/report/Makemodule.am
include src/export/Makemodule.am
include src/cli/Makemodule.am
include tests/unit/Makemodule.am
include tests/cli/Makemodule.am
include tests/vm/Makemodule.am
include tests/fuzz/Makemodule.am
include tests/bench/Makemodule.am
include tests/scorecard/Makemodule.am
include tests/install/Makemodule.am

include man/Makemodule.am
include debian/Makemodule.am

EXTRA_DIST += README.md bootstrap

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = completions/tagdepth

dist_doc_DATA = NEWS docs/adding-a-probe.md docs/architecture.md docs/benchmarks.md \
	docs/block-layer.md docs/causes.md docs/compare.md docs/diagnose.md docs/install.md \
	docs/naming.md docs/pasted-identities.md docs/shelf.md \
	docs/development.md docs/experiments.md docs/kernel.md docs/known-quirks.md docs/method.md \
	docs/quirks.md docs/recommend.md docs/reports.md docs/result-format.md \
	docs/result.schema.json docs/safety.md docs/simulator.md docs/stalls.md docs/report.png

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -r {} +

.PHONY: lint
lint: $(BUILT_SOURCES) config.h
	$(srcdir)/.ci/lint -std=gnu11 -I$(abs_top_builddir) $(AM_CPPFLAGS) $(CMOCKA_CFLAGS) $(WARNINGS)
