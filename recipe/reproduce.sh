#!/bin/sh
# Trains the shipped model anew. docs/models.md says what DATA holds. Run again, it goes on where it stopped.
set -eu
usage="usage: recipe/reproduce.sh DATA START WORK [options of newsrank train]"
data=${1:?$usage} start=${2:?$usage} work=${3:?$usage} recipe=$(dirname "$0")
shift 3
mkdir -p "$work"

join() { python "$recipe/join_labels.py" "$recipe/labels/$2.jsonl.gz" "$data/$1/${2%.*}.jsonl.gz" ${3-}; }
{
    gzip -dc "$recipe/written.jsonl.gz"
    join gold sentfin-train.roles
    join gold finentity-train.roles
    join gold world-train.roles
    join news bbc.roles
    join news us-politics.roles
    # Last, because the end of this file is held back to choose the thresholds.
    join news recent.roles
} >"$work/roles.jsonl"
{ join news bbc; join news us-politics; } >"$work/coreference.jsonl"
# These teach only salience, so that it is also learnt on clusters as the model finds them in unseen text.
{ join news bbc.salience salience; join news cnn-dailymail.salience salience; } >"$work/salience.jsonl"

# Two small sets count twice: GUM has every kind of coreference, and the written articles the hard tones.
gold() { for name; do printf '%s\n' "$data/gold/$name-train.jsonl.gz"; done; }
IFS='
'
newsrank train --name joint-2 --start "$start" --output "$work/model" --bfloat16 \
    --epochs 2 --epoch-words 1600000 --batch-pieces 1500 --learning-rate 0.00007 \
    --no-global-features --relation-precision 0.89 "$@" \
    "$work/roles.jsonl" "$recipe/written.jsonl.gz" $(gold gum gum sel dwie redocred world newsmtsc sentfin finentity) \
    "$work/coreference.jsonl" "$work/salience.jsonl" \
    --news "$data/news/bbc.jsonl.gz" --news "$data/news/cnn-dailymail.jsonl.gz"
