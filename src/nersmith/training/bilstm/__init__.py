"""The fast encoder: word vectors that need no context, and one BiLSTM."""
