# The tests that run in an emulated arm64 machine, which has a PMU driver and two sockets.
ALL_PACKAGES += qemu-system-arm gcc-aarch64-linux-gnu libc6-dev-arm64-cross cpio
.PHONY: test-guest guest-files lint-guest

# Debian's arm64 packages: the sysroot, and what a case may ask to have in the guest. The pattern
# brings a second, newer kernel where the distribution has one.
GUEST_PACKAGES := busybox-static bash python3 linux-perf strace valgrind binutils linux-image-cloud-arm64 \
	'?name(^linux-image-6\.12-cloud-arm64$$)' \
	libjansson-dev libpfm4-dev libelf-dev libtraceevent-dev libbpf-dev libxxhash-dev
GUEST_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/cstat/guest
GUEST_TREE = $(GUEST_CACHE)/tree-$(firstword $(shell echo $(GUEST_PACKAGES) | cksum))
GUEST_CC ?= $(filter ccache,$(CC)) aarch64-linux-gnu-gcc
GUEST_BUILD = $(BUILD)/arm64

# GUEST_CASES='pmu cgroups' picks some of tests/guest/cases/*.sh, and FILTER=regex tests.
GUEST_CASES ?= $(basename $(notdir $(wildcard tests/guest/cases/*.sh)))
GUEST_SEED ?= 1
GUEST_CASE_FILES = $(GUEST_CASES:%=tests/guest/cases/%.sh)
GUEST_WORKLOADS = $(sort work $(shell sed -n 's/^\# workloads://p' $(GUEST_CASE_FILES)))

$(BUILD)/tests/loop: WORKLOAD_FLAGS = -static -nostdlib

test-all: test-guest

test-guest: guest-files ## run the tests that need a PMU, many CPUs or a kernel to tamper with
	@python3 tests/guest/run.py --tree $(GUEST_TREE) --build $(GUEST_BUILD) --jobs $(JOBS) \
		--seed $(GUEST_SEED) --filter '$(value FILTER)' $(GUEST_CASE_FILES)

guest-files:
	@tests/guest/fetch $(GUEST_TREE) $(GUEST_PACKAGES)
	+@$(SUBMAKE) -s BUILD=$(GUEST_BUILD) CC='$(strip $(GUEST_CC))' CFLAGS=-O2 \
		CPPFLAGS='-idirafter $(GUEST_TREE)/usr/include -idirafter $(GUEST_TREE)/usr/include/aarch64-linux-gnu' \
		LDFLAGS='--sysroot=$(GUEST_TREE) -L$(GUEST_TREE)/usr/lib/aarch64-linux-gnu' \
		$(GUEST_BUILD)/cstat $(GUEST_WORKLOADS:%=$(GUEST_BUILD)/tests/%)

lint-all: lint-guest

lint-guest:
	shellcheck tests/guest/init tests/guest/helpers.sh tests/guest/cases/*.sh
