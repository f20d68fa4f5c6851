# What all Jobs and the Deployment share.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
namespace: deskhand
images:
  - name: deskhand
    newName: deskhand # Where you have pushed the image.
    newTag: local
patches:
  - target: { kind: Job }
    patch: |
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: any
      spec:
        ttlSecondsAfterFinished: 3600
        template:
          spec:
            restartPolicy: Never
  - target: { kind: Job|Deployment }
    patch: |
      apiVersion: batch/v1
      kind: Job
      metadata:
        name: any
      spec:
        template:
          spec:
            automountServiceAccountToken: false
            enableServiceLinks: false
            securityContext:
              runAsNonRoot: true
              # Any user will do, but not group 1500, which the image keeps out of /host.
              runAsUser: 1000
              runAsGroup: 1000
              fsGroup: 1000
              fsGroupChangePolicy: OnRootMismatch
              seccompProfile: { type: RuntimeDefault }
