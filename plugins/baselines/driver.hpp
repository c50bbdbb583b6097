// CUDA libraries, loaded on first use so that a plugin loads, and can say what is missing, without them.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#include <kernelab/baseline.hpp>
#include <string>
#include <vector>

namespace kernelab::baseline {

/// The first of the files that loads. It stays loaded for the rest of the process's life.
inline void* open_library(const std::vector<std::string>& files) {
    std::string first_cause;
    for (const std::string& file : files) {
        if (void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
        if (first_cause.empty()) first_cause = dlerror();
    }
    throw Skipped(first_cause);
}

template <class Function>
Function* find_function(void* library, const char* name) {
    void* address = dlsym(library, name);
    if (!address) throw Skipped(std::string("the installed library has no function ") + name);
    return reinterpret_cast<Function*>(address);
}

struct Driver {
    void* library = open_library({"libcuda.so.1"});
    decltype(&cuGetErrorString) error_string = find_function<decltype(cuGetErrorString)>(library, "cuGetErrorString");
    decltype(&cuMemAlloc_v2) allocate = find_function<decltype(cuMemAlloc_v2)>(library, "cuMemAlloc_v2");
    decltype(&cuMemFree_v2) free = find_function<decltype(cuMemFree_v2)>(library, "cuMemFree_v2");
    decltype(&cuMemcpyAsync) copy = find_function<decltype(cuMemcpyAsync)>(library, "cuMemcpyAsync");

    void check(CUresult result, const char* call) const {
        if (result == CUDA_SUCCESS) return;
        const char* cause = nullptr;
        error_string(result, &cause);
        const std::string message = std::string(call) + ": " + (cause ? cause : "unknown error");
        if (result == CUDA_ERROR_OUT_OF_MEMORY) throw Skipped(message);
        throw std::runtime_error(message);
    }
};

inline const Driver& driver() {
    static const Driver loaded;
    return loaded;
}

/// Device memory for a library's own use.
class Workspace {
  public:
    explicit Workspace(size_t bytes) : bytes_(bytes) {
        driver().check(driver().allocate(&address_, bytes), "cuMemAlloc");
    }
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace() { driver().free(address_); }

    void* data() const { return reinterpret_cast<void*>(address_); }
    size_t bytes() const { return bytes_; }

  private:
    CUdeviceptr address_ = 0;
    size_t bytes_;
};

}  // namespace kernelab::baseline
