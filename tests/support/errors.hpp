#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace kernelab::testing {

/// What `action` throws, or "(no error)".
std::string error_of(const std::function<void()>& action);

bool contains(std::string_view text, std::string_view part);

/// Ends the test program with the status that ctest reports as skipped.
[[noreturn]] void skip_all(std::string_view reason);

}  // namespace kernelab::testing

/// Checks that the string `text` holds `part`, and shows the text if not.
#define CHECK_SAYS(text, part)                                                      \
    do {                                                                            \
        const std::string said_text = (text);                                       \
        CHECK_MESSAGE(::kernelab::testing::contains(said_text, (part)), said_text); \
    } while (false)

/// Checks that `expression` throws, with `part` in its message.
#define CHECK_FAILS(expression, part) CHECK_SAYS(::kernelab::testing::error_of([&] { (void)(expression); }), part)
