# kubectl apply --kustomize deploy/kubernetes, once the images and the servers below are yours.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources: [rank.yaml, index.yaml]

# What the two kinds of worker share.
patches:
  - path: worker.yaml
    target: {kind: Deployment}

images:
  - {name: newsrank, newName: registry.example.com/newsrank, newTag: 0.2.0}
  - {name: newsrank-cuda, newName: registry.example.com/newsrank, newTag: 0.2.0-cuda}

# A change to either of these restarts the workers.
configMapGenerator:
  - name: newsrank-settings
    literals:
      - NEWSRANK_KAFKA=kafka:9092
      - NEWSRANK_ELASTICSEARCH=https://elasticsearch:9200
      - NEWSRANK_WATCHLIST=/files/watchlist.csv
      - NEWSRANK_LOG_FORMAT=json
  - name: newsrank-files
    files: [watchlist.csv]
