/* The same three splats, written in each format from its specification. */
#ifndef SL_TEST_SAMPLES_H
#define SL_TEST_SAMPLES_H

#include "tests/support/splats.h"

enum { SAMPLE_SPLATS = 3 };

typedef struct test_sample test_sample;
struct test_sample {
    const char *path; /* its folder is named as the fuzz target that takes it */
    const char *format;
    void (*write)(const test_sample *sample, FILE *file);
    uint32_t form; /* a version, a level, or one of the writer's constants below */
    uint32_t sh_degree;
    double tolerance; /* from its quantisation */
};

extern const test_sample test_samples[]; /* ends with a NULL path */

/* Writes them all below the working directory, with the files that they name. */
void test_samples_write(void);

/* With a unit rotation whose w is positive. SH is by coefficient and channel, up to degree 4. */
sl_splat sample_splat(uint32_t index);
float sample_sh(uint32_t index, uint32_t coefficient, uint32_t channel);

enum { PLY_LITTLE, PLY_BIG, PLY_ASCII, PLY_MIXED_TYPES };
enum { GLTF_BINARY, GLTF_EMBEDDED, GLTF_BESIDE, GLTF_DRAFT, GLTF_SPZ };
enum { SPZ_UNZIPPED = 16 }; /* added to a version */

void sample_write_ply(const test_sample *sample, FILE *file);
void sample_write_compressed_ply(const test_sample *sample, FILE *file);
void sample_write_splat(const test_sample *sample, FILE *file);
void sample_write_ksplat(const test_sample *sample, FILE *file);
void sample_write_spz(const test_sample *sample, FILE *file);
void sample_write_gltf(const test_sample *sample, FILE *file);
void sample_write_sog(const test_sample *sample, FILE *file);
void sample_write_tileset(const test_sample *sample, FILE *file);

/* A glTF whose mesh 0 has the splats, under this JSON list of nodes. The scene is node 0. */
void sample_write_nodes(const test_sample *sample, const char *nodes, FILE *file);

/* ---- For the writers ---- */

void put_integer(FILE *file, uint64_t value, uint32_t bytes); /* little-endian */
void put_floats(FILE *file, const float *values, uint32_t count);

/* The nearest of 0..top, for a value from low to high. */
uint32_t quantise(double value, double low, double high, uint32_t top);

/* Returns the index of the largest part, and gives the others as they are when that is positive. */
uint32_t smallest_three(const float quaternion[4], float parts[3]);

float sample_dc(const sl_splat *splat, uint32_t channel);
float sample_logit(const sl_splat *splat);

void test_write_webp(const char *path, const uint8_t *rgba, uint32_t width, uint32_t height);

/* Zips all files of a folder, with `prefix` before each name. */
void test_write_zip(const char *path, const char *folder, const char *prefix);

#endif
