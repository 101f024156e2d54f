# What gallery, matching and features share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      labels: {tier: service}
    spec:
      terminationGracePeriodSeconds: 35
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {tier: service}}
          matchLabelKeys: [app]
      containers:
        - name: main
          image: gaitway
          ports:
            - {name: http, containerPort: 8600}
          env:
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: gaitway, key: POSTGRES_PASSWORD}}
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: gaitway, key: REDIS_PASSWORD}}
            - name: GAITWAY_DATABASE_URL
              value: postgresql://gaitway:$(POSTGRES_PASSWORD)@postgres/gaitway
            - name: GAITWAY_REDIS_URL
              value: redis://default:$(REDIS_PASSWORD)@valkey
            - name: GAITWAY_CORS_ORIGINS
              valueFrom: {secretKeyRef: {name: gaitway, key: GAITWAY_CORS_ORIGINS, optional: true}}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
          # The port opens only once the index is loaded.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
          # A replica that has lost Valkey must stay listed, since it still answers /match.
          readinessProbe:
            httpGet: {path: "/readyz?exclude=broker", port: http}
            periodSeconds: 5
            timeoutSeconds: 5
