// The daemon's command line, environment and config file.
#ifndef OA_FLAGS_H
#define OA_FLAGS_H

#include "config.h"
#include "settings.h"

typedef struct oad_flags {
    oad_settings settings;
    oa_option_list listen, profiles, origins, nats;
    bool is_insecure;
    bool only_checks;
    oad_log_format log_format;
    double drain_s;
    oad_config config; // Release its texts whether or not they could be read.
} oad_flags;

// Each flag that is not given is read from its OVERANIM_ variable or, failing that, from the config file.
// False if the program should now end with `*status`: it has then printed the help or an error.
bool oad_flags_read(oad_flags *flags, int argc, char **argv, oa_exit_status *status);

#endif
