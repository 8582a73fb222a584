// Turns the joints near a blow. What that does to a body is for its rig to say.
#include "modules/modules.h"

const oa__module oa__module_recoil = {"recoil", .turns_joints = true};
