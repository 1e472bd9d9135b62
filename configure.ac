AC_PREREQ([2.69])
AC_INIT([Octavo], [1.0], [], [octavo])
AC_CONFIG_SRCDIR([lib/local.am])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects no-define std-options -Wall -Werror])
AM_SILENT_RULES([yes])

# The libraries' interface version, current:revision:age as libtool counts it.
AC_SUBST([LIBRARY_VERSION], [1:0:1])

AC_CANONICAL_HOST
AS_CASE([$host_os],
        [linux*], [own_system=linux],
        [mingw*], [own_system=windows],
        [emscripten*], [own_system=wasm],
        [own_system=posix])
AC_ARG_WITH([system],
            [AS_HELP_STRING([--with-system=posix],
                            [on Linux, use the plain back end that macOS and FreeBSD get])],
            [system=$withval], [system=$own_system])
AS_CASE([$own_system,$system],
        [linux,posix], [AC_DEFINE([OCT_POSIX], [1], [Defined to use the POSIX back end on Linux.])],
        [*,$own_system], [],
        [AC_MSG_ERROR([--with-system=$system does not suit $host_os, whose back end is $own_system])])
AC_SUBST([system])
AM_CONDITIONAL([LINUX], [test $system = linux])
AM_CONDITIONAL([POSIX], [test $system = posix])
AM_CONDITIONAL([WINDOWS], [test $system = windows])
AM_CONDITIONAL([WASM], [test $system = wasm])
AS_CASE([$host_os], [darwin*], [is_macos=yes], [is_macos=no])
AM_CONDITIONAL([MACOS], [test $is_macos = yes])

