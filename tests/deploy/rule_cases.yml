# For `promtool test rules`. A series has a value a minute: `0+5x10` is 0, 5, ... 50.
rule_files: [../../deploy/prometheus/rules.yml]
evaluation_interval: 1m

tests:
  - name: only the worker that has work and takes none is stalled
    interval: 1m
    input_series:
      - {series: 'newsrank_consumer_lag{instance="stuck",step="rank"}', values: 40+0x20}
      - {series: 'newsrank_batch_size_count{instance="stuck",step="rank"}', values: 0+5x5 25+0x14}
      - {series: 'newsrank_consumer_lag{instance="busy",step="rank"}', values: 40+0x20}
      - {series: 'newsrank_batch_size_count{instance="busy",step="rank"}', values: 0+5x20}
      - {series: 'newsrank_consumer_lag{instance="idle",step="rank"}', values: 0+0x20}
      - {series: 'newsrank_consumer_lag{instance="rejecting",step="rank"}', values: 40+0x20}
      - {series: 'newsrank_articles_total{instance="rejecting",outcome="rejected"}', values: 0+9x20}
    alert_rule_test:
      - {eval_time: 8m, alertname: NewsrankStalled}
      - eval_time: 11m
        alertname: NewsrankStalled
        exp_alerts:
          - exp_labels: {severity: critical, instance: stuck, step: rank}
            exp_annotations: {summary: "Messages wait for the rank step of stuck, which takes none."}

  - name: a worker that never takes its first batch is stalled
    interval: 1m
    input_series:
      - {series: 'newsrank_consumer_lag{instance="new",step="index"}', values: 40+0x10}
    alert_rule_test:
      - eval_time: 5m
        alertname: NewsrankStalled
        exp_alerts:
          - exp_labels: {severity: critical, instance: new, step: index}
            exp_annotations: {summary: "Messages wait for the index step of new, which takes none."}

  - name: lag that grows over all the workers together alerts, and a small one doesn't
    interval: 1m
    input_series:
      - {series: 'newsrank_consumer_lag{instance="a",step="rank"}', values: 500+10x40}
      - {series: 'newsrank_consumer_lag{instance="b",step="rank"}', values: 500+10x40}
      - {series: 'newsrank_consumer_lag{instance="c",step="index"}', values: 0+10x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: NewsrankLagGrowing
        exp_alerts:
          - exp_labels: {severity: warning, step: rank}
            exp_annotations: {summary: Articles come faster than the rank step takes them.}

  - name: a large file that is being worked off raises nothing
    interval: 1m
    input_series:
      - {series: 'newsrank_consumer_lag{instance="a",step="rank"}', values: 0+0x10 90000-1000x40}
    alert_rule_test:
      - {eval_time: 20m, alertname: NewsrankLagGrowing}
      - {eval_time: 27m, alertname: NewsrankLagGrowing}

  - name: rejections alert only when they are both many and a large share
    interval: 1m
    input_series:
      - {series: 'newsrank_articles_total{outcome="rejected"}', values: 0+1x10 40+30x19}
      - {series: 'newsrank_articles_total{outcome="ranked"}', values: 0+1x10 1010+1000x9 10110+100x9}
    alert_rule_test:
      - {eval_time: 10m, alertname: NewsrankRejectionBurst}
      - {eval_time: 20m, alertname: NewsrankRejectionBurst}
      - eval_time: 30m
        alertname: NewsrankRejectionBurst
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Over a tenth of the articles are rejected. `newsrank rejected` says why."}

  - name: a server's outage alerts until it ends, and a blip doesn't
    interval: 1m
    input_series:
      - {series: 'newsrank_store_errors_total{code="unreachable"}', values: 0 0 3+0x8 15+12x9 123+0x9}
      - {series: newsrank_broker_errors_total, values: 0 0 3+0x8 15+12x9 123+0x9}
    alert_rule_test:
      - {eval_time: 5m, alertname: NewsrankStoreOutage}
      - {eval_time: 5m, alertname: NewsrankBrokerOutage}
      - eval_time: 15m
        alertname: NewsrankStoreOutage
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: The search server takes no writes. The articles wait in Kafka.}
      - eval_time: 15m
        alertname: NewsrankBrokerOutage
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Kafka doesn't answer the workers.}
      - {eval_time: 24m, alertname: NewsrankStoreOutage}

  - name: a step alerts when its workers are gone, or only a standby is left
    interval: 1m
    input_series:
      - {series: 'newsrank_assigned_partitions{instance="a",step="rank"}', values: 12+0x9 stale}
      - {series: 'newsrank_assigned_partitions{instance="b",step="index"}', values: 1+0x9 stale}
      - {series: 'newsrank_assigned_partitions{instance="standby",step="index"}', values: 0+0x20}
    alert_rule_test:
      - {eval_time: 9m, alertname: NewsrankNoWorker}
      - eval_time: 16m
        alertname: NewsrankNoWorker
        exp_alerts:
          - exp_labels: {severity: critical, step: rank}
            exp_annotations: {summary: No worker runs the rank step.}
          - exp_labels: {severity: critical, step: index}
            exp_annotations: {summary: No worker runs the index step.}

  - name: a broken watchlist alerts unless it is mended at once
    interval: 1m
    input_series:
      - {series: newsrank_watchlist_broken, values: 0 1 1 0 0 1+0x10}
    alert_rule_test:
      - {eval_time: 6m, alertname: NewsrankWatchlistBroken}
      - eval_time: 11m
        alertname: NewsrankWatchlistBroken
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: An edit of the watchlist can't be read, so the list from before it is in force.

  - name: a story window alerts when it is full too soon, and not while it fills
    interval: 1m
    input_series:
      - {series: newsrank_story_window_hours, values: 49.7+0x40}
      - {series: newsrank_story_window_short, values: 0+0x19 1+0x20}
    alert_rule_test:
      - {eval_time: 19m, alertname: NewsrankStoryWindowShort}
      - eval_time: 36m
        alertname: NewsrankStoryWindowShort
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The story window is full and holds 50 hours, so older stories alert again.

  - name: undelivered alerts are reported unless they go out soon
    interval: 1m
    input_series:
      - {series: newsrank_undelivered_alerts, values: 4+0x9 0 2+0x40}
    alert_rule_test:
      - {eval_time: 35m, alertname: NewsrankAlertsUndelivered}
      - eval_time: 45m
        alertname: NewsrankAlertsUndelivered
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: "Alerts that their destination has not taken: 2."}

  - name: a wrong edit of the alias file, and workers whose knowledge differs for longer than an edit takes
    interval: 1m
    input_series:
      - {series: newsrank_aliases_broken, values: 0 1 1 0 0 1+0x10}
      - {series: newsrank_other_knowledge_total, values: 0 5+0x10 6+1x30}
    alert_rule_test:
      - {eval_time: 6m, alertname: NewsrankAliasesBroken}
      - eval_time: 11m
        alertname: NewsrankAliasesBroken
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: An edit of the alias file can't be read, so the aliases from before it are in force.
      - {eval_time: 17m, alertname: NewsrankKnowledgeDiffers}
      - eval_time: 30m
        alertname: NewsrankKnowledgeDiffers
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Workers differ in their release, alias file or imports, so an entity may get two ids.
