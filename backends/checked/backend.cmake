# The checks are optimised in debug builds too, which is where they are most often wanted.
weft_declare_backend(checked CPU_HOST OPENMP_HOST SOURCES backends/checked/*/*.cpp
  DEFINITIONS WEFT_DETAIL_CHECKS_VEC PRIVATE_OPTIONS $<$<CONFIG:Debug>:-O3>
  NOTE "kernels run on simulated devices, slowly, and every access is checked")
