# A KubeRay cluster for minesweep. It fits the schema of KubeRay's RayCluster resource, but has
# not been tried on Kubernetes. docs/guides/cluster.md has the steps.
#
# YOUR_IMAGE needs Python, `ray[default]` and minesweep. Workers use only its dependencies: each run
# sends them the head's code.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: minesweep
spec:
  rayVersion: "2.61.0"  # the image's. Without it, KubeRay's probes need wget, which slim images lack.
  enableInTreeAutoscaling: true
  autoscalerOptions:
    version: v2  # it lists its types of node, so a request that none can meet is refused
    env: &environment
      - {name: RAY_AUTH_MODE, value: token}
      - name: RAY_AUTH_TOKEN
        valueFrom:
          secretKeyRef: {name: minesweep-token, key: token}
  headGroupSpec:
    rayStartParams:
      num-cpus: "0"  # the head is left to the driver
    template:
      spec:
        containers:
          - name: head
            image: YOUR_IMAGE
            env: *environment
            resources:
              limits: {cpu: "2", memory: 4Gi}
            volumeMounts:
              - {name: runs, mountPath: /runs}
        volumes:
          - name: runs  # only the head needs it
            persistentVolumeClaim: {claimName: minesweep-runs}
  workerGroupSpecs:
    - groupName: workers
      minReplicas: 0
      maxReplicas: 64
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: worker
              image: YOUR_IMAGE
              env: *environment
              resources:
                limits: {cpu: "8", memory: 8Gi}
    - groupName: gpu-workers  # added for a run with gpus_per_worker
      minReplicas: 0
      maxReplicas: 8
      rayStartParams: {}
      template:
        spec:
          containers:
            - name: worker
              image: YOUR_IMAGE
              env: *environment
              resources:
                limits: {cpu: "4", memory: 32Gi, nvidia.com/gpu: 1}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: minesweep-runs
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}
