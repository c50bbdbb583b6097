// cub.sum: the sum of a buffer's elements.
#include <algorithm>
#include <optional>

#include "../driver.hpp"
#include "sum.hpp"

namespace kernelab::baseline {
namespace {

class Sum {
  public:
    static constexpr const char* name = "sum";
    static constexpr const char* parameter_names[] = {"input", "output", nullptr};

    explicit Sum(const Parameters& parameters)
        : input_(parameters.buffer("input")), output_(parameters.buffer("output")) {
        if ((input_.type != "i32" && input_.type != "f32") || output_.type != input_.type || output_.count() != 1)
            throw Invalid("the input must be i32 or f32, and the output one element of that type, but " +
                          input_.describe() + " and " + output_.describe());
        if (input_.count() > UINT32_MAX) throw Skipped("it is built to count in 32 bits, and " + input_.describe());
        driver();

        // This fails if the driver is older than the toolkit, or has no code for the device.
        size_t bytes = 0;
        if (const char* cause = call(nullptr, bytes, nullptr)) throw Skipped(std::string("CUB cannot run: ") + cause);
        workspace_.emplace(std::max<size_t>(bytes, 1));
    }

    void enqueue(void* stream) const {
        size_t bytes = workspace_->bytes();
        if (const char* cause = call(workspace_->data(), bytes, stream))
            throw std::runtime_error(std::string("cub::DeviceReduce::Sum: ") + cause);
    }

  private:
    const char* call(void* workspace, size_t& bytes, void* stream) const {
        const auto sum = input_.type == "i32" ? cub_sum<int> : cub_sum<float>;
        return sum(workspace, bytes, input_.data, output_.data, static_cast<uint32_t>(input_.count()), stream);
    }

    Buffer input_, output_;
    std::optional<Workspace> workspace_;
};

}  // namespace
}  // namespace kernelab::baseline

const kernelab_baseline* kernelab_baseline_entry() { return kernelab::baseline::plugin<kernelab::baseline::Sum>(); }
