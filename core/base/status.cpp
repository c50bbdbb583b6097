#include "base/status.hpp"

#include <array>

namespace kernelab {
namespace {

constexpr std::array<std::string_view, 8> names = {"ok",    "unchecked", "skipped",       "wrong",
                                                   "fault", "timeout",   "compile_error", "invalid"};

}  // namespace

std::string_view to_string(Status status) { return names.at(static_cast<size_t>(status)); }

std::optional<Status> parse_status(std::string_view name) {
    for (size_t index = 0; index < names.size(); ++index)
        if (names[index] == name) return static_cast<Status>(index);
    return std::nullopt;
}

}  // namespace kernelab
