# Event and metric tables: jansson reads them, and cstat's own are embedded.
PACKAGES += libjansson-dev

# Linked statically where there is an archive, so that no run pays for loading it.
JANSSON_ARCHIVES = $(patsubst -L%,%/libjansson.a,$(filter -L%,$(LDFLAGS))) \
	$(shell $(CC) $(LDFLAGS) -print-file-name=libjansson.a)
PROJECT_LIBS += $(firstword $(wildcard $(JANSSON_ARCHIVES)) -ljansson)

BUILTIN_TABLES := $(sort $(wildcard pmu-events/tables/*.json))
GENERATED += $(BUILD)/generated/builtin_tables.inc

# The bytes of each table's name and text, each ended by a zero. The directory is a prerequisite
# so that removing a table counts as a change.
$(BUILD)/generated/builtin_tables.inc: $(BUILTIN_TABLES) $(wildcard pmu-events/tables) mk/tables.mk
	@mkdir -p $(@D)
	$(QUIET)for table in $(BUILTIN_TABLES); do \
		printf '%s\0' "$$(basename $$table .json)"; sed 's/^ *//' $$table; printf '\0'; \
	done | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@
