// What the verbs that take a profile or a scenario share. Each function prints what is wrong.
#ifndef OA_SHARED_INPUT_H
#define OA_SHARED_INPUT_H

#include <overanim/profile.h>

// Leaves `*profile` as it is if `path` is NULL. The profile lasts until the next call.
bool oa_read_profile(const char *path, const oa_profile_def **profile);

// False if both are standard input. `profile_path` may be NULL.
bool oa_are_inputs_apart(const char *scenario_path, const char *profile_path);

// Prints the first few warnings about a scenario's lines, and in the end how many there were. `text` may be NULL.
void oa_warn_of_line(const char *text);
void oa_sum_up_warnings(void);

enum { OA_WARNINGS_MAX = 20 };

#endif
