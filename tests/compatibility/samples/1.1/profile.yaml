# Every key that release 1.1 added to a profile. The last rule leaves out all that has a default.
version: 1
name: sample
rules:
  - name: blow
    signal: Combat.HitImpact
    spring: {frequency: 1.5, damping_ratio: 0.6, start_at_peak: true}
    recoil: {angle: 0.7, push: 0.04, falloff: 0.15, trail: 0.12}
  - name: bump
    signal: Collision.Impact
    envelope: {}
    recoil: {}
