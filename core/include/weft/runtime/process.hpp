// What weft must know of the process around it: forks and plugins.
#pragma once

namespace weft::detail {

// Keeps the module that holds this copy of weft loaded. Called once.
void join_process();

// Whether this process is a fork of one in which weft had been loaded.
bool is_forked();

// For a driver that has started, and whose devices a forked child cannot use.
void forbid_devices_after_fork();
extern bool devices_are_forbidden;
[[noreturn]] void reject_forked_process();

}  // namespace weft::detail
