// A live table of a client's replica, on a terminal. It sets no terminal mode, so there is none to restore.
#ifndef OA_CLI_TABLE_H
#define OA_CLI_TABLE_H

#include "shared/source.h"

#include <overanim/client.h>

typedef struct oa_table {
    const char *world, *stream;
    const char *note; // For under the heading. May be NULL.
    bool has_colour, has_blocks;
    int64_t drawn_ns, measured_ns;
    uint64_t measured_bytes;
    double bytes_per_second;
    oa_id_list ids;
} oa_table;

// Whether standard output can show one.
bool oa_table_is_possible(void);

// Call before anything is written to standard output.
oa_table oa_table_start(const char *world, const char *stream);

// Moves the replica as far as it is complete, and redraws 20 times a second at most.
void oa_table_update(oa_table *table, oa_client *client);

void oa_table_release(oa_table *table);

#endif
