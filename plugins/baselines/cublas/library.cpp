#include "library.hpp"

#include <cstdlib>

namespace kernelab::baseline {
namespace {

/// What cuBLAS's manual recommends from Hopper on. With less, it rules out some of its kernels.
constexpr size_t workspace_bytes = size_t{32} << 20;

/// Wherever the system's loader finds it, and then in the toolkits that we know of.
std::vector<std::string> candidate_files() {
    const std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
    std::vector<std::string> files = {file};
    for (const char* variable : {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"})
        if (const char* root = std::getenv(variable); root && *root)
            for (const char* folder : {"/lib64/", "/lib/"}) files.push_back(std::string(root) + folder + file);
    files.push_back(TOOLKIT_LIBRARY_FOLDER "/" + file);
    files.push_back("/usr/local/cuda/lib64/" + file);
    return files;
}

template <class Function>
void load(Function*& function, void* library, const char* name) {
    function = find_function<Function>(library, name);
}

}  // namespace

Cublas::Cublas() : library(open_library(candidate_files())) {
    load(status_string, library, "cublasGetStatusString");
    load(create, library, "cublasCreate_v2");
    load(destroy, library, "cublasDestroy_v2");
    load(set_math_mode, library, "cublasSetMathMode");
    load(set_stream, library, "cublasSetStream_v2");
    load(set_workspace, library, "cublasSetWorkspace_v2");
    load(sgeam, library, "cublasSgeam");
    load(gemm, library, "cublasGemmEx");
}

void Cublas::check(cublasStatus_t status, const char* call) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    const std::string message = std::string(call) + ": " + status_string(status);
    if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH ||
        status == CUBLAS_STATUS_ALLOC_FAILED)
        throw Skipped(message);
    if (status == CUBLAS_STATUS_INVALID_VALUE) throw Invalid(message);
    throw std::runtime_error(message);
}

const Cublas& cublas() {
    static const Cublas loaded;
    return loaded;
}

Handle::Handle() : workspace_(workspace_bytes), handle_(nullptr, cublas_.destroy) {
    cublasHandle_t created = nullptr;
    cublas_.check(cublas_.create(&created), "cublasCreate");
    handle_.reset(created);
    // The default mode never rounds FP32 to TF32. The flag keeps partial sums of 16-bit products in FP32 as well.
    cublas_.check(cublas_.set_math_mode(created, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
                  "cublasSetMathMode");
}

cublasHandle_t Handle::on(void* stream) const {
    // Setting the stream forgets the workspace.
    cublas_.check(cublas_.set_stream(handle_.get(), static_cast<cudaStream_t>(stream)), "cublasSetStream");
    cublas_.check(cublas_.set_workspace(handle_.get(), workspace_.data(), workspace_.bytes()), "cublasSetWorkspace");
    return handle_.get();
}

}  // namespace kernelab::baseline
