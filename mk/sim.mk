# The simulated machines: tests/sim/README.md.
TEST_FILES += $(BUILD)/tests/sim/kernel.so $(BUILD)/tests/sim/machines.stamp

$(BUILD)/tests/sim/kernel.so: $(wildcard tests/sim/*.[ch])
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(PROJECT_CPPFLAGS) -std=gnu11 $(WARNINGS) -O2 -shared -fPIC -o $@ \
		$(filter %.c,$^)

$(BUILD)/tests/sim/machines.stamp: tests/sim/machine.py tests/sim/variants.py \
		$(wildcard tests/sim/oracle/*.json)
	$(QUIET)python3 -B $< $(@D)
	@touch $@
