"""The built-in strategies are files in the formats that users write."""
