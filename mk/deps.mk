# Debian packages.
PACKAGES += gcc libc6-dev gzip
.PHONY: deps deps-all

deps: ## install what `make run` and `make test` need
	@scripts/install-packages $(sort $(PACKAGES))

deps-all: ## also install the linters, the peers and the emulator
	@scripts/install-packages $(sort $(PACKAGES) $(ALL_PACKAGES))

# With -j, the goals that follow must still wait for the packages.
ifneq ($(filter deps deps-all,$(MAKECMDGOALS)),)
$(filter-out deps deps-all,$(MAKECMDGOALS)): | $(filter deps deps-all,$(MAKECMDGOALS))
endif
