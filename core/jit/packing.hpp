// A list of byte strings as one, for the cache and for other processes on the same kind of machine.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace kernelab::jit {

inline void pack(std::string& bytes, std::string_view part) {
    const uint64_t size = part.size();
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(part);
}

/// Takes the first part off `bytes`. Throws Error if it is cut short.
inline std::string_view unpack(std::string_view& bytes) {
    uint64_t size = 0;
    if (bytes.size() >= sizeof size) std::memcpy(&size, bytes.data(), sizeof size);
    if (bytes.size() < sizeof size || bytes.size() - sizeof size < size) throw Error("packed data is cut short");
    const std::string_view part = bytes.substr(sizeof size, size);
    bytes.remove_prefix(sizeof size + size);
    return part;
}

}  // namespace kernelab::jit
