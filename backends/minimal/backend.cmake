weft_declare_backend(minimal SOURCES backends/minimal/*.cpp
  NOTE "plain loops on one thread, for reading and for comparing results; it is not fast")
