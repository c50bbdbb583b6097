// device.copy: the driver's own copy, which is the ceiling for any kernel that reads and writes each byte once.
#include "../driver.hpp"

namespace kernelab::baseline {
namespace {

class Copy {
  public:
    static constexpr const char* name = "copy";
    static constexpr const char* parameter_names[] = {"input", "output", nullptr};

    explicit Copy(const Parameters& parameters)
        : input_(parameters.buffer("input")), output_(parameters.buffer("output")) {
        if (input_.type != output_.type || input_.count() != output_.count())
            throw Invalid("both buffers must have the same type and number of elements, but " + input_.describe() +
                          " and " + output_.describe());
        driver();
    }

    void enqueue(void* stream) const {
        const auto to = reinterpret_cast<CUdeviceptr>(output_.data), from = reinterpret_cast<CUdeviceptr>(input_.data);
        const size_t bytes = input_.count() * input_.element_size;
        driver().check(driver().copy(to, from, bytes, static_cast<CUstream>(stream)), "cuMemcpyAsync");
    }

  private:
    Buffer input_, output_;
};

}  // namespace
}  // namespace kernelab::baseline

const kernelab_baseline* kernelab_baseline_entry() { return kernelab::baseline::plugin<kernelab::baseline::Copy>(); }
