// The product in double precision, against which every rung is checked. It shares no code with them.
//
// Element (p, column) of b is b[p * b_step_k + column * b_step_n], so b may be stored either way round.
// Launch with 16 x 16 threads for each 64 x 64 tile of c.

template <class Input>
__global__ void reference(double* c, const Input* a, const Input* b, int m, int n, int k, size_t b_step_k,
                          size_t b_step_n) {
    __shared__ double a_tile[64][16], b_tile[16][64];
    const int x = threadIdx.x, y = threadIdx.y;
    const size_t row = blockIdx.y * 64 + y, column = blockIdx.x * 64 + x;

    double sums[4][4] = {};
    for (int first = 0; first < k; first += 16) {
        for (int i = 0; i < 64; i += 16) {
            const bool in_a = row + i < m && first + x < k, in_b = first + y < k && column + i < n;
            a_tile[y + i][x] = in_a ? float(a[(row + i) * k + first + x]) : 0.0f;
            b_tile[y][x + i] = in_b ? float(b[(first + y) * b_step_k + (column + i) * b_step_n]) : 0.0f;
        }
        __syncthreads();
        for (int p = 0; p < 16; ++p)
            for (int i = 0; i < 4; ++i)
                for (int j = 0; j < 4; ++j) sums[i][j] += a_tile[y + 16 * i][p] * b_tile[p][x + 16 * j];
        __syncthreads();
    }
    for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j)
            if (row + 16 * i < m && column + 16 * j < n) c[(row + 16 * i) * n + column + 16 * j] = sums[i][j];
}
