"""This module holds the versions of the package, of its engine and of its fingerprints."""

VERSION = "2.0.0"

# Raised only when a seed stops playing the same rounds. Stored work and cluster workers must match.
ENGINE_VERSION = 1

# Raised when the same play gets another fingerprint, as when a compiled table is laid out anew.
KEY_VERSION = 1
