"""Finding secrets with the chosen detectors, and hiding them behind placeholders."""
