// Matrix fill: the two-dimensional grid again, with stores alone.
//
// Each element is set from its own coordinates. With no load to wait for, what is left is the cost of the block's shape
// for stores: a narrow block writes a few bytes into each of many sectors.

__global__ void matrix_fill(float* c, size_t rows, size_t cols) {
    const size_t col = blockIdx.x * blockDim.x + threadIdx.x;
    const size_t row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && col < cols) c[row * cols + col] = float(row) - float(col);
}
