// A thread's place in a one-dimensional grid. The products are taken in 64 bits: a grid may exceed 2^32 threads.
#pragma once

__device__ inline size_t thread_index() { return size_t(blockIdx.x) * blockDim.x + threadIdx.x; }

__device__ inline size_t thread_count() { return size_t(gridDim.x) * blockDim.x; }
