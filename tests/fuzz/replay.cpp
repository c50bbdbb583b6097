// Stands in for libFuzzer's main: hands the target each file of a folder once.
#include <cstdint>
#include <cstdio>

#include "base/files.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int count, char** words) {
    std::error_code ignored;
    int replayed = 0;
    for (const auto& entry : std::filesystem::directory_iterator(count == 2 ? words[1] : "", ignored)) {
        std::fprintf(stderr, "%s\n", entry.path().c_str());
        const std::string input = kernelab::read_file(entry.path());
        LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(input.data()), input.size());
        ++replayed;
    }
    if (replayed == 0) std::fprintf(stderr, "usage: %s FOLDER_OF_INPUTS\n", words[0]);
    return replayed > 0 ? 0 : 1;
}
