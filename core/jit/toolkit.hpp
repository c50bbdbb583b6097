#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kernelab {

/// An NVRTC library and the headers that match it.
struct Toolkit {
    std::filesystem::path nvrtc;
    std::vector<std::filesystem::path> include_folders;
    std::string version;             ///< "13.0".
    std::vector<int> architectures;  ///< The compute capabilities that it compiles for: 75, 80, ...
};

/// The toolkit that this process uses, found on the first call. Throws Refusal, saying where it looked.
const Toolkit& toolkit();

}  // namespace kernelab
