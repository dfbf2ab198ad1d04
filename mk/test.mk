# Tests. A new bats file, unit test or workload needs no line here.
PACKAGES += bats libcmocka-dev python3 locales util-linux procps
ALL_PACKAGES += linux-perf strace hyperfine time libcap2-bin
CORPUS ?= ../shared/corpus
.PHONY: test test-all test-files test-unit test-sanitizers test-peers bench

WORKLOADS := $(patsubst tests/workloads/%.c,$(BUILD)/tests/%,$(wildcard tests/workloads/*.c))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
TEST_FILES += $(WORKLOADS) $(BUILD)/tests/fail_nth.so $(BUILD)/tests/locales/de_DE.UTF-8
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZED = $(SUBMAKE) -s BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g' EXTRA_CFLAGS='$(SANITIZE)' \
	LDFLAGS=-static-libasan
TEST_ENVIRONMENT = CSTAT_BUILD=$(abspath $(BUILD)) CORPUS=$(abspath $(CORPUS)) JOBS=$(JOBS)

# BATS=tests/bats/x.bats picks files, and FILTER=regex tests.
BATS ?= $(wildcard tests/bats/*.bats)

test: test-files ## run the unit tests and the behaviour tests
	+@$(SUBMAKE) -s test-unit
	@$(TEST_ENVIRONMENT) tests/run-bats $(BATS)

# Other parts add prerequisites.
test-all: test-peers test-sanitizers ## run what `make test` leaves out: peers, sanitizers, guest

test-files:
	+@$(SUBMAKE) -s build-test-files

.PHONY: build-test-files
build-test-files: $(BUILD)/cstat $$(TEST_FILES)

test-unit: $(UNIT_TESTS)
	@for test in $^; do $(TEST_ENVIRONMENT) $$test >$$test.log 2>&1 || { cat $$test.log; exit 1; }; \
		echo "$${test##*/}: $$(grep PASSED $$test.log)"; done

test-peers: test-files ## run the tests that need other programs or the corpus
	@$(TEST_ENVIRONMENT) tests/run-bats tests/peers/*.bats

test-sanitizers: test-files ## run the unit and behaviour tests under ASan and UBSan
	+@$(SANITIZED) $(BUILD)/sanitized/cstat test-unit
	@$(TEST_ENVIRONMENT) CSTAT=$(abspath $(BUILD))/sanitized/cstat SANITIZED=1 tests/run-bats $(BATS)

# BENCH='startup repeats' picks some of tests/bench/bench_*.py.
bench: test-files ## measure speed, as ratios against the peers
	@$(TEST_ENVIRONMENT) python3 tests/bench/run.py $(BENCH)

$(BUILD)/libcstat.a: $$(filter-out $(BUILD)/obj/cli/main.o,$$(OBJECTS))
	@rm -f $@
	$(QUIET)$(AR) qcs $@ $^

$(BUILD)/unit/%: tests/unit/%.c $(BUILD)/libcstat.a
	@mkdir -p $(@D)
	$(QUIET)$(COMPILE) $(LDFLAGS) -o $@ $^ -lcmocka $(PROJECT_LIBS)

# Static, so that their counts are theirs alone. One may set WORKLOAD_FLAGS for itself.
WORKLOAD_FLAGS = -static
$(BUILD)/tests/bare_count: WORKLOAD_FLAGS =
$(BUILD)/tests/%: tests/workloads/%.c
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(PROJECT_CPPFLAGS) -std=gnu11 $(WARNINGS) -O2 -pthread -o $@ $< $(WORKLOAD_FLAGS)

$(BUILD)/tests/%.so: tests/preload/%.c
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(PROJECT_CPPFLAGS) -std=gnu11 $(WARNINGS) -O2 -shared -fPIC -o $@ $<

$(BUILD)/tests/locales/%.UTF-8:
	@mkdir -p $(@D)
	$(QUIET)localedef -i $* -f UTF-8 $@
