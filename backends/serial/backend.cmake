weft_declare_backend(serial CPU_HOST SOURCES backends/serial/*.cpp)
