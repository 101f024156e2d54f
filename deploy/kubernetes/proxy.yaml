# One replica, since its volume holds the certificate authority that the cameras trust.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: proxy
spec:
  serviceName: proxy
  selector: {matchLabels: {app: proxy}}
  template:
    metadata:
      labels: {app: proxy}
    spec:
      securityContext: {fsGroup: 10001}
      containers:
        - name: main
          image: gaitway-proxy
          env:
            - name: GAITWAY_HOST
              valueFrom: {secretKeyRef: {name: gaitway, key: GAITWAY_HOST}}
            - name: GAITWAY_TLS
              valueFrom: {secretKeyRef: {name: gaitway, key: GAITWAY_TLS, optional: true}}
            - name: GAITWAY_CORS_ORIGINS
              valueFrom: {secretKeyRef: {name: gaitway, key: GAITWAY_CORS_ORIGINS, optional: true}}
          ports:
            - {name: https, containerPort: 8443}
          securityContext:
            # Caddy's program is marked with this capability, and does not start without it.
            capabilities: {add: [NET_BIND_SERVICE]}
          resources:
            requests: {cpu: 250m, memory: 128Mi}
          readinessProbe:
            tcpSocket: {port: https}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: certificates, mountPath: /certificates}
      volumes:
        - {name: certificates, secret: {secretName: gaitway-certificates, optional: true}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 1Gi}}
---
apiVersion: v1
kind: Service
metadata:
  name: proxy
spec:
  type: LoadBalancer
  selector: {app: proxy}
  ports:
    - {name: https, port: 443, targetPort: https}
