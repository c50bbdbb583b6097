#pragma once

#include <memory>
#include <vector>

#include "device/device.hpp"
#include "jit/compiler.hpp"

namespace kernelab {

/// The GPUs that CUDA_VISIBLE_DEVICES leaves; at least one. Makes no context. Throws Refusal, saying why there is none.
std::vector<DeviceInfo> list_gpus();

/// The compiler builds the kernels that timing needs, and outlives the device. Throws Refusal.
std::unique_ptr<Device> open_gpu(int ordinal, Compiler& compiler);

}  // namespace kernelab
