# Writers and plug-ins.
PREFIX ?= /usr/local
PLUGINDIR ?= $(PREFIX)/lib/cstat/outputs
.PHONY: check-plugin-directory

# Rewritten only when the directory changes, and then one object is rebuilt.
PLUGIN_HEADER := $(BUILD)/generated/plugin_directory.h
$(BUILD)/obj/outputs/plugins.o $(BUILD)/lint/outputs/plugins.ok: $(PLUGIN_HEADER)
$(PLUGIN_HEADER): check-plugin-directory
	@mkdir -p $(@D)
	@line='#define PLUGIN_DIRECTORY "$(PLUGINDIR)"'; \
		[ "$$(cat $@ 2>/dev/null)" = "$$line" ] || echo "$$line" >$@

# Independent parsers for what the writers print.
PACKAGES += python3-jsonschema python3-markdown-it python3-prometheus-client
ALL_PACKAGES += python3-pandas libcap2-bin
.PHONY: test-viewers

# It lies beside cstat, so that the sanitized build has its own.
TEST_FILES += $(BUILD)/feed-writers
test-unit: | $(BUILD)/feed-writers
$(BUILD)/feed-writers: tests/writers/feed.c $(BUILD)/libcstat.a
	$(QUIET)$(COMPILE) $(LDFLAGS) -o $@ $^ $(PROJECT_LIBS)

test-viewers: test-files ## open sheets in LibreOffice and reports in Chromium (installs both)
	@scripts/install-packages chromium libreoffice-calc fonts-dejavu-core
	@$(TEST_ENVIRONMENT) tests/run-bats tests/viewers/*.bats
