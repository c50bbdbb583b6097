// Any text is refused, or loads as a module whose kernel `k` runs to its end or fails with a status.
#include <string>
#include <vector>

#include "base/error.hpp"
#include "sim/simulator.hpp"

using namespace kernelab;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    const std::unique_ptr<Device> device = make_simulator(1);
    try {
        const std::unique_ptr<Module> module = device->load({reinterpret_cast<const char*>(data), size});
        const std::unique_ptr<Memory> buffer = device->allocate(1024, MemoryKind::device, "buffer");
        const Address address = buffer->address();
        const std::string argument(reinterpret_cast<const char*>(&address), sizeof address);
        const std::vector<Operation> launch = {{Launch{&module->kernel("k"), {2}, {40}, 256, {argument}}}};
        Counters counters;
        device->run(launch, {.timeout = 0.01, .counters = &counters});
    } catch (const PointFailure&) {
        return 0;
    }
    return 0;
}
