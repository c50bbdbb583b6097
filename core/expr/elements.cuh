// Device code: loads and stores of elements whose type is known only at run time, so that one compile serves all.

using integer = long long;
using bits = unsigned long long;
using real = double;

// In the order of kernelab::ScalarType.
enum Type : integer { i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64, boolean };

// A buffer's elements, or one field of its structs.
struct View {
    char* first;
    integer stride;
    Type type;

    template <class T>
    __device__ T& at(integer index) const {
        return *reinterpret_cast<T*>(first + index * stride);
    }

    __device__ bool is_float() const { return type >= f16 && type <= f64; }

    __device__ int size() const { return (0x1842284218421LL >> 4 * type) & 15; }

    __device__ bits raw(integer index) const {
        if (size() == 4) return at<unsigned>(index);
        if (size() == 8) return at<bits>(index);
        return size() == 2 ? at<unsigned short>(index) : at<unsigned char>(index);
    }

    __device__ void set_raw(integer index, bits value) const {
        if (size() == 4) at<unsigned>(index) = value;
        if (size() == 8) at<bits>(index) = value;
        if (size() == 2) at<unsigned short>(index) = value;
        if (size() == 1) at<unsigned char>(index) = value;
    }

    __device__ integer as_integer(bits value) const {
        const int unused = 64 - 8 * size();
        return type <= i64 ? integer(value << unused) >> unused : integer(value << unused >> unused);
    }

    __device__ real as_real(bits value) const {
        if (type == f32) return __uint_as_float(value);
        if (type == f64) return __longlong_as_double(value);
        if (type == bf16) return __uint_as_float(value << 16);
        if (type == u64) return real(value);
        if (type != f16) return real(as_integer(value));
        float wide;
        asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(static_cast<unsigned short>(value)));
        return wide;
    }

    // For float types. Rounds to nearest even, or else toward zero.
    __device__ bits encode(real value, bool nearest) const {
        if (type == f64) return __double_as_longlong(value);
        const float truncated = __double2float_rz(value);
        if (type == f32) return __float_as_uint(nearest ? float(value) : truncated);
        // An inexact float is made odd, so that rounding it again gives what one rounding would.
        const unsigned odd = __float_as_uint(truncated) | (truncated != value);
        if (type == bf16) return value != value ? 0x7fff : (odd + (nearest ? 0x7fff + (odd >> 16 & 1) : 0)) >> 16;
        unsigned short half;
        if (nearest) {
            asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(__uint_as_float(odd)));
        } else {
            asm("cvt.rz.f16.f32 %0, %1;" : "=h"(half) : "f"(truncated));
        }
        return half;
    }
};

__device__ inline bits mix_bits(bits x) {
    x += 0x9e3779b97f4a7c15;
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

__device__ inline integer first_index() { return integer(blockIdx.x) * blockDim.x + threadIdx.x; }
__device__ inline integer grid_size() { return integer(gridDim.x) * blockDim.x; }
