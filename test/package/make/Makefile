# Run as make -f, from the folder that is to hold the program.
VPATH = $(dir $(MAKEFILE_LIST))..
WEFT = weft-openmp
CXXFLAGS = $(shell pkg-config --variable=tuning $(WEFT))
CPPFLAGS = $(shell pkg-config --cflags $(WEFT))
LINK = c++

app: main.o kernels.o
	$(LINK) $^ $(shell pkg-config --libs $(WEFT)) -o $@
