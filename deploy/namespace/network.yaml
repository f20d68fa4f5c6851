# Nothing gets in or out, except as a pod's labels allow. A policy covers all containers of a pod alike.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: default-deny
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: desktops-from-clients
spec:
  podSelector:
    matchLabels: { deskhand-role: desktop }
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: { deskhand-role: client }
      ports: [{ port: 8080 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: clients-to-desktops
spec:
  podSelector:
    matchLabels: { deskhand-role: client }
  policyTypes: [Egress]
  egress:
    - to:
        - podSelector:
            matchLabels: { deskhand-role: desktop }
      ports: [{ port: 8080 }]
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: kube-system }
      ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
---
# For callers, and for Prometheus: kubectl label namespace NAME deskhand-access=calls
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: service-from-callers
spec:
  podSelector:
    matchLabels: { deskhand-role: service }
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: { deskhand-access: calls }
      ports: [{ port: 8080 }]
---
# For a provider's API. Private and link-local addresses stay out of reach.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: public-https
spec:
  podSelector:
    matchLabels: { deskhand-egress: https }
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports: [{ port: 443 }]
    - to:
        - namespaceSelector:
            matchLabels: { kubernetes.io/metadata.name: kube-system }
      ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
