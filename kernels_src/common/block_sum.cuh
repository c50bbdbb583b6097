// Sums over a warp and over a block, by shuffles.
#pragma once

constexpr int warp_size = 32;

/// The sum of `value` over the warp, in lane 0. All 32 lanes must call it.
///
/// A shuffle reads another lane's register directly. It needs no shared memory, and it waits for the lanes in its mask,
/// so it needs no barrier either.
template <class T>
__device__ T warp_sum(T value) {
#pragma unroll
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
        value += __shfl_down_sync(0xffffffff, value, distance);
    return value;
}

/// The sum of `value` over a block of whole warps, in thread 0. Every thread must call it, and a second call must be
/// separated from the first by a barrier.
template <class T>
__device__ T block_sum(T value) {
    __shared__ T warp_sums[warp_size];
    const unsigned warp = threadIdx.x / warp_size;
    const unsigned lane = threadIdx.x % warp_size;

    value = warp_sum(value);
    if (lane == 0) warp_sums[warp] = value;
    __syncthreads();

    // A block has at most 32 warps, so one warp can finish the job.
    if (warp == 0) value = warp_sum(lane < blockDim.x / warp_size ? warp_sums[lane] : T(0));
    return value;
}
