// Knows nothing of weft. Loads, calls and unloads each plugin that it is given.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>

int main(int count, char** paths) {
  const void* array = nullptr;  // the first plugin's
  for (int at = 1; at < count; ++at) {
    void* const plugin = dlopen(paths[at], RTLD_NOW | RTLD_LOCAL);
    if (plugin == nullptr) return 1;
    std::printf("%d kept\n", reinterpret_cast<int (*)()>(dlsym(plugin, "keep_array"))());
    if (at == 1) array = reinterpret_cast<const void* (*)()>(dlsym(plugin, "make_array"))();
    reinterpret_cast<void (*)(const void*)>(dlsym(plugin, "count_ones"))(array);
    dlclose(plugin);
    usleep(50000);  // a thread that ran in unloaded code would fault by now
  }
}
