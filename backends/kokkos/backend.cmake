weft_find_dependency(kokkos_workers)
weft_declare_backend(kokkos CPU_HOST SOURCES backends/kokkos/runtime.cpp backends/kokkos/scheduler.cpp
  LIBRARIES weft::kokkos_workers PREPARE _weft_build_kokkos_workers)
