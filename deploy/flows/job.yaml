# Shares the project's flows out among pods.
apiVersion: batch/v1
kind: Job
metadata:
  name: flows
spec:
  completions: 4
  parallelism: 4
  activeDeadlineSeconds: 3600
  # A shard whose pod is evicted starts again.
  podFailurePolicy:
    rules:
      - action: Ignore
        onPodConditions: [{ type: DisruptionTarget }]
  template:
    spec:
      containers:
        - name: agent
          args: [flows]
