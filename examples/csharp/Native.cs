// The part of the C SDK that this example uses, under its C names. Every struct is blittable, so a call copies and
// allocates nothing: a C bool is a byte, and a string is a pointer to UTF-8. Add what else you need in the same way.
using System;
using System.Runtime.InteropServices;

namespace Overanim
{
    public enum oa_status { OA_OK = 0, OA_ERR_NOT_FOUND = 5 }
    public enum oa_role { OA_ROLE_AUTHORITY = 1, OA_ROLE_VIEWER = 2 }
    public enum oa_axes { OA_AXES_Y_UP_LEFT_HANDED = 3 }
    public enum oa_command_kind { OA_COMMAND_SPAWN = 1, OA_COMMAND_DESPAWN = 2, OA_COMMAND_HIT = 8 }
    public enum oa_result { OA_RESULT_APPLIED = 1 }
    public enum oa_rig_part
    {
        OA_RIG_NO_PART, OA_RIG_HIPS, OA_RIG_SPINE, OA_RIG_CHEST, OA_RIG_NECK, OA_RIG_HEAD,
        OA_RIG_LEFT_UPPER_ARM, OA_RIG_LEFT_FOREARM, OA_RIG_LEFT_HAND,
        OA_RIG_RIGHT_UPPER_ARM, OA_RIG_RIGHT_FOREARM, OA_RIG_RIGHT_HAND,
        OA_RIG_LEFT_THIGH, OA_RIG_LEFT_SHIN, OA_RIG_LEFT_FOOT, OA_RIG_RIGHT_THIGH, OA_RIG_RIGHT_SHIN, OA_RIG_RIGHT_FOOT,
    }
    public enum oa_client_state { OA_CLIENT_CONNECTING, OA_CLIENT_READY, OA_CLIENT_CLOSING, OA_CLIENT_CLOSED }

    // These two are laid out as Unity's Vector3 and Quaternion are.
    public struct oa_vec3 { public float x, y, z; }
    public struct oa_quat { public float x, y, z, w; }

    public struct oa_position { public double x, y, z; }
    public struct oa_allocator { public IntPtr resize, context; }
    public struct oa_convention { public oa_axes axes; public float cm_per_unit; }

    public unsafe struct oa_address
    {
        public fixed ulong storage[30];
        public fixed byte text[272];
    }

    public struct oa_client_def
    {
        public uint struct_size;
        public oa_role role;
        public IntPtr world, name, token, view, interest, replica;
        public uint tick_rate, pulse_expiry_ms, queue_max;
        public byte reset, failures_only;
        public oa_convention convention;
        public oa_allocator allocator;
        public IntPtr context, on_result, on_state, on_world, on_node;
        public ulong seed;
    }

    public struct oa_replica_def
    {
        public uint struct_size, queue_bytes_max;
        public oa_allocator allocator;
        public oa_convention convention;
        public IntPtr context, on_response_start, on_presence, on_snapshot, on_signal_refused;
        public double prediction_timeout_s;
    }

    public unsafe struct oa_command_given
    {
        public byte component, generation, position, rotation, enabled, paused, scale, duration;
        public byte channel, magnitude, damage, origin, contact_point, contact_normal;
        public fixed byte time[12];
        public byte sample_time, phase, progress, strength;
        public fixed byte reserved[18];
    }

    public unsafe struct oa_command
    {
        public uint struct_size;
        public oa_command_kind kind;
        public oa_command_given has;
        public ulong component, key;
        public uint tag, generation;
        public oa_position position, origin, contact_point;
        public oa_quat rotation;
        public oa_vec3 direction, contact_normal, relative_velocity, normal_impulse;
        public float magnitude, damage, scale, duration;
        public uint channel, source, lifecycle, space;
        public fixed uint time[12];
        public byte enabled, paused, cancel_timed, restore;
        public uint owner;
        public IntPtr name, source_id, source_region, contact_bone, profile_name, profile, skeleton, bones, region;
        public double sample_time;
        public uint bone_count, phase;
        public float progress, strength;
    }

    public unsafe struct oa_outcome
    {
        public oa_result result;
        public uint generation;
        public float magnitude;
        public byte has_magnitude;
        public IntPtr field, detail;
        public fixed ulong reserved[2];
    }

    public struct oa_command_result
    {
        public ulong ticket, tick;
        public oa_command_kind kind;
        public uint tag;
        public ulong component, key;
        public oa_outcome outcome;
    }

    public struct oa_response_start
    {
        public ulong component, tick;
        public IntPtr rule;
        public ulong key;
        public uint tag;
        public float gain;
        public byte is_predicted;
    }

    public unsafe struct oa_silhouette
    {
        public uint region_count, contact_count;
        public fixed uint regions[64 * 20];
        public fixed uint contacts[64 * 16];
    }

