"""Fine-tune a distilled student on model-labelled runs of sentences, and add sentence context.

The AAP and arousal directions are trained to follow the ratings. In the remaining dimensions, the
distillation loss holds each code to its earlier value, so that other label lists keep working.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import torch
from torch import nn

from sentiart_core.languages import get_language
from sentiart_core.scoring.labels.label_lists import resolve_label_list
from sentiart_core.scoring.scorers.context import compute_direction
from sentiart_core.scoring.scorers.context_network import CODE_SIZE, CONTEXT_RADII, ContextNetwork
from sentiart_core.scoring.scorers.sentences import NEIGHBOUR_WEIGHT
from training.context_sentences import RatedSentences
from training.context_student import SentenceTensors, StudentNetwork, minimize_loss

RATED_LISTS = {"valence": "aap", "arousal": "arousal"}
RATING_LOSS_WEIGHTS = torch.tensor([1.0, 0.3])
RUN_LOSS_WEIGHT, DISTILLATION_LOSS_WEIGHT = 2.0, 0.3
RATED_DRIFT_WEIGHT = 0.25
"""Holds the rated scores near the distilled ones, which generalize to other kinds of text."""
CORRECTION_SHARE = 0.6
"""The share of the learned context correction that is kept. People carry less from one sentence to
the next than the model that made the ratings."""
RATING_SLOPE = 0.7
"""The expected standardized rating per z-score. With a slope of 1, the z-scores would shrink."""
RUNS_PER_BATCH, EPOCH_COUNT, LEARNING_RATE, CONTEXT_SIZE = 12, 3, 1.5e-3, 24


def build_window_means(run_ids: torch.Tensor, radius: int) -> torch.Tensor:
    """The matrix that computes `compute_neighbour_means` within each run."""
    positions = torch.arange(len(run_ids))
    distance = (positions[:, None] - positions).abs()
    is_neighbour = (run_ids[:, None] == run_ids) & (distance > 0) & (distance <= radius)
    weights = (is_neighbour | (~is_neighbour.any(1)).diag()).float()
    return weights / weights.sum(1, keepdim=True)


def compute_group_means(values: torch.Tensor, group_ids: torch.Tensor) -> torch.Tensor:
    """The mean of `values` for each distinct group id, in ascending order."""
    membership = (group_ids.unique()[:, None] == group_ids).float()
    return membership @ values / membership.sum(1, keepdim=True)


class ContextLayers(nn.Module):
    """Trainable equivalent of `ContextNetwork.compute_corrections`."""

    def __init__(self) -> None:
        super().__init__()
        self.context_first = nn.Linear(CODE_SIZE * (1 + len(CONTEXT_RADII)), CONTEXT_SIZE)
        self.context_last = nn.Linear(CONTEXT_SIZE, len(RATED_LISTS))
        nn.init.zeros_(self.context_last.weight)
        nn.init.zeros_(self.context_last.bias)

    def forward(self, codes: torch.Tensor, run_ids: torch.Tensor) -> torch.Tensor:
        means = [build_window_means(run_ids, radius) @ codes for radius in CONTEXT_RADII]
        return self.context_last(self.context_first(torch.cat([codes, *means], 1)).tanh())

    def export_weights(
        self, directions: np.ndarray, mean: np.ndarray, gain: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Return the NumPy network's layers, with the corrected scores divided by `gain`.

        Context amplifies a passage's mean by `gain`. Confidence bands and tests use uncorrected
        scores, so both must have one scale. The division needs a linear path from the inputs.
        """
        state = {key: value.numpy() for key, value in self.state_dict().items()}
        blend = [1 - 2 * NEIGHBOUR_WEIGHT, 2 * NEIGHBOUR_WEIGHT, 0]
        linear = directions * (1 / gain - 1)
        learned = state["context_last.weight"].T * CORRECTION_SHARE / gain
        return state | {
            "context_last.weight": np.vstack([*(share * linear for share in blend), learned]).T,
            "context_last.bias": state["context_last.bias"] * CORRECTION_SHARE / gain
            - mean @ linear,
        }


