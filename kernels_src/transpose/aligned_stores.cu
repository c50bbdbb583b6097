// Transpose, rung 6: whole sectors written at any size.
//
// When the output's rows are not a multiple of 8 floats long, most of them start in the middle of a 32-byte sector. A
// tile's edge then cuts through a sector in nearly every row, and two blocks each write part of it. Partial reads are
// cheap, but a partly written sector has to be merged in the L2 cache, or completed from memory first.
//
// So the tile's edge is made ragged. Each output row's stretch is moved back by up to ALIGN - 1 elements, to the start
// of a sector, and the block loads that many more rows of the input to have them at hand.
//
//   output row 0   |........|........|          | is a sector boundary
//   output row 1  |........|........|
//   output row 2 |........|........|

/// The block is 32 x WARPS threads. The grid must cover rows + ALIGN - 1 along x, and cols along y.
template <int TILE_ROWS, int TILE_COLS, int WARPS, int ALIGN>
__global__ void __launch_bounds__(32 * WARPS)
    aligned_stores(float* __restrict__ output, const float* __restrict__ input, long long rows, long long cols) {
    constexpr int loaded_rows = ALIGN + TILE_ROWS;
    static_assert(ALIGN == 8 || ALIGN == 16 || ALIGN == 32, "one, two or four sectors of floats");
    static_assert(TILE_ROWS % 32 == 0 && TILE_COLS % 32 == 0, "a warp moves 32 elements of a row at a time");
    static_assert(loaded_rows % WARPS == 0 && TILE_COLS % WARPS == 0, "the warps share the rows evenly");
    __shared__ float tile[loaded_rows][TILE_COLS + 1];

    const long long first_row = blockIdx.x * (long long)TILE_ROWS - ALIGN;
    const long long first_col = blockIdx.y * (long long)TILE_COLS;

#pragma unroll
    for (int down = 0; down < loaded_rows; down += WARPS) {
#pragma unroll
        for (int across = 0; across < TILE_COLS; across += 32) {
            const int y = down + threadIdx.y, x = across + threadIdx.x;
            const long long row = first_row + y, col = first_col + x;
            tile[y][x] = row >= 0 && row < rows && col < cols ? input[row * cols + col] : 0;
        }
    }
    __syncthreads();

#pragma unroll
    for (int across = 0; across < TILE_COLS; across += WARPS) {
        const int x = across + threadIdx.y;
        const long long col = first_col + x;
        const int past_boundary = (col * rows) & (ALIGN - 1);
#pragma unroll
        for (int down = 0; down < TILE_ROWS; down += 32) {
            const int y = ALIGN - past_boundary + down + threadIdx.x;
            const long long row = first_row + y;
            if (row >= 0 && row < rows && col < cols) output[col * rows + row] = tile[y][x];
        }
    }
}
