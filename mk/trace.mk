# cstat trace. One of its bats tests runs its unit test where tracefs is mounted.
PACKAGES += libtraceevent-dev mount
ALL_PACKAGES += strace linux-perf
TEST_FILES += $(BUILD)/unit/trace
