# --simulate runs valgrind, and --annotate objdump.
PACKAGES += valgrind binutils

# Static, as valgrind then has no libraries to read, and starts several times as fast.
$(BUILD)/tests/counted: WORKLOAD_FLAGS = -static -g
