// Transpose, rung 3: one unused word at the end of each row of the tile.
//
// With rows of 33 words, each row starts one bank later than the row above: element (y, x) is in bank (y + x) % 32. A
// row still covers all 32 banks, and now so does a column. Nothing else differs from rung 2.

constexpr int tile_size = 32;
constexpr int block_rows = 8;  // The block is 32 x 8 threads, and each moves four elements.

__global__ void padded(float* output, const float* input, size_t rows, size_t cols) {
    __shared__ float tile[tile_size][tile_size + 1];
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
