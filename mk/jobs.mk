TEST_FILES += $(BUILD)/tests/shift_clock.so

# Real launchers for tests/peers/launchers.bats, which starts Slurm's daemons by itself.
ALL_PACKAGES += mpich libmpich-dev slurmctld slurmd slurm-client munge iproute2

test-peers: $(BUILD)/tests/mpi/solver

$(BUILD)/tests/mpi/solver: tests/workloads/mpi/solver.c include/cstat/region.h
	@mkdir -p $(@D)
	$(QUIET)mpicc.mpich $(PROJECT_CPPFLAGS) -std=gnu11 $(WARNINGS) -O2 -o $@ $<

$(BUILD)/lint/tests/workloads/mpi/solver.ok: PROJECT_CPPFLAGS += \
	$(patsubst -I%,-isystem %,$(filter -I%,$(shell mpicc.mpich -show)))
