#pragma once

#include <cmath>

#include "cuda/instruments.hpp"

namespace kernelab::cuda {

/// Waits until the GPU is as fast as it can be, so that a point's time does not depend on what came before it.
class Settler {
  public:
    Settler(Context& context, Instruments& instruments, const DeviceInfo& info);

    /// Keeps one thread busy until the clock has reached this share of its highest, or has stopped rising. An idle
    /// GPU has a low clock, and so has one whose last kernel drew much power.
    void await_clock(double share);

    /// Reads memory until that is about as quick as it has ever been. For some milliseconds after gigabytes have been
    /// freed, it is a tenth slower.
    void await_memory();

  private:
    double read_clock_mhz(double microseconds);
    double reading_time_us();

    Context& context_;
    Instruments& instruments_;
    double rated_clock_mhz_;
    double highest_clock_mhz_ = rated_clock_mhz_;
    double quickest_reading_us_ = INFINITY;
};

}  // namespace kernelab::cuda
