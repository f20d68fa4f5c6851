# Flows, data, ledgers and reports. No container that runs apps mounts it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: deskhand-project
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 10Gi }
