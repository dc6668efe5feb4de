import numpy as np
import pandas as pd
import pytest
import torch

from sentiart_core.scoring.scorers.context import find_network
from sentiart_core.scoring.scorers.context_network import CODE_SIZE, ContextNetwork
from sentiart_core.scoring.scorers.encoder import REFERENCE_SENTENCES_PATH
from sentiart_core.spaces.catalog import open_space
from training import context_fine_tuning
from training.context_fine_tuning import ContextLayers, build_window_means, fine_tune_student
from training.context_sentences import annotate_text, extract_sentences, read_rated_runs
from training.context_student import SentenceTensors, StudentNetwork

pytestmark = pytest.mark.spaces

REFERENCE_SENTENCES = REFERENCE_SENTENCES_PATH.read_text("utf-8").splitlines()[2:]


@pytest.fixture
def network():
    return find_network(open_space("en_core_web_lg"))


def test_numpy_codes_match_torch_codes(network):
    annotated_text, spans = annotate_text(" ".join(REFERENCE_SENTENCES), "en")
    student = StudentNetwork.import_weights(network.stored)
    tensors = SentenceTensors.build([network], [list(extract_sentences(annotated_text, spans))])
    exported = ContextNetwork(network.stored | student.export_weights(), network.space)
    encodings = exported.encode_tokens(annotated_text, np.unique(spans))
    weighted = encodings.embeddings * (encodings.scale * encodings.attention)[:, None]
    pooled = np.add.reduceat(weighted, spans[:, 0])
    pooled /= np.add.reduceat(encodings.attention, spans[:, 0])[:, None]
    np.testing.assert_allclose(pooled, student.predict_codes(tensors), atol=0.05)


def test_exported_context_layers_divide_the_corrected_score_by_the_gain(network):
    torch.manual_seed(0)
    layers, codes, run_ids = ContextLayers(), torch.randn(12, CODE_SIZE), torch.zeros(12)
    torch.nn.init.normal_(layers.context_last.weight)
    directions, mean = torch.randn(CODE_SIZE, 2).numpy(), torch.randn(CODE_SIZE).numpy()
    gain = np.array([1.3, 1.1])
    own = (codes.numpy() - mean) @ directions
    blended = 0.8 * own + 0.2 * build_window_means(run_ids, 1).numpy() @ own
    learned = context_fine_tuning.CORRECTION_SHARE * layers(codes, run_ids).detach().numpy()
    exported = ContextNetwork(
        network.stored | layers.export_weights(directions, mean, gain), network.space
    )
    corrections = exported.compute_corrections(codes.numpy(), np.ones(12, bool))
    np.testing.assert_allclose(blended + corrections, (blended + learned) / gain, atol=1e-3)


def test_fine_tuning_follows_the_ratings_of_training_works_only(network, tmp_path, monkeypatch):
    monkeypatch.setattr(context_fine_tuning, "RUNS_PER_BATCH", 1)
    (tmp_path / "readings").mkdir()
    # The first text has a high rating, but a low one in the more numerous held-out rows.
    texts = ["The table stood there.", "The chair was near the wall."] * 150
    pd.DataFrame(
        {"language": "en", "work": "a", "run": np.arange(300) // 5, "text": texts}
        | {"valence": [9, 1] * 50 + [1, 9] * 100, "arousal": [4, 5, 6] * 100}
    ).to_csv(tmp_path / "readings" / "sentences.csv")
    dataset = read_rated_runs(tmp_path, "en")
    dataset.table["held_out"] = dataset.table.run >= 20
    dataset = dataset._replace(sentences=dataset.sentences[:-60] + sample_reference_sentences(60))
    student = StudentNetwork.import_weights(network.stored)
    tensors = SentenceTensors.build([network], [dataset.sentences[:2]])
    direction = context_fine_tuning.compute_rated_axes(network, network.stored["covariance"])[0]
    before = student.predict_codes(tensors).numpy() @ direction[:, 0]
    fine_tune_student(student, [network], [dataset])
    after = student.predict_codes(tensors).numpy() @ direction[:, 0]
    assert after[0] - after[1] > before[0] - before[1] + 0.3


def sample_reference_sentences(count):
    """Varied sentences, so that the codes have a covariance of full rank in the rated axes."""
    annotated_text, spans = annotate_text("\n\n".join(REFERENCE_SENTENCES), "en")
    return list(extract_sentences(annotated_text, spans[:count]))
