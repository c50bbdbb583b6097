#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/scalar_type.hpp"

namespace kernelab {

/// One of a variant's `params`: a buffer if `value` is null, and otherwise a number, a truth value or text.
struct BaselineParameter {
    std::string name;
    Json value;
    uint64_t address = 0;
    ScalarType type = ScalarType::f32;
    std::vector<int64_t> shape;
};

/// Library code that stands in for a kernel, set up for one problem. Needs the GPU's primary context to be current.
class Baseline {
  public:
    /// `name` is PLUGIN.OPERATION: "cublas.gemm". Throws PointFailure: `skipped` if the plugin's library is missing,
    /// and `invalid` for an unknown name or parameters that do not fit.
    Baseline(const std::string& name, const std::vector<BaselineParameter>& parameters);
    ~Baseline();

    /// Throws what the constructor would for a wrong name, its own or a parameter's. Needs no GPU.
    static void check_spelling(const std::string& name, const std::vector<BaselineParameter>& parameters);

    /// Queues one run on the CUstream without waiting for it. Throws PointFailure.
    void enqueue(void* stream);

  private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace kernelab
