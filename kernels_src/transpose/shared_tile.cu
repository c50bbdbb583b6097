// Transpose, rung 2: turn the corner in shared memory.
//
// A block copies a 32 x 32 tile into shared memory row by row, and writes it out column by column. In global memory the
// reads and the writes now both run along rows, and every sector is used in full.
//
// The strided access has only moved, though. Shared memory deals its words to 32 banks in turn, so a column of a tile
// 32 words wide lies entirely in one bank, and a warp that reads it is served one lane at a time.

constexpr int tile_size = 32;
constexpr int block_rows = 8;  // The block is 32 x 8 threads, and each moves four elements.

__global__ void shared_tile(float* output, const float* input, size_t rows, size_t cols) {
    __shared__ float tile[tile_size][tile_size];
    const size_t first_row = blockIdx.y * tile_size;
    const size_t first_col = blockIdx.x * tile_size;
    const unsigned x = threadIdx.x;

#pragma unroll
    for (int step = 0; step < tile_size; step += block_rows) {
        const unsigned y = threadIdx.y + step;
        const size_t row = first_row + y, col = first_col + x;
        if (row < rows && col < cols) tile[y][x] = input[row * cols + col];
    }
    __syncthreads();

    // x and y swap roles: a warp now runs down a column of the tile, which is a row of the output.
#pragma unroll
    for (int step = 0; step < tile_size; step += block_rows) {
        const unsigned y = threadIdx.y + step;
        const size_t row = first_row + x, col = first_col + y;
        if (row < rows && col < cols) output[col * rows + row] = tile[x][y];
    }
}
