// cublas.gemm and cublas.transpose. Buffers are row-major and cuBLAS is column-major, so it sees each one transposed.
#include <climits>
#include <optional>

#include "library.hpp"

namespace kernelab::baseline {
namespace {

struct Matrix : Buffer {
    Matrix(const Parameters& parameters, const char* parameter) : Buffer(parameters.buffer(parameter)) {
        if (shape.size() != 2 || count() == 0) throw Invalid("a matrix must have rows and columns, but " + describe());
        if (shape[0] > INT_MAX || shape[1] > INT_MAX) throw Skipped("cuBLAS counts in 32 bits, and " + describe());
        rows = static_cast<int>(shape[0]);
        columns = static_cast<int>(shape[1]);
    }

    cudaDataType cuda_type() const {
        if (type == "f32") return CUDA_R_32F;
        if (type == "f16") return CUDA_R_16F;
        if (type == "bf16") return CUDA_R_16BF;
        throw Invalid("the type must be f32, f16 or bf16, but " + describe());
    }

    int rows, columns;
};

/// c = alpha a b + beta c, summed in FP32.
class Gemm {
  public:
    static constexpr const char* name = "gemm";
    static constexpr const char* parameter_names[] = {"a",     "b",    "c",    "a_transposed", "b_transposed",
                                                      "alpha", "beta", nullptr};

    explicit Gemm(const Parameters& parameters)
        : a_(parameters, "a"),
          b_(parameters, "b"),
          c_(parameters, "c"),
          a_transposed_(parameters.flag("a_transposed")),
          b_transposed_(parameters.flag("b_transposed")),
          alpha_(static_cast<float>(parameters.number("alpha", 1))),
          beta_(static_cast<float>(parameters.number("beta", 0))),
          k_(a_transposed_ ? a_.rows : a_.columns) {
        const std::string found = ", but " + a_.describe() + ", " + b_.describe() + " and " + c_.describe();
        if (a_.cuda_type() != b_.cuda_type() || (c_.type != a_.type && c_.type != "f32"))
            throw Invalid("a and b must have one type, and c that type or f32" + found);
        if (!fits(a_, a_transposed_, c_.rows, k_) || !fits(b_, b_transposed_, k_, c_.columns))
            throw Invalid(std::string("the shapes must be ") + (a_transposed_ ? "[k, m], " : "[m, k], ") +
                          (b_transposed_ ? "[n, k]" : "[k, n]") + " and [m, n]" + found);
        handle_.emplace();
    }

    // The transpose of a b is the product of the transposes in the other order, so b goes first.
    void enqueue(void* stream) const {
        cublas().check(cublas().gemm(handle_->on(stream), b_transposed_ ? CUBLAS_OP_T : CUBLAS_OP_N,
                                     a_transposed_ ? CUBLAS_OP_T : CUBLAS_OP_N, c_.columns, c_.rows, k_, &alpha_,
                                     b_.data, b_.cuda_type(), b_.columns, a_.data, a_.cuda_type(), a_.columns, &beta_,
                                     c_.data, c_.cuda_type(), c_.columns, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
                       "cublasGemmEx");
    }

  private:
    static bool fits(const Matrix& matrix, bool transposed, int rows, int columns) {
        return matrix.rows == (transposed ? columns : rows) && matrix.columns == (transposed ? rows : columns);
    }

    Matrix a_, b_, c_;
    bool a_transposed_, b_transposed_;
    float alpha_, beta_;
    int k_;
    std::optional<Handle> handle_;
};

class Transpose {
  public:
    static constexpr const char* name = "transpose";
    static constexpr const char* parameter_names[] = {"input", "output", nullptr};

    explicit Transpose(const Parameters& parameters) : input_(parameters, "input"), output_(parameters, "output") {
        if (input_.type != "f32" || output_.type != "f32" || input_.rows != output_.columns ||
            input_.columns != output_.rows)
            throw Invalid("the buffers must be f32[rows, columns] and f32[columns, rows], but " + input_.describe() +
                          " and " + output_.describe());
        handle_.emplace();
    }

    // output = 1 transpose(input) + 0 output. With a factor of zero, the second term is not read.
    void enqueue(void* stream) const {
        const float one = 1, zero = 0;
        auto* output = static_cast<float*>(output_.data);
        cublas().check(cublas().sgeam(handle_->on(stream), CUBLAS_OP_T, CUBLAS_OP_N, output_.columns, output_.rows,
                                      &one, static_cast<const float*>(input_.data), input_.columns, &zero, output,
                                      output_.columns, output, output_.columns),
                       "cublasSgeam");
    }

  private:
    Matrix input_, output_;
    std::optional<Handle> handle_;
};

}  // namespace
}  // namespace kernelab::baseline

const kernelab_baseline* kernelab_baseline_entry() {
    using namespace kernelab::baseline;
    return plugin<Gemm, Transpose>();
}
