# Lint. Each C file has a stamp, so a second run checks only what changed.
ALL_PACKAGES += clang clang-format clang-tidy shellcheck flake8 mypy
.PHONY: lint format lint-all lint-format lint-shell lint-python lint-includes

C_FILES = $(shell find $(FOLDERS) include tests $(wildcard examples) -name '*.[ch]')
LINTED_C = $(filter-out %.h %.bpf.c,$(C_FILES))
LINT_STAMPS = $(LINTED_C:%.c=$(BUILD)/lint/%.ok)
SCRIPTS = $(shell grep -rlE '^.!.*(bash|/sh)$$' .ci scripts tests)
SHELL_FILES = $(SCRIPTS) $(shell find tests completions -name '*.bats' -o -name '*.bash')
PYTHON_FILES = $(shell find scripts tests -name '*.py')
# Bounds the analyzer's search in each function, which would otherwise take most of CI's time.
ANALYZER_FLAGS = -Xclang -analyzer-config -Xclang max-nodes=20000

lint: ## check format, warnings under gcc and clang, the analyzer, scripts and the include rule
	+@$(SUBMAKE) -s -k lint-all

lint-all: lint-format lint-shell lint-python lint-includes $(LINT_STAMPS)

format: ## format the C files
	@clang-format -i $(C_FILES)

lint-format:
	clang-format --dry-run -Werror $(C_FILES)

lint-shell:
	shellcheck -x $(SHELL_FILES)

lint-python:
	/usr/bin/python3 -m flake8 --max-line-length 100 $(PYTHON_FILES)
	/usr/bin/python3 -m mypy --strict --no-error-summary --cache-dir $(BUILD)/mypy scripts

lint-includes:
	scripts/check_includes.py $(FOLDERS)

# gcc needs the optimizer for some of its warnings.
$(BUILD)/lint/%.ok: %.c .clang-tidy | $$(GENERATED)
	@mkdir -p $(@D)
	gcc $(PROJECT_CPPFLAGS) $(PROJECT_CFLAGS) -O2 -Werror -MMD -MP -MT $@ -MF $(@:.ok=.d) \
		-S -o /dev/null $<
	clang $(PROJECT_CPPFLAGS) $(PROJECT_CFLAGS) -Werror -fsyntax-only $<
	clang-tidy --quiet $< -- $(PROJECT_CPPFLAGS) -std=gnu11 $(ANALYZER_FLAGS) >$@.log 2>&1 || \
		{ grep -A2 'error:' $@.log; echo "more in $@.log"; false; }
	@touch $@

-include $(LINT_STAMPS:.ok=.d)
