import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import adjusted_rand_score

from annotool.stats.sampling import similarity
from annotool.stats.sampling.similarity import tf_idf


def test_the_weights_are_scikit_learns():
    texts = ["red red fish", "blue fish", "one fish two fish red", "blue"]
    vectors, terms = tf_idf(texts)
    peer = TfidfVectorizer(sublinear_tf=True, vocabulary=terms[1:]).fit_transform(texts)
    np.testing.assert_allclose(vectors.toarray()[:, 1:], peer.toarray(), rtol=1e-6)


def test_texts_without_a_word_are_alike():
    vectors, _ = tf_idf(["", "word", "?!"])
    assert vectors.toarray().tolist() == [[1, 0], [0, 1], [1, 0]]


def test_items_outside_the_fitted_part_join_their_cluster(monkeypatch):
    monkeypatch.setattr(similarity, "_MAX_ROWS_TO_FIT", 60)
    random = np.random.default_rng(1)
    topic = random.integers(3, size=600)
    vectors, _ = tf_idf(
        " ".join(f"t{own}w{n}" for n in random.integers(5, size=9)) for own in topic
    )
    found = similarity.find_clusters(vectors, 3, random)
    assert adjusted_rand_score(topic, found.cluster) == 1
