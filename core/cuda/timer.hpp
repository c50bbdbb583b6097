#pragma once

#include <memory>

#include "cuda/instruments.hpp"
#include "device/gpu.hpp"

namespace kernelab::cuda {

/// A sample queues: reset, evict L2, hold, event, work, event, read the clock; and then releases the hold.
std::unique_ptr<Timer> make_timer(Context& context, Instruments& instruments, TimedWork work);

}  // namespace kernelab::cuda
