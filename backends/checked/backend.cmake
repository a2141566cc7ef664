# The checks are optimised in debug builds too, which is where they are most often wanted.
weft_declare_backend(checked CPU_HOST SOURCES backends/checked/*.cpp PRIVATE_OPTIONS $<$<CONFIG:Debug>:-O3>
  NOTE "kernels run on simulated devices, slowly, and every access is checked")