AS_CASE([$system,$enable_override],
        [linux,*], [],
        [*,yes], [AC_MSG_ERROR([--enable-override needs Linux: elsewhere the host's malloc is left alone])],
        [enable_override=no])
AS_IF([test $system = wasm], [enable_shared=no])

OCT_ARG_SWITCH([range-check], [no], [--enable-range-check],
               [make liboctavo the checking allocator])
OCT_ARG_SWITCH([override], [yes], [--disable-override],
               [leave out malloc, free and the other libc names])
OCT_ARG_SWITCH([debug], [no], [--enable-debug], [test the invariants of the engine as it runs])
OCT_ARG_SWITCH([werror], [no], [--enable-werror], [treat compiler warnings as errors])
AC_ARG_ENABLE([cache-aligned],
              [AS_HELP_STRING([--enable-cache-aligned@<:@=BYTES@:>@],
                              [raise the smallest block to a cache line (64 bytes if not given)])],
              [], [enable_cache_aligned=no])
AS_CASE([$enable_cache_aligned],
        [no], [smallest_block=16],
        [yes], [smallest_block=64],
        [16|32|64|128|256], [smallest_block=$enable_cache_aligned],
        [AC_MSG_ERROR([--enable-cache-aligned takes 16, 32, 64, 128 or 256, not '$enable_cache_aligned'])])

AC_DEFINE_UNQUOTED([OCT_SMALLEST_BLOCK], [$smallest_block], [The smallest size class, in bytes.])
AC_DEFINE_UNQUOTED([OCT_OVERRIDE], [`test $enable_override = yes && echo 1 || echo 0`],
                   [1 if liboctavo defines malloc and its family, else 0.])
AC_DEFINE_UNQUOTED([OCT_DEBUG], [`test $enable_debug = yes && echo 1 || echo 0`],
                   [1 if assertions are tested, else 0.])
AM_CONDITIONAL([RANGE_CHECK], [test $enable_range_check = yes])
AM_CONDITIONAL([OVERRIDE], [test $enable_override = yes])

OCT_REQUIRE_PLAIN_PATHS([prefix exec_prefix bindir libdir includedir])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS

# The linker's --wrap keeps the checking library from checking its own copies. It does not see calls
# that link-time optimisation has bound already.
AS_CASE(["$CC $CFLAGS"], [*-flto*], [CFLAGS="$CFLAGS -fno-lto"])

# Code that a sanitizer has instrumented cannot run before the sanitizer's own start-up.
AS_CASE(["$CC $CFLAGS"], [*-fsanitize=thread*|*-fsanitize=address*], [START_FIRST=],
        [START_FIRST=-Wl,-z,initfirst])
AC_SUBST([START_FIRST])

# Flags for all code, for the libraries' code, for linking them and static programs, and to keep
# a library loaded for good.
# Reports unwind through the libraries: on m68k and PowerPC C code has no tables by default, musl-gcc
# leaves out their index, and 32-bit Windows follows frame pointers.
AS_CASE([$system,$host],
        [wasm,*], [LIBRARY_CFLAGS=-fvisibility=hidden],
        [windows,x86_64*], [LIBRARY_CFLAGS=-mcmodel=small LIBRARY_LDFLAGS=-Wc,-static-libgcc],
        [windows,*], [LIBRARY_CFLAGS=-fno-omit-frame-pointer LIBRARY_LDFLAGS=-Wc,-static-libgcc],
        [*darwin*], [LIBRARY_CFLAGS=-fvisibility=hidden],
        [SYSTEM_CFLAGS='-pthread -fasynchronous-unwind-tables'
         LIBRARY_CFLAGS='-fvisibility=hidden -ftls-model=initial-exec -fno-plt'
         LIBRARY_LDFLAGS=-Wl,--eh-frame-hdr
         STATIC_LIBS='-Wl,--eh-frame-hdr -pthread'
         STAY_LOADED=-Wl,-z,nodelete])
AC_SUBST([SYSTEM_CFLAGS])
AC_SUBST([LIBRARY_CFLAGS])
AC_SUBST([LIBRARY_LDFLAGS])
AC_SUBST([STATIC_LIBS])
AC_SUBST([STAY_LOADED])

AC_ARG_VAR([AR], [archiver])
AC_ARG_VAR([NM], [lister of symbols])
AC_ARG_VAR([RANLIB], [indexer of archives])
AM_PROG_AR
: "${AR_FLAGS=cr}"
LT_INIT([win32-dll])
AC_SUBST([ARFLAGS], [$AR_FLAGS])
AM_CONDITIONAL([SHARED], [test $enable_shared = yes])

AC_ARG_VAR([CXX], [C++ compiler, for the tests only, or "no"])
AS_IF([test -z "$CXX" && test $cross_compiling = no], [AC_CHECK_PROGS([CXX], [c++ g++ clang++])],
      [test -z "$CXX"], [AC_CHECK_PROGS([CXX], [$host_alias-g++])])
AC_ARG_VAR([EMULATOR], [command that runs the host's programs, for the tests of a cross build])

WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
-Wold-style-definition -Wpointer-arith -Wwrite-strings -Wundef -Wvla -Wformat=2"
AS_IF([test $enable_werror = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

# With --as-needed the linker would drop liboctavo from a program that never names malloc.
AS_IF([test $enable_override = yes],
      [OCTAVO_LIBS=-Wl,-u,malloc,--push-state,--no-as-needed,-loctavo,--pop-state],
      [OCTAVO_LIBS=-loctavo])
AC_SUBST([OCTAVO_LIBS])

# How the other libraries link with liboctavo. libtool splits the full path of a .la file at spaces,
# so in such a directory they go behind its back.
AS_CASE([$system,$enable_shared,`pwd`],
        [linux,yes,*' '*], [LIBOCTAVO='-Wl,lib/.libs/liboctavo.so,-rpath,$(libdir)'],
        [*,no,*' '*], [LIBOCTAVO=],
        [LIBOCTAVO=lib/liboctavo.la])
AC_SUBST([LIBOCTAVO])
AS_CASE([$system,$enable_shared,`pwd`],
        [linux,yes,*' '*], [LIBOCTAVO_MAC=-Wl,compat/mac/.libs/liboctavo-mac.so],
        [*,no,*' '*], [LIBOCTAVO_MAC=],
        [LIBOCTAVO_MAC=compat/mac/liboctavo-mac.la])
AC_SUBST([LIBOCTAVO_MAC])

# The test suite asks what was chosen.
AC_SUBST([enable_shared])
AC_SUBST([enable_static])
AC_SUBST([enable_override])
AC_SUBST([enable_range_check])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AS_IF([test $enable_range_check = yes], [allocator=checking], [allocator=fast])
AS_CASE([$system],
        [linux], [checks='red zones, quarantine, guard pages, leak search, calls of libc'
                  tools='preloading, the heap profiler, the octavo command'],
        [wasm], [checks='red zones, quarantine' tools=none],
        [checks='red zones, quarantine, guard pages' tools=none])
cat <<SUMMARY

$PACKAGE_STRING is configured:

  prefix            $prefix
  system            $host, by the $system back end
  compiler          $CC $CFLAGS
  libraries         shared: $enable_shared, static: $enable_static
  allocator         $allocator
  smallest block    $smallest_block bytes
  replaces malloc   $enable_override
  checking has      $checks
  tools             $tools

SUMMARY
AS_IF([test $system = linux], [OCT_ADVISE_PATH([$bindir], [PATH], [$PATH])])
OCT_ADVISE_PATH([$libdir/pkgconfig], [PKG_CONFIG_PATH],
                [$PKG_CONFIG_PATH:`pkg-config --variable pc_path pkg-config 2>/dev/null`])
AS_CASE([`pwd`], [*' '*],
        [AC_MSG_WARN([this directory has a space in its path: Octavo builds and installs, but DejaGnu cannot run its tests])])
