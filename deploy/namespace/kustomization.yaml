# What outlives every run. Deleting it deletes the reports and the ledgers.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: deskhand
resources: [namespace.yaml, network.yaml, project.yaml]
secretGenerator:
  - name: deskhand-tokens
    envs: [tokens.env] # Made by deploy/new-tokens.
    options: { disableNameSuffixHash: true }
