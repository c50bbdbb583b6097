// Branches that survive the compiler.
#pragma once

/// atomicAdd(&counts[REMAINDER], 1). Written in C++, the cases of a switch would differ only in a constant, and the
/// compiler could merge them back into one indexed addition, leaving no branch to measure. It cannot merge inline
/// assembly.
template <int REMAINDER>
__device__ void count(unsigned* counts) {
    asm volatile("red.global.add.u32 [%0 + %1], 1;" ::"l"(__cvta_generic_to_global(counts)), "n"(4 * REMAINDER)
                 : "memory");
}

// clang-format off
#define CASE(k) case k: if (k < CASES) return count<k>(counts); break;

/// Counts a remainder with a switch in which the first CASES remainders have code of their own, and the rest share a default.
template <int CASES>
__device__ void count_by_switch(unsigned* counts, unsigned remainder) {
    switch (remainder) {
        CASE(0)  CASE(1)  CASE(2)  CASE(3)  CASE(4)  CASE(5)  CASE(6)  CASE(7)
        CASE(8)  CASE(9)  CASE(10) CASE(11) CASE(12) CASE(13) CASE(14) CASE(15)
        CASE(16) CASE(17) CASE(18) CASE(19) CASE(20) CASE(21) CASE(22) CASE(23)
        CASE(24) CASE(25) CASE(26) CASE(27) CASE(28) CASE(29) CASE(30) CASE(31)
    }
    atomicAdd(&counts[remainder], 1);
}

#undef CASE
// clang-format on
