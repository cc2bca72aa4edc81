"""Reading charts and index lists as people keep them."""

from .charts import read_chart

__all__ = ["read_chart"]
