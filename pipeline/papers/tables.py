"""The rows of the experiments' tables."""

from pipeline.scoring.measures import MicroAverage

Row = dict[str, str | float | None]


def precision_recall_f1(average: MicroAverage) -> Row:
    figures = {"precision": average.precision, "recall": average.recall, "f1": average.f1}
    return {name: round(value, 3) for name, value in figures.items()}
