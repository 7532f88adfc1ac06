groups:
  - name: newsrank
    rules:
      - alert: NewsrankStalled
        # A worker that only rejects messages forms no batch, and is still moving.
        expr: |
          newsrank_consumer_lag > 0
          unless increase(newsrank_batch_size_count[2m]) > 0
          unless ignoring (step, outcome) increase(newsrank_articles_total{outcome="rejected"}[2m]) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: "Messages wait for the {{ $labels.step }} step of {{ $labels.instance }}, which takes none."

      - alert: NewsrankLagGrowing
        # `for` outlasts the offset, so one large file that is being worked off raises nothing.
        expr: |
          sum by (step) (newsrank_consumer_lag) > 1000
          and sum by (step) (newsrank_consumer_lag) > sum by (step) (newsrank_consumer_lag offset 10m)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Articles come faster than the {{ $labels.step }} step takes them."

      - alert: NewsrankRejectionBurst
        expr: |
          sum(increase(newsrank_articles_total{outcome="rejected"}[5m])) > 20
          > 0.1 * sum(increase(newsrank_articles_total{outcome=~"ranked|rejected"}[5m]))
        labels: {severity: warning}
        annotations:
          summary: "Over a tenth of the articles are rejected. `newsrank rejected` says why."

      - alert: NewsrankStoreOutage
        expr: sum(increase(newsrank_store_errors_total[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The search server takes no writes. The articles wait in Kafka.

      - alert: NewsrankBrokerOutage
        expr: sum(increase(newsrank_broker_errors_total[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Kafka doesn't answer the workers.

      - alert: NewsrankNoWorker
        # Workers measure the lag, so without one no other rule can fire.
        expr: |
          absent(newsrank_assigned_partitions{step="rank"})
          or absent(newsrank_assigned_partitions{step="index"})
          or sum by (step) (newsrank_assigned_partitions) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No worker runs the {{ $labels.step }} step."

      - alert: NewsrankStoryWindowShort
        expr: newsrank_story_window_hours and newsrank_story_window_short == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            The story window is full and holds {{ $value | printf "%.0f" }} hours, so older stories alert again.

      - alert: NewsrankAlertsUndelivered
        expr: max(newsrank_undelivered_alerts) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Alerts that their destination has not taken: {{ $value }}."

      - alert: NewsrankAliasesBroken
        expr: max(newsrank_aliases_broken) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An edit of the alias file can't be read, so the aliases from before it are in force.

      - alert: NewsrankKnowledgeDiffers
        expr: sum(rate(newsrank_other_knowledge_total[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Workers differ in their release, alias file or imports, so an entity may get two ids.

      - alert: NewsrankWatchlistBroken
        expr: max(newsrank_watchlist_broken) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: An edit of the watchlist can't be read, so the list from before it is in force.
