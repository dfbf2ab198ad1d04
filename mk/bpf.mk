# BPF programs. DIR/NAME.bpf.c is compiled for the target's architecture, and its bytes are
# listed in "DIR/NAME.bpf.inc" for a C file to include in an array.
# BPF=no leaves them out, and then needs neither clang nor libbpf. They know two architectures.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null || uname -m)
BPF ?= $(if $(filter x86_64% aarch64%,$(MACHINE)),yes,no)
PACKAGES += $(if $(filter no,$(BPF)),,clang llvm libbpf-dev libelf-dev)
BPF_CC ?= clang
BPF_STRIP ?= llvm-strip

BPF_SOURCES := $(sort $(shell find sources trace -name '*.bpf.c'))
BPF_OBJECTS := $(BPF_SOURCES:%.c=$(BUILD)/generated/%.o)
GENERATED += $(BPF_OBJECTS:.o=.inc)

BPF_ARCH = $(if $(filter aarch64%,$(MACHINE)),arm64,x86)
# asm/types.h is the same for both architectures, so the build machine's will do. Version 3 of the
# instruction set has the atomics. -g is for the type information, which survives the strip.
BPF_FLAGS = -target bpf -mcpu=v3 -std=gnu11 -O2 -g -ffreestanding -fno-stack-protector \
	-Wall -Wextra -Wno-unused-parameter -D__TARGET_ARCH_$(BPF_ARCH) -fdebug-prefix-map=$(CURDIR)=. \
	-I. -idirafter /usr/include/$(shell uname -m)-linux-gnu

$(BPF_OBJECTS): $(BUILD)/generated/%.o: %.c
	@mkdir -p $(@D)
	$(QUIET)$(BPF_CC) $(BPF_FLAGS) -MMD -MP -c -o $@ $< && $(BPF_STRIP) -g $@

# Rewritten only when the choice changes, and then all that depends on it is rebuilt.
BPF_CHOICE := $(BUILD)/generated/bpf-choice
.PHONY: check-bpf-choice
$(BPF_CHOICE): check-bpf-choice
	@mkdir -p $(@D)
	@[ "$$(cat $@ 2>/dev/null)" = "$(BPF)" ] || echo "$(BPF)" >$@
$(OBJECTS): $(BPF_CHOICE)

ifeq ($(BPF),no)
PROJECT_CPPFLAGS += -DCSTAT_NO_BPF
$(BPF_OBJECTS:.o=.inc): $(BPF_CHOICE)
	@mkdir -p $(@D)
	@echo 0 >$@
else
$(BPF_OBJECTS:.o=.inc): %.inc: %.o $(BPF_CHOICE)
	@od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@
endif

-include $(BPF_OBJECTS:.o=.d)
