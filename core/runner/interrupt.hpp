#pragma once

namespace kernelab {

/// From now on SIGINT, SIGTERM and SIGHUP only ask the run to stop, so that it can still report. A second one ends
/// the program at once.
void catch_interrupts();

/// The signal that asked for a stop, or 0.
int interruption();

}  // namespace kernelab
