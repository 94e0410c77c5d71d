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
include src/drive/linux/Makemodule.am
include src/drive/sim/Makemodule.am
include src/drive/device/Makemodule.am
include src/logs/dump/Makemodule.am
include src/load/tags/Makemodule.am
include src/load/workload/Makemodule.am
include src/load/sequence/Makemodule.am
include src/judge/analysis/Makemodule.am
include src/load/sequencer/Makemodule.am
include src/load/search/Makemodule.am
include src/judge/probe/Makemodule.am
include src/judge/result/Makemodule.am
include src/load/tuning/Makemodule.am
include src/judge/merge/Makemodule.am
include src/judge/compare/Makemodule.am
include src/logs/diagnose/Makemodule.am
include src/watch/Makemodule.am
include src/output/report/Makemodule.am
include src/output/export/Makemodule.am
include src/apply/Makemodule.am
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

unitdir = $(prefix)/lib/systemd/system
unit_DATA = tagdepth-watch.service
EXTRA_DIST += data/tagdepth-watch.service.in
CLEANFILES += tagdepth-watch.service
tagdepth-watch.service: data/tagdepth-watch.service.in Makefile
	$(AM_V_GEN)sed 's|@bindir[@]|$(bindir)|' $(srcdir)/data/tagdepth-watch.service.in >$@

dist_doc_DATA = NEWS docs/errors.md docs/stalls.md docs/shelf.md docs/patch.md \
	docs/safety.md docs/diagnosis.md docs/method.md docs/quirks.md docs/sequences.md \
	docs/results.md docs/simulator.md docs/figures.md docs/install.md docs/development.md \
	docs/report.png docs/result.schema.json

examplesdir = $(docdir)/examples
dist_examples_DATA = examples/crucial-m500-trim.seq \
	examples/dmesg-aborted-write.txt \
	examples/dmesg-errors.txt \
	examples/liteon-large-write.seq \
	examples/samsung-840-log.seq \
	examples/samsung-860-on-ati.seq \
	examples/samsung-pm883-trim.seq \
	examples/sandisk-large-trim.seq \
	examples/satadom-log-directory.seq \
	examples/seagate-flush.seq \
	examples/seagate-large-write.seq \
	examples/supersspeed-trim.seq

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -r {} +

.PHONY: lint
lint: $(BUILT_SOURCES) config.h
	$(srcdir)/.ci/lint -std=gnu11 -I$(abs_top_builddir) $(AM_CPPFLAGS) $(CMOCKA_CFLAGS) $(WARNINGS)
