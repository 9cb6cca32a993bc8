/* stagefft for C99, and for any language that can call C. Each name stands for the C++ one that it
 * resembles; docs/c.md has the differences. A struct that is all zeros has the defaults. */
#ifndef STAGEFFT_STAGEFFT_H
#define STAGEFFT_STAGEFFT_H

/* NOLINTBEGIN(modernize-*, performance-enum-size, readability-*) */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum stagefft_status {
  STAGEFFT_OK,
  /* An argument was refused, an array or a plan does not fit in memory, or the device failed. */
  STAGEFFT_ERROR,
  /* Any other failure, such as a thread that cannot start. */
  STAGEFFT_SYSTEM_ERROR
} stagefft_status;

/* Why this thread's latest failed call failed. It is valid until the thread's next failure. */
const char* stagefft_last_error(void);

/* Each destroy function accepts null. A handle stays valid when those that it was made from are
 * destroyed. A function that fails to make one sets it to null. */
typedef struct stagefft_device stagefft_device;
typedef struct stagefft_buffer stagefft_buffer;
typedef struct stagefft_tuning stagefft_tuning;
typedef struct stagefft_plan stagefft_plan;

/* The first usable GPU, or else the CPU. */
stagefft_status stagefft_device_best(stagefft_device** device);
stagefft_status stagefft_device_cpu(stagefft_device** device);
stagefft_status stagefft_device_cuda(stagefft_device** device, int ordinal);
stagefft_status stagefft_device_is_cpu(const stagefft_device* device, int* is_cpu);
stagefft_status stagefft_device_synchronize(const stagefft_device* device);
void stagefft_device_destroy(stagefft_device* device);

/* A `stream` is a cudaStream_t, or null. Copies cover the whole buffer, and are complete on return.
 */
stagefft_status stagefft_buffer_create(stagefft_buffer** buffer, const stagefft_device* device,
                                       size_t bytes);
void* stagefft_buffer_data(stagefft_buffer* buffer);
stagefft_status stagefft_buffer_copy_from_host(stagefft_buffer* buffer, const void* host,
                                               size_t bytes, void* stream);
stagefft_status stagefft_buffer_copy_to_host(const stagefft_buffer* buffer, void* host,
                                             size_t bytes, void* stream);
void stagefft_buffer_destroy(stagefft_buffer* buffer);

/* Reads a tuning file, or with a null path starts empty. */
stagefft_status stagefft_tuning_create(stagefft_tuning** tuning, const char* path);
stagefft_status stagefft_tuning_save(const stagefft_tuning* tuning, const char* path);
void stagefft_tuning_destroy(stagefft_tuning* tuning);

/* An element's type is one of these, plus STAGEFFT_COMPLEX if it is a pair of them. */
enum {
  STAGEFFT_INT8 = 1,
  STAGEFFT_INT16,
  STAGEFFT_FP16,
  STAGEFFT_BF16,
  STAGEFFT_FP32,
  STAGEFFT_FP64,
  STAGEFFT_INT4,
  STAGEFFT_UINT8,
  STAGEFFT_UINT16,
  STAGEFFT_INT32,
  STAGEFFT_COMPLEX = 256
};

typedef struct stagefft_problem {
  int in_type;
  int out_type;
  /* The entries of `shape`, and of each list of strides that is not null. */
  int rank;
  const int64_t* shape;
  /* With none, the last axis is transformed. */
  int axis_count;
  const int* axes;
  const int64_t* in_strides;
  const int64_t* out_strides;
  int inverse;
  /* 0 means 1. */
  double scale;
} stagefft_problem;

typedef struct stagefft_plan_options {
  int measure;
  stagefft_tuning* tuning;
  int threads;
  /* 0 means no limit. */
  int max_pass_stages;
  int max_high_stages;
  /* Of what each execution passes to the functions. */
  size_t parameter_bytes;
} stagefft_plan_options;

/* With null `data`, it is a placeholder for an array that each execution gives. */
typedef struct stagefft_array {
  const void* data;
  int type;
  int rank;
  const int64_t* shape;
  const int64_t* strides;
} stagefft_array;

/* The kinds of operation, with the members that each one reads. */
enum {
  STAGEFFT_FRAMES = 1, /* axis, hop, length, start, reflect */
  STAGEFFT_MULTIPLY,   /* array, conjugated */
  STAGEFFT_ADD,        /* array */
  STAGEFFT_FUNCTION,   /* source */
  STAGEFFT_CONJUGATE,
  STAGEFFT_REAL_PART,
  STAGEFFT_MAGNITUDE,
  STAGEFFT_POWER,
  STAGEFFT_LOG, /* floor, factor */
  STAGEFFT_SUM, /* axis */
  STAGEFFT_PAD, /* lengths, first */
  STAGEFFT_SHIFT,
  STAGEFFT_FFT,        /* full_spectrum */
  STAGEFFT_DCT,        /* type */
  STAGEFFT_DST,        /* type */
  STAGEFFT_CONVOLVE,   /* array, stream */
  STAGEFFT_CORRELATE,  /* array, stream */
  STAGEFFT_FILTER,     /* array, full_spectrum */
  STAGEFFT_CROP,       /* lengths, first */
  STAGEFFT_OVERLAP_ADD /* axis, hop, length, start */
};

typedef struct stagefft_operation {
  int kind;
  stagefft_array array;
  void* stream;
  /* One entry for each transformed axis. `first` may be null. */
  const int64_t* lengths;
  const int64_t* first;
  int axis;
  int64_t hop;
  int64_t length;
  /* The sample at which the first frame begins. */
  int64_t start;
  int reflect;
  int conjugated;
  int full_spectrum;
  /* 0 means 2. */
  int type;
  double floor;
  /* 0 means 1. */
  double factor;
  const char* source;
} stagefft_operation;

/* An array for the operation at this position, with the type, shape and strides of its own. */
typedef struct stagefft_replacement {
  size_t operation;
  const void* data;
} stagefft_replacement;

typedef struct stagefft_execute_options {
  void* stream;
  void* workspace;
  size_t workspace_bytes;
  const stagefft_replacement* arrays;
  size_t array_count;
  const void* parameters;
} stagefft_execute_options;

/* Any `options` may be null. The library copies what it needs of the structs and their lists. */
stagefft_status stagefft_plan_create(stagefft_plan** plan, const stagefft_device* device,
                                     const stagefft_problem* problem,
                                     const stagefft_plan_options* options);
stagefft_status stagefft_pipeline_create(stagefft_plan** plan, const stagefft_device* device,
                                         const stagefft_problem* problem,
                                         const stagefft_operation* operations,
                                         size_t operation_count,
                                         const stagefft_plan_options* options);
stagefft_status stagefft_plan_execute(const stagefft_plan* plan, const void* in, void* out,
                                      const stagefft_execute_options* options);
stagefft_status stagefft_plan_workspace_bytes(const stagefft_plan* plan, size_t* bytes);
/* The text lives as long as the plan. */
stagefft_status stagefft_plan_describe(const stagefft_plan* plan, const char** text);
void stagefft_plan_destroy(stagefft_plan* plan);

stagefft_status stagefft_next_fast_length(int64_t length, int64_t* fast);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size, readability-*) */

#endif
