# One Postgres and one Valkey, each on a volume. Neither has a standby.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
spec:
  serviceName: postgres
  selector: {matchLabels: {app: postgres}}
  template:
    metadata:
      labels: {app: postgres, tier: store}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999}
      containers:
        - name: main
          image: postgres:17
          args: [postgres, -c, max_connections=300]
          env:
            - {name: POSTGRES_USER, value: gaitway}
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: gaitway, key: POSTGRES_PASSWORD}}
            # A folder of its own, since a volume's root belongs to root and may not be empty.
            - {name: PGDATA, value: /var/lib/postgresql/data/17}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          readinessProbe:
            exec: {command: [pg_isready, --host, 127.0.0.1, --username, gaitway]}
          volumeMounts:
            - {name: data, mountPath: /var/lib/postgresql/data}
            - {name: socket, mountPath: /var/run/postgresql}
      volumes:
        - {name: socket, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 50Gi}}
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
spec:
  selector: {app: postgres}
  ports:
    - {port: 5432}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: valkey
spec:
  serviceName: valkey
  selector: {matchLabels: {app: valkey}}
  template:
    metadata:
      labels: {app: valkey, tier: store}
    spec:
      securityContext: {runAsUser: 999, runAsGroup: 999, fsGroup: 999}
      containers:
        - name: main
          image: valkey/valkey:8
          workingDir: /data
          command: [sh, /start/start-valkey.sh, valkey-server]
          env:
            - name: REDIS_PASSWORD
              valueFrom: {secretKeyRef: {name: gaitway, key: REDIS_PASSWORD}}
          resources:
            requests: {cpu: 250m, memory: 1Gi}
          readinessProbe:
            exec:
              command: [sh, -c, 'REDISCLI_AUTH="$REDIS_PASSWORD" valkey-cli ping | grep -q PONG']
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: start, mountPath: /start}
      volumes:
        - {name: start, configMap: {name: start-valkey}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 10Gi}}
---
apiVersion: v1
kind: Service
metadata:
  name: valkey
spec:
  selector: {app: valkey}
  ports:
    - {port: 6379}
