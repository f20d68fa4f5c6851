# Shares the rows of a data file out among pods. No pod is replaced, not even after an eviction.
apiVersion: batch/v1
kind: Job
metadata:
  name: rows
spec:
  completions: 4 # This cannot change once rows have been entered.
  parallelism: 4
  activeDeadlineSeconds: 28800
  template:
    metadata:
      annotations:
        cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
    spec:
      containers:
        - name: agent
          args: [entry.yaml, --data=rows.csv, --key=id, --resume]
