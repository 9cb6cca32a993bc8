/* Uses a plan, a pipeline and a refusal from C99. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <stagefft/stagefft.h>

static void check(stagefft_status status) {
  if (status == STAGEFFT_OK) return;
  fprintf(stderr, "%s\n", stagefft_last_error());
  exit(EXIT_FAILURE);
}

/* Whether the plan, in place, turns the four floats 1, 2, 3, 4 into these. */
static int gives(const stagefft_device* device, stagefft_plan* plan, const float* expected) {
  float values[] = {1, 2, 3, 4};
  stagefft_buffer* buffer = NULL;
  int right = 1;
  check(stagefft_buffer_create(&buffer, device, sizeof values));
  check(stagefft_buffer_copy_from_host(buffer, values, sizeof values, NULL));
  check(stagefft_plan_execute(plan, stagefft_buffer_data(buffer), stagefft_buffer_data(buffer),
                              NULL));
  check(stagefft_buffer_copy_to_host(buffer, values, sizeof values, NULL));
  for (int each = 0; each < 4; ++each) right = right && values[each] == expected[each];
  stagefft_buffer_destroy(buffer);
  stagefft_plan_destroy(plan);
  return right;
}

int main(void) {
  const int64_t two = 2;
  const int64_t four = 4;
  const float taps[] = {0, 1};
  const int complex32 = STAGEFFT_COMPLEX + STAGEFFT_FP32;
  const stagefft_problem pair = {
      .in_type = complex32, .out_type = complex32, .rank = 1, .shape = &two};
  const stagefft_problem reals = {
      .in_type = STAGEFFT_FP32, .out_type = STAGEFFT_FP32, .rank = 1, .shape = &four};
  const stagefft_operation rotate = {.kind = STAGEFFT_CONVOLVE,
                                     .array = {taps, STAGEFFT_FP32, 1, &two, NULL}};
  stagefft_device* device = NULL;
  stagefft_plan* plan = NULL;
  stagefft_plan* pipeline = NULL;
  stagefft_plan* refused = NULL;
  check(stagefft_device_best(&device));
  check(stagefft_plan_create(&plan, device, &pair, NULL));
  check(stagefft_pipeline_create(&pipeline, device, &reals, &rotate, 1, NULL));

  const int right = gives(device, plan, (const float[]){4, 6, -2, -2}) &&
                    gives(device, pipeline, (const float[]){4, 1, 2, 3}) &&
                    stagefft_plan_create(&refused, device, &reals, NULL) == STAGEFFT_ERROR &&
                    strstr(stagefft_last_error(), "give complex values") != NULL;
  stagefft_device_destroy(device);
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