    public unsafe struct oa_bone_pose
    {
        public oa_vec3 offset;
        public oa_quat rotation;
        public oa_vec3 scale;
        public fixed uint reserved[6];
    }

    public unsafe struct oa_mesh
    {
        public UIntPtr vertex_count;
        public oa_vec3* positions, normals, out_positions, out_normals;
        public IntPtr bone_indices, bone_weights, bone_regions;
        public fixed ulong reserved[4];
    }

    // As a Transform's localPosition, localRotation and localScale.
    public struct oa_bone_transform
    {
        public oa_vec3 position;
        public oa_quat rotation;
        public oa_vec3 scale;
    }

    public struct oa_rig_override { public oa_rig_part part; public int bone; }

    public unsafe struct oa_rig_def
    {
        public uint struct_size, bone_count;
        public IntPtr* names;
        public int* parents;
        public oa_bone_transform* rest;
        public oa_rig_override* overrides;
        public uint override_count, reserved;
        public oa_convention convention;
        public oa_allocator allocator;
    }

    public static unsafe class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "overanim-client";
#endif
        const CallingConvention C = CallingConvention.Cdecl;

        [UnmanagedFunctionPointer(C)]
        public delegate void on_result(IntPtr context, oa_command_result* result);
        [UnmanagedFunctionPointer(C)]
        public delegate void on_state(IntPtr context, oa_client_state state, IntPtr reason);
        [UnmanagedFunctionPointer(C)]
        public delegate void on_response_start(IntPtr context, oa_response_start* start);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr oa_status_text(oa_status status);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr oa_result_name(oa_result result);
        [DllImport(Library, CallingConvention = C)]
        public static extern long oa_now_ns();

        [DllImport(Library, CallingConvention = C)]
        public static extern void oa_client_def_init(oa_client_def* def, UIntPtr size);
        [DllImport(Library, CallingConvention = C)]
        public static extern void oa_replica_def_init(oa_replica_def* def, UIntPtr size);
        [DllImport(Library, CallingConvention = C)]
        public static extern void oa_command_init(oa_command* command, UIntPtr size, oa_command_kind kind);

        [DllImport(Library, CallingConvention = C)]
        public static extern oa_status oa_address_resolve(byte* text, oa_address* address);
        [DllImport(Library, CallingConvention = C)]
        public static extern oa_status oa_client_create(oa_client_def* def, IntPtr* client);
        [DllImport(Library, CallingConvention = C)]
        public static extern oa_status oa_client_connect(IntPtr client, oa_address* address);
        [DllImport(Library, CallingConvention = C)]
        public static extern oa_status oa_client_send(IntPtr client, oa_command* command, ulong* ticket);
        [DllImport(Library, CallingConvention = C)]
        public static extern void oa_client_poll(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr oa_client_replica(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern void oa_client_destroy(IntPtr client);

        [DllImport(Library, CallingConvention = C)]
        public static extern double oa_replica_update(IntPtr replica, long now_ns);
        [DllImport(Library, CallingConvention = C)]
        public static extern oa_status oa_replica_silhouette(IntPtr replica, ulong id, oa_silhouette* silhouette);
        [DllImport(Library, CallingConvention = C)]
        public static extern uint oa_replica_bone_region(IntPtr replica, ulong id, byte* bone);
        [DllImport(Library, CallingConvention = C)]
        public static extern oa_bone_pose oa_silhouette_bone(oa_silhouette* silhouette, uint region, oa_vec3 position,
                                                             oa_quat rotation);
        [DllImport(Library, CallingConvention = C)]
        public static extern void oa_deform(oa_silhouette* silhouette, oa_mesh* mesh);

        [DllImport(Library, CallingConvention = C)]
        public static extern void oa_rig_def_init(oa_rig_def* def, UIntPtr size);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr oa_rig_def_fault(oa_rig_def* def);
        [DllImport(Library, CallingConvention = C)]
        public static extern oa_status oa_rig_create(oa_rig_def* def, IntPtr* rig);
        [DllImport(Library, CallingConvention = C)]
        public static extern void oa_rig_destroy(IntPtr rig);
        [DllImport(Library, CallingConvention = C)]
        public static extern int oa_rig_part_bone(IntPtr rig, oa_rig_part part, uint* evidence);
        [DllImport(Library, CallingConvention = C)]
        public static extern int oa_rig_nearest_bone(IntPtr rig, oa_bone_transform* pose, oa_vec3 point);
        [DllImport(Library, CallingConvention = C)]
        public static extern byte oa_replica_pose_rig(IntPtr replica, ulong id, IntPtr rig, oa_bone_transform* pose,
                                                      oa_silhouette* contacts);
    }
}
