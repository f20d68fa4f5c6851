# Serves the flows in the project volume's `service` folder.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: calls
spec:
  # Not every app can be open twice. If yours stores on a server, add replicas and use RollingUpdate.
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { deskhand-role: service }
  template:
    metadata:
      labels: { deskhand-role: service }
    spec:
      # 5 s of preStop, the 60 s of --drain-timeout, and 55 s for the last call and the flows' `after`.
      terminationGracePeriodSeconds: 120
      containers:
        - name: desktop
          image: deskhand
          args: [serve, --flows=., --drain-timeout=60s]
          ports: [{ name: http, containerPort: 8080 }]
          env:
            - name: DESKHAND_TOKEN
              valueFrom:
                secretKeyRef: { name: deskhand-tokens, key: DESKHAND_TOKEN_HASH }
            - name: DESKHAND_CONSOLE_TOKEN
              valueFrom:
                secretKeyRef: { name: deskhand-tokens, key: DESKHAND_CONSOLE_TOKEN_HASH }
            - name: DESKHAND_CALL_TOKEN
              valueFrom:
                secretKeyRef: { name: deskhand-tokens, key: DESKHAND_CALL_TOKEN_HASH }
          # The flows' secrets. Apps can read them here, so this is not deskhand-keys.
          envFrom:
            - secretRef: { name: deskhand-service-secrets, optional: true }
          startupProbe:
            httpGet: { path: /healthz, port: 8080 }
            periodSeconds: 2
            failureThreshold: 60
          # While `before` fails, the pod gets no calls but is not restarted, so a person can look at its screen.
          readinessProbe:
            httpGet: { path: /readyz, port: 8080 }
            periodSeconds: 2
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: 8080 }
            timeoutSeconds: 10
            failureThreshold: 6
          # Calls still arrive until every node has heard that the pod is going.
          lifecycle:
            preStop:
              sleep: { seconds: 5 }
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
            # Side by side, so that an app cannot replace one with a link to the rest of the volume.
            - { name: project, subPath: service, mountPath: /host/project }
            - { name: project, subPath: service-files, mountPath: /files }
      volumes:
        - { name: desktop-tmp, emptyDir: { sizeLimit: 2Gi } }
        - { name: desktop-shm, emptyDir: { medium: Memory, sizeLimit: 512Mi } }
        - { name: project, persistentVolumeClaim: { claimName: deskhand-project } }
