// Before the product: a and b are scaled and split into the parts that parts.cuh describes.
//
// This is three passes at the speed of memory. Their work grows with the square of the size and the product's with the
// cube, so they matter less and less.
#include "../matmul/edges.cuh"
#include "parts.cuh"

constexpr int threads = 256;

struct alignas(8) Half4 {
    __half2 first, second;
};

/// Splits values p to p + 3 of a row. p is a multiple of 4.
__device__ void store_parts(__half* parts, int k, int row, int p, float4 values, int exponent) {
    const auto scaled = [&](float value) { return ldexpf(value, exponent); };
    const auto rest = [](float2 value, __half2 high) {
        return __floats2half2_rn(value.x - __low2float(high), value.y - __high2float(high));
    };
    const float2 first = {scaled(values.x), scaled(values.y)}, second = {scaled(values.z), scaled(values.w)};
    const Half4 high = {__float22half2_rn(first), __float22half2_rn(second)};
    const Half4 low = {rest(first, high.first), rest(second, high.second)};

    __half* group = parts + (size_t(row) * ceil_div(k, group_values) + p / group_values) * group_parts;
    *reinterpret_cast<Half4*>(group + p % group_values) = high;
    *reinterpret_cast<Half4*>(group + group_values + p % group_values) = low;
}

/// Floats that are not negative are ordered as their bits are, so the maximum of integers serves for them.
__device__ float block_maximum(float value) {
    __shared__ int of_warp[threads / 32];
    const int bits = __reduce_max_sync(~0u, __float_as_int(value));
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = bits;
    __syncthreads();
    return __int_as_float(__reduce_max_sync(~0u, of_warp[threadIdx.x % (threads / 32)]));
}

/// One block for each row of a. It reads the row twice, the second time from the cache.
__global__ void __launch_bounds__(threads) split_rows(__half* parts, float* largest, const float* a, int m, int k) {
    const int row = blockIdx.x;
    float magnitude = 0;
#pragma unroll 4
    for (int p = 4 * threadIdx.x; p < k; p += 4 * threads) {
        const auto [x, y, z, w] = load4_or_zero(a, m, k, row, p);
        magnitude = fmaxf(magnitude, fmaxf(fmaxf(fabsf(x), fabsf(y)), fmaxf(fabsf(z), fabsf(w))));
    }
    magnitude = block_maximum(magnitude);
    if (threadIdx.x == 0) largest[row] = magnitude;

    for (int p = 4 * threadIdx.x; p < ceil_div(k, group_values) * group_values; p += 4 * threads)
        store_parts(parts, k, row, p, load4_or_zero(a, m, k, row, p), scale_exponent(magnitude));
}

/// One thread for each 64 values of a column of b. `largest` must start as zeros.
__global__ void __launch_bounds__(threads) column_maxima(float* largest, const float* b, int k, int n) {
    const int column = blockIdx.x * threads + threadIdx.x;
    if (column >= n) return;
    float magnitude = 0;
#pragma unroll 16
    for (int p = 0; p < 64; ++p)
        magnitude = fmaxf(magnitude, fabsf(load_or_zero(b, k, n, blockIdx.y * 64 + p, column)));
    atomicMax(reinterpret_cast<int*>(&largest[column]), __float_as_int(magnitude));
}

/// One block for each 32 rows and 128 columns of b. Columns become rows on the way, since the product wants both of its
/// inputs to run along k.
__global__ void __launch_bounds__(threads)
    split_columns(__half* parts, const float* largest, const float* b, int k, int n) {
    constexpr int width = 128;
    __shared__ float tile[group_values][width + 1];
    // From the bottom up: the last pass ended there, and left those rows in the cache.
    const int first_k = (gridDim.y - 1 - blockIdx.y) * group_values, first_column = blockIdx.x * width;

#pragma unroll
    for (int first = 0; first < group_values; first += threads / width) {
        const int y = first + threadIdx.x / width, x = threadIdx.x % width;
        tile[y][x] = load_or_zero(b, k, n, first_k + y, first_column + x);
    }
    __syncthreads();

#pragma unroll
    for (int first = 0; first < width; first += threads / 8) {
        const int y = threadIdx.x % 8 * 4, x = first + threadIdx.x / 8, column = first_column + x;
        const float4 values = {tile[y][x], tile[y + 1][x], tile[y + 2][x], tile[y + 3][x]};
        if (column < n) store_parts(parts, k, column, first_k + y, values, scale_exponent(largest[column]));
    }
}
