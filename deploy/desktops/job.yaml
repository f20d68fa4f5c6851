# Long-lived desktops. They are a Job, because a StatefulSet would restart one that idles out, and takes no deadline.
apiVersion: batch/v1
kind: Job
metadata:
  name: desktop
spec:
  completionMode: Indexed
  completions: 2
  parallelism: 2
  activeDeadlineSeconds: 28800
  # One that crashes or is evicted comes back, empty, under the same name. One that idles out has succeeded.
  backoffLimitPerIndex: 3
  podReplacementPolicy: Failed
  template:
    metadata:
      labels: { deskhand-role: desktop }
    spec:
      subdomain: desktops
      containers:
        - name: desktop
          image: deskhand
          args: [serve, --idle-timeout=30m]
          ports: [{ name: http, containerPort: 8080 }]
          env:
            - name: DESKHAND_TOKEN
              valueFrom:
                secretKeyRef: { name: deskhand-tokens, key: DESKHAND_TOKEN_HASH }
            - name: DESKHAND_CONSOLE_TOKEN
              valueFrom:
                secretKeyRef: { name: deskhand-tokens, key: DESKHAND_CONSOLE_TOKEN_HASH }
          startupProbe:
            httpGet: { path: /healthz, port: 8080 }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /healthz, port: 8080 }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: 8080 }
            timeoutSeconds: 10
            failureThreshold: 6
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
      volumes:
        - { name: desktop-tmp, emptyDir: { sizeLimit: 2Gi } }
        - { name: desktop-shm, emptyDir: { medium: Memory, sizeLimit: 512Mi } }
        - { name: desktop-files, emptyDir: { sizeLimit: 2Gi } }
        - { name: desktop-records, emptyDir: { sizeLimit: 2Gi } }
