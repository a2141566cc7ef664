// What weft must know of the process around it: forks, and the other copies of itself.
#pragma once

namespace weft::detail {

// Keeps the module that holds this copy of weft loaded, and warns if another copy has started. Called once.
void join_process();

// Whether this process is a fork of one in which weft had been loaded.
bool is_forked();

// For a driver that has started, and whose devices a forked child cannot use.
void forbid_devices_after_fork();
extern bool devices_are_forbidden;
[[noreturn]] void reject_forked_process();

}  // namespace weft::detail
