# <cstat/region.h> as a library, for programs in other languages.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
REGION_HEADER := include/cstat/region.h
REGION_SONAME := libcstat-region.so.1
REGION_LIBRARY = $(BUILD)/$(REGION_SONAME)
PACKAGES += g++
ALL_PACKAGES += libpapi-dev pkgconf
.PHONY: install-regions uninstall-regions

$(REGION_LIBRARY): $(REGION_HEADER)
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(CPPFLAGS) -std=gnu11 $(WARNINGS) $(CFLAGS) $(LDFLAGS) -DCSTAT_REGION_LIBRARY \
		-shared -fPIC -pthread -Wl,-soname,$(REGION_SONAME) -o $@ -x c $<

install: install-regions
install-regions: $(REGION_LIBRARY)
	install -D -m 644 $(REGION_HEADER) '$(DESTDIR)$(INCLUDEDIR)/cstat/region.h'
	install -D -m 644 $< '$(DESTDIR)$(LIBDIR)/$(REGION_SONAME)'
	ln -sf $(REGION_SONAME) '$(DESTDIR)$(LIBDIR)/libcstat-region.so'
	install -d '$(DESTDIR)$(LIBDIR)/pkgconfig'
	printf '%s\n' 'Name: cstat-region' 'Description: Marks for cstat --per-region' \
		'Version: $(VERSION)' 'Cflags: -I"$(INCLUDEDIR)"' 'Libs: -L"$(LIBDIR)" -lcstat-region' \
		>'$(DESTDIR)$(LIBDIR)/pkgconfig/cstat-region.pc'
	@chmod 644 '$(DESTDIR)$(LIBDIR)/pkgconfig/cstat-region.pc'

uninstall: uninstall-regions
uninstall-regions:
	rm -f '$(DESTDIR)$(INCLUDEDIR)/cstat/region.h' '$(DESTDIR)$(LIBDIR)/$(REGION_SONAME)' \
		'$(DESTDIR)$(LIBDIR)/libcstat-region.so' '$(DESTDIR)$(LIBDIR)/pkgconfig/cstat-region.pc'

TEST_FILES += $(REGION_LIBRARY)
$(BUILD)/tests/regions: $(REGION_HEADER)
