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
