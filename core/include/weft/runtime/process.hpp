// What weft must know of the process around it: forks, plugins and limits.
#pragma once

#include <cstddef>

namespace weft::detail {

// Keeps the module that holds this copy of weft loaded. Called once.
void join_process();

// Whether this process is a fork of one in which weft had been loaded.
bool is_forked();

// How many cores' worth of time the process's container gives it, or 0 for no limit.
double core_quota();

// How many more bytes the process may map.
std::size_t free_address_space();

// For a driver that has started, and whose devices a forked child cannot use.
void forbid_devices_after_fork();
extern bool devices_are_forbidden;
[[noreturn]] void reject_forked_process();

}  // namespace weft::detail
