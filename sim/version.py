"""The package's version, and the engine's."""

VERSION = "1.1.0"

# Raised only when a seed stops giving the same tally. Stored work and cluster workers must match.
ENGINE_VERSION = 1

# Raised when the same play gets another fingerprint, as when a compiled table is laid out anew.
KEY_VERSION = 1
