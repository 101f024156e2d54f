apiVersion: v1
kind: Namespace
metadata:
  name: gaitway
  labels:
    pod-security.kubernetes.io/enforce: restricted
