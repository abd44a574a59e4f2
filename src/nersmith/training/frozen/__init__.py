"""A pretrained encoder that is not trained, under the BiLSTM: the accurate model."""
