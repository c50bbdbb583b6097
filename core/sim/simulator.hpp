#pragma once

#include <memory>

#include "device/device.hpp"

namespace kernelab {

/// Compute capability 8.0 with an A100's limits, under the name "simulator".
DeviceInfo simulator_info();

/// A device that executes PTX on `threads` CPU threads.
std::unique_ptr<Device> make_simulator(int threads);

}  // namespace kernelab
