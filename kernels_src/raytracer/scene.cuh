// The scene and the optics that all the tracers share. They differ only in how they get at the spheres.
//
// The camera looks down the z axis from far above, so the ray of pixel (x, y) is the vertical line through it. A pixel
// takes the colour of the highest surface on its ray, darker where that surface slopes away.
#pragma once

struct Sphere {
    float x, y, z, radius;  // In pixels.
    float red, green, blue;
};

/// The square of the height of a sphere's surface above its centre, at (x, y). It is positive where the ray hits.
/// The multiply-adds are spelt out so that every kernel rounds alike, and the pictures match to the bit.
__device__ inline float height_squared(const Sphere& sphere, float x, float y) {
    const float dx = x - sphere.x, dy = y - sphere.y;
    return fmaf(-dy, dy, fmaf(-dx, dx, sphere.radius * sphere.radius));
}

/// One pixel's ray, and the nearest sphere that it has met so far.
struct Ray {
    float x, y;
    float top = -3.0e38f;
    int nearest = -1;

    /// A tie goes to the lower index, so the spheres may be tried in any order.
    __device__ void try_sphere(const Sphere& sphere, int index) {
        const float squared = height_squared(sphere, x, y);
        if (squared <= 0) return;
        const float z = sphere.z + sqrtf(squared);
        if (z > top || (z == top && index < nearest)) {
            top = z;
            nearest = index;
        }
    }

    __device__ uchar4 colour(const Sphere* spheres) const {
        if (nearest < 0) return make_uchar4(0, 0, 0, 255);
        const Sphere& sphere = spheres[nearest];
        const float light = 255 * sqrtf(height_squared(sphere, x, y)) / sphere.radius;
        return make_uchar4(light * sphere.red, light * sphere.green, light * sphere.blue, 255);
    }
};
