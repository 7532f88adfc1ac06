apiVersion: apps/v1
kind: Deployment
metadata:
  name: newsrank-index
spec:
  replicas: 2 # One is active, and one stands by.
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: newsrank
      app.kubernetes.io/component: index
  template:
    metadata:
      labels: *labels
    spec:
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: *labels
      containers:
        - name: worker
          image: newsrank
          args: [worker, --role, index]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {memory: 2560Mi} # A full story window takes most of it.
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: newsrank-index
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow # An outage of the store must not hold up a node's drain.
  selector:
    matchLabels:
      app.kubernetes.io/name: newsrank
      app.kubernetes.io/component: index
