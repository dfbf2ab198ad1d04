#!/usr/bin/env bats
# Installing from a clone and from the Debian package, outside the checkout. Both take the last commit.
load ../helpers

export BATS_TEST_TIMEOUT=600

setup() {
    common_setup
    unset MAKEFLAGS MAKELEVEL
    git -c safe.directory='*' clone -q "file://$ROOT" source
}

assert_works() {
    PATH=$1:/usr/bin:/bin
    assert_equal "$(command -v cstat)" "$1/cstat"
    run -0 cstat -r 5 --table true
    assert_contains "$output" "Table of individual measurements"
    run -0 cstat -s dd if=/dev/zero of=/dev/null bs=1 count=77 status=none
    assert_matches "$output" ' write +77 '
    run -0 sh -c 'cstat record -e faults true | cstat report -x, 2>&1'
        assert_between 10 "$(count_of faults)" 500
}

# Callers that resolve a link must still find a program named perf.
assert_has_perf() {
    [[ ! -L $1/lib/cstat/bin/perf ]]
    assert_contains "$("$1/lib/cstat/bin/perf" stat -e faults true 2>&1)" "stats for 'true':"
}

assert_has_tables() {
    ls "$1"/share/cstat/pmu-events/{intel-perfmon/LICENSE,arm-telemetry/LICENSE.md,perfspect/NOTICE}
    assert_matches "$(PERF_CPUID=GenuineIntel-6-8F-8 "$1/bin/cstat" list metric)" tma_l1_bound
}

@test "make install honours PREFIX, DESTDIR, CC and the flags; uninstall leaves no file" {
    settings=(-C source PREFIX=/opt/it DESTDIR="$PWD/staged here")
    [[ ! -d $CORPUS/vendor ]] || settings+=(VENDOR_TABLES="$(realpath "$CORPUS/vendor")")
    make -s "${settings[@]}" CC=clang CFLAGS=-O0 LDFLAGS=-Wl,--build-id=0xc0ffee00 install
    tree="$PWD/staged here/opt/it"
    assert_matches "$(readelf -n -p .comment "$tree/bin/cstat")" 'clang.*c0ffee00|c0ffee00.*clang'
    grep -q /opt/it/lib/cstat/outputs "$tree/bin/cstat"
    ls "$tree"/{include/cstat/output.h,share/{zsh/site-functions/_cstat,doc/cstat/docs/recipes.md}}
    assert_contains "$(man -M "$tree/share/man" cstat-compare)" "--fail-if"
    [[ ! -d $CORPUS/vendor ]] || assert_has_tables "$tree"
        assert_has_perf "$tree"
    cp -r "$tree/bin" bin
    printf '#include <cstat/region.h>\nint main(void) { CSTAT_REGION("all"); }\n' >marked.c
    cp -r "$tree" copy && sed -i "s|/opt/it|$PWD/copy|" copy/lib/pkgconfig/cstat-region.pc
    read -ra flags < <(PKG_CONFIG_PATH=copy/lib/pkgconfig pkg-config --cflags --libs cstat-region)
    cc marked.c "${flags[@]}"
    assert_contains "$(bin/cstat -x, --per-region ./a.out 2>&1)" all,1,,region.calls
    make -s "${settings[@]}" uninstall
    assert_equal "$(find "staged here" -type f)" ""
    rm -rf source
    assert_works "$PWD/bin"
}

@test "the Debian package is clean and hardened, and installs into a root of its own" {
    [[ ! -d $CORPUS/vendor ]] || tables=$(realpath "$CORPUS/vendor")
    make -s -C source deb VENDOR_TABLES="${tables-}" >log 2>&1 || fail "$(tail -30 log)"
    package=$(echo "$PWD"/source/build/deb/cstat_*.deb)
    lintian --fail-on error --display-info "$package" >log 2>&1 || fail "$(cat log)"
    assert_lacks "$(cat log)" hardening
    assert_matches "$(dpkg-deb -f "$package" Depends)" '^libc6 [^,]*$'
    assert_matches "$(dpkg-deb -f "$package" Recommends)" 'libbpf1.*libelf1.*libpfm4.*libtraceevent1'
    mkdir -p root/var/lib/dpkg
    PATH=$PATH:/usr/sbin:/sbin dpkg --root="$PWD/root" --log=log --force-depends,not-root -i "$package"
    [[ ! ${tables-} ]] || assert_has_tables root/usr
        assert_has_perf root/usr
    assert_works "$PWD/root/usr/bin"
}

@test "a lone copy counts with nothing but libc and libm beside it" {
    mkdir lone
    libc=$(ldd "$CSTAT" | grep -o '/[^ ]*' | grep -E '/(ld-|lib[cm]\.so)')
    # shellcheck disable=SC2086
    cp --parents $libc lone
    cp "$CSTAT" "$WORKLOADS/work" lone
    ((EUID == 0)) || as_user=(--map-root-user)
    run -0 unshare "${as_user[@]}" --root=lone /cstat -x, -r 2 /work faults 900
    assert_between 900 "$(count_of page-faults)" 1000
}
