# Holds the project volume for an hour, so that files can be copied in and out.
apiVersion: batch/v1
kind: Job
metadata:
  name: files
spec:
  backoffLimit: 0
  activeDeadlineSeconds: 3900
  template:
    spec:
      containers:
        - name: files
          image: deskhand
          command: [tini, --, sleep, "3600"]
          resources:
            requests: { cpu: 10m, memory: 64Mi }
            limits: { cpu: "1", memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: project, mountPath: /host/project }
      volumes:
        - { name: project, persistentVolumeClaim: { claimName: deskhand-project } }
