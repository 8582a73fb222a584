// Strikes a figure in the face, and prints which bone that was, and how the head's own joint turns.
using System;
using System.Linq;
using System.Threading;
using Overanim;
using static System.FormattableString;

static class Recoil
{
    static readonly string[] Names = { "Hüfte", "Spine", "Head", "ThighL", "ShinL", "FootL", "ThighR", "ShinR", "FootR" };
    static readonly int[] Parents = { -1, 0, 1, 0, 3, 4, 0, 6, 7 };
    static readonly float[] Across = { 0, 0, 0, -0.1f, 0, 0, 0.1f, 0, 0 };
    static readonly float[] Up = { 0.95f, 0.2f, 0.4f, 0, -0.45f, -0.42f, 0, -0.45f, -0.42f };

    static oa_bone_transform[] Rest() => Names.Select((_, i) => new oa_bone_transform
    {
        position = new oa_vec3 { x = Across[i], y = Up[i] },
        rotation = new oa_quat { w = 1 },
        scale = new oa_vec3 { x = 1, y = 1, z = 1 },
    }).ToArray();

    static void Main(string[] arguments)
    {
        using (var rig = new Rig(Names, Parents, Rest()))
        using (var server = new Client(oa_role.OA_ROLE_AUTHORITY, arguments[0], "default", pulseExpiryMs: 60000))
        using (var viewer = new Client(oa_role.OA_ROLE_VIEWER, arguments[0], "default"))
        {
            oa_bone_transform[] pose = Rest();
            string bone = Names[rig.NearestBone(pose, new oa_vec3 { y = 1.7f, z = 0.1f })];
            server.Spawn(1, "character");
            server.Hit(1, 100, new oa_vec3 { z = -1 }, new oa_position { y = 1.7, z = 0.1 }, new oa_vec3 { z = 1 }, bone);
            oa_silhouette dents;
            while (!rig.Pose(viewer, 1, pose, out dents))
            {
                server.Update();
                viewer.Update();
                Thread.Sleep(5);
            }
            float turn = pose[rig.PartBone(oa_rig_part.OA_RIG_HEAD)].rotation.x;
            Console.WriteLine(Invariant($"{bone} {dents.contact_count} {2 * Math.Asin(turn) * 180 / Math.PI:F0}"));
        }
    }
}
