// Transpose, rung 5: 16 bytes in every access.
//
// Memory reaches its full speed only with enough bytes requested and not yet delivered, and rung 4 has 16 a thread.
// Here each thread loads a 4 x 4 patch as four float4: 64 bytes in flight from as many instructions. It transposes the
// patch in its registers, which is only a renaming, and the block transposes the 16 x 16 patches through shared memory.
//
// Both sides of the matrix must be multiples of 4, or its rows would not start on the 16-byte boundary that a float4
// needs.

constexpr int patches = 16;  // Along each side of the tile; the block is 16 x 16 threads.
constexpr int tile_size = 4 * patches;

/// The column in which a float4 of the tile is kept. Shared memory serves 16-byte accesses eight lanes at a time, so
/// the float4 of eight neighbouring patches must land in eight different columns, modulo 8.
__device__ unsigned swizzle(unsigned patch_row, unsigned col) { return col ^ (patch_row % 8); }

__global__ void vectorised(float4* output, const float4* input, size_t rows, size_t cols) {
    __shared__ float4 tile[tile_size][patches];  // Laid out as the output is.
    const size_t first_row = blockIdx.x * tile_size;
    const size_t first_col = blockIdx.y * tile_size;
    const unsigned x = threadIdx.x, y = threadIdx.y;

    size_t row = first_row + 4 * y, col = first_col + 4 * x;
    if (row < rows && col < cols) {
        float4 patch[4];
#pragma unroll
        for (int k = 0; k < 4; ++k) patch[k] = input[((row + k) * cols + col) / 4];

        tile[4 * x + 0][swizzle(x, y)] = {patch[0].x, patch[1].x, patch[2].x, patch[3].x};
        tile[4 * x + 1][swizzle(x, y)] = {patch[0].y, patch[1].y, patch[2].y, patch[3].y};
        tile[4 * x + 2][swizzle(x, y)] = {patch[0].z, patch[1].z, patch[2].z, patch[3].z};
        tile[4 * x + 3][swizzle(x, y)] = {patch[0].w, patch[1].w, patch[2].w, patch[3].w};
    }
    __syncthreads();

    row = first_row + 4 * x, col = first_col + 4 * y;
    if (row < rows && col < cols) {
#pragma unroll
        for (int k = 0; k < 4; ++k) output[((col + k) * rows + row) / 4] = tile[4 * y + k][swizzle(y, x)];
    }
}
