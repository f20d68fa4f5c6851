# One task on a long-lived desktop. The key and the way out are in this pod, and the apps are in another.
apiVersion: batch/v1
kind: Job
metadata:
  name: task
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 7200
  template:
    metadata:
      labels: { deskhand-role: client, deskhand-egress: https }
    spec:
      containers:
        - name: agent
          image: deskhand
          args: [run, "Work out 7 times 6 in the calculator", --open=galculator, --max-turns=30]
          env:
            - name: DESKHAND_URL
              value: http://desktop-0.desktops.deskhand.svc:8080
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
        - { name: agent-tmp, emptyDir: { sizeLimit: 1Gi } }
        - { name: project, persistentVolumeClaim: { claimName: deskhand-project } }
