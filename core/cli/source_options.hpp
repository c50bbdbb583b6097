// The options of the commands that take a .cu file in place of a config.
#pragma once

#include <vector>

#include "cli/command.hpp"
#include "device/device_info.hpp"
#include "jit/request.hpp"

namespace kernelab {

/// --kernel, --define, --include, --option and --arch.
std::vector<Option> source_options();

/// A request for the file, without an architecture. Throws Refusal.
CompileRequest read_source_request(const std::string& file, const Arguments& arguments);

struct Architecture {
    std::string name;  ///< "sm_90a".
    DeviceInfo device;
};

/// Those of --arch. Without it the first GPU's, or else sm_80. Throws Refusal.
std::vector<Architecture> read_architectures(const Arguments& arguments);

}  // namespace kernelab
