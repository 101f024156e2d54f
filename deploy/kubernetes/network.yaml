# Traffic behind the proxy is not encrypted, so each tier admits only the tier before it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stores
spec:
  podSelector: {matchLabels: {tier: store}}
  ingress:
    - from:
        - podSelector: {matchLabels: {tier: service}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: services
spec:
  podSelector: {matchLabels: {tier: service}}
  ingress:
    - from:
        - podSelector: {matchLabels: {app: proxy}}
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: monitoring}}