def compute_rated_axes(
    network: ContextNetwork, covariance: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the matrices that map a code to its rated z-scores, and those back to a code.

    The second is the regression of codes on z-scores, so correlated label lists move with them.
    """
    language = get_language(network.space.info.language)
    label_lists = [resolve_label_list(name, language) for name in RATED_LISTS.values()]
    directions = np.column_stack([compute_direction(x, network)[0] for x in label_lists])
    directions /= np.sqrt((directions * (covariance @ directions)).sum(axis=0))
    cross_covariance = directions.T @ covariance
    return directions, np.linalg.solve(cross_covariance @ directions, cross_covariance)


def join_rated_tables(datasets: Sequence[RatedSentences]) -> pd.DataFrame:
    """A row per sentence, with its ratings standardized per language, and unique ids."""
    tables = []
    for dataset_id, (_, row_indices, table) in enumerate(datasets):
        training = table.loc[~table.held_out, list(RATED_LISTS)]
        standardized = table.assign(**(table[list(RATED_LISTS)] - training.mean()) / training.std())
        tables.append(standardized.iloc[row_indices].assign(dataset_id=dataset_id, row=row_indices))
    joined = pd.concat(tables, ignore_index=True)
    return joined.assign(
        row_id=joined.groupby(["dataset_id", "row"]).ngroup(),
        run_id=joined.groupby(["dataset_id", "work", "run"]).ngroup(),
    )


def fine_tune_student(
    student: StudentNetwork, networks: Sequence[ContextNetwork], datasets: Sequence[RatedSentences]
) -> list[dict[str, np.ndarray]]:
    """Train `student` in place on the works not held out. Return each network's new weights."""
    torch.manual_seed(0)
    tensors = SentenceTensors.build(networks, [dataset.sentences for dataset in datasets])
    table, distilled_codes = join_rated_tables(datasets), student.predict_codes(tensors)
    ratings = torch.tensor(table[list(RATED_LISTS)].to_numpy(np.float32))
    dataset_ids, row_ids, run_ids = torch.tensor(
        table[["dataset_id", "row_id", "run_id"]].to_numpy().T
    )
    covariance = np.cov(distilled_codes.numpy().T)
    directions, correction_axes = (
        torch.tensor(np.array(matrices, np.float32))
        for matrices in zip(*(compute_rated_axes(x, covariance) for x in networks), strict=True)
    )
    means = compute_group_means(distilled_codes, dataset_ids)
    context_layers = ContextLayers()

    def score_sentences(codes: torch.Tensor, indices: torch.Tensor) -> list[torch.Tensor]:
        """Return the blended z-scores and their corrections."""
        ids, runs = dataset_ids[indices], run_ids[indices]
        own = torch.einsum("sc,scr->sr", codes - means[ids], directions[ids])
        blended = own.lerp(build_window_means(runs, 1) @ own, 2 * NEIGHBOUR_WEIGHT)
        return [blended, context_layers(codes, runs)]

    def compute_loss(indices: torch.Tensor) -> torch.Tensor:
        groups = tensors.group_by_length(indices)
        codes = torch.cat([student(tensors, group) for group in groups])
        codes, ids, runs = (
            codes[torch.cat(groups).argsort()],
            dataset_ids[indices],
            run_ids[indices],
        )
        errors = RATING_SLOPE * sum(score_sentences(codes, indices)) - ratings[indices]
        rating_loss = compute_group_means(errors, row_ids[indices]).square().mean(0)
        rating_loss += RUN_LOSS_WEIGHT * compute_group_means(errors, runs).square().mean(0)
        drift = codes - distilled_codes[indices]
        rated_drift = torch.einsum("sc,scr->sr", drift, directions[ids])
        other_drift = drift - torch.einsum("sr,src->sc", rated_drift, correction_axes[ids])
        rating_loss += RATED_DRIFT_WEIGHT * rated_drift.square().mean(0)
        distillation_loss = other_drift.square().sum(1).mean()
        return rating_loss @ RATING_LOSS_WEIGHTS + DISTILLATION_LOSS_WEIGHT * distillation_loss

    training_runs = torch.tensor(table.run_id[~table.held_out].unique())
    batches = [
        torch.isin(run_ids, runs).nonzero()[:, 0]
        for _ in range(EPOCH_COUNT)
        for runs in training_runs[torch.randperm(len(training_runs))].split(RUNS_PER_BATCH)
    ]
    minimize_loss(nn.ModuleList([student, context_layers]), compute_loss, batches, LEARNING_RATE)

    tuned_codes = student.predict_codes(tensors)
    with torch.no_grad():
        run_indices = [(run_ids == run_id).nonzero()[:, 0] for run_id in training_runs]
        blended, corrections = np.array(
            [torch.stack(score_sentences(tuned_codes[i], i)).mean(1).numpy() for i in run_indices]
        ).transpose(1, 2, 0)
    slopes = [np.polyfit(x, y, 1)[0] for x, y in zip(blended, corrections, strict=True)]
    gain = 1 + CORRECTION_SHARE * np.array(slopes)
    return [
        student.export_weights()
        | context_layers.export_weights(direction, mean, gain)
        | {"correction_axes": axes, "arousal.weight": direction.T[1:]}
        | {"arousal.bias": -mean @ direction[:, 1:]}
        for direction, mean, axes in zip(
            directions.numpy(), means.numpy(), correction_axes.numpy(), strict=True
        )
    ]
