#include "support/errors.hpp"

#include <cstdio>
#include <cstdlib>
#include <exception>

namespace kernelab::testing {

std::string error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const std::exception& error) {
        return error.what();
    }
    return "(no error)";
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

void skip_all(std::string_view reason) {
    std::printf("skipped: %s\n", std::string(reason).c_str());
    std::exit(77);
}

}  // namespace kernelab::testing
