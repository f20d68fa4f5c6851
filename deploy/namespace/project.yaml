# Flows, data, ledgers and reports. Of the containers that run apps, only the service's mounts a part of it.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: deskhand-project
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 10Gi }
