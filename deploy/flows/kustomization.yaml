apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../shards]
patches:
  - path: job.yaml
    target: { kind: Job }
    options: { allowNameChange: true }
replacements:
  - source: { kind: Job, fieldPath: spec.completions }
    targets:
      - select: { kind: Job }
        fieldPaths: ["spec.template.spec.containers.[name=agent].env.[name=SHARDS].value"]
