from pipeline.models import ModelOptions, load_model
from pipeline.stages import Stages
from schemas.article import Article

THINGS = ("crane", "ferry", "bridge", "tunnel", "pilot", "tanker", "union", "court", "storm", "warehouse")


def test_the_cut_of_the_result_does_not_change_the_coreference():
    text = " ".join(f"A {thing} was in the news. It was old. The {thing} is gone." for thing in THINGS)
    article = Article(id="a", text=text)
    cut, whole = (load_model("coreference", ModelOptions(top=top), Stages()) for top in (1, "all"))
    assert cut.analyze([article]) == whole.analyze([article])
