#pragma once

namespace mpitrace {

// From now on SIGUSR1, SIGTERM, SIGHUP and a first SIGINT are only noted, so that work can be
// saved.
void catch_stop_signals();
// For a run with nothing to save: they end the process again.
void release_stop_signals();

// The last one's number, or 0.
int received_stop_signal();

}  // namespace mpitrace
