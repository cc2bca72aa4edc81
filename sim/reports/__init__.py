"""This package presents a whole result, as one HTML file or as text."""
