# `make` builds build/cstat; `make help` lists the other targets. The parts are in mk/.

BUILD ?= build
CFLAGS ?= -O2 -g
JOBS ?= $(shell nproc)

FOLDERS := util pmu-events stat sources aggr metrics shadow display outputs synth measure compare \
	trace cli
SOURCES := $(sort $(shell find $(FOLDERS) -name '*.c' ! -name '*.bpf.c'))
OBJECTS = $(SOURCES:%.c=$(BUILD)/obj/%.o)

# Callbacks share signatures and tables leave members zero, so those two warnings are off.
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
	-Wundef -Wno-unused-parameter -Wno-missing-field-initializers
# The second makes __u64 a long long on ppc64le too.
PROJECT_CPPFLAGS = -D_GNU_SOURCE -D__SANE_USERSPACE_TYPES__ -I. -Iinclude -I$(BUILD)/generated
PROJECT_CFLAGS = -std=gnu11 -fno-math-errno $(WARNINGS) $(EXTRA_CFLAGS)
# Lazy binding would grow the launcher by 0.4 MB, and with it the least peak memory of a command.
PROJECT_LDFLAGS = -Wl,-z,now
PROJECT_LIBS = -lm
COMPILE = $(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(PROJECT_CFLAGS) $(CFLAGS)
LINK = $(CC) $(PROJECT_CFLAGS) $(CFLAGS) $(PROJECT_LDFLAGS) $(LDFLAGS)
# Runs a target's work in parallel, and after `make deps` in `make deps test`.
# Its recipes start with +, or `make -j` would not share its jobs with it.
SUBMAKE = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
QUIET = $(if $(V),,@echo "  $@";)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDEXPANSION:
.PHONY: all run clean help

# Each part may add to these, and to the variables above.
GENERATED :=     # files that sources include or embed
PACKAGES :=      # what `make run` and `make test` need
ALL_PACKAGES :=  # what `make test-all lint bench` need besides
TEST_FILES :=    # what the bats tests need built
include $(sort $(wildcard mk/*.mk))

all: ## build build/cstat
	+@$(SUBMAKE) -s $(BUILD)/cstat

$(BUILD)/cstat: $(OBJECTS)
	$(QUIET)$(LINK) -o $@ $^ $(PROJECT_LIBS) $(LDLIBS)

$(BUILD)/obj/%.o: %.c | $$(GENERATED)
	@mkdir -p $(@D)
	$(QUIET)$(COMPILE) -MMD -MP -c -o $@ $<

run: all ## count five runs of gzip
	@cp $(BUILD)/cstat $(BUILD)/sample
	$(BUILD)/cstat -r 5 --table gzip -k -f $(BUILD)/sample

clean: ## remove what was built
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' Makefile mk/*.mk | expand -t 16

-include $(OBJECTS:.o=.d)
