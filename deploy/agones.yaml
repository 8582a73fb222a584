# A daemon beside each game server, in its pod. The game reaches it at 127.0.0.1:7450 and relays the stream to players.
# Put in your own two images, and make the Secret `overanim` as docs/operations.md shows.
apiVersion: v1
kind: ConfigMap
metadata:
  name: overanim
data:
  # Add profiles as more keys here, and name them under `profile`.
  overanimd.yaml: |
    version: 1
    auth-secret-file: /run/secrets/overanim/secret
    threads: 1
    max-worlds: 16
    max-memory-mib: 192
    log-format: json
    drain-seconds: 25
---
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: arena
spec:
  replicas: 2
  template:
    spec:
      container: game
      ports:
        - {name: game, portPolicy: Dynamic, containerPort: 7777, protocol: UDP}
      template:
        metadata:
          labels: {app.kubernetes.io/name: arena}
        spec:
          terminationGracePeriodSeconds: 30
          containers:
            - name: game
              image: registry.example/your-game:1
              # It signs its own tokens.
              volumeMounts:
                - {name: secret, mountPath: /run/secrets/overanim, readOnly: true}
          # A sidecar, from Kubernetes 1.29 on. It starts before the game and stops after it, and it is restarted
          # even where Agones gives the pod `restartPolicy: Never`.
          initContainers:
            - name: overanim
              restartPolicy: Always
              image: registry.example/overanim:1
              env:
                - {name: OVERANIM_CONFIG, value: /etc/overanim/overanimd.yaml}
                # The image sets these two, and a variable overrides the file.
                - {name: OVERANIM_LISTEN, value: "127.0.0.1:7450"}
                - {name: OVERANIM_HTTP, value: "0.0.0.0:7451"}
              ports:
                - {name: overanim-http, containerPort: 7451}
              # The game starts once this has passed.
              startupProbe:
                httpGet: {path: /readyz, port: overanim-http}
                periodSeconds: 1
                failureThreshold: 30
              livenessProbe:
                httpGet: {path: /healthz, port: overanim-http}
              readinessProbe:
                httpGet: {path: /readyz, port: overanim-http}
              # No CPU limit: a throttled thread misses its ticks.
              resources:
                requests: {cpu: 100m, memory: 256Mi}
                limits: {memory: 256Mi}
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
                seccompProfile: {type: RuntimeDefault}
              volumeMounts:
                - {name: config, mountPath: /etc/overanim, readOnly: true}
                - {name: secret, mountPath: /run/secrets/overanim, readOnly: true}
          volumes:
            - {name: config, configMap: {name: overanim}}
            - {name: secret, secret: {secretName: overanim}}
