// Builds a document's tree from libyaml's events. JSON is read by libyaml too.
#ifndef OA_HOST_DOCUMENT_TREE_H
#define OA_HOST_DOCUMENT_TREE_H

#include "host/document.h"

#include <yaml.h>

#define OA_MISSING_COLON "a key needs a colon and a space after it"

// Does what yaml_parser_parse() does, and on failure fills in `error`.
typedef bool oa_event_reader(void *context, yaml_parser_t *yaml, yaml_event_t *event, oa_file_error *error);

// NULL on failure.
oa_node *oa_tree_parse(oa_arena *arena, const char *text, oa_event_reader *read, void *context, oa_file_error *error);

#endif
