# The one Makefile. Each directory adds its targets in a local.am.

ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include config.h -I$(srcdir)/lib
AM_CFLAGS = -std=gnu11 $(SYSTEM_CFLAGS) $(WARNING_CFLAGS)

# For a library's CPPFLAGS: libtool then compiles each source once, and puts the same
# position-independent object in the shared library and in the archive.
if SHARED
compile_once = -shared
endif

library_ldflags = $(LIBRARY_LDFLAGS) -version-info $(LIBRARY_VERSION) -no-undefined

# For a legacy layer. liboctavo keeps pointers to its handlers, so dlclose must leave it mapped.
layer_cflags = $(AM_CFLAGS) $(LIBRARY_CFLAGS)
layer_ldflags = $(library_ldflags) $(STAY_LOADED)

pkgconfigdir = $(libdir)/pkgconfig

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
include_HEADERS =
pkgconfig_DATA =
dist_doc_DATA = NEWS README.md
dist_man_MANS =
CLEANFILES = $(pkgconfig_DATA)
EXTRA_DIST = bootstrap $(pkgconfig_DATA:.pc=.pc.in)

include lib/local.am
include lib/cxx.am
include compat/bsd/local.am
include compat/launcher/local.am
include compat/heap/local.am
include compat/mac/local.am
include compat/toolbox/local.am
include compat/zone/local.am
include doc/local.am
include packaging/local.am
include testsuite/local.am
include testsuite/programs/local.am
include testsuite/bench/local.am
include testsuite/vm/local.am
include testsuite/matrix/local.am
include testsuite/soak/local.am

# Fills in a template at make time, when the installation directories are final. Programs get a
# run path unless the loader searches libdir anyway. CMake drops a plain -L, hence -Wl,-L.
substitute = case '$(system):$(libdir)' in \
	  windows:* | wasm:* | *:/lib* | *:/usr/lib*) rpath= ;; \
	  *) rpath='-Wl,-L$${libdir} -Wl,-rpath,$${libdir}' ;; \
	esac; \
	$(MKDIR_P) $(@D) && $(SED) \
	-e 's|@prefix[@]|$(prefix)|g' \
	-e 's|@libdir[@]|$(libdir)|g' \
	-e 's|@includedir[@]|$(includedir)|g' \
	-e 's|@VERSION[@]|$(VERSION)|g' \
	-e 's|@OCTAVO_LIBS[@]|$(OCTAVO_LIBS)|g' \
	-e 's|@STATIC_LIBS[@]|$(STATIC_LIBS)|g' \
	-e "s|@RPATH[@]|$$rpath|g"

$(pkgconfig_DATA): Makefile $(pkgconfig_DATA:.pc=.pc.in)
	$(AM_V_GEN)$(substitute) $(srcdir)/$@.in >$@

# libtool leaves paths unquoted, and would install or remove files at a part of one. The variable
# keeps Automake from taking this for a replacement of its rules.
libtool_targets = install-libLTLIBRARIES uninstall-binPROGRAMS uninstall-libLTLIBRARIES \
	uninstall-pkglibLTLIBRARIES uninstall-checkexecLTLIBRARIES
$(libtool_targets): check-destination

check-destination:
	@case "$(DESTDIR)$(bindir)$(libdir)" in *[[:space:]\&\|\;\(\)\<\>\']*) \
	  echo "libtool cannot take the space or punctuation in $(DESTDIR)$(libdir);" \
	    'choose another DESTDIR or prefix' >&2; \
	  exit 1 ;; \
	esac

# The loader finds a library in /usr/local/lib only through its cache. ldconfig is not on every
# PATH, and musl has no cache.
refresh_loader_cache = case '$(DESTDIR):$(libdir)' in :/lib* | :/usr/lib* | :/usr/local/lib*) \
	  test ! -w /etc/ld.so.cache || PATH="$$PATH:/sbin" ldconfig ;; \
	esac

install-exec-hook:
	$(refresh_loader_cache)

# Automake removes the files but not the directories that hold them.
uninstall-hook:
	$(refresh_loader_cache)
	for dir in '$(DESTDIR)$(pkglibdir)' '$(DESTDIR)$(pkgincludedir)' '$(DESTDIR)$(docdir)' \
	  '$(DESTDIR)$(cmakedir)'; do \
	  test ! -d "$$dir" || find "$$dir" -depth -type d -empty -delete; \
	done

# FILES are relative to the top of the sources; the default is every file that git knows.
lint: config.h
	@cd $(srcdir) && BUILD_DIR='$(abs_builddir)' WARNINGS='$(WARNING_CFLAGS)' .ci/lint $(FILES)

.PHONY: check-destination lint
