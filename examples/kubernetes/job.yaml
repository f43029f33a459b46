apiVersion: batch/v1
kind: Job
metadata:
  name: troupe-kmeans
spec:
  backoffLimit: 2
  template:
    spec:
      restartPolicy: Never
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532 # so that it can read the key and write the scratch volume
      containers:
        - name: driver
          image: troupe
          imagePullPolicy: IfNotPresent
          args: [run, "--cluster=troupe-workers:7001", --wait-for=3, --tls=/tls, /scripts/kmeans.py]
          resources:
            limits: {cpu: "1", memory: 1Gi}
          volumeMounts:
            - {name: tls, mountPath: /tls, readOnly: true}
            - {name: scripts, mountPath: /scripts, readOnly: true}
            - {name: scratch, mountPath: /scratch}
      volumes:
        - name: tls
          secret: {secretName: troupe-tls, defaultMode: 0440}
        - name: scripts
          configMap: {name: troupe-scripts}
        - name: scratch
          emptyDir: {}
