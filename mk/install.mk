# Installing and packaging.
PREFIX ?= /usr/local
# zsh and dash leave the tilde in PREFIX=~/.local to the program.
override PREFIX := $(patsubst ~/%,$(HOME)/%,$(PREFIX))
override DESTDIR := $(patsubst ~/%,$(HOME)/%,$(DESTDIR))
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/cstat
# To be put on PATH. Its perf is a copy, since some callers resolve a link before they run it.
PERFDIR ?= $(PREFIX)/lib/cstat/bin
ZSHDIR ?= $(DATADIR)/zsh/site-functions
# A directory with copies or archives of the vendors' repositories, for machines that are offline.
VENDOR_TABLES ?=
override VENDOR_TABLES := $(patsubst ~/%,$(HOME)/%,$(VENDOR_TABLES))
TABLESDIR = $(DATADIR)/cstat/pmu-events
# The manual's options come from this program's --help; a cross build names a native one.
HELP_CSTAT ?= $(BUILD)/cstat

PACKAGES += scdoc curl
ALL_PACKAGES += build-essential debhelper lintian git man-db zsh fish bash-completion
.PHONY: man install uninstall dist deb

VERSION := $(shell sed -n 's/.*CSTAT_VERSION "\(.*\)"/\1/p' util/version.h)
MAN_PAGES := $(patsubst docs/man/%.scd,$(BUILD)/man/%,$(wildcard docs/man/*.scd))
DOCS := README.md LICENSE $(wildcard docs/*.* examples/*.*)
TEST_FILES += $(MAN_PAGES)

# Calls the function $1 with each data file and its destination, which may hold spaces.
each_data_file = $(call $1,include/cstat/output.h,$(INCLUDEDIR)/cstat/output.h) \
	$(call $1,completions/cstat.bash,$(DATADIR)/bash-completion/completions/cstat) \
	$(call $1,completions/cstat.zsh,$(ZSHDIR)/_cstat) \
	$(call $1,completions/cstat.fish,$(DATADIR)/fish/vendor_completions.d/cstat.fish) \
	$(foreach page,$(MAN_PAGES),$(call $1,$(page),$(MANDIR)/man1/$(notdir $(page)))) \
	$(foreach doc,$(DOCS),$(call $1,$(doc),$(DOCDIR)/$(doc)))
install_file = install -D -m 644 $1 '$(DESTDIR)$2';
remove_file = rm -f '$(DESTDIR)$2';

man: ## build the man pages
	+@$(SUBMAKE) -s $(MAN_PAGES)

$(BUILD)/man/%: docs/man/%.scd scripts/fill-man-page $(HELP_CSTAT)
	@mkdir -p $(@D)
	$(QUIET)scripts/fill-man-page $(HELP_CSTAT) $< >$@.scd && scdoc <$@.scd >$@

install: ## install under PREFIX (/usr/local), staged under DESTDIR
	+@$(SUBMAKE) -s $(BUILD)/cstat $(MAN_PAGES)
	$(if $(VENDOR_TABLES),scripts/install-vendor-tables '$(VENDOR_TABLES)' '$(DESTDIR)$(TABLESDIR)')
	install -D -m 755 $(BUILD)/cstat '$(DESTDIR)$(BINDIR)/cstat'
	install -D -m 755 $(BUILD)/cstat '$(DESTDIR)$(PERFDIR)/perf'
	install -d '$(DESTDIR)$(PLUGINDIR)'
	@set -e; $(call each_data_file,install_file)

uninstall: ## remove what `make install` put there
	rm -f '$(DESTDIR)$(BINDIR)/cstat' '$(DESTDIR)$(PERFDIR)/perf'
	@set -e; $(call each_data_file,remove_file)
	@for copy in intel-perfmon arm-telemetry arm-data perfspect; do \
		rm -rf '$(DESTDIR)$(TABLESDIR)'/$$copy; done
	@for directory in '$(TABLESDIR)' '$(DATADIR)/cstat' \
		'$(PERFDIR)' '$(PLUGINDIR)' '$(PREFIX)/lib/cstat' '$(INCLUDEDIR)/cstat' '$(DOCDIR)/docs' \
		'$(DOCDIR)/examples' '$(DOCDIR)'; do rmdir '$(DESTDIR)'"$$directory" 2>/dev/null || true; done

dist: ## pack the last commit as build/cstat-VERSION.tar.gz
	@mkdir -p $(BUILD)
	git archive --prefix=cstat-$(VERSION)/ -o $(BUILD)/cstat-$(VERSION).tar.gz HEAD

# In a copy, since dpkg-buildpackage cleans its directory and writes to the one above.
deb: dist ## build a Debian package of the last commit in build/deb/
	rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb
	tar -C $(BUILD)/deb -xf $(BUILD)/cstat-$(VERSION).tar.gz
	tables=$(if $(VENDOR_TABLES),$$(realpath -e -- '$(VENDOR_TABLES)')) && \
		cd $(BUILD)/deb/cstat-$(VERSION) && \
		env -u MAKEFLAGS -u MAKELEVEL VENDOR_TABLES="$$tables" dpkg-buildpackage -b -us -uc
