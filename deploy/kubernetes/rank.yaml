apiVersion: apps/v1
kind: Deployment
metadata:
  name: newsrank-rank
spec:
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: newsrank
      app.kubernetes.io/component: rank
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1} # There may be no spare GPU for an extra pod.
  template:
    metadata:
      labels: *labels
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: worker
          image: newsrank-cuda
          args: [worker, --role, rank]
          env:
            - {name: NEWSRANK_DEVICE, value: cuda}
            # The pool follows a CPU limit, but can't see a request. It takes a process for each core.
            - {name: NEWSRANK_THREADS, value: "8"}
          resources:
            requests: {cpu: "8", memory: 16Gi, nvidia.com/gpu: 1}
            limits: {memory: 24Gi, nvidia.com/gpu: 1}
---
# The cluster must serve the workers' gauge through the custom metrics API, as prometheus-adapter does.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: newsrank-rank
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: newsrank-rank}
  minReplicas: 1
  maxReplicas: 12 # The articles topic's partitions. More workers would get none.
  metrics:
    - type: Pods
      pods:
        metric: {name: newsrank_consumer_lag}
        target: {type: AverageValue, averageValue: "2000"}
  behavior: # Every change rebalances the group, and a new pod has a large image to pull.
    scaleUp:
      stabilizationWindowSeconds: 60
      policies:
        - {type: Pods, value: 2, periodSeconds: 120}
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - {type: Pods, value: 1, periodSeconds: 300}
