"""From the annotations you have to a named-entity model you can pip install."""
