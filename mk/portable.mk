# Other C libraries and architectures.
ALL_PACKAGES += musl-tools gcc-s390x-linux-gnu libc6-dev-s390x-cross qemu-user dpkg-dev \
	$(foreach arch,amd64 i386 arm64 armhf riscv64 ppc64el s390x,linux-libc-dev-$(arch)-cross)
.PHONY: static test-portable jansson-source

# The C library's numbered errnos; the others are second names for these.
GENERATED += $(BUILD)/generated/errno_names.inc
$(BUILD)/generated/errno_names.inc:
	@mkdir -p $(@D)
	$(QUIET)echo '#include <errno.h>' | $(CC) $(CPPFLAGS) -E -dM - | \
		sed -n 's/^#define \(E[A-Z0-9]*\)[ \t]*[0-9].*/ERRNO(\1)/p' >$@

# Debian has jansson only for glibc on this architecture, so these builds compile its source.
JANSSON_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/cstat/jansson
jansson-source:
	@scripts/fetch-source jansson $(JANSSON_CACHE)

ifdef JANSSON_SOURCE
OBJECTS += $(patsubst $(JANSSON_SOURCE)/src/%.c,$(BUILD)/jansson/%.o,$(wildcard $(JANSSON_SOURCE)/src/*.c))
PROJECT_LIBS := -lm
$(BUILD)/jansson/%.o: $(JANSSON_SOURCE)/src/%.c
	@mkdir -p $(@D)
	@: >$(@D)/jansson_private_config.h
	$(QUIET)$(CC) -I$(@D) $(CPPFLAGS) $(CFLAGS) -w -DHAVE_STDINT_H -DHAVE_UNISTD_H -DHAVE_GETPID \
		-c -o $@ $<
endif

# The other libraries are loaded on first use, so only their headers are needed: this machine's.
STATIC_CC ?= musl-gcc
STATIC_CFLAGS ?= -O2
static: jansson-source ## build one file that runs anywhere, with musl or STATIC_CC
	+@$(SUBMAKE) -s BUILD=$(BUILD)/static-$(notdir $(lastword $(STATIC_CC))) CC='$(STATIC_CC)' BPF=no \
		CFLAGS='$(STATIC_CFLAGS)' LDFLAGS=-static JANSSON_SOURCE=$(JANSSON_CACHE) \
		CPPFLAGS='-DCSTAT_STATIC -idirafter /usr/include -idirafter /usr/include/$(shell gcc -print-multiarch)' all

test-all: test-portable

test-portable: test-files ## test the builds with musl, without BPF and for a big-endian machine
	+@$(MAKE) -s static STATIC_CFLAGS='-O1 -Werror'
	+@$(MAKE) -s static STATIC_CFLAGS='-O0 -Werror' STATIC_CC=s390x-linux-gnu-gcc
	@$(TEST_ENVIRONMENT) tests/run-bats tests/portable/*.bats
