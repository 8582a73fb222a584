// Finds rules that are valid but will not play as their author meant.
#ifndef OA_HOST_PROFILE_LINT_H
#define OA_HOST_PROFILE_LINT_H

#include <overanim/profile.h>

// For a profile that has passed oa_profile_check(). False, with the first such rule in `fault`, if it has any.
bool oa_profile_lint(const oa_profile_def *def, oa_profile_error *fault);

#endif
