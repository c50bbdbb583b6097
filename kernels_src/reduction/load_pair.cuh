#pragma once

/// The sum of this thread's two elements, in a grid whose blocks each cover twice their size. The two are a block's
/// width apart, so that each of the loads reads consecutive words across a warp.
template <class T>
__device__ T load_pair(const T* values, size_t n, unsigned block_size) {
    const size_t i = size_t(blockIdx.x) * 2 * block_size + threadIdx.x;
    const T first = i < n ? values[i] : T(0);
    const T second = i + block_size < n ? values[i + block_size] : T(0);
    return first + second;
}
