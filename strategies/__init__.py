"""The built-in strategies, as files in the formats that users write."""
