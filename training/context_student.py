"""The trainable PyTorch equivalent of the context scorer's network, and its distillation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from sentiart_core.scoring.scorers.context_network import (
    CODE_SIZE,
    CUE_COUNT,
    MASKED_CUE,
    NAME_CUE,
    ContextNetwork,
)
from training.context_sentences import Sentence

BATCH_TOKENS, EPOCH_COUNT, LEARNING_RATE, DROPOUT = 2048, 8, 4e-3, 0.1
HIDDEN_SIZE, LSTM_SIZE = 256, 64
_DIRECTIONS = ("forwards", "back")


@dataclass(frozen=True, eq=False)
class SentenceTensors:
    """`forms` and `cues` have a padded column per sentence. `forms` indexes `features`."""

    features: torch.Tensor
    forms: torch.Tensor
    cues: torch.Tensor
    lengths: torch.Tensor

    @classmethod
    def build(
        cls, networks: Sequence[ContextNetwork], sentence_lists: Sequence[list[Sentence]]
    ) -> SentenceTensors:
        """Concatenate `sentence_lists`, each with the word features of its network."""
        features, forms, cues = [], [], []
        for network, sentences in zip(networks, sentence_lists, strict=True):
            words = list(dict.fromkeys(form for s in sentences for form in s.forms))
            row_by_word = {word: row for row, word in enumerate(words, sum(map(len, features)))}
            features.append(torch.tensor(network.compute_features(words)))
            forms += [torch.tensor([row_by_word[form] for form in s.forms]) for s in sentences]
            cues += [torch.tensor(sentence.cues).long() for sentence in sentences]
        return cls(
            torch.cat(features),
            nn.utils.rnn.pad_sequence(forms),
            nn.utils.rnn.pad_sequence(cues, padding_value=MASKED_CUE),
            torch.tensor(list(map(len, forms))),
        )

    def group_by_length(self, indices: torch.Tensor) -> list[torch.Tensor]:
        """Split `indices` into batches of similar length, with about BATCH_TOKENS each."""
        indices = indices[self.lengths[indices].argsort(stable=True)]
        batch_ids = self.lengths[indices].cumsum(0) // BATCH_TOKENS
        return list(indices.split(batch_ids.unique(return_counts=True)[1].tolist()))


class StudentNetwork(nn.Module):
    def __init__(self, feature_count: int) -> None:
        super().__init__()
        self.first = nn.Linear(feature_count, HIDDEN_SIZE)
        self.second = nn.Linear(HIDDEN_SIZE, LSTM_SIZE)
        self.cue = nn.Embedding(CUE_COUNT, LSTM_SIZE)
        nn.init.zeros_(self.cue.weight)
        self.forwards, self.back = nn.LSTM(LSTM_SIZE, LSTM_SIZE), nn.LSTM(LSTM_SIZE, LSTM_SIZE)
        self.last = nn.Linear(3 * LSTM_SIZE, 1 + CODE_SIZE)

    def forward(self, tensors: SentenceTensors, indices: torch.Tensor) -> torch.Tensor:
        """Return a code for each of the sentences `indices`."""
        lengths = tensors.lengths[indices]
        forms, cues = (x[: lengths.max(), indices] for x in (tensors.forms, tensors.cues))
        distinct_forms, form_indices = forms.unique(return_inverse=True)
        features = nn.functional.dropout(tensors.features[distinct_forms], DROPOUT, self.training)
        form_inputs = self.second(self.first(features).relu())
        unmasked = (cues < NAME_CUE)[..., None]
        inputs = nn.functional.embedding(form_indices, form_inputs) * unmasked + self.cue(cues)
        # Reverse each sentence within its own length, so that the padding still comes last.
        reversal = (lengths - 1 - torch.arange(len(forms))[:, None]) % len(forms)
        reversal = reversal[..., None].expand_as(inputs)
        backward_outputs = self.back(inputs.gather(0, reversal))[0].gather(0, reversal)
        outputs = self.last(torch.cat([inputs, self.forwards(inputs)[0], backward_outputs], -1))
        attention = outputs[..., :1].masked_fill(~unmasked, -1e4).softmax(0) * unmasked
        return (attention * outputs[..., 1:]).sum(0)

    @torch.no_grad()
    def predict_codes(self, tensors: SentenceTensors) -> torch.Tensor:
        codes = torch.empty(len(tensors.lengths), CODE_SIZE)
        for indices in tensors.group_by_length(torch.arange(len(codes))):
            codes[indices] = self.eval()(tensors, indices)
        return codes

    def export_weights(self) -> dict[str, np.ndarray]:
        """Return the weights in the NumPy network's layout, with the sigmoid gates halved."""
        state = {key: value.numpy() for key, value in self.state_dict().items()}
        for name in _DIRECTIONS:
            parts = ("weight_hh", "weight_ih", "bias_hh", "bias_ih")
            recurrent, input_weights, *biases = (state.pop(f"{name}.{part}_l0") for part in parts)
            input_gate, forget_gate, cell_gate, output_gate = np.split(
                np.column_stack([recurrent, input_weights, sum(biases)]), 4
            )
            state[name] = np.vstack([input_gate / 2, forget_gate / 2, output_gate / 2, cell_gate])
        return state

    @classmethod
    def import_weights(cls, weights: dict[str, np.ndarray]) -> StudentNetwork:
        """The inverse of `export_weights`."""
        student, state = cls(len(weights["centre"])), dict(weights)
        for name in _DIRECTIONS:
            input_gate, forget_gate, output_gate, cell_gate = np.split(weights[name], 4)
            gates = np.vstack([input_gate * 2, forget_gate * 2, cell_gate, output_gate * 2])
            state |= {
                f"{name}.weight_hh_l0": gates[:, :LSTM_SIZE],
                f"{name}.weight_ih_l0": gates[:, LSTM_SIZE:-1],
                f"{name}.bias_hh_l0": gates[:, -1],
                f"{name}.bias_ih_l0": np.zeros(len(gates)),
            }
        student.load_state_dict({key: torch.tensor(state[key]) for key in student.state_dict()})
        return student


def minimize_loss[Batch](
    model: nn.Module,
    compute_loss: Callable[[Batch], torch.Tensor],
    batches: Sequence[Batch],
    learning_rate: float,
) -> None:
    """Take one AdamW step per batch, under a one-cycle schedule."""
    optimizer = torch.optim.AdamW(model.parameters(), learning_rate, weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, learning_rate, len(batches), pct_start=0.05, anneal_strategy="linear"
    )
    model.train()
    for batch in batches:
        optimizer.zero_grad()
        compute_loss(batch).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        schedule.step()


def distill_student(tensors: SentenceTensors, target_codes: np.ndarray) -> StudentNetwork:
    """Train a new student to predict `target_codes`, which has a row per sentence."""
    torch.manual_seed(0)
    student, target = StudentNetwork(tensors.features.shape[1]), torch.tensor(target_codes)
    batches = []
    for _ in range(EPOCH_COUNT):
        epoch_batches = tensors.group_by_length(torch.randperm(len(target)))
        batches += [epoch_batches[index] for index in torch.randperm(len(epoch_batches))]

    def compute_loss(indices: torch.Tensor) -> torch.Tensor:
        return (student(tensors, indices) - target[indices]).square().sum() / 128

    minimize_loss(student, compute_loss, batches, LEARNING_RATE)
    return student
