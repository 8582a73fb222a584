/// @file
/// What every other header needs: versions, status codes, the allocator and the geometry types.
///
/// Units are centimetres, seconds, kilograms and radians. Space is right-handed, with X forward and Z up.
///
/// Later releases add enum values, so give each switch a default. They add fields too (docs/compatibility.md):
/// - A struct that begins with `struct_size` gets them at its end. Start it from its `_default()` or `_init()`.
/// - One that the library hands to a callback gets them at its end.
/// - One with `reserved` gets them there, and keeps its size. Leave that zero: start from `_default()` or `{0}`.
/// - The others are final.
#ifndef OVERANIM_BASE_H
#define OVERANIM_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// Marks what the libraries export. Only their own build gives it a meaning, so a game need define nothing.
#ifndef OA_API
#define OA_API
#endif

#ifdef __cplusplus
#define OA_BEGIN_DECLS extern "C" {
#define OA_END_DECLS }
#define OA_ENUM32 : uint32_t // So that an enum may hold a later release's value.
#else
#define OA_BEGIN_DECLS
#define OA_END_DECLS
#define OA_ENUM32
#endif

OA_BEGIN_DECLS

/// The version of these headers. The build takes the project's version from here.
#define OA_VERSION_MAJOR 1
#define OA_VERSION_MINOR 1
#define OA_VERSION_PATCH 0
#define OA_VERSION_STRING "1.1.0"

/// Names the response curves and the built-in profiles. A later version adds to them, and changes none.
#define OA_SIMULATION_VERSION 2

/// The longest name, in bytes of UTF-8. Names compare without regard to ASCII case; NULL, "" and "None" mean no name.
#define OA_NAME_MAX 128

/// What a call made of its arguments. What a command did is an oa_result.
typedef enum oa_status OA_ENUM32 {
    OA_OK = 0,
    OA_ERR_ARGUMENT = 1,    ///< An argument is missing or out of range.
    OA_ERR_VERSION = 2,     ///< A struct or a file comes from a later release than this library.
    OA_ERR_MEMORY = 3,      ///< The allocator refused.
    OA_ERR_FULL = 4,        ///< A stated limit is reached.
    OA_ERR_NOT_FOUND = 5,   ///< There is no such component, or host.
    OA_ERR_PROTOCOL = 6,    ///< The bytes given are not a valid stream.
    OA_ERR_CLOSED = 7,      ///< The session is over for good.
    OA_ERR_IO = 8,          ///< A file could not be read or written.
    OA_ERR_UNSUPPORTED = 9, ///< This build of the library lacks what that needs, such as TLS.
} oa_status;

#ifndef __cplusplus
_Static_assert(sizeof(oa_status) == 4, "overanim's enums have 32 bits: build without -fshort-enums");
#endif

/// A few words on `status`. Never NULL.
OA_API const char *oa_status_text(oa_status status);

/// The version of the library that is running, such as "1.1.0".
OA_API const char *oa_version(void);

/// Where an instance gets its memory. All zero means the C library's allocator.
typedef struct oa_allocator {
    /// Like realloc(), with `block` NULL to allocate and `new_size` 0 to free. May return NULL to refuse.
    void *(*resize)(void *context, void *block, size_t old_size, size_t new_size);
    void *context;
} oa_allocator;

typedef struct oa_vec3 {
    float x, y, z;
} oa_vec3;

/// A point in the world, in doubles so that it is as exact 100 km from the origin as at it.
typedef struct oa_position {
    double x, y, z;
} oa_position;

/// A rotation. It need not be normalised, but must not be zero.
typedef struct oa_quat {
    float x, y, z, w;
} oa_quat;

typedef struct oa_transform {
    oa_position position;
    oa_quat rotation;
} oa_transform;

/// The number that stands for a bone's name in a silhouette: 32-bit FNV-1a of the name in ASCII lower case.
/// It is 0 only for no name.
OA_API uint32_t oa_bone_id(const char *name);

OA_END_DECLS

#endif
