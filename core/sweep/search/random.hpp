#pragma once

#include <cstddef>
#include <cstdint>

#include "base/hash.hpp"

namespace kernelab {

/// Seeded numbers that are the same with every standard library, which <random>'s distributions are not.
class Random {
  public:
    explicit Random(uint64_t seed) : state_(mix_bits(seed)) {}

    uint64_t bits() { return mix_bits(state_++); }
    size_t below(size_t limit) { return bits() % limit; }
    /// In [0, 1).
    double fraction() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  private:
    uint64_t state_;
};

}  // namespace kernelab
