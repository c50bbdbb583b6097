#pragma once

#include "scene.cuh"

/// As many as fit in the 64 KiB of constant memory. The config's `constants` fills it.
__constant__ Sphere spheres[65536 / sizeof(Sphere)];
