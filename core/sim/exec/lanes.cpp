#include "sim/exec/lanes.hpp"

#include <cstdlib>

namespace kernelab::sim {

#ifdef __x86_64__
bool use_avx2() {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2") &&
           std::getenv("KERNELAB_SIM_PORTABLE") == nullptr;
}
#endif

}  // namespace kernelab::sim
