#include "device/peaks.hpp"

#include <array>

namespace kernelab {
namespace {

/// Multiply-adds a clock an SM.
struct Widths {
    int64_t cc;
    int f64, f32;
    /// Zero where it differs between the consumer and workstation cards of one compute capability.
    int tensor_f16;
};

constexpr std::array<Widths, 9> widths = {{
    {70, 32, 64, 512},
    {75, 2, 64, 0},
    {80, 32, 64, 1024},
    {86, 2, 128, 0},
    {87, 2, 128, 0},
    {89, 2, 128, 0},
    {90, 64, 128, 2048},
    {100, 64, 128, 4096},
    {120, 2, 128, 0},
}};

}  // namespace

std::optional<double> peak_gb_per_s(const DeviceInfo& device) {
    if (device.simulated || device.memory_clock_khz <= 0 || device.memory_bus_bits <= 0) return std::nullopt;
    // Data moves on both edges of the clock.
    return 2e-6 * static_cast<double>(device.memory_clock_khz) * static_cast<double>(device.memory_bus_bits) / 8;
}

Json peak_gflop_per_s(const DeviceInfo& device) {
    Json peaks = Json::object();
    const double per_width = 2e-6 * static_cast<double>(device.clock_khz * device.sm_count);
    for (const Widths& width : widths) {
        if (width.cc != device.cc || device.simulated || per_width <= 0) continue;
        peaks.set("f64", width.f64 * per_width).set("f32", width.f32 * per_width);
        if (width.tensor_f16 == 0) continue;
        peaks.set("tensor_f16", width.tensor_f16 * per_width);
        if (device.cc >= 80)
            peaks.set("tensor_bf16", width.tensor_f16 * per_width).set("tensor_tf32", width.tensor_f16 * per_width / 2);
    }
    return peaks;
}

Json describe_with_peaks(const DeviceInfo& device) {
    Json json = device.to_json();
    if (const auto bandwidth = peak_gb_per_s(device)) json.set("peak_gb_per_s", *bandwidth);
    if (Json rates = peak_gflop_per_s(device); !rates.members().empty()) json.set("peak_gflop_per_s", std::move(rates));
    return json;
}

}  // namespace kernelab
