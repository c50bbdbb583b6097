#pragma once

#include <cstdlib>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "plugin/baseline.hpp"
#include "support/errors.hpp"

namespace kernelab::testing {

using Parameters = std::vector<BaselineParameter>;

inline BaselineParameter buffer(const std::string& name, ScalarType type, const std::vector<int64_t>& shape) {
    return {name, Json(), 4096, type, shape};
}

inline void use_fake_plugins() { setenv("KERNELAB_PLUGIN_PATH", FAKE_PLUGINS, 1); }

/// "STATUS: message" if the action fails a point, and otherwise "ok".
inline std::string outcome_of(const std::function<void()>& action) {
    try {
        action();
        return "ok";
    } catch (const PointFailure& failure) {
        return std::string(to_string(failure.status)) + ": " + failure.what();
    }
}

inline std::string outcome_of_creating(const std::string& name, const Parameters& parameters = {}) {
    return outcome_of([&] { const Baseline baseline(name, parameters); });
}

}  // namespace kernelab::testing
