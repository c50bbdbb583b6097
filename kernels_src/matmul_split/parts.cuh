// How an FP32 matrix is stored as FP16 parts.
//
// An FP16 value has 11 significant bits. So x = high + low, where high is x rounded to FP16 and low is the rest rounded
// again, keeps all but about one of FP32's 24. What FP16 lacks is range. Each row of a and each column of b is
// therefore scaled first, by the power of two that brings its largest magnitude just under FP16's limit. That is exact,
// and can be undone on c.
//
// A value down to 2^-16 of its row's or column's largest keeps its precision. A smaller one is stored with an error of
// at most 2^-39 of that largest, so one under 2^-40 of it is lost. An infinite value gives NaN.
#pragma once

#include <cuda_fp16.h>

/// A row of parts is cut into groups: the high parts of 32 values, then their low parts. That is 128 bytes, a row of a
/// swizzled tile, so one copy fetches both. The last group is filled up with zeros.
constexpr int group_values = 32, group_parts = 2 * group_values;

/// The power of two that brings `largest`, which is not negative, into [2^14, 2^15).
__device__ inline int scale_exponent(float largest) { return 14 - (__float_as_int(largest) >> 23) + 127; }
