#include "cuda/settling.hpp"

#include <algorithm>

#include "base/stopwatch.hpp"

namespace kernelab::cuda {
namespace {

constexpr double clock_patience_seconds = 0.5, memory_patience_seconds = 0.1;
constexpr double probe_timeout_seconds = 30;

}  // namespace

Settler::Settler(Context& context, Instruments& instruments, const DeviceInfo& info)
    : context_(context), instruments_(instruments), rated_clock_mhz_(1e-3 * static_cast<double>(info.clock_khz)) {}

double Settler::read_clock_mhz(double microseconds) {
    context_.recycle_events();
    instruments_.read_clock(microseconds);
    context_.wait(context_.mark(context_.stream()), probe_timeout_seconds);
    return instruments_.clock_mhz();
}

void Settler::await_clock(double share) {
    double reached = 0;
    for (Stopwatch since_rise; since_rise.seconds() < clock_patience_seconds;) {
        const double clock = read_clock_mhz(reached == 0 ? 20 : 1000);
        // The cap has gone. A smaller rise may be a clock that wanders, which is not worth waiting for.
        if (clock > 1.03 * highest_clock_mhz_) highest_clock_mhz_ = std::min(clock, rated_clock_mhz_);
        if (clock >= share * highest_clock_mhz_) return;
        if (clock < 1.005 * reached) continue;
        reached = clock;
        since_rise.restart();
    }
    // It is locked or capped, and waiting for more would be in vain the next time too.
    highest_clock_mhz_ = reached;
}

double Settler::reading_time_us() {
    context_.recycle_events();
    // The first pass writes back what the cache holds, and gives the host time to queue the rest.
    instruments_.evict_cache();
    CUevent start = context_.mark(context_.stream());
    for (int pass = 0; pass < 4; ++pass) instruments_.evict_cache();
    CUevent stop = context_.mark(context_.stream());
    context_.wait(stop, probe_timeout_seconds);
    return context_.microseconds_between(start, stop);
}

void Settler::await_memory() {
    double quickest = INFINITY;
    for (const Stopwatch stopwatch; stopwatch.seconds() < memory_patience_seconds;) {
        quickest = std::min(quickest, reading_time_us());
        if (quickest > 1.04 * quickest_reading_us_) continue;
        quickest_reading_us_ = std::min(quickest_reading_us_, quickest);
        return;
    }
    quickest_reading_us_ = quickest;
}

}  // namespace kernelab::cuda
