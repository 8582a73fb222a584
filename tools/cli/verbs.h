// The verbs of `overanim`. Each gets the arguments from its own name onward.
#ifndef OA_CLI_VERBS_H
#define OA_CLI_VERBS_H

#include "shared/console.h"

oa_exit_status oa_verb_simulate(int argc, char **argv);
oa_exit_status oa_verb_check(int argc, char **argv);
oa_exit_status oa_verb_rig(int argc, char **argv);
oa_exit_status oa_verb_play(int argc, char **argv);
oa_exit_status oa_verb_watch(int argc, char **argv);
oa_exit_status oa_verb_worlds(int argc, char **argv);
oa_exit_status oa_verb_token(int argc, char **argv);
oa_exit_status oa_verb_load(int argc, char **argv);
oa_exit_status oa_verb_analyze(int argc, char **argv);
oa_exit_status oa_verb_replay(int argc, char **argv);

#endif
