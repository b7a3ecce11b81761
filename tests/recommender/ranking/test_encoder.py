import json
import sys

import numpy as np
import pytest

from recommender import Paper, load_encoder
from recommender.ranking import EncoderError
from recommender.ranking.encoder import vector_space

tokenizers = pytest.importorskip("tokenizers")
hub = pytest.importorskip("huggingface_hub")
pytest.importorskip("onnxruntime")

WORDS = {"[UNK]": 0, "owl": 1, "paper": 2}


def message(*fields):
    """A protocol buffer from (number, value) pairs, each under 128 bytes or a small integer."""
    data = b""
    for number, value in fields:
        if isinstance(value, int):
            data += bytes([number << 3, value])
        else:
            size = [len(value)] if len(value) < 128 else [len(value) & 127 | 128, len(value) >> 7]
            data += bytes([number << 3 | 2, *size]) + value
    return data


def lookup_model():
    """An ONNX model in which each token's vector is a row of the identity matrix."""
    node = message((1, b"table"), (1, b"input_ids"), (2, b"states"), (4, b"Gather"))
    table = message((1, 3), (1, 3), (2, 1), (8, b"table"), (9, np.eye(3, dtype="<f4").tobytes()))
    ids = message((1, b"input_ids"), (2, message((1, message((1, 7))))))
    states = message((1, b"states"), (2, message((1, message((1, 1))))))
    graph = message((1, node), (2, b"lookup"), (5, table), (11, ids), (12, states))
    return message((1, 8), (7, graph), (8, message((2, 13))))


@pytest.fixture
def folder(tmp_path):
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(WORDS, "[UNK]"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "model.onnx").write_bytes(lookup_model())
    return tmp_path


@pytest.fixture
def downloads(monkeypatch, folder):
    """Stands in for the hub, which has only the plain model. Holds what was downloaded."""
    downloaded = []

    def download(name, file, local_files_only):
        path = folder / file.removeprefix("onnx/")
        if (
            name != "owls/tiny"
            or not path.exists()
            or (local_files_only and file not in downloaded)
        ):
            raise FileNotFoundError(file)
        downloaded.extend([] if local_files_only else [file])
        return str(path)

    monkeypatch.setattr(hub, "hf_hub_download", download)
    return downloaded


def test_a_vector_is_the_unit_mean_of_its_tokens(folder):
    encoder = load_encoder(folder, threads=1)
    (vector,) = encoder.encode_papers([Paper("a", "owl owl owl", "paper paper paper paper")])
    assert vector == pytest.approx([0, 0.6, 0.8])
    assert encoder.encode([]).shape == (0, 3)


def test_any_text_can_be_encoded(folder):
    vectors = load_encoder(str(folder)).encode(["", "\ud800", "owl " * 256 + "paper " * 100_000])
    assert vectors.tolist() == [[1, 0, 0], [1, 0, 0], [0, 1, 0]]


def test_a_named_model_is_downloaded_once(downloads):
    with pytest.raises(EncoderError, match="not been downloaded"):
        load_encoder("owls/tiny", offline=True)
    assert downloads == []
    assert load_encoder("owls/tiny").name == "owls/tiny"
    first = list(downloads)
    assert load_encoder("owls/tiny").encode(["owl"]).tolist() == [[0, 1, 0]]
    assert downloads == first


def test_a_wrong_name_or_folder_is_explained(downloads, tmp_path):
    with pytest.raises(EncoderError, match="check its name"):
        load_encoder("owls/absent")
    with pytest.raises(EncoderError, match="give a folder with"):
        load_encoder(tmp_path / "absent")


@pytest.mark.parametrize("file", ["model.onnx", "tokenizer.json"])
def test_a_damaged_model_is_explained(folder, file):
    (folder / file).write_text("broken")
    with pytest.raises(EncoderError, match="damaged"):
        load_encoder(folder)


def test_a_missing_extra_is_explained(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(EncoderError, match=r"\.\[semantic\]"):
        load_encoder(folder)


def configure(folder, pooling=None, prompts=None):
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling" / "config.json").write_text(json.dumps(pooling or {}))
    (folder / "config_sentence_transformers.json").write_text(
        json.dumps({"prompts": prompts or {}})
    )


@pytest.mark.parametrize(
    ("pooling", "expected"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, [0, 1, 0]),
        ({"pooling_mode_lasttoken": True, "include_prompt": True}, [0, 0, 1]),
        ({"pooling_mode_max_tokens": True}, [0, 0.5**0.5, 0.5**0.5]),
        ({"pooling_mode": "cls"}, [0, 1, 0]),
    ],
)
def test_pooling_comes_from_the_model(folder, pooling, expected):
    configure(folder, pooling)
    assert load_encoder(folder).encode(["owl owl paper"])[0] == pytest.approx(expected)


@pytest.mark.parametrize("mode", ["weightedmean_tokens", "mean_sqrt_len_tokens"])
def test_a_pooling_that_is_not_known_is_refused(folder, mode):
    configure(folder, {f"pooling_mode_{mode}": True})
    with pytest.raises(EncoderError, match=f"pools by {mode}"):
        load_encoder(folder)


def test_queries_and_papers_get_their_own_prefixes_also_from_the_hub(folder, downloads):
    configure(folder, {"pooling_mode": "cls"}, {"query": "owl ", "document": "paper "})
    encoder = load_encoder("owls/tiny")
    assert encoder.encode(["unknown"]).tolist() == [[0, 1, 0]]
    assert encoder.encode_papers([Paper("a", "unknown")]).tolist() == [[0, 0, 1]]
    assert {"1_Pooling/config.json", "config_sentence_transformers.json"} <= set(downloads)


def test_stored_vectors_are_kept_only_while_they_would_come_out_the_same(folder):
    assert vector_space(load_encoder(folder)) == str(folder)
    configure(folder, {"pooling_mode_cls_token": True})
    encoder = load_encoder(folder)
    assert vector_space(encoder) != encoder.name == str(folder)
