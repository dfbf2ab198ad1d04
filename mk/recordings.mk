# The checksums of recordings. Only the header is used.
PACKAGES += libxxhash-dev
