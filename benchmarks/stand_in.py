"""`newsrank` with a model that costs nothing. It hands out the results in the file that `RESULTS` names."""

import os
from itertools import cycle
from pathlib import Path

from schemas.ranked import RankedArticle


class StandIn:
    def __init__(self, settings, *, on_stage):
        lines = Path(os.environ["RESULTS"]).read_bytes().splitlines()
        self._results = cycle([RankedArticle.model_validate_json(line) for line in lines])

    def rank(self, articles):
        return [next(self._results).model_copy(update={"id": article.id}) for article in articles]


if __name__ == "__main__":
    from benchmarks import stand_in
    from streamer.cli.main import main
    from streamer.ranking import loading

    loading.build_ranker = stand_in.StandIn
    main()
