# The base of flows/ and rows/. Each pod has a desktop, and beside it the container that has the keys and the project.
apiVersion: batch/v1
kind: Job
metadata:
  name: shards
spec:
  completionMode: Indexed
  # A shard that fails is not tried again, and does not stop the others.
  backoffLimitPerIndex: 0
  podReplacementPolicy: Failed
  template:
    spec:
      terminationGracePeriodSeconds: 60
      initContainers:
        - name: desktop
          image: deskhand
          restartPolicy: Always # A sidecar: it is ready before the agent starts, and is stopped after it.
          args: [serve, --host=127.0.0.1]
          env:
            - name: DESKHAND_TOKEN
              valueFrom:
                secretKeyRef: { name: deskhand-tokens, key: DESKHAND_TOKEN_HASH }
            - name: DESKHAND_CONSOLE_TOKEN
              valueFrom:
                secretKeyRef: { name: deskhand-tokens, key: DESKHAND_CONSOLE_TOKEN_HASH }
          startupProbe:
            exec:
              command: [node, /opt/deskhand/dist/cli/health.js]
            periodSeconds: 2
            timeoutSeconds: 10
            failureThreshold: 60
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "2", memory: 2Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: desktop-tmp, mountPath: /tmp }
            - { name: desktop-shm, mountPath: /dev/shm }
            - { name: desktop-files, mountPath: /files }
            - { name: desktop-records, mountPath: /host/project }
      containers:
        - name: agent
          image: deskhand
          # The args of flows/ and rows/ arrive as "$@", so the shell never reads them.
          # Each shard merges all results so far, whatever its own verdict. The last one leaves the whole report.
          command:
            - tini
            - -g
            - --
            - sh
            - -uc
            - |
              trap : TERM
              shard=$((JOB_COMPLETION_INDEX + 1))
              run=reports/$JOB_NAME-$JOB_UID
              rm -rf "$run/shard-$shard"
              deskhand test --reset --shard "$shard/$SHARDS" --out "$run/shard-$shard" "$@"
              verdict=$?
              mkdir -p "$run" && flock "$run/.lock" deskhand report "$run"
              exit "$verdict"
            - shard
          env:
            - name: SHARDS
              value: copied from completions
            - name: JOB_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/job-name']
            - name: JOB_UID
              valueFrom:
                fieldRef:
                  fieldPath: metadata.labels['batch.kubernetes.io/controller-uid']
            - name: DESKHAND_URL
              value: http://127.0.0.1:8080
            - name: DESKHAND_TOKEN
              valueFrom:
                secretKeyRef: { name: deskhand-tokens, key: DESKHAND_TOKEN }
          envFrom:
            - secretRef: { name: deskhand-keys, optional: true }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { cpu: "1", memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: agent-tmp, mountPath: /tmp }
            - { name: project, mountPath: /host/project }
      volumes:
        - { name: desktop-tmp, emptyDir: { sizeLimit: 2Gi } }
        - { name: desktop-shm, emptyDir: { medium: Memory, sizeLimit: 512Mi } }
        - { name: desktop-files, emptyDir: { sizeLimit: 2Gi } }
        - { name: desktop-records, emptyDir: { sizeLimit: 2Gi } }
        - { name: agent-tmp, emptyDir: { sizeLimit: 1Gi } }
        - { name: project, persistentVolumeClaim: { claimName: deskhand-project } }
