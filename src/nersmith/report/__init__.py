"""Tables and the model card. Nothing is computed here."""
