// The one call into CUB, kept apart so that nvcc compiles nothing else.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kernelab::baseline {

/// cub::DeviceReduce::Sum, for int and float. With no workspace, it only sets `workspace_bytes`.
/// Returns null, or what went wrong.
template <class T>
const char* cub_sum(void* workspace, size_t& workspace_bytes, const void* input, void* output, uint32_t count,
                    void* stream);

}  // namespace kernelab::baseline
