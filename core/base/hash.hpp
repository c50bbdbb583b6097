#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace kernelab {

/// 128 bits of xxHash, as 32 hex digits.
std::string hash_hex(std::string_view bytes);
uint64_t hash_64(std::string_view bytes);

/// The same as hash_hex of the contents, without holding them all. Throws Error.
std::string hash_file(const std::filesystem::path& path);

/// Hashes a sequence of parts. Boundaries count: ("ab", "c") differs from ("a", "bc").
class Hasher {
  public:
    Hasher& add(std::string_view part);
    Hasher& add(int64_t number);
    std::string hex() const { return hash_hex(parts_); }

  private:
    std::string parts_;
};

/// A bijective scramble (SplitMix64's), for seeded choices that are the same on every platform.
constexpr uint64_t mix_bits(uint64_t x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

}  // namespace kernelab
