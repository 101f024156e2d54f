# service.patch.yaml completes these. The services are headless, so the proxy sees each replica
# that is ready.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gallery
spec:
  selector: {matchLabels: {app: gallery}}
  template:
    metadata:
      labels: {app: gallery}
    spec:
      containers:
        - name: main
          args: [serve, gallery, --host, 0.0.0.0]
          env:
            - name: GAITWAY_ADMIN_KEY
              valueFrom: {secretKeyRef: {name: gaitway, key: GAITWAY_ADMIN_KEY}}
---
apiVersion: v1
kind: Service
metadata:
  name: gallery
spec:
  clusterIP: None
  selector: {app: gallery}
  ports:
    - {name: http, port: 8600}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: matching
spec:
  selector: {matchLabels: {app: matching}}
  template:
    metadata:
      labels: {app: matching}
    spec:
      containers:
        - name: main
          args: [serve, matching, --host, 0.0.0.0]
          env:
            - name: GAITWAY_MQTT_URL
              valueFrom: {secretKeyRef: {name: gaitway, key: GAITWAY_MQTT_URL, optional: true}}
---
apiVersion: v1
kind: Service
metadata:
  name: matching
spec:
  clusterIP: None
  selector: {app: matching}
  ports:
    - {name: http, port: 8600}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: features
spec:
  selector: {matchLabels: {app: features}}
  template:
    metadata:
      labels: {app: features}
    spec:
      containers:
        - name: main
          args: [serve, features, --host, 0.0.0.0]
---
apiVersion: v1
kind: Service
metadata:
  name: features
spec:
  clusterIP: None
  selector: {app: features}
  ports:
    - {name: http, port: 8600}
