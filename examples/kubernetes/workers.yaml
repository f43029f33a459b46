# The service has no address of its own, so its name stands for every worker that is ready.
apiVersion: v1
kind: Service
metadata:
  name: troupe-workers
spec:
  clusterIP: None
  selector:
    app: troupe-worker
  ports:
    - {name: grpc, port: 7001}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: troupe-worker
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app: troupe-worker
  template:
    metadata:
      labels:
        app: troupe-worker
    spec:
      terminationGracePeriodSeconds: 70 # longer than --drain
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532 # so that it can read the key and write the scratch volume
      containers:
        - name: worker
          image: troupe
          imagePullPolicy: IfNotPresent
          args:
            - worker
            - --listen=:7001
            - --metrics=:9001
            - --tls=/tls
            - --checkpoint=/scratch/checkpoint
            - --checkpoint-size=8GiB
            - --spill-size=8GiB
            - --drain=60s
          ports:
            - {name: grpc, containerPort: 7001}
            - {name: metrics, containerPort: 9001}
          # The threads and the budget follow these limits.
          resources:
            limits: {cpu: "4", memory: 8Gi}
          readinessProbe:
            httpGet: {path: /healthz, port: metrics, scheme: HTTPS}
            periodSeconds: 2
            timeoutSeconds: 4
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
            - {name: scratch, mountPath: /scratch}
      volumes:
        - name: tls
          secret: {secretName: troupe-tls, defaultMode: 0440}
        - name: scratch
          emptyDir: {sizeLimit: 20Gi}
