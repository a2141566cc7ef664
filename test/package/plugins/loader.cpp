// Knows nothing of weft. Loads, calls and unloads each plugin that it is given.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>

int main(int count, char** paths) {
  for (int at = 1; at < count; ++at) {
    void* const plugin = dlopen(paths[at], RTLD_NOW | RTLD_LOCAL);
    if (plugin == nullptr) return 1;
    std::printf("%d kept\n", reinterpret_cast<int (*)()>(dlsym(plugin, "keep_array"))());
    dlclose(plugin);
    usleep(50000);  // a thread that ran in unloaded code would fault by now
  }
}
