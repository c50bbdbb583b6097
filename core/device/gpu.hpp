// What only real hardware can do. Failures are thrown as PointFailure, as in device.hpp.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/scalar_type.hpp"
#include "device/operation.hpp"

namespace kernelab {

struct TimedWork {
    std::vector<Operation> reset;  ///< Runs before each sample, and is not timed.
    std::vector<Operation> work;   ///< Must have run once before, so that its code is loaded.
    bool cold_cache = true;
    bool graph = false;
    double timeout = 30;
};

struct Sample {
    double time_us = 0;
    double clock_mhz = 0;  ///< The SM clock just after it.
};

class Timer {
  public:
    virtual ~Timer() = default;

    /// Resets and runs the work once, and leaves its results in memory.
    virtual Sample sample() = 0;
    /// The same, but gives each operation's time in microseconds.
    virtual std::vector<double> sample_operations() = 0;
    /// Whether launch latency was kept out of the samples, by holding the stream until all was queued.
    virtual bool held() const = 0;
};

/// A tiled view of a row-major array for the copy engine. Extents are outermost first.
struct TensorMap {
    Address address = 0;
    ScalarType type = ScalarType::f32;
    std::vector<int64_t> shape, box;
    int64_t swizzle = 0, l2_promotion = 0;  ///< In bytes.
};

class Gpu {
  public:
    virtual ~Gpu() = default;

    /// After a fault or a timeout the process can do nothing more on the GPU.
    virtual bool broken() const = 0;

    /// The driver's own answers. They ignore the launch's grid and arguments.
    virtual int blocks_per_sm(const Launch& launch) = 0;
    virtual int active_clusters(const Launch& launch) = 0;

    /// The 128 bytes that a kernel takes as a parameter.
    virtual std::string encode(const TensorMap& map) = 0;

    virtual std::unique_ptr<Timer> timer(TimedWork work) = 0;

    /// Waits for the GPU to recover from idling or from earlier work: fully, or only until its clock is roughly right.
    virtual void settle(bool fully) = 0;

    /// Tells an attached profiler which launches to look at.
    virtual void set_profiled(bool profiled) = 0;
};

}  // namespace kernelab
