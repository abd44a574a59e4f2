"""Transformers that are tiny, with random weights."""

import torch
import transformers
from tokenizers import BertWordPieceTokenizer


def tiny_encoder(folder, kind, texts, layers=1):
    splitter = BertWordPieceTokenizer()
    splitter.train_from_iterator(texts, 2_000, min_frequency=1, show_progress=False)
    transformers.BertTokenizerFast(vocab=splitter.get_vocab()).save_pretrained(folder)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=splitter.get_vocab_size(),
        hidden_size=48,
        num_hidden_layers=layers,
        num_attention_heads=2,
        intermediate_size=96,
        max_position_embeddings=520,
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return folder
