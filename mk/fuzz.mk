# libFuzzer targets: tests/fuzz/NAME.c, with its seeds in tests/fuzz/seeds/NAME/.
ALL_PACKAGES += clang libclang-rt-dev
.PHONY: fuzz test-fuzz fuzz-all

# FUZZ='config reader' picks targets.
FUZZ ?= $(patsubst tests/fuzz/%.c,%,$(wildcard tests/fuzz/*.c))
FUZZ_SECONDS ?= 600
FUZZED = $(SUBMAKE) -s BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g1' \
	EXTRA_CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' fuzz-all

test-all: test-fuzz

test-fuzz: ## run each fuzz target briefly, from a fixed seed
	@rm -rf $(BUILD)/fuzz/found
	+@$(FUZZED) FUZZ_FLAGS='-seed=1 -runs=10000 -max_total_time=15'

fuzz: ## run each fuzz target for FUZZ_SECONDS
	+@$(FUZZED) FUZZ_FLAGS='-max_total_time=$(FUZZ_SECONDS)'

fuzz-all: $(FUZZ:%=fuzz-run-%)

# New inputs and any that fail are kept beside the program, never among the seeds.
fuzz-run-%: $(BUILD)/targets/%
	@mkdir -p $(BUILD)/found/$*
	@$< $(FUZZ_FLAGS) -timeout=20 -artifact_prefix=$<- $(BUILD)/found/$* \
		$(wildcard tests/fuzz/seeds/$*) >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "fuzz $*: $$(grep '^Done' $<.log)"

.PRECIOUS: $(BUILD)/targets/%
$(BUILD)/targets/%: tests/fuzz/%.c $(BUILD)/libcstat.a
	@mkdir -p $(@D)
	$(QUIET)$(COMPILE) -fsanitize=fuzzer -o $@ $^ $(PROJECT_LIBS)
