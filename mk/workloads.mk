# What the tests of the syscall and function counters need besides their workloads.

# Position-independent and linked with libraries, unlike the other workloads.
$(BUILD)/tests/functions: WORKLOAD_FLAGS = -fPIE -pie

# A stripped library with two versions of one function, and a program that calls both.
VERSIONED := tests/workloads/versioned
TEST_FILES += $(BUILD)/tests/versioned/program

$(BUILD)/tests/versioned/libversioned.so: $(VERSIONED)/library.c $(VERSIONED)/library.map
	@mkdir -p $(@D)
	$(QUIET)$(CC) -O2 -s -shared -fPIC -Wl,--version-script=$(word 2,$^) -o $@ $<

$(BUILD)/tests/versioned/program: $(VERSIONED)/program.c $(BUILD)/tests/versioned/libversioned.so
	$(QUIET)$(CC) -O2 -s -o $@ $< -L$(@D) -lversioned '-Wl,-rpath,$$ORIGIN'

ifneq ($(filter x86_64,$(shell uname -m)),)
TEST_FILES += $(BUILD)/tests/i386/program

$(BUILD)/tests/i386/program: tests/workloads/i386/program.S
	@mkdir -p $(@D)
	$(QUIET)$(CC) -m32 -nostdlib -static -o $@ $<
endif

# <sys/sdt.h> is the same for every architecture, so a cross build takes this machine's.
$(BUILD)/tests/timed: WORKLOAD_FLAGS = -static -idirafter /usr/include/$(shell uname -m)-linux-gnu

PACKAGES += binutils g++ systemtap-sdt-dev
TEST_FILES += $(BUILD)/tests/names/program

$(BUILD)/tests/names/program: tests/workloads/names/program.cc
	@mkdir -p $(@D)
	$(QUIET)g++ -O2 -o $@ $<
