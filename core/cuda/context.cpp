#include "cuda/context.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/stopwatch.hpp"

namespace kernelab::cuda {
namespace {

Status status_of(CUresult result) {
    switch (result) {
        case CUDA_ERROR_OUT_OF_MEMORY:
        case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
        case CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE:
        case CUDA_ERROR_NO_BINARY_FOR_GPU:
        case CUDA_ERROR_NOT_SUPPORTED: return Status::skipped;
        case CUDA_ERROR_INVALID_VALUE:
        case CUDA_ERROR_INVALID_CLUSTER_SIZE:
        case CUDA_ERROR_NOT_FOUND: return Status::invalid;
        case CUDA_ERROR_LAUNCH_TIMEOUT: return Status::timeout;
        default: return Status::fault;
    }
}

}  // namespace

Context::Context(int ordinal) : api(driver()) {
    CUdevice device = 0;
    CUcontext context = nullptr;
    CUresult result = api.cuDeviceGet(&device, ordinal);
    if (result == CUDA_SUCCESS) result = api.cuDevicePrimaryCtxRetain(&context, device);
    if (result == CUDA_SUCCESS) result = api.cuCtxSetCurrent(context);
    if (result != CUDA_SUCCESS) throw Refusal(formatted("cannot open GPU {}: {}", ordinal, api.describe(result)));
}

void Context::check(CUresult result, std::string_view doing) {
    if (result == CUDA_SUCCESS) return;
    const Status status = status_of(result);
    broken_ |= status == Status::fault || status == Status::timeout;
    throw PointFailure(status, formatted("{} while {}", api.describe(result), doing));
}

CUstream Context::stream(int number) {
    CUstream& stream = streams_[number];
    if (stream == nullptr) check(api.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING), "making a stream");
    return stream;
}

CUevent Context::mark(CUstream stream) {
    if (used_events_ == events_.size()) {
        CUevent made = nullptr;
        check(api.cuEventCreate(&made, CU_EVENT_DEFAULT), "making an event");
        events_.push_back(made);
    }
    CUevent event = events_[used_events_++];
    check(api.cuEventRecord(event, stream), "running");
    return event;
}

double Context::microseconds_between(CUevent start, CUevent stop) {
    float milliseconds = 0;
    check(api.elapsed_time(&milliseconds, start, stop), "reading a time");
    return 1e3 * milliseconds;
}

void Context::wait(CUevent event, double timeout) {
    const Stopwatch stopwatch;
    CUresult result = CUDA_SUCCESS;
    while ((result = api.cuEventQuery(event)) == CUDA_ERROR_NOT_READY) {
        if (stopwatch.seconds() > timeout) {
            broken_ = true;
            throw PointFailure(
                Status::timeout,
                formatted("a launch did not end within {:g} s; [measure] timeout sets the limit", timeout));
        }
        // A long wait leaves its core to the compilers.
        if (stopwatch.seconds() > 0.02) usleep(200);
    }
    check(result, "running");
}

bool Context::is_pageable(Address address) const {
    auto after = pageable.upper_bound(address);
    if (after == pageable.begin()) return false;
    --after;
    return address < after->first + after->second;
}

}  // namespace kernelab::cuda
