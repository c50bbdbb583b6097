// Transpose, rung 4: shuffle each row of the tile instead of padding it.
//
// Element (y, x) is kept in column x ^ y. For a fixed row or a fixed column, that takes each of the 32 values once, so
// neither has a bank conflict. It is no faster than padding. Its merit is that it wastes no memory and keeps the rows
// aligned, which wide accesses need: the next rung relies on it, and so do the tensor-core kernels.

constexpr int tile_size = 32;
constexpr int block_rows = 8;  // The block is 32 x 8 threads, and each moves four elements.

/// The column in which an element of the tile is kept.
__device__ unsigned swizzle(unsigned row, unsigned col) { return col ^ row; }

__global__ void swizzled(float* output, const float* input, size_t rows, size_t cols) {
    __shared__ float tile[tile_size][tile_size];
    const size_t first_row = blockIdx.y * tile_size;
    const size_t first_col = blockIdx.x * tile_size;
    const unsigned x = threadIdx.x;

#pragma unroll
    for (int step = 0; step < tile_size; step += block_rows) {
        const unsigned y = threadIdx.y + step;
        const size_t row = first_row + y, col = first_col + x;
        if (row < rows && col < cols) tile[y][swizzle(y, x)] = input[row * cols + col];
    }
    __syncthreads();

    // x and y swap roles: a warp now runs down a column of the tile, which is a row of the output.
#pragma unroll
    for (int step = 0; step < tile_size; step += block_rows) {
        const unsigned y = threadIdx.y + step;
        const size_t row = first_row + x, col = first_col + y;
        if (row < rows && col < cols) output[col * rows + row] = tile[x][swizzle(x, y)];
    }
}
