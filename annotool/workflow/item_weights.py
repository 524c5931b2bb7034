"""Each item's weight, from the samples that drew it.

One wave gives an item the weight w = 1 / its chance (Horvitz and Thompson 1952). A wave that left
earlier ones out stands for the rest of the population, and the items that it left out stand for
themselves (Raj 1956). So each wave estimates the whole population, and the waves are averaged by
their precision, 1 / sum(w (w - 1)).
"""

from collections.abc import Sequence

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.messages import counted
from annotool.model.sample import Sample, Weighting
from annotool.storage import items as stored_items
from annotool.storage import samples as stored_samples
from annotool.storage.database import Database

# Waves whose populations differ in size by less than this share drew from the same one.
_SIZE_TOLERANCE = 0.05
# Beyond these, a weight differs between machines.
_DECIMALS = 6


def item_weights(database: Database, items: IntArray) -> Weighting:
    """The weights for figures on `items`: the indexes of all answered items, gray ones too."""
    with database.read() as tx:
        samples, count = stored_samples.read_all(tx), stored_items.count(tx)
    answered = np.zeros(count, bool)
    answered[items] = True
    return weighting(samples, answered)


def weighting(samples: Sequence[Sample], answered: BoolArray) -> Weighting:
    """The weights that `samples`, oldest first, give to the answered items.

    The unanswered items of a wave are taken to be missing at random.
    """
    waves = _waves_in_use(samples, answered)
    if not waves:
        return Weighting()
    populations = _populations([wave for wave in waves if wave.probabilities is not None])
    weights, unequal = np.zeros(len(answered)), len(populations) > 1
    for population in populations:
        first_phase = _first_phase(population, samples, len(answered))
        unequal |= first_phase is not None or any(wave.unequal for wave in population)
        own = _combined(population, samples, answered)
        weights += own if first_phase is None else own * first_phase
    drawn = weights > 0
    others = int((answered & ~drawn).sum())
    # Answered items that no wave drew need no other item to stand for them.
    unseen = np.where(drawn, weights - 1, 0)
    weights = (1 + unseen * max(1 - others / max(unseen.sum(), 1), 0)).round(_DECIMALS)
    weighted = unequal and np.ptp(weights[answered]) > 0
    outside = int((answered & ~_members(waves, len(answered))).sum())
    return Weighting(weights if weighted else None, _description(waves, outside, bool(weighted)))


def covering(samples: Sequence[Sample], count: int) -> list[Sample]:
    """The samples with known chances that stand for all of a project's `count` items."""
    random = [sample for sample in samples if sample.probabilities is not None]
    return [s for s in random if abs(_whole_size(s, random) - count) <= _SIZE_TOLERANCE * count]


def _members(samples: Sequence[Sample], count: int) -> BoolArray:
    members = np.zeros(count, bool)
    for sample in samples:
        members[sample.items] = True
    return members


def _waves_in_use(samples: Sequence[Sample], answered: BoolArray) -> list[Sample]:
    """Without the samples that add no answered item, such as a trial that nobody was given."""
    holders = np.zeros(len(answered), np.int64)
    for sample in samples:
        holders[sample.items] += 1
    idle = set()
    for sample in sorted(samples, key=lambda s: (answered[s.items].mean(), s.size)):
        if (holders[sample.items[answered[sample.items]]] > 1).all():
            holders[sample.items] -= 1
            idle.add(sample.name)
    return [sample for sample in samples if sample.name not in idle]


def _left_out(wave: Sample, samples: Sequence[Sample]) -> list[Sample]:
    """The earlier samples that the wave could not draw from. It may have named their files."""
    names = [sample.name for sample in samples]
    by_file = not set(wave.design.exclude) <= set(names)
    return [
        earlier
        for earlier in samples[: names.index(wave.name)]
        if earlier.name in wave.design.exclude or (by_file and earlier.source == wave.source)
        if not np.isin(earlier.items, wave.items).any()
    ]


def _whole_size(wave: Sample, samples: Sequence[Sample]) -> int:
    left_out = {item for earlier in _left_out(wave, samples) for item in earlier.items.tolist()}
    return wave.population + len(left_out)


def _populations(waves: Sequence[Sample]) -> list[list[Sample]]:
    """The waves, grouped by what they were drawn from."""
    populations: list[list[Sample]] = []
    for wave in waves:
        for population in populations:
            if any(wave.source == w.source or w.name in wave.design.exclude for w in population):
                population.append(wave)
                break
        else:
            populations.append([wave])
    return populations


def _first_phase(
    population: Sequence[Sample], samples: Sequence[Sample], count: int
) -> FloatArray | None:
    """Where the waves drew from items that were themselves a sample, the weights of that one."""
    first = population[0]
    before = samples[: [sample.name for sample in samples].index(first.name)]
    earlier = [sample for sample in before if sample.source != first.source]
    members = _members(earlier, count)
    if members.sum() < _whole_size(first, samples) or not members[first.items].all():
        return None
    return weighting(earlier, members).weights


def _combined(
    waves: Sequence[Sample], samples: Sequence[Sample], answered: BoolArray
) -> FloatArray:
    """The weights from the waves of one population, and 0 for items outside them."""
    size = _whole_size(waves[-1], samples)
    estimates, variances = [], []
    for wave in waves:
        # Where the population has grown, an earlier wave says nothing of the new part.
        if abs(_whole_size(wave, samples) - size) > _SIZE_TOLERANCE * size:
            continue
        assert wave.probabilities is not None
        weights, done = np.zeros(len(answered)), answered[wave.items]
        left_out = _members(_left_out(wave, samples), len(answered))
        if (left_out & answered).any():
            weights[left_out & answered] = 1 / answered[left_out].mean()
        weights[wave.items[done]] = 1 / (wave.probabilities[done] * done.mean())
        estimates.append(weights)
        variances.append(max(float(weights @ (weights - 1)), 1e-12))
    combined: FloatArray = np.average(estimates, axis=0, weights=1 / np.array(variances))
    return np.where(combined > 0, combined, _members(waves, len(answered)) & answered)


def _description(waves: Sequence[Sample], outside: int, weighted: bool) -> str:
    draws = "; ".join(map(_draw_in_words, waves))
    if len(waves) == 1:
        sentences = [f"Items were sampled: {draws}."]
    else:
        sentences = [f"Items were sampled in {len(waves)} waves: {draws}."]
    if outside:
        sentences.append(f"{counted(outside, 'other item')} came from no sample.")
    if weighted:
        combined = ", with the waves averaged by their precision" if len(waves) > 1 else ""
        sentences.append(f"Each item is weighted by 1 / its chance of being drawn{combined}.")
    if any(wave.probabilities is None for wave in waves):
        sentences.append("A normal sample has no known chances, so it stands only for itself.")
    return " ".join(sentences)


def _draw_in_words(wave: Sample) -> str:
    design = wave.design
    settings = [
        design.method + (f" by {design.by}" if design.by else ""),
        "balanced" if design.balanced else "",
        f"preferring {design.prefer} items" if design.prefer else "",
        f"seed {design.seed}",
    ]
    return f"{wave.size:,} of {wave.population:,} ({', '.join(filter(None, settings))})"
