// Says where a YAML text's syntax is wrong. libyaml says where it gave up, which for a missing colon, bracket or quote
// can be many lines later.
#ifndef OA_HOST_YAML_SYNTAX_H
#define OA_HOST_YAML_SYNTAX_H

#include "common/file_error.h"

#include <yaml.h>

#define OA_MISSING_COLON "a key needs a colon and a space after it"

// For a parser that has failed on `text`. Fills in `error`, and returns false.
bool oa_yaml_syntax_fail(const yaml_parser_t *yaml, const char *text, oa_file_error *error);

#endif
