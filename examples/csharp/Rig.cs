// A character's skeleton, in Unity's units and axes. Characters of one model may share it. Dispose of it.
using System;
using System.Linq;
using System.Runtime.InteropServices;
using static Overanim.Native;

namespace Overanim
{
    public sealed unsafe class Rig : IDisposable
    {
        readonly int boneCount;
        IntPtr rig;

        // Parents come before their children, and a root's parent is -1.
        public Rig(string[] names, int[] parents, oa_bone_transform[] rest, params oa_rig_override[] overrides)
        {
            boneCount = names.Length;
            if (parents.Length != boneCount || rest.Length != boneCount)
                throw new ArgumentException("each name needs a parent and a rest transform");
            GCHandle[] texts = names.Select(name => GCHandle.Alloc(Client.ToUtf8(name), GCHandleType.Pinned)).ToArray();
            try
            {
                oa_rig_def def;
                oa_rig_def_init(&def, (UIntPtr)sizeof(oa_rig_def));
                fixed (IntPtr* firstName = texts.Select(text => text.AddrOfPinnedObject()).ToArray(), created = &rig)
                fixed (int* firstParent = parents)
                fixed (oa_bone_transform* firstBone = rest)
                fixed (oa_rig_override* firstOverride = overrides)
                {
                    def.bone_count = (uint)boneCount;
                    def.names = firstName;
                    def.parents = firstParent;
                    def.rest = firstBone;
                    def.overrides = firstOverride;
                    def.override_count = (uint)overrides.Length;
                    def.convention = Client.Unity;
                    if (oa_rig_def_fault(&def) != IntPtr.Zero)
                        throw new ArgumentException(Client.FromUtf8(oa_rig_def_fault(&def)));
                    Client.Check(oa_rig_create(&def, created));
                }
            }
            finally
            {
                Array.ForEach(texts, text => text.Free());
            }
        }

        public void Dispose()
        {
            oa_rig_destroy(rig);
            rig = IntPtr.Zero;
        }

        // The index of a part's bone, or -1 if the skeleton has no such part.
        public int PartBone(oa_rig_part part) => oa_rig_part_bone(Handle, part, null);

        // For a point in the component's space. Send that bone's name with a hit.
        public int NearestBone(oa_bone_transform[] pose, oa_vec3 point)
        {
            fixed (oa_bone_transform* first = Whole(pose))
                return oa_rig_nearest_bone(Handle, first, point);
        }

        // Turns the animation's pose into the reaction's, and says whether that changed it. It allocates nothing.
        public bool Pose(Client viewer, ulong component, oa_bone_transform[] pose, out oa_silhouette dents)
        {
            fixed (oa_bone_transform* first = Whole(pose))
            fixed (oa_silhouette* contacts = &dents)
                return oa_replica_pose_rig(viewer.Replica, component, Handle, first, contacts) != 0;
        }

        IntPtr Handle => rig != IntPtr.Zero ? rig : throw new ObjectDisposedException(nameof(Rig));

        oa_bone_transform[] Whole(oa_bone_transform[] pose) =>
            pose.Length == boneCount ? pose : throw new ArgumentException("a pose needs a transform for each bone");
    }
}
