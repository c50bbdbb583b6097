#include "base/hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/files.hpp"
#include "base/format.hpp"

namespace kernelab {
namespace {

std::string to_hex(XXH128_hash_t hash) { return formatted("{:016x}{:016x}", hash.high64, hash.low64); }

}  // namespace

std::string hash_hex(std::string_view bytes) { return to_hex(XXH3_128bits(bytes.data(), bytes.size())); }

uint64_t hash_64(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

std::string hash_file(const std::filesystem::path& path) {
    XXH3_state_t state{};
    XXH3_128bits_reset(&state);
    read_in_pieces(path, [&](std::string_view piece) { XXH3_128bits_update(&state, piece.data(), piece.size()); });
    return to_hex(XXH3_128bits_digest(&state));
}

Hasher& Hasher::add(std::string_view part) {
    add(static_cast<int64_t>(part.size()));
    parts_ += part;
    return *this;
}

Hasher& Hasher::add(int64_t number) {
    parts_.append(reinterpret_cast<const char*>(&number), sizeof number);
    return *this;
}

}  // namespace kernelab
