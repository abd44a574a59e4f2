"""Bytes to JSON values and table rows, whatever those mean."""
