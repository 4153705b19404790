// Has LeakSanitizer overlook what Open MPI and HDF5 allocate themselves. Open MPI leaks at every
// start, and HDF5 1.10 whenever it refuses a damaged object header.

// A leak in a plug-in that has been unloaded would have no library's name to match.
extern "C" int dlclose(void* /*library*/) noexcept { return 0; }

// The C library has no frame pointers, so a trace from vasprintf ends before its caller.
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libhdf5\n"
         "leak:libmpi.so\n"
         "leak:libopen-pal.so\n"
         "leak:libopen-rte.so\n"
         "leak:libpmix.so\n"
         "leak:libhwloc.so\n"
         "leak:libevent\n"
         "leak:/hwloc/\n"
         "leak:mca_\n"
         "leak:vasprintf\n";
}

extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }
