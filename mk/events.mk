# Event and metric tables: jansson reads them, and cstat's own are embedded.
PACKAGES += libjansson-dev
# These three are loaded on first use, so the build takes only their headers.
PACKAGES += libpfm4-dev libtraceevent-dev libelf-dev

# Linked statically where there is an archive, so that no run pays for loading it.
JANSSON_ARCHIVES = $(patsubst -L%,%/libjansson.a,$(filter -L%,$(LDFLAGS))) \
	$(shell $(CC) $(LDFLAGS) -print-file-name=libjansson.a)
PROJECT_LIBS += $(firstword $(wildcard $(JANSSON_ARCHIVES)) -ljansson)

BUILTIN_TABLES := $(sort $(shell find pmu-events -name '*.json'))
GENERATED += $(BUILD)/generated/builtin_tables.inc

# The bytes of each table's name and text, each ended by a zero. The directories are prerequisites
# so that removing a table counts as a change.
$(BUILD)/generated/builtin_tables.inc: $(BUILTIN_TABLES) $(dir $(BUILTIN_TABLES)) mk/events.mk
	@mkdir -p $(@D)
	$(QUIET)for table in $(BUILTIN_TABLES); do \
		name=$${table#pmu-events/tables/}; printf '%s\0' "$${name%.json}"; \
		sed 's/^ *//' $$table; printf '\0'; \
	done | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@

# A breakpoint's symbol in a position-independent program.
TEST_FILES += $(BUILD)/tests/watched-pie
$(BUILD)/tests/watched-pie: tests/workloads/watched.c
	@mkdir -p $(@D)
	$(QUIET)$(CC) -O2 -fPIE -pie -o $@ $<
