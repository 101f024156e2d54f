# Gaitway on several machines. README.md here says which images and which secret it needs.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: gaitway

resources:
  - kubernetes/namespace.yaml
  - kubernetes/stores.yaml
  - kubernetes/services.yaml
  - kubernetes/proxy.yaml
  - kubernetes/network.yaml

images:
  - {name: gaitway, newName: registry.example/gaitway, newTag: 0.4.1}
  - {name: gaitway-proxy, newName: registry.example/gaitway-proxy, newTag: 0.4.1}

replicas:
  - {name: gallery, count: 2}
  - {name: matching, count: 2}
  - {name: features, count: 2}

configMapGenerator:
  - name: start-valkey
    files: [start-valkey.sh]

patches:
  - path: kubernetes/confined.patch.yaml
    target: {kind: Deployment|StatefulSet}
  - path: kubernetes/service.patch.yaml
    target: {kind: Deployment, name: gallery|matching|features}
